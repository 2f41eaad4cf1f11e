//! `provides:`, `reports_ready`, `start_timeout:` and `after:`.

use crate::support::*;

#[chancery_sim::test]
async fn a_consumer_waits_for_its_provider_far_beyond_its_slot_timeout(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: consumer, resources: [LINK: shared usize];
        node NET = Terminate, task: provider(&LINK, 5000, &[]), provides: [LINK];
    }
    Supervisor::new(&GRAPH)
        .try_start(sim.spawner())
        .await
        .unwrap();
    expect(&["0 +net", "5000 +app", "5000 app got 0"]);
}

#[chancery_sim::test]
async fn a_provider_is_up_only_once_all_its_slots_are_full(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: net, provides: [FIRST, SECOND];
        node A = Terminate, task: consumer, resources: [FIRST: shared usize];
        node B = Terminate, task: consumer, resources: [SECOND: shared usize];
    }
    async fn net(node: Node) {
        FIRST.provide(1);
        provider(node, &SECOND, 300, &[]).await.unwrap();
    }
    run(sim, &GRAPH);
    until(sim, 299).await;
    expect_status(&NET, "starting (has yet to provide slot second)");
    until(sim, 300).await;
    assert_eq!((beginnings(&A), beginnings(&B)), (vec![300], vec![300]));
}

#[chancery_sim::test]
async fn a_stopped_provider_outlives_its_consumer_and_leaves_its_slot_empty(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&LINK, 0, &[]), provides: [LINK];
        node APP = Terminate, task: consumer, resources: [LINK: shared usize];
    }
    started(sim, &GRAPH).await.stop_node(&NET).await;
    expect(&["0 -app", "0 -net"]);
    assert_eq!(LINK.get(), None);
}

#[chancery_sim::test]
async fn a_failed_provider_leaves_its_slot_empty(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&LINK, 0, &[50]), provides: [LINK], optional;
        node APP = Terminate, task: consumer, resources: [LINK: shared usize];
    }
    started(sim, &GRAPH).await;
    until(sim, 50).await;
    assert_eq!(LINK.get(), None);
    expect_status(&APP, "stopped (waiting for net)");
}

#[chancery_sim::test]
async fn a_finished_provider_keeps_its_slot_until_a_teardown(sim: Sim) {
    supervisor_graph! {
        node SETUP = Terminate, task: setup, provides: [KEY];
        node APP = Terminate, task: consumer, resources: [KEY: shared usize];
    }
    async fn setup(node: Node) {
        KEY.provide(Run::begin(node).index);
    }
    let supervisor = started(sim, &GRAPH).await;
    supervisor.try_start(sim.spawner()).await.unwrap();
    assert_eq!(
        (SETUP.status().state, KEY.get()),
        (State::Finished, Some(0))
    );
    supervisor.teardown().await;
    assert_eq!(KEY.get(), None);
    supervisor.try_start(sim.spawner()).await.unwrap();
    expect(&["0 -app", "0 +setup", "0 -setup", "0 +app", "0 app got 1"]);
}

#[chancery_sim::test]
async fn a_provider_that_returns_without_providing_is_blamed_at_once(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: finishes_after(10), provides: [LINK];
        node APP = Terminate, task: consumer, resources: [LINK: shared usize];
    }
    let fault: Fault = Supervisor::new(&GRAPH)
        .try_start(sim.spawner())
        .await
        .unwrap_err();
    assert_eq!(fault.to_string(), "net: did not provide slot link");
    assert_eq!((now_ms(), APP.status().last_fault), (10, None));
}

#[chancery_sim::test]
async fn a_paused_consumer_is_dropped_with_its_provider_and_runs_afresh(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&LINK, 0, &[]), provides: [LINK];
        node APP = Pause, task: app, resources: [LINK: shared usize];
    }
    async fn app(node: Node, handle: usize) {
        note(format_args!("app got {handle}"));
        pausing(node).await;
    }
    let supervisor = started(sim, &GRAPH).await;
    supervisor.teardown().await;
    expect(&["0 |app", "0 -app", "0 -net"]);
    supervisor.try_start(sim.spawner()).await.unwrap();
    expect(&["0 +net", "0 app got 1", "0 +app"]);
}

#[chancery_sim::test]
async fn a_paused_consumer_never_resumes_on_the_handle_of_a_failed_provider(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&LINK, 0, &[50]), provides: [LINK], restart: on_failure;
        node APP = Pause, task: app, resources: [LINK: shared usize];
    }
    async fn app(node: Node, handle: usize) {
        note(format_args!("app got {handle}"));
        pausing(node).await;
    }
    started(sim, &GRAPH).await;
    until(sim, 200).await;
    expect(&[
        "50 -net",
        "50 |app",
        "50 -app",
        "150 +net",
        "150 app got 1",
        "150 +app",
    ]);
}

