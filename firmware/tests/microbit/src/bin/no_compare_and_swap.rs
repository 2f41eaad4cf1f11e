//! A graph with a lent resource, a paused node, control and a pool runs on a Cortex-M0.
#![no_std]
#![no_main]

use chancery::{
    ControlOp, DeferredShrink, Supervisor, TaskNode, request_control, supervisor_graph,
};
use embassy_executor::Spawner;
use embassy_time::{Duration, Timer};
use test_support::Journal;

board_common::fail_on_panic!();

#[cfg(target_has_atomic = "32")]
compile_error!("this test is for a target with no compare-and-swap");

supervisor_graph! {
    node BUS = Pause, deps: [], task: bus;
    node SENSOR = Terminate, deps: [BUS], task: sensor, resources: [RUNS: u32];
    pool SERVER = [Terminate, OnDemand], deps: [SENSOR], task: server,
        policy: DeferredShrink::new(Duration::from_millis(20)), min: 1, max: 2;
}

#[derive(Debug, PartialEq)]
enum Event {
    Up(&'static str),
    SensorUp { run: u32 },
    Down(&'static str),
}
use Event::{Down, SensorUp, Up};

static JOURNAL: Journal<Event> = Journal::new();

async fn wait_and_acknowledge(node: &'static TaskNode) {
    node.wait_shutdown().await;
    JOURNAL.record(Down(node.name));
    node.ack_dropped();
}

async fn bus(node: &'static TaskNode) {
    loop {
        JOURNAL.record(Up(node.name));
        wait_and_acknowledge(node).await;
        node.wait_resume().await;
    }
}

async fn sensor(node: &'static TaskNode, runs: &mut u32) {
    *runs += 1;
    JOURNAL.record(SensorUp { run: *runs });
    wait_and_acknowledge(node).await;
}

async fn server(node: &'static TaskNode) {
    JOURNAL.record(Up(node.name));
    wait_and_acknowledge(node).await;
}

#[embassy_executor::task]
async fn serve(spawner: Spawner) {
    Supervisor::new(&GRAPH).run(spawner).await;
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    board_microbit::init();
    RUNS.provide(0);
    spawner.spawn(serve(spawner).unwrap());
    Timer::after_millis(10).await;
    JOURNAL.expect(&[Up("bus"), SensorUp { run: 1 }, Up("server0")]);

    let supervisor = Supervisor::new(&GRAPH);
    for run in 2..=4 {
        supervisor.teardown().await;
        JOURNAL.expect(&[Down("server0"), Down("sensor"), Down("bus")]);
        supervisor.resume_pausable();
        supervisor.respawn_terminate(spawner).await.unwrap();
        JOURNAL.expect(&[Up("bus"), SensorUp { run }, Up("server0")]);
    }

    SERVER[0].mark_busy();
    Timer::after_millis(10).await;
    JOURNAL.expect(&[Up("server1")]);
    SERVER[0].mark_idle();
    Timer::after_millis(30).await;
    JOURNAL.expect(&[Down("server1")]);

    request_control(&SENSOR, ControlOp::Deactivate);
    Timer::after_millis(10).await;
    JOURNAL.expect(&[Down("server0"), Down("sensor")]);
    board_common::host::pass();
}
