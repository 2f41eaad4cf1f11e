//! A fault must be one that its node's worker has earned.

use chancery::{Cause, Event, Fault};
use embassy_time::Instant;

use super::outside_critical_section;
use crate::counts::{Counter, count};
use crate::scene::{Life, Misdeeds, Record, Scene, millis, scene};
use crate::shape::{Body, Millis, Node, WATCHDOG};
use crate::worker::MARGIN;

pub fn check_earned(scene: &Scene, index: usize, cause: Cause) {
    let misdeeds: &Misdeeds = &scene.records[index].misdeeds;
    let is_spawned: bool = scene.shape.nodes[index].body == Body::Spawn;
    let is_earned: bool = match cause {
        Cause::Error(code) => misdeeds.errors.borrow().contains(&code),
        Cause::MissedBeat => misdeeds.hung.get(),
        Cause::StartTimeout | Cause::NotProvided(_) => misdeeds.started_late.get(),
        Cause::AckTimeout => misdeeds.stopped_late.get(),
        Cause::StorageBusy => is_spawned && misdeeds.stopped_late.get(),
        Cause::Exited => misdeeds.exited.get(),
        Cause::SlotEmpty(_) | Cause::ExecutorMissing(_) => false,
        // The rest say why a call gave way, and blame no worker.
        _ => true,
    };
    assert!(
        is_earned,
        "P8: {} is wrongly blamed: {cause}",
        scene.node(index).name
    );
}

pub fn on_event(event: Event) {
    outside_critical_section("on_event");
    let scene: &Scene = scene();
    let Some(cause) = event.fault else {
        return;
    };
    let index: usize = scene.index_of(event.node);
    check_earned(scene, index, cause);

    let (node, record): (&Node, &Record) = (&scene.shape.nodes[index], &scene.records[index]);
    let (since, limit): (Option<Instant>, Millis) = match cause {
        Cause::MissedBeat => (record.hung_at.get(), WATCHDOG),
        Cause::AckTimeout => (record.heard_stop_at.get(), node.ack_limit()),
        Cause::StartTimeout => (record.active_since.get(), node.start_limit()),
        _ => return,
    };
    // The worker's clock starts a little after the graph's, by up to a job or a beat.
    let is_early = |since: Instant| since.elapsed() + millis(MARGIN + 10) < millis(limit);
    assert!(
        !(record.life.get() == Life::Active && since.is_some_and(is_early)),
        "P8: {} was timed out early: {cause}",
        event.node.name
    );
}

/// Ends the history, which passes if the fault is rightly fatal.
pub fn on_fatal(fault: Fault) -> ! {
    let scene: &Scene = scene();
    let index: usize = scene.index_of(fault.node);
    check_earned(scene, index, fault.cause);
    let node: &Node = &scene.shape.nodes[index];
    let is_covered: bool = match fault.cause {
        Cause::AckTimeout => node.survives_overrun(),
        Cause::Exited => node.survives_exit(),
        _ => node.survives_failure(),
    };
    assert!(
        scene.setting.reckless && !is_covered,
        "P8: this should not be fatal: {fault}"
    );
    count(Counter::Fatal);
    crate::driver::pass(scene)
}
