//! What a status says in the moments between two states.

use embassy_futures::poll_once;

use crate::support::*;

#[chancery_sim::test]
async fn a_status_tells_of_an_ending_that_the_reconciler_has_not_heard(sim: Sim) {
    supervisor_graph! {
        executor HIGH;
        node FAILS = Terminate, executor: HIGH, task: fails_after(&[10]), optional;
        node BOWS = Terminate, executor: HIGH, task: bows_late;
        node PARKS = Pause, executor: HIGH, task: bows_late;
    }
    async fn bows_late(node: Node) {
        Timer::after_millis(10).await;
        bows_out(node, 100).await;
    }
    HIGH.set(sim.tier(1).spawner());
    started(sim, &GRAPH).await;
    // The workers preempt this, and the reconciler does not.
    chancery_sim::burn(millis(11));
    let error = Cause::Error(BROKEN);
    assert_eq!(
        condition(&FAILS),
        (State::Stopping, Some(Reason::Fault(error)))
    );
    assert_eq!(FAILS.status().last_fault, Some(error));
    assert_eq!(condition(&BOWS), (State::Stopping, Some(Reason::Finished)));
    assert_eq!(condition(&PARKS), (State::Finished, Some(Reason::Finished)));
}

#[chancery_sim::test]
async fn a_node_whose_dependent_is_still_stopping_says_how_its_own_run_ended(sim: Sim) {
    supervisor_graph! {
        node RETURNS = Terminate, task: finishes_after(10), restart: always;
        node HANGS = Terminate, task: deaf, watchdog: 10ms, optional;
        node TOP = Terminate, deps: [RETURNS, HANGS], task: slow_to_stop(50);
    }
    started(sim, &GRAPH).await;
    until(sim, 20).await;
    assert_eq!(
        condition(&RETURNS),
        (State::Stopping, Some(Reason::Finished))
    );
    assert_eq!(
        HANGS.status().reason,
        Some(Reason::Fault(Cause::MissedBeat))
    );
}

#[chancery_sim::test]
async fn a_status_says_restarting_detached_or_not_parked(sim: Sim) {
    supervisor_graph! {
        node CYCLED = Terminate, task: slow_to_stop(50);
        node OWN = OnDemand, task: serve;
        node LATE = Pause, task: never_parks;
    }
    async fn never_parks(node: Node) {
        node.wait_shutdown().await;
        bows_out(node, 1000).await;
    }
    let supervisor = started(sim, &GRAPH).await;
    supervisor.stop_node(&LATE).await;
    sim.spawn(supervisor.start_node(&LATE, sim.spawner()));
    CYCLED.request_restart();
    OWN.set_detached(true);
    sim.settle().await;
    assert_eq!(
        condition(&CYCLED),
        (State::Stopping, Some(Reason::Restarting))
    );
    assert_eq!(condition(&OWN), (State::Stopped, Some(Reason::Detached)));
    assert_eq!(condition(&LATE), (State::Starting, Some(Reason::NotParked)));
}

#[chancery_sim::test]
async fn a_node_that_only_a_dependent_needs_says_what_it_waits_for(sim: Sim) {
    supervisor_graph! {
        node POWER = Terminate, task: ready_after(50), reports_ready;
        node RADIO = OnDemand, deps: [POWER], task: serve;
        node APP = Terminate, deps: [RADIO], task: serve;
    }
    run(sim, &GRAPH);
    until(sim, 10).await;
    assert_eq!(RADIO.status().reason, Some(Reason::WaitingFor(&POWER)));
}

#[chancery_sim::test]
async fn an_error_after_a_missed_beat_does_not_replace_it_as_the_fault(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_after(&[20]), watchdog: 10ms, optional;
        node TOP = Terminate, deps: [NET], task: slow_to_stop(50);
    }
    started(sim, &GRAPH).await;
    until(sim, 30).await;
    expect(&["20 -net"]);
    assert_eq!(NET.status().last_fault, Some(Cause::MissedBeat));
}

#[chancery_sim::test]
async fn a_node_that_is_about_to_start_has_no_reason_to_be_down(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: serve, disabled;
        node RADIO = OnDemand, task: serve;
    }
    started(sim, &GRAPH).await;
    APP.set_disabled(false);
    let mut lease = Box::pin(RADIO.acquire());
    assert!(poll_once(&mut lease).is_pending());
    assert_eq!(
        [condition(&APP), condition(&RADIO)],
        [(State::Stopped, None); 2]
    );
}

#[chancery_sim::test]
async fn a_lease_that_outlasts_a_teardown_leaves_its_node_asleep(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node APP = Terminate, deps: [RADIO], task: serve;
    }
    let supervisor = started(sim, &GRAPH).await;
    let _lease = RADIO.acquire().await.unwrap();
    supervisor.teardown().await;
    supervisor.start_node(&APP, sim.spawner()).await.unwrap();
    supervisor.stop_node(&APP).await;
    sim.settle().await;
    assert_eq!(condition(&RADIO), (State::Stopped, Some(Reason::Asleep)));
}
