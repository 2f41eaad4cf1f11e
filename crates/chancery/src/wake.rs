//! The few things that the runtime asks of embassy, each out of line so that it is linked once.

use core::task::Waker;

use embassy_executor::raw::TaskRef;
use embassy_time::Instant;

use crate::cell::Guarded;

/// Does nothing if the task is not known yet.
#[inline(never)]
pub(crate) fn wake(task: &Guarded<TaskRef>) {
    if let Some(task) = task.get() {
        wake_task(task);
    }
}

#[inline(never)]
pub(crate) fn wake_task(task: TaskRef) {
    embassy_executor::raw::wake_task(task);
}

#[inline(never)]
pub(crate) fn now() -> Instant {
    Instant::now()
}

/// The timer queue keeps only a task's earliest deadline, so 0 takes a later one out of it.
#[inline(never)]
pub(crate) fn wake_at(ticks: u64, waker: &Waker) {
    embassy_time_driver::schedule_wake(ticks, waker);
}
