//! Boots, sleeps and wakes.

use embassy_executor::Spawner;

use crate::contender::{Supervisor, pass};
use crate::graph::{GRAPH, NODE_COUNT};

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    crate::graph::fill_slots();
    window!("boot", starts: NODE_COUNT, stops: 0, supervisor.start(pass(&spawner)).await);
    sleep_and_wake!(supervisor, spawner, NODE_COUNT);
    crate::probe::finish();
}
