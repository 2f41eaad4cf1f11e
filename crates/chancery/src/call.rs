//! The futures of the supervisor's calls. Each records intent once, and from then on only looks.

use core::task::{Poll, Waker};

use crate::TaskNode;
use crate::engine::{Blame, NodeSet, Outcome, Phase, Sweep, Verb};
use crate::fault::FaultCode;
use crate::plan::{GraphFlags, GraphNotes, Plan, Traits};
use crate::protocol::task_id;

/// What a call asks of the graph. It is recorded and judged under the lock.
pub(crate) trait Request: Unpin {
    /// `caller` is the id of the task that asks. An error ends the call at once.
    fn record(&mut self, plan: &'static Plan, caller: u32) -> Result<(), Blame>;
    fn outcome(&self, plan: &'static Plan) -> Outcome;

    /// Whether it waits for this node to come up.
    fn awaits(&self, _node: &TaskNode) -> bool {
        true
    }
}

/// What a call waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interest {
    /// The whole graph, to settle.
    Graph,
    /// Some nodes, so it can be over earlier.
    Nodes,
    /// The same, but on the watchers' list, which has room for any number of callers.
    NodesAsWatcher,
}

pub(crate) struct Call<R> {
    waiter: Waiter,
    request: R,
}

/// The part of a call that does not depend on its request, and so is linked once.
struct Waiter {
    plan: &'static Plan,
    interest: Interest,
    /// Its intent is recorded, and it is counted among the graph's calls.
    waiting: bool,
    /// The round of the callers' seat at which it last looked.
    seen: u16,
}

impl<R: Request> Call<R> {
    pub(crate) fn new(plan: &'static Plan, interest: Interest, request: R) -> Self {
        Self {
            waiter: Waiter {
                plan,
                interest,
                waiting: false,
                seen: 0,
            },
            request,
        }
    }

    pub(crate) fn request(&mut self) -> &mut R {
        &mut self.request
    }

    pub(crate) fn plan(&self) -> &'static Plan {
        self.waiter.plan
    }

    pub(crate) fn poll_outcome(&mut self, waker: &Waker) -> Outcome {
        self.waiter.poll(&mut self.request, waker)
    }
}

impl Waiter {
    #[inline(never)]
    fn poll(&mut self, request: &mut dyn Request, waker: &Waker) -> Outcome {
        let plan = self.plan;
        let callers = &plan.shared.callers;
        let mut contender = GraphFlags::empty();
        loop {
            // With no news it leaves the lock alone: calls on two cores that took it just to look
            // would keep waking each other.
            let news = !self.waiting || self.seen != callers.round();
            if news && let Some(lock) = plan.try_lock(contender) {
                let outcome = self.look(request, waker);
                lock.release(GraphFlags::empty());
                if outcome.is_ready() {
                    return outcome;
                }
            } else if !contender.is_empty() {
                return self.check_caller(request, waker);
            }
            // News may have come before it sat down, so it goes round once more.
            match self.interest {
                Interest::NodesAsWatcher => callers.share(),
                _ => callers.register(waker),
            }
            contender = GraphFlags::CALL_CONTENDS;
        }
    }

    /// Under the lock: records the intent the first time, and sees whether the call is over.
    fn look(&mut self, request: &mut dyn Request, waker: &Waker) -> Outcome {
        let (plan, shared) = (self.plan, self.plan.shared);
        if !self.waiting {
            self.waiting = true;
            // Older calls may be overtaken now.
            if shared.count_calls(1) != 1 {
                shared.callers.wake();
            }
            #[cfg(feature = "control")]
            plan.record_older_requests();
            request.record(plan, task_id(waker))?;
        }
        self.seen = shared.callers.round();
        if !shared.flags.get().contains(GraphFlags::ATTACHED) {
            // Nothing has ever run, so there is nothing to wait for.
            return Poll::Ready(Ok(()));
        }
        let outcome = request.outcome(plan);
        if outcome.is_pending() && self.interest != Interest::Graph {
            shared
                .flags
                .modify(GraphFlags::empty(), GraphFlags::EAGER_CALL);
        }
        outcome
    }

    /// Ends the call of a node that would be waiting for itself.
    fn check_caller(&self, request: &dyn Request, waker: &Waker) -> Outcome {
        let plan = self.plan;
        // Such a node is on its way up or down, so a graph where nothing moves has none. While
        // the engine runs, it may have woken one that it has yet to count.
        let moving = plan.shared.flags.acquire().contains(GraphFlags::LOCKED)
            || plan.shared.in_transit.get() != 0;
        if self.waiting
            && moving
            && let Some(caller) = plan.caller(task_id(waker))
            && !caller.is_aloof()
        {
            let code = match caller.phase() {
                Phase::Stopping => FaultCode::CALLER_STOPPING,
                Phase::Starting if caller.owes_readiness(Traits::ANY) && request.awaits(caller) => {
                    FaultCode::CALLER_STARTING
                }
                _ => return Poll::Pending,
            };
            return Poll::Ready(Err(caller.blame(code)));
        }
        Poll::Pending
    }
}

impl Drop for Waiter {
    #[inline(never)]
    fn drop(&mut self) {
        if self.waiting {
            let shared = self.plan.shared;
            shared.count_calls(-1);
            if shared.notes.get().contains(GraphNotes::OVERRUN) {
                shared.wake_reconciler();
            }
        }
    }
}

impl Call<Sweep> {
    pub(crate) fn sweeping(plan: &'static Plan, sweep: Sweep) -> Self {
        Self::new(plan, Interest::Graph, sweep)
    }
}

impl Request for Sweep {
    fn record(&mut self, plan: &'static Plan, caller: u32) -> Result<(), Blame> {
        (plan.sweep)(plan, *self, caller);
        Ok(())
    }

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
    pub(crate) fn on(node: &'static TaskNode, verb: Verb) -> Self {
        Self::new(
            node.plan,
            Interest::Nodes,
            NodeRequest {
                verb,
                id: node.id,
                affected: NodeSet::default(),
            },
        )
    }
}

impl Request for NodeRequest {
    fn record(&mut self, plan: &'static Plan, _caller: u32) -> Result<(), Blame> {
        let node = plan.node(self.id);
        if self.verb == Verb::Restart
            && !node.is_aloof()
            && let Some(bar) = plan.bar(node)
        {
            return Err(node.blame(bar));
        }
        plan.request_and_follow(self.verb, node, &mut self.affected);
        Ok(())
    }

    fn outcome(&self, plan: &'static Plan) -> Outcome {
        plan.request_outcome(self.verb, self.id, &self.affected)
    }

    fn awaits(&self, node: &TaskNode) -> bool {
        !self.verb.stops() && node.plan.any_waits_for(self.affected.clone(), node.id)
    }
}
