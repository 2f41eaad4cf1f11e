use std::sync::Mutex;

use chancery::{Supervisor, TaskNode, supervisor_graph};
use chancery_sim::Sim;

#[chancery_sim::test]
async fn a_spawned_task_begins_before_its_dependent_below_the_reconcilers_tier(sim: Sim) {
    supervisor_graph! {
        executor LOW;
        node BASE = Terminate, executor: LOW, spawn: base;
        node TOP = Terminate, deps: [BASE], executor: LOW, task: work;
    }
    static BEGUN: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    #[embassy_executor::task]
    async fn base(node: &'static TaskNode) {
        work(node).await;
    }
    async fn work(node: &'static TaskNode) {
        BEGUN.lock().unwrap().push(node.name);
        node.wait_shutdown().await;
    }

    LOW.set(sim.spawner().make_send());
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.tier(1).local_spawner()).await.unwrap();
    assert_eq!(*BEGUN.lock().unwrap(), ["base", "top"]);
}
