//! An embassy time driver, at 1 MHz, for any board with a 32-bit counter and an alarm.

use core::cell::RefCell;
use core::task::Waker;

use critical_section::Mutex;
use embassy_time_driver::{Driver, TICK_HZ};
use embassy_time_queue_utils::Queue;

/// The alarm rings at least this often, so that no wrap of the counter goes unseen. The fastest
/// counter here, at 25 MHz, wraps in 171 s.
const LONGEST_ALARM_TICKS: u64 = 60 * TICK_HZ;

/// The hardware behind a [`Clock`]. Its methods are called in a critical section.
pub trait Timers: Send + Sync + 'static {
    /// Counts in one microsecond.
    const COUNTS_PER_TICK: u32;

    /// The counter, which rises from zero and wraps.
    fn count(&self) -> u32;

    /// Clears the alarm's interrupt, and raises it again after `counts`, which is not zero.
    fn set_alarm(&self, counts: u32);
}

/// The time driver.
pub struct Clock<T> {
    timers: T,
    state: Mutex<RefCell<State>>,
}

struct State {
    ticks: u64,
    /// The counter's value at the beginning of tick number `ticks`.
    count: u32,
    queue: Queue,
}

impl<T: Timers> Clock<T> {
    /// A clock at time zero.
    pub const fn new(timers: T) -> Self {
        let state = State {
            ticks: 0,
            count: 0,
            queue: Queue::new(),
        };
        Self {
            timers,
            state: Mutex::new(RefCell::new(state)),
        }
    }

    /// Wakes the tasks that are due. Call it once at start-up, then from the alarm's interrupt.
    pub fn on_alarm(&self) {
        critical_section::with(|cs| self.rearm(&mut self.state.borrow_ref_mut(cs)));
    }

    fn rearm(&self, state: &mut State) {
        let now = self.advance(state);
        let delay = state.queue.next_expiration(now) - now;
        self.timers
            .set_alarm(delay.min(LONGEST_ALARM_TICKS) as u32 * T::COUNTS_PER_TICK);
    }

    // Dividing in 32 bits keeps 64-bit division out of the benchmark's baseline, where it would
    // hide that cost for a contender that needs it.
    fn advance(&self, state: &mut State) -> u64 {
        let ticks = self.timers.count().wrapping_sub(state.count) / T::COUNTS_PER_TICK;
        state.count = state.count.wrapping_add(ticks * T::COUNTS_PER_TICK);
        state.ticks += u64::from(ticks);
        state.ticks
    }
}

impl<T: Timers> Driver for Clock<T> {
    fn now(&self) -> u64 {
        critical_section::with(|cs| self.advance(&mut self.state.borrow_ref_mut(cs)))
    }

    fn schedule_wake(&self, at: u64, waker: &Waker) {
        critical_section::with(|cs| {
            let mut state = self.state.borrow_ref_mut(cs);
            if state.queue.schedule_wake(at, waker) {
                self.rearm(&mut state);
            }
        });
    }
}
