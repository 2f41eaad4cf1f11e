//! What a graph keeps in RAM besides its nodes, and the inbox through which it hears of them.

use embassy_executor::raw::TaskRef;

use crate::TaskNode;
use crate::cell::{Byte, Guarded, Half, Word, packed_flags, packed_newtype};
use crate::handle::Flags;
use crate::seat::Seat;
use crate::wake::wake;

packed_flags! {
    /// Written in critical sections.
    pub(crate) struct GraphFlags {
        /// A call or the reconciler has the engine.
        const LOCKED = 1;
        /// A call found it locked, and waits.
        const CALL_CONTENDS = 1 << 1;
        const RECONCILER_CONTENDS = 1 << 7;
        /// The reconciler has been spawned.
        const ATTACHED = 1 << 2;
        /// `resume_pausable` cannot wait for the lock, so it leaves this for the next holder.
        const RESUME_PAUSABLE = 1 << 3;
        /// A waiting call cares about single nodes, not only about the graph settling.
        const EAGER_CALL = 1 << 4;
        /// The hardware watchdog's feeder waits for the reconciler to clear this.
        const PROBED = 1 << 5;
        const FATAL = 1 << 6;
    }
}

packed_flags! {
    /// Hints that spare the engine a search of the whole graph.
    pub(crate) struct GraphNotes {
        /// A stop has overrun, and perhaps no call has taken the fault.
        const OVERRUN = 1;
        /// Some node has bowed out since the last teardown.
        const BOWED_OUT = 1 << 1;
        /// A teardown has left a leased node up until its holder is down.
        const LEASED_NODE_WAITS = 1 << 2;
        /// A profile has been entered since the last teardown, so any node may be up by demand alone.
        const PROFILED = 1 << 3;
        /// Some node may be noted as `ASKED`.
        const ASKED = 1 << 4;
    }
}

/// What the newest call aimed at the whole graph asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Goal(u8);

impl Goal {
    pub(crate) const ASLEEP: Self = Self(0);
    pub(crate) const AWAKE: Self = Self(1);

    #[inline(always)]
    pub(crate) fn is_profile(self) -> bool {
        self.0 >= Self::profile(0).0
    }

    pub(crate) const fn profile(index: u8) -> Self {
        Self(2 + index)
    }
}

packed_newtype!(Goal);

/// A stack of ids, linked through a byte in each node. The last node links to itself.
#[repr(transparent)]
pub(crate) struct Stack(Half);

impl Stack {
    pub(crate) const fn new() -> Self {
        Self(Half::new())
    }

    #[inline(always)]
    pub(crate) fn top(&self) -> Option<u8> {
        self.0.get().checked_sub(1).map(|id| id as u8)
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.get() == 0
    }

    #[inline(always)]
    pub(crate) fn clear(&self) {
        self.0.set(0);
    }

    /// Returns whether it was empty.
    #[inline(always)]
    pub(crate) fn push(&self, id: u8, next: &Byte) -> bool {
        let top = self.top();
        next.set(top.unwrap_or(id));
        self.0.set(u16::from(id) + 1);
        top.is_none()
    }

    /// Removes `id`, which is the top.
    #[inline(always)]
    pub(crate) fn pop(&self, id: u8, next: &Byte) {
        let next = next.get();
        self.0.set(if next == id { 0 } else { u16::from(next) + 1 });
    }
}

/// A graph's own state. It starts as all zeroes.
#[repr(C)]
pub struct Shared {
    pub(crate) flags: Byte<GraphFlags>,

    // Written under the engine's lock.
    pub(crate) goal: Byte<Goal>,
    pub(crate) notes: Byte<GraphNotes>,
    /// How many nodes signal both `TRANSIT` and `EXCUSED`.
    pub(crate) excused_in_transit: Byte,
    /// Nodes to visit before any action is taken.
    pub(crate) urgent: Stack,
    pub(crate) ordinary: Stack,
    /// How many nodes signal `TRANSIT`.
    pub(crate) in_transit: Half,
    /// How many nodes signal `TIMED`.
    pub(crate) timed: Half,
    /// No timed node is due before this.
    pub(crate) next_deadline: Word,

    // Written in critical sections.
    /// Nodes that have news for the reconciler's next poll.
    pub(crate) inbox: Stack,
    /// How many calls are waiting.
    pub(crate) calls: Half,
    pub(crate) reconciler: Guarded<TaskRef>,
    /// Where calls wait.
    pub(crate) callers: Seat,
    #[cfg(feature = "control")]
    pub(crate) requests: crate::control::GraphRequests,
    #[cfg(feature = "trace")]
    pub(crate) trace: crate::trace::GraphTrace,
}

impl Shared {
    #[expect(
        clippy::new_without_default,
        reason = "only generated statics make one"
    )]
    pub const fn new() -> Self {
        Self {
            flags: Byte::new(),
            goal: Byte::new(),
            notes: Byte::new(),
            urgent: Stack::new(),
            ordinary: Stack::new(),
            in_transit: Half::new(),
            excused_in_transit: Byte::new(),
            timed: Half::new(),
            next_deadline: Word::new(),
            inbox: Stack::new(),
            calls: Half::new(),
            reconciler: Guarded::new(),
            callers: Seat::new(),
            #[cfg(feature = "control")]
            requests: crate::control::GraphRequests::new(),
            #[cfg(feature = "trace")]
            trace: crate::trace::GraphTrace::new(),
        }
    }

    /// Has the node visited in the reconciler's next poll, and returns whether that has yet to be
    /// woken. Call this in a critical section.
    #[inline(always)]
    pub(crate) fn enqueue(&self, node: &TaskNode) -> bool {
        let handle = node.handle;
        let flags = handle.flags.get();
        if flags.contains(Flags::QUEUED) {
            return false;
        }
        handle.flags.set(flags | Flags::QUEUED);
        self.inbox.push(node.id, &handle.next_in_inbox)
    }

    #[inline(always)]
    pub(crate) fn wake_reconciler(&self) {
        wake(&self.reconciler);
    }

    /// Changes the number of waiting calls, and returns it.
    #[inline(always)]
    pub(crate) fn count_calls(&self, change: i16) -> u16 {
        critical_section::with(|_| {
            let calls = self.calls.get().wrapping_add_signed(change);
            self.calls.set(calls);
            calls
        })
    }

    #[inline(always)]
    pub(crate) fn note(&self, note: GraphNotes) {
        self.notes.set(self.notes.get() | note);
    }

    /// Clears a note, and returns whether it was set.
    #[inline(always)]
    pub(crate) fn take_note(&self, note: GraphNotes) -> bool {
        let notes = self.notes.get();
        self.notes.set(notes.difference(note));
        notes.intersects(note)
    }

    /// Whether nothing moves that a call on the whole graph waits for.
    #[inline(always)]
    pub(crate) fn is_settled(&self) -> bool {
        self.in_transit.get() == u16::from(self.excused_in_transit.get())
    }

    /// Whether the nodes' signals do not yet reflect what calls have asked.
    #[inline(always)]
    pub(crate) fn has_work(&self) -> bool {
        !(self.urgent.is_empty() && self.ordinary.is_empty())
    }

    /// Whether the nodes' signals reflect all that calls have asked and tasks have reported.
    #[inline(always)]
    pub(crate) fn has_fresh_signals(&self) -> bool {
        !self.has_work() && self.inbox.is_empty()
    }
}
