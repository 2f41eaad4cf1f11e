//! Intent that calls record for one node, and for the nodes that it implies.

use super::{Intent, Phase, Signals, Wish};
use crate::TaskNode;
use crate::handle::Flags;
use crate::plan::{Goal, GraphNotes, Plan, Traits};

/// What a call asks of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Stop,
    #[cfg(feature = "control")]
    Deactivate,
    Start,
    #[cfg(feature = "control")]
    Activate,
    Restart,
}

impl Verb {
    #[inline(always)]
    pub(crate) fn stops(self) -> bool {
        (self as u8) < Self::Start as u8
    }
}

/// A set of ids.
#[derive(Clone, Default)]
pub(crate) struct NodeSet([u32; 8]);

impl NodeSet {
    pub(crate) fn of(id: u8) -> Self {
        let mut set = Self::default();
        set.insert(id);
        set
    }

    #[inline(never)]
    pub(crate) fn insert(&mut self, id: u8) {
        self.0[usize::from(id / 32)] |= 1 << (id % 32);
    }

    pub(crate) fn contains(&self, id: u8) -> bool {
        self.first_from(id.into()) == Some(id)
    }

    /// The lowest id that is at least `from`.
    #[inline(never)]
    fn first_from(&self, mut from: usize) -> Option<u8> {
        loop {
            match self.0.get(from / 32)? >> (from % 32) {
                0 => from = (from | 31) + 1,
                rest => return Some((from as u32 + rest.trailing_zeros()) as u8),
            }
        }
    }

    /// The highest id that is below `limit`.
    #[inline(always)]
    fn last_below(&self, mut limit: usize) -> Option<u8> {
        loop {
            let last = limit.checked_sub(1)?;
            match self.0.get(last / 32)? << (31 - last % 32) {
                0 => limit = last & !31,
                rest => return Some((last as u32 - rest.leading_zeros()) as u8),
            }
        }
    }

    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = u8> + '_ {
        let mut from = 0;
        core::iter::from_fn(move || {
            self.first_from(from)
                .inspect(|&id| from = usize::from(id) + 1)
        })
    }

    #[inline(never)]
    fn extend(&mut self, ids: &[u8]) {
        ids.iter().for_each(|&id| self.insert(id));
    }
}

impl Plan {
    /// Adds everything that depends on a node in the set. Dependents have higher ids, so one walk
    /// upward finds them all.
    #[inline(never)]
    pub(crate) fn add_dependents(&self, set: &mut NodeSet) {
        let mut from = 0;
        while let Some(id) = set.first_from(from) {
            set.extend(self.node(id).spec.dependents());
            from = usize::from(id) + 1;
        }
    }

    /// Records what `verb` asks. `affected`, empty at first, gets the nodes that may move as a result.
    #[inline(never)]
    pub(crate) fn request(&self, verb: Verb, id: u8, affected: &mut NodeSet) {
        let node = self.node(id);
        if node.is_aloof() {
            return;
        }
        match verb {
            Verb::Stop => self.stop(node, affected),
            #[cfg(feature = "control")]
            Verb::Deactivate => self.deactivate(node, affected),
            Verb::Start => self.activate(node, false, affected),
            #[cfg(feature = "control")]
            Verb::Activate => {
                let asleep = self.shared.goal.get() == Goal::ASLEEP || node.wish().is_asleep();
                self.activate(node, asleep, affected);
            }
            Verb::Restart => {
                node.flag(Flags::RERUN);
                self.touch(node, affected);
            }
        }
        self.add_dependents(affected);
        if !verb.stops() {
            self.ask(affected);
            self.add_spent_providers(affected);
        }
    }

    /// A consumer that runs again has the provider of a value that it consumed cycled first.
    #[inline(always)]
    fn add_spent_providers(&self, affected: &mut NodeSet) {
        // A provider has a lower id than its consumers, and may be a consumer too.
        let mut limit = self.nodes.len();
        while let Some(id) = affected.last_below(limit) {
            limit = id.into();
            for slot in self.node(id).wiring().gates {
                if let [provider] = *slot.owners
                    && !slot.state.is_filled()
                    && self.node(provider).signals(Signals::UP)
                {
                    affected.insert(provider);
                }
            }
        }
    }

    /// Makes the call answer for the nodes' failures to start.
    #[inline(never)]
    fn ask(&self, affected: &mut NodeSet) {
        let mut from = 0;
        while let Some(id) = affected.first_from(from) {
            from = usize::from(id) + 1;
            let node = self.node(id);
            // An older failure is not this call's, unless the call has the node tried again.
            if node.phase() == Phase::Failed && !node.flagged(Flags::RERUN) {
                affected.0[usize::from(id / 32)] &= !(1 << (id % 32));
            } else if !self.stays_up(node) {
                node.note(Intent::ASKED);
                // A retry signals `TRANSIT` only once a call has asked for it.
                if matches!(node.phase(), Phase::Waiting | Phase::Starting) {
                    self.shared.list(node);
                }
            }
        }
    }

