//! The task's side of stopping, pausing and resuming.

use core::future::poll_fn;
use core::pin::Pin;
use core::task::{Context, Poll, Waker};

use pin_project_lite::pin_project;

use crate::TaskNode;
use crate::link::{Link, Order, Report};
use crate::plan::Traits;

/// The id that embassy gives the waker's task. Any other waker gives a number that is no task's.
#[inline(always)]
pub(crate) fn task_id(waker: &Waker) -> u32 {
    waker.data() as usize as u32
}

impl TaskNode {
    /// Completes once the node is asked to stop.
    ///
    /// A `task:` worker then cleans up and returns. Other tasks may wait too, up to
    /// [`SHARED_SEATS`](crate::SHARED_SEATS) of them without being polled meanwhile.
    #[inline(always)]
    pub fn wait_shutdown(&self) -> WaitShutdown<'_> {
        WaitShutdown {
            node: self,
            cycle: 0,
        }
    }

    /// Runs `future` until it completes, or gives `None` once the node is asked to stop.
    ///
    /// A stop wins over a future that is ready too, so a busy loop around this still ends.
    #[inline(always)]
    pub fn until_shutdown<F: IntoFuture>(&self, future: F) -> UntilShutdown<'_, F::IntoFuture> {
        UntilShutdown {
            shutdown: self.wait_shutdown(),
            future: future.into_future(),
        }
    }

    /// Whether the node has been asked to stop, and not started since.
    #[inline(never)]
    pub fn shutdown_requested(&self) -> bool {
        let link = self.handle.link.acquire();
        // A worker that listens counts as up, even if its first poll never returns.
        if link.report() == Report::Begun {
            self.advance(Report::Begun, Report::Up);
        }
        if link.order() == Order::Abort {
            // A worker that is not up yet, but listens, gets to stop like any other.
            self.settle_abort(Order::Stop);
        }
        link.asked_to_stop()
    }

    /// Acknowledges a stop.
    ///
    /// A `spawn:` task or one of the application's does this when it ends, asked or not, and any
    /// `Pause` node before it waits in [`wait_resume`](Self::wait_resume). Any other `task:`
    /// worker need only return; if it acknowledges first, it is still waited for.
    #[inline(never)]
    pub fn ack_dropped(&self) {
        // A stop of any other node waits for the worker to return, so this is no news.
        let heeded = self.is(Traits::TETHERED.union(Traits::PAUSE));
        let mut news = false;
        critical_section::with(|_| {
            let link = self.handle.link.get();
            // The application's task may end before the graph gets to it.
            if link.is_alive() && !link.is_acked() || !link.is_alive() && self.is(Traits::EXTERNAL)
            {
                self.handle.link.publish(link.with_report(Report::Acked));
                news = heeded || !link.asked_to_stop();
            }
        });
        if news {
            self.notify();
        }
    }

    /// Completes when a paused node is resumed, or at once if it is running.
    pub async fn wait_resume(&self) {
        poll_fn(|context| self.poll_resume(context.waker())).await;
    }

    #[inline(never)]
    fn poll_resume(&self, waker: &Waker) -> Poll<()> {
        let tethered = self.is(Traits::TETHERED);
        // Any other task only looks on: if it took the order, a second pause could hide the
        // resumption from the worker.
        let own = !self.listen(waker) || tethered;
        let mut resumed = false;
        self.report(|link| match (link.order(), link.report()) {
            (Order::Resume, _) => {
                resumed = true;
                own.then(|| {
                    Link::new(
                        Order::Run,
                        if tethered { Report::Up } else { Report::Begun },
                    )
                })
            }
            (_, Report::Acked) => own.then(|| link.with_report(Report::Parked)),
            (order, report) => {
                resumed = order == Order::Run && report != Report::Parked;
                None
            }
        });
        if resumed {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }

    /// Has the waker woken by the node's next order. Returns false for the node's own shell, which
    /// every order wakes anyway.
    #[inline]
    fn listen(&self, waker: &Waker) -> bool {
        if self
            .handle
            .shell
            .get()
            .is_some_and(|shell| shell.id() == task_id(waker))
        {
            return false;
        }
        if let Some(tether) = self.tether() {
            // The best guess for a task that was never adopted.
            if tether.task_id.get() == 0 {
                tether.task_id.set(task_id(waker));
            }
            tether.seat.register(waker);
        } else {
            crate::seat::register_shared(waker);
            self.mark_watched();
        }
        true
    }

    #[inline(always)]
    fn poll_shutdown(&self, cycle: &mut u8, waker: &Waker) -> Poll<()> {
        // Another task may be polled only after the node has stopped and started again.
        let count = || self.handle.cycle.get() | 0x80;
        if self.shutdown_requested() || *cycle != 0 && *cycle != count() {
            return Poll::Ready(());
        }
        let before = count();
        if self.listen(waker) {
            *cycle = before;
            if self.shutdown_requested() || before != count() {
                return Poll::Ready(());
            }
        }
        Poll::Pending
    }

    /// Changes the report from `from` to `to`, and tells the reconciler.
    #[inline(never)]
    pub(crate) fn advance(&self, from: Report, to: Report) {
        self.report(|link| (link.report() == from).then(|| link.with_report(to)));
    }

    /// Replaces the order, if it is still `Abort`.
    #[inline(always)]
    pub(crate) fn settle_abort(&self, order: Order) {
        self.replace_order(Order::Abort, order);
    }

    /// Returns whether the order was still `from`.
    #[inline(always)]
    pub(crate) fn replace_order(&self, from: Order, to: Order) -> bool {
        critical_section::with(|_| {
            let link = self.handle.link.get();
            if link.order() == from {
                self.handle.link.publish(link.with_order(to));
            }
            link.order() == from
        })
    }

    /// Changes the link, and if it did, tells the reconciler.
    #[inline(always)]
    pub(crate) fn report(&self, change: impl FnOnce(Link) -> Option<Link>) {
        let changed = critical_section::with(|_| {
            change(self.handle.link.get())
                .map(|link| self.handle.link.publish(link))
                .is_some()
        });
        if changed {
            self.notify();
        }
    }
}

/// The future of [`TaskNode::wait_shutdown`].
// Packed, because every worker's future holds one, and padding would often add 8 bytes to its task.
#[repr(C, packed)]
#[must_use = "futures do nothing unless you `.await` or poll them"]
pub struct WaitShutdown<'a> {
    node: &'a TaskNode,
    /// The node's cycle count with the top bit set, or 0 before the first poll.
    cycle: u8,
}

impl Future for WaitShutdown<'_> {
    type Output = ();

    #[inline(never)]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let node = self.node;
        node.poll_shutdown(&mut self.cycle, context.waker())
    }
}

pin_project! {
    /// The future of [`TaskNode::until_shutdown`].
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct UntilShutdown<'a, F> {
        shutdown: WaitShutdown<'a>,
        #[pin]
        future: F,
    }
}

impl<F: Future> Future for UntilShutdown<'_, F> {
    type Output = Option<F::Output>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        match Pin::new(this.shutdown).poll(context) {
            Poll::Ready(()) => Poll::Ready(None),
            Poll::Pending => this.future.poll(context).map(Some),
        }
    }
}
