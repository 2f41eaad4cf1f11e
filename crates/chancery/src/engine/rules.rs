//! A visit: which transition, if any, a node's phase, intent and report call for.

use super::{Engine, Intent, Phase, Signals, Wish, World};
use crate::fault::FaultCode;
use crate::handle::Flags;
use crate::link::{Order, Report};
use crate::plan::{Node, SlotPlan, Traits};

/// What a node's intent and its neighbours amount to.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    /// Detached or spared: it gets no orders, and signals pass through it.
    pub(super) aloof: bool,
    /// Neither torn down, stopped nor disabled.
    pub(super) allowed: bool,
    pub(super) supported: bool,
    /// Its present run may go on: allowed, supported and not to be run again.
    pub(super) steady: bool,
    /// A dependent or a lease needs it.
    pub(super) demanded: bool,
    /// Something wants it running.
    pub(super) needed: bool,
}

/// Whether the rules should be applied to the node again at once.
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub(super) enum Flow {
    Again,
    Done,
}

impl<W: World> Engine<W> {
    #[inline(always)]
    pub(super) fn visit(&mut self, id: u8) {
        let node = self.plan.node(id);
        loop {
            let stance = self.stance(node);
            if self.apply_rule(node, stance) == Flow::Done
                && self.check_deadline(node, stance) == Flow::Done
            {
                return self.publish(node, stance);
            }
        }
    }

    #[inline(always)]
    fn stance(&self, node: Node) -> Stance {
        let flags = node.handle.flags.get();
        let supported = node.handle.dependencies_up.get() == node.spec.dependency_count;
        if supported && node.wish() == Wish::Rejoining {
            node.set_wish(node.wish_when_awake());
        }
        let wish = node.wish();
        let disabled = match Self::is(node, Traits::MEMBER) {
            true => self.plan.is_disabled(node),
            false => flags.contains(Flags::TOGGLED) != Self::is(node, Traits::DISABLED),
        };
        let allowed = wish.allows_running() && !disabled;
        let demanded = Self::uses(Traits::TWO_PHASE) && self.is_demanded(node);
        Stance {
            aloof: flags.contains(Flags::DETACHED) || wish.is_spared(),
            allowed,
            supported,
            steady: allowed && supported && !flags.contains(Flags::RERUN),
            demanded,
            needed: wish == Wish::On || demanded && !Self::is(node, Traits::SPARE),
        }
    }

    #[inline(always)]
    fn apply_rule(&mut self, node: Node, stance: Stance) -> Flow {
        let rerun = node.flagged(Flags::RERUN);
        match node.phase() {
            Phase::Starting | Phase::Running | Phase::Lingering => self.follow_run(node, stance),
            Phase::Stopping | Phase::Discarding | Phase::Bowing | Phase::Stuck => {
                self.follow_stop(node)
            }
            Phase::Failing => self.stop_when_clear(node, stance, Phase::Discarding),
            Phase::Paused if Self::uses(Traits::PAUSE) && !node.handle.link.get().is_alive() => {
                // Its worker returned instead of parking.
                self.ask_to_stop(node.id, Phase::Stopping)
            }
            Phase::Paused if Self::uses(Traits::OWNS_SLOTS) && node.noted(Intent::EVICTED) => {
                self.evict(node)
            }
            Phase::Waiting if stance.aloof || !(stance.steady && stance.needed) => {
                self.enter(node.id, Phase::Stopped)
            }
            _ if stance.aloof => Flow::Done,
            Phase::Stopped | Phase::Paused if rerun => {
                node.unflag(Flags::RERUN);
                Flow::Again
            }
            Phase::Stopped | Phase::Paused | Phase::Waiting if stance.steady && stance.needed => {
                self.launch_when_clear(node)
            }
            Phase::Finished | Phase::BowedOut
                if rerun
                    || !stance.allowed
                    || !stance.needed && Self::is(node, Traits::ON_DEMAND) =>
            {
                self.stop_when_clear(node, stance, Phase::Stopping)
            }
            Phase::Failed if rerun => self.forgive(node),
            // No timer may run for a node that cannot start anyway.
            Phase::Backoff if Self::restarts() && (rerun || !stance.allowed) => {
                self.enter(node.id, Phase::Stopped)
            }
            _ => Flow::Done,
        }
    }

