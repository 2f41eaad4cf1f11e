use chancery::{State, Supervisor, TaskNode, supervisor_graph};
use chancery_sim::Sim;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;

#[chancery_sim::test]
async fn a_paused_worker_that_has_returned_is_not_reported_as_paused(sim: Sim) {
    supervisor_graph! {
        executor HIGH;
        node SENSOR = Pause, executor: HIGH, task: sense;
    }
    static LEAVE: Signal<CriticalSectionRawMutex, ()> = Signal::new();
    async fn sense(node: &'static TaskNode) {
        node.wait_shutdown().await;
        node.ack_dropped();
        LEAVE.wait().await;
    }

    HIGH.set(sim.tier(1).spawner());
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(SENSOR.status().state, State::Paused);

    // The worker preempts this task, and the reconciler cannot.
    LEAVE.signal(());
    assert_eq!(SENSOR.status().state, State::Stopped);
}
