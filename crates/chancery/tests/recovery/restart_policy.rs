//! `restart:`, `backoff:` and `max_restarts:`.

use crate::support::*;

#[chancery_sim::test]
async fn the_default_backoff_doubles_from_100_ms_to_30_s(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_at_once, restart: on_failure;
    }
    started(sim, &GRAPH).await;
    until(sim, 120_000).await;
    let gaps: Vec<u64> = beginnings(&NET)
        .windows(2)
        .map(|pair| pair[1] - pair[0])
        .collect();
    assert_eq!(
        gaps,
        [
            100, 200, 400, 800, 1600, 3200, 6400, 12_800, 25_600, 30_000, 30_000
        ]
    );
}

#[chancery_sim::test]
async fn the_backoff_stays_at_its_longest_through_hundreds_of_failures(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_at_once, restart: on_failure, backoff: 1s..2s;
    }
    started(sim, &GRAPH).await;
    until(sim, 1_001_000).await;
    assert_eq!(
        (NET.status().restarts, beginnings(&NET).pop()),
        (501, Some(1_001_000))
    );
}

#[chancery_sim::test]
async fn start_does_not_wait_through_a_backoff(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_at_once, restart: on_failure, backoff: 5s..5s;
        node APP = Terminate, deps: [NET], task: serve;
    }
    started(sim, &GRAPH).await;
    assert_eq!((now_ms(), NET.status().state), (0, State::BackingOff));
}

#[chancery_sim::test]
async fn a_run_as_long_as_the_longest_delay_resets_the_backoff_and_a_shorter_one_does_not(
    sim: Sim,
) {
    supervisor_graph! {
        node NET = Terminate, task: fails_after(&[10, 10, 3999, 4000]), restart: on_failure, backoff: 1s..4s;
    }
    started(sim, &GRAPH).await;
    until(sim, 60_000).await;
    assert_eq!(beginnings(&NET), [0, 1010, 3020, 11_019, 16_019]);
}

#[chancery_sim::test]
async fn time_spent_starting_does_not_make_a_run_stable(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: deaf, reports_ready, start_timeout: 5s, restart: on_failure, backoff: 1s..2s, max_restarts: 2, optional;
    }
    started(sim, &GRAPH).await;
    until(sim, 60_000).await;
    assert_eq!(beginnings(&NET), [0, 6000, 13_000]);
}

#[chancery_sim::test]
async fn the_backoff_counts_from_when_the_dependents_are_down(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_after(&[50]), restart: on_failure;
        node MID = Terminate, deps: [NET], task: slow_to_stop(300);
        node APP = Terminate, deps: [MID], task: slow_to_stop(200);
    }
    started(sim, &GRAPH).await;
    until(sim, 1000).await;
    expect(&[
        "50 -net", "250 -app", "550 -mid", "650 +net", "650 +mid", "650 +app",
    ]);
    assert_eq!(APP.status().restarts, 0);
}

#[chancery_sim::test]
async fn restart_always_runs_a_worker_that_returned_again(sim: Sim) {
    supervisor_graph! {
        node JOB = Terminate, task: finishes_after(10), restart: always;
    }
    started(sim, &GRAPH).await;
    until(sim, 400).await;
    assert_eq!(
        (beginnings(&JOB), JOB.status().last_fault),
        (vec![0, 110, 320], None)
    );
}

#[chancery_sim::test]
async fn restart_always_does_not_undo_a_stop(sim: Sim) {
    supervisor_graph! {
        node JOB = Terminate, task: serve, restart: always;
    }
    started(sim, &GRAPH).await.stop_node(&JOB).await;
    assert_idle(sim).await;
    expect(&["0 -job"]);
}

#[chancery_sim::test]
#[should_panic(expected = "fatal at 300 ms, net: returned error 7")]
async fn running_out_of_restarts_is_fatal(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        node NET = Terminate, task: fails_at_once, restart: on_failure, max_restarts: 2;
    }
    started(sim, &GRAPH).await;
    until(sim, 60_000).await;
}

#[chancery_sim::test]
async fn a_stable_run_renews_the_restarts(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_after(&[10, 500, 500, 10]), restart: on_failure, backoff: 100ms..500ms, max_restarts: 1, optional;
    }
    started(sim, &GRAPH).await;
    until(sim, 60_000).await;
    assert_eq!(beginnings(&NET), [0, 110, 710, 1310]);
    expect_status(&NET, "failed (returned error 7), 3 restarts");
}

#[chancery_sim::test]
async fn an_empty_slot_is_retried_like_any_failure(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: consumer, resources: [KEY: shared usize], restart: on_failure, backoff: 1s..1s;
    }
    started(sim, &GRAPH).await;
    assert_eq!(APP.status().last_fault, Some(Cause::SlotEmpty("key")));
    KEY.provide(5);
    until(sim, 2000).await;
    expect(&["1100 +app", "1100 app got 5"]);
}

