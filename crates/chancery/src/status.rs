//! What a node is doing, and if it is not running, why.

use embassy_time::{Duration, Instant};

use crate::engine::{Outlook, Phase, Signals, Wish};
use crate::handle::Flags;
use crate::link::{Link, Order, Report};
use crate::plan::{Clock, Goal, Plan, SlotPlan, Traits};
use crate::text::{Sentence, Word, describe};
use crate::{Cause, TaskNode};

/// What a node's task is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum State {
    /// It has no run.
    Stopped,
    /// It is next to start, but its executor, a resource or its task's storage is not there yet.
    Waiting,
    /// It has been told to run, and is not up yet.
    Starting,
    /// It is up.
    Running,
    /// Its run is ending: it was asked to stop, or it has failed.
    Stopping,
    /// It did not stop in time and cannot be dropped, so it keeps its dependencies up.
    Stuck,
    /// It has acknowledged a stop and kept its run.
    Paused,
    /// It ended by itself, without an error.
    Finished,
    /// It will be restarted after a delay.
    BackingOff,
    /// It has failed, and stays down until a call asks for it again.
    Failed,
}

impl State {
    /// The state in lower case, such as `"backing off"`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Stopped => "stopped",
            Self::Waiting => "waiting",
            Self::Starting => "starting",
            Self::Running => "running",
            Self::Stopping => "stopping",
            Self::Stuck => "stuck",
            Self::Paused => "paused",
            Self::Finished => "finished",
            Self::BackingOff => "backing off",
            Self::Failed => "failed",
        }
    }

    pub(crate) fn of(phase: Phase) -> Self {
        match phase {
            Phase::Stopped => Self::Stopped,
            Phase::Paused => Self::Paused,
            Phase::Backoff => Self::BackingOff,
            Phase::Failed => Self::Failed,
            Phase::Finished | Phase::BowedOut => Self::Finished,
            Phase::Waiting => Self::Waiting,
            Phase::Starting => Self::Starting,
            Phase::Running | Phase::Lingering => Self::Running,
            Phase::Bowing | Phase::Failing | Phase::Discarding | Phase::Stopping => Self::Stopping,
            Phase::Stuck => Self::Stuck,
        }
    }
}

