//! A graph as the runtime sees it: constant tables that the macro emits, and the RAM they point to.
//!
//! A node's *id* is its position in these tables. Ids are dense and in dependency order, unlike
//! the indices of the public [`Graph`](crate::Graph).

mod clock;
mod records;
mod shared;
mod spec;

use embassy_executor::{SpawnError, Spawner};

pub use self::clock::{Clock, Span};
pub use self::records::{Claim, Heartbeat, HolderBits, Leases, Recovery, Side, Tether};
pub use self::shared::Shared;
pub(crate) use self::shared::{Goal, GraphFlags, GraphNotes, Stack};
pub use self::spec::{Clauses, SlotPlan, Spec, Traits, Wiring};
use crate::crash::CrashPlan;
use crate::handle::Flags;
use crate::{Event, TaskNode};

/// One graph, as the engine sees it.
#[derive(Clone, Copy)]
pub struct Plan {
    /// By id.
    pub nodes: &'static [&'static TaskNode],
    /// By id, for tracing to index without a node in between.
    pub handles: &'static [crate::TaskHandle],
    pub shared: &'static Shared,
    pub spawn_reconciler: fn(Spawner) -> Result<(), SpawnError>,
    /// [`Plan::sweep`], for this graph's traits.
    pub sweep: fn(&Self, crate::engine::Sweep, u32),
    /// `None` where the graph declares nothing that needs them.
    pub extras: Option<&'static Extras>,
}

/// The tables that only some graphs need.
pub struct Extras {
    pub clock: Clock,
    /// By id, in a graph with demand or `after:`.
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
    pub(crate) fn node(&self, id: u8) -> &'static TaskNode {
        self.nodes[usize::from(id)]
    }

    /// Every node, each after its dependencies.
    #[inline(always)]
    pub(crate) fn all(&self) -> impl DoubleEndedIterator<Item = &'static TaskNode> + use<> {
        self.nodes.iter().copied()
    }

    #[inline(always)]
    pub(crate) fn some(
        &self,
        ids: &'static [u8],
    ) -> impl Iterator<Item = &'static TaskNode> + use<> {
        let nodes = self.nodes;
        ids.iter().map(move |&id| nodes[usize::from(id)])
    }

    /// The members of the node's pool, or the node alone.
    #[inline(always)]
    pub(crate) fn peers(&self, node: &TaskNode) -> impl Iterator<Item = &'static TaskNode> + use<> {
        self.pool_of(node).iter().copied()
    }

    #[inline(never)]
    fn pool_of(&self, node: &TaskNode) -> &'static [&'static TaskNode] {
        let (first, last) = match node.is(Traits::MEMBER) {
            true => node.spec.clauses.pool,
            false => (node.id, node.id),
        };
        &self.nodes[first.into()..usize::from(last) + 1]
    }

    /// The node that holds the disabled flag: a pool has one for all its members.
    #[inline]
    pub(crate) fn leader<'a>(&self, node: &'a TaskNode) -> &'a TaskNode {
        match node.is(Traits::MEMBER) {
            true => self.node(node.spec.clauses.pool.0),
            false => node,
        }
    }

    pub(crate) fn is_disabled(&self, node: &TaskNode) -> bool {
        self.leader(node).flagged(Flags::TOGGLED) != node.is(Traits::DISABLED)
    }

    /// Only records it: the caller has the pool's members visited.
    pub(crate) fn set_disabled(&self, node: &TaskNode, disabled: bool) {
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
    pub(crate) fn recovery(&self, node: &TaskNode) -> Option<&'static Recovery> {
        let recovers = node.is(Traits::RESTART.union(Traits::MEMBER));
        recovers.then(|| self.extras?.recoveries.get(usize::from(node.spec.record)))?
    }

    #[inline]
    pub(crate) fn heartbeat(&self, node: &TaskNode) -> Option<&'static Heartbeat> {
        let watched = node.is(Traits::WATCHDOG);
        watched.then(|| self.extras?.heartbeats.get(usize::from(node.spec.record)))?
    }
}
