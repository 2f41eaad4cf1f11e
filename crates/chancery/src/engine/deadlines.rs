//! The one deadline that a node can have, and the one timer that the graph needs for them all.

use super::stance::Stance;
use super::step::Step;
use super::{Engine, Phase, Signals, World};
use crate::TaskNode;
use crate::fault::FaultCode;
use crate::handle::Flags;
use crate::plan::{Clock, Heartbeat, Traits};

impl<W: World> Engine<W> {
    fn now(&mut self) -> u32 {
        self.world.now() as u32
    }

    /// Has the nodes whose deadline has come visited.
    pub(super) fn list_overdue(&mut self) {
        let shared = self.shared;
        if shared.timed.get() == 0 {
            return;
        }
        let now = self.now();
        if Clock::remaining(shared.next_deadline.get(), now) != 0 {
            return;
        }
        let mut earliest = Clock::HORIZON;
        for node in self.plan.all().filter(|node| node.signals(Signals::TIMED)) {
            // Where nothing may fail, few deadlines come due, so the least code is best.
            let deadline = Self::may_fail().then(|| self.latest_deadline(node));
            match deadline.map_or(0, |deadline| Clock::remaining(deadline, now)) {
                0 => shared.list(node),
                remaining => earliest = earliest.min(remaining),
            }
        }
        shared.next_deadline.set(now.wrapping_add(earliest));
    }

    /// Beats put a watchdog's deadline off without a visit.
    fn latest_deadline(&self, node: &TaskNode) -> u32 {
        match self.heartbeat(node) {
            Some(heartbeat) if node.phase() == Phase::Running => heartbeat.due(node.spec.clauses),
            _ => node.handle.deadline.get(),
        }
    }

    pub(super) fn next_deadline(&mut self) -> Option<u64> {
        let shared = self.shared;
        (shared.timed.get() != 0).then(|| {
            let now = self.world.now();
            now + u64::from(Clock::remaining(shared.next_deadline.get(), now as u32))
        })
    }

    /// Sets, keeps or drops the node's deadline. If it has come, acts on it and returns true.
    pub(super) fn meets_deadline(
        &mut self,
        node: &'static TaskNode,
        stance: Stance,
        signals: Signals,
    ) -> bool {
        if Self::uses(Traits::WATCHDOG) && stance.has(Stance::ALOOF) {
            self.restart_watchdog(node);
        }
        // A node in the inbox is visited again before anything sleeps.
        if node.signals(Signals::TIMED)
            || signals.contains(Signals::TIMED) && !node.flagged(Flags::QUEUED)
        {
            match self
                .time_limit(node, stance)
                .filter(|_| signals.contains(Signals::TIMED))
            {
                Some(limit) => return self.keep_deadline(node, stance, limit),
                None => self.clear_deadline(node),
            }
        }
        false
    }

    pub(super) fn clear_deadline(&self, node: &TaskNode) {
        let signals = node.handle.signals.get();
        if signals.contains(Signals::TIMED) {
            node.handle.signals.set(signals.difference(Signals::TIMED));
            self.shared.timed.add(-1);
        }
    }

    /// How long the node may stay in its phase.
    fn time_limit(&mut self, node: &'static TaskNode, stance: Stance) -> Option<u32> {
        let clauses = node.spec.clauses;
        match node.phase() {
            Phase::Starting if Self::has_yet_to_park(node) => {
                Some(clauses.ack_timeout.min(clauses.start_timeout))
            }
            Phase::Starting if Self::may_fail() => Some(clauses.start_timeout),
            // A shrink can meet a member that has just taken a job, and that is no fault.
            Phase::Stopping
                if Self::is(node, Traits::SPARE)
                    && !stance.has(Stance::UNSTEADY)
                    && node.flagged(Flags::BUSY)
                    && node.handle.link.get().order() == crate::link::Order::Stop =>
            {
                None
            }
            Phase::Waiting if Self::uses(Traits::GATED.union(Traits::TETHERED)) => {
                Some(match Self::refusals(node) {
                    0 => clauses.slot_timeout,
                    count => self.waited(node, count) - self.waited(node, count - 1),
                })
            }
            Phase::Backoff if Self::restarts() => Some(self.recovery(node)?.delay(clauses)),
            Phase::Running | Phase::Lingering
                if Self::uses(Traits::WATCHDOG.union(Traits::LEASES)) =>
            {
                self.time_left_running(node)
            }
            _ => Some(clauses.ack_timeout),
        }
    }

