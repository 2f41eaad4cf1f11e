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

/// `BUS` is up throughout, so `MODEM` is nothing to a call on `APP`.
mod siblings {
    use super::*;

    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node APP = Terminate, deps: [BUS], task: serve, disabled;
        node MODEM = Terminate, deps: [BUS], task: always_fails_after(1000), reports_ready,
            disabled;
        node ONCE = Terminate, task: bows_out(0), disabled;
        profile DAY = [APP, MODEM];
    }

    async fn assert_app_starts_at_once(sim: Sim, supervisor: Supervisor<4>) {
        sim.spawn(supervisor.try_start_node(&MODEM, sim.spawner()));
        sim.settle().await;
        let outcome = supervisor.try_start_node(&APP, sim.spawner()).await;
        assert_eq!((outcome, now_ms()), (Ok(()), 0));
    }

    #[chancery_sim::test]
    async fn start_node_does_not_answer_for_another_user_of_its_dependency(sim: Sim) {
        assert_app_starts_at_once(sim, started(sim, &GRAPH).await).await;
    }

    #[chancery_sim::test]
    async fn start_node_does_not_answer_for_one_in_a_profile(sim: Sim) {
        let supervisor = started(sim, &GRAPH).await;
        supervisor.enter(&DAY).await;
        assert_app_starts_at_once(sim, supervisor).await;
    }

    #[chancery_sim::test]
    async fn start_node_does_not_answer_for_one_once_a_node_has_bowed_out(sim: Sim) {
        let supervisor = started(sim, &GRAPH).await;
        supervisor.start_node(&ONCE, sim.spawner()).await.unwrap();
        assert_app_starts_at_once(sim, supervisor).await;
    }

    #[chancery_sim::test]
    async fn start_node_does_not_answer_for_one_while_news_waits(sim: Sim) {
        let supervisor = started(sim, &GRAPH).await;
        sim.spawn(supervisor.try_start_node(&MODEM, sim.spawner()));
        sim.settle().await;
        ONCE.set_detached(true);
        let outcome = supervisor.try_start_node(&APP, sim.spawner()).await;
        assert_eq!((outcome, now_ms()), (Ok(()), 0));
    }

    #[chancery_sim::test]
    async fn start_node_does_not_answer_for_one_after_a_sleep_that_ended_a_profile(sim: Sim) {
        let supervisor = started(sim, &GRAPH).await;
        supervisor.enter(&DAY).await;
        supervisor.teardown().await;
        assert_app_starts_at_once(sim, started(sim, &GRAPH).await).await;
    }
}

#[chancery_sim::test]
async fn start_node_does_not_wait_for_a_chain_of_bystanders_that_never_rests(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: serve, disabled;
        node A = Terminate, task: slow_to_begin, disabled;
        node B = Terminate, deps: [A], task: slow_to_begin;
        node C = Terminate, deps: [B], task: slow_to_begin;
        node D = Terminate, deps: [C], task: slow_to_begin;
    }
    async fn slow_to_begin(node: Node) {
        chancery_sim::burn(millis(10));
        serve(node).await;
    }
    let supervisor = started(sim, &GRAPH).await;
    A.set_disabled(false);
    supervisor.start_node(&APP, sim.spawner()).await.unwrap();
    assert_eq!(beginnings(&D), [0; 0]);
    sim.settle().await;
    assert_eq!(beginnings(&D), [40]);
}
