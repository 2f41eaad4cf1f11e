//! The gateway's tasks, what each needs, and what happens when it fails.

use core::sync::atomic::AtomicU32;

use chancery::{DeferredShrink, Fault, Supervisor, supervisor_graph};
use embassy_time::Duration;
use gateway_format::partitions::SharedFlash;

use crate::board::{Board, Flash, Led, Network, Sensor, Stack, Target};
use crate::net::listener::{self, Lines};
use crate::{beacon, events, http, measure, net, update};

supervisor_graph! {
    on_event: events::record;
    on_fatal: reset;
    crash_record: CRASH_RECORD;

    /// Preempts the main executor, from an interrupt of core 0.
    executor TIER;
    executor CORE_1;

    /// Builds a new IP stack for each run, so its consumers never see an old one.
    node NET = Terminate, task: net::run, resources: [NETWORK: local Network], provides: [STACK],
        restart: always, backoff: 100ms..5s;

    /// Keeps every socket listening, and queues the clients that have begun a request.
    node LISTENER = Terminate, deps: [NET], task: listener::run,
        resources: [LINE_STORAGE: local &'static Lines, STACK: local shared Stack],
        provides: [LINES], restart: always, backoff: 100ms..5s;

    /// Answers requests. Grows while no member is idle, and shrinks again when two are.
    pool HTTP = [Terminate, OnDemand, OnDemand, OnDemand], deps: [LISTENER], task: http::run,
        resources: [LINES: local shared &'static Lines],
        policy: DeferredShrink::new(Duration::from_secs(2)), min: 1, max: 4,
        restart: always, backoff: 100ms..5s;

    /// Runs on the tier, so that a busy network cannot delay a sample.
    node SAMPLER = Terminate, executor: TIER, task: measure::sample, resources: [SENSOR: Sensor],
        watchdog: 3s, restart: on_failure, backoff: 100ms..5s;

    /// The gateway is still of use without it, so it may fail for good.
    node FILTER = Terminate, executor: CORE_1, deps: [SAMPLER], task: measure::filter,
        watchdog: 3s, restart: on_failure, backoff: 100ms..5s, max_restarts: 5, optional;

    /// Parks when stopped, and keeps its LED and its count.
    node BEACON = Pause, task: beacon::run, resources: [LED: local Led];

    /// Nothing can be written to flash until a client has started it.
    node OTA = Terminate, disabled, task: update::ota::run,
        resources: [FLASH: local shared &'static SharedFlash<Flash>];

    /// Runs once. It needs no other node, so it can roll back an image whose graph never comes up.
    node TRIAL = Terminate, task: update::trial::run,
        resources: [FLASH: local shared &'static SharedFlash<Flash>];

    // Every profile has HTTP, or entering it would cut the client off for good.
    profile FULL = [HTTP, FILTER, BEACON];
    profile QUIET = [HTTP];
}

pub const NODES: usize = GRAPH.nodes.len();

pub static SUPERVISOR: Supervisor<NODES> = Supervisor::new(&GRAPH);

/// Five words and one for each executor, in RAM that start-up code leaves alone.
#[cfg_attr(target_os = "none", unsafe(link_section = ".uninit.crash"))]
pub static CRASH_RECORD: [AtomicU32; 7] = [const { AtomicU32::new(0) }; _];

/// The crash record already holds the fault, and the next boot reports it.
fn reset(_: Fault) -> ! {
    Target::reset()
}
