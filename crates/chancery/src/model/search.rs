//! Every history of one graph, up to a number of disturbances.

use core::hash::{BuildHasher, BuildHasherDefault};
use std::hash::DefaultHasher;
use std::string::String;
use std::sync::Mutex;
use std::{format, vec::Vec};

use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use stateright::{Checker, HasDiscoveries, Model, Property};

use super::blueprint::Blueprint;
use super::calls::Call;
use super::ram::{NOW, Ram};
use super::rig::Rig;
use super::tasks::{Run, Whim};
use super::world::{Outside, Scene};
use crate::TaskNode;
use crate::handle::Flags;
use crate::plan::Traits;

const PROPERTY: &str = "every promise is kept";

/// Far more than any graph here has. Reaching it fails the check.
const TRANSITION_LIMIT: usize = 20_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct State {
    ram: Ram,
    outside: Outside,
    disturbances_left: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Action {
    Reconcile,
    Poll(u8),
    BecomeReady(u8),
    /// The timer fires with nothing else to do.
    Sleep,
    /// The timer fires although something else is ready to run.
    Overdue,
    Call(Call),
    DropCall(usize),
    Worker(u8, Whim),
    Detach(u8),
    /// Undoes a `Detach`, as part of the same disturbance.
    Attach(u8),
    ClearReady(u8),
    /// Undoes a `ClearReady` likewise.
    SetReady(u8),
}

impl Action {
    fn disturbs(self) -> bool {
        use Action::{Attach, BecomeReady, Poll, Reconcile, SetReady, Sleep};
        !matches!(
            self,
            Reconcile | Poll(_) | BecomeReady(_) | Sleep | Attach(_) | SetReady(_)
        )
    }
}

struct Search {
    rig: Rig,
    disturbances: u8,
    /// The undisturbed steps, by their states' hashes. Stateright does not look for cycles.
    steps: Mutex<Vec<(u64, u64)>>,
}

impl Search {
    fn load(&self, state: &State) -> Scene<'_> {
        state.ram.load(&self.rig);
        let calls = state.outside.calls.iter().flatten().count();
        self.rig.plan.shared.calls.set(calls as u16);
        Scene {
            rig: &self.rig,
            outside: state.outside,
            now: NOW,
        }
    }
}

impl Scene<'_> {
    fn save(mut self, disturbances_left: u8) -> State {
        self.check_status();
        let rests = self.ready_actions().next().is_none() && self.outside.timer.is_none();
        if rests {
            self.check_rest();
        }
        for node in self.rig.plan.all() {
            let passed = self.is_passed(node);
            let task = self.task(node.id);
            task.was_aloof = node.is_aloof() || task.was_aloof && !rests;
            task.was_passed = passed || task.was_passed && !rests;
        }
        State {
            ram: Ram::save(self.rig, self.now),
            outside: self.outside,
            disturbances_left,
        }
    }

    fn ready_actions(&self) -> impl Iterator<Item = Action> {
        let of_tasks = (0..).zip(&self.outside.tasks).flat_map(|(id, task)| {
            let prepares = task.run == Run::Preparing && !task.hung;
            let poll = task.woken.then_some(Action::Poll(id));
            poll.into_iter()
                .chain(prepares.then_some(Action::BecomeReady(id)))
        });
        of_tasks.chain(self.reconciler_is_woken().then_some(Action::Reconcile))
    }

    fn add_disturbances(&self, actions: &mut Vec<Action>) {
        let graph = &self.rig.graph;
        actions.extend([Call::Start, Call::Teardown].map(Action::Call));
        if graph.having(Traits::MEMBER).next().is_some() {
            actions.extend([Call::Grow, Call::Shrink].map(Action::Call));
        }
        if graph.having(Traits::PAUSE).next().is_some() {
            actions.extend([Call::RespawnTerminate, Call::ResumePausable].map(Action::Call));
        }
        actions.extend(graph.profile.and(Some(Action::Call(Call::Enter))));
        let waiting = self.outside.calls.iter().flatten().count();
        actions.extend((0..waiting).map(Action::DropCall));
        for node in self.rig.plan.all() {
            use Call::{Activate, Deactivate, Restart, StartNode, StopNode, ToggleDisabled};
            let id = node.id;
            let calls = [
                StartNode,
                StopNode,
                Restart,
                Activate,
                Deactivate,
                ToggleDisabled,
            ];
            actions.extend(calls.map(|call| Action::Call(call(id))));
            if graph.can_be_leased(id) {
                actions.push(Action::Call(Call::ToggleLease(id)));
            }
            if self.outside.tasks[usize::from(id)].run == Run::Up && !node.flagged(Flags::NOT_READY)
            {
                actions.push(Action::ClearReady(id));
            }
            if !node.is_detached() {
                actions.push(Action::Detach(id));
            }
            if self.outside.tasks[usize::from(id)].is_working() {
                actions.push(Action::Call(Call::TeardownBy(id)));
                let whims = [Whim::Fail, Whim::Finish, Whim::Acknowledge, Whim::Hang];
                let possible = whims.into_iter().filter(|&whim| self.can(node, whim));
                actions.extend(possible.map(|whim| Action::Worker(id, whim)));
            }
        }
    }

    fn act(&mut self, action: Action) {
        let plan = self.rig.plan;
        match action {
            Action::Reconcile => self.reconcile(),
            Action::Poll(id) => self.poll(plan.node(id)),
            Action::BecomeReady(id) => self.become_ready(plan.node(id)),
            Action::Sleep | Action::Overdue => {
                self.now += u64::from(self.outside.timer.expect("the timer is set"));
                self.reconcile();
            }
            Action::Call(call) => self.call(call),
            Action::DropCall(position) => {
                self.outside.unattended = true;
                self.end_call(position);
            }
            Action::Worker(id, whim) => self.indulge(plan.node(id), whim),
            Action::Detach(id) => {
                // Whoever detaches a failed node takes it over.
                self.task(id).unanswered = false;
                plan.node(id).set_detached(true);
            }
            Action::ClearReady(id) => plan.node(id).clear_ready(),
            Action::SetReady(id) => plan.node(id).set_ready(),
            Action::Attach(id) => plan.node(id).set_detached(false),
        }
    }
}

