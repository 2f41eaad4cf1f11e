//! `watchdog:`, `beat` and the waits that are exempt.

use embassy_futures::select::select;

use crate::support::*;

/// Beats `count` times, a second apart, and then hangs.
async fn beats(node: Node, count: u32) {
    let _run = Run::begin(node);
    for _ in 0..count {
        Timer::after_secs(1).await;
        node.beat();
    }
    std::future::pending::<()>().await;
}

#[chancery_sim::test]
async fn a_worker_that_beats_in_time_is_left_alone(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: beats(1000), watchdog: 1001ms;
    }
    started(sim, &GRAPH).await;
    until(sim, 1_000_000).await;
    expect_status(&APP, "running");
}

#[chancery_sim::test]
#[should_panic(expected = "fatal at 3000 ms, app: missed its heartbeat")]
async fn a_worker_that_never_beats_fails_one_period_after_it_is_up(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        node APP = Terminate, task: deaf, watchdog: 3s;
    }
    started(sim, &GRAPH).await;
    until(sim, 10_000).await;
}

#[chancery_sim::test]
async fn the_watchdog_does_not_run_before_the_node_is_up(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: ready_after(10_000), reports_ready, watchdog: 1s, optional;
    }
    started(sim, &GRAPH).await;
    until(sim, 20_000).await;
    expect(&["11000 -app"]);
}

#[chancery_sim::test]
async fn a_hung_worker_is_dropped_unasked_once_its_dependents_are_down(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: beats(1), watchdog: 2s, restart: on_failure;
        node APP = Terminate, deps: [NET], task: slow_to_stop(500);
    }
    started(sim, &GRAPH).await;
    until(sim, 3200).await;
    assert!(!NET.shutdown_requested());
    until(sim, 4000).await;
    expect(&["3500 -app", "3500 -net", "3600 +net", "3600 +app"]);
}

#[chancery_sim::test]
async fn a_beat_from_an_interrupt_counts(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: serve, watchdog: 1s, optional;
    }
    started(sim, &GRAPH).await;
    for _ in 0..20 {
        sim.advance(Duration::from_millis(900)).await;
        sim.interrupt(|| APP.beat());
    }
    expect_status(&APP, "running");
    until(sim, 20_000).await;
    expect_status(&APP, "failed (missed its heartbeat)");
}

#[chancery_sim::test]
async fn an_unwatched_wait_costs_no_polls_and_its_end_is_a_beat(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: app, watchdog: 1s, optional;
    }
    async fn app(node: Node) {
        node.unwatched(Timer::after_secs(7200)).await;
        deaf(node).await;
    }
    started(sim, &GRAPH).await;
    until(sim, 2000).await;
    assert_unpolled(sim).await;
    until(sim, 7_300_000).await;
    expect(&["7200000 +app", "7201000 -app"]);
}

#[chancery_sim::test]
async fn dropping_an_unwatched_wait_rearms_the_watchdog(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: app, watchdog: 1s, optional;
    }
    async fn app(node: Node) {
        select(
            node.unwatched(std::future::pending::<()>()),
            Timer::after_secs(5),
        )
        .await;
        deaf(node).await;
    }
    started(sim, &GRAPH).await;
    until(sim, 10_000).await;
    expect(&["5000 +app", "6000 -app"]);
}

#[chancery_sim::test]
async fn a_run_killed_in_an_unwatched_wait_leaves_the_next_one_watched(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: app, watchdog: 1s, optional;
    }
    async fn app(node: Node) {
        let run = Run::begin(node);
        if run.index == 0 {
            node.unwatched(std::future::pending::<()>()).await;
        }
        std::future::pending::<()>().await;
    }
    started(sim, &GRAPH).await.restart(&APP).await;
    until(sim, 10_000).await;
    expect(&["2000 -app", "2000 +app", "3000 -app"]);
}

#[chancery_sim::test]
async fn waiting_in_acquire_is_exempt(sim: Sim) {
    supervisor_graph! {
        node MODEM = OnDemand, task: ready_after(10_000), reports_ready;
        node APP = Terminate, task: app, watchdog: 1s, optional;
    }
    async fn app(node: Node) {
        let _lease = MODEM.acquire().await.unwrap();
        deaf(node).await;
    }
    run(sim, &GRAPH);
    until(sim, 20_000).await;
    expect(&["0 +modem", "10000 +app", "11000 -app", "11000 -modem"]);
}

#[chancery_sim::test]
async fn a_slow_clean_up_is_bounded_by_the_ack_timeout_alone(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: slow_to_stop(4000), watchdog: 1s, ack_timeout: 5s;
    }
    started(sim, &GRAPH).await.try_teardown().await.unwrap();
    assert_eq!((now_ms(), APP.status().last_fault), (4000, None));
}

#[chancery_sim::test]
async fn finished_and_detached_nodes_are_not_watched(sim: Sim) {
    supervisor_graph! {
        node DONE = Terminate, task: finishes_after(10), watchdog: 1s;
        node FREE = Terminate, task: deaf, watchdog: 1s;
    }
    started(sim, &GRAPH).await;
    FREE.set_detached(true);
    until(sim, 60_000).await;
    assert_eq!(
        (DONE.status().last_fault, FREE.status().last_fault),
        (None, None)
    );
}

#[chancery_sim::test]
async fn no_consumer_begins_on_the_handle_of_a_hung_provider(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&LINK, 0, &[]), provides: [LINK], watchdog: 1s, optional;
        node SLOW = Terminate, deps: [NET], task: slow_to_stop(500);
        node LATE = Terminate, task: consumer, resources: [LINK: shared usize], disabled;
    }
    started(sim, &GRAPH).await;
    until(sim, 1200).await;
    LATE.set_disabled(false);
    until(sim, 5000).await;
    assert_eq!((beginnings(&LATE), LINK.get()), (vec![], None));
}

#[chancery_sim::test]
async fn a_beat_at_the_end_of_a_long_poll_counts_from_then(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: app, watchdog: 2s;
    }
    async fn app(node: Node) {
        for _ in 0..5 {
            Timer::after_millis(100).await;
            chancery_sim::burn(Duration::from_millis(1500));
            node.beat();
        }
    }
    started(sim, &GRAPH).await;
    APP.wait_finished().await;
    assert_eq!((now_ms(), APP.status().last_fault), (8000, None));
}

#[chancery_sim::test]
async fn beats_in_time_wake_no_call_that_waits_for_another_node(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: beats(1000), watchdog: 2s;
        node FLUSH = Terminate, task: slow_to_stop(60_000), ack_timeout: 2min;
    }
    let stop = sim.spawn(started(sim, &GRAPH).await.stop_node(&FLUSH));
    sim.settle().await;
    let polls: u64 = stop.polls();
    until(sim, 59_000).await;
    assert_eq!((stop.is_finished(), stop.polls()), (false, polls));
}
