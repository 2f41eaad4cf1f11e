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
            self.report_up();
        }
        if link.is_ordered(Order::Abort) {
            // A worker that is not up yet, but listens, gets to stop like any other.
            self.replace_order(Order::Abort, Order::Stop);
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
        let mut own = self.is_shell(waker);
        if !own {
            self.listen(waker);
            own = tethered;
        }
        let mut resumed = false;
        self.report(|link| {
            let (order, report) = (link.order(), link.report());
            let awake = !matches!(report, Report::Acked | Report::Parked);
            resumed = order == Order::Resume || order == Order::Run && awake;
            match order {
                _ if !own => link,
                Order::Resume if tethered => Link::new(Order::Run, Report::Up),
                Order::Resume => Link::new(Order::Run, Report::Begun),
                _ if report == Report::Acked => link.with_report(Report::Parked),
                _ => link,
            }
        });
        if resumed {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }

    /// Whether the waker is that of the node's own shell, which every order wakes anyway.
    #[inline(always)]
    fn is_shell(&self, waker: &Waker) -> bool {
        self.shell_id() == Some(task_id(waker))
    }

    #[inline(always)]
    pub(crate) fn shell_id(&self) -> Option<u32> {
        self.handle.shell.get().map(|shell| shell.id())
    }

    /// Has another task than the shell woken by the node's next order.
    #[inline]
    fn listen(&self, waker: &Waker) {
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
    }

    /// Says that a worker in its first poll is up.
    #[inline(never)]
    pub(crate) fn report_up(&self) {
        self.advance(Report::Begun, Report::Up);
    }

    /// Changes the report if it is `from`.
    #[inline(always)]
    pub(crate) fn advance(&self, from: Report, to: Report) {
        self.report(|link| match link.report() == from {
            true => link.with_report(to),
            false => link,
        });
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
    pub(crate) fn report(&self, change: impl FnOnce(Link) -> Link) {
        let link = &self.handle.link;
        let changed = critical_section::with(|_| {
            let before = link.get();
            let after = change(before);
            link.publish(after);
            after != before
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

impl WaitShutdown<'_> {
    #[inline(never)]
    fn poll_with(&mut self, waker: &Waker) -> Poll<()> {
        let node = self.node;
        match node.handle.link.acquire() {
            Link::STOP => Poll::Ready(()),
            Link::STEADY if node.is_shell(waker) => Poll::Pending,
            link => self.poll_slowly(waker, link == Link::STEADY),
        }
    }

    #[inline(never)]
    fn poll_slowly(&mut self, waker: &Waker, steady: bool) -> Poll<()> {
        let node = self.node;
        if !steady {
            if self.is_over() {
                return Poll::Ready(());
            }
            if node.is_shell(waker) {
                self.cycle = 0;
                return Poll::Pending;
            }
        }
        node.listen(waker);
        match self.is_over() {
            true => Poll::Ready(()),
            false => Poll::Pending,
        }
    }

    /// Another task than the shell may be polled only after the node has stopped and started again.
    #[inline(never)]
    fn is_over(&mut self) -> bool {
        let cycle = self.node.handle.cycle.get() | 0x80;
        if self.cycle == 0 {
            self.cycle = cycle;
        }
        self.node.shutdown_requested() || self.cycle != cycle
    }
}

impl Future for WaitShutdown<'_> {
    type Output = ();

    #[inline(always)]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        self.poll_with(context.waker())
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
