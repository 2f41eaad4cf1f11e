//! Tiers, cores and executors that come up late.

use std::rc::Rc;

use chancery_sim::{burn, current_core};
use embassy_executor::Spawner;

use crate::support::*;

/// The spawner of whichever executor polls this.
async fn own_spawner() -> Spawner {
    // SAFETY: the test kit polls every future with its task's own waker.
    unsafe { Spawner::for_current_executor() }.await
}

#[chancery_sim::test]
async fn order_holds_across_tiers_and_cores(sim: Sim) {
    supervisor_graph! {
        executor FAST;
        executor OTHER;
        node A = Terminate, task: serve;
        node B = Terminate, deps: [A], executor: FAST, task: serve;
        node C = Terminate, deps: [B], executor: OTHER, task: serve;
        node D = Terminate, deps: [C], executor: FAST, task: serve;
    }
    FAST.set(sim.tier(1).spawner());
    OTHER.set(sim.core().spawner());
    let supervisor = Supervisor::new(&GRAPH);
    for seed in 0..200 {
        sim.shuffle(seed);
        supervisor.start(sim.spawner()).await.unwrap();
        supervisor.teardown().await;
        assert_eq!(journal(), ["+a", "+b", "+c", "+d", "-d", "-c", "-b", "-a"]);
    }
    assert_eq!(now_ms(), 0);
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn a_slow_drop_on_another_core_is_waited_for(sim: Sim) {
    supervisor_graph! {
        executor OTHER;
        node BUS = Terminate, task: serve;
        node APP = Terminate, deps: [BUS], executor: OTHER, task: app;
    }
    struct Flush;
    impl Drop for Flush {
        fn drop(&mut self) {
            burn(millis(50));
            note("flushed");
        }
    }
    async fn app(node: &'static TaskNode) {
        let _flush = Flush;
        node.wait_shutdown().await;
        node.ack_dropped();
    }
    OTHER.set(sim.core().spawner());
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(journal(), ["+bus", "flushed", "-bus"]);
    assert_eq!(now_ms(), 50);
}

#[chancery_sim::test]
async fn ten_thousand_cycles_pass_with_the_reconciler_preempting_the_worker(sim: Sim) {
    supervisor_graph! {
        executor THREAD;
        node APP = Terminate, executor: THREAD, task: serve;
    }
    THREAD.set(sim.spawner().make_send());
    let cycles = sim.tier(1).spawn(async {
        let (supervisor, spawner) = (Supervisor::new(&GRAPH), own_spawner().await);
        for _ in 0..10_000 {
            assert_eq!(supervisor.try_start_node(&APP, spawner).await, Ok(()));
            assert_eq!(supervisor.try_stop_node(&APP).await, Ok(()));
            assert_eq!(journal(), ["+app", "-app"]);
        }
    });
    cycles.await;
    assert_eq!(now_ms(), 0);
    assert!(sim.polls() < 10_000 * 13, "{} passes", sim.polls());
}

#[chancery_sim::test]
async fn a_task_that_ends_before_its_spawn_returns_is_not_shown_as_running(sim: Sim) {
    supervisor_graph! {
        executor FAST;
        node WORKER = Terminate, executor: FAST, task: run_once;
        node TASK = Terminate, executor: FAST, spawn: brief;
    }
    #[embassy_executor::task]
    async fn brief(node: &'static TaskNode) {
        node.ack_dropped();
    }
    FAST.set(sim.tier(1).spawner());
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    for node in GRAPH.iter() {
        assert!(!node.is_running(), "{}", node.name);
        assert_eq!(node.status().state, State::Finished);
    }
    supervisor.teardown().await;
    assert_eq!(now_ms(), 0);
}

#[chancery_sim::test]
async fn a_worker_on_another_core_may_hold_locals_that_are_not_send(sim: Sim) {
    supervisor_graph! {
        executor OTHER;
        node APP = Terminate, executor: OTHER, task: app(Rc::new(4));
    }
    async fn app(node: &'static TaskNode, local: Rc<u32>) {
        node.wait_shutdown().await;
        note(format!("{local} on core {}", current_core()));
    }
    OTHER.set(sim.core().spawner());
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(journal(), ["4 on core 1"]);
}

#[chancery_sim::test]
async fn the_first_spawner_is_the_default_executor_for_good(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: consume_number(current_core() as u32); }
    let supervisor = Supervisor::new(&GRAPH);
    let elsewhere = async move { supervisor.start(own_spawner().await).await };
    sim.core().spawn(elsewhere).await.unwrap();
    supervisor.teardown().await;
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["app got 1", "app got 1"]);
}

#[chancery_sim::test]
async fn a_worker_that_polls_for_a_stop_and_never_yields_counts_as_up(sim: Sim) {
    supervisor_graph! {
        executor OTHER;
        node CRUNCH = Terminate, executor: OTHER, task: crunch;
        node APP = Terminate, deps: [CRUNCH], task: serve;
    }
    async fn crunch(node: &'static TaskNode) {
        while !node.shutdown_requested() {
            burn(millis(1));
        }
    }
    OTHER.set(sim.core().spawner());
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(journal(), ["+app", "-app"]);
    assert!(now_ms() <= 2);
}

mod late {
    use super::*;

    supervisor_graph! {
        executor SECOND_CORE;
        node FAR = Terminate, executor: SECOND_CORE, task: serve;
        node NEAR = Terminate, task: serve;
    }

    #[chancery_sim::test]
    async fn a_late_executor_is_a_rendezvous_that_holds_no_other_node(sim: Sim) {
        let start = sim.spawn(Supervisor::new(&GRAPH).start(sim.spawner()));
        sim.advance(millis(60)).await;
        assert_eq!(journal(), ["+near"]);
        let missing = Reason::ExecutorMissing("second-core");
        assert_eq!(condition(&FAR), (State::Waiting, Some(missing)));

        SECOND_CORE.set(sim.core().spawner());
        start.await.unwrap();
        assert_eq!((journal(), now_ms()), (vec!["+far".into()], 60));
        assert_idle(sim).await;
    }

    #[chancery_sim::test]
    async fn a_missing_executor_is_named_and_a_second_start_finds_it(sim: Sim) {
        let supervisor = Supervisor::new(&GRAPH);
        let missing = fault(&FAR, Cause::ExecutorMissing("second-core"));
        assert_eq!(supervisor.try_start(sim.spawner()).await, missing);
        assert_eq!(now_ms(), 100);
        SECOND_CORE.set(sim.core().spawner());
        supervisor.start(sim.spawner()).await.unwrap();
        assert_eq!(journal(), ["+near", "+far"]);
    }

    #[chancery_sim::test]
    async fn every_task_that_awaits_an_executor_slot_wakes(sim: Sim) {
        let waiters = [(); 3].map(|()| sim.spawn(SECOND_CORE.ready()));
        Timer::after_secs(1).await;
        assert!(SECOND_CORE.get().is_none());
        SECOND_CORE.set(sim.core().spawner());
        sim.settle().await;
        for waiter in waiters {
            assert_eq!((waiter.is_finished(), waiter.polls()), (true, 2));
        }
    }
}
