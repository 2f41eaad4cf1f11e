//! What the built-in hooks record, with and without `trace-nested`.

mod blocking;
mod hooks;
mod identity;
mod large;
mod recorders;
mod shares;

use embassy_time::Duration;

const NESTED: bool = cfg!(feature = "trace-nested");

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

const fn ticks(millis: u64) -> u32 {
    Duration::from_millis(millis).as_ticks() as u32
}
