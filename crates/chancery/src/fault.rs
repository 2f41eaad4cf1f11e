//! What went wrong, and with which node.

use core::fmt;

use crate::TaskNode;
use crate::cell::packed_newtype;
use crate::engine::Blame;
use crate::plan::{Plan, SlotPlan};
use crate::text::{Sentence, Word, describe};

/// A failure, or a call that could not do what it was asked.
///
/// ```
/// # use chancery::{Cause, Supervisor, TaskNode, supervisor_graph};
/// # pub struct Uart;
/// # async fn modem(node: &'static TaskNode, _: &mut Uart) { node.wait_shutdown().await }
/// supervisor_graph! { node MODEM = Terminate, task: modem, resources: [UART: Uart]; }
///
/// # fn main() { chancery_sim::run(async |sim| { let spawner = sim.spawner();
/// let fault = Supervisor::new(&GRAPH).try_start(spawner).await.unwrap_err();
/// assert_eq!(fault.cause, Cause::SlotEmpty("uart"));
/// assert_eq!(fault.to_string(), "modem: slot uart is empty");
/// # }) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The node concerned. For a call on the whole graph that was overtaken, some node of it.
    pub node: &'static TaskNode,
    /// What happened to it.
    pub cause: Cause,
}

/// The kind of a [`Fault`]. Slots and executors are named in lower case, like nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The worker returned `Err`. See [`ErrorCode`](crate::ErrorCode) for the number.
    Error(u8),
    /// The worker did not call [`beat`](TaskNode::beat) within its `watchdog:`.
    MissedBeat,
    /// It was not up within its `start_timeout:`.
    StartTimeout,
    /// It was not down within its `ack_timeout:`.
    AckTimeout,
    /// One of its resources was not provided within its `slot_timeout:`.
    SlotEmpty(&'static str),
    /// Its executor's slot was not set within its `slot_timeout:`.
    ExecutorMissing(&'static str),
    /// It timed out or returned without filling this slot of its `provides:`.
    NotProvided(&'static str),
    /// Spawning its task kept failing, because the task's storage was in use.
    StorageBusy,
    /// It returned, where it was meant to keep running.
    Exited,
    /// It needs this node, perhaps through others, and that one is not coming up.
    DependencyDown(&'static TaskNode),
    /// It is running, but has called [`clear_ready`](TaskNode::clear_ready).
    NotReady,
    /// It cannot move until a node that is stuck does.
    Held,
    /// It is disabled.
    Disabled,
    /// The graph is torn down, or was never brought up.
    Asleep,
    /// It was stopped by [`stop_node`](crate::Supervisor::stop_node).
    Stopped,
    /// It is detached and not running, and no lease starts it.
    Detached,
    /// It is a pool member, or a node that the profile leaves out, and no lease starts it.
    NotOnDemand,
    /// A newer call asked for something else. Never fatal.
    Overtaken,
    /// The call came from this node, which has been asked to stop. What the call asked for still
    /// happens. Never fatal.
    CallerStopping,
    /// The call came from this node, which is not up yet and which the call would wait for. What
    /// the call asked for still happens. Never fatal.
    CallerStarting,
}

impl Cause {
    pub(crate) fn sentence(self) -> Sentence {
        use Word::{Number, Text};
        let (before, word, after) = match self {
            Self::Error(code) => ("returned error ", Number(code.into()), ""),
            Self::SlotEmpty(slot) => ("slot ", Text(slot), " is empty"),
            Self::ExecutorMissing(executor) => ("executor ", Text(executor), " is not set"),
            Self::NotProvided(slot) => ("did not provide slot ", Text(slot), ""),
            Self::DependencyDown(node) => ("dependency ", Text(node.name), " is down"),
            Self::MissedBeat => return "missed its heartbeat".into(),
            Self::StartTimeout => return "did not come up in time".into(),
            Self::AckTimeout => return "did not stop in time".into(),
            Self::StorageBusy => return "task storage is busy".into(),
            Self::Exited => return "exited".into(),
            Self::NotReady => return "not ready".into(),
            Self::Held => return "held by a stuck node".into(),
            Self::Disabled => return "disabled".into(),
            Self::Asleep => return "torn down".into(),
            Self::Stopped => return "stopped on request".into(),
            Self::Detached => return "detached".into(),
            Self::NotOnDemand => return "not started on demand".into(),
            Self::Overtaken => return "overtaken by a newer call".into(),
            Self::CallerStarting => return "not up yet during its own call".into(),
            Self::CallerStopping => return "asked to stop during its own call".into(),
        };
        Sentence::new(before, word, after)
    }
}

describe!(Cause, |cause| [cause.sentence()]);
describe!(Fault, |fault| [
    Sentence::new("", Word::Text(fault.node.name), ": "),
    fault.cause.sentence()
]);

impl core::error::Error for Fault {}

/// A [`Cause`] in one byte, to be read together with its node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FaultCode(u8);

impl FaultCode {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ERROR: Self = Self(1);
    pub(crate) const WATCHDOG: Self = Self(2);
    pub(crate) const START_TIMEOUT: Self = Self(3);
    pub(crate) const ACK_TIMEOUT: Self = Self(4);
    pub(crate) const STORAGE_BUSY: Self = Self(5);
    pub(crate) const EXITED: Self = Self(6);
    pub(crate) const DEPENDENCY: Self = Self(7);
    pub(crate) const NOT_READY: Self = Self(8);
    pub(crate) const HELD: Self = Self(9);
    pub(crate) const DISABLED: Self = Self(10);
    pub(crate) const ASLEEP: Self = Self(11);
    pub(crate) const STOPPED: Self = Self(12);
    pub(crate) const OVERTAKEN: Self = Self(13);
    pub(crate) const CALLER_STOPPING: Self = Self(14);
    pub(crate) const CALLER_STARTING: Self = Self(15);
    pub(crate) const DETACHED: Self = Self(16);
    pub(crate) const NOT_ON_DEMAND: Self = Self(17);

    // The macro allows a node 64 resources and 64 provided slots, so the position fits.
    const EMPTY_GATE: u8 = 64;
    const UNPROVIDED: u8 = 192;

    pub(crate) fn empty_gate(position: usize) -> Self {
        Self(Self::EMPTY_GATE + position as u8)
    }

    pub(crate) fn unprovided(position: usize) -> Self {
        Self(Self::UNPROVIDED + position as u8)
    }

    pub(crate) fn or(self, other: Self) -> Self {
        if self == Self::NONE { other } else { self }
    }

    /// Whether the call merely gave way, which the plain form of a call does not report.
    #[inline(always)]
    pub(crate) fn is_benign(self) -> bool {
        matches!(
            self,
            Self::OVERTAKEN | Self::CALLER_STOPPING | Self::CALLER_STARTING
        )
    }

    pub(crate) fn cause(self, node: &TaskNode, error_code: u8) -> Option<Cause> {
        let slot = |slots: &[&'static SlotPlan], first: u8| {
            slots.get(usize::from(self.0 - first)).copied()
        };
        Some(match self {
            Self::ERROR => Cause::Error(error_code),
            Self::WATCHDOG => Cause::MissedBeat,
            Self::START_TIMEOUT => Cause::StartTimeout,
            Self::ACK_TIMEOUT => Cause::AckTimeout,
            Self::STORAGE_BUSY => Cause::StorageBusy,
            Self::EXITED => Cause::Exited,
            Self::NOT_READY => Cause::NotReady,
            Self::HELD => Cause::Held,
            Self::DISABLED => Cause::Disabled,
            Self::ASLEEP => Cause::Asleep,
            Self::STOPPED => Cause::Stopped,
            Self::DETACHED => Cause::Detached,
            Self::NOT_ON_DEMAND => Cause::NotOnDemand,
            Self::OVERTAKEN => Cause::Overtaken,
            Self::CALLER_STOPPING => Cause::CallerStopping,
            Self::CALLER_STARTING => Cause::CallerStarting,
            Self(Self::UNPROVIDED..) => {
                Cause::NotProvided(slot(node.wiring().provides, Self::UNPROVIDED)?.name)
            }
            Self(Self::EMPTY_GATE..) => match slot(node.wiring().gates, Self::EMPTY_GATE)? {
                SlotPlan {
                    name,
                    executor: Some(_),
                    ..
                } => Cause::ExecutorMissing(name),
                SlotPlan { name, .. } => Cause::SlotEmpty(name),
            },
            _ => return None,
        })
    }
}

packed_newtype!(FaultCode);

impl fmt::Debug for FaultCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, formatter)
    }
}

impl TaskNode {
    pub(crate) fn last_fault(&self) -> Option<Cause> {
        self.handle
            .fault
            .acquire()
            .cause(self, self.handle.error_code.get())
    }
}

impl Plan {
    pub(crate) fn fault(&self, blame: Blame) -> Fault {
        let node = self.node(blame.id);
        let cause = blame.code.cause(node, node.handle.error_code.get());
        let cause = cause.unwrap_or_else(|| Cause::DependencyDown(self.node(blame.dependency)));
        Fault {
            node: self.node(blame.id),
            cause,
        }
    }
}

/// A fault that is worked out only if it is printed, so that firmware whose panic handler prints
/// nothing carries none of that code.
pub(crate) struct LazyFault(pub(crate) &'static Plan, pub(crate) Blame);

impl fmt::Display for LazyFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0.fault(self.1), formatter)
    }
}
