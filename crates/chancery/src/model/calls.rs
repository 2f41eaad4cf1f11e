//! The application's calls, and an account of what they ask that is kept apart from the engine's.

use core::task::Poll;

use embassy_time::Instant;

use super::world::Scene;
use crate::engine::{NodeSet, Outcome, Sweep, Verb, Wish};
use crate::fault::FaultCode;
use crate::plan::{Goal, GraphNotes, Traits};
use crate::{ElasticPool, Pool, PoolAction, PoolStats, ScaleAction, ScalingPolicy};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Call {
    Start,
    RespawnTerminate,
    ResumePausable,
    Teardown,
    /// By this node's worker.
    TeardownBy(u8),
    Enter,
    StartNode(u8),
    StopNode(u8),
    Restart(u8),
    Activate(u8),
    Deactivate(u8),
    /// Takes a lease without waiting for the node, or drops the one that is held.
    ToggleLease(u8),
    ToggleDisabled(u8),
    Grow,
    Shrink,
}

impl Call {
    fn request(self) -> Option<(Verb, u8)> {
        Some(match self {
            Self::StartNode(id) => (Verb::Start, id),
            Self::StopNode(id) => (Verb::Stop, id),
            Self::Restart(id) => (Verb::Restart, id),
            Self::Activate(id) => (Verb::Activate, id),
            Self::Deactivate(id) => (Verb::Deactivate, id),
            _ => return None,
        })
    }

    fn goal(self) -> Goal {
        match self {
            Self::Enter => Goal::profile(0),
            _ => self.sweep().goal(),
        }
    }

