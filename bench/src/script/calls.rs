//! Makes each call that needs no Cargo feature, on a leaf of a running graph.

use embassy_executor::Spawner;

use crate::contender::{Supervisor, pass};
use crate::graph::{GRAPH, LEAF, NODE_COUNT};
use crate::probe;
use crate::workers::ACK_CYCLES;

static SLOT: embassy_supervisor::ResourceSlot<u32> = embassy_supervisor::ResourceSlot::new();
static TIER: embassy_supervisor::SpawnerSlot = embassy_supervisor::SpawnerSlot::new();

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    window!("boot", starts: NODE_COUNT, stops: 0, supervisor.start(pass(&spawner)).await);
    time_calls! { node = &LEAF;
        "shutdown_requested" => node.shutdown_requested(),
        "is_running" => node.is_running(),
        "is_disabled" => node.is_disabled(),
        "is_detached" => node.is_detached(),
        "detach" => node.set_detached(true),
        "attach" => node.set_detached(false),
        "provide" => SLOT.provide(1),
        "get" => SLOT.get(),
        "take" => SLOT.take(),
        "restore" => SLOT.restore(1),
        "get_spawner" => TIER.get(),
        #[cfg(feature = "chancery")]
        "status" => node.status(),
    }
    window!("nothing", starts: 0, stops: 0, ());
    window!("set_spawner", starts: 0, stops: 0, TIER.set(spawner.make_send()));
    #[cfg(feature = "chancery")]
    {
        window!("wait_up", starts: 0, stops: 0, LEAF.wait_up().await);
    }

    window!("stop_node", starts: 0, stops: 1, supervisor.stop_node(&LEAF).await);
    probe::note("ack_dropped", ACK_CYCLES.get());
    probe::note("empty-stopwatch", probe::stopwatch(&|| {}));
    time_calls! { node = &LEAF;
        "disable" => node.set_disabled(true),
        "enable" => node.set_disabled(false),
    }
    window!("nothing", starts: 0, stops: 0, ());
    window!("start_node", starts: 1, stops: 0, supervisor.start_node(&LEAF, pass(&spawner)).await);
    #[cfg(feature = "chancery")]
    {
        window!("request_restart", starts: 1, stops: 1, LEAF.request_restart());
        window!("try_stop_node", starts: 0, stops: 1, supervisor.try_stop_node(&LEAF).await);
        window!("wait_down", starts: 0, stops: 0, LEAF.wait_down().await);
        window!("try_start_node", starts: 1, stops: 0,
            supervisor.try_start_node(&LEAF, spawner).await);
    }
    probe::finish();
}
