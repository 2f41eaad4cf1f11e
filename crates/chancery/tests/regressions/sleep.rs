//! A worker that puts its own graph to sleep, and workers that a sleep catches in a call.

use chancery::{
    Cause, ControlOp, Fault, State, Supervisor, TaskNode, request_control, supervisor_graph,
};
use chancery_sim::Sim;
use embassy_time::{Duration, Timer};

use crate::support::{serve, sleep_after_10_ms, stop_in_50_ms};

#[chancery_sim::test]
#[should_panic(expected = "power: returned error 1")]
async fn a_worker_that_fails_in_its_own_sleep_is_fatal_despite_its_policy(sim: Sim) {
    supervisor_graph! { node POWER = Terminate, task: power, restart: on_failure; }
    async fn power(_: &'static TaskNode) -> Result<(), u8> {
        Timer::after_millis(10).await;
        Supervisor::new(&GRAPH).teardown().await;
        Err(1)
    }

    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    sim.advance(Duration::from_secs(1)).await;
}

#[chancery_sim::test]
async fn a_watchdog_does_not_count_the_sleep_that_its_node_was_spared(sim: Sim) {
    supervisor_graph! { node POWER = Terminate, task: sleep_after_10_ms(&GRAPH), watchdog: 1s, optional; }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    sim.advance(Duration::from_secs(60)).await;
    supervisor.start(sim.spawner()).await.unwrap();
    sim.advance(Duration::from_millis(999)).await;
    assert_eq!(POWER.status().last_fault, None);
    sim.advance(Duration::from_millis(2)).await;
    assert_eq!(POWER.status().state, State::Failed);
}

#[chancery_sim::test]
async fn a_request_for_a_spared_node_applies_at_wake(sim: Sim) {
    supervisor_graph! { node POWER = Terminate, task: sleep_after_10_ms(&GRAPH); }

    sim.spawn(async move { Supervisor::new(&GRAPH).run(sim.spawner()).await });
    sim.advance(Duration::from_secs(1)).await;
    for op in [
        ControlOp::Deactivate,
        ControlOp::Activate,
        ControlOp::Deactivate,
    ] {
        request_control(&POWER, op);
        sim.settle().await;
        assert!(POWER.is_running());
        assert_eq!(POWER.is_disabled(), op == ControlOp::Deactivate);
    }
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    assert_eq!(POWER.status().to_string(), "stopped (disabled)");
}

#[chancery_sim::test]
async fn an_acquire_that_a_teardown_fails_is_not_fatal(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: radio, reports_ready;
        node UPLOAD = Terminate, task: upload;
        node REPORT = Terminate, deps: [UPLOAD], task: stop_in_50_ms;
    }
    async fn radio(node: &'static TaskNode) {
        Timer::after_secs(1).await;
        node.set_ready();
        serve(node).await;
    }
    async fn upload(node: &'static TaskNode) -> Result<(), Fault> {
        let _lease = RADIO.acquire().await?;
        serve(node).await;
        Ok(())
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.try_teardown().await.unwrap();
    assert!(matches!(UPLOAD.status().last_fault, Some(Cause::Error(_))));
    supervisor.start(sim.spawner()).await.unwrap();
    sim.advance(Duration::from_secs(2)).await;
    assert!(RADIO.is_running() && REPORT.is_running());
}

#[chancery_sim::test]
#[should_panic(expected = "button: returned error 1")]
async fn a_detached_worker_that_fails_in_a_sleep_is_fatal(sim: Sim) {
    supervisor_graph! { node BUTTON = Terminate, task: button; }
    async fn button(node: &'static TaskNode) -> Result<(), u8> {
        node.set_detached(true);
        Timer::after_secs(1).await;
        Err(1)
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    sim.advance(Duration::from_secs(2)).await;
}
