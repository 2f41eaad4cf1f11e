//! Polls every node in turn, to show what tracing adds to a poll.

use embassy_executor::Spawner;

use crate::contender::{Supervisor, pass};
use crate::graph::{GRAPH, NODE_COUNT, RELAY_POLLS};
use crate::work::{LEGS_LEFT, wake_runner};

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    window!("boot", starts: NODE_COUNT, stops: 0, supervisor.start(pass(&spawner)).await);
    #[cfg(traced)]
    let polls_before = crate::graph::LEAF.poll_count();

    LEGS_LEFT.set(RELAY_POLLS);
    window!("relay", starts: 0, stops: 0, wake_runner(0));

    assert!(LEGS_LEFT.get() == 0);
    #[cfg(traced)]
    assert!(crate::graph::LEAF.poll_count() - polls_before == RELAY_POLLS / NODE_COUNT as u32);
    crate::probe::finish();
}
