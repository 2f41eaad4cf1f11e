//! `acquire` and `linger:`.

use chancery::Lease;

use crate::support::*;

supervisor_graph! {
    node POWER = OnDemand, task: serve;
    node MODEM = OnDemand, deps: [POWER], task: ready_after(100), reports_ready, linger: 1s;
}

/// Leases `other` for its whole run, and takes 50 ms to stop.
async fn holder(node: Node, other: Node) {
    let _lease: Result<Lease, Fault> = other.acquire().await;
    slow_to_stop(node, 50).await;
}

#[chancery_sim::test]
async fn a_lease_starts_the_node_with_what_it_needs_and_linger_outlasts_it(sim: Sim) {
    started(sim, &GRAPH).await;
    expect_status(&MODEM, "stopped (not needed)");
    let lease: Lease = MODEM.acquire().await.unwrap();
    assert_eq!((now_ms(), lease.node()), (100, &MODEM));
    until(sim, 5000).await;
    drop(lease);
    until(sim, 10_000).await;
    expect(&["0 +power", "0 +modem", "6000 -modem", "6000 -power"]);
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn the_last_of_many_leases_lets_the_node_go(sim: Sim) {
    started(sim, &GRAPH).await;
    for index in 1..=300 {
        sim.spawn(async move {
            let _lease: Lease = MODEM.acquire().await.unwrap();
            Timer::after_millis(index * 10).await;
        });
    }
    until(sim, 10_000).await;
    expect(&["0 +power", "0 +modem", "4100 -modem", "4100 -power"]);
}

#[chancery_sim::test]
async fn a_lease_during_the_linger_keeps_the_run_and_renews_the_linger(sim: Sim) {
    started(sim, &GRAPH).await;
    drop(MODEM.acquire().await.unwrap());
    until(sim, 900).await;
    drop(MODEM.acquire().await.unwrap());
    until(sim, 10_000).await;
    expect(&["0 +power", "0 +modem", "1900 -modem", "1900 -power"]);
}

#[chancery_sim::test]
async fn a_dropped_acquire_leaves_no_lease(sim: Sim) {
    started(sim, &GRAPH).await;
    embassy_time::with_timeout(Duration::from_millis(50), MODEM.acquire())
        .await
        .unwrap_err();
    until(sim, 5000).await;
    assert_eq!((beginnings(&POWER), POWER.is_running()), (vec![0], false));
}

#[chancery_sim::test]
async fn acquire_fails_at_once_while_torn_down_or_disabled(sim: Sim) {
    assert_eq!(MODEM.acquire().await.unwrap_err().cause, Cause::Asleep);
    let supervisor = started(sim, &GRAPH).await;
    MODEM.set_disabled(true);
    assert_eq!(MODEM.acquire().await.unwrap_err().cause, Cause::Disabled);
    MODEM.set_disabled(false);
    supervisor.teardown().await;
    assert_eq!(MODEM.acquire().await.unwrap_err().cause, Cause::Asleep);
    assert_eq!((now_ms(), beginnings(&POWER)), (0, vec![]));
}

#[chancery_sim::test]
async fn acquire_names_a_disabled_dependency(sim: Sim) {
    started(sim, &GRAPH).await;
    POWER.set_disabled(true);
    let fault: Fault = MODEM.acquire().await.unwrap_err();
    assert_eq!(fault.to_string(), "modem: dependency power is down");
}

#[chancery_sim::test]
async fn a_teardown_ends_a_pending_acquire(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    let pending = sim.spawn(MODEM.acquire());
    until(sim, 50).await;
    supervisor.teardown().await;
    assert_eq!(
        (pending.await.unwrap_err().cause, now_ms()),
        (Cause::Asleep, 50)
    );
}

#[chancery_sim::test]
async fn a_teardown_cuts_the_linger_short(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    drop(MODEM.acquire().await.unwrap());
    until(sim, 200).await;
    supervisor.teardown().await;
    assert_eq!((now_ms(), POWER.is_running()), (200, false));
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn a_lease_that_survives_a_teardown_applies_again_at_wake(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    let _lease: Lease = MODEM.acquire().await.unwrap();
    supervisor.teardown().await;
    until(sim, 5000).await;
    supervisor.try_start(sim.spawner()).await.unwrap();
    until(sim, 60_000).await;
    assert_eq!(
        (beginnings(&MODEM), MODEM.is_running()),
        (vec![0, 5000], true)
    );
}

#[chancery_sim::test]
async fn a_lease_dropped_during_sleep_starts_nothing_at_wake(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    let lease: Lease = MODEM.acquire().await.unwrap();
    supervisor.teardown().await;
    drop(lease);
    started(sim, &GRAPH).await;
    assert_eq!(beginnings(&MODEM), [0]);
}

#[chancery_sim::test]
async fn a_teardown_stops_a_chain_of_leases_from_the_top(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node LINK = OnDemand, task: holder(&RADIO);
        node APP = Terminate, task: holder(&LINK);
    }
    started(sim, &GRAPH).await.try_teardown().await.unwrap();
    expect(&["50 -app", "100 -link", "100 -radio"]);
}

#[chancery_sim::test]
async fn a_teardown_breaks_a_cycle_of_leases(sim: Sim) {
    supervisor_graph! {
        node A = OnDemand, task: holder(&B);
        node B = OnDemand, task: holder(&A);
    }
    let supervisor = started(sim, &GRAPH).await;
    drop(A.acquire().await.unwrap());
    sim.settle().await;
    supervisor.try_teardown().await.unwrap();
    assert!(!A.is_running() && !B.is_running() && now_ms() <= 100);
}

#[chancery_sim::test]
async fn a_teardown_ends_though_a_node_leases_its_own_dependent(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: holder(&TOP);
        node TOP = OnDemand, deps: [BASE], task: serve;
    }
    started(sim, &GRAPH).await.try_teardown().await.unwrap();
    expect(&["0 -top", "50 -base"]);
}

