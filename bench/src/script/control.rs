//! Boots with a pool, sleeps and wakes, switches a leaf off and on, and grows the pool.

use embassy_executor::Spawner;

use crate::contender::{self, Supervisor};
use crate::graph::{GRAPH, NODE_COUNT};

/// The pool keeps one member up.
const WORKERS: usize = NODE_COUNT + 1;

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    window!("boot", starts: WORKERS, stops: 0, spawner.spawn(contender::serve(spawner).unwrap()));
    sleep_and_wake!(supervisor, spawner, WORKERS);
    window!("deactivate", starts: 0, stops: 1, contender::deactivate_leaf());
    window!("activate", starts: 1, stops: 0, contender::activate_leaf());
    window!("grow", starts: 1, stops: 0, contender::mark_first_member_busy());
    crate::probe::finish();
}
