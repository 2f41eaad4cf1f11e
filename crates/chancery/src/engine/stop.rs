//! Ending a run.

use super::rules::{Flow, Stance};
use super::{Engine, Intent, Phase, World};
use crate::fault::FaultCode;
use crate::handle::Flags;
use crate::link::{Link, Order, Report};
use crate::plan::{GraphNotes, Node, Traits};

impl<W: World> Engine<W> {
    /// Asks a node to stop, entering `phase`, once nothing has to go down before it.
    #[inline(always)]
    pub(super) fn stop_when_clear(&mut self, node: Node, stance: Stance, phase: Phase) -> Flow {
        if !self.is_clear_to_stop(node, stance) {
            return Flow::Done;
        }
        // A provider that only pauses keeps its run, and so its slots.
        let pauses = Self::is(node, Traits::PAUSE)
            && phase == Phase::Stopping
            && !node.phase().is_finished()
            && !self.is_slow_to_start(node);
        if !pauses && self.evict_paused_consumers(node) {
            return Flow::Done;
        }
        self.ask_to_stop(node.id, phase)
    }

    #[inline(always)]
    pub(super) fn is_clear_to_stop(&mut self, node: Node, stance: Stance) -> bool {
        // Dependents hold a pool, not its spare members, until the whole pool goes.
        let alone = Self::is(node, Traits::SPARE) && stance.allowed && stance.supported;
        (alone || node.handle.holders.get() == 0)
            && !(Self::uses(Traits::TWO_PHASE) && (self.defer(node) || self.awaits_leavers(node)))
    }

    /// Orders the task to stop, or withdraws an order to run that it has not taken yet.
    #[inline(never)]
    pub(super) fn ask_to_stop(&mut self, id: u8, phase: Phase) -> Flow {
        let node = self.plan.node(id);
        let order = if Self::is(node, Traits::TETHERED) {
            Order::Stop
        } else if phase == Phase::Discarding || Self::is(node, Traits::CANCEL) {
            Self::drop_order(node)
        } else if self.is_slow_to_start(node) {
            Order::Abort
        } else {
            Order::Stop
        };
        // Only a task that is seen to wait for it can be resumed after bowing out.
        let exited = Self::is(node, Traits::TETHERED) && node.phase() == Phase::BowedOut;
        critical_section::with(|_| {
            let link = node.handle.link.get();
            node.handle.link.publish(match link.order() {
                Order::Begin => link.with_order(Order::Drop),
                Order::Resume if order == Order::Abort => link.with_order(Order::Stop),
                _ if exited && link.report() == Report::Acked => Link::new(order, Report::Idle),
                _ => link.with_order(order),
            });
        });
        self.await_order(id, phase)
    }

    /// Whether a starting node is past its first poll, or will be, and still not up.
    #[inline(always)]
    fn is_slow_to_start(&self, node: Node) -> bool {
        node.phase() == Phase::Starting
            && (Self::is(node, Traits::REPORTS_READY) && node.flagged(Flags::NOT_READY)
                || self.unprovided(node).is_some())
    }

    #[inline(always)]
    fn drop_order(node: Node) -> Order {
        if Self::is(node, Traits::OWNS_SLOTS) {
            Order::Release
        } else {
            Order::Drop
        }
    }

    #[inline(never)]
    fn order(&mut self, id: u8, order: Order, phase: Phase) -> Flow {
        let link = &self.plan.handles[usize::from(id)].link;
        link.modify(Link::ORDER, Link::new(order, Report::Idle));
        self.await_order(id, phase)
    }

    #[inline(always)]
    fn await_order(&mut self, id: u8, phase: Phase) -> Flow {
        let flow = self.enter_and_await(id, phase);
        self.world.wake(id);
        flow
    }