#[chancery_sim::test]
async fn a_node_disabled_during_its_backoff_is_not_restarted(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_at_once, restart: on_failure;
    }
    started(sim, &GRAPH).await;
    NET.set_disabled(true);
    assert_idle(sim).await;
    expect(&[]);
}

#[chancery_sim::test]
async fn a_dependent_in_backoff_waits_for_a_dependency_that_failed_meanwhile(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_after(&[50]), restart: on_failure, backoff: 1s..1s;
        node APP = Terminate, deps: [NET], task: fails_after(&[10]), restart: on_failure;
    }
    started(sim, &GRAPH).await;
    until(sim, 5000).await;
    expect(&["10 -app", "50 -net", "1050 +net", "1050 +app"]);
}

#[chancery_sim::test]
async fn restarts_are_on_time_across_a_wrap_of_32_bits_of_milliseconds(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_at_once, restart: on_failure;
    }
    const BOOT: u64 = (1 << 32) - 150;
    sim.start_at(Instant::from_millis(BOOT));
    started(sim, &GRAPH).await;
    until(sim, BOOT + 1000).await;
    assert_eq!(
        beginnings(&NET),
        [0, 100, 300, 700].map(|millis| BOOT + millis)
    );
}

#[chancery_sim::test]
async fn a_provider_on_another_core_heals_its_consumer_on_a_tier(sim: Sim) {
    supervisor_graph! {
        executor REMOTE;
        executor FAST;
        node NET = Terminate, executor: REMOTE, task: provider(&LINK, 5, &[10;
        50]), provides: [LINK], restart: on_failure, backoff: 10ms..10ms;
        node APP = Terminate, executor: FAST, task: app, resources: [LINK: shared usize];
    }
    async fn app(node: Node, handle: usize) {
        assert_eq!(handle + 1, beginnings(&NET).len());
        serve(node).await;
    }
    sim.shuffle(4);
    REMOTE.set(sim.core().spawner());
    FAST.set(sim.tier(1).spawner());
    started(sim, &GRAPH).await;
    until(sim, 10_000).await;
    assert_eq!((beginnings(&APP).len(), APP.is_running()), (51, true));
}

#[chancery_sim::test]
async fn a_finished_provider_runs_again_to_rebuild_a_consumed_resource(sim: Sim) {
    supervisor_graph! {
        node SETUP = Terminate, task: setup, provides: [DRIVER];
        node RUNNER = Terminate, task: runner, resources: [DRIVER: consume usize], restart: on_failure;
    }
    async fn setup(node: Node) {
        DRIVER.provide(Run::begin(node).index);
    }
    async fn runner(node: Node, _driver: usize) -> Result<(), u8> {
        fails_after(node, &[40]).await
    }
    started(sim, &GRAPH).await;
    until(sim, 1000).await;
    assert_eq!(
        (beginnings(&SETUP), beginnings(&RUNNER)),
        (vec![0, 140], vec![0, 140])
    );
}

#[chancery_sim::test]
async fn a_restart_reaches_through_a_finished_dependent_without_running_it(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_after(&[50]), restart: on_failure;
        node ONCE = Terminate, deps: [NET], task: finishes_after(10);
        node APP = Terminate, deps: [ONCE], task: serve;
    }
    started(sim, &GRAPH).await;
    until(sim, 1000).await;
    assert_eq!(
        (beginnings(&ONCE), beginnings(&APP)),
        (vec![0], vec![0, 150])
    );
}

#[chancery_sim::test]
async fn a_dependent_that_fails_because_its_dependency_did_is_not_fatal(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_after(&[50]), restart: on_failure;
        node APP = Terminate, deps: [NET], task: app;
    }
    async fn app(node: Node) -> Result<(), u8> {
        serve(node).await;
        Err(BROKEN)
    }
    started(sim, &GRAPH).await;
    until(sim, 1000).await;
    assert_eq!(beginnings(&APP), [0, 150]);
}

#[chancery_sim::test]
#[should_panic(expected = "fatal at 110 ms, job: exited")]
async fn a_node_that_must_always_run_and_keeps_returning_runs_out_of_restarts(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        node JOB = Terminate, task: finishes_after(5), restart: always, max_restarts: 1;
    }
    started(sim, &GRAPH).await;
    until(sim, 1000).await;
}

#[chancery_sim::test]
#[should_panic(expected = "fatal at 210 ms, app: returned error 7")]
async fn a_dependent_that_cannot_come_back_after_a_repair_is_fatal(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        node NET = Terminate, task: fails_after(&[110]), restart: on_failure;
        node APP = Terminate, deps: [NET], task: app;
    }
    async fn app(node: Node) -> Result<(), u8> {
        match beginnings(node).is_empty() {
            true => fails_after(node, &[]).await,
            false => fails_at_once(node).await,
        }
    }
    started(sim, &GRAPH).await;
    until(sim, 1000).await;
}
