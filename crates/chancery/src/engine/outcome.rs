//! Whether a call is over, and how it went. These run under the lock, on fresh signals.

use core::task::Poll;

use super::{Intent, NodeSet, Phase, Signals, Verb, Wish};
use crate::TaskNode;
use crate::fault::FaultCode;
use crate::handle::Flags;
use crate::plan::{Goal, GraphNotes, Plan, Traits};

/// A fault in three bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Blame {
    pub(crate) id: u8,
    pub(crate) code: FaultCode,
    /// The id of the node that holds this one down, if `code` says that one does.
    pub(crate) dependency: u8,
}

impl Blame {
    /// For a call on the whole graph, which has no node to name but the first.
    const OVERTAKEN: Self = Self {
        id: 0,
        code: FaultCode::OVERTAKEN,
        dependency: 0,
    };
}

pub(crate) type Outcome = Poll<Result<(), Blame>>;

impl TaskNode {
    pub(crate) fn blame(&self, code: FaultCode) -> Blame {
        Blame {
            id: self.id,
            code,
            dependency: 0,
        }
    }

    /// For a node that signals `AT_FAULT`: whether a call that wanted it up, or down, has to return
    /// its fault. The call is taken to have been told.
    #[inline]
    fn claim_fault(&self) -> bool {
        self.take_note(Intent::UNCLAIMED);
        self.phase() != Phase::Failed || self.wish().allows_running() && !self.is(Traits::OPTIONAL)
    }

    /// A call returns one fault, and a failure to start must not hide a node that is stuck.
    #[inline(always)]
    fn is_worse_than(&self, other: &Self) -> bool {
        self.phase() == Phase::Stuck && other.phase() != Phase::Stuck
    }

    pub(crate) fn own_blame(&self) -> Blame {
        self.blame(self.handle.fault.get())
    }
}

impl Plan {
    /// For a call that set the graph's goal to `goal`.
    #[inline(never)]
    pub(crate) fn sweep_outcome(&self, goal: Goal) -> Outcome {
        let shared = self.shared;
        let mut overtaken = shared.goal.get() != goal;
        if !overtaken {
            if shared.has_work() || !shared.is_settled() {
                return Poll::Pending;
            }
            // A lease that is still waiting answers for the nodes that it asked for.
            let mut answered = Intent::empty();
            if shared.in_transit.get() == 0 {
                answered = Intent::ASKED;
                shared.take_note(GraphNotes::ASKED);
            }
            let (mut culprit, mut all_signals) = (None::<&TaskNode>, Signals::empty());
            // Backward, so that the fault of the earliest node is the one that remains.
            for node in self.all().rev() {
                let signals = node.handle.signals.get();
                node.take_note(answered);
                all_signals |= signals;
                if signals.contains(Signals::AT_FAULT)
                    && node.claim_fault()
                    && !signals.contains(Signals::EXCUSED)
                    && !culprit.is_some_and(|later| later.is_worse_than(node))
                {
                    culprit = Some(node);
                }
            }
            if let Some(node) = culprit {
                return Poll::Ready(Err(node.own_blame()));
            }
            // With nothing stuck above it, only `start_node` keeps a node up through a teardown.
            overtaken = goal == Goal::ASLEEP && all_signals.contains(Signals::HOLDS);
        }
        Poll::Ready(match overtaken && !self.nodes.is_empty() {
            true => Err(Blame::OVERTAKEN),
            false => Ok(()),
        })
    }

    /// For a call that made a [`Plan::request`].
    #[inline(never)]
    pub(crate) fn request_outcome(&self, verb: Verb, id: u8, affected: &NodeSet) -> Outcome {
        let node = self.node(id);
        let (aloof, barred) = (node.is_aloof(), self.bar(node));
        let overtaken = match verb {
            _ if aloof && verb.stops() => return Poll::Ready(Ok(())),
            // If it detached itself as it began, the call still answers for its dependents.
            _ if aloof => false,
            Verb::Stop if node.is(Traits::SPARE) => node.wish() == Wish::ON,
            Verb::Stop => node.wish().allows_running(),
            #[cfg(feature = "control")]
            Verb::Deactivate => barred != Some(FaultCode::DISABLED),
            #[cfg(feature = "control")]
            Verb::Activate if node.wish().is_on_at_wake(Traits::ANY) => return Poll::Ready(Ok(())),
            Verb::Restart => barred.is_some(),
            // A profile that leaves the node out withdraws the wish without barring it.
            _ => barred.is_some() || node.wish() == Wish::IDLE,
        };
        if overtaken {
            return Poll::Ready(Err(node.blame(FaultCode::OVERTAKEN)));
        }
        if self.shared.has_work() {
            return Poll::Pending;
        }
        let mut culprit: Option<&TaskNode> = None;
        let mut settled = true;
        for other in affected.iter().map(|id| self.node(id)) {
            if other.signals(Signals::TRANSIT) || !verb.stops() && self.is_next_in_line(other) {
                return Poll::Pending;
            }
            let phase = other.phase();
            settled &= !phase.is_active() || other.is_aloof() || other.signals(Signals::UP);
            if other.signals(Signals::AT_FAULT)
                && (phase == Phase::Stuck || !verb.stops())
                && other.claim_fault()
                && culprit.is_none_or(|earlier| other.is_worse_than(earlier))
            {
                culprit = Some(other);
            }
        }
        let fault = culprit.map(TaskNode::own_blame);
        if verb.stops() {
            let shrinks = verb == Verb::Stop && node.is(Traits::SPARE);
            let down =
                (settled || shrinks) && !(node.is(Traits::SPARE) && node.phase().is_active());
            return match fault {
                Some(blame) => Poll::Ready(Err(blame)),
                None if down => Poll::Ready(Ok(())),
                // It waits for a follower, which is no dependent.
                None if self.shared.in_transit.get() != 0 => Poll::Pending,
                None => Poll::Ready(Err(self
                    .all()
                    .find(|node| node.phase() == Phase::Stuck && node.claim_fault())
                    .map_or(node.blame(FaultCode::HELD), TaskNode::own_blame))),
            };
        }
        if aloof {
            node.take_note(Intent::ASKED);
            return Poll::Ready(fault.map_or(Ok(()), Err));
        }
        match (self.up_outcome(node), fault) {
            (Poll::Ready(Err(_)), Some(stuck)) if stuck.code == FaultCode::ACK_TIMEOUT => {
                Poll::Ready(Err(stuck))
            }
            (Poll::Ready(Ok(())), Some(blame)) => Poll::Ready(Err(blame)),
            (outcome, _) => outcome,
        }
    }

