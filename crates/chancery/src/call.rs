//! The futures of the supervisor's calls. Each records intent once, and from then on only looks.

use core::pin::Pin;
use core::task::{Context, Poll, Waker};

use crate::TaskNode;
use crate::engine::{Blame, NodeSet, Outcome, Phase, Sweep, Verb};
use crate::fault::FaultCode;
use crate::handle::Flags;
use crate::plan::{Goal, GraphFlags, GraphNotes, Plan, SlotPlan};
use crate::protocol::task_id;

/// What a call asks of the graph. Both methods run under the lock.
pub(crate) trait Request: Unpin {
    /// Whether it can be over before the whole graph has settled.
    const EAGER: bool;
    /// Whether its caller waits on the watchers' list, which has room for any number of them.
    const WATCHES: bool = false;

    /// `caller` is the id of the task that asks. An error ends the call at once.
    fn record(&mut self, plan: &'static Plan, caller: u32) -> Result<(), Blame>;
    fn outcome(&self, plan: &'static Plan) -> Outcome;

    /// Whether it waits for this node to come up.
    fn awaits(&self, _id: u8) -> bool {
        true
    }
}

pub(crate) struct Call<R> {
    waiter: Waiter,
    request: R,
}

/// The part of a call that does not depend on its request.
struct Waiter {
    plan: &'static Plan,
    /// Its intent is recorded, and it is counted among the graph's calls.
    waiting: bool,
    /// The round of the callers' seat at which it last looked.
    seen: u16,
}

impl<R: Request> Call<R> {
    #[inline(always)]
    pub(crate) fn new(plan: &'static Plan, request: R) -> Self {
        Self {
            waiter: Waiter {
                plan,
                waiting: false,
                seen: 0,
            },
            request,
        }
    }

    #[inline(always)]
    pub(crate) fn request(&mut self) -> &mut R {
        &mut self.request
    }

    #[inline(always)]
    pub(crate) fn plan(&self) -> &'static Plan {
        self.waiter.plan
    }

    #[inline(never)]
    pub(crate) fn poll_outcome(&mut self, waker: &Waker) -> Outcome {
        let plan = self.waiter.plan;
        let callers = &plan.shared.callers;
        let mut seated = false;
        loop {
            // With no news it leaves the lock alone: calls on two cores that took it just to look
            // would keep waking each other.
            if !self.waiter.waiting || self.waiter.seen != callers.round() {
                if let Some(lock) = plan.try_lock(GraphFlags::CALL_CONTENDS.when(seated)) {
                    let outcome = self.look(waker);
                    lock.release(GraphFlags::empty());
                    if outcome.is_ready() {
                        return outcome;
                    }
                } else if seated {
                    break;
                }
            } else if seated {
                break;
            }
            // News may have come before it sat down, so it goes round once more.
            match R::WATCHES {
                true => callers.share(),
                false => callers.register(waker),
            }
            seated = true;
        }
        self.check_caller(waker)
    }

    /// Ends the call of a node that would be waiting for itself.
    #[inline(always)]
    fn check_caller(&self, waker: &Waker) -> Outcome {
        let plan = self.waiter.plan;
        // Such a node is on its way up or down, so a graph where nothing moves has none. While
        // the engine runs, it may have woken one that it has yet to count.
        let moving = plan.shared.flags.acquire().contains(GraphFlags::LOCKED)
            || plan.shared.in_transit.get() != 0;
        if self.waiter.waiting
            && moving
            && let Some(caller) = plan
                .caller(task_id(waker))
                .filter(|caller| !caller.is_aloof())
        {
            let slow = caller.flagged(Flags::NOT_READY)
                || SlotPlan::first_empty(caller.wiring().provides).is_some();
            match caller.phase() {
                Phase::Stopping => {
                    return Poll::Ready(Err(caller.blame(FaultCode::CALLER_STOPPING)));
                }
                Phase::Starting if slow && self.request.awaits(caller.id) => {
                    return Poll::Ready(Err(caller.blame(FaultCode::CALLER_STARTING)));
                }
                _ => {}
            }
        }
        Poll::Pending
    }

    /// Under the lock: records the intent the first time, and sees whether the call is over.
    #[inline(always)]
    fn look(&mut self, waker: &Waker) -> Outcome {
        let plan = self.waiter.plan;
        let first = !self.waiter.waiting;
        let mut outcome = Poll::Pending;
        if first {
            // Older calls may be overtaken now.
            if self.waiter.count(1) != 0 {
                plan.shared.callers.wake();
            }
            if let Err(blame) = self.request.record(plan, task_id(waker)) {
                outcome = Poll::Ready(Err(blame));
            }
        }
        self.waiter.seen = plan.shared.callers.round();
        if outcome.is_pending() {
            outcome = match plan.shared.flags.get().contains(GraphFlags::ATTACHED) {
                true => self.request.outcome(plan),
                // Nothing has ever run, so there is nothing to wait for.
                false => Poll::Ready(Ok(())),
            };
        }
        if R::EAGER && outcome.is_pending() {
            plan.shared
                .flags
                .modify(GraphFlags::empty(), GraphFlags::EAGER_CALL);
        }
        outcome
    }
}

impl<R: Request> Future for Call<R> {
    type Output = Result<(), Blame>;

