//! What follows when a run ends unasked.

use super::step::Step;
use super::{Engine, Intent, NodeSet, Phase, Wish, World};
use crate::TaskNode;
use crate::fault::FaultCode;
use crate::plan::{GraphNotes, Recovery, Traits};

impl<W: World> Engine<W> {
    /// Whether any node can back off. A constant.
    pub(super) fn restarts() -> bool {
        Self::uses(Traits::RESTART.union(Traits::MEMBER))
    }

    pub(super) fn recovery(&self, node: &TaskNode) -> Option<&'static Recovery> {
        Self::restarts().then(|| self.plan.recovery(node))?
    }

    pub(super) fn record(&mut self, node: &'static TaskNode, fault: FaultCode) {
        node.handle.fault.publish(fault);
        self.world.faulted(node);
    }

    /// The call that asked for the node has got it, and answers for nothing that follows.
    pub(super) fn release_caller(&self, node: &TaskNode) {
        if Self::may_fail() {
            node.take_note(Intent::ASKED);
        }
    }

    /// No call waits for a graph at rest, so none answers for a start that comes later.
    pub(super) fn release_all_callers(&self) {
        let shared = self.shared;
        if Self::may_fail()
            && shared.in_transit.get() == 0
            && !shared.has_work()
            && shared.take_note(GraphNotes::ASKED)
        {
            self.plan.all().for_each(|node| self.release_caller(node));
        }
    }

    /// The worker has ended or is bowing out, unasked and without an error.
    pub(super) fn finish(&mut self, node: &'static TaskNode, phase: Phase) -> Step {
        self.release_caller(node);
        if Self::is(node, Traits::RESTART_ALWAYS.union(Traits::MEMBER))
            && phase != Phase::Bowing
            && !node.is_aloof()
            && let Some(recovery) = self.recovery(node)
        {
            recovery.exited.set(true);
            return Step::enter(Phase::Failing);
        }
        if phase == Phase::BowedOut {
            self.shared.note(GraphNotes::BOWED_OUT);
        }
        Step::enter(phase)
    }

    #[inline(never)]
    pub(super) fn fail(&mut self, node: &'static TaskNode, fault: FaultCode) -> Step {
        let phase = node.phase();
        if phase > Phase::Starting {
            node.take_note(Intent::ASKED);
        }
        // A teardown may be the cause, as it fails `acquire`, and the next bring-up tries again.
        node.note(Intent::ASKED.when(node.wish().is_asleep() && !node.is_aloof()));
        if let Some(recovery) = self.recovery(node) {
            recovery.exited.set(false);
        }
        if !phase.is_active() {
            self.record(node, fault);
            return self.recover(node);
        }
        self.take(node, Step::enter(Phase::Failing));
        self.record(node, fault);
        Step::AGAIN
    }

    /// The failed run is gone and its dependents are down.
    #[inline(never)]
    pub(super) fn recover(&mut self, node: &'static TaskNode) -> Step {
        let asked = node.take_note(Intent::ASKED);
        if let Some(recovery) = self.recovery(node) {
            let failed_growth = asked && Self::is(node, Traits::SPARE);
            if Self::is(node, Traits::RESTART) || recovery.exited.get() || failed_growth {
                let limit = node.spec.clauses.max_restarts;
                if limit == u16::MAX || recovery.streak.get() < limit {
                    return self.back_off(node, recovery);
                }
                if recovery.exited.get() {
                    self.record(node, FaultCode::EXITED);
                }
            }
        }
        self.take(node, Step::enter(Phase::Failed));
        if !asked && !Self::is(node, Traits::OPTIONAL) {
            self.world.fatal(node);
        }
        Step::AGAIN
    }

    fn back_off(&mut self, node: &'static TaskNode, recovery: &Recovery) -> Step {
        recovery.streak.set(recovery.streak.get().saturating_add(1));
        if Self::is(node, Traits::SPARE) && node.wish() == Wish::ON {
            // Its pool decides whether it is still needed.
            node.set_wish(Wish::STANDBY);
        }
        self.release_callers_held_by(node);
        Step::enter(Phase::Backoff)
    }

    /// No call waits through a back-off, so none answers for the node or the dependents it holds.
    #[inline(never)]
    pub(super) fn release_callers_held_by(&self, node: &TaskNode) {
        // Nothing is held by a spare member, whose pool may start another.
        if Self::is(node, Traits::SPARE) {
            return;
        }
        NodeSet::of(node.id).walk_up(|held, id| {
            let node = self.plan.node(id);
            node.take_note(Intent::ASKED);
            held.extend(node.spec.dependents());
        });
    }

    /// A call wants a failed node tried again, with its restarts renewed.
    pub(super) fn forgive(&mut self, node: &'static TaskNode) -> Step {
        if let Some(recovery) = self.recovery(node) {
            recovery.streak.set(0);
        }
        Step::enter(Phase::Stopped)
    }

    /// Whether the node is starting again by its own policy, which no call waits for.
    pub(super) fn is_retrying(&self, node: &TaskNode) -> bool {
        !node.noted(Intent::ASKED)
            && self
                .recovery(node)
                .is_some_and(|recovery| recovery.streak.get() > 0)
    }

    /// Times the run, for its restart policy and its watchdog.
    pub(super) fn keep_records(&mut self, node: &'static TaskNode, from: Phase, to: Phase) {
        if from.is_running() == to.is_running() {
            return;
        }
        if let Some(recovery) = self.recovery(node) {
            let now = self.world.now();
            if to.is_running() {
                recovery.came_up(now);
            } else if recovery.uptime(now) >= node.spec.clauses.longest_backoff.into() {
                recovery.streak.set(0);
            }
        }
        if to.is_running() {
            self.restart_watchdog(node);
        }
    }
}
