//! What the engine knows about a node: what is wanted, what it is doing, and what it tells others.

use crate::TaskNode;
use crate::cell::{packed_enum, packed_flags};
use crate::handle::Flags;
use crate::plan::{SlotPlan, Traits};

packed_enum! {
    /// What a node is doing. The order matters to the range tests below.
    pub(crate) enum Phase {
        Stopped,
        Paused,
        /// Waiting to be restarted.
        Backoff,
        Failed,
        Finished,
        /// Acknowledged unasked, and gone.
        BowedOut,
        /// Wanted, but a slot is empty or the task's storage is busy.
        Waiting,
        Starting,
        Running,
        /// Running, with nobody needing it any more.
        Lingering,
        /// Acknowledged unasked, and not gone yet.
        Bowing,
        /// Failed, with dependents still up.
        Failing,
        /// Failed, and being dropped.
        Discarding,
        Stopping,
        /// Did not stop in time, and cannot be dropped.
        Stuck,
    }
}

impl Phase {
    /// No run, or a paused one, and nothing left in its slots for dependents to rely on.
    #[inline(always)]
    pub(crate) fn is_down(self) -> bool {
        self <= Self::Failed
    }

    #[inline(always)]
    pub(crate) fn is_finished(self) -> bool {
        matches!(self, Self::Finished | Self::BowedOut)
    }

    /// It has a run that may use its dependencies.
    #[inline(always)]
    pub(crate) fn is_active(self) -> bool {
        self >= Self::Starting
    }

    #[inline(always)]
    pub(crate) fn is_running(self) -> bool {
        matches!(self, Self::Running | Self::Lingering)
    }

    /// It will not come up without a restart or a call.
    #[inline(always)]
    pub(crate) fn is_faulty(self) -> bool {
        matches!(
            self,
            Self::Backoff | Self::Failed | Self::Failing | Self::Discarding | Self::Stuck
        )
    }
}

/// What calls have asked of a node. From `IDLE` on, it may run.
///
/// Bit 3 says so, and bit 2 that it is spared, which is all that most visits need to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Wish(u8);

impl Wish {
    /// Torn down, or never brought up.
    pub(crate) const ASLEEP: Self = Self(0);
    /// Activated while asleep.
    pub(crate) const AT_WAKE: Self = Self(1);
    /// By `stop_node`.
    pub(crate) const STOPPED: Self = Self(2);
    /// It called `teardown`, and is treated as detached.
    pub(crate) const SPARED: Self = Self(4);
    /// Spared, until its dependencies are up again.
    pub(crate) const REJOINING: Self = Self(5);
    /// Runs if a dependent or a lease needs it.
    pub(crate) const IDLE: Self = Self(8);
    /// A spare member that its pool may start.
    pub(crate) const STANDBY: Self = Self(9);
    pub(crate) const ON: Self = Self(10);
    /// Activated while asleep, after `start_node` on a dependent had let it run if needed.
    pub(crate) const IDLE_UNTIL_WAKE: Self = Self(11);

    #[inline(always)]
    pub(super) const fn bits(self) -> u8 {
        self.0
    }

    #[inline(always)]
    pub(crate) fn allows_running(self) -> bool {
        self >= Self::IDLE
    }

    #[inline(always)]
    pub(crate) fn is_spared(self) -> bool {
        self.0 & Self::SPARED.0 != 0
    }

    /// Whether the next bring-up makes it `ON`, whatever its mode.
    #[inline(always)]
    pub(crate) fn is_on_at_wake(self, graph: u32) -> bool {
        self == Self::AT_WAKE || Traits::ON_DEMAND.any_in(graph) && self == Self::IDLE_UNTIL_WAKE
    }

    #[inline(always)]
    pub(crate) fn is_asleep(self) -> bool {
        self <= Self::AT_WAKE
    }
}

packed_flags! {
    /// A node's [`Wish`], and the engine's notes on it.
    pub(crate) struct Intent {
        const WISH = 15;
        /// A call answers for its failure: one that wants it started, or a teardown.
        const ASKED = 1 << 4;
        /// It has run, so it may be why one of its slots is empty.
        const HAS_RUN = 1 << 5;
        /// It is stuck, and no call has been told.
        const UNCLAIMED = 1 << 6;
        /// It is paused, and holds a value from a provider that is stopping.
        const EVICTED = 1 << 7;
        /// It got stuck while bowing out. No `Pause` node does, so the bit serves twice.
        const BOWING = 1 << 7;
    }
}

impl Intent {
    #[inline(always)]
    pub(crate) fn wish(self) -> Wish {
        Wish(self.bits() & Self::WISH.bits())
    }

    #[inline(always)]
    pub(crate) fn with_wish(self, wish: Wish) -> Self {
        self.difference(Self::WISH) | Self::from_bits_retain(wish.0)
    }
}

