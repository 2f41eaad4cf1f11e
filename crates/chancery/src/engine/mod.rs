//! The state machine that moves a graph's state toward its intent.
//!
//! It knows no executor and no timer: it reads reports from the nodes' handles, writes orders to
//! them, and does everything else through a [`World`]. Whoever runs it, or records intent, holds
//! the graph's lock.
//!
//! A *visit* applies the rules to one node, then tells its neighbours if its signals have changed,
//! which has them visited in turn. Two signals carry all ordering: a node may run while its
//! dependencies are all `UP`, and may be stopped once no dependent `HOLDS` it.

mod cascade;
mod deadlines;
mod demand;
mod failure;
mod launch;
mod outcome;
mod rules;
mod signals;
mod stance;
mod state;
mod stop;
mod sweep;

pub(crate) use self::cascade::{NodeSet, Verb};
pub(crate) use self::outcome::{Blame, Outcome};
pub(crate) use self::state::{Intent, Outlook, Phase, Signals, Wish};
pub use self::sweep::Sweep;
use crate::TaskNode;
use crate::handle::Flags;
use crate::plan::{Clock, Plan, Shared, Traits};

/// Everything outside the engine.
pub(crate) trait World {
    /// The bits of the graph's [`Traits`]. More than it has is harmless, and costs flash.
    const TRAITS: u32;

    fn clock(&self) -> Clock;
    /// In clock units.
    fn now(&mut self) -> u64;
    /// Spawns the node's task or shell. Returns false if its storage is busy.
    fn spawn(&mut self, node: &'static TaskNode) -> bool;
    /// Wakes the node's task, which has an order. Returns false if its shell has never run.
    fn wake(&mut self, node: &'static TaskNode) -> bool;
    /// The node has left the phase `from`.
    fn moved(&mut self, node: &'static TaskNode, from: Phase);
    /// The node has a new fault.
    fn faulted(&mut self, node: &'static TaskNode);
    /// Nobody else answers for the node's fault. Returns only in a model of the world.
    fn fatal(&mut self, node: &'static TaskNode);
    /// A pool member was visited. `unbidden` says that its pool did not cause the change.
    fn member_changed(&mut self, unbidden: bool);
}

/// One run of the state machine.
pub(crate) struct Engine<W> {
    plan: &'static Plan,
    shared: &'static Shared,
    world: W,
    /// The next node of those that were in the inbox when this run began.
    news: Option<u8>,
    /// Whether the present visit may start or stop anything.
    may_act: bool,
    /// Has `TRANSIT` once some node has stopped signalling it.
    arrived: Signals,
    /// The next leased node that waits for its holder need not.
    breaks_lease_cycle: bool,
}

/// What a run leaves for the reconciler to do.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    /// When to run again even if nothing happens, in clock units.
    pub(crate) deadline: Option<u64>,
    /// Whether some node has stopped signalling `TRANSIT`.
    pub(crate) arrived: bool,
    pub(crate) visited: bool,
}

impl<W: World> Engine<W> {
    /// Takes in the reports and deadlines that are due, and acts until nothing more follows.
    #[inline(always)]
    pub(crate) fn run(plan: &'static Plan, world: W) -> Step {
        let mut engine = Self {
            plan,
            shared: plan.shared,
            world,
            news: None,
            may_act: true,
            arrived: Signals::empty(),
            breaks_lease_cycle: false,
        };
        engine.read_inbox();
        engine.list_overdue();
        if Self::uses(Traits::TWO_PHASE) {
            engine.revisit_leased();
        }
        let mut visited = false;
        loop {
            while let Some(node) = engine.next_to_visit() {
                visited = true;
                engine.visit(node);
            }
            if !(Self::uses(Traits::TWO_PHASE) && engine.break_lease_cycle()) {
                break;
            }
        }
        engine.escalate_unclaimed();
        Step {
            deadline: engine.next_deadline(),
            arrived: !engine.arrived.is_empty(),
            visited,
        }
    }

    /// Whether any node of the graph has any of `traits`. A constant.
    #[inline(always)]
    fn uses(traits: Traits) -> bool {
        traits.any_in(W::TRAITS)
    }

    /// [`TaskNode::is`], folded to `false` where no node is.
    #[inline(always)]
    fn is(node: &TaskNode, traits: Traits) -> bool {
        node.is_in(W::TRAITS, traits)
    }

    /// Takes only what is there now, so that a run ends however fast reports come.
    #[inline(always)]
    fn read_inbox(&mut self) {
        let inbox = &self.shared.inbox;
        self.news = critical_section::with(|_| {
            let top = inbox.top();
            inbox.clear();
            top
        });
        // Here a node must leave the inbox before any visit to it, or it could seem to have had its
        // pass already, or act too early. Elsewhere it is visited as it leaves.
        if Self::uses(Traits::TETHERED.union(Traits::TWO_PHASE)) {
            while let Some(node) = self.next_with_news() {
                self.shared.list(node);
            }
        }
    }

    #[inline(always)]
    fn next_with_news(&mut self) -> Option<&'static TaskNode> {
        let id = self.news?;
        let node = self.plan.node(id);
        let handle = node.handle;
        self.news = Some(handle.next_in_inbox.get()).filter(|&next| next != id);
        critical_section::with(|_| {
            handle
                .flags
                .set(handle.flags.get().difference(Flags::QUEUED))
        });
        Some(node)
    }

    #[inline(always)]
    fn next_to_visit(&mut self) -> Option<&'static TaskNode> {
        let shared = self.shared;
        let urgent = !shared.urgent.is_empty();
        if Self::uses(Traits::TWO_PHASE) {
            self.may_act = !urgent;
            if !urgent {
                return self.next_due();
            }
        } else if !urgent && !Self::uses(Traits::TETHERED) && self.news.is_some() {
            return self.next_with_news();
        }
        let list = if urgent {
            &shared.urgent
        } else {
            &shared.ordinary
        };
        let id = list.top()?;
        let node = self.plan.node(id);
        list.pop(id, &node.handle.next_to_visit);
        node.handle
            .signals
            .set(node.handle.signals.get().difference(Signals::LISTED));
        Some(node)
    }
}

impl Shared {
    /// Has a node visited in this run of the engine or, from a call, in the next.
    #[inline(never)]
    pub(crate) fn list(&self, node: &TaskNode) {
        let handle = node.handle;
        let signals = handle.signals.get();
        if !signals.contains(Signals::LISTED) {
            handle.signals.set(signals | Signals::LISTED);
            let list = match signals.contains(Signals::OPAQUE) {
                true => &self.ordinary,
                false => &self.urgent,
            };
            list.push(node.id, &handle.next_to_visit);
        }
    }
}

impl Plan {
    #[inline(never)]
    pub(crate) fn list_all(&self, ids: &'static [u8]) {
        self.some(ids).for_each(|node| self.shared.list(node));
    }
}
