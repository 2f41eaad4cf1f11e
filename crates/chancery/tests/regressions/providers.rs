use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use chancery::{Cause, Supervisor, TaskNode, supervisor_graph};
use chancery_sim::Sim;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;

use crate::support::serve;

#[chancery_sim::test]
async fn a_consumer_that_parked_unasked_is_not_resumed_with_an_old_handle(sim: Sim) {
    supervisor_graph! {
        node PROVIDER = Terminate, task: provide, provides: [HANDLE];
        node CONSUMER = Pause, task: consume, resources: [HANDLE: shared u32];
    }
    static RUNS: AtomicU32 = AtomicU32::new(0);
    static USED: Mutex<Vec<u32>> = Mutex::new(Vec::new());
    async fn provide(node: &'static TaskNode) {
        HANDLE.provide(RUNS.fetch_add(1, Relaxed) + 1);
        node.wait_shutdown().await;
    }
    async fn consume(node: &'static TaskNode, handle: u32) {
        loop {
            USED.lock().unwrap().push(handle);
            node.ack_dropped();
            node.wait_resume().await;
        }
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.restart(&PROVIDER).await;
    supervisor.restart(&CONSUMER).await;
    USED.lock().unwrap().dedup();
    assert_eq!(*USED.lock().unwrap(), [1, 2]);
}

#[chancery_sim::test]
async fn a_restart_returns_the_overrun_of_the_provider_that_it_cycles(sim: Sim) {
    supervisor_graph! {
        node PROVIDER = Terminate, task: provide, provides: [SOCKET];
        node CONSUMER = Terminate, task: consume, resources: [SOCKET: consume u32];
    }
    async fn provide(_: &'static TaskNode) {
        SOCKET.provide(1);
        std::future::pending::<()>().await;
    }
    async fn consume(node: &'static TaskNode, _socket: u32) {
        node.wait_shutdown().await;
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    let fault = supervisor.try_restart(&CONSUMER).await.unwrap_err();
    assert_eq!((fault.node, fault.cause), (&PROVIDER, Cause::AckTimeout));
}

#[chancery_sim::test]
async fn a_restart_answers_for_the_provider_that_a_dependent_cycles(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: serve;
        node PROVIDER = Terminate, task: provide_once, provides: [SOCKET];
        node CONSUMER = Terminate, deps: [BASE], task: consume, resources: [SOCKET: consume u32];
    }
    static RUNS: AtomicU32 = AtomicU32::new(0);
    async fn provide_once(node: &'static TaskNode) {
        if RUNS.fetch_add(1, Relaxed) == 0 {
            SOCKET.provide(1);
        }
        node.wait_shutdown().await;
    }
    async fn consume(node: &'static TaskNode, _socket: u32) {
        node.wait_shutdown().await;
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    let fault = supervisor.try_restart(&BASE).await.unwrap_err();
    assert_eq!(fault.node, &PROVIDER);
    assert_eq!(fault.cause, Cause::NotProvided("socket"));
}

#[chancery_sim::test]
async fn a_provider_that_is_stuck_while_it_bows_out_is_not_run_over_its_old_value(sim: Sim) {
    supervisor_graph! {
        executor LOW;
        node PROVIDER = Terminate, executor: LOW, task: provide, provides: [HANDLE], ack_timeout: 1s;
        node CONSUMER = Terminate, task: consume, resources: [HANDLE: shared u32];
    }
    static RUNS: AtomicU32 = AtomicU32::new(0);
    async fn provide(node: &'static TaskNode) {
        let run: u32 = RUNS.fetch_add(1, Relaxed) + 1;
        HANDLE.provide(run);
        if run == 1 {
            node.ack_dropped();
            chancery_sim::burn(embassy_time::Duration::from_secs(3));
        }
        std::future::pending::<()>().await;
    }
    async fn consume(node: &'static TaskNode, _handle: u32) {
        node.wait_shutdown().await;
    }

    LOW.set(sim.spawner().make_send());
    let spawner = sim.tier(1).local_spawner();
    let booting = sim
        .tier(1)
        .spawn(Supervisor::new(&GRAPH).try_start(spawner));
    assert_eq!(booting.await.unwrap_err().cause, Cause::AckTimeout);
    sim.settle().await;
    assert_eq!(PROVIDER.status().state, chancery::State::Finished);
    assert_eq!((RUNS.load(Relaxed), CONSUMER.is_running()), (1, true));
}

#[chancery_sim::test]
async fn a_provider_is_not_resumed_after_its_dependency_has_failed(sim: Sim) {
    supervisor_graph! {
        executor HIGH;
        executor MIDDLE;
        executor LOW;
        node BASE = Terminate, executor: HIGH, task: fail_on_signal, optional;
        node PROVIDER = Pause, deps: [BASE], executor: MIDDLE, task: provide, provides: [SOCKET];
        node CONSUMER = Pause, executor: LOW, task: consume, resources: [SOCKET: consume u32];
    }
    static FAIL: Signal<CriticalSectionRawMutex, ()> = Signal::new();
    static RESUMPTIONS: AtomicU32 = AtomicU32::new(0);
    async fn fail_on_signal(node: &'static TaskNode) -> Result<(), u8> {
        (node.until_shutdown(FAIL.wait()).await).map_or(Ok(()), |()| Err(1))
    }
    async fn provide(node: &'static TaskNode) {
        SOCKET.provide(1);
        consume(node, 0).await;
    }
    async fn consume(node: &'static TaskNode, _socket: u32) {
        node.wait_shutdown().await;
        node.ack_dropped();
        node.wait_resume().await;
        RESUMPTIONS.fetch_add(1, Relaxed);
    }

    HIGH.set(sim.tier(2).spawner());
    MIDDLE.set(sim.tier(1).spawner());
    LOW.set(sim.spawner().make_send());
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.tier(2).local_spawner()).await.unwrap();
    supervisor.stop_node(&PROVIDER).await;
    // On the provider's tier, so that it cannot take its order before the failure.
    let race = sim.tier(1).spawn(async move {
        supervisor.resume_pausable();
        FAIL.signal(());
    });
    race.await;
    sim.settle().await;
    assert_eq!(RESUMPTIONS.load(Relaxed), 0);
}

#[chancery_sim::test]
async fn a_call_answers_for_a_spent_provider_that_was_not_ready_when_it_was_made(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node RADIO = Terminate, task: radio, provides: [DRIVER];
        node NET = Terminate, deps: [BUS], task: net, resources: [DRIVER: consume u32];
    }
    static RUNS: AtomicU32 = AtomicU32::new(0);
    async fn radio(node: &'static TaskNode) -> Result<(), u8> {
        if RUNS.fetch_add(1, Relaxed) != 0 {
            return Err(1);
        }
        DRIVER.provide(1);
        serve(node).await;
        Ok(())
    }
    async fn net(node: &'static TaskNode, _driver: u32) {
        serve(node).await;
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    RADIO.clear_ready();
    sim.settle().await;
    RADIO.set_ready();
    let result = supervisor.try_start_node(&BUS, sim.spawner()).await;
    assert_eq!(result.unwrap_err().node, &RADIO);
}

#[chancery_sim::test]
async fn a_call_does_not_return_the_older_failure_of_a_provider_that_it_leaves_alone(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node RADIO = Terminate, task: serve, provides: [DRIVER];
        node NET = Terminate, deps: [BUS], task: net, resources: [DRIVER: consume u32];
    }
    async fn net(_: &'static TaskNode, _driver: u32) {}

    let (supervisor, spawner) = (Supervisor::new(&GRAPH), sim.spawner());
    assert_eq!(
        supervisor.try_start(spawner).await.unwrap_err().node,
        &RADIO
    );
    assert_eq!(supervisor.try_start_node(&BUS, spawner).await, Ok(()));
}
