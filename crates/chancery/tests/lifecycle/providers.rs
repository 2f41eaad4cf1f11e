//! Workers that fill slots: no consumer ever has a handle from a run that is over.

use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use chancery::{ResourceGate, ResourceSlot};
use chancery_sim::current_core;

use crate::support::*;

/// Provides the number of its run, 30 ms into it.
async fn build(slot: &ResourceSlot<u32>) {
    static RUNS: AtomicU32 = AtomicU32::new(1);
    Timer::after_millis(30).await;
    slot.provide(RUNS.fetch_add(1, Relaxed));
}

async fn provider(node: &'static TaskNode, slot: &ResourceSlot<u32>) {
    build(slot).await;
    node.wait_shutdown().await;
}

async fn build_and_return(_: &'static TaskNode, slot: &ResourceSlot<u32>) {
    build(slot).await;
}

async fn assert_a_new_handle_each_cycle<const N: usize>(sim: Sim, supervisor: Supervisor<N>) {
    for cycle in 1..=3 {
        assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
        assert_eq!(journal(), [format!("app got {cycle}")]);
        supervisor.teardown().await;
    }
    assert_eq!(now_ms(), 90);
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn a_declared_provider_gives_a_new_handle_each_cycle(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: consume_number, resources: [STACK: shared u32], slot_timeout: 1;
        node NET = Terminate, task: provider(&STACK), provides: [STACK];
    }
    assert_a_new_handle_each_cycle(sim, Supervisor::new(&GRAPH)).await;
    assert!(!STACK.is_filled());
}

#[chancery_sim::test]
async fn an_inferred_provider_gives_a_new_handle_each_cycle(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&STACK);
        node APP = Terminate, deps: [NET], task: consume_number, resources: [STACK: shared u32];
    }
    assert_a_new_handle_each_cycle(sim, Supervisor::new(&GRAPH)).await;
}

#[chancery_sim::test]
async fn an_inferred_provider_may_return_and_be_an_indirect_dependency(sim: Sim) {
    supervisor_graph! {
        node INIT = Terminate, task: build_and_return(&STACK);
        node BETWEEN = Terminate, deps: [INIT], task: idle;
        node APP = Terminate, deps: [BETWEEN], task: consume_number, resources: [STACK: shared u32];
    }
    async fn idle(node: &'static TaskNode) {
        node.wait_shutdown().await;
    }
    assert_a_new_handle_each_cycle(sim, Supervisor::new(&GRAPH)).await;
}

#[chancery_sim::test]
async fn a_spawned_provider_gives_a_new_handle_each_cycle(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, spawn: net, provides: [STACK];
        node APP = Terminate, task: consume_number, resources: [STACK: shared u32];
    }
    #[embassy_executor::task]
    async fn net(node: &'static TaskNode) {
        provider(node, &STACK).await;
        node.ack_dropped();
    }
    assert_a_new_handle_each_cycle(sim, Supervisor::new(&GRAPH)).await;
}

#[chancery_sim::test]
async fn a_provider_rebuilds_a_consumed_value_each_cycle(sim: Sim) {
    supervisor_graph! {
        node INIT = Terminate, task: build_and_return(&DRIVER), provides: [DRIVER];
        node APP = Terminate, task: consume_number, resources: [DRIVER: consume u32];
    }
    assert_a_new_handle_each_cycle(sim, Supervisor::new(&GRAPH)).await;
}

#[chancery_sim::test]
async fn a_value_that_the_application_puts_over_a_workers_stays(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&STACK);
        node APP = Terminate, deps: [NET], task: consume_number, resources: [STACK: shared u32];
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    STACK.provide(99);
    supervisor.teardown().await;
    assert_eq!(STACK.get(), Some(99));
}

