//! The pair of CMSDK timers on the MPS2 boards: one counts, the other is the alarm.

use crate::Register;
use crate::clock::Timers;

const COUNTER: usize = 0;
const ALARM: usize = 0x1000;

const CONTROL: usize = 0x0;
const VALUE: usize = 0x4;
const RELOAD: usize = 0x8;
const INTERRUPT_CLEAR: usize = 0xC;

const ENABLE: u32 = 1 << 0;
const INTERRUPT_ENABLE: u32 = 1 << 3;

/// Two timers, from address `BASE`, that count at `MHZ`.
pub struct TimerPair<const BASE: usize, const MHZ: u32>(());

impl<const BASE: usize, const MHZ: u32> TimerPair<BASE, MHZ> {
    /// The pair.
    ///
    /// # Safety
    ///
    /// The board has a CMSDK timer at `BASE` and another 4 KiB above it.
    pub const unsafe fn new() -> Self {
        Self(())
    }

    /// Starts the counter from zero.
    pub fn start(&self) {
        Self::register(COUNTER + RELOAD).write(u32::MAX);
        Self::register(COUNTER + VALUE).write(u32::MAX);
        Self::register(COUNTER + CONTROL).write(ENABLE);
    }

    const fn register(offset: usize) -> Register {
        // SAFETY: promised to `new`.
        unsafe { Register::at(BASE + offset) }
    }
}

impl<const BASE: usize, const MHZ: u32> Timers for TimerPair<BASE, MHZ> {
    const COUNTS_PER_TICK: u32 = MHZ;

    #[inline(always)]
    fn count(&self) -> u32 {
        !Self::register(COUNTER + VALUE).read()
    }

    fn set_alarm(&self, counts: u32) {
        Self::register(ALARM + CONTROL).write(0);
        Self::register(ALARM + INTERRUPT_CLEAR).write(1);
        // One shot. When a periodic timer wakes a core, QEMU's virtual time skips a further period.
        Self::register(ALARM + RELOAD).write(0);
        Self::register(ALARM + VALUE).write(counts);
        Self::register(ALARM + CONTROL).write(ENABLE | INTERRUPT_ENABLE);
    }
}
