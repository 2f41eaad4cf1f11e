//! The promises that can be checked for any graph: its events against what its shells really hold.

use chancery::test_hooks::is_aloof;
use chancery::{Event, Mode, State, TaskNode};

use crate::watch::{Watch, Watched};

/// The state that the node's latest event gave it.
fn last_state(watch: &Watch, node: &TaskNode) -> State {
    let records = watch.records.borrow();
    let latest = records.iter().rfind(|record| record.event.node == node);
    latest.map_or(State::Stopped, |record| record.event.state)
}

pub(crate) fn check_event(watch: &Watch, event: Event) {
    let watched: &Watched = watch.of(event.node);
    let name: &str = event.node.name;
    match event.state {
        _ if event.fault.is_some() || is_aloof(event.node) => {}
        State::Starting => {
            for &dependency in &watched.declared.dependencies {
                let is_up = matches!(
                    last_state(watch, dependency),
                    State::Running | State::Finished
                );
                assert!(
                    is_up || is_aloof(dependency) || watch.of(dependency).declared.is_spare,
                    "broken promise: {name} was started before {} was up",
                    dependency.name
                );
            }
        }
        // Stopping is no such sign: a node that fails is in that state ahead of its dependents.
        State::Stopped | State::Paused | State::BackingOff if !watched.declared.is_spare => {
            let is_user = |other: &&Watched| {
                other.declared.dependencies.contains(&event.node)
                    && other.has_run.get()
                    && !is_aloof(other.node)
                    && !matches!(
                        last_state(watch, other.node),
                        State::Paused | State::Finished
                    )
                    && (other.node.mode != Mode::Pause || other.node.is_running())
            };
            if let Some(user) = watch.nodes().into_iter().find(is_user) {
                panic!("broken promise: {name} went down before {}", user.node.name);
            }
        }
        _ => {}
    }
}

/// For when every executor is idle.
pub(crate) fn check_status(watch: &Watch) {
    for watched in watch
        .nodes()
        .into_iter()
        .filter(|watched| watched.declared.has_shell)
    {
        let (state, has_run) = (watched.node.status().state, watched.has_run.get());
        let is_true: bool = match state {
            State::Starting | State::Running | State::Paused | State::Stuck => has_run,
            State::Stopped | State::Waiting | State::BackingOff | State::Failed => !has_run,
            _ => true,
        };
        let worker: &str = if has_run { "a" } else { "no" };
        let name: &str = watched.node.name;
        assert!(
            is_true,
            "broken promise: {name} is {state}, but has {worker} worker"
        );
    }
}
