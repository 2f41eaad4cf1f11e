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
mod node_set;
mod outcome;
mod outlook;
mod rules;
mod signals;
mod stance;
mod state;
mod step;
mod stop;
mod sweep;

use embassy_executor::raw::TaskRef;

pub(crate) use self::cascade::Verb;
pub(crate) use self::node_set::NodeSet;
pub(crate) use self::outcome::{Blame, Outcome};
pub(crate) use self::state::{Intent, Outlook, Phase, Signals, Wish};
pub use self::sweep::Sweep;
use crate::TaskNode;
use crate::handle::Flags;
use crate::plan::{Clock, Plan, Shared, Side, Stack, Traits};

/// Everything outside the engine.
pub(crate) trait World {
    /// The bits of the graph's [`Traits`]. More than it has is harmless, and costs flash.
    const TRAITS: u32;

    fn clock(&self) -> Clock;
    /// In clock units.
    fn now(&mut self) -> u64;
    /// Spawns the node's task or shell. Returns false if its storage is busy.
    fn spawn(&mut self, node: &'static TaskNode) -> bool;
    /// Wakes the node's task, which has an order. Returns false if it has no `shell` yet.
    fn wake(&mut self, node: &'static TaskNode, shell: Option<TaskRef>) -> bool;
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
    /// By id, in a graph that needs outlooks.
    sides: &'static [Side],
    world: W,
    /// The nodes with an action that waits until every conclusion has been drawn.
    due: Stack,
    /// Whether the present visit may take such an action.
    may_act: bool,
    /// The next leased node that waits for its holder need not.
    breaks_lease_cycle: bool,
}

/// What a run leaves for the reconciler to do.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    /// When to run again even if nothing happens, in clock units.
    pub(crate) deadline: Option<u64>,
    /// Whether some node has stopped signalling `TRANSIT`.
    pub(crate) arrived: bool,
    pub(crate) visited: bool,
}

impl<W: World> Engine<W> {
    /// Takes in the reports and deadlines that are due, and acts until nothing more follows.
    #[inline(always)]
    pub(crate) fn run(plan: &'static Plan, world: W) -> Pass {
        let mut engine = Self {
            plan,
            shared: plan.shared,
            sides: match Self::uses(Traits::TWO_PHASE) {
                true => plan.extras().sides,
                false => &[],
            },
            world,
            due: Stack::new(),
            may_act: false,
            breaks_lease_cycle: false,
        };
        engine.release_all_callers();
        let mut news = engine.read_inbox();
        engine.list_overdue();
        if Self::uses(Traits::LEASES) {
            engine.revisit_leased();
        }
        let (mut visited, mut withdrawn) = (false, Signals::empty());
        loop {
            while let Some(node) = engine.next_to_visit(plan, &mut news) {
                visited = true;
                withdrawn |= loop {
                    if let Some(signals) = engine.visit(node) {
                        break signals;
                    }
                };
            }
            if !(Self::uses(Traits::LEASES) && engine.break_lease_cycle()) {
                break;
            }
        }
        engine.escalate_unclaimed();
        Pass {
            deadline: engine.next_deadline(),
            arrived: withdrawn.contains(Signals::TRANSIT),
            visited,
        }
    }

    /// Whether any node of the graph has any of `traits`. A constant.
    #[inline(always)]
    fn uses(traits: Traits) -> bool {
        traits.any_in(W::TRAITS)
    }

    #[inline(always)]
    fn may_fail() -> bool {
        Traits::may_fail(W::TRAITS)
    }

    /// [`TaskNode::is`], folded to `false` where no node is.
    #[inline(always)]
    fn is(node: &TaskNode, traits: Traits) -> bool {
        node.is_in(W::TRAITS, traits)
    }

    /// Takes only what is there now, so that a run ends however fast reports come.
    #[inline(always)]
    fn read_inbox(&self) -> News {
        let inbox = &self.shared.inbox;
        let mut news = News(critical_section::with(|_| {
            let top = inbox.top();
            inbox.clear();
            top
        }));
        // Here a node must leave the inbox before any visit to it, or it could seem to have had its
        // pass already. Elsewhere it is visited as it leaves.
        if Self::uses(Traits::TETHERED) {
            while let Some(node) = news.next(self.plan) {
                self.shared.list(node);
            }
        }
        news
    }

    #[inline(always)]
    fn next_to_visit(&mut self, plan: &'static Plan, news: &mut News) -> Option<&'static TaskNode> {
        let shared = plan.shared;
        let mut list = &shared.urgent;
        let mut top = list.top();
        if Self::uses(Traits::TWO_PHASE) {
            self.may_act = false;
        }
        if top.is_none() {
            while !Self::uses(Traits::TETHERED)
                && let Some(node) = news.next(plan)
            {
                // A visit out of turn could make it transparent, and leave it on the wrong list.
                if !node.signals(Signals::LISTED) {
                    return Some(node);
                }
            }
            list = &shared.ordinary;
            top = list.top();
        }
        let Some(id) = top else {
            return self.next_due();
        };
        let node = plan.node(id);
        let handle = node.handle;
        list.pop(id, &handle.next_to_visit);
        handle
            .signals
            .set(handle.signals.get().difference(Signals::LISTED));
        Some(node)
    }
}

/// The nodes that were in the inbox when a run began, and have yet to leave it.
struct News(Option<u8>);

impl News {
    #[inline(always)]
    fn next(&mut self, plan: &Plan) -> Option<&'static TaskNode> {
        let id = self.0?;
        let node = plan.node(id);
        let flags = &node.handle.flags;
        self.0 = Some(node.handle.next_in_inbox.get()).filter(|&next| next != id);
        critical_section::with(|_| flags.set(flags.get().difference(Flags::QUEUED)));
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
            let list = match signals.contains(Signals::TRANSPARENT) {
                true => &self.urgent,
                false => &self.ordinary,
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
