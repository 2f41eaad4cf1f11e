//! RAM that a node has only if it declares the clause that needs it.
#![expect(
    clippy::new_without_default,
    reason = "only generated statics make these"
)]

use crate::cell::{Byte, Half, Word};
use crate::engine::Outlook;
use crate::seat::Seat;
use crate::slot::SlotState;

/// For a node with no shell.
pub struct Tether {
    /// Where its task waits for orders.
    pub(crate) seat: Seat,
    /// 0 if unknown.
    pub(crate) task_id: Word,
    /// How often spawning it has found the storage busy.
    pub(crate) refusals: Byte,
}

impl Tether {
    pub const fn new() -> Self {
        Self {
            seat: Seat::new(),
            task_id: Word::new(),
            refusals: Byte::new(),
        }
    }
}

/// For a node that restarts, and for a pool member.
pub struct Recovery {
    /// When the run came up, in 48 bits of clock units: a run may outlast 32.
    up_at_low: Word,
    up_at_high: Half,
    pub(crate) restarts: Half,
    /// Restarts since the last stable run.
    pub(crate) streak: Half,
    /// The last run ended by returning, not by a failure.
    pub(crate) exited: Byte<bool>,
}

impl Recovery {
    pub const fn new() -> Self {
        Self {
            up_at_low: Word::new(),
            up_at_high: Half::new(),
            restarts: Half::new(),
            streak: Half::new(),
            exited: Byte::new(),
        }
    }

    /// The back-off that follows the latest failure.
    pub(crate) fn delay(&self, clauses: &super::Clauses) -> u32 {
        let doublings = u32::from(self.streak.get().saturating_sub(1));
        if doublings >= clauses.first_backoff.leading_zeros() {
            return clauses.longest_backoff;
        }
        (clauses.first_backoff << doublings).min(clauses.longest_backoff)
    }

    pub(crate) fn came_up(&self, now: u64) {
        self.up_at_low.set(now as u32);
        self.up_at_high.set((now >> 32) as u16);
    }

    pub(crate) fn uptime(&self, now: u64) -> u64 {
        let up_at = u64::from(self.up_at_high.get()) << 32 | u64::from(self.up_at_low.get());
        now.wrapping_sub(up_at) & ((1 << 48) - 1)
    }
}

/// For a node with a watchdog.
pub struct Heartbeat {
    /// In clock units.
    pub(crate) last_beat: Word,
    /// How many waits that may be endless are in progress. Written in critical sections.
    pub(crate) endless_waits: Half,
    /// A beat that has no time yet.
    pub(crate) beaten: Byte<bool>,
    /// The reconciler has dropped the deadline for such a wait, and must be told when it ends.
    pub(crate) suspended: Byte<bool>,
}

impl Heartbeat {
    pub const fn new() -> Self {
        Self {
            last_beat: Word::new(),
            endless_waits: Half::new(),
            beaten: Byte::new(),
            suspended: Byte::new(),
        }
    }

    /// When the next beat must have come.
    pub(crate) fn due(&self, clauses: &super::Clauses) -> u32 {
        self.last_beat.get().wrapping_add(clauses.watchdog)
    }

    pub(crate) fn stamp(&self, now: u32) {
        // In this order, whoever looks in between still sees the beat.
        self.last_beat.set(now);
        self.beaten.publish(false);
    }
}

/// For an `OnDemand` node that is in no pool.
pub struct Leases<Holders: ?Sized = [HolderBits]> {
    /// Written in critical sections.
    pub(crate) count: Word,
    /// In clock units, while the node lingers.
    pub(crate) linger_end: Word,
    /// A bit for each node that has taken a lease since `count` was last 0.
    pub(crate) holders: Holders,
}

pub struct HolderBits(pub(crate) Word);

impl<const WORDS: usize> Leases<[HolderBits; WORDS]> {
    pub const fn new() -> Self {
        Self {
            count: Word::new(),
            linger_end: Word::new(),
            holders: [const { HolderBits(Word::new()) }; WORDS],
        }
    }
}

impl Leases {
    /// Returns the new count.
    pub(crate) fn change_count(&self, change: i32) -> u32 {
        critical_section::with(|_| {
            self.count.add(change);
            self.count.get()
        })
    }

    pub(crate) fn add_holder(&self, id: u8) {
        let bits = &self.holders[usize::from(id / 32)].0;
        bits.set(bits.get() | 1 << (id % 32));
    }

    pub(crate) fn is_held_by(&self, id: u8) -> bool {
        self.holders[usize::from(id / 32)].0.get() >> (id % 32) & 1 != 0
    }
}

/// Ties a value in a shared slot to the run that wrote it.
pub struct Claim {
    /// The slot's version when the present poll began.
    seen: Half,
    /// The version that this run wrote, or 0.
    written: Half,
}

impl Claim {
    pub const fn new() -> Self {
        Self {
            seen: Half::new(),
            written: Half::new(),
        }
    }

    pub(crate) fn before_poll(&self, slot: &SlotState) {
        self.seen.set(slot.version());
    }

    pub(crate) fn after_poll(&self, slot: &SlotState) {
        let version = slot.version();
        if version != self.seen.get() {
            self.written.set(version);
        }
    }

    pub(crate) fn holds(&self, slot: &SlotState) -> bool {
        slot.is_filled() && self.written.get() == slot.version()
    }
}

/// For every node of a graph with demand or `after:`.
pub struct Side {
    pub(crate) outlook: Byte<Outlook>,
    pub(crate) next_to_act: Byte,
}

impl Side {
    pub const fn new() -> Self {
        Self {
            outlook: Byte::new(),
            next_to_act: Byte::new(),
        }
    }
}
