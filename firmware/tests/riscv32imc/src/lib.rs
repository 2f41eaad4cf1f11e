//! A graph that is compiled, not run, for RISC-V with no atomic instructions.
#![no_std]

use chancery::Supervisor;
use embassy_executor::Spawner;

#[cfg(target_has_atomic = "32")]
compile_error!("this test is for a target with no compare-and-swap");

mod graph {
    use chancery::{DeferredShrink, TaskNode, supervisor_graph};
    use embassy_time::Duration;

    supervisor_graph! {
        node NET = Terminate, deps: [], task: worker;
        pool SERVER = [Terminate, OnDemand], deps: [NET], task: worker,
            policy: DeferredShrink::new(Duration::from_secs(1)), min: 1, max: 2;
    }

    async fn worker(node: &'static TaskNode) {
        node.wait_shutdown().await;
        node.ack_dropped();
    }
}

#[embassy_executor::task]
async fn supervise(spawner: Spawner) {
    let supervisor = Supervisor::new(&graph::GRAPH);
    supervisor.start(spawner).await.unwrap();
    supervisor.teardown().await;
    supervisor.run(spawner).await;
}

/// Exported, so that the compiler generates code for all of the above.
#[inline(never)]
pub fn start(spawner: Spawner) {
    spawner.spawn(supervise(spawner).unwrap());
}
