//! Beginning a run.

use super::rules::Flow;
use super::{Engine, Intent, Phase, World};
use crate::fault::FaultCode;
use crate::handle::Flags;
use crate::link::{Link, Order, Report};
use crate::plan::{Clock, Node, SlotPlan, Traits};

impl<W: World> Engine<W> {
    /// Starts or resumes a node that is wanted, once its order and its slots allow.
    #[inline(always)]
    pub(super) fn launch_when_clear(&mut self, node: Node) -> Flow {
        if Self::uses(Traits::TWO_PHASE) && (self.follows_pending(node) || self.defer(node)) {
            return Flow::Done;
        }
        let link = node.handle.link.acquire();
        if Self::is(node, Traits::PAUSE)
            && (node.phase() == Phase::Paused || link.report() == Report::Parked)
        {
            return self.resume(node);
        }
        if let Some(gate) = self.empty_gate(node) {
            return self.await_gate(node, gate);
        }
        if Self::is(node, Traits::TETHERED) {
            return match Self::refusals(node) {
                0 => self.spawn_task(node),
                _ => Flow::Done,
            };
        }
        self.reset_readiness(node);
        let flow = self.enter_and_await(node.id, Phase::Starting);
        node.handle
            .link
            .modify(Link::ALL, Link::new(Order::Begin, Report::Idle));
        // A shell that is spawned but not polled yet will find the order. Spawning it again fails
        // harmlessly, except in a pool, where it would take another member's storage.
        if !self.world.wake(node.id)
            && !(Self::is(node, Traits::MEMBER)
                && node
                    .handle
                    .flags
                    .modify(Flags::empty(), Flags::SPAWNED)
                    .contains(Flags::SPAWNED))
        {
            self.world.spawn(node.id);
        }
        flow
    }

    #[inline(always)]
    pub(super) fn empty_gate(&self, node: Node) -> Option<usize> {
        Self::is(node, Traits::GATED).then(|| SlotPlan::first_empty(node.wiring().gates))?
    }

    fn await_gate(&mut self, node: Node, gate: usize) -> Flow {
        let slot = node.wiring().gates[gate];
        // The last run consumed the value, and only another run of its provider builds a new one.
        if Self::uses(Traits::OWNS_SLOTS) && slot.provided && node.take_note(Intent::HAS_RUN) {
            for provider in self.plan.some(slot.owners) {
                provider.flag(Flags::RERUN);
                provider.note(node.handle.intent.get() & Intent::ASKED);
                self.plan.list(provider.id, provider.handle);
            }
        }
        match node.phase() {
            Phase::Waiting => Flow::Done,
            _ => self.enter_and_await(node.id, Phase::Waiting),
        }
    }

    #[inline(always)]
    fn reset_readiness(&mut self, node: Node) {
        if Self::is(node, Traits::REPORTS_READY) {
            node.flag(Flags::NOT_READY);
        } else if node.flagged(Flags::NOT_READY) {
            node.unflag(Flags::NOT_READY);
        }
        if Self::uses(Traits::OWNS_SLOTS) {
            node.note(Intent::HAS_RUN);
        }
    }

    fn resume(&mut self, node: Node) -> Flow {
        node.handle
            .link
            .modify(Link::ORDER, Link::new(Order::Resume, Report::Idle));
        let flow = self.enter_and_await(node.id, Phase::Starting);
        self.world.wake(node.id);
        flow
    }

    /// How often spawning a waiting node has found its storage busy.
    #[inline(always)]
    pub(super) fn refusals(node: Node) -> u8 {
        let waiting = Self::is(node, Traits::TETHERED) && node.phase() == Phase::Waiting;
        node.tether()
            .filter(|_| waiting)
            .map_or(0, |tether| tether.refusals.get())
    }

    /// Starts a node that has no shell.
    pub(super) fn spawn_task(&mut self, node: Node) -> Flow {
        self.reset_readiness(node);
        // Written first, because a task on a higher tier may end before `spawn` returns.
        let before = critical_section::with(|_| {
            let before = node.handle.link.get();
            // The application's task may have come and gone before its turn.
            let gone =
                node.is(Traits::EXTERNAL) && before.order() == Order::Rest && before.is_acked();
            let report = if gone { before.report() } else { Report::Up };
            node.handle.link.publish(Link::new(Order::Run, report));
            before
        });
        self.plan.shared.notify(node.id, node.handle);
        let refusals = Self::refusals(node);
        let spawned = self.world.spawn(node.id);
        if let Some(tether) = node.tether() {
            tether.refusals.set(if spawned { 0 } else { refusals + 1 });
        }
        if spawned {
            return self.enter_and_await(node.id, Phase::Starting);
        }
        node.handle
            .link
            .modify(Link::ALL, before.with_report(Report::Idle));
        if refusals > 0 && self.waited(node, refusals) >= node.spec.clauses.ack_timeout {
            return self.fail(node.id, FaultCode::STORAGE_BUSY);
        }
        self.enter_and_await(node.id, Phase::Waiting)
    }

    /// The time from the first refusal until the attempt that follows refusal number `refusals`:
    /// nothing but a pass, then doubling delays up to the node's `ack_timeout`.
    pub(super) fn waited(&self, node: Node, refusals: u8) -> u32 {
        let first_delay = u64::from(self.world.clock().units(Clock::millis(1)));
        let total = (first_delay << refusals.saturating_sub(1)) - first_delay;
        total.min(node.spec.clauses.ack_timeout.into()) as u32
    }
}
