//! Beginning a run.

use super::stance::Stance;
use super::step::Step;
use super::{Engine, Intent, Phase, World};
use crate::TaskNode;
use crate::fault::FaultCode;
use crate::handle::Flags;
use crate::link::{Link, Order, Report};
use crate::plan::{Clock, SlotPlan, Traits};

impl<W: World> Engine<W> {
    /// Starts or resumes a node that is wanted, once its order and its slots allow.
    pub(super) fn launch_when_clear(
        &mut self,
        node: &'static TaskNode,
        link: Link,
        stance: Stance,
    ) -> Step {
        if self.must_wait_to_launch(node) {
            return Step::STAY;
        }
        if Self::is(node, Traits::PAUSE)
            && (node.phase() == Phase::Paused || link.report() == Report::Parked)
        {
            return Step::order(Order::Resume, Phase::Starting);
        }
        if let Some(gate) = self.empty_gate(node) {
            return self.await_gate(node, gate);
        }
        if Self::is(node, Traits::TETHERED) {
            return match Self::refusals(node) {
                0 => self.spawn_task(node),
                _ => Step::STAY,
            };
        }
        self.reset_readiness(node, stance.has(Stance::NOT_READY));
        Step::order(Order::Begin, Phase::Starting)
    }

    /// For an order that woke no shell.
    pub(super) fn spawn_shell(&mut self, node: &'static TaskNode) {
        // A shell that is spawned but not polled yet will find the order. Spawning it again fails
        // harmlessly, except in a pool, where it would take another member's storage.
        let spawned = Self::is(node, Traits::MEMBER)
            && node
                .handle
                .flags
                .modify(Flags::empty(), Flags::SPAWNED)
                .contains(Flags::SPAWNED);
        if !spawned {
            self.world.spawn(node);
        }
    }

    pub(super) fn empty_gate(&self, node: &TaskNode) -> Option<usize> {
        Self::is(node, Traits::GATED).then(|| SlotPlan::first_empty(node.wiring().gates))?
    }

    fn await_gate(&mut self, node: &'static TaskNode, gate: usize) -> Step {
        let slot = node.wiring().gates[gate];
        // The last run consumed the value, and only another run of its provider builds a new one.
        if Self::uses(Traits::OWNS_SLOTS) && slot.provided && node.take_note(Intent::HAS_RUN) {
            for provider in self.plan.some(slot.owners) {
                provider.flag(Flags::RERUN);
                provider.note(node.handle.intent.get() & Intent::ASKED);
                self.shared.list(provider);
            }
        }
        match node.phase() {
            Phase::Waiting => Step::STAY,
            _ => Step::wait(Phase::Waiting),
        }
    }

    fn reset_readiness(&mut self, node: &'static TaskNode, unready: bool) {
        if Self::is(node, Traits::REPORTS_READY) {
            node.flag(Flags::NOT_READY);
        } else if unready {
            node.unflag(Flags::NOT_READY);
        }
        if Self::uses(Traits::OWNS_SLOTS) {
            node.note(Intent::HAS_RUN);
        }
    }

    /// Whether a `spawn:` task that is to resume has acknowledged its pause, but not parked. Either
    /// it is about to, or it has returned, and only time tells which.
    pub(super) fn has_yet_to_park(node: &TaskNode) -> bool {
        Self::is(node, Traits::TETHERED)
            && Self::is(node, Traits::PAUSE)
            && !node.is(Traits::EXTERNAL)
            && node.handle.link.acquire() == Link::new(Order::Resume, Report::Acked)
    }

    /// Withdraws the order to resume, so that the node is spawned afresh.
    pub(super) fn presume_returned(&mut self, node: &'static TaskNode) -> Step {
        let withdrawn = critical_section::with(|_| {
            let untaken = Self::has_yet_to_park(node);
            if untaken {
                node.handle
                    .link
                    .publish(Link::new(Order::Stop, Report::Idle));
            }
            untaken
        });
        match withdrawn {
            true => Step::enter(Phase::Stopping),
            false => Step::enter(Phase::Starting),
        }
    }

    /// How often spawning a waiting node has found its storage busy.
    pub(super) fn refusals(node: &TaskNode) -> u8 {
        let waiting = Self::is(node, Traits::TETHERED) && node.phase() == Phase::Waiting;
        node.tether()
            .filter(|_| waiting)
            .map_or(0, |tether| tether.refusals.get())
    }

    /// Starts a node that has no shell.
    pub(super) fn spawn_task(&mut self, node: &'static TaskNode) -> Step {
        self.reset_readiness(node, true);
        // Written first, because a task on a higher tier may end before `spawn` returns.
        let before = critical_section::with(|_| {
            let before = node.handle.link.get();
            // The application's task may have come and gone before its turn.
            let gone =
                node.is(Traits::EXTERNAL) && before.order() == Order::Rest && before.is_acked();
            // On another executor, a pass of ours says nothing about one of its own.
            let fresh = if Self::is(node, Traits::GATED) {
                Report::Begun
            } else {
                Report::Up
            };
            let report = if gone { before.report() } else { fresh };
            node.handle.link.publish(Link::new(Order::Run, report));
            before
        });
        node.notify();
        let refusals = Self::refusals(node);
        let spawned = self.world.spawn(node);
        if let Some(tether) = node.tether() {
            tether.refusals.set(if spawned { 0 } else { refusals + 1 });
        }
        if Self::is(node, Traits::EXTERNAL) {
            // Its task may be waiting for its turn.
            self.world.wake(node, None);
        }
        if spawned {
            return Step::wait(Phase::Starting);
        }
        node.handle
            .link
            .modify(Link::ALL, before.with_report(Report::Idle));
        if refusals > 0 && self.waited(node, refusals) >= node.spec.clauses.ack_timeout {
            return self.fail(node, FaultCode::STORAGE_BUSY);
        }
        Step::wait(Phase::Waiting)
    }

    /// The time from the first refusal until the attempt that follows refusal number `refusals`:
    /// nothing but a pass, then doubling delays up to the node's `ack_timeout`.
    pub(super) fn waited(&self, node: &TaskNode, refusals: u8) -> u32 {
        let first_delay = u64::from(self.world.clock().units(Clock::millis(1)));
        let total = (first_delay << refusals.saturating_sub(1)) - first_delay;
        total.min(node.spec.clauses.ack_timeout.into()) as u32
    }
}
