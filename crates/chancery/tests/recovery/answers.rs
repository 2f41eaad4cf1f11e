//! Status, events, waits for a node, and names.

use chancery::Event;
use chancery_sim::JoinHandle;

use crate::support::*;

fn note_event(event: Event) {
    note(event);
}

async fn silent(node: Node) {
    node.wait_shutdown().await;
}

#[chancery_sim::test]
async fn a_status_counts_the_failures_and_the_time_to_the_retry(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_at_once, restart: on_failure, backoff: 1s..1min;
    }
    started(sim, &GRAPH).await;
    until(sim, 750).await;
    expect_status(
        &NET,
        "backing off (failed 1 time, retry in 250 ms), last fault: returned error 7",
    );
    until(sim, 3000).await;
    expect_status(
        &NET,
        "backing off (failed 3 times, retry in 4 s), 2 restarts, last fault: returned error 7",
    );
    let retry_in: Duration = Duration::from_secs(4);
    assert_eq!(
        NET.status().reason,
        Some(Reason::Retrying {
            failures: 3,
            retry_in
        })
    );
}

#[chancery_sim::test]
async fn a_status_names_what_a_node_lacks(sim: Sim) {
    supervisor_graph! {
        executor FAST;
        node MODEM = Terminate, task: consumer, resources: [UART: shared usize];
        node MQTT = Terminate, deps: [MODEM], task: serve;
        node MOTOR = Terminate, executor: FAST, task: serve;
        node DEBUG = Terminate, task: serve, disabled;
    }
    expect_status(&MODEM, "stopped (torn down)");
    run(sim, &GRAPH);
    until(sim, 50).await;
    expect_status(&MODEM, "waiting (slot uart is empty)");
    expect_status(&MQTT, "stopped (waiting for modem)");
    expect_status(&MOTOR, "waiting (executor fast is not set)");
    expect_status(&DEBUG, "stopped (disabled)");
}

#[chancery_sim::test]
async fn a_status_follows_a_stop(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: slow_to_stop(100);
    }
    sim.spawn(started(sim, &GRAPH).await.stop_node(&LOG));
    until(sim, 50).await;
    expect_status(&LOG, "stopping (stopped on request)");
    until(sim, 100).await;
    expect_status(&LOG, "stopped (stopped on request)");
}

#[chancery_sim::test]
async fn events_tell_a_failure_and_its_repair_in_order(sim: Sim) {
    supervisor_graph! {
        on_event: note_event;
        node NET = Terminate, task: fails_after(&[50]), restart: on_failure;
        node APP = Terminate, deps: [NET], task: silent;
    }
    run(sim, &GRAPH);
    until(sim, 1000).await;
    expect(&[
        "0 net: starting",
        "0 +net",
        "0 net: running",
        "0 app: starting",
        "0 app: running",
        "50 -net",
        "50 net: stopping",
        "50 net: returned error 7",
        "50 app: stopping",
        "50 app: stopped",
        "50 net: backing off",
        "150 net: starting",
        "150 +net",
        "150 net: running",
        "150 app: starting",
        "150 app: running",
    ]);
}

#[chancery_sim::test]
async fn an_event_hook_may_read_a_status_and_make_requests(sim: Sim) {
    supervisor_graph! {
        on_event: hook;
        node NET = Terminate, task: fails_after(&[50]), optional;
        node BUS = Terminate, task: serve;
    }
    fn hook(event: Event) {
        if event.state == State::Failed {
            note(event.node.status());
            BUS.request_restart();
        }
    }
    started(sim, &GRAPH).await;
    until(sim, 1000).await;
    expect(&[
        "50 -net",
        "50 failed (returned error 7)",
        "50 -bus",
        "50 +bus",
    ]);
}

#[chancery_sim::test]
async fn a_hundred_tasks_await_each_change_with_no_polls_meanwhile(sim: Sim) {
    supervisor_graph! {
        node JOB = Terminate, task: job, reports_ready;
    }
    async fn job(node: Node) {
        Timer::after_secs(10).await;
        node.set_ready();
        Timer::after_secs(10).await;
    }
    run(sim, &GRAPH);
    sim.settle().await;
    let waiters: Vec<JoinHandle<[u64; 3]>> = (0..100)
        .map(|_| {
            sim.spawn(async {
                JOB.wait_up().await;
                let up: u64 = now_ms();
                JOB.wait_down().await;
                let down: u64 = now_ms();
                JOB.wait_finished().await;
                [up, down, now_ms()]
            })
        })
        .collect();
    until(sim, 9999).await;
    assert!(waiters.iter().all(|waiter| waiter.polls() == 1));
    until(sim, 10_000).await;
    let before: u64 = sim.polls();
    until(sim, 19_999).await;
    assert_eq!(sim.polls(), before);
    for waiter in waiters {
        assert_eq!(waiter.await, [10_000, 20_000, 20_000]);
    }
}

#[chancery_sim::test]
async fn a_waiter_is_not_polled_for_another_nodes_changes(sim: Sim) {
    supervisor_graph! {
        node OFF = Terminate, task: serve, disabled;
        node NET = Terminate, task: fails_at_once, restart: on_failure;
    }
    let waiter = sim.spawn(OFF.wait_up());
    started(sim, &GRAPH).await;
    until(sim, 60_000).await;
    assert_eq!((waiter.polls(), waiter.is_finished()), (1, false));
}

#[chancery_sim::test]
async fn a_waiter_on_a_busy_core_still_sees_that_the_node_went_down(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: serve;
    }
    let supervisor = started(sim, &GRAPH).await;
    let waiter = sim.core().spawn(NET.wait_down());
    sim.settle().await;
    sim.core()
        .spawn(async { chancery_sim::burn(Duration::from_secs(1)) });
    Timer::after_millis(1).await;
    supervisor.restart(&NET).await;
    until(sim, 2000).await;
    assert!(waiter.is_finished());
}

#[chancery_sim::test]
async fn wait_up_follows_clear_ready_and_set_ready(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: ready_after(0), reports_ready;
    }
    started(sim, &GRAPH).await;
    NET.clear_ready();
    let waiter = sim.spawn(NET.wait_up());
    sim.settle().await;
    assert!(!waiter.is_finished());
    NET.set_ready();
    waiter.await;
}

#[chancery_sim::test]
async fn a_node_is_found_by_its_exact_name(sim: Sim) {
    supervisor_graph! {
        node USB_NET = Terminate, task: serve;
        #[cfg(false)] node ABSENT = Terminate, task: serve;
    }
    started(sim, &GRAPH).await;
    assert_eq!(GRAPH.find("usb-net"), Some(&USB_NET));
    for name in ["", "usb", "USB_NET", "absent"] {
        assert_eq!(GRAPH.find(name), None);
    }
}