#[chancery_sim::test]
async fn a_node_whose_lease_has_ended_does_not_delay_the_leased_node(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node KEEPER = Terminate, task: holder(&RADIO);
        node PAST = Terminate, task: past;
    }
    async fn past(node: Node) {
        Timer::after_millis(10).await;
        drop(RADIO.acquire().await.unwrap());
        slow_to_stop(node, 1000).await;
    }
    let supervisor = started(sim, &GRAPH).await;
    until(sim, 20).await;
    supervisor.try_teardown().await.unwrap();
    expect(&["10 +past", "70 -keeper", "70 -radio", "1020 -past"]);
}

#[chancery_sim::test]
async fn a_paused_holder_lets_its_node_sleep_and_has_it_back_at_wake(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node APP = Pause, task: app;
    }
    async fn app(node: Node) {
        let _lease: Lease = RADIO.acquire().await.unwrap();
        pausing(node).await;
    }
    let supervisor = started(sim, &GRAPH).await;
    supervisor.try_teardown().await.unwrap();
    expect(&["0 |app", "0 -radio"]);
    started(sim, &GRAPH).await;
    assert!(RADIO.is_running());
}

#[chancery_sim::test]
async fn a_leased_node_that_fails_is_restarted_for_its_holder(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: fails_after(&[50]), restart: on_failure;
    }
    started(sim, &GRAPH).await;
    let _lease: Lease = RADIO.acquire().await.unwrap();
    until(sim, 1000).await;
    expect(&["0 +radio", "50 -radio", "150 +radio"]);
}

#[chancery_sim::test]
async fn a_failure_to_start_goes_to_acquire_and_the_next_one_tries_again(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: fails_at_once;
    }
    started(sim, &GRAPH).await;
    for _ in 0..2 {
        assert_eq!(
            RADIO.acquire().await.unwrap_err().cause,
            Cause::Error(BROKEN)
        );
        sim.advance(Duration::from_secs(1)).await;
    }
    assert_eq!(beginnings(&RADIO), [0, 1000]);
}

