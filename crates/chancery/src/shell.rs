//! The resident task that runs a `task:` worker, again and again, in one place.
//!
//! The generic part is a few instructions a node; everything else is shared by a graph's shells.

use core::pin::Pin;
use core::task::{Context, Poll, Waker};

use embassy_executor::raw::task_from_waker;
use pin_project_lite::pin_project;

use crate::TaskNode;
use crate::exit::Exit;
use crate::link::{Link, Order, Report};
use crate::plan::{Clock, Traits};

/// What a shell does in one poll.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    /// Poll the worker.
    Poll,
    /// Poll the worker, and drop it unless it hears the stop.
    LastChance,
    /// Build the worker, and poll it.
    Begin,
    Drop,
    Skip,
}

/// Carries a graph's traits in a type, since `pin_project!` takes no const parameter.
pub struct InGraph<const TRAITS: u32>;

pin_project! {
    /// The closures are zero-sized, but for a pool's `node`.
    pub struct Shell<G, N, B, J, F> {
        graph: G,
        node: N,
        build: B,
        judge: J,
        #[pin]
        run: Option<F>,
    }
}

#[inline(always)]
pub fn shell<const TRAITS: u32, N, B, F>(node: N, build: B) -> Shell<InGraph<TRAITS>, N, B, (), F>
where
    N: Fn() -> &'static TaskNode,
    B: Fn(&'static TaskNode) -> F,
    F: Future<Output: Exit>,
{
    Shell {
        graph: InGraph,
        node,
        build,
        judge: (),
        run: None,
    }
}

impl<G, N, B, F: Future<Output: Exit>> Shell<G, N, B, (), F> {
    /// `judge` logs a worker's error and gives its code. It is a separate step so that the error's
    /// type is known by the time the closure is checked.
    #[inline(always)]
    pub fn judged_by<J>(self, judge: J) -> Shell<G, N, B, J, F>
    where
        J: Fn(&'static TaskNode, &<F::Output as Exit>::Error) -> u8,
    {
        Shell {
            graph: self.graph,
            node: self.node,
            build: self.build,
            judge,
            run: None,
        }
    }
}

impl<const TRAITS: u32, N, B, J, F> Future for Shell<InGraph<TRAITS>, N, B, J, F>
where
    N: Fn() -> &'static TaskNode,
    B: Fn(&'static TaskNode) -> F,
    J: Fn(&'static TaskNode, &<F::Output as Exit>::Error) -> u8,
    F: Future<Output: Exit>,
{
    type Output = ();

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let mut this = self.project();
        let node = (this.node)();
        let turn = open::<TRAITS>(node, context.waker());
        if turn == Turn::Skip {
            return Poll::Pending;
        }
        if turn == Turn::Begin {
            // There is no run to drop. Saying so lets the new one be built in place.
            this.run.set(None);
            this.run.set(Some((this.build)(node)));
        }
        let mut end = Report::Idle;
        if turn != Turn::Drop
            && let Some(run) = this.run.as_mut().as_pin_mut()
        {
            #[cfg(feature = "test-hooks")]
            let run = core::pin::pin!(crate::test_hooks::worker_poll(
                node,
                turn == Turn::Begin,
                run
            ));
            match run.poll(context).map(Exit::into_result) {
                Poll::Pending if carries_on::<TRAITS>(node, turn) => return Poll::Pending,
                Poll::Pending => {}
                Poll::Ready(Some(Ok(()))) => end = Report::Finished,
                Poll::Ready(None) => end = Report::Starved,
                Poll::Ready(Some(Err(error))) => {
                    node.handle.error_code.set((this.judge)(node, &error));
                    end = Report::Failed;
                }
            }
        }
        // Report only after the drop: the worker's destructors may still use its dependencies.
        this.run.set(None);
        #[cfg(feature = "test-hooks")]
        let end = crate::test_hooks::worker_dropped(node, end);
        close::<TRAITS>(node, end);
        Poll::Pending
    }
}

#[inline(always)]
fn is<const TRAITS: u32>(node: &TaskNode, traits: Traits) -> bool {
    traits.any_in(TRAITS) && node.is(traits)
}

#[inline(never)]
fn open<const TRAITS: u32>(node: &TaskNode, waker: &Waker) -> Turn {
    let turn = match node.handle.link.acquire() == Link::new(Order::Run, Report::Up) {
        true => Turn::Poll,
        false => take_order::<TRAITS>(node, waker),
    };
    if turn != Turn::Skip {
        if Traits::CRASH_RECORD.any_in(TRAITS) {
            crate::crash::enter_poll(node);
        }
        if is::<TRAITS>(node, Traits::OWNS_SLOTS) {
            let claims = node.rows().wiring().claims;
            claims
                .iter()
                .for_each(|(slot, claim)| claim.before_poll(slot.state));
        }
    }
    turn
}

#[inline(always)]
fn take_order<const TRAITS: u32>(node: &TaskNode, waker: &Waker) -> Turn {
    let handle = node.handle;
    // In the first poll. An order that comes before this is read below, and one after it wakes us.
    if handle.shell.get().is_none() {
        handle.shell.replace(Some(task_from_waker(waker)));
    }
    critical_section::with(|_| {
        let link = handle.link.get();
        match link.order() {
            Order::Begin => {
                handle.link.publish(Link::new(Order::Run, Report::Begun));
                Turn::Begin
            }
            Order::Release if Traits::OWNS_SLOTS.any_in(TRAITS) => Turn::Drop,
            _ if !link.is_alive() => Turn::Skip,
            Order::Drop => Turn::Drop,
            Order::Abort if aborts(TRAITS) => Turn::LastChance,
            _ => Turn::Poll,
        }
    })
}

const fn aborts(traits: u32) -> bool {
    Traits::REPORTS_READY
        .union(Traits::OWNS_SLOTS)
        .any_in(traits)
}

/// After a poll that left the worker pending. Returns false if it is to be dropped.
#[inline(never)]
fn carries_on<const TRAITS: u32>(node: &TaskNode, turn: Turn) -> bool {
    let link = node.handle.link.get();
    if aborts(TRAITS) && turn == Turn::LastChance && link.order() == Order::Abort {
        return false;
    }
    after_poll::<TRAITS>(node);
    if Traits::CRASH_RECORD.any_in(TRAITS) {
        crate::crash::leave_poll(node);
    }
    if link.report() == Report::Begun {
        node.advance(Report::Begun, Report::Up);
    }
    true
}

#[inline(always)]
fn after_poll<const TRAITS: u32>(node: &TaskNode) {
    if is::<TRAITS>(node, Traits::OWNS_SLOTS) {
        let claims = node.rows().wiring().claims;
        claims
            .iter()
            .for_each(|(slot, claim)| claim.after_poll(slot.state));
    }
    if is::<TRAITS>(node, Traits::WATCHDOG)
        && let Some(heartbeat) = node.plan.heartbeat(node.rows())
        && heartbeat.beaten.get()
    {
        heartbeat.stamp(Clock::of::<TRAITS>(node.plan).now() as u32);
    }
}

/// The worker is gone, and `end` says how.
#[inline(never)]
fn close<const TRAITS: u32>(node: &TaskNode, end: Report) {
    after_poll::<TRAITS>(node);
    let releasing = is::<TRAITS>(node, Traits::OWNS_SLOTS)
        && node.handle.link.acquire().order() == Order::Release;
    // After a failure too, so that a consumer which is about to begin gets no dead handle.
    if releasing || is::<TRAITS>(node, Traits::OWNS_SLOTS) && end == Report::Failed {
        node.rows().wiring().release_slots();
    }
    if Traits::CRASH_RECORD.any_in(TRAITS) {
        crate::crash::leave_poll(node);
    }
    node.report(|link| {
        let link = match end {
            _ if !link.is_alive() => link,
            Report::Finished if link.is_acked() => link.with_report(Report::BowedOut),
            _ => link.with_report(end),
        };
        Some(if releasing {
            link.with_order(Order::Drop)
        } else {
            link
        })
    });
}