packed_flags! {
    /// What a node's last visit concluded. Its neighbours and the graph count the first four.
    pub(crate) struct Signals {
        /// Dependents may run.
        const UP = 1;
        /// Dependencies may not stop.
        const HOLDS = 1 << 1;
        /// It will change by itself, so calls wait for it.
        const TRANSIT = 1 << 2;
        /// Its deadline is set.
        const TIMED = 1 << 3;
        /// It passes signals straight through, so it is visited before any action.
        const TRANSPARENT = 1 << 4;
        /// Only a lease or its pool moves it, so a bring-up neither waits nor answers for it.
        const EXCUSED = 1 << 5;
        /// On a list of nodes to visit.
        const LISTED = 1 << 6;
        /// It has failed for good, or is stuck.
        const AT_FAULT = 1 << 7;
    }
}

packed_flags! {
    /// Further signals, in graphs with demand or `after:`. Neighbours read them rather than count.
    pub(crate) struct Outlook {
        /// To dependents: nothing bars it for good.
        const VIABLE = 1;
        /// To dependents and followers: it is up, or will be with nobody's help.
        const HOPEFUL = 1 << 1;
        /// To followers: hopeful, but not up yet.
        const PENDING = 1 << 2;
        /// To dependencies: it needs them started.
        const DEMANDS = 1 << 3;
        /// To the nodes that it follows or leases: it is going down, but is not down yet.
        const LEAVING = 1 << 4;
        /// On the list of nodes with an action due.
        const DUE = 1 << 5;
        /// To dependencies: its demand goes back to a call, not only to a lease.
        const INSISTS = 1 << 6;
    }
}

impl TaskNode {
    #[inline(always)]
    pub(crate) fn phase(&self) -> Phase {
        self.handle.phase.get()
    }

    #[inline(always)]
    pub(crate) fn wish(&self) -> Wish {
        self.handle.intent.get().wish()
    }

    #[inline(always)]
    pub(crate) fn set_wish(&self, wish: Wish) {
        self.handle
            .intent
            .set(self.handle.intent.get().with_wish(wish));
    }

    #[inline(always)]
    pub(crate) fn noted(&self, note: Intent) -> bool {
        self.handle.intent.get().intersects(note)
    }

    #[inline(always)]
    pub(crate) fn note(&self, note: Intent) {
        self.handle.intent.set(self.handle.intent.get() | note);
    }

    /// Clears a note, and returns whether it was set.
    #[inline(always)]
    pub(crate) fn take_note(&self, note: Intent) -> bool {
        let intent = self.handle.intent.get();
        self.handle.intent.set(intent.difference(note));
        intent.intersects(note)
    }

    #[inline(always)]
    pub(crate) fn signals(&self, signal: Signals) -> bool {
        self.handle.signals.get().intersects(signal)
    }

    /// Whether any of `flags` is set.
    #[inline(always)]
    pub(crate) fn flagged(&self, flags: Flags) -> bool {
        self.handle.flags.get().intersects(flags)
    }

    #[inline(always)]
    pub(crate) fn flag(&self, flags: Flags) {
        self.handle.flags.modify(Flags::empty(), flags);
    }

    #[inline(always)]
    pub(crate) fn unflag(&self, flags: Flags) {
        self.handle.flags.modify(flags, Flags::empty());
    }

    /// Detached, or spared by a teardown.
    #[inline]
    pub(crate) fn is_aloof(&self) -> bool {
        self.flagged(Flags::DETACHED) || self.wish().is_spared()
    }

    /// Whether it is running and ready, or finished.
    #[inline]
    pub(crate) fn has_come_up(&self) -> bool {
        let phase = self.phase();
        phase.is_finished()
            || phase == Phase::Bowing
            || phase.is_running() && !self.flagged(Flags::NOT_READY)
    }

    /// Whether its worker has yet to say that it is ready, or to fill a slot.
    #[inline(always)]
    pub(crate) fn owes_readiness(&self, graph: u32) -> bool {
        self.is_in(graph, Traits::REPORTS_READY) && self.flagged(Flags::NOT_READY)
            || self.unprovided(graph).is_some()
    }

    /// The position of the first slot that it provides and has not filled.
    #[inline(always)]
    pub(crate) fn unprovided(&self, graph: u32) -> Option<usize> {
        let wiring = Traits::OWNS_SLOTS
            .any_in(graph)
            .then_some(self.spec.clauses.wiring)??;
        SlotPlan::first_empty(wiring.provides)
    }

    /// The wish of a node that a bring-up reaches, when nothing has singled it out.
    #[inline(always)]
    pub(crate) fn wish_when_awake(&self, graph: u32) -> Wish {
        match (
            self.is_in(graph, Traits::ON_DEMAND),
            self.is_in(graph, Traits::SPARE),
        ) {
            (false, _) => Wish::ON,
            (true, true) => Wish::STANDBY,
            (true, false) => Wish::IDLE,
        }
    }
}
