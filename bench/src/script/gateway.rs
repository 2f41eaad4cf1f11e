//! Boots the gateway's graph, sleeps and wakes, cycles the network, and grows the pool.

use embassy_executor::Spawner;

use crate::contender::{self, Supervisor, pass};
use crate::graph::{self, GRAPH};

/// All but `OTA` and three spare members. `TRIAL`, one of them, ends by itself.
const STARTED: usize = 7;
/// `NET`, `LISTENER` and the pool's first member.
const NETWORKED: usize = 3;

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    graph::fill_slots(spawner);
    window!("boot", starts: STARTED, stops: 1, spawner.spawn(contender::serve(spawner).unwrap()));
    window!("teardown", starts: 0, stops: STARTED - 1, supervisor.teardown().await);
    embassy_time::Timer::after_millis(1).await;
    window!("respawn", starts: STARTED, stops: 1, {
        supervisor.resume_pausable();
        supervisor.respawn_terminate(pass(&spawner)).await
    });
    window!("deactivate", starts: 0, stops: NETWORKED, graph::deactivate_network());
    window!("activate", starts: NETWORKED, stops: 0, graph::activate_pool());
    window!("grow", starts: 1, stops: 0, graph::mark_first_member_busy());
    crate::probe::finish();
}