    /// Such a node has no start to answer for, and a note would hide a later one's failure.
    #[inline(always)]
    fn stays_up(&self, node: &TaskNode) -> bool {
        let mut dependencies = self.some(node.spec.dependencies());
        node.signals(Signals::UP)
            && !node.is(Traits::SPARE)
            && !node.flagged(Flags::RERUN)
            && dependencies.all(|it| !it.noted(Intent::ASKED))
    }

    #[inline(never)]
    fn touch(&self, node: &TaskNode, affected: &mut NodeSet) {
        affected.insert(node.id);
        self.shared.list(node);
    }

    #[inline(always)]
    fn stop(&self, node: &TaskNode, affected: &mut NodeSet) {
        node.set_wish(match (node.is(Traits::SPARE), node.wish()) {
            // For a spare member this is a shrink: its pool may start it again.
            (true, Wish::AtWake) => Wish::Asleep,
            (true, wish) => wish.min(Wish::Standby),
            (false, _) => Wish::Stopped,
        });
        self.touch(node, affected);
    }

    #[cfg(feature = "control")]
    #[inline(always)]
    fn deactivate(&self, node: &TaskNode, affected: &mut NodeSet) {
        self.set_disabled(node, true);
        let asleep = self.shared.goal.get() == Goal::ASLEEP;
        for peer in self.peers(node) {
            // An earlier activation must not bring it back when it is merely enabled.
            match peer.wish() {
                Wish::Spared | Wish::Rejoining => {}
                wish if asleep || wish.is_asleep() => peer.set_wish(Wish::Asleep),
                wish => peer.set_wish(wish.min(peer.wish_when_awake(Traits::ANY))),
            }
            // Off and then on cycles the node, however soon the second request comes.
            peer.flag(Flags::RERUN.when(!peer.is_aloof()));
            self.touch(peer, affected);
        }
    }

    /// With `at_wake`, it enables the nodes and leaves starting them to the next bring-up.
    #[inline(always)]
    fn activate(&self, target: &TaskNode, at_wake: bool, affected: &mut NodeSet) {
        // A node that is up has all its dependencies up, if its signal is fresh.
        let trust_signals = !self.shared.has_work()
            && self.shared.goal.get() != Goal::ASLEEP
            && self.shared.inbox.is_empty()
            && !self
                .shared
                .notes
                .get()
                .intersects(GraphNotes::BOWED_OUT | GraphNotes::PROFILED);
        let mut reached = NodeSet::default();
        self.peers(target).for_each(|peer| reached.insert(peer.id));
        let mut limit = self.nodes.len();
        while let Some(id) = reached.last_below(limit) {
            limit = id.into();
            let node = self.node(id);
            let is_target = id == target.id;
            if trust_signals && node.signals(Signals::UP) && !is_target {
                continue;
            }
            reached.extend(node.spec.dependencies());
            if node.is_aloof() {
                continue;
            }
            self.set_disabled(node, false);
            let phase = node.phase();
            let rerun = matches!(phase, Phase::Failed | Phase::BowedOut)
                || is_target && matches!(phase, Phase::Finished | Phase::Backoff);
            if rerun {
                node.flag(Flags::RERUN);
            }
            match (at_wake, is_target) {
                (true, true) if node.wish() != Wish::On => node.set_wish(Wish::AtWake),
                (true, _) => {}
                (false, true) => node.set_wish(Wish::On),
                (false, false) if node.wish() == Wish::AtWake => node.set_wish(Wish::On),
                (false, false) => node.set_wish(node.wish_when_awake(Traits::ANY).max(node.wish())),
            }
            self.touch(node, affected);
        }
    }

    /// Lets a lease start its node: undoes `stop_node`, and has a failed node tried again.
    pub(crate) fn invite(&self, node: &TaskNode, affected: &mut NodeSet) {
        if node.wish() == Wish::Stopped {
            node.set_wish(Wish::Idle);
        }
        if node.phase() == Phase::Failed {
            node.flag(Flags::RERUN);
        }
        self.touch(node, affected);
        let mut limit = self.nodes.len();
        while let Some(id) = affected.last_below(limit) {
            limit = id.into();
            let node = self.node(id);
            if !node.signals(Signals::UP) {
                affected.extend(node.spec.dependencies());
            }
        }
        self.ask(affected);
    }
}
