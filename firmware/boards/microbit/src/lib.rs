//! Board support for QEMU's microbit, a Cortex-M0. The program brings its own executor.
#![no_std]

mod vectors;

use board_common::Register;
use board_common::clock::{Clock, Timers};
use cortex_m::peripheral::NVIC;
use cortex_m_rt::{ExceptionFrame, exception};

pub use cortex_m_rt::interrupt;
pub use vectors::{Interrupt, Interrupt as interrupt};

// Channel 0 is the alarm, and channel 1 reads the counter.
const START: Register = timer0(0x000);
const CAPTURE_1: Register = timer0(0x044);
const COMPARE_EVENT_0: Register = timer0(0x140);
const INTERRUPT_ENABLE: Register = timer0(0x304);
const BIT_MODE: Register = timer0(0x508);
const PRESCALER: Register = timer0(0x510);
const CHANNEL_0: Register = timer0(0x540);
const CHANNEL_1: Register = timer0(0x544);

const COMPARE_0_INTERRUPT: u32 = 1 << 16;
const THIRTY_TWO_BITS: u32 = 3;
const DIVIDE_16_MHZ_BY_16: u32 = 4;

const fn timer0(offset: usize) -> Register {
    // SAFETY: TIMER0 of the nRF51.
    unsafe { Register::at(0x4000_8000 + offset) }
}

struct Timer0;

impl Timers for Timer0 {
    const COUNTS_PER_TICK: u32 = 1;

    fn count(&self) -> u32 {
        CAPTURE_1.write(1);
        CHANNEL_1.read()
    }

    fn set_alarm(&self, counts: u32) {
        let now = self.count();
        COMPARE_EVENT_0.write(0);
        CHANNEL_0.write(now.wrapping_add(counts));
        // The comparison is for equality, so a deadline that passed meanwhile would wait for a wrap.
        if self.count().wrapping_sub(now) >= counts {
            NVIC::pend(Interrupt::TIMER0);
        }
    }
}

embassy_time_driver::time_driver_impl!(static CLOCK: Clock<Timer0> = Clock::new(Timer0));

/// Starts the clock. Call it first.
pub fn init() {
    BIT_MODE.write(THIRTY_TWO_BITS);
    PRESCALER.write(DIVIDE_16_MHZ_BY_16);
    INTERRUPT_ENABLE.write(COMPARE_0_INTERRUPT);
    START.write(1);
    CLOCK.on_alarm();
    // SAFETY: no critical section here relies on masking a single interrupt.
    unsafe { NVIC::unmask(Interrupt::TIMER0) };
}

#[interrupt]
fn TIMER0() {
    CLOCK.on_alarm();
}

#[exception]
unsafe fn DefaultHandler(number: i16) {
    panic!("unexpected interrupt {number}")
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    panic!("hard fault at {:#x}", frame.pc())
}
