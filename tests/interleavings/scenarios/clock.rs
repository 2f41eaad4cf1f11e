//! A time driver whose clock moves only when a scenario says so. It orders no memory.

use std::cell::{Cell, RefCell};
use std::task::Waker;

use chancery_loom_core::execution::{self, Conflict};
use embassy_time::Duration;

#[derive(Default)]
struct Clock {
    now: Cell<u64>,
    /// Like embassy's queue, it holds each task's earliest deadline.
    timers: RefCell<Vec<(u64, Waker)>>,
    conflict: Conflict,
}

impl Clock {
    fn get() -> &'static Self {
        static KEY: u8 = 0;
        let clock = execution::local(&KEY, Self::default);
        clock.conflict.touch();
        clock
    }

    fn fire_due_timers(&self) {
        let is_due = |(at, _): &mut (u64, Waker)| *at <= self.now.get();
        let due: Vec<_> = self.timers.borrow_mut().extract_if(.., is_due).collect();
        due.into_iter().for_each(|(_, waker)| waker.wake());
    }
}

pub fn advance(duration: Duration) {
    let clock = Clock::get();
    clock.now.update(|now| now + duration.as_ticks());
    clock.fire_due_timers();
}

pub fn has_timer() -> bool {
    !Clock::get().timers.borrow().is_empty()
}

struct Driver;

embassy_time_driver::time_driver_impl!(static DRIVER: Driver = Driver);

impl embassy_time_driver::Driver for Driver {
    fn now(&self) -> u64 {
        Clock::get().now.get()
    }

    fn schedule_wake(&self, at: u64, waker: &Waker) {
        let clock = Clock::get();
        let mut timers = clock.timers.borrow_mut();
        match timers.iter_mut().find(|(_, other)| other.will_wake(waker)) {
            Some((earliest, _)) => *earliest = at.min(*earliest),
            None => timers.push((at, waker.clone())),
        }
        drop(timers);
        clock.fire_due_timers();
    }
}