    /// Why a node may not run, if its own intent says so.
    #[inline(never)]
    pub(crate) fn bar(&self, node: &TaskNode) -> Option<FaultCode> {
        match node.wish() {
            _ if self.is_disabled(node) => Some(FaultCode::DISABLED),
            Wish::ASLEEP | Wish::AT_WAKE => Some(FaultCode::ASLEEP),
            Wish::STOPPED => Some(FaultCode::STOPPED),
            _ => None,
        }
    }

    /// The first of the node's dependencies that is not up.
    #[inline(never)]
    pub(crate) fn missing_dependency(&self, node: &TaskNode) -> Option<&'static TaskNode> {
        self.some(node.spec.dependencies())
            .find(|dependency| !dependency.signals(Signals::UP))
    }

    /// The node, the first of its dependencies that is not up, the first of that one's, and so on.
    fn held_up_by(&self, node: &'static TaskNode) -> impl Iterator<Item = &'static TaskNode> {
        core::iter::successors(Some(node), |node| self.missing_dependency(node))
    }

    /// Whether any of `nodes` is node `id`, or cannot come up before it.
    #[inline(never)]
    pub(crate) fn any_waits_for(&self, mut nodes: NodeSet, id: u8) -> bool {
        nodes.walk_down(|nodes, id| {
            let node = self.node(id);
            if !node.signals(Signals::UP) && self.bar(node).is_none() {
                nodes.extend(node.spec.dependencies());
                nodes.extend(node.wiring().follows);
            }
        });
        nodes.contains(id)
    }

    /// Whether a call answers for the node's start, which only a dependency on its way up delays.
    fn is_next_in_line(&self, node: &'static TaskNode) -> bool {
        self.shared.in_transit.get() != 0
            && node.noted(Intent::ASKED)
            && node.wish() == Wish::ON
            && self
                .held_up_by(node)
                .take_while(|node| self.bar(node).is_none())
                .any(|node| node.signals(Signals::TRANSIT))
    }

    /// For a call that wants one node up.
    #[inline(never)]
    pub(crate) fn up_outcome(&self, target: &'static TaskNode) -> Outcome {
        let unneeded = target.wish() != Wish::ON && !target.is_leased();
        if target.signals(Signals::UP) && target.has_come_up()
            || unneeded && target.phase().is_down() && !target.phase().is_faulty()
        {
            return Poll::Ready(Ok(()));
        }
        // Having finished, it no longer keeps an `OnDemand` dependency up, and so is not `UP`.
        if target.phase().is_finished()
            && !target.flagged(Flags::RERUN)
            && self.bar(target).is_none()
        {
            return Poll::Ready(Ok(()));
        }
        let is_at_fault =
            |phase: Phase| phase.is_faulty() || matches!(phase, Phase::Waiting | Phase::Starting);
        let bar = |node: &TaskNode| self.bar(node).filter(|_| !node.is_aloof());
        // The first that is either moving or going nowhere, or else the last.
        let mut node = target;
        for next in self.held_up_by(target) {
            node = next;
            if node.signals(Signals::TRANSIT) {
                return Poll::Pending;
            }
            if bar(node).is_some() || is_at_fault(node.phase()) {
                break;
            }
        }
        let (phase, moving) = (node.phase(), self.shared.in_transit.get() != 0);
        let code = match bar(node) {
            Some(code) => code,
            None if phase == Phase::Failing && moving => return Poll::Pending,
            None if is_at_fault(phase) => {
                let code = node.handle.fault.get().or(FaultCode::EXITED);
                // The call that keeps an overrun from `on_fatal` must return it as it is.
                if node.take_note(Intent::UNCLAIMED) && phase == Phase::Stuck {
                    return Poll::Ready(Err(node.blame(code)));
                }
                code
            }
            None if phase.is_running() && node.flagged(Flags::NOT_READY) => FaultCode::NOT_READY,
            None if moving => return Poll::Pending,
            None => FaultCode::HELD,
        };
        Poll::Ready(Err(match node.id == target.id {
            true => target.blame(code),
            false => Blame {
                dependency: node.id,
                ..target.blame(FaultCode::DEPENDENCY)
            },
        }))
    }
}
