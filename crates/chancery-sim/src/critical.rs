//! The critical section. Leaving it is where held-back preemption happens.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

use critical_section::RawRestoreState;

use crate::machine::Machine;

/// Excludes other host threads: plain `#[test]`s share this implementation and run in parallel.
static LOCKED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Whether the caller is inside a critical section.
///
/// ```
/// use chancery_sim::in_critical_section;
///
/// assert!(!in_critical_section());
/// critical_section::with(|_| assert!(in_critical_section()));
/// ```
pub fn in_critical_section() -> bool {
    DEPTH.get() > 0
}

struct SimCriticalSection;

critical_section::set_impl!(SimCriticalSection);

// SAFETY: `LOCKED` excludes other threads, with acquire and release ordering. On this thread, the
// scheduler runs no other executor while `DEPTH` is above zero.
unsafe impl critical_section::Impl for SimCriticalSection {
    unsafe fn acquire() -> RawRestoreState {
        if DEPTH.replace(DEPTH.get() + 1) == 0 {
            while LOCKED.swap(true, Ordering::Acquire) {
                std::thread::yield_now();
            }
        }
        // Other crates' features choose this type, so the nesting is kept in `DEPTH` instead.
        RawRestoreState::default()
    }

    unsafe fn release(_: RawRestoreState) {
        if DEPTH.replace(DEPTH.get() - 1) == 1 {
            LOCKED.store(false, Ordering::Release);
            if let Some(machine) = Machine::try_current() {
                machine.leave_critical_section();
            }
        }
    }
}
