//! Boots, makes a leaf fail and then hang, and sleeps and wakes.

use embassy_executor::Spawner;

use crate::contender::{self, Supervisor};
use crate::graph::{GRAPH, NODE_COUNT};
use crate::work::{MISHAP, Mishap};

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    window!("boot", starts: NODE_COUNT, stops: 0, spawner.spawn(contender::serve(spawner).unwrap()));
    window!("error", starts: 1, stops: 1, MISHAP.signal(Mishap::Error));
    window!("hang", starts: 1, stops: 1, MISHAP.signal(Mishap::Hang));
    sleep_and_wake!(supervisor, spawner, NODE_COUNT);
    crate::probe::finish();
}
