//! What a node keeps in RAM.

use embassy_executor::raw::TaskRef;

use crate::cell::{Byte, Guarded, Word, packed_flags};
use crate::engine::{Intent, Phase, Signals};
use crate::fault::FaultCode;
use crate::link::Link;

packed_flags! {
    /// What anyone may say about a node, at any time, in a critical section.
    pub(crate) struct Flags {
        /// The node's disabled flag differs from its declaration. A pool uses its first member's.
        const TOGGLED = 1 << 3;
        const DETACHED = 1 << 2;
        /// The present run must end, whatever is wanted afterwards.
        const RERUN = 1 << 1;
        const NOT_READY = 1 << 4;
        const BUSY = 1;
        /// In the reconciler's inbox.
        const QUEUED = 1 << 5;
        /// Some other task waits for the node's next transition.
        const WATCHED = 1 << 6;
        /// A pool member has taken its share of its pool's task storage.
        const SPAWNED = 1 << 7;
    }
}

/// The mutable half of a [`TaskNode`](crate::TaskNode), which is itself constant.
///
/// It starts as all zeroes, so it costs no flash. Everything in it is reached through the node.
#[repr(C)]
pub struct TaskHandle {
    // Written in critical sections.
    pub(crate) link: Byte<Link>,
    pub(crate) flags: Byte<Flags>,
    pub(crate) next_in_inbox: Byte,
    /// Written by the shell alone, before it reports a failure.
    pub(crate) error_code: Byte,

    // Written under the engine's lock.
    pub(crate) phase: Byte<Phase>,
    pub(crate) intent: Byte<Intent>,
    pub(crate) signals: Byte<Signals>,
    pub(crate) next_to_visit: Byte,
    /// How many dependencies signal `UP`.
    pub(crate) dependencies_up: Byte,
    /// How many dependents signal `HOLDS`.
    pub(crate) holders: Byte,
    pub(crate) fault: Byte<FaultCode>,
    /// Counts the times that the node came down, so that a waiter cannot miss a quick cycle.
    pub(crate) cycle: Byte,
    /// In the graph's clock units; meaningful while the node signals `TIMED`.
    pub(crate) deadline: Word,

    /// The shell's task, from its first poll.
    pub(crate) shell: Guarded<TaskRef>,
    #[cfg(feature = "control")]
    pub(crate) tickets: crate::control::Tickets,
    #[cfg(feature = "trace")]
    pub(crate) trace: crate::trace::NodeTrace,
}

impl TaskHandle {
    #[doc(hidden)]
    pub const fn new() -> Self {
        Self {
            link: Byte::new(),
            flags: Byte::new(),
            next_in_inbox: Byte::new(),
            error_code: Byte::new(),
            phase: Byte::new(),
            intent: Byte::new(),
            signals: Byte::new(),
            next_to_visit: Byte::new(),
            dependencies_up: Byte::new(),
            holders: Byte::new(),
            fault: Byte::new(),
            cycle: Byte::new(),
            deadline: Word::new(),
            shell: Guarded::new(),
            #[cfg(feature = "control")]
            tickets: crate::control::Tickets::new(),
            #[cfg(feature = "trace")]
            trace: crate::trace::NodeTrace::new(),
        }
    }
}
