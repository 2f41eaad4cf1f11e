use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use chancery::{Cause, Supervisor, TaskNode, supervisor_graph};
use chancery_sim::Sim;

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
