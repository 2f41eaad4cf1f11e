//! Board support for QEMU's mps2-an385, a Cortex-M3. The program brings its own executor.
#![no_std]

use board_common::clock::{Clock, Timers};
use board_common::cmsdk::TimerPair;
use board_common::{Irq, Register};
use cortex_m::peripheral::NVIC;
use cortex_m_rt::{ExceptionFrame, exception};

type BoardTimers = TimerPair<0x4000_0000, 25>;

// SAFETY: TIMER0 and TIMER1 of the AN385.
const TIMERS: BoardTimers = unsafe { BoardTimers::new() };
const ALARM_IRQ: Irq = Irq(9);

embassy_time_driver::time_driver_impl!(static CLOCK: Clock<BoardTimers> = Clock::new(TIMERS));

/// Starts the clock. Call it first.
pub fn init() {
    TIMERS.start();
    CLOCK.on_alarm();
    // SAFETY: no critical section here relies on masking a single interrupt.
    unsafe { NVIC::unmask(ALARM_IRQ) };
}

/// A wrapping count that rises every 40 ns. Under QEMU's `-icount` it measures instructions.
#[inline(always)]
pub fn cycles() -> u32 {
    TIMERS.count()
}

/// Whether [`cycles`] is still below its first wrap, which comes 171 s after reset.
pub fn cycles_have_not_wrapped() -> bool {
    // SAFETY: the FPGA's count of seconds.
    const SECONDS: Register = unsafe { Register::at(0x4002_8010) };
    SECONDS.read() < 171
}

#[exception]
unsafe fn DefaultHandler(number: i16) {
    assert!(number == ALARM_IRQ.0 as i16, "unexpected interrupt");
    CLOCK.on_alarm();
}

#[exception]
unsafe fn HardFault(_frame: &ExceptionFrame) -> ! {
    panic!("hard fault")
}