    /// The rules for a node whose run is ending.
    #[inline(always)]
    pub(super) fn follow_stop(&mut self, node: Node) -> Flow {
        let link = node.handle.link.acquire();
        let phase = node.phase();
        let tethered = Self::is(node, Traits::TETHERED);
        let paused = Self::is(node, Traits::PAUSE) && link.is_acked() && link.order() < Order::Drop;
        let gone = !link.is_alive() || tethered && link.is_acked();
        if !(gone || paused) || Self::uses(Traits::OWNS_SLOTS) && link.order() == Order::Release {
            return Flow::Done;
        }
        if phase == Phase::Bowing {
            return match link.report() {
                Report::Failed => self.fail(node.id, FaultCode::ERROR),
                _ => self.finish(node.id, Phase::BowedOut),
            };
        }
        if paused && phase != Phase::Discarding {
            return self.enter(node.id, Phase::Paused);
        }
        if Self::is(node, Traits::OWNS_SLOTS) && link.order() != Order::Drop {
            self.evict_paused_consumers(node);
            if !tethered {
                return self.order(node.id, Order::Release, phase);
            }
            node.wiring().release_slots();
        }
        self.clean_up(node);
        if phase == Phase::Discarding {
            return self.recover(node.id);
        }
        if link.report() == Report::Failed {
            self.record(node.id, FaultCode::ERROR);
        }
        self.enter(node.id, Phase::Stopped)
    }

    #[inline(always)]
    fn clean_up(&mut self, node: Node) {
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
    #[inline(always)]
    fn evict_paused_consumers(&mut self, node: Node) -> bool {
        let mut waiting = false;
        if Self::is(node, Traits::OWNS_SLOTS) {
            let plan = self.plan;
            for consumer in node
                .wiring()
                .owned_slots()
                .flat_map(|slot| plan.some(slot.consumers))
            {
                let phase = consumer.phase();
                if consumer.is_aloof() {
                    // Out of reach for now, but it must not rejoin with the old value.
                    consumer.flag(Flags::RERUN.when(phase.is_active() || phase == Phase::Paused));
                } else if Self::uses(Traits::PAUSE) && phase == Phase::Paused {
                    consumer.note(Intent::EVICTED);
                    plan.list(consumer.id, consumer.handle);
                    waiting = true;
                } else if Self::is(consumer, Traits::PAUSE) && phase == Phase::Stopping {
                    waiting |= consumer.handle.link.get().order() >= Order::Drop;
                }
            }
        }
        waiting
    }

    /// Drops a paused node whose provider is stopping, after its own paused consumers.
    pub(super) fn evict(&mut self, node: Node) -> Flow {
        if self.evict_paused_consumers(node) {
            return Flow::Done;
        }
        self.order(node.id, Self::drop_order(node), Phase::Stopping)
    }

    /// A stop has reached its `ack_timeout`.
    #[inline(always)]
    pub(super) fn overrun(&mut self, node: Node) -> Flow {
        let link = node.handle.link.get();
        let phase = node.phase();
        let droppable = (Self::is(node, Traits::KILL) || link.is_acked())
            && !Self::is(node, Traits::TETHERED)
            && link.order() < Order::Drop;
        let flow = if droppable && phase == Phase::Bowing {
            // Like any finished node, it keeps its slots.
            self.order(node.id, Order::Drop, phase)
        } else if droppable {
            self.evict_paused_consumers(node);
            self.order(node.id, Self::drop_order(node), phase)
        } else {
            node.note(Intent::UNCLAIMED);
            self.plan.shared.note(GraphNotes::OVERRUN);
            self.enter(node.id, Phase::Stuck)
        };
        self.record(node.id, FaultCode::ACK_TIMEOUT);
        flow
    }

    /// A stop that has overrun is fatal once no call is left that could return it.
    #[inline(always)]
    pub(super) fn escalate_unclaimed(&mut self) {
        let plan = self.plan;
        if plan.shared.notes.get().contains(GraphNotes::OVERRUN)
            && critical_section::with(|_| plan.shared.calls.get()) == 0
        {
            plan.shared.take_note(GraphNotes::OVERRUN);
            for node in plan.all() {
                if node.take_note(Intent::UNCLAIMED) && node.phase() == Phase::Stuck {
                    self.world.fatal(node.id);
                }
            }
        }
    }
}
