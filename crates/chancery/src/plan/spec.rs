//! What a node declares.

use embassy_executor::{SpawnError, Spawner};

use super::{Claim, Leases, Plan, Tether};
use crate::slot::SlotState;

bitflags::bitflags! {
    /// The low half describes a node. A graph's traits are those of all its nodes, and the rest.
    ///
    /// The reconciler and the shells take the graph's traits as a constant, so that a rule which no
    /// node can meet is not in the firmware.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
        const PAUSE = 1;
        /// Not wanted at bring-up: `OnDemand`, unless it is among a pool's first `min`.
        const ON_DEMAND = 1 << 1;
        /// Has no shell, so it acknowledges by hand and cannot be dropped.
        const TETHERED = 1 << 2;
        /// The application spawns it.
        const EXTERNAL = 1 << 3;
        const DISABLED = 1 << 4;
        const MEMBER = 1 << 5;
        /// A member beyond its pool's `min`, which dependents do not wait for.
        const SPARE = 1 << 6;
        const CANCEL = 1 << 7;
        const KILL = 1 << 8;
        const OPTIONAL = 1 << 9;
        const REPORTS_READY = 1 << 10;
        const RESTART = 1 << 11;
        const RESTART_ALWAYS = 1 << 12;
        /// Provides slots, or may claim some.
        const OWNS_SLOTS = 1 << 13;
        /// Needs an executor or resources.
        const GATED = 1 << 14;
        const WATCHDOG = 1 << 15;

        /// Some `OnDemand` node is in no pool.
        const LEASES = 1 << 16;
        const EVENTS = 1 << 17;
        const CRASH_RECORD = 1 << 18;
        /// Its longest duration needs a clock unit of several ticks.
        const COARSE_CLOCK = 1 << 19;
        /// Some worker returns a `Result`.
        const FALLIBLE = 1 << 20;
        const PROFILES = 1 << 21;
        /// Some node has an `after:`.
        const FOLLOWS = 1 << 22;
    }
}

impl Traits {
    /// For code that is not built for one graph.
    pub(crate) const ANY: u32 = u32::MAX;

    /// A node may run only because a dependent or a lease needs it.
    pub(crate) const DEMAND: Self = Self::LEASES.union(Self::PROFILES);

    /// Intent travels between nodes, so it must settle before the actions that rest on it.
    pub(crate) const TWO_PHASE: Self = Self::DEMAND.union(Self::FOLLOWS);

    /// Without any of these, every worker is polled by the reconciler's own executor, is up after
    /// that poll, and has no way to fail.
    pub(crate) const MAY_FAIL: Self = Self::FALLIBLE
        .union(Self::PAUSE)
        .union(Self::TETHERED)
        .union(Self::MEMBER)
        .union(Self::REPORTS_READY)
        .union(Self::RESTART)
        .union(Self::OWNS_SLOTS)
        .union(Self::GATED)
        .union(Self::WATCHDOG);

    /// Whether a graph needs the rules for failures. In firmware, a constant.
    #[inline(always)]
    pub(crate) fn may_fail(graph: u32) -> bool {
        #[cfg(feature = "test-hooks")]
        if crate::test_hooks::expects_failures() {
            return true;
        }
        Self::MAY_FAIL.any_in(graph)
    }

    /// [`Self::FALLIBLE`], if the worker that `build` calls returns a `Result`.
    pub const fn of_worker<F: Future<Output: crate::exit::Exit>>(
        _build: &impl Fn(&'static crate::TaskNode) -> F,
    ) -> u32 {
        if <F::Output as crate::exit::Exit>::FALLIBLE {
            Self::FALLIBLE.bits()
        } else {
            0
        }
    }

    /// The bits that a graph has because of its nodes and its clock.
    pub const fn of_graph(mut nodes: &[u32], clock: super::Clock) -> u32 {
        let mut bits = if clock.is_coarse() {
            Self::COARSE_CLOCK.bits()
        } else {
            0
        };
        while let [first, rest @ ..] = nodes {
            bits |= *first;
            nodes = rest;
        }
        bits
    }

    /// Whether the bits of a graph's traits include any of these.
    #[inline(always)]
    pub(crate) const fn any_in(self, graph: u32) -> bool {
        graph & self.bits() != 0
    }
}

/// What a node declares.
#[derive(Clone, Copy)]
pub struct Spec {
    /// The ids of its dependencies, then of its dependents.
    pub edges: &'static [u8],
    pub clauses: &'static Clauses,
    /// Spawns the shell or the task, given the default executor.
    pub spawn: fn(Spawner) -> Result<(), SpawnError>,
    /// The low half of [`Traits`].
    pub traits: u16,
    pub dependency_count: u8,
    /// Its place among the nodes that restart or have a watchdog.
    pub record: u8,
}

impl Spec {
    #[inline(always)]
    pub(crate) fn dependencies(&self) -> &'static [u8] {
        &self.edges[..self.dependency_count.into()]
    }

