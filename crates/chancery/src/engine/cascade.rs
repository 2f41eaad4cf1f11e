//! Intent that calls record for one node, and for the nodes that it implies.

use super::{Intent, NodeSet, Phase, Signals, Wish};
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
    pub(crate) fn stops(self) -> bool {
        (self as u8) < Self::Start as u8
    }
}

impl TaskNode {
    /// Whether it has had its turn to fill its slots, even if it holds its dependents just now.
    fn has_provided(&self) -> bool {
        self.signals(Signals::UP) || self.phase().is_running() || self.phase().is_finished()
    }
}

impl Plan {
    /// [`Self::request`], for a call that waits: `affected` gets every node that may move.
    pub(crate) fn request_and_follow(&self, verb: Verb, node: &TaskNode, affected: &mut NodeSet) {
        self.request(verb, node, affected);
        match verb.stops() {
            true => self.add_dependents(affected),
            false => self.add_spent_providers(affected),
        }
    }

    /// Records what `verb` asks. `affected`, empty at first, gets the nodes that it names or starts.
    #[inline(never)]
    pub(crate) fn request(&self, verb: Verb, node: &TaskNode, affected: &mut NodeSet) {
        if node.is_aloof() {
            return self.keep_for_rejoining(verb, node);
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
        if !verb.stops() {
            self.add_dependents(affected);
            self.ask(affected);
        }
    }

    /// A spared node is out of reach, but is disabled or enabled for when it rejoins.
    fn keep_for_rejoining(&self, verb: Verb, node: &TaskNode) {
        if !node.is_detached() && !matches!(verb, Verb::Stop | Verb::Restart) {
            self.set_disabled(node, verb.stops());
            self.peers(node).for_each(|peer| self.shared.list(peer));
        }
    }

    /// A consumer that runs again has the provider of a value that it consumed cycled first.
    fn add_spent_providers(&self, affected: &mut NodeSet) {
        // A provider has a lower id than its consumers, and may be a consumer too.
        affected.walk_down(|affected, id| {
            for slot in self.node(id).wiring().gates {
                if let [provider] = *slot.owners
                    && !slot.state.is_filled()
                    && self.node(provider).has_provided()
                {
                    affected.insert(provider);
                }
            }
        });
    }

    /// Makes the call answer for the nodes' failures to start.
    #[inline(never)]
    fn ask(&self, affected: &mut NodeSet) {
        self.shared.note(GraphNotes::ASKED);
        affected.walk_up(|affected, id| {
            let node = self.node(id);
            // An older failure is not this call's, unless the call has the node tried again.
            if node.phase() == Phase::Failed && !node.flagged(Flags::RERUN) {
                affected.remove(id);
            } else if !self.stays_up(node) {
                node.note(Intent::ASKED);
                // A retry signals `TRANSIT` only once a call has asked for it.
                if matches!(node.phase(), Phase::Waiting | Phase::Starting) {
                    self.shared.list(node);
                }
            }
        });
    }

    /// Such a node has no start to answer for, and a note would hide a later one's failure.
    fn stays_up(&self, node: &TaskNode) -> bool {
        node.signals(Signals::UP)
            && !node.is(Traits::SPARE)
            && !node.flagged(Flags::RERUN)
            && self
                .some(node.spec.dependencies())
                .all(|it| !it.noted(Intent::ASKED))
    }

    #[inline(never)]
    fn touch(&self, node: &TaskNode, affected: &mut NodeSet) {
        affected.insert(node.id);
        self.shared.list(node);
    }

    fn stop(&self, node: &TaskNode, affected: &mut NodeSet) {
        node.set_wish(match (node.is(Traits::SPARE), node.wish()) {
            // For a spare member this is a shrink: its pool may start it again.
            (true, Wish::AT_WAKE) => Wish::ASLEEP,
            (true, wish) => wish.min(Wish::STANDBY),
            (false, _) => Wish::STOPPED,
        });
        self.touch(node, affected);
    }

    #[cfg(feature = "control")]
    fn deactivate(&self, node: &TaskNode, affected: &mut NodeSet) {
        self.set_disabled(node, true);
        let asleep = self.shared.goal.get() == Goal::ASLEEP;
        for peer in self.peers(node) {
            // An earlier activation must not bring it back when it is merely enabled.
            match peer.wish() {
                Wish::SPARED | Wish::REJOINING => {}
                wish if asleep || wish.is_asleep() => peer.set_wish(Wish::ASLEEP),
                wish => peer.set_wish(wish.min(peer.wish_when_awake(Traits::ANY))),
            }
            // Off and then on cycles the node, however soon the second request comes.
            peer.flag(Flags::RERUN.when(!peer.is_aloof()));
            self.touch(peer, affected);
        }
    }

    /// With `at_wake`, it enables the nodes and leaves starting them to the next bring-up.
    fn activate(&self, target: &TaskNode, at_wake: bool, affected: &mut NodeSet) {
        // A node that is up has all its dependencies up, if its signal is fresh.
        let trust_signals = self.shared.has_fresh_signals()
            && self.shared.goal.get() != Goal::ASLEEP
            && !self
                .shared
                .notes
                .get()
                .intersects(GraphNotes::BOWED_OUT | GraphNotes::PROFILED);
        self.peers(target).for_each(|peer| affected.insert(peer.id));
        affected.walk_down(|affected, id| {
            let node = self.node(id);
            let is_target = id == target.id;
            if trust_signals && node.signals(Signals::UP) && !is_target {
                return affected.remove(id);
            }
            affected.extend(node.spec.dependencies());
            if node.is_aloof() {
                self.keep_for_rejoining(Verb::Start, node);
                return affected.remove(id);
            }
            self.set_disabled(node, false);
            let phase = node.phase();
            let rerun = matches!(phase, Phase::Failed | Phase::BowedOut)
                || is_target && matches!(phase, Phase::Finished | Phase::Backoff);
            if rerun {
                node.flag(Flags::RERUN);
            }
            let wish = node.wish();
            node.set_wish(match (at_wake, is_target) {
                (true, true) if !wish.allows_running() => Wish::AT_WAKE,
                (true, true) if wish != Wish::ON => Wish::IDLE_UNTIL_WAKE,
                (true, _) => wish,
                (false, _) if is_target || wish.is_on_at_wake(Traits::ANY) => Wish::ON,
                (false, _) => node.wish_when_awake(Traits::ANY).max(wish),
            });
            self.shared.list(node);
            // It stays up, so its other dependents are nothing to this call.
            if !is_target && node.signals(Signals::UP) && !node.flagged(Flags::RERUN) {
                affected.remove(id);
            }
        });
    }

    /// Records that a pool wants a member `ON` or on `STANDBY`.
    #[cfg(feature = "pool")]
    pub(crate) fn scale(&self, member: &TaskNode, wish: Wish) {
        let intent = &member.handle.intent;
        intent.set(intent.get().with_wish(wish) | Intent::ASKED);
        self.shared.list(member);
    }

    /// Lets a lease start its node: undoes `stop_node`, and has a failed node tried again.
    pub(crate) fn invite(&self, node: &TaskNode) {
        let affected = &mut NodeSet::default();
        if node.wish() == Wish::STOPPED {
            node.set_wish(Wish::IDLE);
        }
        node.retry_if_failed();
        self.touch(node, affected);
        affected.walk_down(|affected, id| {
            let node = self.node(id);
            if !node.signals(Signals::UP) {
                affected.extend(node.spec.dependencies());
            }
        });
        self.ask(affected);
    }
}
