//! Durations at their limit and as constants, and the traits that a graph takes from its nodes.

use crate::support::*;

const DAY_MS: u64 = 24 * 60 * 60 * 1000;

#[chancery_sim::test]
async fn the_longest_duration_is_never_short_and_leaves_short_ones_accurate(sim: Sim) {
    supervisor_graph! {
        node PATIENT = Terminate, task: deaf, ack_timeout: 24 * DAY_MS;
        node HASTY = Terminate, task: deaf, ack_timeout: 100ms;
    }
    sim.set_time_limit(millis(25 * DAY_MS));
    let supervisor = started(sim, &GRAPH).await;
    // The clock's unit is now 2,048 ticks, and a wait may be up to two of them late.
    let unit = Duration::from_ticks(2048);
    for (node, limit) in [(&HASTY, millis(100)), (&PATIENT, millis(24 * DAY_MS))] {
        sim.advance(unit - Duration::from_ticks(1)).await;
        let began: Instant = Instant::now();
        let outcome = supervisor.try_stop_node(node).await;
        assert_eq!(outcome, fault(node, Cause::AckTimeout));
        assert!((limit..limit + unit * 2).contains(&began.elapsed()));
    }
}

#[chancery_sim::test]
async fn constants_give_exact_durations(sim: Sim) {
    const IN_MILLIS: u32 = 250;
    const IN_TICKS: Duration = Duration::from_ticks(1234);
    supervisor_graph! {
        node FIRST = Terminate, task: deaf, ack_timeout: IN_MILLIS;
        node SECOND = Terminate, task: deaf, ack_timeout: IN_TICKS;
        node THIRD = Terminate, task: deaf;
    }
    let supervisor = started(sim, &GRAPH).await;
    for (node, limit) in [
        (&FIRST, millis(250)),
        (&SECOND, IN_TICKS),
        (&THIRD, seconds(2)),
    ] {
        let began: Instant = Instant::now();
        supervisor.try_stop_node(node).await.unwrap_err();
        assert_eq!(began.elapsed(), limit);
    }
}

#[chancery_sim::test]
async fn a_coarse_clock_adds_no_linger_where_none_is_declared(sim: Sim) {
    supervisor_graph! { node RADIO = OnDemand, task: serve, start_timeout: DAY_MS; }
    started(sim, &GRAPH).await;
    drop(RADIO.acquire().await.unwrap());
    sim.settle().await;
    expect(&["0 +radio", "0 -radio"]);
}

#[chancery_sim::test]
async fn a_node_with_no_linger_stops_at_once_late_in_the_clocks_range(sim: Sim) {
    supervisor_graph! { node RADIO = OnDemand, task: serve; }
    sim.start_at(Instant::from_ticks(3 << 30));
    started(sim, &GRAPH).await;
    drop(RADIO.acquire().await.unwrap());
    sim.settle().await;
    assert_eq!(journal(), ["+radio", "-radio"]);
}

#[chancery_sim::test]
async fn a_short_run_is_not_stable_after_the_clock_has_passed_32_bits(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: fails_after(&[10; 3]), restart: on_failure; }
    const BOOT_MS: u64 = 30 * DAY_MS;
    sim.start_at(Instant::from_millis(BOOT_MS));
    started(sim, &GRAPH).await;
    sim.advance(seconds(1)).await;
    assert_eq!(beginnings(&APP), [0, 110, 320, 730].map(|at| BOOT_MS + at));
}

#[chancery_sim::test]
async fn an_error_is_heard_in_a_graph_that_declares_nothing_else(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: fails_at_once; }
    let outcome = Supervisor::new(&GRAPH).try_start(sim.spawner()).await;
    assert_eq!(outcome, fault(&APP, Cause::Error(BROKEN)));
}

#[chancery_sim::test]
async fn a_wait_just_beyond_the_finest_clocks_range_sets_no_early_timer(sim: Sim) {
    const LIMIT: Duration = Duration::from_ticks((1 << 30) + 1);
    supervisor_graph! { node APP = Terminate, task: deaf, ack_timeout: LIMIT; }
    sim.spawn(started(sim, &GRAPH).await.try_stop_node(&APP));
    sim.settle().await;
    assert!(sim.next_deadline().unwrap() >= Instant::now() + LIMIT);
}
