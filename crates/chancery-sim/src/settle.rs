//! Tasks that wait for the whole device to be idle.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::rc::{Rc, Weak};
use std::task::{Poll, Waker};

use embassy_time::Instant;

struct Waiter {
    not_before: Instant,
    released: Cell<bool>,
    waker: Cell<Option<Waker>>,
}

/// These waits are not timers, so they never show in `Sim::next_deadline`.
#[derive(Default)]
pub(crate) struct IdleWaiters {
    /// Weak, so that dropping a wait cancels it.
    waiters: RefCell<Vec<Weak<Waiter>>>,
}

impl IdleWaiters {
    pub(crate) async fn wait(&self, not_before: Instant) {
        let waiter: Rc<Waiter> = Rc::new(Waiter {
            not_before,
            released: Cell::new(false),
            waker: Cell::new(None),
        });
        self.waiters.borrow_mut().push(Rc::downgrade(&waiter));
        poll_fn(|context| {
            if waiter.released.get() {
                return Poll::Ready(());
            }
            waiter.waker.set(Some(context.waker().clone()));
            Poll::Pending
        })
        .await;
    }

    pub(crate) fn next_deadline(&self) -> Option<Instant> {
        self.earliest().map(|waiter| waiter.not_before)
    }

    /// Releases only one, because it may end the idleness that the others wait for.
    pub(crate) fn release_one(&self, now: Instant) -> Option<Waker> {
        let waiter: Rc<Waiter> = self.earliest().filter(|waiter| waiter.not_before <= now)?;
        waiter.released.set(true);
        waiter.waker.take()
    }

    fn earliest(&self) -> Option<Rc<Waiter>> {
        let mut waiters = self.waiters.borrow_mut();
        waiters.retain(|waiter| waiter.upgrade().is_some_and(|live| !live.released.get()));
        let live = waiters.iter().filter_map(Weak::upgrade);
        live.min_by_key(|waiter| waiter.not_before)
    }
}
