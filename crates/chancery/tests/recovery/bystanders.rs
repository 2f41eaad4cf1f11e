//! A call on one node does not wait for a node that has nothing to do with it.

use crate::support::*;

supervisor_graph! {
    node RADIO = OnDemand, task: serve, linger: 60s;
    node LOG = Terminate, task: serve;
    node SPARE = Terminate, task: serve, disabled;
    node MODEM = Terminate, task: slow_modem, reports_ready, disabled;
}

async fn slow_modem(node: Node) {
    Timer::after_secs(20).await;
    node.set_ready();
    node.until_shutdown(std::future::pending::<()>()).await;
    Timer::after_secs(1).await;
}

/// Leaves `RADIO` lingering, and `MODEM` 20 s from being ready.
async fn while_the_modem_starts(sim: Sim) -> Supervisor<4> {
    let supervisor = started(sim, &GRAPH).await;
    drop(RADIO.acquire().await.unwrap());
    MODEM.set_disabled(false);
    sim.settle().await;
    supervisor
}

#[chancery_sim::test]
async fn a_lease_on_a_lingering_node_does_not_wait_for_a_bystander(sim: Sim) {
    while_the_modem_starts(sim).await;
    let _lease = RADIO.acquire().await.unwrap();
    assert_eq!(now_ms(), 0);
}

#[chancery_sim::test]
async fn starting_a_running_node_does_not_wait_for_a_bystander(sim: Sim) {
    let supervisor = while_the_modem_starts(sim).await;
    supervisor
        .try_start_node(&LOG, sim.spawner())
        .await
        .unwrap();
    assert_eq!(now_ms(), 0);
}

#[chancery_sim::test]
async fn stopping_a_stopped_node_does_not_wait_for_a_bystander(sim: Sim) {
    let supervisor = while_the_modem_starts(sim).await;
    supervisor.try_stop_node(&SPARE).await.unwrap();
    assert_eq!(now_ms(), 0);
}

#[chancery_sim::test]
async fn a_lease_does_not_wait_for_a_bystander_to_restart(sim: Sim) {
    while_the_modem_starts(sim).await;
    until(sim, 30_000).await;
    MODEM.request_restart();
    sim.settle().await;
    let _lease = RADIO.acquire().await.unwrap();
    assert_eq!(now_ms(), 30_000);
}

#[chancery_sim::test]
async fn a_lease_fails_as_soon_as_a_dependency_is_not_ready(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: ready_after(0), reports_ready;
        node MODEM = Terminate, task: slow_modem, reports_ready, disabled;
        node APP = OnDemand, deps: [BUS, MODEM], task: serve;
    }
    started(sim, &GRAPH).await;
    MODEM.set_disabled(false);
    sim.spawn(async {
        Timer::after_millis(10).await;
        BUS.clear_ready();
    });
    let fault: Fault = APP.acquire().await.unwrap_err();
    assert_eq!((fault.node, now_ms()), (&APP, 10));
}