    /// Unlike other limits, these move while the phase lasts, so the deadline is set afresh.
    fn time_left_running(&mut self, node: &'static TaskNode) -> Option<u32> {
        let linger = self.linger_left(node);
        let beat = self.beat_left(node);
        self.clear_deadline(node);
        // A linger that has ended waits for a neighbour, not for the timer.
        linger
            .filter(|&left| left > 0)
            .into_iter()
            .chain(beat)
            .min()
    }

    pub(super) fn linger_left(&mut self, node: &'static TaskNode) -> Option<u32> {
        let lingers = Self::uses(Traits::LEASES) && node.phase() == Phase::Lingering;
        let leases = lingers.then(|| node.leases())??;
        Some(Clock::remaining(leases.linger_end.get(), self.now()))
    }

    fn heartbeat(&self, node: &TaskNode) -> Option<&'static Heartbeat> {
        Self::uses(Traits::WATCHDOG).then(|| self.plan.heartbeat(node))?
    }

    fn beat_left(&mut self, node: &'static TaskNode) -> Option<u32> {
        let heartbeat = self.heartbeat(node)?;
        let suspended = critical_section::with(|_| {
            heartbeat.suspended.set(heartbeat.endless_waits.get() != 0);
            heartbeat.suspended.get()
        });
        if suspended {
            return None;
        }
        let now = self.now();
        // The beat came from another task, or from a poll that has not returned.
        if heartbeat.beaten.acquire() {
            heartbeat.stamp(now);
        }
        Some(Clock::remaining(heartbeat.due(node.spec.clauses), now))
    }

    pub(super) fn restart_watchdog(&mut self, node: &'static TaskNode) {
        if let Some(heartbeat) = self.heartbeat(node) {
            heartbeat.stamp(self.now());
        }
    }

    #[inline(never)]
    fn keep_deadline(&mut self, node: &'static TaskNode, stance: Stance, limit: u32) -> bool {
        let shared = self.shared;
        let now = self.now();
        if !node.signals(Signals::TIMED) {
            node.handle
                .signals
                .set(node.handle.signals.get() | Signals::TIMED);
            node.handle.deadline.set(now.wrapping_add(limit));
            if shared.timed.get() == 0 {
                shared.next_deadline.set(now.wrapping_add(Clock::HORIZON));
            }
            shared.timed.add(1);
        }
        let deadline = node.handle.deadline.get();
        let remaining = Clock::remaining(deadline, now);
        if remaining == 0 {
            let step = self.expire(node, stance);
            self.take(node, step);
            return true;
        }
        if remaining < Clock::remaining(shared.next_deadline.get(), now) {
            shared.next_deadline.set(deadline);
        }
        false
    }

    fn expire(&mut self, node: &'static TaskNode, stance: Stance) -> Step {
        let fault = match node.phase() {
            Phase::Starting if Self::has_yet_to_park(node) => return self.presume_returned(node),
            Phase::Starting if Self::may_fail() => {
                self.unprovided(node).unwrap_or(FaultCode::START_TIMEOUT)
            }
            Phase::Running | Phase::Lingering if Self::uses(Traits::WATCHDOG) => {
                FaultCode::WATCHDOG
            }
            Phase::Waiting if Self::refusals(node) > 0 => return self.spawn_task(node),
            Phase::Waiting if Self::uses(Traits::GATED.union(Traits::TETHERED)) => {
                match self.empty_gate(node) {
                    Some(gate) => FaultCode::empty_gate(gate),
                    // Only its turn to act is missing.
                    None => return Step::enter(Phase::Stopped),
                }
            }
            Phase::Backoff if Self::restarts() => {
                if let Some(recovery) = self.recovery(node) {
                    recovery
                        .restarts
                        .set(recovery.restarts.get().saturating_add(1));
                }
                self.release_callers_held_by(node);
                // On the way straight to its next run, being stopped is no event.
                let rests = stance.has(Stance::UNWANTED) || self.follows_pending(node);
                let step = Step::enter(Phase::Stopped);
                return if rests { step } else { step.silently() };
            }
            _ => return self.overrun(node),
        };
        self.fail(node, fault)
    }
}
