//! Intent that calls record for the whole graph.

use super::{Intent, Phase, Signals, Wish};
use crate::TaskNode;
use crate::handle::Flags;
use crate::plan::{Goal, GraphNotes, Plan, Traits};

/// Which nodes a bring-up reaches, or that none is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Sweep {
    Teardown,
    Start,
    RespawnTerminate,
    ResumePausable,
}

impl Sweep {
    #[inline(always)]
    pub(crate) fn goal(self) -> Goal {
        if self == Self::Teardown {
            Goal::ASLEEP
        } else {
            Goal::AWAKE
        }
    }
}

impl Plan {
    /// `caller` is the address of the task that asks, which a teardown spares.
    #[inline(never)]
    pub fn sweep<const TRAITS: u32>(&self, sweep: Sweep, caller: u32) {
        let after_profile = Traits::TWO_PHASE.any_in(TRAITS) && self.shared.goal.get().is_profile();
        self.shared.goal.set(sweep.goal());
        if sweep == Sweep::Teardown {
            self.shared
                .take_note(GraphNotes::BOWED_OUT | GraphNotes::PROFILED);
        }
        // Listed last first, the nodes are visited in dependency order, and so only once.
        for node in self.all().rev() {
            let can_wait = match sweep {
                Sweep::Teardown => node.put_to_sleep(TRAITS, caller),
                _ => node.bring_up(TRAITS, sweep, after_profile),
            };
            // Such a node is visited anyway when its turn comes.
            if !(can_wait && node.signals(Signals::OPAQUE)) {
                self.shared.list(node);
            }
        }
    }

    /// Wants the nodes in `ids`, which are in order, and no others.
    pub(crate) fn select(&self, goal: Goal, mut ids: &[u8]) {
        self.shared.goal.set(goal);
        self.shared.note(GraphNotes::PROFILED);
        for node in self.all().rev() {
            let wish = match ids {
                [rest @ .., last] if *last == node.id => {
                    ids = rest;
                    let member = node.is(Traits::MEMBER);
                    if member {
                        node.wish_when_awake(Traits::ANY).max(node.wish())
                    } else {
                        Wish::On
                    }
                }
                _ => Wish::Idle,
            };
            node.note(Intent::ASKED);
            node.wake_to(Traits::ANY, wish);
            self.shared.list(node);
        }
    }
}

impl TaskNode {
    /// Returns whether the node has nothing to do until its dependents are down.
    #[inline(always)]
    fn put_to_sleep(&self, graph: u32, caller: u32) -> bool {
        let spared = self.runs_in(graph, caller);
        self.set_wish(match self.wish() {
            _ if spared => Wish::Spared,
            kept @ (Wish::AtWake | Wish::Spared) => kept,
            _ => Wish::Asleep,
        });
        !spared && self.phase() == Phase::Running && self.handle.holders.get() != 0
    }

    /// Returns whether the node has nothing to do until its dependencies are up.
    #[inline(always)]
    fn bring_up(&self, graph: u32, sweep: Sweep, after_profile: bool) -> bool {
        // Nobody waits for `resume_pausable`, but the other half's call answers for both.
        if Traits::MAY_FAIL.any_in(graph) && sweep != Sweep::ResumePausable {
            self.note(Intent::ASKED);
        }
        let other_half = match self.is_in(graph, Traits::PAUSE) {
            true => Sweep::RespawnTerminate,
            false => Sweep::ResumePausable,
        };
        if sweep != other_half || self.is_in(graph, Traits::ON_DEMAND) {
            // An activation outlasts a bring-up, but a profile's choice does not.
            let kept = if after_profile && !self.is(Traits::MEMBER) {
                Wish::Asleep
            } else {
                self.wish()
            };
            self.wake_to(
                graph,
                match self.wish_when_awake(graph) {
                    Wish::On => Wish::On,
                    wish => wish.max(kept),
                },
            );
        }
        self.phase() == Phase::Stopped
            && self.handle.dependencies_up.get() != self.spec.dependency_count
    }

    /// Records a bring-up's wish, and has a failed node tried again.
    #[inline(always)]
    fn wake_to(&self, graph: u32, wish: Wish) {
        self.set_wish(match self.wish() {
            spared if spared.is_spared() => Wish::Rejoining,
            Wish::AtWake => Wish::On,
            _ => wish,
        });
        if Traits::MAY_FAIL.any_in(graph) && self.phase() == Phase::Failed {
            self.flag(Flags::RERUN);
        }
    }
}
