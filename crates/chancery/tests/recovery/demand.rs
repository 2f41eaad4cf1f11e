//! When an `OnDemand` node is started, and when it is let go.

use crate::support::*;

#[chancery_sim::test]
async fn a_linger_counts_from_when_the_last_dependent_is_down(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve, linger: 100ms;
        node APP = Terminate, deps: [RADIO], task: slow_to_stop(50);
    }
    started(sim, &GRAPH).await.stop_node(&APP).await;
    until(sim, 1000).await;
    expect(&["50 -app", "150 -radio"]);
}

#[chancery_sim::test]
async fn a_teardown_stops_a_leased_node_without_waiting_for_bystanders(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node BYSTANDER = Terminate, task: slow_to_stop(50);
    }
    let supervisor = started(sim, &GRAPH).await;
    let _lease = RADIO.acquire().await.unwrap();
    supervisor.teardown().await;
    expect(&["0 +radio", "0 -radio", "50 -bystander"]);
}

#[chancery_sim::test]
async fn a_released_node_demands_one_dependency_while_another_is_still_starting(sim: Sim) {
    supervisor_graph! {
        node SLOW = Terminate, task: ready_after(50), reports_ready, disabled;
        node RADIO = OnDemand, task: serve;
        node APP = Terminate, deps: [SLOW, RADIO], task: serve;
    }
    started(sim, &GRAPH).await;
    until(sim, 10).await;
    SLOW.set_disabled(false);
    until(sim, 100).await;
    assert_eq!((beginnings(&RADIO), beginnings(&APP)), (vec![10], vec![60]));
}

#[chancery_sim::test]
async fn a_node_that_has_finished_lets_its_on_demand_dependency_go(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node SYNC = Terminate, deps: [RADIO], task: finishes_after(50);
    }
    started(sim, &GRAPH).await;
    until(sim, 100).await;
    expect(&["50 -sync", "50 -radio"]);
}
