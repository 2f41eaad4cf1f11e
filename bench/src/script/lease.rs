//! The cycle script, and a lease on a leaf that runs on demand.

use embassy_executor::Spawner;

use crate::contender::{Supervisor, pass};
use crate::graph::{GRAPH, LEAF, NODE_COUNT};

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    window!("boot", starts: NODE_COUNT - 1, stops: 0, supervisor.start(pass(&spawner)).await);
    sleep_and_wake!(supervisor, spawner, NODE_COUNT - 1);
    window!("lease", starts: 1, stops: 1, LEAF.acquire().await);
    crate::probe::finish();
}
