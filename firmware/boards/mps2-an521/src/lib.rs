//! Board support for QEMU's mps2-an521, with two Cortex-M33 cores.
//!
//! Each core can have a thread executor and an interrupt tier, and any of the four can wake any other.
//! The console and the exit code are in `board_common::host`.
#![no_std]

pub mod cores;
mod critical;
pub mod executor;
pub mod interrupt;
pub mod lan9118;
pub mod reset;
pub mod ticker;
pub mod watchdog;

use board_common::Irq;
use board_common::clock::Clock;
use board_common::cmsdk::TimerPair;
use embassy_time::Duration;

use interrupt::Priority;

/// How long an instruction takes when `cargo xtask` runs the board in virtual time.
pub const NANOS_PER_INSTRUCTION: u64 = 16;

const CLOCK_MHZ: u32 = 20;
const ALARM_IRQ: Irq = Irq(4);

type BoardTimers = TimerPair<0x5000_0000, CLOCK_MHZ>;

// SAFETY: TIMER0 and TIMER1 of the SSE-200.
const TIMERS: BoardTimers = unsafe { BoardTimers::new() };

embassy_time_driver::time_driver_impl!(static CLOCK: Clock<BoardTimers> = Clock::new(TIMERS));

/// Starts the clock, whose alarm core 0 serves for both cores. Call it first, on core 0.
pub fn init() {
    TIMERS.start();
    CLOCK.on_alarm();
    interrupt::attach(ALARM_IRQ, Priority::Device, || CLOCK.on_alarm());
    executor::listen_to_doorbell();
}

/// `duration` as the load of a 32-bit timer.
fn to_counts(duration: Duration) -> u32 {
    let counts = duration.as_micros().saturating_mul(CLOCK_MHZ.into());
    match u32::try_from(counts) {
        Ok(counts @ 1..) => counts,
        _ => panic!(
            "a timer of this board runs for 1 us to 214 s, not {} us",
            duration.as_micros()
        ),
    }
}
