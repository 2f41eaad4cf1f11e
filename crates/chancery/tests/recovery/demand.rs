//! When an `OnDemand` node is started, and when it is let go.

use crate::support::*;

#[chancery_sim::test]
async fn a_linger_counts_from_when_the_last_dependent_is_down(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve, linger: 100ms;
        node APP = Terminate, deps: [RADIO], task: slow_to_stop(50);
    }
    started(sim, &GRAPH).await.stop_node(&APP).await;
    until(sim, 1000).await;
    expect(&["50 -app", "150 -radio"]);
}

#[chancery_sim::test]
async fn a_teardown_stops_a_leased_node_without_waiting_for_bystanders(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node BYSTANDER = Terminate, task: slow_to_stop(50);
    }
    let supervisor = started(sim, &GRAPH).await;
    let _lease = RADIO.acquire().await.unwrap();
    supervisor.teardown().await;
    expect(&["0 +radio", "0 -radio", "50 -bystander"]);
}

#[chancery_sim::test]
async fn a_released_node_demands_one_dependency_while_another_is_still_starting(sim: Sim) {
    supervisor_graph! {
        node SLOW = Terminate, task: ready_after(50), reports_ready, disabled;
        node RADIO = OnDemand, task: serve;
        node APP = Terminate, deps: [SLOW, RADIO], task: serve;
    }
    started(sim, &GRAPH).await;
    until(sim, 10).await;
    SLOW.set_disabled(false);
    until(sim, 100).await;
    assert_eq!((beginnings(&RADIO), beginnings(&APP)), (vec![10], vec![60]));
}

#[chancery_sim::test]
async fn a_node_that_has_finished_lets_its_on_demand_dependency_go(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node SYNC = Terminate, deps: [RADIO], task: finishes_after(50);
    }
    started(sim, &GRAPH).await;
    until(sim, 100).await;
    expect(&["50 -sync", "50 -radio"]);
}

/// Does both within one pass of the reconciler, in the order that `swapped` picks.
fn at_once(swapped: bool, first: impl FnOnce(), second: impl FnOnce()) {
    if swapped {
        second();
        first();
    } else {
        first();
        second();
    }
}

#[chancery_sim::test]
async fn a_node_keeps_its_run_when_one_user_goes_just_as_another_comes(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node APP = Terminate, deps: [RADIO], task: serve, disabled;
    }
    started(sim, &GRAPH).await;
    for swapped in [false, true] {
        let lease = RADIO.acquire().await.unwrap();
        sim.settle().await;
        at_once(swapped, || drop(lease), || APP.set_disabled(false));
        sim.settle().await;
        assert_eq!(journal(), ["+radio", "+app"]);
        APP.set_disabled(true);
        sim.settle().await;
        forget();
    }
}

#[chancery_sim::test]
async fn a_node_does_not_start_for_a_user_that_goes_just_as_it_could(sim: Sim) {
    supervisor_graph! {
        on_event: note_radio;
        node POWER = Terminate, task: ready_after(0), reports_ready;
        node RADIO = OnDemand, deps: [POWER], task: serve;
        node BUS = OnDemand, deps: [RADIO], task: serve;
        node APP = Terminate, deps: [BUS], task: serve, disabled;
    }
    fn note_radio(event: chancery::Event) {
        if event.node == &RADIO {
            note(event);
        }
    }
    started(sim, &GRAPH).await;
    for swapped in [false, true] {
        POWER.clear_ready();
        sim.settle().await;
        APP.set_disabled(false);
        sim.settle().await;
        at_once(swapped, || POWER.set_ready(), || APP.set_disabled(true));
        sim.settle().await;
        assert_eq!(RADIO.status().state, State::Stopped);
        assert_eq!(journal(), NOTHING);
    }
}

#[chancery_sim::test]
async fn a_follower_waits_for_a_node_that_is_enabled_in_the_same_pass(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: ready_after(50), reports_ready, disabled;
        node APP = Terminate, after: [LOG], task: serve, disabled;
    }
    let supervisor = started(sim, &GRAPH).await;
    for swapped in [false, true] {
        at_once(
            swapped,
            || LOG.set_disabled(false),
            || APP.set_disabled(false),
        );
        sim.advance(millis(100)).await;
        LOG.set_disabled(true);
        APP.set_disabled(true);
        supervisor.start(sim.spawner()).await.unwrap();
        sim.settle().await;
    }
    assert_eq!(beginnings(&APP), [50, 150]);
}

#[chancery_sim::test]
async fn start_renews_the_demand_of_a_node_that_was_stopped(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node APP = Terminate, deps: [RADIO], task: serve;
    }
    started(sim, &GRAPH).await.stop_node(&APP).await;
    sim.settle().await;
    assert!(!RADIO.is_running());
    started(sim, &GRAPH).await;
    assert!(APP.is_running());
}

#[chancery_sim::test]
async fn a_node_behind_a_failed_dependency_lets_its_other_one_go(sim: Sim) {
    supervisor_graph! {
        node SENSOR = Terminate, task: fails_after(&[10]), optional;
        node RADIO = OnDemand, task: serve;
        node APP = Terminate, deps: [SENSOR, RADIO], task: serve;
    }
    started(sim, &GRAPH).await;
    until(sim, 20).await;
    assert!(!RADIO.is_running());
}

#[chancery_sim::test]
async fn a_teardown_stops_a_leased_node_right_after_its_holder(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node HOLDER = Pause, task: holder;
        node TOP = Terminate, deps: [HOLDER], task: slow_to_stop(20);
        node BYSTANDER = Terminate, task: slow_to_stop(50);
    }
    async fn holder(node: Node) {
        let _leases = (RADIO.acquire().await, RADIO.acquire().await);
        pausing(node).await;
    }
    started(sim, &GRAPH).await.teardown().await;
    expect(&["20 -top", "20 |holder", "20 -radio", "50 -bystander"]);
}

#[chancery_sim::test]
async fn a_failed_lease_does_not_cut_a_later_call_short(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: always_fails_after(10), reports_ready;
        node FLUSH = Terminate, task: slow_to_stop(50);
    }
    let supervisor = started(sim, &GRAPH).await;
    RADIO.acquire().await.unwrap_err();
    assert_eq!((supervisor.try_teardown().await, now_ms()), (Ok(()), 60));
}

#[chancery_sim::test]
async fn start_node_outlasts_a_start_in_a_graph_with_profiles(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        profile ONLINE = [RADIO];
    }
    let supervisor = started(sim, &GRAPH).await;
    supervisor.start_node(&RADIO, sim.spawner()).await.unwrap();
    started(sim, &GRAPH).await;
    assert!(RADIO.is_running());
}
