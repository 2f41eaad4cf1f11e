//! The one deadline that a node can have, and the one timer that the graph needs for them all.

use super::rules::{Flow, Stance};
use super::{Engine, Phase, Signals, World};
use crate::fault::FaultCode;
use crate::handle::Flags;
use crate::plan::{Clock, Heartbeat, Node, Traits};

impl<W: World> Engine<W> {
    #[inline(always)]
    fn now(&mut self) -> u32 {
        self.world.now() as u32
    }

    /// Has every timed node visited, if any may be due.
    #[inline(always)]
    pub(super) fn list_overdue(&mut self) {
        let plan = self.plan;
        if plan.shared.timed.get() == 0 {
            return;
        }
        let now = self.now();
        if Clock::remaining(plan.shared.next_deadline.get(), now) == 0 {
            plan.shared
                .next_deadline
                .set(now.wrapping_add(Clock::HORIZON));
            for (id, handle) in plan.handles.iter().enumerate() {
                if handle.signals.get().contains(Signals::TIMED) {
                    plan.list(id as u8, handle);
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn next_deadline(&mut self) -> Option<u64> {
        let shared = self.plan.shared;
        (shared.timed.get() != 0).then(|| {
            let now = self.world.now();
            now + u64::from(Clock::remaining(shared.next_deadline.get(), now as u32))
        })
    }

    /// Sets, keeps, drops or acts on the node's deadline, after its rule has changed nothing.
    #[inline(always)]
    pub(super) fn check_deadline(&mut self, node: Node, stance: Stance) -> Flow {
        let timed = node.signals(Signals::TIMED);
        // A node in the inbox is visited again before anything sleeps.
        if !timed && node.flagged(Flags::QUEUED) {
            return Flow::Done;
        }
        match self.time_limit(node, stance) {
            Some(limit) => self.keep_deadline(node.id, limit),
            None => {
                if timed {
                    self.clear_deadline(node);
                }
                Flow::Done
            }
        }
    }

    /// How long the node may stay in its phase.
    #[inline(always)]
    fn time_limit(&mut self, node: Node, stance: Stance) -> Option<u32> {
        let clauses = node.spec.clauses;
        match node.phase() {
            _ if stance.aloof => {
                self.restart_watchdog(node);
                None
            }
            Phase::Starting => Some(clauses.start_timeout),
            // A shrink can meet a member that has just taken a job, and that is no fault.
            Phase::Stopping
                if Self::is(node, Traits::SPARE)
                    && stance.steady
                    && node.flagged(Flags::BUSY)
                    && node.handle.link.get().order() == crate::link::Order::Stop =>
            {
                None
            }
            Phase::Stopping | Phase::Discarding | Phase::Bowing => Some(clauses.ack_timeout),
            Phase::Waiting if Self::uses(Traits::GATED.union(Traits::TETHERED)) => {
                Some(match Self::refusals(node) {
                    0 => clauses.slot_timeout,
                    count => self.waited(node, count) - self.waited(node, count - 1),
                })
            }
            Phase::Backoff => Some(self.recovery(node)?.delay(clauses)),
            Phase::Running | Phase::Lingering => self.time_left_running(node),
            _ => None,
        }
    }

    /// Unlike other limits, these move while the phase lasts, so the deadline is set afresh.
    #[inline(always)]
    fn time_left_running(&mut self, node: Node) -> Option<u32> {
        let linger = self.linger_left(node);
        let beat = self.beat_left(node);
        if Self::uses(Traits::WATCHDOG.union(Traits::TWO_PHASE)) {
            self.clear_deadline(node);
        }
        // A linger that has ended waits for a neighbour, not for the timer.
        linger
            .filter(|&left| left > 0)
            .into_iter()
            .chain(beat)
            .min()
    }

    #[inline(always)]
    pub(super) fn linger_left(&mut self, node: Node) -> Option<u32> {
        let lingers = Self::uses(Traits::TWO_PHASE) && node.phase() == Phase::Lingering;
        let leases = lingers.then(|| node.leases())??;
        Some(Clock::remaining(leases.linger_end.get(), self.now()))
    }

    #[inline(always)]
    fn heartbeat(&self, node: Node) -> Option<&'static Heartbeat> {
        Self::uses(Traits::WATCHDOG).then(|| self.plan.heartbeat(node))?
    }

    #[inline(always)]
    fn beat_left(&mut self, node: Node) -> Option<u32> {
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
        Some(Clock::remaining(
            heartbeat
                .last_beat
                .get()
                .wrapping_add(node.spec.clauses.watchdog),
            now,
        ))
    }

    #[inline(always)]
    pub(super) fn restart_watchdog(&mut self, node: Node) {
        if let Some(heartbeat) = self.heartbeat(node) {
            heartbeat.stamp(self.now());
        }
    }

    #[inline(never)]
    fn keep_deadline(&mut self, id: u8, limit: u32) -> Flow {
        let node = self.plan.node(id);
        let shared = self.plan.shared;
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
            return self.expire(node);
        }
        if remaining < Clock::remaining(shared.next_deadline.get(), now) {
            shared.next_deadline.set(deadline);
        }
        Flow::Done
    }

    #[inline(always)]
    fn expire(&mut self, node: Node) -> Flow {
        let fault = match node.phase() {
            Phase::Starting => self.unprovided(node).unwrap_or(FaultCode::START_TIMEOUT),
            Phase::Running | Phase::Lingering if Self::uses(Traits::WATCHDOG) => {
                FaultCode::WATCHDOG
            }
            Phase::Waiting if Self::refusals(node) > 0 => return self.spawn_task(node),
            Phase::Waiting if Self::uses(Traits::GATED.union(Traits::TETHERED)) => {
                match self.empty_gate(node) {
                    Some(gate) => FaultCode::empty_gate(gate),
                    // Only its turn to act is missing.
                    None => return self.enter(node.id, Phase::Stopped),
                }
            }
            Phase::Backoff if Self::restarts() => {
                if let Some(recovery) = self.recovery(node) {
                    recovery
                        .restarts
                        .set(recovery.restarts.get().saturating_add(1));
                }
                return self.enter(node.id, Phase::Stopped);
            }
            _ => return self.overrun(node),
        };
        self.fail(node.id, fault)
    }
}
