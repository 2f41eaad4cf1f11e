//! Working out a node's [`Outlook`], and telling the neighbours to whom it makes a difference.

use super::stance::Stance;
use super::{Engine, Outlook, Phase, Signals, Wish, World};
use crate::TaskNode;
use crate::plan::{GraphNotes, Shared, Side, Traits};

impl Shared {
    /// Whether outlooks are kept. Entering a profile visits every node, so they may be stale until then.
    #[inline(always)]
    pub(super) fn foresees(&self, graph: u32) -> bool {
        Traits::LEASES.union(Traits::FOLLOWS).any_in(graph)
            || Traits::PROFILES.any_in(graph) && self.notes.get().contains(GraphNotes::PROFILED)
    }
}

impl<W: World> Engine<W> {
    #[inline(always)]
    pub(super) fn foresees(&self) -> bool {
        self.shared.foresees(W::TRAITS)
    }

    #[inline(always)]
    pub(super) fn side(&self, id: u8) -> &'static Side {
        &self.sides[usize::from(id)]
    }

    #[inline(never)]
    pub(super) fn any_has(&self, ids: &[u8], outlook: Outlook) -> bool {
        ids.iter()
            .any(|&id| self.side(id).outlook.get().contains(outlook))
    }

    /// Returns the node's signals, completed with those that follow from its outlook.
    #[inline(never)]
    pub(super) fn publish_outlook(
        &mut self,
        node: &'static TaskNode,
        stance: Stance,
        signals: Signals,
        before: Signals,
    ) -> Signals {
        let (side, phase) = (self.side(node.id), node.phase());
        let old = side.outlook.get();
        let new = self.foresee(node, phase, stance, signals) | old & Outlook::DUE;
        side.outlook.set(new);
        if new != old {
            self.spread(node, old, new);
        }
        let leased_only = match phase {
            _ if !Self::uses(Traits::DEMAND) || stance.has(Stance::BARRED) => false,
            Phase::Waiting | Phase::Starting => !new.contains(Outlook::INSISTS),
            // Nothing demands a failed node, so the failure goes to whoever had wanted it.
            Phase::Failing | Phase::Discarding | Phase::Failed => before.contains(Signals::EXCUSED),
            _ => false,
        };
        signals | Signals::EXCUSED.when(leased_only && !Self::is(node, Traits::SPARE))
    }

    #[inline(always)]
    fn spread(&self, node: &TaskNode, old: Outlook, new: Outlook) {
        let (plan, changed) = (self.plan, old ^ new);
        let prospects = changed & (Outlook::VIABLE | Outlook::HOPEFUL);
        if !prospects.is_empty() {
            for &id in node.spec.dependents() {
                // One that has no prospects loses none.
                if (new | self.side(id).outlook.get()).intersects(prospects) {
                    self.shared.list(plan.node(id));
                }
            }
        }
        if changed.intersects(Outlook::DEMANDS | Outlook::INSISTS) {
            for dependency in plan.some(node.spec.dependencies()) {
                let idle = matches!(dependency.wish(), Wish::IDLE | Wish::IDLE_UNTIL_WAKE);
                if idle || dependency.signals(Signals::TRANSPARENT) {
                    self.shared.list(dependency);
                }
            }
        }
        if Self::uses(Traits::FOLLOWS) && changed.contains(Outlook::PENDING) {
            plan.list_all(node.wiring().followers);
        }
        if Self::uses(Traits::FOLLOWS) && changed.contains(Outlook::LEAVING) {
            plan.list_all(node.wiring().follows);
        }
    }

    #[inline(always)]
    fn foresee(&self, node: &TaskNode, phase: Phase, stance: Stance, signals: Signals) -> Outlook {
        let (aloof, needed) = (stance.has(Stance::ALOOF), !stance.has(Stance::UNNEEDED));
        let (wish, spare) = (node.wish(), Self::is(node, Traits::SPARE));
        let done = phase.is_finished() && !stance.has(Stance::RERUN);
        let mut outlook = Outlook::empty();
        if Self::uses(Traits::LEASES.union(Traits::FOLLOWS)) && signals.contains(Signals::HOLDS) {
            let wanted = needed || phase == Phase::Lingering || wish != Wish::ON && done;
            let staying = !stance.has(Stance::UNSTEADY) && wanted && phase < Phase::Failing;
            outlook |= Outlook::LEAVING.when(!aloof && !staying);
        }
        let up = signals.contains(Signals::UP);
        outlook |= Outlook::HOPEFUL.when(Self::uses(Traits::FOLLOWS) && up);
        if !aloof && (stance.has(Stance::BARRED) || !spare && phase == Phase::Failed) {
            return outlook;
        }
        let below = self.prospects_below(node, stance);
        if !below.contains(Outlook::VIABLE) {
            return outlook;
        }
        if Self::uses(Traits::DEMAND) {
            let demanded = stance.has(Stance::DEMANDED);
            let demands = demanded
                || match aloof {
                    true => phase.is_active(),
                    false => !done && (needed || phase == Phase::Lingering),
                };
            let called = wish == Wish::ON || wish == Wish::REJOINING && !node.is(Traits::ON_DEMAND);
            let insists = called && !done
                || demanded && self.any_has(node.spec.dependents(), Outlook::INSISTS);
            outlook |= Outlook::DEMANDS.when(demands) | Outlook::INSISTS.when(insists);
        }
        if Self::uses(Traits::FOLLOWS) && !up && below.contains(Outlook::HOPEFUL) {
            let unready = phase.is_running() && stance.has(Stance::NOT_READY);
            if aloof {
                outlook |= Outlook::HOPEFUL.when(!Self::withholds(node));
            } else if spare || done {
                outlook |= Outlook::HOPEFUL;
            } else if needed && !(phase.is_faulty() || unready || self.is_retrying(node)) {
                outlook |= Outlook::HOPEFUL | Outlook::PENDING;
            }
        }
        outlook | Outlook::VIABLE
    }

    /// What all of its dependencies have. Those that are up have every prospect.
    #[inline(always)]
    fn prospects_below(&self, node: &TaskNode, stance: Stance) -> Outlook {
        let doubtful = match stance.has(Stance::UNSUPPORTED) {
            true => node.spec.dependencies(),
            false => &[],
        };
        doubtful
            .iter()
            .fold(Outlook::all(), |all, &id| all & self.side(id).outlook.get())
    }
}
