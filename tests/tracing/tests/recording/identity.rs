//! Which task belongs to which node.

use chancery::{Supervisor, TaskNode, supervisor_graph};
use chancery_sim::{Sim, burn};

use crate::{millis, ticks};

supervisor_graph! {
    node SHELLED = Terminate, task: work(1);
    node SPAWNED = Terminate, spawn: task(2);
    node FOREIGN = OnDemand;
}

mod other {
    chancery::supervisor_graph! { node FAN = Terminate, task: super::work(5); }
}

async fn work(node: &'static TaskNode, length: u64) {
    burn(millis(length));
    node.wait_shutdown().await;
    node.ack_dropped();
}

#[embassy_executor::task]
async fn task(node: &'static TaskNode, length: u64) {
    work(node, length).await;
}

#[chancery_sim::test]
async fn a_task_id_is_zero_between_runs_and_the_counters_carry_on(sim: Sim) {
    let supervisor = Supervisor::new(&GRAPH);
    for runs in 1..=3 {
        assert_eq!((SHELLED.task_id(), SPAWNED.task_id()), (0, 0));
        supervisor.start(sim.spawner()).await.unwrap();
        assert!(SHELLED.task_id() != 0 && SPAWNED.task_id() != 0);
        supervisor.teardown().await;
        sim.settle().await;
        assert_eq!(SHELLED.exec_ticks(), ticks(runs));
        assert_eq!(SPAWNED.exec_ticks(), ticks(2 * runs));
        assert_eq!(u64::from(SHELLED.poll_count()), 2 * runs);
        assert_eq!(u64::from(SPAWNED.poll_count()), 2 * runs);
    }
}

#[chancery_sim::test]
async fn storage_that_another_node_adopts_counts_for_that_node(sim: Sim) {
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    sim.settle().await;
    let id = SPAWNED.task_id();
    supervisor.stop_node(&SPAWNED).await;
    sim.settle().await;

    let token = task(&FOREIGN, 7).unwrap();
    FOREIGN.adopt(&token);
    sim.spawner().spawn(token);
    sim.settle().await;
    assert_eq!((FOREIGN.task_id(), SPAWNED.task_id()), (id, 0));
    assert_eq!(FOREIGN.exec_ticks(), ticks(7));
    assert_eq!(SPAWNED.exec_ticks(), ticks(2));
}

#[chancery_sim::test]
async fn two_graphs_are_both_counted(sim: Sim) {
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    let fans = Supervisor::new(&other::GRAPH);
    fans.start(sim.spawner()).await.unwrap();
    fans.start(sim.spawner()).await.unwrap();
    assert_eq!(SHELLED.exec_ticks(), ticks(1));
    assert_eq!(other::FAN.exec_ticks(), ticks(5));
}