    #[inline(always)]
    pub(crate) fn dependents(&self) -> &'static [u8] {
        &self.edges[self.dependency_count.into()..]
    }
}

impl crate::TaskNode {
    /// Whether the node has any of `traits`.
    #[inline(always)]
    pub(crate) fn is(&self, traits: Traits) -> bool {
        u32::from(self.spec.traits) & traits.bits() != 0
    }

    /// [`Self::is`], folded to `false` where the graph's constant traits show that no node is.
    #[inline(always)]
    pub(crate) fn is_in(&self, graph: u32, traits: Traits) -> bool {
        traits.any_in(graph) && self.is(traits)
    }

    #[inline(always)]
    pub(crate) fn wiring(&self) -> &'static Wiring {
        self.spec.clauses.wiring.unwrap_or(&Wiring::NONE)
    }

    /// The ids in its `after:`, folded to none where the graph has no such clause.
    #[inline(always)]
    pub(crate) fn follows(&self, graph: u32) -> &'static [u8] {
        match Traits::FOLLOWS.any_in(graph) {
            true => self.wiring().follows,
            false => &[],
        }
    }

    /// [`Self::follows`] the other way.
    #[inline(always)]
    pub(crate) fn followers(&self, graph: u32) -> &'static [u8] {
        match Traits::FOLLOWS.any_in(graph) {
            true => self.wiring().followers,
            false => &[],
        }
    }

    #[inline(always)]
    pub(crate) fn tether(&self) -> Option<&'static Tether> {
        self.spec.clauses.wiring?.tether
    }

    #[inline(always)]
    pub(crate) fn leases(&self) -> Option<&'static Leases> {
        self.spec.clauses.wiring?.leases
    }
}

/// A node's settings, which nodes that declare the same share. Durations are in clock units.
pub struct Clauses {
    pub slot_timeout: u32,
    pub start_timeout: u32,
    pub ack_timeout: u32,
    pub watchdog: u32,
    pub linger: u32,
    pub first_backoff: u32,
    pub longest_backoff: u32,
    /// `u16::MAX` is no limit.
    pub max_restarts: u16,
    /// The ids of the first and last member of its pool.
    pub pool: (u8, u8),
    pub wiring: Option<&'static Wiring>,
}

/// A node's connections other than its dependencies.
pub struct Wiring {
    /// The ids in its `after:`.
    pub follows: &'static [u8],
    /// The ids of the nodes that name it in `after:`.
    pub followers: &'static [u8],
    /// What must be full before it begins: its executor, if it names one, then its resources.
    pub gates: &'static [&'static SlotPlan],
    pub provides: &'static [&'static SlotPlan],
    /// The shared slots that become its own if its worker writes them.
    pub claims: &'static [(&'static SlotPlan, &'static Claim)],
    pub tether: Option<&'static Tether>,
    pub leases: Option<&'static Leases>,
    #[cfg(feature = "pool")]
    pub pool: Option<&'static crate::pool::PoolState>,
}

impl Wiring {
    pub const NONE: Self = Self {
        follows: &[],
        followers: &[],
        gates: &[],
        provides: &[],
        claims: &[],
        tether: None,
        leases: None,
        #[cfg(feature = "pool")]
        pool: None,
    };

    /// The slots that are emptied when the node's run ends.
    pub(crate) fn owned_slots(&self) -> impl Iterator<Item = &'static SlotPlan> {
        let claimed = self
            .claims
            .iter()
            .filter(|(slot, claim)| claim.holds(slot.state));
        self.provides
            .iter()
            .copied()
            .chain(claimed.map(|&(slot, _)| slot))
    }

    pub(crate) fn release_slots(&self) {
        self.owned_slots().for_each(|slot| (slot.empty)());
    }
}

/// A resource slot or an executor slot, and who uses it.
pub struct SlotPlan {
    pub name: &'static str,
    pub plan: &'static Plan,
    pub state: &'static SlotState,
    /// The ids of the nodes that wait for it.
    pub consumers: &'static [u8],
    /// The id of its provider, or the ids of the nodes that may claim it.
    pub owners: &'static [u8],
    /// Whether a node names it in `provides:`.
    pub provided: bool,
    /// Drops the value. Only the owner's executor may call it: the value may not be `Send`.
    pub empty: fn(),
    /// Set if it is an executor's slot.
    pub executor: Option<&'static crate::SpawnerSlot>,
}

impl SlotPlan {
    /// The position of the first empty slot.
    pub(crate) fn first_empty(slots: &[&Self]) -> Option<usize> {
        slots.iter().position(|slot| !slot.state.is_filled())
    }
}
