//! What must hold whenever every executor is idle.

use chancery::{Cause, Reason, ResourceGate, State, Status};
use embassy_time::Instant;

use super::faults::check_earned;
use crate::counts::{Counter, count};
use crate::scene::{Life, Record, Scene, millis};
use crate::shape::{Body, Millis, Mode, Node, WATCHDOG};

/// For slow drops, and for the rounding of a coarse clock.
const SLACK: Millis = 50;

pub fn check(scene: &Scene) {
    scene.end_moment();
    count(Counter::IdleAudits);
    let delivered: Vec<(usize, bool)> = scene.last_delivered.take();
    for request in scene.undelivered.take() {
        assert!(
            delivered.contains(&request),
            "P4: control request {request:?} was lost"
        );
    }
    for index in scene.indices() {
        let status: Status = scene.node(index).status();
        let checks = [
            check_state,
            check_reason,
            check_faults,
            check_bounds,
            check_slots,
        ];
        for check in checks {
            if let Err(problem) = check(scene, index, status) {
                let (name, life) = (scene.node(index).name, scene.records[index].life.get());
                panic!("{problem}: {name} is {status}, and its worker is {life:?}");
            }
        }
    }
    let mut intents = scene.intents.borrow_mut();
    let disabled: Vec<bool> = scene
        .indices()
        .map(|index| scene.node(index).is_disabled())
        .collect();
    intents.retain(|intent| intent.disabled == disabled);
    assert!(
        intents.iter().next().is_some(),
        "P5: no order of the calls disables {disabled:?}"
    );
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, problem: &'static str) -> Verdict {
    holds.then_some(()).ok_or(problem)
}

fn check_state(scene: &Scene, index: usize, status: Status) -> Verdict {
    let record: &Record = &scene.records[index];
    let life: Life = record.life.get();
    let is_active: bool = life == Life::Active;
    let fits: bool = match status.state {
        State::Running => {
            is_active && record.has_come_up.get() && record.heard_stop_at.get().is_none()
        }
        // A spawned task that returned instead of parking looks paused until it fails to resume.
        State::Starting | State::Paused if life == Life::Gone => {
            let node: &Node = &scene.shape.nodes[index];
            node.body == Body::Spawn && node.mode == Mode::Pause
        }
        State::Starting => is_active && !record.has_come_up.get(),
        State::Stuck => is_active,
        // A node that has failed is stopping until those that go before it are down.
        State::Stopping => is_active || waits_for_another(scene, index),
        State::Paused => life == Life::Paused,
        State::Finished => !is_active && record.ended_by_itself.get(),
        // A spawned task cannot be dropped, so it may be left parked.
        _ => {
            life == Life::Gone
                || life == Life::Paused && scene.shape.nodes[index].body == Body::Spawn
        }
    };
    require(fits, "P10: the state is untrue")?;
    require(
        scene.node(index).is_running() == is_active,
        "P10: is_running is untrue",
    )
}

/// Dependents, followers and the holders of leases go down first, and each may have its own.
fn waits_for_another(scene: &Scene, index: usize) -> bool {
    let is_active = |other: usize| scene.records[other].life.get() == Life::Active;
    let mut before: Vec<bool> = vec![false; scene.records.len()];
    before[index] = true;
    for (other, node) in scene.shape.nodes.iter().enumerate().skip(index + 1) {
        before[other] = node
            .deps
            .iter()
            .chain(&node.after)
            .any(|&earlier| before[earlier]);
    }
    let is_leased: bool = scene
        .indices()
        .any(|other| before[other] && scene.records[other].leases.get() > 0);
    scene
        .indices()
        .any(|other| is_active(other) && (before[other] || is_leased))
}

fn check_reason(scene: &Scene, index: usize, status: Status) -> Verdict {
    let node: &Node = &scene.shape.nodes[index];
    let fits: bool = match status.reason {
        None if status.state == State::Running => scene.records[index].is_up.get(),
        None => false,
        Some(Reason::Disabled) => scene.node(index).is_disabled(),
        // A pool takes back the wish for a spare member as it sees fit, and a sleep suspends a lease.
        Some(Reason::Asleep) if node.is_spare() || scene.records[index].leases.get() > 0 => scene
            .intents
            .borrow()
            .iter()
            .any(|intent| !intent.awake || !intent.allows(index)),
        Some(Reason::Asleep | Reason::StoppedOnRequest) => scene
            .intents
            .borrow()
            .iter()
            .any(|intent| !intent.allows(index)),
        Some(Reason::WaitingFor(other)) => {
            let other: usize = scene.index_of(other);
            node.deps.contains(&other) || node.after.contains(&other)
        }
        Some(Reason::NotReady) => !scene.records[index].is_up.get(),
        Some(_) => true,
    };
    require(fits, "P10: the reason is missing or untrue")
}

fn check_faults(scene: &Scene, index: usize, status: Status) -> Verdict {
    if let Some(cause) = status.last_fault {
        check_earned(scene, index, cause);
    }
    let record: &Record = &scene.records[index];
    let Some(code) = record.unseen_error.take() else {
        return Ok(());
    };
    // Another kind of fault may have followed it.
    let is_kept = |cause: Cause| cause == Cause::Error(code) || !matches!(cause, Cause::Error(_));
    require(
        status.last_fault.is_some_and(is_kept),
        "P8: an error is not in the status",
    )
}

fn check_bounds(scene: &Scene, index: usize, status: Status) -> Verdict {
    let (node, record): (&Node, &Record) = (&scene.shape.nodes[index], &scene.records[index]);
    let (since, limit): (Option<Instant>, Millis) = match status.state {
        _ if record.life.get() != Life::Active => return Ok(()),
        State::Starting => (record.active_since.get(), node.start_limit()),
        State::Running if node.watchdog => (record.hung_at.get(), WATCHDOG),
        // A shrink waits for a busy member.
        State::Stopping if !node.is_spare() => (record.heard_stop_at.get(), node.ack_limit()),
        _ => return Ok(()),
    };
    let is_overdue = |since: Instant| since.elapsed() > millis(limit + SLACK);
    require(
        !since.is_some_and(is_overdue),
        "P8: a wait has outlasted its bound",
    )
}

fn check_slots(scene: &Scene, index: usize, status: Status) -> Verdict {
    let fittings = &scene.rig.fittings[index];
    let is_gone: bool = scene.records[index].life.get() == Life::Gone;
    let is_back: bool = fittings
        .token
        .is_none_or(|slot| slot.is_filled() == is_gone);
    let has_backlog: bool = fittings.jobs.is_some_and(|jobs| !jobs.is_empty());
    let is_idle: bool = scene.records[index].is_idle.get();
    require(
        !(has_backlog && is_idle),
        "P4: a member sleeps while a job waits",
    )?;
    require(is_back, "P4: a loan is not where it should be")?;
    if !matches!(
        status.state,
        State::Stopped | State::Failed | State::BackingOff
    ) {
        return Ok(());
    }
    let is_filled: bool = fittings.handle.is_some_and(|slot| slot.is_filled())
        || fittings.parcel.is_some_and(|slot| slot.is_filled());
    require(!is_filled, "P4: a provider's slot has outlasted its run")
}
