//! Workers that follow the protocol by hand, and a provider with no `provides:` clause.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use chancery_sim::Sim;
use embassy_executor::SpawnError;
use embassy_supervisor::{Supervisor, TaskNode, supervisor_graph};
use embassy_time::{Instant, Timer};

supervisor_graph! {
    executor TIER;
    node HW_INIT = Terminate, deps: [], task: hw_init;
    node RADIO = Terminate, deps: [HW_INIT], task: radio, resources: [DRIVER: consume u32],
        slot_timeout: 500;
    node SENSOR = Pause, deps: [], executor: TIER, task: sensor;
    node MODEM = OnDemand, deps: [], task: deaf;
    node DAEMON = Terminate, deps: [], task: daemon;
}

static BUILT: AtomicU32 = AtomicU32::new(0);
static RECEIVED: AtomicU32 = AtomicU32::new(0);
static RESUMES: AtomicU32 = AtomicU32::new(0);
static SUPERVISOR: Supervisor<5> = Supervisor::new(&GRAPH);

async fn hw_init(node: &'static TaskNode) {
    Timer::after_millis(300).await;
    DRIVER.provide(BUILT.fetch_add(1, Relaxed) + 1);
    node.ack_dropped();
}

async fn radio(node: &'static TaskNode, driver: u32) {
    RECEIVED.store(driver, Relaxed);
    node.wait_shutdown().await;
    node.ack_dropped();
}

async fn sensor(node: &'static TaskNode) {
    for resumes in 0.. {
        RESUMES.store(resumes, Relaxed);
        node.wait_shutdown().await;
        node.ack_dropped();
        node.wait_resume().await;
    }
}

async fn deaf(_node: &'static TaskNode) {
    std::future::pending().await
}

async fn daemon(node: &'static TaskNode) {
    node.set_detached(true);
    node.wait_shutdown().await;
    panic!("a detached node was asked to stop");
}

async fn start(sim: Sim) {
    TIER.set(sim.tier(1).spawner());
    SUPERVISOR.start(sim.spawner()).await.unwrap();
}

#[chancery_sim::test]
async fn a_sleep_cycle_treats_each_mode_in_its_own_way(sim: Sim) {
    start(sim).await;
    assert!(RADIO.is_running() && !HW_INIT.is_running() && !MODEM.is_running());
    SUPERVISOR.teardown().await;
    assert!(DAEMON.is_running() && !RADIO.is_running() && !SENSOR.is_running());
    SUPERVISOR.resume_pausable();
    SUPERVISOR.respawn_terminate(sim.spawner()).await.unwrap();
    assert_eq!((RECEIVED.load(Relaxed), RESUMES.load(Relaxed)), (2, 1));
    assert!(!MODEM.is_running());
}

#[chancery_sim::test]
async fn a_consumed_resource_must_be_provided_again(sim: Sim) {
    start(sim).await;
    HW_INIT.set_detached(true);
    SUPERVISOR.teardown().await;
    let respawned = SUPERVISOR.respawn_terminate(sim.spawner()).await;
    assert!(matches!(respawned, Err(SpawnError::Busy)));
    DRIVER.provide(9);
    SUPERVISOR.respawn_terminate(sim.spawner()).await.unwrap();
    assert_eq!(RECEIVED.load(Relaxed), 9);
}

#[chancery_sim::test]
async fn bring_up_waits_for_a_late_executor(sim: Sim) {
    sim.spawn(async move {
        Timer::after_millis(99).await;
        TIER.set(sim.tier(1).spawner());
    });
    SUPERVISOR.start(sim.spawner()).await.unwrap();
    assert!(SENSOR.is_running());
}

#[chancery_sim::test]
async fn bring_up_gives_up_on_an_executor_that_never_comes(sim: Sim) {
    let started = SUPERVISOR.start(sim.spawner()).await;
    assert!(matches!(started, Err(SpawnError::Busy)));
    assert!(Instant::now().as_millis() <= 300);
}

#[chancery_sim::test]
#[should_panic(expected = "modem")]
async fn a_missing_acknowledgement_panics_with_the_nodes_name(sim: Sim) {
    start(sim).await;
    SUPERVISOR.start_node(&MODEM, sim.spawner()).await.unwrap();
    SUPERVISOR.teardown().await;
}
