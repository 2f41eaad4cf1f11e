//! A visit: which transition, if any, a node's phase, intent and report call for.

use super::stance::Stance;
use super::step::Step;
use super::{Engine, Intent, Phase, Signals, Wish, World};
use crate::TaskNode;
use crate::fault::FaultCode;
use crate::handle::Flags;
use crate::link::{Link, Order, Report};
use crate::plan::Traits;

impl<W: World> Engine<W> {
    /// Returns the signals that the node has withdrawn, or `None` if it must be visited again at once.
    // Inlined this late, it keeps the knowledge that the node is constant.
    #[inline]
    pub(super) fn visit(&mut self, node: &'static TaskNode) -> Option<Signals> {
        let stance = self.stance(node);
        if stance.has(Stance::ALOOF) && self.rejoins(node, stance) {
            return None;
        }
        let step = self.apply_rule(node, stance);
        self.take(node, step);
        if step.repeats() {
            return None;
        }
        let signals = self.conclude(node, stance);
        if self.meets_deadline(node, stance, signals) {
            return None;
        }
        Some(self.publish(node, stance, signals))
    }

    /// Ends the exemption of a detached or spared node, if that is due.
    fn rejoins(&mut self, node: &'static TaskNode, stance: Stance) -> bool {
        // A failed node cannot manage itself, and its dependents must be told.
        let failing =
            Self::may_fail() && matches!(node.phase(), Phase::Failing | Phase::Discarding);
        if failing {
            node.unflag(Flags::DETACHED);
        }
        match node.wish() {
            Wish::SPARED if failing => {
                node.set_wish(Wish::ASLEEP);
                // Its restart would wait for a wake that may have been its own to make.
                if !Self::is(node, Traits::OPTIONAL) {
                    self.world.fatal(node);
                }
            }
            Wish::REJOINING if failing || !stance.has(Stance::UNSUPPORTED) => {
                node.set_wish(node.wish_when_awake(W::TRAITS));
                self.restart_watchdog(node);
            }
            _ => return failing,
        }
        true
    }

    fn apply_rule(&mut self, node: &'static TaskNode, stance: Stance) -> Step {
        let link = node.handle.link.acquire();
        let (rerun, may_fail) = (stance.has(Stance::RERUN), Self::may_fail());
        let mut ending = Phase::Stopping;
        match node.phase() {
            phase @ (Phase::Starting | Phase::Running | Phase::Lingering) => {
                if let Some(step) = self.follow_run(node, phase, link, stance) {
                    return step;
                }
            }
            phase @ (Phase::Stopping | Phase::Discarding | Phase::Bowing | Phase::Stuck) => {
                return self.follow_stop(node, phase, link, stance);
            }
            Phase::Failing if may_fail => ending = Phase::Discarding,
            // Its worker returned instead of parking.
            Phase::Paused if Self::uses(Traits::PAUSE) && !link.is_alive() => {
                return self.ask_to_stop(node, ending);
            }
            Phase::Paused | Phase::BowedOut
                if Self::uses(Traits::OWNS_SLOTS)
                    && node.noted(Intent::EVICTED)
                    && !stance.has(Stance::ALOOF) =>
            {
                return self.evict(node);
            }
            Phase::Waiting if may_fail && stance.has(Stance::UNWANTED) => {
                return Step::enter(Phase::Stopped);
            }
            _ if stance.has(Stance::ALOOF) => return Step::STAY,
            Phase::Finished | Phase::BowedOut => {
                let unneeded = Stance::UNNEEDED.when(Self::is(node, Traits::ON_DEMAND));
                if !stance.has(Stance::RERUN | Stance::BARRED | unneeded) {
                    return Step::STAY;
                }
            }
            Phase::Failed if may_fail => {
                return if rerun {
                    self.forgive(node)
                } else {
                    Step::STAY
                };
            }
            // No timer may run for a node that cannot start anyway.
            Phase::Backoff if Self::restarts() => {
                // One that a lease or a pool may want again at any moment waits it out, though.
                let left_out = Stance::UNNEEDED.when(!node.is(Traits::ON_DEMAND | Traits::SPARE));
                return match stance.has(Stance::RERUN | Stance::BARRED | left_out) {
                    true => Step::enter(Phase::Stopped),
                    false => Step::STAY,
                };
            }
            // From here on it is stopped, paused or waiting.
            _ if rerun => {
                node.unflag(Flags::RERUN);
                return Step::AGAIN;
            }
            _ if stance.has(Stance::UNWANTED) => return Step::STAY,
            _ => return self.launch_when_clear(node, link, stance),
        }
        self.stop_when_clear(node, stance, ending)
    }

