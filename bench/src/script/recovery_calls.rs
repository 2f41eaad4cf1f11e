//! Makes the calls for readiness, watchdogs and restarts, on a leaf of a running graph.

use embassy_executor::Spawner;

use crate::contender::{Supervisor, pass};
use crate::graph::{GRAPH, LEAF, NODE_COUNT};

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    window!("boot", starts: NODE_COUNT, stops: 0, supervisor.start(pass(&spawner)).await);
    time_calls! { node = &LEAF;
        "beat" => node.beat(),
        "clear_ready" => node.clear_ready(),
        "set_ready" => node.set_ready(),
    }
    window!("nothing", starts: 0, stops: 0, ());
    #[cfg(feature = "chancery")]
    let restart = supervisor.restart(&LEAF);
    #[cfg(feature = "peer-0-12")]
    let restart = supervisor.restart(&LEAF, &spawner);
    window!("restart", starts: 1, stops: 1, restart.await);
    #[cfg(feature = "chancery")]
    {
        use core::future::ready;

        window!("unwatched", starts: 0, stops: 0, LEAF.unwatched(ready(())).await);
        let feeder = supervisor.feed_watchdog(embassy_time::Duration::from_secs(1), || {});
        window!("feed_watchdog", starts: 0, stops: 0, {
            embassy_futures::select::select(feeder, ready(())).await;
        });
    }
    crate::probe::finish();
}
