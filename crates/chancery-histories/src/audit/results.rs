//! What must hold when a call returns.

use chancery::{Cause, Fault};

use super::faults::check_earned;
use super::order::{dependent_still_up, is_down};
use crate::counts::{Counter, count};
use crate::history::Call;
use crate::scene::{Life, Record, Scene};
use crate::shape::{Body, Node};

/// How things stood when a call was made.
pub struct Baseline {
    /// `None` if the call raced with another, or with news of a worker.
    disturbances: Option<u64>,
    activations: Vec<u32>,
}

impl Baseline {
    pub fn take(scene: &Scene) -> Self {
        let is_alone: bool = scene.disturbances.get() == scene.disturbances_before_moment.get() + 1;
        let activations = scene.records.iter().map(|record| record.activations.get());
        Self {
            disturbances: is_alone.then_some(scene.disturbances.get()),
            activations: activations.collect(),
        }
    }

    /// With anything else going on, a result may be out of date by the time that it is seen.
    pub fn judge(&self, scene: &Scene, call: Call, outcome: Result<(), Fault>) {
        if let Err(fault) = outcome {
            check_earned(scene, scene.index_of(fault.node), fault.cause);
        }
        if self.disturbances != Some(scene.disturbances.get()) {
            return;
        }
        count(Counter::JudgedCalls);
        match outcome {
            Ok(()) => self.check_done(scene, call),
            // A pool may start or stop a spare member at any time.
            Err(Fault {
                cause: Cause::Overtaken,
                node,
            }) => assert!(
                scene.shape.nodes[scene.index_of(node)].is_spare(),
                "P5: {call:?} says that it was overtaken, but no other call was made"
            ),
            Err(_) => {}
        }
    }

    fn check_done(&self, scene: &Scene, call: Call) {
        let is_spare = |index: usize| scene.shape.nodes[index].is_spare();
        let unmet: Option<usize> = match call {
            Call::Teardown => scene.indices().find(|&index| !is_down(scene, index)),
            Call::StopNode(index) if is_spare(index) => None,
            Call::StopNode(index) => Some(index)
                .filter(|&index| !is_down(scene, index))
                .or_else(|| dependent_still_up(scene, index)),
            Call::Deactivate(index) => (scene.shape.peers(index))
                .chain(scene.dependents[index].iter().copied())
                .find(|&index| !is_down(scene, index)),
            // It may have come up, and been cycled for a consumer's sake before the caller ran on.
            Call::Acquire(index)
                if scene.records[index].activations.get() != self.activations[index] =>
            {
                None
            }
            Call::StartNode(index) | Call::Acquire(index) => {
                Some(index).filter(|&index| !is_spare(index) && !seems_up(scene, index))
            }
            Call::Restart(index) => Some(index).filter(|&index| {
                let record: &Record = &scene.records[index];
                let is_same_run: bool = record.activations.get() == self.activations[index];
                is_same_run && record.life.get() == Life::Active && !is_spare(index)
            }),
            Call::Start | Call::Enter(_) => {
                scene.indices().find(|&index| is_overlooked(scene, index))
            }
            Call::RespawnTerminate | Call::Activate(_) => None,
        };
        if let Some(index) = unmet {
            panic!(
                "P5: {call:?} returned Ok before {} had followed",
                scene.node(index).name
            );
        }
    }
}

fn seems_up(scene: &Scene, index: usize) -> bool {
    let record: &Record = &scene.records[index];
    // A spawned task is up before its first poll.
    record.is_up.get()
        || record.ended_by_itself.get()
        || scene.shape.nodes[index].body == Body::Spawn
}

/// A wanted node that is not up, though it and all below it have behaved and may run.
fn is_overlooked(scene: &Scene, index: usize) -> bool {
    let intents = scene.intents.borrow();
    let is_wanted: bool = intents.complete().all(|intent| intent.wants(index));
    if !is_wanted || seems_up(scene, index) {
        return false;
    }
    let below: Vec<bool> = crate::intent::with_dependencies(&scene.shape, &[index]);
    scene.indices().filter(|&other| below[other]).all(|other| {
        let node: &Node = &scene.shape.nodes[other];
        !node.is_spare()
            && node.after.is_empty()
            && scene.records[other].misdeeds.are_none()
            && scene.records[other].lapsed_in.get().is_none()
            && intents.complete().all(|intent| intent.allows(other))
    }) && scene.dependents[index]
        .iter()
        .all(|&above| scene.records[above].misdeeds.are_none())
}

/// The application's loop has received a control request.
pub fn check_delivery(scene: &Scene, request: (usize, bool)) {
    let mut waiting = scene.undelivered.borrow_mut();
    let position: Option<usize> = waiting.iter().position(|&other| other == request);
    let position: usize = position.expect("P4: a control request came that nobody made");
    // Requests of one kind merge, so one is excused by a newer one, or by one that has just come.
    for older in 0..position {
        let is_replaced: bool = waiting[older + 1..].contains(&waiting[older])
            || scene.last_delivered.borrow().contains(&waiting[older]);
        assert!(
            is_replaced,
            "P4: request {request:?} came before {:?}",
            waiting[older]
        );
    }
    waiting.drain(..=position);
    scene.last_delivered.borrow_mut().push(request);
}
