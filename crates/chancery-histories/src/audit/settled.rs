//! What must hold once all workers behave and the graph has settled.

use chancery::{ResourceGate, State};

use super::order::{check_supplies, suppliers};
use crate::counts::{Counter, count};
use crate::intent::Intent;
use crate::scene::{Life, Record, Scene};
use crate::shape::Node;

pub fn check(scene: &Scene) {
    count(Counter::IntentAudits);
    assert_eq!(
        scene.calls_in_flight.get(),
        0,
        "P8: a call has not returned"
    );
    // `check_state` and `check_earned` have vouched for these.
    let states: Vec<State> = scene
        .indices()
        .map(|index| scene.node(index).status().state)
        .collect();
    check_intent(scene, &states);
    check_resources(scene, &states);
    check_pools(scene);
}

fn check_intent(scene: &Scene, states: &[State]) {
    let mut intents = scene.intents.borrow_mut();
    let mut problems: Vec<String> = Vec::new();
    intents.retain(|intent| {
        let problem: Option<String> = mismatch(scene, states, intent);
        problems.extend(problem.clone());
        problem.is_none()
    });
    assert!(
        intents.iter().next().is_some(),
        "P5: the graph fits no order of the calls: {}",
        problems.join("; or ")
    );
}

/// A node that runs though `intent` does not call for it, or the reverse.
fn mismatch(scene: &Scene, states: &[State], intent: &Intent) -> Option<String> {
    let nodes: &[Node] = &scene.shape.nodes;
    let mut viable: Vec<bool> = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let has_failed: bool = states[index] == State::Failed && !node.is_spare();
        viable
            .push(intent.allows(index) && !has_failed && node.deps.iter().all(|&dep| viable[dep]));
    }
    let mut demanded: Vec<bool> = vec![false; nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        let record: &Record = &scene.records[index];
        let is_active: bool = record.life.get() == Life::Active;
        demanded[index] |= intent.awake && node.takes_leases() && record.leases.get() > 0;
        let is_wanted: bool = match states[index] {
            State::Finished => false,
            // Whether a spare member runs is up to its pool.
            _ if node.is_spare() => is_active,
            _ => intent.wants(index) || demanded[index],
        };
        if is_active != (viable[index] && is_wanted) {
            let should: &str = if is_active { "should not" } else { "should" };
            return Some(format!("{} {should} run", scene.node(index).name));
        }
        if viable[index] && (is_wanted || demanded[index]) {
            node.deps.iter().for_each(|&dep| demanded[dep] = true);
        }
    }
    None
}

fn check_resources(scene: &Scene, states: &[State]) {
    let mut parcels: u32 = 0;
    for index in scene.indices() {
        let slot = scene.rig.fittings[index].parcel;
        parcels += u32::from(slot.is_some_and(|slot| slot.is_filled()));
        if scene.records[index].life.get() == Life::Gone {
            continue;
        }
        parcels += u32::from(scene.shape.nodes[index].parcel_from.is_some());
        check_supplies(scene, index);
        for (provider, _) in suppliers(scene, index) {
            assert!(
                matches!(
                    states[provider],
                    State::Running | State::Paused | State::Finished
                ),
                "P4: {} keeps a value from {}, which is {}",
                scene.node(index).name,
                scene.node(provider).name,
                states[provider]
            );
        }
    }
    assert_eq!(
        scene.parcels.get(),
        parcels,
        "P4: a consumed resource has leaked"
    );
}

fn check_pools(scene: &Scene) {
    let mut accounted: u64 = scene.counts.borrow().get(Counter::Jobs);
    for index in scene
        .indices()
        .filter(|&index| scene.shape.peers(index).start == index)
    {
        let Some(jobs) = scene.rig.fittings[index].jobs else {
            continue;
        };
        let is_active = |peer: usize| scene.records[peer].life.get() == Life::Active;
        let is_served: bool = scene.shape.peers(index).any(is_active);
        assert!(
            jobs.is_empty() || !is_served,
            "P4: a job waits beside an idle member"
        );
        accounted += jobs.len() as u64;
    }
    assert_eq!(
        accounted,
        scene.jobs_sent.get(),
        "P4: a job was lost or doubled"
    );
}

/// Follows [`check`] once every timer that a worker has dropped is past.
pub async fn check_idle(scene: &Scene) {
    let beats = |record: &Record| record.life.get() == Life::Active && record.keeps_beating.get();
    if scene.records.iter().any(beats) {
        return;
    }
    assert_eq!(
        scene.sim.next_deadline(),
        None,
        "P7: a settled graph has a timer set"
    );
    let polls: u64 = scene.sim.polls();
    scene.sim.advance(crate::scene::millis(1_000)).await;
    assert_eq!(scene.sim.polls(), polls, "P7: a settled graph is polled");
}
