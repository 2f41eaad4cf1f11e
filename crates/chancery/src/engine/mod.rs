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
mod state;
mod stop;
mod sweep;

pub(crate) use self::cascade::{NodeSet, Verb};
pub(crate) use self::outcome::{Blame, Outcome};
pub(crate) use self::state::{Intent, Outlook, Phase, Signals, Wish};
pub(crate) use self::sweep::Sweep;
use crate::handle::Flags;
use crate::plan::{Clock, Node, Plan, Traits};

/// Everything outside the engine.
pub(crate) trait World {
    /// The bits of the graph's [`Traits`]. More than it has is harmless, and costs flash.
    const TRAITS: u32;

    fn clock(&self) -> Clock;
    /// In clock units.
    fn now(&mut self) -> u64;
    /// Spawns the node's task or shell. Returns false if its storage is busy.
    fn spawn(&mut self, id: u8) -> bool;
    /// Wakes the node's task, which has an order. Returns false if its shell has never run.
    fn wake(&mut self, id: u8) -> bool;
    /// The node has left the phase `from`.
    fn moved(&mut self, id: u8, from: Phase);
    /// The node has a new fault.
    fn faulted(&mut self, id: u8);
    /// Nobody else answers for the node's fault. Returns only in a model of the world.
    fn fatal(&mut self, id: u8);
    /// A pool member was visited. `unbidden` says that its pool did not cause the change.
    fn member_changed(&mut self, unbidden: bool);
}

/// One run of the state machine.
pub(crate) struct Engine<W> {
    plan: &'static Plan,
    world: W,
    /// Whether the present visit may start or stop anything.
    may_act: bool,
    /// Some node has stopped signalling `TRANSIT`.
    arrived: bool,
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
}

impl<W: World> Engine<W> {
    /// Takes in the reports and deadlines that are due, and acts until nothing more follows.
    #[inline(always)]
    pub(crate) fn run(plan: &'static Plan, world: W) -> Step {
        let mut engine = Self {
            plan,
            world,
            may_act: true,
            arrived: false,
            breaks_lease_cycle: false,
        };
        engine.read_inbox();
        engine.list_overdue();
        if Self::uses(Traits::TWO_PHASE) {
            engine.revisit_leased();
        }
        loop {
            while let Some(id) = engine.next_to_visit() {
                engine.visit(id);
            }
            if !(Self::uses(Traits::TWO_PHASE) && engine.break_lease_cycle()) {
                break;
            }
        }
        engine.escalate_unclaimed();
        Step {
            deadline: engine.next_deadline(),
            arrived: engine.arrived,
        }
    }

    /// Whether any node of the graph has any of `traits`. A constant.
    #[inline(always)]
    fn uses(traits: Traits) -> bool {
        traits.any_in(W::TRAITS)
    }

    /// [`Node::is`], folded to `false` where no node is.
    #[inline(always)]
    fn is(node: Node, traits: Traits) -> bool {
        Self::uses(traits) && node.is(traits)
    }

    /// Takes only what is there now, so that a run ends however fast reports come.
    #[inline(always)]
    fn read_inbox(&mut self) {
        let inbox = &self.plan.shared.inbox;
        let mut next = critical_section::with(|_| {
            let top = inbox.top();
            inbox.clear();
            top
        });
        while let Some(id) = next {
            let handle = &self.plan.handles[usize::from(id)];
            next = Some(handle.next_in_inbox.get()).filter(|&next| next != id);
            handle.flags.modify(Flags::QUEUED, Flags::empty());
            self.plan.list(id, handle);
        }
    }

    #[inline(always)]
    fn next_to_visit(&mut self) -> Option<u8> {
        let shared = self.plan.shared;
        let urgent = !shared.urgent.is_empty();
        if Self::uses(Traits::TWO_PHASE) {
            self.may_act = !urgent;
            if !urgent {
                return self.next_due();
            }
        }
        let list = if urgent {
            &shared.urgent
        } else {
            &shared.ordinary
        };
        let id = list.top()?;
        let handle = &self.plan.handles[usize::from(id)];
        list.pop(id, &handle.next_to_visit);
        handle
            .intent
            .set(handle.intent.get().difference(Intent::LISTED));
        Some(id)
    }
}

impl Plan {
    /// Has a node visited in this run of the engine or, from a call, in the next.
    #[inline(never)]
    pub(crate) fn list(&self, id: u8, handle: &crate::TaskHandle) {
        let intent = handle.intent.get();
        if !intent.contains(Intent::LISTED) {
            handle.intent.set(intent | Intent::LISTED);
            let list = match handle.signals.get().contains(Signals::OPAQUE) {
                true => &self.shared.ordinary,
                false => &self.shared.urgent,
            };
            list.push(id, &handle.next_to_visit);
        }
    }

    pub(crate) fn list_all(&self, ids: &'static [u8]) {
        for &id in ids {
            self.list(id, &self.handles[usize::from(id)]);
        }
    }
}
