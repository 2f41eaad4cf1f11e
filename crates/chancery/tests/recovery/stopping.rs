//! `kill`, `cancel`, and stops during a boot.

use crate::support::*;

#[chancery_sim::test]
async fn kill_drops_the_worker_at_its_bound_and_the_stop_goes_on(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: serve;
        node APP = Terminate, deps: [BASE], task: deaf, kill, ack_timeout: 300ms;
    }
    started(sim, &GRAPH).await.try_teardown().await.unwrap();
    expect(&["300 -app", "300 -base"]);
    assert_eq!(APP.status().last_fault, Some(Cause::AckTimeout));
}

#[chancery_sim::test]
async fn restart_and_watchdog_each_imply_kill(sim: Sim) {
    supervisor_graph! {
        node A = Terminate, task: deaf, restart: on_failure, ack_timeout: 1s;
        node B = Terminate, task: deaf, watchdog: 1min;
    }
    started(sim, &GRAPH).await.try_teardown().await.unwrap();
    expect(&["1000 -a", "2000 -b"]);
}

#[chancery_sim::test]
#[should_panic(expected = "fatal at 2050 ms, app: did not stop in time")]
async fn a_dependent_that_overruns_after_a_failure_is_fatal_without_kill(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        node NET = Terminate, task: fails_after(&[50]), restart: on_failure;
        node APP = Terminate, deps: [NET], task: deaf;
    }
    started(sim, &GRAPH).await;
    until(sim, 10_000).await;
}

#[chancery_sim::test]
async fn a_cancelled_worker_is_dropped_at_once_and_returns_its_loan(sim: Sim) {
    supervisor_graph! {
        node BLINK = Terminate, task: blink, resources: [LED: u32], cancel;
    }
    async fn blink(toggles: &mut u32) -> ! {
        loop {
            *toggles += 1;
            Timer::after_millis(100).await;
        }
    }
    LED.provide(0);
    let supervisor = started(sim, &GRAPH).await;
    until(sim, 250).await;
    supervisor.try_teardown().await.unwrap();
    assert_eq!(
        (now_ms(), LED.take(), BLINK.status().last_fault),
        (250, Some(3), None)
    );
}

#[chancery_sim::test]
async fn a_cancel_worker_that_fails_is_restarted(sim: Sim) {
    supervisor_graph! {
        node OLD = Terminate, task: old, cancel, restart: on_failure;
    }
    async fn old() -> Result<(), u8> {
        fails_after(&OLD, &[10]).await
    }
    started(sim, &GRAPH).await;
    until(sim, 1000).await;
    expect(&["10 -old", "110 +old"]);
}

#[chancery_sim::test]
async fn a_worker_that_awaits_shutdown_before_it_is_up_gets_to_clean_up(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: slow_to_stop(40), reports_ready;
    }
    let supervisor = run(sim, &GRAPH);
    until(sim, 100).await;
    supervisor.try_teardown().await.unwrap();
    expect(&["0 +net", "140 -net"]);
}