#[chancery_sim::test]
async fn a_paused_dependent_that_holds_no_handle_resumes_after_a_restart(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_after(&[50]), restart: on_failure;
        node APP = Pause, deps: [NET], task: pausing;
    }
    started(sim, &GRAPH).await;
    until(sim, 200).await;
    expect(&["50 -net", "50 |app", "150 +net", "150 >app"]);
}

#[chancery_sim::test]
async fn dependents_wait_for_set_ready_in_every_run(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: ready_after(400), reports_ready;
        node APP = Terminate, deps: [NET], task: serve;
    }
    let supervisor = started(sim, &GRAPH).await;
    supervisor.teardown().await;
    supervisor.try_start(sim.spawner()).await.unwrap();
    assert_eq!(beginnings(&APP), [400, 800]);
}

#[chancery_sim::test]
async fn clear_ready_holds_dependents_until_the_next_set_ready(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: ready_after(0), reports_ready, start_timeout: 1s;
        node MID = Terminate, deps: [NET], task: serve;
        node APP = Terminate, deps: [MID], task: serve;
    }
    started(sim, &GRAPH).await;
    sim.interrupt(|| NET.clear_ready());
    until(sim, 60_000).await;
    expect(&["0 -app", "0 -mid"]);
    expect_status(&NET, "running (not ready)");
    expect_status(&MID, "stopped (waiting for net)");
    sim.interrupt(|| NET.set_ready());
    sim.settle().await;
    expect(&["60000 +mid", "60000 +app"]);
}

#[chancery_sim::test]
async fn a_node_with_both_kinds_of_readiness_needs_both(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&LINK, 10, &[]), provides: [LINK], reports_ready;
        node APP = Terminate, task: consumer, resources: [LINK: shared usize];
    }
    run(sim, &GRAPH);
    until(sim, 500).await;
    NET.set_ready();
    sim.settle().await;
    assert_eq!(beginnings(&APP), [500]);
}

#[chancery_sim::test]
async fn the_start_timeout_is_thirty_seconds_by_default_and_drops_the_worker(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: deaf, reports_ready;
    }
    let fault: Fault = Supervisor::new(&GRAPH)
        .try_start(sim.spawner())
        .await
        .unwrap_err();
    assert_eq!((fault.node, fault.cause), (&NET, Cause::StartTimeout));
    expect(&["0 +net", "30000 -net"]);
}

#[chancery_sim::test]
async fn the_start_timeout_counts_from_the_workers_beginning(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: ready_after(900), reports_ready;
        node NET = Terminate, deps: [BASE], task: deaf, reports_ready, start_timeout: 500ms, restart: on_failure;
    }
    run(sim, &GRAPH);
    until(sim, 1500).await;
    expect(&["0 +base", "900 +net", "1400 -net", "1500 +net"]);
}

#[chancery_sim::test]
async fn after_waits_until_the_other_node_is_up(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, after: [LOG], task: serve;
        node LOG = Terminate, task: ready_after(70), reports_ready;
    }
    run(sim, &GRAPH);
    until(sim, 69).await;
    expect_status(&APP, "stopped (waiting for log)");
    until(sim, 70).await;
    assert_eq!(beginnings(&APP), [70]);
}

#[chancery_sim::test]
async fn after_does_not_wait_for_a_node_that_is_disabled_held_or_unneeded(sim: Sim) {
    supervisor_graph! {
        node OFF = Terminate, task: serve, disabled;
        node HELD = Terminate, deps: [OFF], task: serve;
        node SPARE = OnDemand, task: serve;
        node APP = Terminate, after: [OFF, HELD, SPARE], task: serve;
    }
    run(sim, &GRAPH);
    sim.settle().await;
    expect(&["0 +app"]);
}

#[chancery_sim::test]
async fn after_waits_for_one_failure_only(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: deaf, reports_ready, start_timeout: 1s, restart: on_failure;
        node APP = Terminate, after: [LOG], task: serve;
    }
    run(sim, &GRAPH);
    until(sim, 10_000).await;
    assert_eq!(beginnings(&APP), [1000]);
}

#[chancery_sim::test]
async fn nothing_that_happens_to_the_other_node_stops_one_that_is_only_after_it(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: fails_after(&[10]), restart: on_failure;
        node APP = Terminate, after: [LOG], task: serve;
    }
    let supervisor = started(sim, &GRAPH).await;
    until(sim, 200).await;
    supervisor.restart(&LOG).await;
    supervisor.stop_node(&LOG).await;
    assert_eq!(beginnings(&LOG), [0, 110, 200]);
    assert_eq!((beginnings(&APP), APP.is_running()), (vec![0], true));
}

#[chancery_sim::test]
async fn an_unchanged_set_up_function_holds_its_dependents_until_it_returns(sim: Sim) {
    supervisor_graph! {
        node DHCP = Terminate, task: dhcp, cancel, reports_ready;
        node APP = Terminate, deps: [DHCP], task: serve;
    }
    async fn dhcp() {
        Timer::after_millis(30).await;
    }
    started(sim, &GRAPH).await;
    assert_eq!(beginnings(&APP), [30]);
}
