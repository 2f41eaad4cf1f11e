//! Keeping an `OnDemand` node up for as long as something uses it.

use core::task::Poll;

use crate::call::{Call, Interest, Request};
use crate::engine::{Blame, NodeSet, Outcome, Signals};
use crate::fault::FaultCode;
use crate::plan::{Goal, Plan};
use crate::{Fault, TaskNode};

/// Keeps a node, and what it needs, up until dropped. From [`TaskNode::acquire`].
///
/// A teardown overrides it, stopping the node that holds it first. If the lease is still held at
/// the next bring-up, it applies again.
#[derive(Debug)]
#[must_use = "the node may stop as soon as its lease is dropped"]
pub struct Lease {
    node: &'static TaskNode,
}

impl Lease {
    /// Under the engine's lock.
    fn new(node: &'static TaskNode, holder: Option<&TaskNode>) -> Self {
        if let Some(leases) = node.leases() {
            if leases.change_count(1) == 1 {
                leases.holders.iter().for_each(|bits| bits.0.set(0));
            }
            if let Some(holder) = holder {
                leases.add_holder(holder.id);
            }
        }
        Self { node }
    }

    /// The leased node.
    pub fn node(&self) -> &'static TaskNode {
        self.node
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self
            .node
            .leases()
            .is_some_and(|leases| leases.change_count(-1) == 0)
        {
            self.node.notify();
        }
    }
}

struct Acquire {
    node: &'static TaskNode,
    holder: Option<&'static TaskNode>,
    lease: Option<Lease>,
}

impl Acquire {
    /// What bars the node, if anything does.
    fn refusal(&self, plan: &Plan) -> Result<(), Blame> {
        let node = self.node;
        match plan.bar(node) {
            _ if plan.shared.goal.get() == Goal::ASLEEP => Err(FaultCode::ASLEEP),
            Some(FaultCode::STOPPED) if self.lease.is_none() && node.leases().is_some() => Ok(()),
            Some(code) => Err(code),
            None => Ok(()),
        }
        .map_err(|code| node.blame(code))
    }
}

impl Request for Acquire {
    fn record(&mut self, plan: &'static Plan, caller: u32) -> Result<(), Blame> {
        self.refusal(plan)?;
        self.holder = plan.caller(caller);
        // One more lease on a node that is up changes nothing, if its signal is fresh.
        let settled = self.node.is_leased()
            && plan.shared.has_fresh_signals()
            && self.node.signals(Signals::UP)
            && plan.bar(self.node).is_none();
        self.lease = Some(Lease::new(self.node, self.holder));
        if !settled {
            plan.invite(self.node);
        }
        Ok(())
    }

    fn awaits(&self, node: &TaskNode) -> bool {
        node.plan.any_waits_for(NodeSet::of(self.node.id), node.id)
    }

    fn outcome(&self, plan: &'static Plan) -> Outcome {
        self.refusal(plan)?;
        let node = self.node;
        if plan.shared.has_work() {
            return Poll::Pending;
        }
        if node.is_aloof() {
            return Poll::Ready(match node.is_running() || node.has_come_up() {
                true => Ok(()),
                false => Err(node.blame(FaultCode::DETACHED)),
            });
        }
        match plan.up_outcome(node) {
            Poll::Ready(Ok(())) if !node.has_come_up() => {
                Err(node.blame(FaultCode::NOT_ON_DEMAND)).into()
            }
            outcome => outcome,
        }
    }
}

impl TaskNode {
    /// Starts this `OnDemand` node and what it needs, and keeps them up while the lease lives.
    ///
    /// Fails at once while the graph is torn down or the node is disabled, and otherwise as soon as
    /// the node or one that it needs has failed to start: it does not wait through a back-off. The
    /// wait is exempt from the caller's watchdog. On any other kind of node, this only waits.
    ///
    /// ```
    /// # use chancery::{Supervisor, TaskNode, supervisor_graph};
    /// # async fn radio(node: &'static TaskNode) { node.wait_shutdown().await }
    /// supervisor_graph! { node RADIO = OnDemand, task: radio, linger: 30s; }
    ///
    /// # fn main() { chancery_sim::run(async |sim| {
    /// # Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    /// let lease = RADIO.acquire().await.unwrap();
    /// assert!(RADIO.is_running());
    /// drop(lease);
    /// RADIO.wait_down().await; // 30 s later
    /// # }) }
    /// ```
    pub async fn acquire(&'static self) -> Result<Lease, Fault> {
        let mut call = Call::new(
            self.plan,
            Interest::NodesAsWatcher,
            Acquire {
                node: self,
                holder: None,
                lease: None,
            },
        );
        let mut exempt = None;
        crate::watch::until(|context| {
            let outcome = call.poll_outcome(context.waker());
            if outcome.is_pending() && exempt.is_none() {
                exempt = call.request().holder.map(TaskNode::exempt);
            }
            outcome
        })
        .await
        .and_then(|()| {
            call.request()
                .lease
                .take()
                .ok_or(self.blame(FaultCode::ASLEEP))
        })
        .map_err(|blame| self.plan.fault(blame))
    }
}
