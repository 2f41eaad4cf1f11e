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
        let shared = self.shared;
        let after_profile = Traits::PROFILES.any_in(TRAITS) && shared.goal.get().is_profile();
        shared.goal.set(sweep.goal());
        if sweep == Sweep::Teardown {
            shared.take_note(GraphNotes::BOWED_OUT | GraphNotes::PROFILED);
        } else if Traits::may_fail(TRAITS) {
            shared.note(GraphNotes::ASKED);
        }
        // Listed last first, the nodes are mostly visited in dependency order, which saves visits.
        for node in self.all().rev() {
            if node.sweep::<TRAITS>(sweep, caller, after_profile) {
                shared.list(node);
            }
        }
    }

    /// Wants the nodes in `ids`, which are in order, and no others.
    pub(crate) fn select(&self, goal: Goal, mut ids: &[u8]) {
        self.shared.goal.set(goal);
        self.shared.note(GraphNotes::PROFILED | GraphNotes::ASKED);
        for node in self.all().rev() {
            let present = node.wish();
            let wish = match ids {
                [rest @ .., last] if *last == node.id => {
                    ids = rest;
                    match node.is(Traits::MEMBER) {
                        true => node.wish_when_awake(Traits::ANY).max(present),
                        false => Wish::ON,
                    }
                }
                _ => Wish::IDLE,
            };
            node.note(Intent::ASKED);
            // A spared node rejoins with its usual wish, which would undo the profile's choice.
            let overruled = present.is_spared() && wish != node.wish_when_awake(Traits::ANY);
            node.set_wish(match overruled {
                true => wish,
                false => present.woken_to(Traits::ANY, wish),
            });
            node.retry_if_failed();
            self.shared.list(node);
        }
    }
}

impl TaskNode {
    /// Returns whether it needs a visit now. One that waits for a neighbour gets it in its turn.
    #[inline]
    fn sweep<const TRAITS: u32>(&self, sweep: Sweep, caller: u32, after_profile: bool) -> bool {
        let handle = self.handle;
        let mut intent = handle.intent.get();
        let present = intent.wish();
        let (wish, can_wait) = match sweep {
            Sweep::Teardown if present == Wish::SPARED || self.runs_in(TRAITS, caller) => {
                // It rejoins once its dependencies are `UP`, so none may keep that signal by being late.
                let plan = self.plan;
                plan.all().rev().for_each(|node| plan.shared.list(node));
                (Wish::SPARED, false)
            }
            Sweep::Teardown => (
                present.put_to_sleep(TRAITS),
                self.phase() == Phase::Running
                    && handle.holders.get() != 0
                    && self.follows(TRAITS).is_empty(),
            ),
            _ => {
                // Nobody waits for `resume_pausable`, but the other half's call answers for both.
                let asks = Traits::may_fail(TRAITS) && sweep != Sweep::ResumePausable;
                intent |= Intent::ASKED.when(asks);
                (
                    self.bring_up(TRAITS, sweep, present, after_profile),
                    !self.plan.shared.foresees(TRAITS)
                        && self.phase() == Phase::Stopped
                        && handle.dependencies_up.get() != self.spec.dependency_count,
                )
            }
        };
        handle.intent.set(intent.with_wish(wish));
        !can_wait || self.signals(Signals::TRANSPARENT)
    }

    fn bring_up(&self, graph: u32, sweep: Sweep, present: Wish, after_profile: bool) -> Wish {
        let other_half = match self.is_in(graph, Traits::PAUSE) {
            true => Sweep::RespawnTerminate,
            false => Sweep::ResumePausable,
        };
        if sweep == other_half && !self.is_in(graph, Traits::ON_DEMAND) {
            return present;
        }
        if Traits::may_fail(graph) {
            self.retry_if_failed();
        }
        present.woken_to(
            graph,
            match self.wish_when_awake(graph) {
                Wish::ON => Wish::ON,
                // An activation outlasts a bring-up, but a profile's choice does not.
                wish if after_profile && !self.is(Traits::MEMBER) => wish,
                wish => wish.max(present),
            },
        )
    }

    pub(super) fn retry_if_failed(&self) {
        if self.phase() == Phase::Failed {
            self.flag(Flags::RERUN);
        }
    }
}

impl Wish {
    #[inline(always)]
    fn put_to_sleep(self, graph: u32) -> Self {
        match self.is_on_at_wake(graph) {
            true => Self::AT_WAKE,
            false => Self::ASLEEP,
        }
    }

    #[inline(always)]
    fn woken_to(self, graph: u32, wish: Self) -> Self {
        match self {
            _ if self.is_spared() => Self::REJOINING,
            _ if self.is_on_at_wake(graph) => Self::ON,
            _ => wish,
        }
    }
}
