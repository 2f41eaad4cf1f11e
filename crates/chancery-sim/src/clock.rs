//! Virtual time, and the embassy time driver that serves it.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::Waker;

use embassy_time::Instant;
use embassy_time_queue_utils::Queue;

use crate::machine::Machine;

/// The timer queue's word for "no deadline".
const NEVER: u64 = u64::MAX;

/// Outside the machine, because a driver's `now` must work on any thread and at any time.
static NOW_TICKS: AtomicU64 = AtomicU64::new(0);

pub(crate) fn now() -> Instant {
    Instant::from_ticks(NOW_TICKS.load(Ordering::Relaxed))
}

/// The armed timers, as ticks.
pub(crate) struct Timers {
    queue: RefCell<Queue>,
    queue_deadline: Cell<u64>,
    /// Kept out of the queue, which would wake the body directly and so make its poll count. Like
    /// the queue, it holds only the earliest deadline, and dropping a `Timer` does not clear it.
    body_deadline: Cell<u64>,
}

impl Timers {
    pub(crate) fn new() -> Self {
        Self {
            queue: RefCell::new(Queue::new()),
            queue_deadline: Cell::new(NEVER),
            body_deadline: Cell::new(NEVER),
        }
    }

    pub(crate) fn next_deadline(&self) -> Option<Instant> {
        let ticks: u64 = self.queue_deadline.get().min(self.body_deadline.get());
        (ticks != NEVER).then(|| Instant::from_ticks(ticks))
    }
}

impl Machine {
    /// Moves the clock forward and fires the timers that are then due.
    pub(crate) fn advance_to(&self, instant: Instant) {
        self.limits.note_time_moving_to(instant);
        NOW_TICKS.store(instant.as_ticks(), Ordering::Relaxed);
        critical_section::with(|_| self.fire_due_timers());
    }

    pub(crate) fn start_clock_at(&self, instant: Instant) {
        assert!(
            now() == Instant::MIN && self.timers.next_deadline().is_none(),
            "`start_at` must come before any time passes and before any timer is set"
        );
        self.limits.count_time_from(instant);
        self.advance_to(instant);
    }

    fn arm_timer(&self, at: u64, waker: &Waker) {
        let timers: &Timers = &self.timers;
        critical_section::with(|_| {
            if self.body.is_woken_by(waker) {
                timers.body_deadline.update(|armed| armed.min(at));
            } else if !timers.queue.borrow_mut().schedule_wake(at, waker) {
                return;
            }
            self.fire_due_timers();
        });
    }

    /// Needs a critical section, so that no woken tier runs while the queue is borrowed.
    fn fire_due_timers(&self) {
        let timers: &Timers = &self.timers;
        let now: u64 = now().as_ticks();
        let next: u64 = timers.queue.borrow_mut().next_expiration(now);
        timers.queue_deadline.set(next);
        if timers.body_deadline.get() <= now {
            timers.body_deadline.set(NEVER);
            self.body.make_due();
        }
    }
}

struct SimDriver;

embassy_time_driver::time_driver_impl!(static DRIVER: SimDriver = SimDriver);

impl embassy_time_driver::Driver for SimDriver {
    fn now(&self) -> u64 {
        if let Some(machine) = Machine::try_current() {
            machine.limits.note_clock_read();
        }
        now().as_ticks()
    }

    fn schedule_wake(&self, at: u64, waker: &Waker) {
        Machine::current().arm_timer(at, waker);
    }
}
