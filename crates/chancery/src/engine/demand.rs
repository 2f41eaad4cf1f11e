//! Intent that travels between nodes: demand for `OnDemand` nodes, `after:`, and leases.
//!
//! Acting on half of such a change would stop a node that is about to be needed, or start one ahead
//! of a node that it follows. So in these graphs a first visit only concludes, and a node with an
//! action due is visited again once every conclusion has been drawn.

use super::stance::Stance;
use super::step::Step;
use super::{Engine, Outlook, Phase, Signals, Wish, World};
use crate::TaskNode;
use crate::handle::Flags;
use crate::plan::{Goal, GraphNotes, Side, Traits};

impl<W: World> Engine<W> {
    #[inline(always)]
    fn side(&self, id: u8) -> &'static Side {
        &self.plan.extras().sides[usize::from(id)]
    }

    /// The signals that any, and that all, of the nodes give.
    #[inline(never)]
    fn survey(&self, ids: &[u8]) -> (Outlook, Outlook) {
        ids.iter()
            .fold((Outlook::empty(), Outlook::all()), |(any, all), &id| {
                let outlook = self.side(id).outlook.get();
                (any | outlook, all & outlook)
            })
    }

    pub(super) fn is_demanded(&self, node: &TaskNode) -> bool {
        node.is_leased() && self.shared.goal.get() != Goal::ASLEEP
            || self
                .survey(node.spec.dependents())
                .0
                .contains(Outlook::DEMANDS)
    }

    pub(super) fn follows_pending(&self, node: &TaskNode) -> bool {
        self.survey(node.wiring().follows)
            .0
            .contains(Outlook::PENDING)
    }

    /// Returns true, and remembers the node, if this visit may not act.
    pub(super) fn defer(&mut self, node: &'static TaskNode) -> bool {
        let side = self.side(node.id);
        let outlook = side.outlook.get();
        if !self.may_act && !outlook.contains(Outlook::DUE) {
            side.outlook.set(outlook | Outlook::DUE);
            self.shared.due().push(node.id, &side.next_to_act);
        }
        !self.may_act
    }

    pub(super) fn next_due(&mut self) -> Option<&'static TaskNode> {
        let due = self.shared.due();
        let id = due.top()?;
        let side = self.side(id);
        due.pop(id, &side.next_to_act);
        side.outlook
            .set(side.outlook.get().difference(Outlook::DUE));
        Some(self.plan.node(id))
    }

    /// Keeps a node that nothing needs running for its linger. `None` once it should be stopped.
    #[inline(always)]
    pub(super) fn linger(&mut self, node: &'static TaskNode, stance: Stance) -> Option<Step> {
        let linger = node.spec.clauses.linger;
        if Self::uses(Traits::TWO_PHASE)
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

    /// Whether a follower, or at teardown the holder of a lease, has to go down first.
    pub(super) fn awaits_leavers(&mut self, node: &'static TaskNode) -> bool {
        if self
            .survey(node.wiring().followers)
            .0
            .contains(Outlook::LEAVING)
        {
            return true;
        }
        let Some(leases) = node.leases().filter(|_| Self::awaits_holders(node)) else {
            return false;
        };
        let blocked = self.plan.all().any(|holder| {
            holder.id != node.id
                && leases.is_held_by(holder.id)
                && self
                    .side(holder.id)
                    .outlook
                    .get()
                    .contains(Outlook::LEAVING)
        });
        if !blocked || core::mem::take(&mut self.breaks_lease_cycle) {
            return false;
        }
        self.shared.note(GraphNotes::LEASED_NODE_WAITS);
        true
    }

    /// One that is not up yet is of no use to its holders, and must not delay the sleep.
    fn awaits_holders(node: &TaskNode) -> bool {
        node.wish().is_asleep()
            && node.phase() != Phase::Starting
            && node.signals(Signals::HOLDS)
            && node.is_leased()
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

    /// Returns the node's signals, completed with those that follow from its outlook.
    pub(super) fn publish_outlook(
        &mut self,
        node: &'static TaskNode,
        stance: Stance,
        signals: Signals,
        before: Signals,
    ) -> Signals {
        let side = self.side(node.id);
        let old = side.outlook.get();
        let new = self.foresee(node, stance, signals) | old & Outlook::DUE;
        side.outlook.set(new);
        let wiring = node.wiring();
        for (heard, listeners) in [
            (Outlook::VIABLE | Outlook::HOPEFUL, node.spec.dependents()),
            (Outlook::PENDING, wiring.followers),
            (
                Outlook::DEMANDS | Outlook::INSISTS,
                node.spec.dependencies(),
            ),
            (Outlook::LEAVING, wiring.follows),
        ] {
            if (old ^ new).intersects(heard) {
                self.plan.list_all(listeners);
            }
        }
        let leased_only = match node.phase() {
            Phase::Waiting | Phase::Starting => {
                !new.contains(Outlook::INSISTS) && !stance.has(Stance::BARRED)
            }
            // Nothing demands a failed node, so the failure goes to whoever had wanted it.
            Phase::Failing | Phase::Discarding | Phase::Failed => {
                before.contains(Signals::EXCUSED) && !stance.has(Stance::BARRED)
            }
            _ => false,
        };
        signals | Signals::EXCUSED.when(leased_only && !Self::is(node, Traits::SPARE))
    }

    fn foresee(&self, node: &TaskNode, stance: Stance, signals: Signals) -> Outlook {
        let phase = node.phase();
        let spare = Self::is(node, Traits::SPARE);
        let (aloof, demanded) = (stance.has(Stance::ALOOF), stance.has(Stance::DEMANDED));
        let needed = !stance.has(Stance::UNNEEDED);
        let below = self.survey(node.spec.dependencies()).1;
        let up = signals.contains(Signals::UP);
        let done = phase.is_finished() && !node.flagged(Flags::RERUN);
        let viable = below.contains(Outlook::VIABLE)
            && (aloof || !stance.has(Stance::BARRED) && (spare || phase != Phase::Failed));
        let demands = match (aloof, done) {
            (true, _) => demanded || phase.is_active(),
            (false, true) => demanded,
            (false, false) => demanded || needed || phase == Phase::Lingering,
        };
        let unready = phase.is_running() && node.flagged(Flags::NOT_READY);
        let troubled = phase.is_faulty() || unready || self.is_retrying(node);
        let passes_on = aloof || spare || done;
        let hopeful =
            up || viable && below.contains(Outlook::HOPEFUL) && (passes_on || needed && !troubled);
        let wanted = needed || phase == Phase::Lingering || node.wish() != Wish::On && done;
        let staying = !stance.has(Stance::UNSTEADY) && wanted && phase < Phase::Failing;
        let insists = node.wish() == Wish::On && !done
            || self
                .survey(node.spec.dependents())
                .0
                .contains(Outlook::INSISTS);
        Outlook::VIABLE.when(viable)
            | Outlook::INSISTS.when(viable && insists)
            | Outlook::HOPEFUL.when(hopeful)
            | Outlook::PENDING.when(hopeful && !up && !passes_on)
            | Outlook::DEMANDS.when(viable && demands)
            | Outlook::LEAVING.when(!aloof && !staying && signals.contains(Signals::HOLDS))
    }
}
