//! Somewhere for any number of tasks to wait, each bringing its own link.

use core::future::poll_fn;
use core::pin::pin;
use core::task::{Poll, Waker};

use rtic_common::wait_queue::WaitQueue;

use crate::cell::Word;

pub(crate) struct WaitList {
    queue: WaitQueue,
    waiters: Word,
}

impl WaitList {
    pub(crate) const fn new() -> Self {
        Self {
            queue: WaitQueue::new(),
            waiters: Word::new(),
        }
    }

    /// Calls `attempt` now, whenever the task is polled and after each `wake_all`, until it is ready.
    pub(crate) async fn until<T>(
        &self,
        mut attempt: impl FnMut(&mut core::task::Context<'_>) -> Poll<T>,
    ) -> T {
        let _counted = Counted::new(&self.waiters);
        // Each poll of this links the task. It never completes, so `attempt` can come after the
        // linking, where no wake can slip between the two.
        let mut linked = pin!(self.queue.wait_until(|| None::<()>));
        poll_fn(|context| {
            let _ = linked.as_mut().poll(context);
            attempt(context)
        })
        .await
    }

    /// Returns how many it woke.
    pub(crate) fn wake_all(&self) -> usize {
        // A waiter on a higher tier links itself again at once, so an empty queue may never come.
        let waiters = critical_section::with(|_| self.waiters.get());
        let wakers = (0..waiters).map_while(|_| self.queue.pop());
        wakers.map(Waker::wake).count()
    }
}

struct Counted<'a>(&'a Word);

impl<'a> Counted<'a> {
    fn new(count: &'a Word) -> Self {
        critical_section::with(|_| count.add(1));
        Self(count)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        critical_section::with(|_| self.0.add(-1));
    }
}
