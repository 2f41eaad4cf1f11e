//! Intent that travels between nodes: demand for `OnDemand` nodes, `after:`, and leases.
//!
//! Acting on half of such a change would stop a node that is about to be needed, or start one ahead
//! of a node that it follows. So an action that rests on it is put off, and the node is visited
//! again once every conclusion has been drawn.

use super::stance::Stance;
use super::step::Step;
use super::{Engine, Outlook, Phase, Signals, Wish, World};
use crate::TaskNode;
use crate::link::Link;
use crate::plan::{Goal, GraphNotes, Traits};

impl<W: World> Engine<W> {
    /// Whether demand can change what the node does, or what it passes on.
    pub(super) fn heeds_demand(&self, node: &TaskNode, wish: Wish, stance: Stance) -> bool {
        Self::uses(Traits::DEMAND)
            && self.foresees()
            && (stance.has(Stance::ALOOF)
                || !stance.has(Stance::BARRED) && (wish != Wish::ON || node.phase().is_finished()))
    }

    pub(super) fn is_demanded(&self, node: &TaskNode) -> bool {
        Self::uses(Traits::LEASES) && node.is_leased() && self.shared.goal.get() != Goal::ASLEEP
            || self.any_has(node.spec.dependents(), Outlook::DEMANDS)
    }

    pub(super) fn follows_pending(&self, node: &TaskNode) -> bool {
        Self::uses(Traits::FOLLOWS) && self.any_has(node.wiring().follows, Outlook::PENDING)
    }

    pub(super) fn must_wait_to_launch(&mut self, node: &'static TaskNode) -> bool {
        let by_demand = Self::uses(Traits::DEMAND) && node.wish() != Wish::ON;
        let unsure = by_demand || !node.follows(W::TRAITS).is_empty();
        unsure && (self.follows_pending(node) || self.defer(node))
    }

    /// Demand may yet return, and a follower or the holder of a lease has to go down first.
    pub(super) fn must_wait_to_stop(&mut self, node: &'static TaskNode, stance: Stance) -> bool {
        // A worker that has not begun would do so while it waited.
        let followers = match node.handle.link.get() {
            Link::BEGIN => &[],
            _ => node.followers(W::TRAITS),
        };
        let leased = Self::uses(Traits::LEASES) && Self::awaits_holders(node);
        // A finished node outlasts its dependencies, so losing one is not why it stops.
        let moot = Stance::UNSUPPORTED.when(node.phase().is_finished());
        let unneeded = Self::uses(Traits::DEMAND) && !stance.has(Stance::UNSTEADY.difference(moot));
        (unneeded || leased || !followers.is_empty())
            && (Self::uses(Traits::FOLLOWS) && self.any_has(followers, Outlook::LEAVING)
                || self.defer(node)
                || leased && self.has_leaving_holder(node))
    }

    /// Returns true, and remembers the node, if this visit may not act.
    fn defer(&mut self, node: &'static TaskNode) -> bool {
        let side = self.side(node.id);
        let outlook = side.outlook.get();
        if !self.may_act && !outlook.contains(Outlook::DUE) {
            side.outlook.set(outlook | Outlook::DUE);
            self.due.push(node.id, &side.next_to_act);
        }
        !self.may_act
    }

    pub(super) fn next_due(&mut self) -> Option<&'static TaskNode> {
        let id = Self::uses(Traits::TWO_PHASE).then(|| self.due.top())??;
        let side = self.side(id);
        self.due.pop(id, &side.next_to_act);
        side.outlook
            .set(side.outlook.get().difference(Outlook::DUE));
        self.may_act = true;
        Some(self.plan.node(id))
    }

    /// Keeps a node that nothing needs running for its linger. `None` once it should be stopped.
    pub(super) fn linger(&mut self, node: &'static TaskNode, stance: Stance) -> Option<Step> {
        let linger = node.spec.clauses.linger;
        if Self::uses(Traits::LEASES)
            && node.phase() == Phase::Running
            && linger != 0
            && let Some(leases) = node.leases()
        {
            if !self.is_clear_to_stop(node, stance) {
                return Some(Step::STAY);
            }
            leases
                .linger_end
                .set((self.world.now() as u32).wrapping_add(linger));
            return Some(Step::enter(Phase::Lingering));
        }
        self.linger_left(node)
            .filter(|&left| left > 0)
            .map(|_| Step::STAY)
    }

    /// One that is not up yet is of no use to its holders, and must not delay the sleep.
    fn awaits_holders(node: &TaskNode) -> bool {
        node.is_leased()
            && node.wish().is_asleep()
            && node.phase() != Phase::Starting
            && node.signals(Signals::HOLDS)
    }

    fn has_leaving_holder(&mut self, node: &TaskNode) -> bool {
        let blocked = self.plan.all().any(|holder| {
            holder.id != node.id
                && node.leases().is_some_and(|it| it.is_held_by(holder.id))
                && self.is_leaving(holder)
        });
        if !blocked || core::mem::take(&mut self.breaks_lease_cycle) {
            return false;
        }
        self.shared.note(GraphNotes::LEASED_NODE_WAITS);
        true
    }

    /// A teardown visits a node only in its turn, so its outlook may not say so yet.
    fn is_leaving(&self, node: &TaskNode) -> bool {
        self.side(node.id).outlook.get().contains(Outlook::LEAVING)
            || node.wish().is_asleep() && node.signals(Signals::HOLDS) && !node.is_aloof()
    }

    /// Lists the leased nodes that wait for their holders, since a holder may have gone.
    pub(super) fn revisit_leased(&mut self) {
        let plan = self.plan;
        if plan.shared.take_note(GraphNotes::LEASED_NODE_WAITS) {
            for node in plan.all().filter(|&node| Self::awaits_holders(node)) {
                plan.shared.list(node);
            }
        }
    }

    /// If nothing moves and nothing is stuck, then leased nodes and their holders wait for each
    /// other. Lets one go first, and returns whether there is such a one to visit.
    pub(super) fn break_lease_cycle(&mut self) -> bool {
        let shared = self.shared;
        self.breaks_lease_cycle = shared.notes.get().contains(GraphNotes::LEASED_NODE_WAITS)
            && shared.in_transit.get() == 0
            && self.plan.all().all(|node| node.phase() != Phase::Stuck);
        if self.breaks_lease_cycle {
            self.revisit_leased();
        }
        self.breaks_lease_cycle
    }
}
