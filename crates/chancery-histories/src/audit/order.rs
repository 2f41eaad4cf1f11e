//! What must hold when a worker begins, hears a stop or is dropped.

use chancery::ResourceGate;

use crate::scene::{Life, Record, Scene};
use crate::shape::{Body, Node};

/// The worker is beginning or resuming.
pub fn check_beginning(scene: &Scene, index: usize) {
    let name: &str = scene.node(index).name;
    let moment: u64 = scene.moment();
    let is_allowed: bool = scene
        .intents
        .borrow()
        .iter()
        .any(|intent| intent.allows(index));
    assert!(
        is_allowed,
        "P6: {name} began while torn down, stopped or disabled"
    );
    if let Some(dep) = missing_dependency(scene, index, index, moment) {
        panic!("P1: {name} began before {} was up", scene.node(dep).name);
    }
    check_supplies(scene, index);
}

/// A node below `from` that is not up. `beginner` may not have heard of a lapse in this moment.
fn missing_dependency(scene: &Scene, beginner: usize, from: usize, moment: u64) -> Option<usize> {
    scene.shape.nodes[from].deps.iter().find_map(|&dep| {
        let (node, record): (&Node, &Record) = (&scene.shape.nodes[dep], &scene.records[dep]);
        // Up once spawned: another executor need not have polled it yet.
        let is_spawned_elsewhere: bool = node.body == Body::Spawn
            && !node.reports_ready
            && node.executor != scene.shape.nodes[beginner].executor;
        let has_finished: bool = record.ended_by_itself.get() && !node.must_keep_running();
        if has_finished || node.is_spare() {
            return missing_dependency(scene, beginner, dep, moment);
        }
        let is_up: bool = record.is_up.get() || record.lapsed_in.get() == Some(moment);
        (!is_up && !is_spawned_elsewhere).then_some(dep)
    })
}

/// The providers of the node's resources, each with the run that it was supplied by.
pub fn suppliers(scene: &Scene, index: usize) -> impl Iterator<Item = (usize, u32)> {
    let node: &Node = &scene.shape.nodes[index];
    let providers = [node.handle_from, node.parcel_from].into_iter();
    let runs: [Option<u32>; 2] = scene.records[index].supplied_by.get();
    providers
        .zip(runs)
        .filter_map(|(provider, run)| provider.zip(run))
}

pub fn check_supplies(scene: &Scene, index: usize) {
    for (provider, run) in suppliers(scene, index) {
        assert!(
            run == scene.records[provider].run.get(),
            "P4: {} has a value from an earlier run of {}",
            scene.node(index).name,
            scene.node(provider).name
        );
    }
}

/// A dependent that is not down, or whose loan is not back.
pub fn dependent_still_up(scene: &Scene, index: usize) -> Option<usize> {
    let mut dependents = scene.dependents[index].iter().copied();
    // Dependents hold a pool, not its spare members.
    dependents.find(|&dependent| !scene.shape.nodes[index].is_spare() && !is_down(scene, dependent))
}

pub fn is_down(scene: &Scene, index: usize) -> bool {
    match scene.records[index].life.get() {
        Life::Active => false,
        Life::Paused => true,
        Life::Gone => scene.rig.fittings[index]
            .token
            .is_none_or(|slot| slot.is_filled()),
    }
}

pub fn check_stop(scene: &Scene, index: usize) {
    if let Some(dependent) = dependent_still_up(scene, index) {
        let (name, dependent) = (scene.node(index).name, scene.node(dependent).name);
        panic!("P2: {name} was stopped before {dependent} was down");
    }
}

/// The supervisor drops only those workers that the manual says it may.
pub fn check_drop(scene: &Scene, index: usize) {
    let (node, record): (&Node, &Record) = (&scene.shape.nodes[index], &scene.records[index]);
    if record.life.get() == Life::Paused {
        return;
    }
    check_stop(scene, index);
    let is_overdue: bool = record.misdeeds.stopped_late.get() || record.misdeeds.started_late.get();
    // It may have come up, in this very poll, too late for the graph to have heard.
    let was_not_up: bool = node.is_slow_to_start()
        && (!record.has_come_up.get() || record.came_up_in.get() == scene.moment());
    assert!(
        node.body == Body::Cancel || is_overdue || was_not_up,
        "P2: {} was dropped in place of being asked to stop",
        scene.node(index).name
    );
}
