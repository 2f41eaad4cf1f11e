//! No worker waits for itself.

use embassy_executor::Spawner;

use crate::support::*;

/// Sleeps the graph from 10 ms to 20 ms, having forgotten to detach.
async fn sleep_and_wake<const N: usize>(node: &'static TaskNode, supervisor: Supervisor<N>) {
    let _run = Run::begin(node);
    Timer::after_millis(10).await;
    note(format!("{:?}", supervisor.try_teardown().await));
    Timer::after_millis(10).await;
    // SAFETY: the worker is polled with its task's own waker.
    let spawner: Spawner = unsafe { Spawner::for_current_executor() }.await;
    note(format!("{:?}", supervisor.try_start(spawner).await));
    node.wait_shutdown().await;
}

async fn assert_spared_for_one_sleep<const N: usize>(sim: Sim, supervisor: Supervisor<N>) {
    supervisor.start(sim.spawner()).await.unwrap();
    sim.advance(millis(20)).await;
    let expected = ["+bus", "+power", "-bus", "Ok(())", "+bus", "Ok(())"];
    assert_eq!(journal(), expected);
    supervisor.teardown().await;
    assert_eq!(journal(), ["-power", "-bus"]);
}

#[chancery_sim::test]
async fn a_worker_that_awaits_teardown_is_spared_until_the_next_bring_up(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node POWER = Terminate, deps: [BUS], task: sleep_and_wake(Supervisor::new(&GRAPH));
    }
    assert_spared_for_one_sleep(sim, Supervisor::new(&GRAPH)).await;
}

#[chancery_sim::test]
async fn a_spawned_task_that_awaits_teardown_is_spared_too(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node POWER = Terminate, deps: [BUS], spawn: power;
    }
    #[embassy_executor::task]
    async fn power(node: &'static TaskNode) {
        sleep_and_wake(node, Supervisor::new(&GRAPH)).await;
        node.ack_dropped();
    }
    assert_spared_for_one_sleep(sim, Supervisor::new(&GRAPH)).await;
}

#[chancery_sim::test]
async fn a_task_that_a_closure_spawned_and_that_awaits_teardown_is_spared_too(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node POWER = Terminate, deps: [BUS], spawn: |spawner| {
            let token = power(&POWER)?;
            POWER.adopt(&token);
            spawner.spawn(token);
            Ok(())
        };
    }
    #[embassy_executor::task]
    async fn power(node: &'static TaskNode) {
        sleep_and_wake(node, Supervisor::new(&GRAPH)).await;
        node.ack_dropped();
    }
    assert_spared_for_one_sleep(sim, Supervisor::new(&GRAPH)).await;
}

#[chancery_sim::test]
async fn a_worker_that_stops_its_own_dependency_is_told_to_stop(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node APP = Terminate, deps: [BUS], task: app;
    }
    async fn app(node: &'static TaskNode) {
        let _run = Run::begin(node);
        Timer::after_millis(10).await;
        let result = Supervisor::new(&GRAPH).try_stop_node(&BUS).await;
        assert_eq!(result, fault(&APP, Cause::CallerStopping));
    }
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    sim.advance(millis(10)).await;
    assert_eq!(journal(), ["+bus", "+app", "-app", "-bus"]);
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn a_worker_may_stop_itself(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: app; }
    async fn app(node: &'static TaskNode) {
        let _run = Run::begin(node);
        Timer::after_millis(10).await;
        Supervisor::new(&GRAPH).stop_node(node).await;
        assert!(node.shutdown_requested());
    }
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    sim.advance(millis(10)).await;
    assert_eq!(journal(), ["+app", "-app"]);
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn a_worker_may_restart_itself(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: app; }
    async fn app(node: &'static TaskNode) {
        let _run = Run::begin(node);
        Timer::after_millis(10).await;
        Supervisor::new(&GRAPH).restart(node).await;
    }
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    sim.advance(millis(10)).await;
    assert_eq!(journal(), ["+app", "-app", "+app"]);
}

#[chancery_sim::test]
async fn a_worker_that_calls_teardown_while_it_is_being_stopped_does_not_hang(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node APP = Terminate, deps: [BUS], task: app;
    }
    async fn app(node: &'static TaskNode) {
        let _run = Run::begin(node);
        node.wait_shutdown().await;
        Supervisor::new(&GRAPH).teardown().await;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(supervisor.try_teardown().await, Ok(()));
    sim.settle().await;
    assert_eq!(sorted_journal(), ["+app", "+bus", "-app", "-bus"]);
    assert_eq!(now_ms(), 0);
}

#[chancery_sim::test]
async fn a_worker_that_is_not_up_yet_may_await_start(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: app, reports_ready; }
    async fn app(node: &'static TaskNode) {
        // SAFETY: the worker is polled with its task's own waker.
        let spawner: Spawner = unsafe { Spawner::for_current_executor() }.await;
        let _ = Supervisor::new(&GRAPH).start(spawner).await;
        node.set_ready();
        node.wait_shutdown().await;
    }
    let result = Supervisor::new(&GRAPH).try_start(sim.spawner()).await;
    assert_eq!((result, now_ms()), (Ok(()), 0));
}
