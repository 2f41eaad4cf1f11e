//! A graph as the runtime sees it: constant tables that the macro emits, and the RAM they point to.
//!
//! A node's *id* is its position in these tables. Ids are dense and in dependency order, unlike
//! the indices of the public [`Graph`](crate::Graph).

mod clock;
mod records;
mod shared;
mod spec;

use embassy_executor::Spawner;

pub use self::clock::{Clock, Span};
pub use self::records::{Claim, Heartbeat, HolderBits, Leases, Recovery, Side, Tether};
pub use self::shared::Shared;
pub(crate) use self::shared::{Goal, GraphFlags, GraphNotes};
pub use self::spec::{Clauses, SlotPlan, Spec, Traits, Wiring};
use crate::crash::CrashPlan;
use crate::handle::Flags;
use crate::{Event, TaskHandle, TaskNode};

/// One graph's tables, each indexed by id.
pub struct Plan {
    pub specs: &'static [Spec],
    pub handles: &'static [TaskHandle],
    pub nodes: &'static [&'static TaskNode],
    pub shared: &'static Shared,
    pub spawn_reconciler: fn(Spawner),
    /// `None` where the graph declares nothing that needs them.
    pub extras: Option<&'static Extras>,
}

/// The tables that only some graphs need.
pub struct Extras {
    pub clock: Clock,
    /// By id, in a graph with [`Traits::TWO_PHASE`].
    pub sides: &'static [Side],
    /// By [`Spec::record`], in a graph that restarts anything.
    pub recoveries: &'static [Recovery],
    /// By [`Spec::record`], in a graph with a watchdog.
    pub heartbeats: &'static [Heartbeat],
    /// The executors' slots come first.
    pub slots: &'static [&'static SlotPlan],
    pub crash: Option<&'static CrashPlan>,
    pub on_event: Option<fn(Event)>,
    /// If it returns, the firmware panics.
    pub on_fatal: Option<fn(crate::reconciler::FatalFault)>,
}

impl Extras {
    pub const NONE: Self = Self {
        clock: Clock::DEFAULT,
        sides: &[],
        recoveries: &[],
        heartbeats: &[],
        slots: &[],
        crash: None,
        on_event: None,
        on_fatal: None,
    };

    pub const fn if_needed(&'static self, needed: bool) -> Option<&'static Self> {
        if needed { Some(self) } else { None }
    }
}

impl Plan {
    #[inline(always)]
    pub(crate) fn node(&self, id: u8) -> Node {
        Node {
            id,
            spec: &self.specs[usize::from(id)],
            handle: &self.handles[usize::from(id)],
        }
    }

    /// Every node, each after its dependencies.
    #[inline(always)]
    pub(crate) fn all(&self) -> impl DoubleEndedIterator<Item = Node> + '_ {
        (0..self.specs.len()).map(|id| self.node(id as u8))
    }

    #[inline(always)]
    pub(crate) fn some(&self, ids: &'static [u8]) -> impl Iterator<Item = Node> + '_ {
        ids.iter().map(|&id| self.node(id))
    }

    /// The members of the node's pool, or the node alone.
    pub(crate) fn peers(&self, node: Node) -> impl DoubleEndedIterator<Item = Node> + '_ {
        let (first, last) = match node.is(Traits::MEMBER) {
            true => node.spec.clauses.pool,
            false => (node.id, node.id),
        };
        (usize::from(first)..usize::from(last) + 1).map(|id| self.node(id as u8))
    }

    /// The node that holds the disabled flag: a pool has one for all its members.
    #[inline]
    pub(crate) fn leader(&self, node: Node) -> Node {
        match node.is(Traits::MEMBER) {
            true => self.node(node.spec.clauses.pool.0),
            false => node,
        }
    }

    pub(crate) fn is_disabled(&self, node: Node) -> bool {
        self.leader(node).flagged(Flags::TOGGLED) != node.is(Traits::DISABLED)
    }

    /// Only records it: the caller has the pool's members visited.
    pub(crate) fn set_disabled(&self, node: Node, disabled: bool) {
        let toggled = Flags::TOGGLED.when(disabled != node.is(Traits::DISABLED));
        self.leader(node)
            .handle
            .flags
            .modify(Flags::TOGGLED, toggled);
    }

    #[inline(always)]
    pub(crate) fn extras(&self) -> &'static Extras {
        self.extras.unwrap_or(&Extras::NONE)
    }

    #[inline]
    pub(crate) fn recovery(&self, node: Node) -> Option<&'static Recovery> {
        let recovers = node.is(Traits::RESTART.union(Traits::MEMBER));
        recovers.then(|| self.extras?.recoveries.get(usize::from(node.spec.record)))?
    }

    #[inline]
    pub(crate) fn heartbeat(&self, node: Node) -> Option<&'static Heartbeat> {
        let watched = node.is(Traits::WATCHDOG);
        watched.then(|| self.extras?.heartbeats.get(usize::from(node.spec.record)))?
    }

    #[inline(always)]
    pub(crate) fn public(&self, id: u8) -> &'static TaskNode {
        self.nodes[usize::from(id)]
    }
}

/// One node's rows of a [`Plan`].
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub(crate) id: u8,
    pub(crate) spec: &'static Spec,
    pub(crate) handle: &'static TaskHandle,
}

impl Node {
    /// Whether the node has any of `traits`.
    #[inline(always)]
    pub(crate) fn is(self, traits: Traits) -> bool {
        u32::from(self.spec.traits) & traits.bits() != 0
    }

    /// Whether any of `flags` is set.
    #[inline(always)]
    pub(crate) fn flagged(self, flags: Flags) -> bool {
        self.handle.flags.get().intersects(flags)
    }

    #[inline(always)]
    pub(crate) fn wiring(self) -> &'static Wiring {
        self.spec.clauses.wiring.unwrap_or(&Wiring::NONE)
    }

    #[inline(always)]
    pub(crate) fn tether(self) -> Option<&'static Tether> {
        self.spec.clauses.wiring?.tether
    }

    #[inline(always)]
    pub(crate) fn leases(self) -> Option<&'static Leases> {
        self.spec.clauses.wiring?.leases
    }
}
