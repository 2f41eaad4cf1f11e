//! Workers that return `Result`, and who hears of a failure.

use crate::support::*;

#[chancery_sim::test]
async fn an_error_leaves_a_code_whatever_its_type(sim: Sim) {
    supervisor_graph! {
        node NUMBER = Terminate, task: fail(0x1234_u16), optional;
        node VARIANT = Terminate, task: fail(Bus::Nack), optional;
        node OWN = Terminate, task: fail(Coded), optional;
        node OPAQUE = Terminate, task: fail(Opaque), optional;
    }
    enum Bus {
        _Timeout,
        _Arbitration,
        Nack,
    }
    struct Opaque;
    struct Coded;
    impl chancery::ErrorCode for Coded {
        fn code(&self) -> u8 {
            99
        }
    }
    async fn fail<E>(_: Node, error: E) -> Result<(), E> {
        Err(error)
    }
    started(sim, &GRAPH).await;
    let faults: Vec<Option<Cause>> = GRAPH.iter().map(|node| node.status().last_fault).collect();
    assert_eq!(
        faults,
        [0x34, 2, 99, 0].map(|code| Some(Cause::Error(code)))
    );
}

#[chancery_sim::test]
async fn returning_ok_unasked_is_finishing_and_satisfies_dependents(sim: Sim) {
    supervisor_graph! {
        node SETUP = Terminate, task: setup, restart: on_failure;
        node APP = Terminate, deps: [SETUP], task: serve;
    }
    async fn setup(node: Node) -> Result<(), u8> {
        let _run = Run::begin(node);
        Ok(())
    }
    started(sim, &GRAPH).await;
    assert_idle(sim).await;
    expect_status(&SETUP, "finished (ended by itself)");
    assert_eq!((beginnings(&SETUP), APP.is_running()), (vec![0], true));
}

#[chancery_sim::test]
#[should_panic(expected = "fatal at 80 ms, net: returned error 7")]
async fn an_unhandled_failure_is_fatal_once_dependents_have_stopped(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        node NET = Terminate, task: fails_after(&[50]);
        node APP = Terminate, deps: [NET], task: slow_to_stop(30);
    }
    started(sim, &GRAPH).await;
    until(sim, 1000).await;
}

#[chancery_sim::test]
#[should_panic(expected = "net: returned error 7")]
async fn with_no_hook_a_fatal_fault_panics_with_the_node_and_the_cause(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_after(&[50]);
    }
    started(sim, &GRAPH).await;
    until(sim, 1000).await;
}

#[chancery_sim::test]
#[should_panic(expected = "fatal at 0 ms, net: returned error 7")]
async fn run_treats_a_failure_at_boot_as_fatal(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        node NET = Terminate, task: fails_at_once;
    }
    run(sim, &GRAPH);
    sim.settle().await;
}

#[chancery_sim::test]
async fn a_failure_to_start_goes_to_the_call_and_a_second_call_retries(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_after(&[20]), reports_ready;
        node APP = Terminate, deps: [NET], task: serve;
    }
    let supervisor = Supervisor::new(&GRAPH);
    let fault: Fault = supervisor.try_start(sim.spawner()).await.unwrap_err();
    assert_eq!((fault.node, fault.cause), (&NET, Cause::Error(BROKEN)));
    let second = sim.spawn(supervisor.try_start(sim.spawner()));
    sim.settle().await;
    NET.set_ready();
    second.await.unwrap();
    expect(&["0 +net", "20 -net", "20 +net", "20 +app"]);
}

#[chancery_sim::test]
async fn a_failure_to_start_is_only_recorded_if_the_call_was_dropped(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_after(&[20]), reports_ready;
    }
    let start = Supervisor::new(&GRAPH).try_start(sim.spawner());
    embassy_time::with_timeout(Duration::from_millis(10), start)
        .await
        .unwrap_err();
    until(sim, 100).await;
    expect_status(&NET, "failed (returned error 7)");
}

#[cfg(feature = "control")]
#[chancery_sim::test]
async fn a_failure_to_start_is_only_recorded_for_a_control_request(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_at_once, disabled;
    }
    run(sim, &GRAPH);
    sim.settle().await;
    chancery::request_control(&NET, chancery::ControlOp::Activate);
    sim.settle().await;
    expect_status(&NET, "failed (returned error 7)");
}

#[chancery_sim::test]
async fn an_error_from_a_worker_that_was_asked_to_stop_is_only_recorded(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: log, restart: on_failure;
    }
    async fn log(node: Node) -> Result<(), u8> {
        node.wait_shutdown().await;
        Err(3)
    }
    started(sim, &GRAPH).await.try_teardown().await.unwrap();
    assert_idle(sim).await;
    expect_status(&LOG, "stopped (torn down), last fault: returned error 3");
}

#[chancery_sim::test]
async fn an_optional_node_stays_failed_and_holds_its_dependents_until_started_again(sim: Sim) {
    supervisor_graph! {
        node GPS = Terminate, task: fails_after(&[50]), optional;
        node MAP = Terminate, deps: [GPS], task: serve;
    }
    let supervisor = started(sim, &GRAPH).await;
    until(sim, 1000).await;
    expect(&["50 -gps", "50 -map"]);
    assert_eq!(
        (GPS.status().state, MAP.is_disabled()),
        (State::Failed, false)
    );
    supervisor
        .try_start_node(&GPS, sim.spawner())
        .await
        .unwrap();
    expect(&["1000 +gps", "1000 +map"]);
}

#[chancery_sim::test]
async fn an_optional_node_that_fails_at_boot_fails_no_call(sim: Sim) {
    supervisor_graph! {
        node GPS = Terminate, task: fails_at_once, optional;
        node MAP = Terminate, deps: [GPS], task: serve;
    }
    started(sim, &GRAPH).await;
    expect_status(&MAP, "stopped (waiting for gps)");
    assert!(beginnings(&MAP).is_empty());
}
