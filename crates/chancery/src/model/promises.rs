//! The promises, judged by what the tasks have done and what the calls have asked.

use embassy_time::Instant;

use super::calls::{Call, Want};
use super::tasks::{Run, Task};
use super::world::Scene;
use crate::engine::{Blame, Phase};
use crate::handle::Flags;
use crate::link::Order;
use crate::plan::Traits;
use crate::{Reason, State, TaskNode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Promise {
    UpInOrder,
    DownInOrder,
    NothingLost,
    Asleep,
    Settles,
    FailureIsHeard,
    StatusIsTrue,
}

pub(super) type Breach = (Promise, &'static str);

impl Scene<'_> {
    pub(super) fn require(&mut self, kept: bool, promise: Promise, otherwise: &'static str) {
        // The engine runs on after `fatal` only in a model.
        if !kept && !self.outside.dead {
            self.outside.breach.get_or_insert((promise, otherwise));
        }
    }

    fn state(&self, id: u8) -> State {
        let plan = self.rig.plan;
        plan.status(plan.node(id), || Instant::MIN).state
    }

    /// Whether dependents need not wait for the node: it is detached or spared, and has no run that
    /// has yet to be ready, or whose slot is about to be filled or emptied.
    pub(super) fn is_passed(&self, node: &TaskNode) -> bool {
        let unready = match node.phase() {
            Phase::Starting | Phase::Stopping | Phase::Stuck if node.is(Traits::OWNS_SLOTS) => true,
            phase => phase.is_active() && node.flagged(Flags::NOT_READY),
        };
        node.is_aloof() && !unready
    }

    /// Holds when a worker is told to begin, and still when it does.
    pub(super) fn check_dependencies_up(&mut self, node: &TaskNode) {
        if self.task(node.id).was_aloof {
            return;
        }
        for dependency in self.rig.plan.some(node.spec.dependencies()) {
            let task = *self.task(dependency.id);
            let passed = task.was_passed || self.is_passed(dependency);
            let up = task.came_up || passed || dependency.is(Traits::SPARE);
            self.require(up, Promise::UpInOrder, "begins before a dependency is up");
        }
    }

    pub(super) fn check_launch(&mut self, node: &TaskNode) {
        self.check_dependencies_up(node);
        let expected = match node.handle.link.get().order() {
            Order::Resume => Run::Parked,
            _ => Run::None,
        };
        let mut followed = self.rig.plan.some(node.wiring().follows);
        let early = followed.any(|other| self.is_on_first_try(other));
        self.require(
            !early,
            Promise::UpInOrder,
            "begins ahead of a node that it follows",
        );
        let single = self.task(node.id).run == expected;
        self.require(single, Promise::NothingLost, "launched over another run");
        let barred = self.outside.wanted[usize::from(node.id)].is_barred();
        self.require(
            !barred,
            Promise::Asleep,
            "launched while torn down, stopped or disabled",
        );
    }

    /// Whether the node is starting, with nothing that could hold it and no failure behind it.
    fn is_on_first_try(&self, node: &TaskNode) -> bool {
        let at = usize::from(node.id);
        let (wanted, task) = (self.outside.wanted[at], self.outside.tasks[at]);
        let retries = self.rig.plan.recovery(node).map_or(0, |it| it.streak.get());
        self.state(node.id) == State::Starting
            && node.spec.dependencies().is_empty()
            && (wanted.want, wanted.disabled, task.was_aloof, retries)
                == (Want::Up, false, false, 0)
    }

    pub(super) fn check_order(&mut self, node: &TaskNode) {
        // Emptying the slots of a run that has ended touches no task.
        let touched = node.is_aloof() && !self.task(node.id).is_down();
        self.require(
            !touched,
            Promise::NothingLost,
            "a detached node is given an order",
        );
        if !node.handle.link.get().asked_to_stop() {
            return self.check_launch(node);
        }
        // Dropping a worker that has bowed out does not take the node away from its dependents.
        if node.phase() == Phase::Bowing {
            return;
        }
        self.task(node.id).came_up = false;
        // Dependents need the pool, not a spare member.
        if node.is(Traits::SPARE) {
            return;
        }
        // Those that began while it was detached do not rest on a run that was paused or ending.
        let task = *self.task(node.id);
        if task.was_passed && (task.is_down() || node.handle.link.get().is_ordered(Order::Drop)) {
            return;
        }
        let rig = self.rig;
        for dependent in rig.plan.all().filter(|it| rig.graph.needs(it.id, node.id)) {
            let launched = matches!(
                dependent.handle.link.get().order(),
                Order::Begin | Order::Resume
            );
            let task = *self.task(dependent.id);
            let down = task.is_down() && !launched || task.was_aloof;
            self.require(
                down,
                Promise::DownInOrder,
                "stopped before a dependent is down",
            );
        }
    }

    /// Until the reconciler has seen a provider's error, its consumers run on. So does one that
    /// had been told to resume.
    pub(super) fn check_handle(&mut self, node: &TaskNode) {
        let mut providers = self.rig.plan.some(self.rig.slot.owners);
        let unseen = providers.any(|provider| self.task(provider.id).unrecorded);
        let task = *self.task(node.id);
        let sound = !task.stale || unseen || task.was_aloof;
        self.require(sound, Promise::NothingLost, "resumed on a dead handle");
    }

    pub(super) fn check_fatal(&mut self, node: &TaskNode) {
        let task = *self.task(node.id);
        let due = (task.unanswered || task.was_aloof) && node.last_fault().is_some();
        self.require(due, Promise::FailureIsHeard, "fatal with no cause");
    }

    pub(super) fn check_result(&mut self, call: Call, result: Result<(), Blame>) {
        let tasks = self.outside.tasks;
        let is_down = |task: &Task| task.is_down() || task.was_aloof;
        let true_to_life = match (call, result) {
            (Call::Teardown, Ok(())) => tasks.iter().all(is_down),
            (Call::StopNode(id) | Call::Deactivate(id), Ok(())) => is_down(&tasks[usize::from(id)]),
            (Call::StartNode(id), Ok(())) if !tasks[usize::from(id)].was_aloof => {
                let needed = self.outside.wanted[usize::from(id)].want == Want::Up;
                tasks[usize::from(id)].came_up || !needed || self.rig.graph.is(id, Traits::SPARE)
            }
            _ => true,
        };
        self.require(
            true_to_life,
            Promise::StatusIsTrue,
            "a call succeeds too early",
        );
    }

    pub(super) fn check_status(&mut self) {
        for node in self.rig.plan.all() {
            let task = *self.task(node.id);
            let true_to_life = match self.state(node.id) {
                State::Running => task.run == Run::Up,
                State::Paused => task.run == Run::Parked,
                State::Finished => task.is_down(),
                State::Stopped | State::Waiting | State::BackingOff | State::Failed => {
                    task.run == Run::None
                }
                State::Starting | State::Stopping | State::Stuck => true,
            };
            self.require(
                true_to_life,
                Promise::StatusIsTrue,
                "its state is not its task's",
            );
            let agrees = node.is_running() != task.is_down();
            self.require(
                agrees,
                Promise::StatusIsTrue,
                "`is_running` is not its task's",
            );
        }
    }

    /// For a state in which nothing more happens by itself, and no timer is set.
    pub(super) fn check_rest(&mut self) {
        let returned = self.outside.calls[0].is_none();
        self.require(returned, Promise::Settles, "a call never returns");
        let jammed = (self.rig.graph.ids()).any(|id| self.state(id) == State::Stuck);
        for node in self.rig.plan.all() {
            let (task, state) = (*self.task(node.id), self.state(node.id));
            let moving = matches!(state, State::Waiting | State::Starting | State::BackingOff)
                || state == State::Stopping && !jammed;
            // Nothing times a detached node, but its failure is carried through.
            let failing = matches!(node.phase(), Phase::Failing | Phase::Discarding);
            let left = moving && (!node.is_aloof() || failing);
            self.require(!left, Promise::Settles, "a node is left on its way");
            self.require(
                !task.unrecorded,
                Promise::FailureIsHeard,
                "an error is not recorded",
            );
            // No call answers for the start of a node that a newer call wants down.
            let overtaken = self.outside.wanted[usize::from(node.id)].is_barred();
            let excused = state == State::Failed && (self.outside.unattended || overtaken);
            let heard = !task.unanswered || excused;
            self.require(heard, Promise::FailureIsHeard, "a fault reaches nobody");
            if node.is_aloof() {
                continue;
            }
            self.check_reason(node);
            if !jammed {
                self.check_intent_is_met(node);
            }
        }
    }

    fn check_intent_is_met(&mut self, node: &TaskNode) {
        let (graph, task) = (&self.rig.graph, *self.task(node.id));
        let wanted = |id: u8| self.outside.wanted[usize::from(id)];
        let held = (self.rig.plan.all())
            .filter(|other| other.id == node.id || graph.needs(node.id, other.id))
            .any(|other| match other.is_aloof() {
                true => !self.is_passed(other),
                // Dependents need the pool, not a spare member.
                false if other != node && other.is(Traits::SPARE) => wanted(other.id).is_barred(),
                false if other != node && other.is_running() && other.flagged(Flags::NOT_READY) => {
                    true
                }
                false => wanted(other.id).is_barred() || self.state(other.id) == State::Failed,
            });
        // A pool may let a spare member go at any time.
        let due = wanted(node.id).want == Want::Up && !node.is(Traits::SPARE)
            || node.is_leased() && self.outside.awake;
        let lost = Promise::NothingLost;
        self.require(
            !held || task.is_down(),
            Promise::Asleep,
            "runs while barred or held",
        );
        self.require(
            held || !due || task.came_up,
            lost,
            "is wanted, and never starts",
        );
        self.require(!task.doomed, lost, "a restart is lost");
        self.require(!task.stale, lost, "keeps a dead handle");
    }

    fn check_reason(&mut self, node: &TaskNode) {
        let status = self.rig.plan.status(node, || Instant::MIN);
        let wanted = self.outside.wanted[usize::from(node.id)];
        let true_to_life = match status.reason {
            None => status.state == State::Running,
            Some(Reason::Disabled) => wanted.disabled,
            Some(Reason::Asleep) => !self.outside.awake || wanted.want == Want::Down,
            Some(Reason::StoppedOnRequest) => wanted.want == Want::Down,
            Some(Reason::NotNeeded) => wanted.want != Want::Up || node.is(Traits::SPARE),
            Some(Reason::WaitingFor(other)) => self.rig.graph.needs(node.id, other.id),
            Some(Reason::Fault(cause)) => status.last_fault == Some(cause),
            Some(Reason::NotReady) => node.flagged(Flags::NOT_READY),
            Some(Reason::Finished) => status.state != State::Running,
            Some(_) => false,
        };
        self.require(
            true_to_life,
            Promise::StatusIsTrue,
            "its reason is wrong or missing",
        );
    }
}
