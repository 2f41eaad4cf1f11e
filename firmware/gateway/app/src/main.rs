//! A network gateway under Chancery. Begin with `graph.rs`; docs/gateway.md is the manual.
//!
//! Only `board/` knows any hardware. The board that a Cargo feature selects owns the entry point,
//! and hands its parts to [`start`].
#![cfg_attr(target_os = "none", no_std, no_main)]

mod beacon;
mod board;
mod cpu;
mod events;
mod failure;
mod graph;
mod http;
mod measure;
mod net;
mod operator;
mod provoke;
mod update;

use embassy_executor::Spawner;
use embassy_futures::join::join4;
use embassy_time::Duration;
use gateway_format::partitions::SharedFlash;
use static_cell::StaticCell;

#[cfg(not(target_os = "none"))]
use board::main;
use board::{Board, Flash, Parts, Target};
use graph::{FLASH, LED, LINE_STORAGE, NETWORK, SENSOR, SUPERVISOR};
use net::listener::Lines;

/// The hardware watchdog resets the board when it has not been fed for this long.
const WATCHDOG_TIMEOUT: Duration = Duration::from_secs(6);
const WATCHDOG_PERIOD: Duration = Duration::from_millis(500);

/// Gives the board's parts to the graph, and runs it on `spawner`'s executor.
fn start(spawner: Spawner, parts: Parts<Target>) {
    static SHARED_FLASH: StaticCell<SharedFlash<Flash>> = StaticCell::new();
    static LINES: StaticCell<Lines> = StaticCell::new();

    let flash = SHARED_FLASH.init(SharedFlash::new(parts.flash.into()));
    update::installed::load(flash);
    FLASH.provide(flash);
    LINE_STORAGE.provide(LINES.init_with(Lines::new));
    NETWORK.provide(parts.network);
    SENSOR.provide(parts.sensor);
    LED.provide(parts.led);
    spawner.spawn(supervise(spawner).expect("the gateway starts once"));
}

/// What must go on whatever the graph does, and so is no node of it.
#[embassy_executor::task]
async fn supervise(spawner: Spawner) {
    join4(
        SUPERVISOR.run(spawner),
        SUPERVISOR.feed_watchdog(WATCHDOG_PERIOD, Target::feed_watchdog),
        operator::run(spawner),
        cpu::measure(),
    )
    .await;
}
