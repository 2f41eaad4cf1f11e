//! Intent that calls record for the whole graph.

use super::{Intent, Phase, Wish};
use crate::handle::Flags;
use crate::plan::{Goal, GraphNotes, Node, Plan, Traits};

/// Which nodes a bring-up reaches, or that none is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sweep {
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
    pub(crate) fn sweep(&self, sweep: Sweep, caller: u32) {
        self.shared.goal.set(sweep.goal());
        if sweep == Sweep::Teardown {
            self.shared.take_note(GraphNotes::BOWED_OUT);
        }
        // Listed last first, the nodes are visited in dependency order, and so only once.
        for node in self.all().rev() {
            if sweep == Sweep::Teardown {
                node.set_wish(match node.wish() {
                    _ if node.runs_in(caller) => Wish::Spared,
                    kept @ (Wish::AtWake | Wish::Spared) => kept,
                    _ => Wish::Asleep,
                });
            } else {
                // Nobody waits for `resume_pausable`, but the other half's call answers for both.
                node.note(Intent::ASKED.when(sweep != Sweep::ResumePausable));
                let other_half = match node.is(Traits::PAUSE) {
                    true => Sweep::RespawnTerminate,
                    false => Sweep::ResumePausable,
                };
                if sweep != other_half || node.is(Traits::ON_DEMAND) {
                    node.wake_to(node.wish_when_awake().max(node.wish()));
                }
            }
            self.list(node.id, node.handle);
        }
    }

    /// Wants the nodes in `ids`, which are in order, and no others.
    pub(crate) fn select(&self, goal: Goal, mut ids: &[u8]) {
        self.shared.goal.set(goal);
        for node in self.all().rev() {
            let wish = match ids {
                [rest @ .., last] if *last == node.id => {
                    ids = rest;
                    let member = node.is(Traits::MEMBER);
                    if member {
                        node.wish_when_awake().max(node.wish())
                    } else {
                        Wish::On
                    }
                }
                _ => Wish::Idle,
            };
            node.note(Intent::ASKED);
            node.wake_to(wish);
            self.list(node.id, node.handle);
        }
    }
}

impl Node {
    /// Records a bring-up's wish, and has a failed node tried again.
    #[inline(always)]
    fn wake_to(self, wish: Wish) {
        self.set_wish(match self.wish() {
            Wish::AtWake => Wish::On,
            Wish::Spared | Wish::Rejoining => Wish::Rejoining,
            _ => wish,
        });
        if self.phase() == Phase::Failed {
            self.flag(Flags::RERUN);
        }
    }
}
