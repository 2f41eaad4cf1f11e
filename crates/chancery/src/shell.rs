//! The resident task that runs a `task:` worker, again and again, in one place.
//!
//! The generic part is a few instructions a node; everything else is shared by a graph's shells.

use core::pin::Pin;
use core::sync::atomic::{Ordering, fence};
use core::task::{Context, Poll};

use embassy_executor::raw::{TaskRef, task_from_waker};
use pin_project_lite::pin_project;

use crate::TaskNode;
use crate::cell::Packed;
use crate::exit::Exit;
use crate::link::{Link, Order, Report};
use crate::plan::{Clock, Traits};
use crate::wake::wake;

/// What a shell does in one poll, and then how the poll went.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(usize)]
pub(crate) enum Turn {
    /// Drop the worker, if there is one.
    Drop = Report::Idle as usize,
    Finished = Report::Finished as usize,
    Failed = Report::Failed as usize,
    Starved = Report::Starved as usize,
    /// Build the worker, and poll it.
    Begin,
    /// Poll the worker, if there is one.
    Poll,
    /// Poll the worker, and have it dropped unless it hears the stop.
    LastChance,
}

impl Turn {
    /// What to report, if the shell holds no worker after this turn.
    #[inline(always)]
    pub(crate) fn end(self) -> Option<Report> {
        (self < Self::Begin).then(|| Report::unpack(self as u8))
    }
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
        // The node comes back, so that its address is not built into each shell twice over.
        let (node, mut turn) = open::<TRAITS>((this.node)(), task_from_waker(context.waker()));
        // There is never a run to drop here. Saying so lets the new one be built in place.
        if turn == Turn::Begin && this.run.is_none() {
            this.run.set(Some((this.build)(node)));
        }
        let mut ended = false;
        if let Some(run) = this.run.as_mut().as_pin_mut() {
            #[cfg(feature = "test-hooks")]
            let run = core::pin::pin!(crate::test_hooks::worker_poll(node, turn, run));
            ended = true;
            match (turn != Turn::Drop).then(|| run.poll(context).map(Exit::into_result)) {
                None => {}
                Some(Poll::Pending) => ended = false,
                Some(Poll::Ready(Some(Ok(())))) => turn = Turn::Finished,
                Some(Poll::Ready(None)) => turn = Turn::Starved,
                Some(Poll::Ready(Some(Err(error)))) => {
                    node.handle.error_code.set((this.judge)(node, &error));
                    turn = Turn::Failed;
                }
            }
        }
        if ended {
            // Report only after the drop: the worker's destructors may still use its dependencies.
            this.run.set(None);
            #[cfg(feature = "test-hooks")]
            crate::test_hooks::worker_dropped(node, &mut turn);
        } else if !FOLLOWS_POLLS.any_in(TRAITS) {
            return Poll::Pending;
        } else if !aborts(TRAITS) {
            // Where it makes no difference, no shell spends a register on it.
            turn = Turn::Poll;
        }
        close::<TRAITS>(node, turn);
        Poll::Pending
    }
}

/// With any of these, a poll that does not end the run may leave something to do.
const FOLLOWS_POLLS: Traits = Traits::GATED
    .union(Traits::PAUSE)
    .union(Traits::REPORTS_READY)
    .union(Traits::OWNS_SLOTS)
    .union(Traits::WATCHDOG)
    .union(Traits::CRASH_RECORD);

const fn aborts(traits: u32) -> bool {
    Traits::REPORTS_READY
        .union(Traits::OWNS_SLOTS)
        .any_in(traits)
}

#[inline(never)]
fn open<const TRAITS: u32>(node: &'static TaskNode, task: TaskRef) -> (&'static TaskNode, Turn) {
    // On Cortex-M, embassy orders nothing with a wake that finds the task queued already. The engine
    // fences between an order and its wake, so either the order is seen or the task is queued again.
    fence(Ordering::SeqCst);
    let link = node.handle.link.get();
    let turn = match link == Link::STEADY {
        true => Turn::Poll,
        false => take_order::<TRAITS>(node, Some(task)),
    };
    if Traits::CRASH_RECORD.any_in(TRAITS) {
        crate::crash::enter_poll(node);
    }
    if node.is_in(TRAITS, Traits::OWNS_SLOTS) {
        let claims = node.wiring().claims;
        claims
            .iter()
            .for_each(|(slot, claim)| claim.before_poll(slot.state));
    }
    (node, turn)
}

/// `task` is the shell's.
#[inline(always)]
pub(crate) fn take_order<const TRAITS: u32>(node: &TaskNode, task: Option<TaskRef>) -> Turn {
    let handle = node.handle;
    // On the default executor, the reconciler cannot read the report before this poll has returned.
    let report = match node.is_in(TRAITS, Traits::GATED) {
        true => Report::Begun,
        false => Report::Up,
    };
    let link = critical_section::with(|section| {
        // News only in the first poll. An earlier order is read below, and a later one wakes us.
        handle.shell.cell(section).set(task);
        let link = handle.link.get();
        if link == Link::BEGIN {
            handle.link.set(Link::new(Order::Run, report));
        }
        link
    });
    if link == Link::BEGIN {
        if report == Report::Up {
            node.notify();
        }
        Turn::Begin
    } else if link.is_ordered(Order::Drop) {
        Turn::Drop
    } else if aborts(TRAITS) && link.is_ordered(Order::Abort) {
        Turn::LastChance
    } else {
        Turn::Poll
    }
}

#[inline(never)]
pub(crate) fn close<const TRAITS: u32>(node: &TaskNode, turn: Turn) {
    let owner = node.is_in(TRAITS, Traits::OWNS_SLOTS);
    let mut released = false;
    if owner {
        let (wiring, link) = (node.wiring(), node.handle.link.get());
        if link.is_alive() {
            wiring
                .claims
                .iter()
                .for_each(|(slot, claim)| claim.after_poll(slot.state));
        }
        released = turn == Turn::Drop && link.order() == Order::Release;
        // After a failure too, so that a consumer which is about to begin gets no dead handle.
        if released || turn == Turn::Failed {
            wiring.release_slots();
        }
    }
    if node.is_in(TRAITS, Traits::WATCHDOG)
        && let Some(heartbeat) = node.plan.heartbeat(node)
        && heartbeat.beaten.get()
    {
        heartbeat.stamp(Clock::of::<TRAITS>(node.plan).now() as u32);
    }
    if Traits::CRASH_RECORD.any_in(TRAITS) {
        crate::crash::leave_poll(node);
    }
    if let Some(end) = turn.end() {
        node.report(|link| {
            let ended = match end {
                _ if !link.is_alive() => link,
                Report::Finished if link.is_acked() => link.with_report(Report::BowedOut),
                end => link.with_report(end),
            };
            match released {
                true => ended.with_order(Order::Drop),
                false => ended,
            }
        });
    } else if aborts(TRAITS) && turn == Turn::LastChance {
        let order = if owner { Order::Release } else { Order::Drop };
        node.replace_order(Order::Abort, order);
        wake(&node.handle.shell);
    } else if Traits::GATED.union(Traits::PAUSE).any_in(TRAITS)
        && node.handle.link.get().report() == Report::Begun
    {
        node.report_up();
    }
}
