//! Firmware that knows Chancery only under the name `embassy_supervisor`.
#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings)]

use embassy_executor::Spawner;
use embassy_supervisor::{Supervisor, TaskNode, supervisor_graph, wait_control};

supervisor_graph! {
    node BUS = Terminate, deps: [], task: bus_task;
    node DISPLAY = Terminate, deps: [BUS], task: display_task;
}

async fn bus_task(node: &'static TaskNode) {
    node.wait_shutdown().await;
    assert!(!DISPLAY.is_running());
    node.ack_dropped();
}

async fn display_task(node: &'static TaskNode) {
    assert!(BUS.is_running());
    node.wait_shutdown().await;
    node.ack_dropped();
}

#[embassy_executor::task]
pub async fn supervise(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(spawner).await.expect("bring-up");
    loop {
        let command = wait_control().await;
        supervisor.apply_control(command, spawner).await;
    }
}
