//! The cycle script, and a change to a profile of one node.

use embassy_executor::Spawner;

use crate::contender::{Supervisor, pass};
use crate::graph::{GRAPH, NODE_COUNT, PROFILE};

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    window!("boot", starts: NODE_COUNT, stops: 0, supervisor.start(pass(&spawner)).await);
    sleep_and_wake!(supervisor, spawner, NODE_COUNT);
    window!("enter", starts: 0, stops: NODE_COUNT - 1, supervisor.enter(&PROFILE).await);
    crate::probe::finish();
}