impl Model for Search {
    type State = State;
    type Action = Action;

    fn init_states(&self) -> Vec<State> {
        let mut scene = self.load(&State {
            ram: Ram::default(),
            outside: Outside::default(),
            disturbances_left: 0,
        });
        scene.call(Call::Start);
        Vec::from([scene.save(self.disturbances)])
    }

    fn actions(&self, state: &State, actions: &mut Vec<Action>) {
        if state.outside.dead || state.outside.breach.is_some() {
            return;
        }
        let scene = self.load(state);
        actions.extend(scene.ready_actions());
        let (idle, may_disturb) = (actions.is_empty(), state.disturbances_left > 0);
        if state.outside.timer.is_some() && (idle || may_disturb) {
            actions.push(if idle { Action::Sleep } else { Action::Overdue });
        }
        if may_disturb {
            scene.add_disturbances(actions);
        }
        for (node, task) in self.rig.plan.all().zip(state.outside.tasks) {
            let unready = task.run == Run::Up && node.flagged(Flags::NOT_READY);
            actions.extend(unready.then_some(Action::SetReady(node.id)));
            actions.extend(node.is_detached().then_some(Action::Attach(node.id)));
        }
    }

    fn next_state(&self, state: &State, action: Action) -> Option<State> {
        let mut scene = self.load(state);
        scene.act(action);
        let next = scene.save(state.disturbances_left - u8::from(action.disturbs()));
        // A consumer that always restarts may rightly go on asking for what nobody will provide.
        let unmanaged = (self.rig.plan.some(self.rig.slot.owners)).any(TaskNode::is_aloof);
        if !action.disturbs() && !unmanaged {
            let hash = |state: &State| BuildHasherDefault::<DefaultHasher>::new().hash_one(state);
            self.steps.lock().unwrap().push((hash(state), hash(&next)));
        }
        Some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let kept = |_: &Self, state: &State| state.outside.breach.is_none();
        Vec::from([Property::always(PROPERTY, kept)])
    }
}

#[derive(Default)]
pub(super) struct Counts {
    pub(super) states: usize,
    pub(super) transitions: usize,
}

/// The error is a shortest history that breaks a promise.
pub(super) fn check(graph: &Blueprint, disturbances: u8) -> Result<Counts, String> {
    let search = Search {
        rig: Rig::new(graph.clone()),
        disturbances,
        steps: Mutex::default(),
    };
    let checker = (search.checker().threads(1))
        .finish_when(HasDiscoveries::AnyFailures)
        .target_state_count(TRANSITION_LIMIT)
        .spawn_bfs()
        .join();
    if let Some(path) = checker.discovery(PROPERTY) {
        let breach = path.last_state().outside.breach;
        let actions = path.into_actions();
        return Err(format!(
            "{breach:?}\nin {graph:?}\nafter `start`, {actions:?}"
        ));
    }
    if checker.state_count() >= TRANSITION_LIMIT {
        return Err(format!("the states of {graph:?} do not end"));
    }
    // With no cycle every schedule comes to rest, fair or not, and each rest has been judged.
    let steps = checker.model().steps.lock().unwrap();
    if toposort(&DiGraphMap::<u64, ()>::from_edges(steps.iter()), None).is_err() {
        return Err(format!("{graph:?} can go on for ever undisturbed"));
    }
    Ok(Counts {
        states: checker.unique_state_count(),
        transitions: checker.state_count(),
    })
}
