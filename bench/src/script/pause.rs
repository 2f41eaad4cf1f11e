//! Boots, pauses every node, and resumes them.

use embassy_executor::Spawner;

use crate::contender::{Supervisor, pass};
use crate::graph::{GRAPH, NODE_COUNT};

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    window!("boot", starts: NODE_COUNT, stops: 0, supervisor.start(pass(&spawner)).await);
    window!("teardown", starts: 0, stops: NODE_COUNT, supervisor.teardown().await);
    embassy_time::Timer::after_millis(1).await;
    window!("respawn", starts: NODE_COUNT, stops: 0, supervisor.resume_pausable());
    crate::probe::finish();
}