/// Why a node is not simply running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The graph is torn down, or was never brought up.
    Asleep,
    /// It is declared `disabled`, or was deactivated.
    Disabled,
    /// It was disabled at boot, for causing this many resets in a row.
    CausedResets(u8),
    /// By [`stop_node`](crate::Supervisor::stop_node).
    StoppedOnRequest,
    /// It manages itself.
    Detached,
    /// No dependent, lease, profile or pool wants it.
    NotNeeded,
    /// This node, from its `deps:` or `after:`, is not up.
    WaitingFor(&'static TaskNode),
    /// This resource has not been provided.
    SlotEmpty(&'static str),
    /// This executor's slot has not been set.
    ExecutorMissing(&'static str),
    /// Its last task has not left its storage yet.
    StorageBusy,
    /// It is to be resumed, but has not called [`wait_resume`](TaskNode::wait_resume).
    NotParked,
    /// It has not filled this slot of its `provides:` yet.
    Providing(&'static str),
    /// It has not called [`set_ready`](TaskNode::set_ready), or has taken that back.
    NotReady,
    /// It is being stopped in order to run again.
    Restarting,
    /// It ended by itself.
    Finished,
    /// It waits out its back-off.
    Retrying {
        /// Failures since its last stable run.
        failures: u16,
        /// The time left.
        retry_in: Duration,
    },
    /// It has failed or is stuck.
    Fault(Cause),
}

impl Reason {
    fn sentences(self) -> [Sentence; 2] {
        use Word::{Number, Text};
        let only = match self {
            Self::Retrying { failures, retry_in } => {
                let times = if failures == 1 { " time" } else { " times" };
                let millis = retry_in.as_micros().div_ceil(1000) as u32;
                let (count, unit) = match millis {
                    ..1000 => (millis, " ms"),
                    _ => (millis.div_ceil(1000), " s"),
                };
                return [
                    Sentence::new("failed ", Number(failures.into()), times),
                    Sentence::new(", retry in ", Number(count), unit),
                ];
            }
            Self::Asleep => Cause::Asleep.sentence(),
            Self::Disabled => Cause::Disabled.sentence(),
            Self::StoppedOnRequest => Cause::Stopped.sentence(),
            Self::SlotEmpty(slot) => Cause::SlotEmpty(slot).sentence(),
            Self::ExecutorMissing(executor) => Cause::ExecutorMissing(executor).sentence(),
            Self::StorageBusy => Cause::StorageBusy.sentence(),
            Self::NotReady => Cause::NotReady.sentence(),
            Self::Fault(cause) => cause.sentence(),
            Self::CausedResets(count) => Sentence::new(
                "disabled after causing ",
                Number(count.into()),
                " resets in a row",
            ),
            Self::WaitingFor(node) => Sentence::new("waiting for ", Text(node.name), ""),
            Self::Providing(slot) => Sentence::new("has yet to provide slot ", Text(slot), ""),
            Self::NotParked => "has yet to wait for its resumption".into(),
            Self::Detached => "detached".into(),
            Self::NotNeeded => "not needed".into(),
            Self::Restarting => "restarting".into(),
            Self::Finished => "ended by itself".into(),
        };
        [only, Sentence::EMPTY]
    }
}

/// A node's condition at one moment, from [`TaskNode::status`].
///
/// It prints as, for example, `backing off (failed 3 times, retry in 4 s), 2 restarts, last fault:
/// missed its heartbeat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// What its task is doing.
    pub state: State,
    /// `None` if it is running and ready, or is about to be.
    pub reason: Option<Reason>,
    /// How often its restart policy or its pool has run it again since boot. Stops at `u16::MAX`.
    pub restarts: u16,
    /// Its most recent fault, however long ago.
    pub last_fault: Option<Cause>,
}

impl Status {
    fn sentences(&self) -> [Sentence; 8] {
        let mut all = [Sentence::EMPTY; 8];
        all[0] = self.state.as_str().into();
        if let Some(reason) = self.reason {
            [all[2], all[3]] = reason.sentences();
            (all[1], all[4]) = (" (".into(), ")".into());
        }
        if self.restarts != 0 {
            let unit = if self.restarts == 1 {
                " restart"
            } else {
                " restarts"
            };
            all[5] = Sentence::new(", ", Word::Number(self.restarts.into()), unit);
        }
        if let Some(cause) = self
            .last_fault
            .filter(|&cause| self.reason != Some(Reason::Fault(cause)))
        {
            (all[6], all[7]) = (", last fault: ".into(), cause.sentence());
        }
        all
    }
}

/// A transition or a fault, as given to the graph's `on_event:`.
///
/// The hook runs in the reconciler, so it should be short. It may read any node's status and make
/// any call that is not `async`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// The node concerned.
    pub node: &'static TaskNode,
    /// The state that it has entered or, with a fault, is in.
    pub state: State,
    /// Set if this event is a fault rather than a transition.
    pub fault: Option<Cause>,
}

describe!(State, |state| [state.as_str().into()]);
describe!(Reason, |reason| reason.sentences());
describe!(Status, |status| status.sentences());
describe!(Event, |event| [
    Sentence::new("", Word::Text(event.node.name), ": "),
    event
        .fault
        .map_or(event.state.as_str().into(), Cause::sentence),
]);

impl Plan {
    /// Reads without the lock, so the parts may be from slightly different moments.
    pub(crate) fn status(&self, node: &TaskNode, now: impl FnOnce() -> Instant) -> Status {
        let phase = node.phase_as_reported();
        Status {
            state: State::of(phase),
            reason: self.reason(node, phase, now),
            restarts: self
                .recovery(node)
                .map_or(0, |recovery| recovery.restarts.get()),
            last_fault: match node.handle.link.acquire().report() {
                Report::Failed if node.phase() < Phase::Failing && node.phase().is_active() => {
                    Some(Cause::Error(node.handle.error_code.get()))
                }
                _ => node.last_fault(),
            },
        }
    }

    fn reason(
        &self,
        node: &TaskNode,
        phase: Phase,
        now: impl FnOnce() -> Instant,
    ) -> Option<Reason> {
        let exited = self
            .recovery(node)
            .is_some_and(|recovery| recovery.exited.get());
        let not_ready = node.flagged(Flags::NOT_READY).then_some(Reason::NotReady);
        match phase {
            Phase::Running | Phase::Lingering => not_ready,
            Phase::Starting
                if node.handle.link.get() == Link::new(Order::Resume, Report::Acked) =>
            {
                Some(Reason::NotParked)
            }
            Phase::Starting => {
                let position = node.unprovided(Traits::ANY);
                let slot = position.map(|position| node.wiring().provides[position].name);
                slot.map(Reason::Providing).or(not_ready)
            }
            Phase::Finished | Phase::BowedOut | Phase::Bowing => Some(Reason::Finished),
            Phase::Failing if node.phase() != phase => {
                Some(Reason::Fault(Cause::Error(node.handle.error_code.get())))
            }
            Phase::Failing | Phase::Discarding if exited => Some(Reason::Finished),
            Phase::Failing | Phase::Discarding | Phase::Failed | Phase::Stuck => {
                node.last_fault().map(Reason::Fault)
            }
            Phase::Backoff => self.retry(node, now()),
            Phase::Waiting => Some(node.awaited_gate()),
            Phase::Stopped | Phase::Paused | Phase::Stopping => self.why_down(node, phase),
        }
    }

    fn retry(&self, node: &TaskNode, now: Instant) -> Option<Reason> {
        let recovery = self.recovery(node)?;
        let clock = self.extras().clock;
        let units = match node.signals(Signals::TIMED) {
            true => Clock::remaining(node.handle.deadline.get(), clock.units_at(now) as u32),
            false => recovery.delay(node.spec.clauses),
        };
        let retry_in = Duration::from_ticks(clock.ticks(units.into()));
        Some(Reason::Retrying {
            failures: recovery.streak.get(),
            retry_in,
        })
    }

    fn why_down(&self, node: &TaskNode, phase: Phase) -> Option<Reason> {
        let side = |id: u8| {
            self.extras()
                .sides
                .get(usize::from(id))
                .map(|side| side.outlook.get())
        };
        let any = |ids: &[u8], outlook: Outlook| {
            ids.iter()
                .copied()
                .find(|&id| side(id).is_some_and(|side| side.contains(outlook)))
        };
        let needed = node.wish() == Wish::ON
            || node.is_leased()
            || !node.is(Traits::SPARE) && any(node.spec.dependents(), Outlook::DEMANDS).is_some();
        Some(match node.wish() {
            _ if node.is_aloof() => Reason::Detached,
            _ if self.is_disabled(node) => {
                let crash = self.extras().crash;
                let resets = crash.and_then(|crash| crash.quarantined(self.leader(node)));
                resets.map_or(Reason::Disabled, Reason::CausedResets)
            }
            Wish::ASLEEP | Wish::AT_WAKE => Reason::Asleep,
            Wish::STOPPED => Reason::StoppedOnRequest,
            _ if !needed => Reason::NotNeeded,
            _ => {
                let followed =
                    || any(node.wiring().follows, Outlook::PENDING).map(|id| self.node(id));
                match self.missing_dependency(node).or_else(followed) {
                    Some(awaited) => Reason::WaitingFor(awaited),
                    None if phase == Phase::Stopping => Reason::Restarting,
                    // A lease starts nothing during a sleep.
                    None if node.is_leased() && self.shared.goal.get() == Goal::ASLEEP => {
                        Reason::Asleep
                    }
                    None => return None,
                }
            }
        })
    }
}

impl TaskNode {
    /// The phase, brought up to date with a report that the reconciler has not seen yet.
    pub(crate) fn phase_as_reported(&self) -> Phase {
        let phase = self.phase();
        let link = self.handle.link.acquire();
        if phase == Phase::Paused && !link.is_alive() {
            return Phase::Stopped;
        }
        if !(Phase::Starting..=Phase::Lingering).contains(&phase) || link.order() != Order::Run {
            return phase;
        }
        match link.report() {
            Report::Failed => Phase::Failing,
            Report::Finished | Report::BowedOut => Phase::Finished,
            Report::Acked | Report::Parked if self.is(Traits::TETHERED | Traits::PAUSE) => {
                Phase::BowedOut
            }
            Report::Acked | Report::Parked => Phase::Bowing,
            _ => phase,
        }
    }

    fn awaited_gate(&self) -> Reason {
        let gates = self.wiring().gates;
        match SlotPlan::first_empty(gates).map(|position| gates[position]) {
            Some(SlotPlan {
                name,
                executor: Some(_),
                ..
            }) => Reason::ExecutorMissing(name),
            Some(SlotPlan { name, .. }) => Reason::SlotEmpty(name),
            None => Reason::StorageBusy,
        }
    }
}
