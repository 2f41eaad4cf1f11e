//! Ending a run.

use super::stance::Stance;
use super::step::Step;
use super::{Engine, Intent, Phase, World};
use crate::TaskNode;
use crate::fault::FaultCode;
use crate::handle::Flags;
use crate::link::{Link, Order, Report};
use crate::plan::{GraphNotes, Traits};

impl<W: World> Engine<W> {
    /// Asks a node to stop, entering `phase`, once nothing has to go down before it.
    pub(super) fn stop_when_clear(
        &mut self,
        node: &'static TaskNode,
        stance: Stance,
        phase: Phase,
    ) -> Step {
        if !self.is_clear_to_stop(node, stance) {
            return Step::STAY;
        }
        // A provider that only pauses keeps its run, and so its slots.
        let pauses = Self::is(node, Traits::PAUSE)
            && phase == Phase::Stopping
            && !node.phase().is_finished()
            && !self.is_slow_to_start(node);
        if !pauses && self.evict_paused_consumers(node) {
            return Step::STAY;
        }
        self.ask_to_stop(node, phase)
    }

    pub(super) fn is_clear_to_stop(&mut self, node: &'static TaskNode, stance: Stance) -> bool {
        // Dependents hold a pool, not its spare members, until the whole pool goes.
        let alone =
            Self::is(node, Traits::SPARE) && !stance.has(Stance::BARRED | Stance::UNSUPPORTED);
        (alone || node.handle.holders.get() == 0) && !self.must_wait_to_stop(node, stance)
    }

    pub(super) fn ask_to_stop(&mut self, node: &'static TaskNode, phase: Phase) -> Step {
        let order = if Self::is(node, Traits::TETHERED) {
            Order::Stop
        } else if Self::may_fail() && phase == Phase::Discarding || Self::is(node, Traits::CANCEL) {
            Self::drop_order(node)
        } else if self.is_slow_to_start(node) {
            Order::Abort
        } else {
            Order::Stop
        };
        // Only a task that is seen to wait for it can be resumed after bowing out.
        if Self::is(node, Traits::TETHERED) && node.phase() == Phase::BowedOut {
            node.advance(Report::Acked, Report::Idle);
        }
        Step::order(order, phase)
    }

    /// Whether a starting node is past its first poll, or will be, and still not up.
    fn is_slow_to_start(&self, node: &TaskNode) -> bool {
        node.owes_readiness(W::TRAITS) && node.phase() == Phase::Starting
    }

    fn drop_order(node: &TaskNode) -> Order {
        if Self::is(node, Traits::OWNS_SLOTS) {
            Order::Release
        } else {
            Order::Drop
        }
    }

    /// The rules for a node whose run is ending.
    pub(super) fn follow_stop(
        &mut self,
        node: &'static TaskNode,
        phase: Phase,
        link: Link,
        stance: Stance,
    ) -> Step {
        let failed = Self::may_fail() && link.report() == Report::Failed;
        let tethered = Self::is(node, Traits::TETHERED);
        let paused = Self::is(node, Traits::PAUSE) && link.is_acked() && link.order() < Order::Drop;
        let gone = !link.is_alive() || tethered && link.is_acked();
        if !(gone || paused) || Self::uses(Traits::OWNS_SLOTS) && link.order() == Order::Release {
            return Step::STAY;
        }
        let provider = Self::is(node, Traits::OWNS_SLOTS) && !Self::is(node, Traits::PAUSE);
        if phase == Phase::Bowing || provider && node.take_note(Intent::BOWING) {
            return match failed {
                true => self.fail(node, FaultCode::ERROR),
                false => self.finish(node, Phase::BowedOut),
            };
        }
        if paused && phase != Phase::Discarding {
            return Step::enter(Phase::Paused);
        }
        if Self::is(node, Traits::OWNS_SLOTS) && link.order() != Order::Drop {
            self.evict_paused_consumers(node);
            if !tethered {
                return Step::order(Order::Release, phase);
            }
            node.wiring().release_slots();
        }
        self.clean_up(node);
        if Self::may_fail() && phase == Phase::Discarding {
            return self.recover(node);
        }
        if failed {
            self.record(node, FaultCode::ERROR);
        }
        if stance & (Stance::BARRED | Stance::ALOOF) != Stance::BARRED {
            return Step::enter(Phase::Stopped);
        }
        if stance.has(Stance::RERUN) {
            node.unflag(Flags::RERUN);
        }
        Step::settle(Phase::Stopped)
    }