#[chancery_sim::test]
async fn a_value_from_a_worker_that_the_consumer_does_not_depend_on_stays(sim: Sim) {
    supervisor_graph! {
        node STRANGER = Terminate, task: provider(&STACK);
        node APP = Terminate, task: consume_number, resources: [STACK: shared u32];
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(STACK.get(), Some(1));
}

#[chancery_sim::test]
async fn a_finished_provider_keeps_its_slot_and_its_consumers_stop_before_it_reruns(sim: Sim) {
    supervisor_graph! {
        node INIT = Terminate, task: build_and_return(&STACK), provides: [STACK];
        node APP = Terminate, task: app, resources: [STACK: shared u32];
    }
    async fn app(node: &'static TaskNode, stack: u32) {
        consume_number(node, stack).await;
        note(format!("app left {:?}", STACK.get()));
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_idle(sim).await;
    supervisor.start_node(&INIT, sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["app got 1", "app left Some(1)", "app got 2"]);
}

#[chancery_sim::test]
async fn a_paused_consumer_whose_provider_stops_is_dropped_and_run_afresh(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: net, provides: [STACK];
        node APP = Pause, task: app, resources: [STACK: shared u32];
    }
    async fn net(node: &'static TaskNode) {
        let _run = Run::begin(node);
        provider(node, &STACK).await;
    }
    async fn app(node: &'static TaskNode, stack: u32) {
        note(format!("got {stack}"));
        pausing(node).await;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    journal();
    supervisor.teardown().await;
    assert_eq!(journal(), ["|app", "-app", "-net"]);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+net", "got 2", "+app"]);
}

#[chancery_sim::test]
async fn a_paused_consumer_of_an_inferred_provider_is_run_afresh_too(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&STACK);
        node APP = Pause, deps: [NET], task: app, resources: [STACK: shared u32];
    }
    async fn app(node: &'static TaskNode, stack: u32) {
        note(format!("got {stack}"));
        pausing(node).await;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    supervisor.start(sim.spawner()).await.unwrap();
    let expected = ["got 1", "+app", "|app", "-app", "got 2", "+app"];
    assert_eq!(journal(), expected);
}

#[chancery_sim::test]
async fn a_paused_consumer_of_the_applications_value_is_resumed(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: serve;
        node APP = Pause, deps: [NET], task: app, resources: [BUS: shared u32];
    }
    async fn app(node: &'static TaskNode, _: u32) {
        pausing(node).await;
    }
    BUS.provide(1);
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    journal();
    supervisor.teardown().await;
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["|app", "-net", "+net", ">app"]);
}

#[chancery_sim::test]
async fn a_paused_inferred_provider_keeps_its_handle_good(sim: Sim) {
    supervisor_graph! {
        node NET = Pause, task: net;
        node APP = Terminate, deps: [NET], task: consume_number, resources: [STACK: shared u32];
    }
    async fn net(node: &'static TaskNode) {
        build(&STACK).await;
        pausing(node).await;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    journal();
    assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
    assert_eq!(journal(), [">net", "app got 1"]);
}

#[chancery_sim::test]
async fn a_provider_that_returns_without_providing_is_the_one_blamed(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: run_once, provides: [STACK];
        node APP = Terminate, task: consume_number, resources: [STACK: shared u32];
    }
    let result = Supervisor::new(&GRAPH).try_start(sim.spawner()).await;
    assert_eq!(result, fault(&NET, Cause::NotProvided("stack")));
    assert_eq!((now_ms(), APP.status().last_fault), (0, None));
}

#[chancery_sim::test]
async fn a_failed_provider_empties_its_slot_and_stops_its_consumers(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: net, provides: [STACK], optional;
        node APP = Terminate, task: hold, resources: [STACK: shared u32];
    }
    async fn net(node: &'static TaskNode) -> Result<(), u8> {
        STACK.provide(1);
        always_fails_after(node, 10).await
    }
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    sim.advance(millis(10)).await;
    assert_eq!(journal(), ["+net", "+app", "-net", "-app"]);
    assert!(!STACK.is_filled());
}

#[chancery_sim::test]
async fn a_local_value_is_dropped_on_its_own_core(sim: Sim) {
    supervisor_graph! {
        executor OTHER;
        node INIT = Terminate, executor: OTHER, task: init, provides: [DRIVER];
        node APP = Terminate, executor: OTHER, task: hold, resources: [DRIVER: local Rc<Driver>];
    }
    struct Driver;
    impl Drop for Driver {
        fn drop(&mut self) {
            note(format!("dropped on core {}", current_core()));
        }
    }
    async fn init(_: &'static TaskNode) {
        DRIVER.provide(Rc::new(Driver));
    }
    OTHER.set(sim.core().spawner());
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(journal(), ["+app", "-app", "dropped on core 1"]);
}
