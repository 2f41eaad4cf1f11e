//! Uses a leaf that runs on demand. A peer's application starts and stops it by name.

use embassy_executor::Spawner;

use crate::contender::{Supervisor, pass};
use crate::graph::{GRAPH, LEAF, NODE_COUNT};

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    window!("boot", starts: NODE_COUNT - 1, stops: 0, supervisor.start(pass(&spawner)).await);
    window!("nothing", starts: 0, stops: 0, ());
    #[cfg(feature = "chancery")]
    {
        let lease;
        window!("acquire", starts: 1, stops: 0, lease = LEAF.acquire().await.unwrap());
        window!("share", starts: 0, stops: 0, LEAF.acquire().await);
        window!("release", starts: 0, stops: 1, drop(lease));
    }
    #[cfg(not(feature = "chancery"))]
    {
        window!("acquire", starts: 1, stops: 0, supervisor.start_node(&LEAF, pass(&spawner)).await);
        window!("release", starts: 0, stops: 1, supervisor.stop_node(&LEAF).await);
    }
    crate::probe::finish();
}
