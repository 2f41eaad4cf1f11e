//! The queue of requests: its order, floods, interrupts, sleep, and several graphs.

use chancery::ControlOp::{Activate, Deactivate};
use chancery::{ControlCommand, wait_control};
use embassy_time::with_timeout;

use crate::driver::*;
use crate::support::*;

supervisor_graph! {
    node A = Terminate, task: serve;
    node B = Terminate, task: serve;
    node C = Terminate, task: serve;
    node D = Terminate, task: serve;
    node E = Terminate, task: serve;
    node F = Terminate, task: serve;
    node G = Terminate, task: serve;
    node H = Pause, task: pausing;
    node MODEM = OnDemand, task: serve;
}

mod other {
    chancery::supervisor_graph! { node FAN = Terminate, task: crate::support::serve; }
}

async fn queued() -> Vec<(&'static str, chancery::ControlOp)> {
    let mut all = Vec::new();
    while let Ok(ControlCommand { node, op }) = with_timeout(millis(1), wait_control()).await {
        all.push((node.name, op));
    }
    all
}

fn toggle(node: &'static TaskNode, times: usize) {
    for turn in 0..times {
        [deactivate, activate][turn % 2](node);
    }
}

#[chancery_sim::test]
async fn requests_come_out_in_one_order_across_nodes_and_graphs(_sim: Sim) {
    deactivate(&G);
    activate(&other::FAN);
    activate(&A);
    deactivate(&other::FAN);
    activate(&G);
    let expected = [
        ("g", Deactivate),
        ("fan", Activate),
        ("a", Activate),
        ("fan", Deactivate),
        ("g", Activate),
    ];
    assert_eq!(queued().await, expected);
}

#[chancery_sim::test]
async fn a_repeated_request_moves_to_the_back(_sim: Sim) {
    activate(&A);
    activate(&B);
    activate(&A);
    assert_eq!(queued().await, [("b", Activate), ("a", Activate)]);
}

#[chancery_sim::test]
async fn order_across_nodes_survives_a_flood(_sim: Sim) {
    deactivate(&H);
    toggle(&D, 200_000);
    deactivate(&C);
    activate(&A);
    deactivate(&B);
    let expected = [
        ("h", Deactivate),
        ("d", Deactivate),
        ("d", Activate),
        ("c", Deactivate),
        ("a", Activate),
        ("b", Deactivate),
    ];
    assert_eq!(queued().await, expected);
}

#[chancery_sim::test]
async fn a_request_does_nothing_until_it_is_applied(sim: Sim) {
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    deactivate(&A);
    assert_idle(sim).await;
    assert!(A.is_running() && !A.is_disabled());
}

#[chancery_sim::test]
async fn two_waiters_sleep_and_each_take_one_request(sim: Sim) {
    let waiters = [sim.spawn(wait_control()), sim.spawn(wait_control())];
    assert_idle(sim).await;
    activate(&A);
    activate(&B);
    let [first, second] = waiters;
    assert_ne!(first.await.node, second.await.node);
}

#[chancery_sim::test]
async fn apply_control_acts_on_the_nodes_own_graph(sim: Sim) {
    Driver::SelectLoop.boot(sim, &GRAPH).await;
    let fans = Supervisor::new(&other::GRAPH);
    fans.start(sim.spawner()).await.unwrap();
    deactivate(&other::FAN);
    sim.settle().await;
    assert_eq!(journal_line(), "+fan -fan");
}

with_each_driver!(
    eight_requests_from_one_interrupt_all_take_effect,
    the_last_of_five_toggles_wins,
    off_then_on_cycles_the_node,
    off_then_on_cycles_a_pause_node,
    the_last_of_a_flood_of_toggles_wins,
    requests_made_before_the_start_are_kept,
    a_request_during_sleep_starts_its_node_at_wake,
    a_request_during_sleep_survives_a_wake_in_halves,
    a_deactivate_during_sleep_keeps_its_node_down_at_wake,
    two_graphs_each_with_a_driver_get_their_own_requests,
);

async fn eight_requests_from_one_interrupt_all_take_effect(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    sim.interrupt(|| GRAPH.iter().take(8).for_each(deactivate));
    sim.settle().await;
    assert_eq!(running(GRAPH.iter()), "");
    sim.interrupt(|| GRAPH.iter().take(8).for_each(activate));
    sim.settle().await;
    assert_eq!(running(GRAPH.iter()), "a b c d e f g h");
}

async fn the_last_of_five_toggles_wins(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    sim.interrupt(|| toggle(&A, 5));
    sim.settle().await;
    assert!(A.is_disabled() && !A.is_running());
}

async fn off_then_on_cycles_the_node(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    sim.interrupt(|| toggle(&A, 2));
    sim.settle().await;
    assert_eq!(journal_line(), "-a +a");
}

async fn off_then_on_cycles_a_pause_node(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    sim.interrupt(|| toggle(&H, 2));
    sim.settle().await;
    assert_eq!(journal_line(), "|h >h");
}

async fn the_last_of_a_flood_of_toggles_wins(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    sim.interrupt(|| {
        toggle(&A, 100_001);
        toggle(&B, 100_000);
    });
    assert_idle(sim).await;
    assert!(!A.is_running() && B.is_running());
}

async fn requests_made_before_the_start_are_kept(sim: Sim, driver: Driver) {
    deactivate(&A);
    activate(&MODEM);
    driver.boot(sim, &GRAPH).await;
    assert_eq!(running(GRAPH.iter()), "b c d e f g h modem");
}

async fn a_request_during_sleep_starts_its_node_at_wake(sim: Sim, driver: Driver) {
    let supervisor = driver.boot(sim, &GRAPH).await;
    supervisor.teardown().await;
    sim.interrupt(|| activate(&MODEM));
    assert_idle(sim).await;
    assert_eq!(running(GRAPH.iter()), "");
    supervisor.start(sim.spawner()).await.unwrap();
    assert!(MODEM.is_running());
}

async fn a_request_during_sleep_survives_a_wake_in_halves(sim: Sim, driver: Driver) {
    let supervisor = driver.boot(sim, &GRAPH).await;
    supervisor.teardown().await;
    activate(&MODEM);
    sim.settle().await;
    supervisor.resume_pausable();
    supervisor.respawn_terminate(sim.spawner()).await.unwrap();
    sim.settle().await;
    assert_eq!(running(GRAPH.iter()), "a b c d e f g h modem");
}

async fn a_deactivate_during_sleep_keeps_its_node_down_at_wake(sim: Sim, driver: Driver) {
    let supervisor = driver.boot(sim, &GRAPH).await;
    supervisor.teardown().await;
    activate(&MODEM);
    deactivate(&MODEM);
    deactivate(&A);
    sim.settle().await;
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(running(GRAPH.iter()), "b c d e f g h");
}

async fn two_graphs_each_with_a_driver_get_their_own_requests(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    driver.boot(sim, &other::GRAPH).await;
    assert_idle(sim).await;
    deactivate(&other::FAN);
    deactivate(&A);
    assert_idle(sim).await;
    assert_eq!(running([&other::FAN, &A, &B]), "b");
}
