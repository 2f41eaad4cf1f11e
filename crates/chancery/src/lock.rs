//! The right to change a graph's intent or run its engine.
//!
//! Nobody blocks on it and no interrupt is masked while it is held, so the work under it may be as
//! long as the graph is large. Whoever finds it taken is woken when it is released.

use crate::engine::Sweep;
use crate::plan::{GraphFlags, Plan};

#[must_use = "the engine stops unless the lock is released"]
pub(crate) struct Lock(&'static Plan);

impl Plan {
    /// If it is taken, leaves `contender` to say who is to be woken.
    #[inline(never)]
    pub(crate) fn try_lock(&'static self, contender: GraphFlags) -> Option<Lock> {
        let flags = &self.shared.flags;
        let before = critical_section::with(|_| {
            let before = flags.get();
            flags.set(match before.contains(GraphFlags::LOCKED) {
                true => before | contender,
                false => before.difference(GraphFlags::RESUME_PAUSABLE) | GraphFlags::LOCKED,
            });
            before
        });
        if before.contains(GraphFlags::LOCKED) {
            return None;
        }
        if before.contains(GraphFlags::RESUME_PAUSABLE) {
            (self.sweep)(self, Sweep::ResumePausable, 0);
            // Older calls may be overtaken now.
            self.shared.callers.wake();
        }
        Some(Lock(self))
    }

    /// For a driver: takes the lock, or has `waker` woken when it is free.
    #[cfg(any(feature = "control", feature = "pool"))]
    #[inline(always)]
    pub(crate) fn lock_or_wait(&'static self, waker: &core::task::Waker) -> Option<Lock> {
        self.try_lock(GraphFlags::empty()).or_else(|| {
            self.shared.callers.register(waker);
            self.try_lock(GraphFlags::CALL_CONTENDS)
        })
    }
}

impl Lock {
    /// Also clears `flags`. Returns the flags as they were.
    #[inline(never)]
    pub(crate) fn release(self, flags: GraphFlags) -> GraphFlags {
        let shared = self.0.shared;
        let has_work = shared.has_work();
        let before = shared.flags.modify(
            flags
                | GraphFlags::LOCKED
                | GraphFlags::CALL_CONTENDS
                | GraphFlags::RECONCILER_CONTENDS,
            GraphFlags::empty(),
        );
        if has_work || before.contains(GraphFlags::RECONCILER_CONTENDS) {
            shared.wake_reconciler();
        }
        if before.contains(GraphFlags::CALL_CONTENDS) {
            shared.callers.nudge();
        }
        before
    }
}
