//! A critical section that remembers the longest time for which it masked interrupts.

use core::arch::asm;

use board_mps2_an385::cycles;
use cortex_m::{interrupt, register::primask};

use crate::probe::{self, Word};

static ENTERED_AT: Word = Word::new();
static LONGEST: Word = Word::new();
/// The code that ended the longest.
static ENDED_BY: Word = Word::new();
/// What a section with nothing in it reads.
static EMPTY: Word = Word::new();

struct Timed;
critical_section::set_impl!(Timed);

// SAFETY: there is one core, and interrupts stay masked from the outermost `acquire` to its `release`.
unsafe impl critical_section::Impl for Timed {
    #[inline(never)]
    unsafe fn acquire() -> bool {
        let outermost = primask::read().is_active();
        interrupt::disable();
        if outermost {
            ENTERED_AT.set(cycles());
        }
        outermost
    }

    #[inline(never)]
    unsafe fn release(outermost: bool) {
        let caller: u32;
        // SAFETY: it only reads a register.
        unsafe { asm!("mov {}, lr", out(reg) caller, options(nomem, nostack)) };
        if outermost {
            let length = cycles().wrapping_sub(ENTERED_AT.get());
            if length > LONGEST.get() {
                LONGEST.set(length);
                ENDED_BY.set(caller);
            }
            // SAFETY: they were enabled when the section began.
            unsafe { interrupt::enable() };
        }
    }
}

/// Forgets the sections so far, and times an empty one.
pub fn calibrate() {
    LONGEST.set(0);
    critical_section::with(|_| {});
    EMPTY.set(LONGEST.get());
}

pub fn report() {
    probe::note("longest-section", LONGEST.get());
    probe::note("empty-section", EMPTY.get());
    probe::note("longest-section-end", ENDED_BY.get());
}
