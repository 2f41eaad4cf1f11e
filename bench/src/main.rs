//! One firmware, built once for each contender. docs/performance.md describes the method.
#![no_std]
#![no_main]
#![allow(dead_code, reason = "a build uses one script and one kind of worker")]

// The peers' generated code needs the crate under its published name.
#[cfg(feature = "chancery")]
extern crate chancery as embassy_supervisor;
#[cfg(feature = "peer-0-12")]
extern crate peer_0_12 as embassy_supervisor;
#[cfg(feature = "peer-0-3")]
extern crate peer_0_3 as embassy_supervisor;

#[cfg_attr(feature = "by-hand", path = "contender/by_hand.rs")]
#[cfg_attr(feature = "chancery", path = "contender/chancery.rs")]
#[cfg_attr(feature = "peer-0-3", path = "contender/peer_0_3.rs")]
#[cfg_attr(feature = "peer-0-12", path = "contender/peer_0_12.rs")]
mod contender;
mod executor;
mod graph {
    include!(env!("BENCH_GRAPH"));
}
mod probe;
mod script;
#[cfg(feature = "timed-sections")]
mod sections;
mod stack;
mod work;
#[cfg(not(feature = "by-hand"))]
mod workers;

#[cortex_m_rt::entry]
fn main() -> ! {
    stack::paint();
    board_mps2_an385::init();
    #[cfg(feature = "timed-sections")]
    sections::calibrate();
    executor::run(|spawner| spawner.spawn(script::run(spawner).unwrap()))
}

// Like `panic-halt`, it ignores the message, so that no contender pays for formatting one.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    board_common::host::exit(1)
}
