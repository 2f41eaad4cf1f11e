//! Somewhere to wait that costs the waiting future nothing.
//!
//! An intrusive list would add its links to every worker's future, for the sake of a second waiter
//! that seldom exists. So the first waiter has a seat of its own, and further ones share a few.

use core::task::Waker;

use crate::cell::{Byte, Guarded, Half, Word};
use crate::plan::Clock;
use crate::wake::{now, wake_at};

/// How many tasks can wait without a seat of their own, and without being polled meanwhile.
pub const SHARED_SEATS: usize = 6;

/// How often a task that found every seat taken looks again. It is late, but never forgotten.
const STANDING_TICKS: u64 = Clock::millis(10);

static SHARED: [Guarded<Waker>; SHARED_SEATS] = [const { Guarded::new() }; SHARED_SEATS];

/// Also called by [`wake_shared`]. A pointer, so that firmware that never sets it does not link it.
pub(crate) static ALSO_WAKE: Guarded<fn()> = Guarded::new();

/// The place of an event's usual waiter.
#[repr(C)]
pub(crate) struct Seat {
    waker: Guarded<Waker>,
    /// Someone waits for this event in a shared seat.
    overflowed: Byte<bool>,
    /// Counts the wakes. Written in critical sections.
    round: Half,
}

impl Seat {
    pub(crate) const fn new() -> Self {
        Self {
            waker: Guarded::new(),
            overflowed: Byte::new(),
            round: Half::new(),
        }
    }

    /// Waits for the next [`Self::wake`]. The caller checks its condition afterwards.
    #[inline(never)]
    pub(crate) fn register(&self, waker: &Waker) {
        if !try_sit(&self.waker, waker) {
            register_shared(waker);
            self.share();
        }
    }

    /// Has the next [`Self::wake`] call [`wake_shared`] too.
    #[inline(always)]
    pub(crate) fn share(&self) {
        self.overflowed.modify(false, true);
    }

    #[inline(always)]
    pub(crate) fn wake(&self) {
        self.rouse(1);
    }

    /// Wakes the waiters without saying that their event has happened.
    #[inline(always)]
    pub(crate) fn nudge(&self) {
        self.rouse(0);
    }

    #[inline(always)]
    pub(crate) fn round(&self) -> u16 {
        critical_section::with(|_| self.round.get())
    }

    #[inline(never)]
    fn rouse(&self, rounds: i32) {
        let (waker, overflowed) = critical_section::with(|section| {
            self.round.add(rounds);
            let overflowed = self.overflowed.get();
            self.overflowed.set(false);
            (self.waker.cell(section).take(), overflowed)
        });
        if let Some(waker) = waker {
            waker.wake();
        }
        if overflowed {
            wake_shared();
        }
    }
}

/// Waits for the next [`wake_shared`].
#[inline(never)]
pub(crate) fn register_shared(waker: &Waker) {
    if SHARED.iter().any(|seat| try_sit(seat, waker)) {
        return;
    }
    // A waiter that has gone keeps its seat, so the seats are cleared, and those still waiting come
    // back. That is done once a period at most, or a crowd would wake each other for ever.
    let now = now().as_ticks();
    let rested =
        NEXT_CLEARING.get().wrapping_sub(now as u32).wrapping_sub(1) >= STANDING_TICKS as u32;
    // The timer queue takes only embassy's own wakers.
    if rested || EMBASSY_WAKERS.get() != kind_of(waker) {
        NEXT_CLEARING.set((now + STANDING_TICKS) as u32);
        wake_shared();
        waker.wake_by_ref();
    } else {
        wake_at(now + STANDING_TICKS, waker);
    }
}

/// When the shared seats may next be cleared for a newcomer, in ticks.
static NEXT_CLEARING: Word = Word::new();

static EMBASSY_WAKERS: Word = Word::new();

#[inline(always)]
pub(crate) fn learn_embassy_waker(waker: &Waker) {
    EMBASSY_WAKERS.set(kind_of(waker));
}

#[inline(always)]
fn kind_of(waker: &Waker) -> u32 {
    core::ptr::from_ref(waker.vtable()).addr() as u32
}

#[inline(never)]
pub(crate) fn wake_shared() {
    for waker in SHARED.iter().filter_map(|seat| seat.replace(None)) {
        waker.wake();
    }
    if let Some(also_wake) = ALSO_WAKE.get() {
        also_wake();
    }
}

#[inline(never)]
fn try_sit(seat: &Guarded<Waker>, waker: &Waker) -> bool {
    let mut spare: Option<Waker> = None;
    loop {
        let seated = critical_section::with(|section| {
            let seat = seat.cell(section);
            let occupant = seat.take();
            let seated = match &occupant {
                Some(occupant) => Some(occupant.will_wake(waker)),
                None => spare.is_some().then_some(true),
            };
            // What comes back is the `None` left by `take`, and forgetting it saves the drop's code.
            core::mem::forget(seat.replace(occupant.or_else(|| spare.take())));
            seated
        });
        match seated {
            Some(seated) => return seated,
            // Cloning and dropping a waker may run anyone's code, so both happen outside the section.
            None => spare = Some(waker.clone()),
        }
    }
}
