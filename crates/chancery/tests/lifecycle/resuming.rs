//! Who takes the order to resume, and when the node is up again.

use embassy_futures::poll_once;

use crate::support::*;

#[chancery_sim::test]
async fn a_helper_hears_the_order_to_resume_and_leaves_it_to_the_worker(sim: Sim) {
    supervisor_graph! { node APP = Pause, task: slow_to_park; }
    async fn slow_to_park(node: Node) {
        node.wait_shutdown().await;
        node.ack_dropped();
        Timer::after_millis(50).await;
        node.wait_resume().await;
        node.wait_shutdown().await;
    }
    let supervisor = started(sim, &GRAPH).await;
    supervisor.teardown().await;
    sim.spawn(supervisor.start(sim.spawner()));
    APP.wait_resume().await;
    until(sim, 10).await;
    assert_eq!(condition(&APP), (State::Starting, Some(Reason::NotParked)));
}

#[chancery_sim::test]
async fn a_resumed_worker_is_up_only_once_that_poll_has_returned(sim: Sim) {
    supervisor_graph! {
        executor FAR;
        node APP = Pause, executor: FAR, task: slow_to_resume;
    }
    async fn slow_to_resume(node: Node) {
        node.wait_shutdown().await;
        node.ack_dropped();
        node.wait_resume().await;
        chancery_sim::burn(millis(50));
        deaf(node).await;
    }
    FAR.set(sim.core().spawner());
    let supervisor = started(sim, &GRAPH).await;
    supervisor.teardown().await;
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(now_ms(), 50);
}

#[chancery_sim::test]
async fn a_spawned_task_that_parked_unasked_is_resumed_and_is_up_at_once(sim: Sim) {
    supervisor_graph! { node APP = Pause, spawn: parks; }
    #[embassy_executor::task]
    async fn parks(node: Node) {
        node.ack_dropped();
        node.wait_resume().await;
        deaf(node).await;
    }
    started(sim, &GRAPH).await.teardown().await;
    let outcome = Supervisor::new(&GRAPH).try_start(sim.spawner()).await;
    assert_eq!(outcome, Ok(()));
    expect(&["0 +app"]);
}

#[chancery_sim::test]
async fn wait_resume_does_nothing_to_a_node_that_runs(sim: Sim) {
    supervisor_graph! {
        node WORKER = Pause, task: waits_first;
        node TASK = Pause, spawn: task;
    }
    async fn waits_first(node: Node) {
        node.wait_resume().await;
        serve(node).await;
    }
    #[embassy_executor::task]
    async fn task(node: Node) {
        waits_first(node).await;
    }
    started(sim, &GRAPH).await;
    for node in [&WORKER, &TASK] {
        assert_eq!(
            (node.status().state, beginnings(node)),
            (State::Running, vec![0])
        );
        assert!(poll_once(node.wait_resume()).is_ready());
    }
}
