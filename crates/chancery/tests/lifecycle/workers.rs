//! The forms of `task:`, and the ways in which a worker ends.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use chancery_sim::current_core;
use embassy_futures::poll_once;

use crate::support::*;

#[chancery_sim::test]
async fn one_generic_worker_runs_with_two_driver_types(sim: Sim) {
    supervisor_graph! {
        node NAMED = Terminate, task: sensor::<u8>, resources: [NARROW: u8];
        node INFERRED = Terminate, deps: [NAMED], task: sensor, resources: [WIDE: f32];
    }
    async fn sensor<D: std::fmt::Display>(node: &'static TaskNode, driver: &mut D) {
        note(driver.to_string());
        node.wait_shutdown().await;
    }
    NARROW.provide(3);
    WIDE.provide(1.5);
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["3", "1.5"]);
}

#[chancery_sim::test]
async fn extras_are_evaluated_for_each_run_on_the_nodes_executor(sim: Sim) {
    supervisor_graph! {
        executor OTHER;
        node APP = Terminate, executor: OTHER, task: app(RUNS.fetch_add(1, Relaxed), current_core());
    }
    static RUNS: AtomicU32 = AtomicU32::new(0);
    async fn app(node: &'static TaskNode, run: u32, core: usize) {
        note(format!("run {run} on core {core}"));
        node.wait_shutdown().await;
    }
    OTHER.set(sim.core().spawner());
    let supervisor = Supervisor::new(&GRAPH);
    for _ in 0..2 {
        supervisor.start(sim.spawner()).await.unwrap();
        supervisor.teardown().await;
    }
    assert_eq!(journal(), ["run 0 on core 1", "run 1 on core 1"]);
}

#[chancery_sim::test]
async fn an_extra_may_borrow_a_temporary_for_the_whole_run(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: app(&mut Tracked(1), &mut [0; 16]); }
    async fn app(node: &'static TaskNode, tracked: &mut Tracked, buffer: &mut [u8]) {
        node.wait_shutdown().await;
        tracked.0 += buffer.len() as u32;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), NOTHING);
    supervisor.teardown().await;
    assert_eq!(journal(), ["drop 17"]);
}

#[chancery_sim::test]
async fn cancel_stops_and_restarts_a_worker_that_never_returns(sim: Sim) {
    supervisor_graph! {
        node BLINK = Terminate, task: blink(5), resources: [LED: u32], cancel;
    }
    async fn blink(led: &mut u32, step: u32) -> ! {
        let _guard = Tracked(*led);
        *led += step;
        std::future::pending().await
    }
    LED.provide(0);
    let supervisor = Supervisor::new(&GRAPH);
    for _ in 0..2 {
        supervisor.start(sim.spawner()).await.unwrap();
        supervisor.teardown().await;
    }
    assert_eq!(journal(), ["drop 0", "drop 5"]);
    assert_eq!((now_ms(), BLINK.status().last_fault), (0, None));
}

