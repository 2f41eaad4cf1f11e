//! The cycle script, and a call to restart a leaf.

use embassy_executor::Spawner;

use crate::contender::{Supervisor, pass};
use crate::graph::{GRAPH, LEAF, NODE_COUNT};

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    window!("boot", starts: NODE_COUNT, stops: 0, supervisor.start(pass(&spawner)).await);
    sleep_and_wake!(supervisor, spawner, NODE_COUNT);
    window!("restart", starts: 1, stops: 1, supervisor.restart(&LEAF).await);
    crate::probe::finish();
}
