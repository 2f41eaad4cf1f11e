//! A critical section that excludes both interrupts and the other core.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicUsize, compiler_fence};

use cortex_m::register::primask;

use crate::cores;

const FREE: usize = 0;

// Bits of the state that `acquire` hands to `release`.
const UNMASK: u8 = 1 << 0;
const UNLOCK: u8 = 1 << 1;

/// `FREE`, or one more than the number of the core that is inside.
static OWNER: AtomicUsize = AtomicUsize::new(FREE);

struct BothCores;
critical_section::set_impl!(BothCores);

// SAFETY: masking excludes this core's interrupts, and the lock excludes the other core.
unsafe impl critical_section::Impl for BothCores {
    unsafe fn acquire() -> u8 {
        let unmask = if primask::read().is_active() {
            UNMASK
        } else {
            0
        };
        cortex_m::interrupt::disable();
        compiler_fence(Acquire);
        let this_core = cores::id() + 1;
        if OWNER.load(Relaxed) == this_core {
            return unmask;
        }
        while OWNER
            .compare_exchange_weak(FREE, this_core, Acquire, Relaxed)
            .is_err()
        {
            core::hint::spin_loop();
        }
        unmask | UNLOCK
    }

    unsafe fn release(state: u8) {
        if state & UNLOCK != 0 {
            OWNER.store(FREE, Release);
        }
        if state & UNMASK != 0 {
            // SAFETY: interrupts were enabled when this, the outermost, section began.
            unsafe { cortex_m::interrupt::enable() };
        }
    }
}
