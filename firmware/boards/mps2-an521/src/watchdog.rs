//! The hardware watchdog. Unfed, it raises the NMI at half its timeout and resets the board at the whole.

use board_common::Register;
use cortex_m_rt::exception;
use embassy_time::Duration;

use crate::interrupt::Handler;

// SAFETY: the SSE-200's secure watchdog.
const LOAD: Register = unsafe { Register::at(0x5008_1000) };
const CONTROL: Register = unsafe { Register::at(0x5008_1008) };
const INTERRUPT_CLEAR: Register = unsafe { Register::at(0x5008_100C) };
const LOCK: Register = unsafe { Register::at(0x5008_1C00) };

const UNLOCK: u32 = 0x1ACC_E551;
const INTERRUPT_AND_RESET: u32 = 0b11;

static ON_WARNING: Handler = Handler::none();

/// Starts the watchdog.
pub fn start(timeout: Duration) {
    LOCK.write(UNLOCK);
    LOAD.write(crate::to_counts(timeout / 2));
    CONTROL.write(INTERRUPT_AND_RESET);
}

/// Begins the timeout anew.
pub fn feed() {
    INTERRUPT_CLEAR.write(1);
}

/// Makes the NMI call `handler`, which no critical section holds off. In virtual time, QEMU may skip
/// from the warning straight to the reset if both cores are asleep.
pub fn on_warning(handler: fn()) {
    ON_WARNING.set(handler);
}

#[exception]
unsafe fn NonMaskableInt() {
    if let Some(handler) = ON_WARNING.get() {
        handler();
    }
}