    #[inline(always)]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Outcome {
        self.poll_outcome(context.waker())
    }
}

impl Waiter {
    /// Joins or leaves the graph's calls. Returns how many there were.
    #[inline]
    fn count(&mut self, change: i32) -> u16 {
        self.waiting = change > 0;
        let calls = &self.plan.shared.calls;
        critical_section::with(|_| {
            let before = calls.get();
            calls.add(change);
            before
        })
    }
}

impl Drop for Waiter {
    #[inline(never)]
    fn drop(&mut self) {
        if self.waiting {
            self.count(-1);
            if self.plan.shared.notes.get().contains(GraphNotes::OVERRUN) {
                self.plan.shared.wake_reconciler();
            }
        }
    }
}

impl Request for Sweep {
    const EAGER: bool = false;

    #[inline(always)]
    fn record(&mut self, plan: &'static Plan, caller: u32) -> Result<(), Blame> {
        (plan.sweep)(plan, *self, caller);
        Ok(())
    }

    #[inline(always)]
    fn outcome(&self, plan: &'static Plan) -> Outcome {
        plan.sweep_outcome(self.goal())
    }
}

/// A request for one node.
pub(crate) struct NodeRequest {
    verb: Verb,
    id: u8,
    affected: NodeSet,
}

impl Call<NodeRequest> {
    #[inline(always)]
    pub(crate) fn on(node: &'static TaskNode, verb: Verb) -> Self {
        Self::new(
            node.plan,
            NodeRequest {
                verb,
                id: node.id,
                affected: NodeSet::default(),
            },
        )
    }
}

impl Request for NodeRequest {
    const EAGER: bool = true;

    #[inline(always)]
    fn record(&mut self, plan: &'static Plan, _caller: u32) -> Result<(), Blame> {
        let node = plan.node(self.id);
        if self.verb == Verb::Restart
            && !node.is_aloof()
            && let Some(bar) = plan.bar(node)
        {
            return Err(node.blame(bar));
        }
        plan.request(self.verb, self.id, &mut self.affected);
        Ok(())
    }

    #[inline(always)]
    fn outcome(&self, plan: &'static Plan) -> Outcome {
        plan.request_outcome(self.verb, self.id, &self.affected)
    }

    fn awaits(&self, id: u8) -> bool {
        !self.verb.stops() && self.affected.contains(id)
    }
}

/// A named set of nodes to run, declared with `profile NAME = [..];`.
///
/// See [`Supervisor::enter`](crate::Supervisor::enter).
pub struct Profile {
    /// The static's name in lower case, with `-` for `_`.
    pub name: &'static str,
    pub(crate) plan: &'static Plan,
    goal: Goal,
    /// In order: the nodes that it names, and those that they need and demand does not start.
    ids: &'static [u8],
}

impl Profile {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        plan: &'static Plan,
        index: u8,
        ids: &'static [u8],
    ) -> Self {
        Self {
            name,
            plan,
            goal: Goal::profile(index),
            ids,
        }
    }

    /// Whether this profile was entered, with no bring-up, teardown or other profile since.
    pub fn is_current(&self) -> bool {
        self.plan.shared.goal.get() == self.goal
    }
}

impl Request for &'static Profile {
    const EAGER: bool = false;

    fn record(&mut self, plan: &'static Plan, _caller: u32) -> Result<(), Blame> {
        if !plan.nodes.is_empty() && !plan.shared.flags.get().contains(GraphFlags::ATTACHED) {
            return Err(plan.node(0).blame(FaultCode::ASLEEP));
        }
        plan.select(self.goal, self.ids);
        Ok(())
    }

    fn outcome(&self, plan: &'static Plan) -> Outcome {
        plan.sweep_outcome(self.goal)
    }
}