    fn sweep(self) -> Sweep {
        match self {
            Self::Teardown => Sweep::Teardown,
            Self::RespawnTerminate => Sweep::RespawnTerminate,
            Self::ResumePausable => Sweep::ResumePausable,
            _ => Sweep::Start,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pending {
    call: Call,
    /// A bit for each node that it may move.
    affected: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Want {
    #[default]
    Down,
    /// Demand or its pool decides.
    IfNeeded,
    Up,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Wanted {
    pub(super) want: Want,
    pub(super) disabled: bool,
    /// Activated while torn down.
    at_wake: bool,
}

impl Wanted {
    pub(super) fn is_barred(self) -> bool {
        self.disabled || self.want == Want::Down
    }
}

struct Always(ScaleAction);

impl ScalingPolicy for Always {
    fn decide(&self, _stats: PoolStats, _now: Instant) -> ScaleAction {
        self.0
    }
}

impl Scene<'_> {
    pub(super) fn call(&mut self, call: Call) {
        let plan = self.rig.plan;
        let mut affected = NodeSet::default();
        // It is in the half that has not been woken.
        let target_sleeps =
            (call.request()).is_some_and(|(_, id)| plan.node(id).wish().is_asleep());
        match (call, call.request()) {
            (Call::ToggleLease(id), _) => return self.toggle_lease(id),
            (Call::ToggleDisabled(id), _) => return self.toggle_disabled(id),
            (Call::Grow, _) => return self.scale(ScaleAction::Grow),
            (Call::Shrink, _) => return self.scale(ScaleAction::Shrink),
            (_, Some((verb, id))) if plan.node(id).is_aloof() => {
                plan.request(verb, plan.node(id), &mut affected);
                if !plan.node(id).is_detached() && !matches!(verb, Verb::Stop | Verb::Restart) {
                    self.account_disabled(id, verb.stops());
                }
                return;
            }
            (Call::TeardownBy(id), _) => {
                // No task here has an id to be known by, and a sweep treats the two alike.
                plan.node(id).set_wish(Wish::SPARED);
                self.task(id).was_aloof = true;
                return self.call(Call::Teardown);
            }
            (Call::Enter, _) => plan.select(call.goal(), &self.rig.graph.profile_ids()),
            (Call::Restart(id), _) if plan.bar(plan.node(id)).is_some() => return,
            (_, Some((verb, id))) => plan.request_and_follow(verb, plan.node(id), &mut affected),
            (_, None) => (plan.sweep)(plan, call.sweep(), 0),
        }
        self.rig
            .graph
            .ids()
            .for_each(|id| self.account(call, id, target_sleeps));
        if call.request().is_none() {
            self.outside.awake = call != Call::Teardown;
            self.outside.in_profile = call == Call::Enter;
        }
        if call == Call::ResumePausable {
            return self.let_calls_look();
        }
        let affected = affected.iter().map(|id| 1 << id).sum();
        let free = self.outside.calls.iter_mut().find(|it| it.is_none());
        *free.expect("the bound on calls leaves room") = Some(Pending { call, affected });
        plan.shared.count_calls(1);
        self.let_calls_look();
    }

    /// What the documentation says that `call` asks of node `id`.
    fn account(&mut self, call: Call, id: u8, target_sleeps: bool) {
        let (graph, awake) = (&self.rig.graph, self.outside.awake);
        let aloof = self.rig.plan.node(id).is_aloof();
        let task = &mut self.outside.tasks[usize::from(id)];
        let wanted = &mut self.outside.wanted[usize::from(id)];
        let usual = match graph.is(id, Traits::ON_DEMAND) {
            true => Want::IfNeeded,
            false => Want::Up,
        };
        let woken = match wanted.at_wake || wanted.want == Want::Up {
            true => Want::Up,
            false => usual,
        };
        let reached = match call {
            Call::RespawnTerminate => !graph.is(id, Traits::PAUSE),
            Call::ResumePausable => graph.is(id, Traits::PAUSE | Traits::ON_DEMAND),
            // A pool that a profile needs is woken as by any bring-up.
            Call::Enter => graph.is(id, Traits::MEMBER) && graph.profile_ids().contains(&id),
            _ => call == Call::Start,
        };
        match call {
            _ if reached && self.outside.in_profile && !graph.is(id, Traits::MEMBER) => {
                wanted.want = usual;
            }
            _ if reached => (wanted.want, wanted.at_wake) = (woken, false),
            Call::Enter => {
                let up = core::mem::take(&mut wanted.at_wake) || graph.profile_ids().contains(&id);
                wanted.want = if up { Want::Up } else { Want::IfNeeded };
            }
            Call::Teardown => wanted.want = Want::Down,
            Call::StopNode(target) if target == id => {
                let shrinks = graph.is(id, Traits::SPARE) && wanted.want != Want::Down;
                wanted.want = if shrinks { Want::IfNeeded } else { Want::Down };
                wanted.at_wake = false;
            }
            Call::Restart(target) if target == id => task.doomed = !task.is_down(),
            Call::Deactivate(target) if graph.are_peers(target, id) => {
                task.doomed |= !task.is_down() && !aloof;
                (wanted.disabled, wanted.at_wake) = (true, false);
                wanted.want = wanted.want.min(if awake { usual } else { Want::Down });
            }
            Call::StartNode(target) | Call::Activate(target)
                if graph.are_peers(target, id) || graph.needs(target, id) =>
            {
                // A pool has one flag for all its members.
                let mut peers = graph.ids().filter(|&peer| graph.are_peers(peer, id));
                wanted.disabled &= peers.all(|peer| self.rig.plan.node(peer).is_detached());
                if aloof {
                    return;
                }
                if awake && !target_sleeps || call == Call::StartNode(target) {
                    wanted.want = if id == target { Want::Up } else { woken };
                    wanted.at_wake = false;
                } else {
                    wanted.at_wake |= id == target && wanted.want != Want::Up;
                    self.outside.unattended = true;
                }
            }
            _ => {}
        }
    }

    fn account_disabled(&mut self, id: u8, disabled: bool) {
        let graph = &self.rig.graph;
        for peer in graph.ids().filter(|&peer| graph.are_peers(id, peer)) {
            self.outside.wanted[usize::from(peer)].disabled = disabled;
        }
    }

    fn toggle_disabled(&mut self, id: u8) {
        let disabled = !self.outside.wanted[usize::from(id)].disabled;
        self.rig.plan.node(id).set_disabled(disabled);
        self.account_disabled(id, disabled);
        self.let_calls_look();
    }

    fn toggle_lease(&mut self, id: u8) {
        let (plan, wanted) = (self.rig.plan, &mut self.outside.wanted[usize::from(id)]);
        let node = plan.node(id);
        let leases = node.leases().expect("only such a node is leased");
        if node.is_leased() {
            leases.count.set(0);
            node.notify();
        } else if self.outside.awake && !wanted.disabled {
            leases.count.set(1);
            plan.invite(node);
            if wanted.want == Want::Down {
                wanted.want = Want::IfNeeded;
            }
            self.outside.unattended = true;
        }
    }

    fn scale(&mut self, action: ScaleAction) {
        let plan = self.rig.plan;
        let first = self.rig.graph.having(Traits::MEMBER).next();
        let pool = ElasticPool {
            nodes: &plan.nodes[first.expect("only a pool is scaled").into()..][..2],
            min: 1,
            max: 2,
            policy: Always(action),
        };
        let (member, wish) = match pool.evaluate(Instant::MIN) {
            PoolAction::Start(member) => (member, Wish::ON),
            PoolAction::Stop(member) => (member, Wish::STANDBY),
            PoolAction::None => return,
        };
        plan.scale(member, wish);
        let wanted = &mut self.outside.wanted[usize::from(member.id)];
        if wanted.want == Want::Up {
            wanted.want = Want::IfNeeded;
        }
    }

    pub(super) fn let_calls_look(&mut self) {
        for position in (0..self.outside.calls.len()).rev() {
            if let Some(pending) = self.outside.calls[position]
                && let Poll::Ready(result) = self.outcome(pending)
            {
                self.check_result(pending.call, result);
                // A call returns one fault, and so answers for whatever else it asked for.
                self.outside.unattended |= result.is_err();
                // It does not wait for a detached node, nor for what that one holds up.
                self.outside.unattended |= self.outside.tasks.iter().any(|task| task.was_aloof);
                if result.is_err_and(|blame| blame.code == FaultCode::ACK_TIMEOUT) {
                    (self.outside.tasks.iter_mut()).for_each(|task| task.unanswered = false);
                }
                self.end_call(position);
            }
        }
    }

    fn outcome(&self, Pending { call, affected }: Pending) -> Outcome {
        let plan = self.rig.plan;
        let Some((verb, id)) = call.request() else {
            return plan.sweep_outcome(call.goal());
        };
        let mut set = NodeSet::default();
        let ids = self.rig.graph.ids().filter(|id| affected >> id & 1 != 0);
        ids.for_each(|id| set.insert(id));
        plan.request_outcome(verb, id, &set)
    }

    pub(super) fn end_call(&mut self, position: usize) {
        let shared = self.rig.plan.shared;
        self.outside.calls[position] = None;
        self.outside.calls[position..].rotate_left(1);
        shared.count_calls(-1);
        self.outside.nudged |= shared.notes.get().contains(GraphNotes::OVERRUN);
    }
}