#[chancery_sim::test]
async fn acquiring_again_and_again_does_not_defeat_the_backoff(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: fails_at_once, restart: on_failure, backoff: 1s..1min;
    }
    started(sim, &GRAPH).await;
    while now_ms() < 7500 {
        RADIO.acquire().await.unwrap_err();
        sim.advance(Duration::from_millis(100)).await;
    }
    assert_eq!(beginnings(&RADIO), [0, 1000, 3000, 7000]);
}

#[chancery_sim::test]
async fn a_failed_node_that_nobody_wants_is_not_restarted(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: fails_at_once, restart: on_failure;
    }
    started(sim, &GRAPH).await;
    RADIO.acquire().await.unwrap_err();
    until(sim, 60_000).await;
    assert_eq!(beginnings(&RADIO), [0]);
}

#[chancery_sim::test]
async fn an_on_demand_dependency_lingers_through_its_dependents_backoff(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve, linger: 1s;
        node APP = Terminate, deps: [RADIO], task: fails_after(&[50]), restart: on_failure;
    }
    let supervisor = started(sim, &GRAPH).await;
    until(sim, 500).await;
    supervisor.stop_node(&APP).await;
    until(sim, 5000).await;
    expect(&["50 -app", "150 +app", "500 -app", "1500 -radio"]);
}

#[chancery_sim::test]
async fn start_does_not_wait_for_a_node_that_only_a_lease_wants(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: ready_after(10_000), reports_ready;
        node APP = Terminate, task: holder(&RADIO);
    }
    started(sim, &GRAPH).await;
    assert_eq!((now_ms(), RADIO.status().state), (0, State::Starting));
}

#[chancery_sim::test]
async fn a_leased_node_that_fails_during_the_boot_is_the_holders_problem(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: fails_after(&[10]), reports_ready;
        node SLOW = Terminate, task: ready_after(100), reports_ready;
        node APP = Terminate, task: holder(&RADIO);
    }
    run(sim, &GRAPH);
    until(sim, 1000).await;
    assert_eq!(
        (RADIO.status().state, beginnings(&APP)),
        (State::Failed, vec![10])
    );
}

#[chancery_sim::test]
async fn a_lease_taken_while_the_node_stops_gets_a_new_run(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: slow_to_stop(100);
    }
    started(sim, &GRAPH).await;
    drop(RADIO.acquire().await.unwrap());
    until(sim, 50).await;
    let _lease: Lease = RADIO.acquire().await.unwrap();
    assert_eq!((now_ms(), beginnings(&RADIO)), (100, vec![0, 100]));
}

#[chancery_sim::test]
async fn a_lease_on_a_node_that_failed_while_lingering_starts_it_again(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: fails_after(&[50]), linger: 1s, restart: on_failure;
    }
    started(sim, &GRAPH).await;
    drop(RADIO.acquire().await.unwrap());
    until(sim, 5000).await;
    let _lease: Lease = RADIO.acquire().await.unwrap();
    assert_eq!(beginnings(&RADIO), [0, 5000]);
}

#[chancery_sim::test]
async fn disabling_overrides_a_lease_until_the_node_is_enabled(sim: Sim) {
    started(sim, &GRAPH).await;
    let _lease: Lease = MODEM.acquire().await.unwrap();
    MODEM.set_disabled(true);
    until(sim, 200).await;
    assert!(!POWER.is_running());
    MODEM.set_disabled(false);
    MODEM.wait_up().await;
    assert_eq!(beginnings(&MODEM), [0, 200]);
}

#[chancery_sim::test]
async fn a_set_up_node_that_has_finished_runs_again_for_a_later_lease(sim: Sim) {
    supervisor_graph! {
        node WARM_UP = OnDemand, task: finishes_after(0);
    }
    started(sim, &GRAPH).await;
    for _ in 0..2 {
        let lease: Lease = WARM_UP.acquire().await.unwrap();
        WARM_UP.wait_finished().await;
        drop(lease);
        sim.advance(Duration::from_secs(1)).await;
    }
    assert_eq!(beginnings(&WARM_UP), [0, 1000]);
}