    /// The rules for a node that has been launched and not asked to stop. `None` if it should be.
    fn follow_run(
        &mut self,
        node: &'static TaskNode,
        phase: Phase,
        link: Link,
        stance: Stance,
    ) -> Option<Step> {
        let resuming = Self::uses(Traits::PAUSE) && link.order() == Order::Resume;
        match link.report() {
            Report::Up if phase == Phase::Starting && self.is_ready(node, stance) => {
                // No call waits for a retry, so one made during it has not waited for those behind.
                if self.is_retrying(node) {
                    self.release_callers_held_by(node);
                }
                self.release_caller(node);
                return Some(match stance.has(Stance::UNWANTED) {
                    true => Step::enter(Phase::Running),
                    false => Step::settle(Phase::Running),
                });
            }
            Report::Idle | Report::Begun | Report::Up => {}
            Report::Acked | Report::Parked if resuming => {}
            // Its last run ended while paused, which is no news about the one that is wanted.
            _ if resuming => return Some(self.ask_to_stop(node, Phase::Stopping)),
            Report::Starved if Self::uses(Traits::GATED) => {
                node.take_note(Intent::HAS_RUN);
                return Some(Step::enter(Phase::Stopped));
            }
            Report::Failed if Self::may_fail() => {
                return Some(self.fail(node, FaultCode::ERROR));
            }
            report => return Some(self.end_unasked(node, report)),
        }
        if stance.has(Stance::ALOOF) {
            Some(Step::STAY)
        } else if resuming
            && stance.has(Stance::UNWANTED)
            && node.replace_order(Order::Resume, Order::Stop)
        {
            // It is still paused, so it need not wait for anything above it, and must not resume meanwhile.
            Some(Step::order(Order::Stop, Phase::Stopping))
        } else if stance.has(Stance::UNSTEADY) {
            None
        } else if Self::uses(Traits::DEMAND.union(Traits::MEMBER)) && stance.has(Stance::UNNEEDED) {
            self.linger(node, stance)
        } else if Self::uses(Traits::LEASES) && phase == Phase::Lingering {
            Some(Step::enter(Phase::Running))
        } else {
            Some(Step::STAY)
        }
    }

    /// Whether a node whose task is up may be called up.
    fn is_ready(&self, node: &TaskNode, stance: Stance) -> bool {
        // A spawned task is taken to be up, but is given one pass to really begin.
        let just_spawned = Self::is(node, Traits::TETHERED) && node.flagged(Flags::QUEUED);
        let unready = Self::is(node, Traits::REPORTS_READY) && stance.has(Stance::NOT_READY);
        !just_spawned && !unready && self.unprovided(node).is_none()
    }

    /// The fault of a provider that has not filled all its slots.
    pub(super) fn unprovided(&self, node: &TaskNode) -> Option<FaultCode> {
        node.unprovided(W::TRAITS).map(FaultCode::unprovided)
    }

    /// The worker has returned or acknowledged without being asked to stop.
    fn end_unasked(&mut self, node: &'static TaskNode, report: Report) -> Step {
        let gone = Self::is(node, Traits::TETHERED.union(Traits::PAUSE));
        let phase = match report {
            Report::Finished => Phase::Finished,
            Report::Acked | Report::Parked if !gone => Phase::Bowing,
            _ => Phase::BowedOut,
        };
        // Having finished satisfies dependents, ready or not.
        node.unflag(Flags::NOT_READY);
        match self.unprovided(node) {
            Some(fault) if node.phase() == Phase::Starting => self.fail(node, fault),
            _ => self.finish(node, phase),
        }
    }
}