    fn clean_up(&mut self, node: &'static TaskNode) {
        if Self::is(node, Traits::EXTERNAL) && node.handle.link.get().report() != Report::Parked {
            // The application may spawn the next task at once, and this stop is not for that one.
            node.handle
                .link
                .modify(Link::ALL, Link::new(Order::Rest, Report::Idle));
        }
        if Self::uses(Traits::OWNS_SLOTS) && Self::is(node, Traits::PAUSE) {
            node.take_note(Intent::EVICTED);
            // One of them may be waiting for this consumer to be dropped.
            node.wiring()
                .gates
                .iter()
                .for_each(|slot| self.plan.list_all(slot.owners));
        }
    }

    /// Drops the paused consumers of the node's slots. Returns whether any is not gone yet.
    fn evict_paused_consumers(&mut self, node: &'static TaskNode) -> bool {
        let mut waiting = false;
        if Self::is(node, Traits::OWNS_SLOTS) {
            let plan = self.plan;
            for consumer in node
                .wiring()
                .owned_slots()
                .flat_map(|slot| plan.some(slot.consumers))
            {
                let (phase, link) = (consumer.phase(), consumer.handle.link.get());
                let pauses = Self::is(consumer, Traits::PAUSE);
                let in_reach = pauses && !consumer.is_aloof();
                let dropping = link.is_ordered(Order::Drop);
                if in_reach && link.is_acked() && !dropping {
                    consumer.note(Intent::EVICTED);
                    plan.shared.list(consumer);
                    waiting = true;
                } else if in_reach && phase == Phase::Stopping && dropping {
                    waiting = true;
                } else if phase.is_active() || link.is_alive() {
                    // It is detached, or was until just now, and must not go on with the old value.
                    consumer.flag(Flags::RERUN);
                    consumer.note(Intent::EVICTED.when(pauses));
                    plan.shared.list(consumer);
                }
            }
        }
        waiting
    }

    /// Drops a paused node whose provider is stopping, after its own paused consumers.
    pub(super) fn evict(&mut self, node: &'static TaskNode) -> Step {
        if self.evict_paused_consumers(node) {
            return Step::STAY;
        }
        Step::order(Self::drop_order(node), Phase::Stopping)
    }

    /// A stop has reached its `ack_timeout`.
    pub(super) fn overrun(&mut self, node: &'static TaskNode) -> Step {
        let link = node.handle.link.get();
        let phase = node.phase();
        let droppable = (Self::is(node, Traits::KILL) || link.is_acked())
            && !Self::is(node, Traits::TETHERED)
            && link.order() < Order::Drop;
        let step = if droppable && phase == Phase::Bowing {
            // Like any finished node, it keeps its slots.
            Step::order(Order::Drop, Phase::Bowing)
        } else if droppable {
            self.evict_paused_consumers(node);
            Step::order(Self::drop_order(node), Phase::Stopping)
        } else {
            // Its order to drop would otherwise be read as a sign that its slots were emptied.
            let bowing = Self::is(node, Traits::OWNS_SLOTS) && phase == Phase::Bowing;
            node.note(Intent::UNCLAIMED | Intent::BOWING.when(bowing));
            self.shared.note(GraphNotes::OVERRUN);
            Step::enter(Phase::Stuck)
        };
        self.take(node, step);
        self.record(node, FaultCode::ACK_TIMEOUT);
        Step::AGAIN
    }

    /// A stop that has overrun is fatal once no call is left that could return it.
    pub(super) fn escalate_unclaimed(&mut self) {
        let plan = self.plan;
        if plan.shared.notes.get().contains(GraphNotes::OVERRUN)
            && critical_section::with(|_| plan.shared.calls.get()) == 0
        {
            plan.shared.take_note(GraphNotes::OVERRUN);
            for node in plan.all() {
                if node.take_note(Intent::UNCLAIMED) && node.phase() == Phase::Stuck {
                    self.world.fatal(node);
                }
            }
        }
    }
}
