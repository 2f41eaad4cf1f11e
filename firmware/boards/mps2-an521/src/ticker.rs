//! A periodic interrupt that is independent of the time driver, for tests.

use board_common::{Irq, Register};
use cortex_m::peripheral::NVIC;
use embassy_time::Duration;

use crate::interrupt::{self, Handler, Priority};

const IRQ: Irq = Irq(5);

// SAFETY: the first half of the SSE-200's dual timer.
const LOAD: Register = unsafe { Register::at(0x5000_2000) };
const CONTROL: Register = unsafe { Register::at(0x5000_2008) };
const INTERRUPT_CLEAR: Register = unsafe { Register::at(0x5000_200C) };

const ONE_SHOT: u32 = 1 << 0;
const THIRTY_TWO_BITS: u32 = 1 << 1;
const INTERRUPT_ENABLE: u32 = 1 << 5;
const ENABLE: u32 = 1 << 7;

static ON_TICK: Handler = Handler::none();

/// Calls `on_tick` from an interrupt of the calling core, a `period` after each previous interrupt.
pub fn start(period: Duration, on_tick: fn()) {
    stop();
    ON_TICK.set(on_tick);
    interrupt::attach(IRQ, Priority::Device, on_interrupt);
    arm(crate::to_counts(period));
}

fn arm(counts: u32) {
    CONTROL.write(ONE_SHOT | THIRTY_TWO_BITS);
    LOAD.write(counts);
    // When a periodic timer wakes a core, QEMU's virtual time skips a further period.
    CONTROL.write(ONE_SHOT | THIRTY_TWO_BITS | INTERRUPT_ENABLE | ENABLE);
}

/// Ends the interrupts. Call it on the core that started them, in `on_tick` or elsewhere.
pub fn stop() {
    CONTROL.write(0);
    INTERRUPT_CLEAR.write(1);
    NVIC::unpend(IRQ);
}

fn on_interrupt() {
    INTERRUPT_CLEAR.write(1);
    arm(LOAD.read());
    if let Some(on_tick) = ON_TICK.get() {
        on_tick();
    }
}