#[chancery_sim::test]
async fn a_pause_worker_may_return_never(sim: Sim) {
    supervisor_graph! { node RADIO = Pause, task: radio, pool_size: 2; }
    async fn radio(node: &'static TaskNode) -> ! {
        loop {
            pausing(node).await;
        }
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(journal(), ["+radio", "|radio"]);
}

#[chancery_sim::test]
async fn a_worker_that_returns_unasked_is_down_and_nothing_times_out(sim: Sim) {
    supervisor_graph! { node JOB = Terminate, task: job; }
    async fn job(_: &'static TaskNode) -> Result<(), u8> {
        Timer::after_millis(5).await;
        Ok(())
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    sim.advance(millis(5)).await;
    assert!(!JOB.is_running());
    assert_eq!(supervisor.try_teardown().await, Ok(()));
    assert_eq!((now_ms(), JOB.status().last_fault), (5, None));
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn a_finished_node_runs_again_only_after_a_teardown(sim: Sim) {
    supervisor_graph! {
        node SETUP = Terminate, task: run_once;
        node APP = Terminate, deps: [SETUP], task: serve;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    journal();
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.stop_node(&APP).await;
    supervisor.start_node(&APP, sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["-app", "+app"]);
    supervisor.teardown().await;
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["-app", "+setup", "-setup", "+app"]);
}

#[chancery_sim::test]
async fn a_node_that_bowed_out_runs_again_for_a_dependent(sim: Sim) {
    supervisor_graph! {
        node SETUP = Terminate, task: bow_out;
        node APP = Terminate, deps: [SETUP], task: serve;
    }
    async fn bow_out(node: &'static TaskNode) {
        note("setup");
        node.ack_dropped();
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.stop_node(&APP).await;
    supervisor.start_node(&APP, sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["setup", "+app", "-app", "setup", "+app"]);
}

#[chancery_sim::test]
async fn a_stop_before_the_first_poll_stops_the_worker(sim: Sim) {
    supervisor_graph! {
        executor OTHER;
        node APP = Terminate, executor: OTHER, task: serve;
    }
    OTHER.set(sim.core().spawner());
    sim.core().spawn(async { chancery_sim::burn(millis(20)) });
    let supervisor = Supervisor::new(&GRAPH);
    sim.spawn(supervisor.start(sim.spawner()));
    Timer::after_millis(5).await;
    assert_eq!(journal(), NOTHING);

    assert_eq!(supervisor.try_teardown().await, Ok(()));
    assert!(now_ms() <= 20);
    sim.advance(millis(50)).await;
    assert_eq!(APP.status().state, State::Stopped);
    assert!(!APP.is_running());
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn a_worker_that_is_stopped_before_it_is_up_is_dropped_at_once(sim: Sim) {
    supervisor_graph! { node MODEM = Terminate, task: ready_after(5000), reports_ready; }
    let supervisor = Supervisor::new(&GRAPH);
    let _ = poll_once(supervisor.start(sim.spawner()));
    sim.advance(millis(10)).await;
    assert_eq!(supervisor.try_teardown().await, Ok(()));
    assert_eq!(journal(), ["+modem", "-modem"]);
    assert_eq!(now_ms(), 10);
}

#[chancery_sim::test]
async fn a_worker_that_is_not_up_but_awaits_shutdown_gets_to_clean_up(sim: Sim) {
    supervisor_graph! { node MODEM = Terminate, task: slow_to_stop(30), reports_ready; }
    let supervisor = Supervisor::new(&GRAPH);
    let _ = poll_once(supervisor.start(sim.spawner()));
    sim.advance(millis(10)).await;
    assert_eq!(supervisor.try_teardown().await, Ok(()));
    assert_eq!(now_ms(), 40);
}

#[chancery_sim::test]
async fn a_worker_that_acknowledges_and_carries_on_is_dropped_at_its_timeout(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: carry_on, ack_timeout: 300ms; }
    async fn carry_on(node: &'static TaskNode) {
        let _run = Run::begin(node);
        node.wait_shutdown().await;
        node.ack_dropped();
        std::future::pending::<()>().await;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(journal(), ["+app", "-app"]);
    assert_eq!(now_ms(), 300);
}

#[chancery_sim::test]
async fn an_error_after_a_stop_was_asked_for_is_only_recorded(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: grumble; }
    async fn grumble(node: &'static TaskNode) -> Result<(), u8> {
        node.wait_shutdown().await;
        Err(9)
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(supervisor.try_teardown().await, Ok(()));
    assert_eq!(APP.status().last_fault, Some(Cause::Error(9)));
    assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
    assert!(APP.is_running());
}

#[chancery_sim::test]
async fn until_shutdown_gives_each_output_and_then_none(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: tick; }
    async fn tick(node: &'static TaskNode) {
        let next = async || {
            Timer::after_millis(10).await;
            now_ms()
        };
        while let Some(time) = node.until_shutdown(next()).await {
            note(time.to_string());
        }
        note(format!("{:?}", node.until_shutdown(async { 1 }).await));
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    sim.advance(millis(25)).await;
    supervisor.teardown().await;
    assert_eq!(journal(), ["10", "20", "None"]);
    assert_eq!(now_ms(), 25);
}