    /// The rules for a node that has been launched and not asked to stop.
    #[inline(always)]
    fn follow_run(&mut self, node: Node, stance: Stance) -> Flow {
        let link = node.handle.link.acquire();
        let phase = node.phase();
        let resuming = Self::uses(Traits::PAUSE) && link.order() == Order::Resume;
        match link.report() {
            Report::Idle | Report::Begun => {}
            Report::Up if phase == Phase::Starting && self.is_ready(node) => {
                node.take_note(Intent::ASKED);
                return self.enter(node.id, Phase::Running);
            }
            Report::Up => {}
            Report::Acked | Report::Parked if resuming => {}
            // Its last run ended while paused, which is no news about the one that is wanted.
            _ if resuming => return self.ask_to_stop(node.id, Phase::Stopping),
            Report::Starved if Self::uses(Traits::GATED) => {
                node.take_note(Intent::HAS_RUN);
                return self.enter(node.id, Phase::Stopped);
            }
            Report::Failed | Report::Starved => return self.fail(node.id, FaultCode::ERROR),
            report => return self.end_unasked(node, report),
        }
        if stance.aloof {
            Flow::Done
        } else if !stance.steady {
            self.stop_when_clear(node, stance, Phase::Stopping)
        } else if !stance.needed {
            self.stop_unneeded(node, stance)
        } else if Self::uses(Traits::TWO_PHASE) && phase == Phase::Lingering {
            self.enter(node.id, Phase::Running)
        } else {
            Flow::Done
        }
    }

    /// Whether a node whose task is up may be called up.
    #[inline(always)]
    fn is_ready(&self, node: Node) -> bool {
        // A spawned task is taken to be up, but is given one pass to really begin.
        let just_spawned = Self::is(node, Traits::TETHERED) && node.flagged(Flags::QUEUED);
        let unready = Self::is(node, Traits::REPORTS_READY) && node.flagged(Flags::NOT_READY);
        !just_spawned && !unready && self.unprovided(node).is_none()
    }

    /// The fault of a provider that has not filled all its slots.
    #[inline(always)]
    pub(super) fn unprovided(&self, node: Node) -> Option<FaultCode> {
        let provider = Self::is(node, Traits::OWNS_SLOTS);
        provider
            .then(|| SlotPlan::first_empty(node.wiring().provides).map(FaultCode::unprovided))?
    }

    /// The worker has returned or acknowledged without being asked to stop.
    #[inline(always)]
    fn end_unasked(&mut self, node: Node, report: Report) -> Flow {
        let gone = Self::is(node, Traits::TETHERED.union(Traits::PAUSE));
        let phase = match report {
            Report::Finished => Phase::Finished,
            Report::Acked | Report::Parked if !gone => Phase::Bowing,
            _ => Phase::BowedOut,
        };
        match self.unprovided(node) {
            Some(fault) if node.phase() == Phase::Starting => self.fail(node.id, fault),
            _ if phase == Phase::Bowing => self.enter(node.id, phase),
            _ => self.finish(node.id, phase),
        }
    }

    /// Changes a node's phase, and tells whoever is interested.
    #[inline(never)]
    pub(super) fn enter(&mut self, id: u8, phase: Phase) -> Flow {
        let node = self.plan.node(id);
        let from = node.phase();
        node.handle.phase.set(phase);
        self.clear_deadline(node);
        if phase.is_down() {
            node.handle
                .cycle
                .set(node.handle.cycle.get().wrapping_add(1));
        }
        self.keep_records(node, from, phase);
        let gone = Flags::BUSY.when(phase < Phase::Waiting);
        if node
            .handle
            .flags
            .modify(Flags::WATCHED | gone, Flags::empty())
            .contains(Flags::WATCHED)
        {
            crate::seat::wake_shared();
        }
        self.world.moved(id, from);
        Flow::Again
    }

    /// Enters a phase that the task will end, and looks again in the next pass. Only then does the
    /// wait get a deadline, so a prompt task never costs a timer.
    #[inline(never)]
    pub(super) fn enter_and_await(&mut self, id: u8, phase: Phase) -> Flow {
        let _ = self.enter(id, phase);
        // Queued before the task is, the reconciler is polled after it, in the same pass.
        self.plan
            .shared
            .notify(id, &self.plan.handles[usize::from(id)]);
        Flow::Done
    }

    #[inline(always)]
    pub(super) fn clear_deadline(&mut self, node: Node) {
        let signals = node.handle.signals.get();
        if signals.contains(Signals::TIMED) {
            node.handle.signals.set(signals.difference(Signals::TIMED));
            self.plan.shared.timed.add(-1);
        }
    }
}
