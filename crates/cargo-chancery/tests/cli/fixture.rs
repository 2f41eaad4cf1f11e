//! The graphs in this program.
#![forbid(unsafe_code)]

use std::hint::black_box;
use std::process::Command;

use chancery::TaskNode;

/// `cargo chancery SUBCOMMAND`, on this program.
pub fn on_self(subcommand: &str) -> Command {
    // Nothing else refers to these, so the linker would drop them.
    black_box((&device::GRAPH, &twin::GRAPH, in_a_function as fn()));
    let mut command = crate::tool();
    command
        .arg(subcommand)
        .arg(std::env::current_exe().unwrap());
    command
}

async fn idle(node: &'static TaskNode) {
    node.wait_shutdown().await;
}

/// One of everything.
pub mod device {
    use std::hint::black_box;
    use std::sync::atomic::AtomicU32;

    use chancery::{DeferredShrink, TaskNode, supervisor_graph};
    use embassy_time::{Duration, Timer};

    use super::idle;

    pub const BUFFER_BYTES: usize = 4000;
    const LINGER: Duration = Duration::from_secs(90);
    const RETRIES: u8 = 3;

    pub static CRASHES: [AtomicU32; 6] = [const { AtomicU32::new(0) }; 6];

    supervisor_graph! {
        crash_record: CRASHES;
        executor FAST;

        node LOG = Pause, spawn: logger, ack_timeout: 5s;
        node NET = Terminate, after: [LOG], task: net, resources: [UART: [u64; 20]], provides: [STACK],
            restart: always, backoff: 1s..5min, slot_timeout: 10s;
        pool HTTP = [Terminate, OnDemand, OnDemand], task: http, resources: [STACK: shared u32, SOCKET: u16],
            policy: DeferredShrink::new(Duration::from_secs("{\"<&>".len() as u64)), min: 1, max: 1 + 2,
            slot_timeout: 10s;
        #[cfg(any())]
        node ABSENT = Terminate, task: idle;
        node SAMPLER = Terminate, executor: FAST, task: broken, restart: on_failure, backoff: 4s..1min,
            max_restarts: RETRIES, watchdog: 250ms, slot_timeout: 10s, optional;
        node MÅLER = Terminate, deps: [SAMPLER], task: idle;
        node MODEM = OnDemand, deps: [NET], task: idle, linger: LINGER, reports_ready;
        node FLAKY = Terminate, task: idle, optional;
        node SHELL = Terminate, disabled;

        profile NIGHT = [LOG, HTTP];
    }

    #[embassy_executor::task]
    async fn logger(node: &'static TaskNode) {
        let mut buffer = [0u8; BUFFER_BYTES / 2];
        loop {
            black_box(&mut buffer);
            node.wait_shutdown().await;
            node.ack_dropped();
            node.wait_resume().await;
        }
    }

    async fn net(node: &'static TaskNode, _: &mut [u64; 20]) {
        let mut buffer = [0u8; BUFFER_BYTES];
        Timer::after_secs(1).await;
        STACK.provide(1);
        node.wait_shutdown().await;
        black_box(&mut buffer);
    }

    async fn http(node: &'static TaskNode, _: u32, _: &mut u16) {
        node.wait_shutdown().await;
    }

    async fn broken(_: &'static TaskNode) -> Result<(), u8> {
        Err(7)
    }
}

/// Written like the graph in [`in_a_function`], with another constant.
mod twin {
    use super::idle;

    const PATIENCE: u32 = 300;
    chancery::supervisor_graph! { node NET = Terminate, task: idle, ack_timeout: PATIENCE; }
}

fn in_a_function() {
    const PATIENCE: u32 = 700;
    chancery::supervisor_graph! { node NET = Terminate, task: idle, ack_timeout: PATIENCE; }
    black_box(&GRAPH);
}

/// The linker drops it, so the tool must not show it.
mod unused {
    chancery::supervisor_graph! { node GHOST = Terminate, task: super::idle; }
}
