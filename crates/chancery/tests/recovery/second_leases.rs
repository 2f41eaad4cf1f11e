//! A second lease answers for the node as a first one does.

use crate::support::*;

#[chancery_sim::test]
async fn a_second_lease_waits_for_a_restart_that_was_just_requested(sim: Sim) {
    supervisor_graph! { node RADIO = OnDemand, task: ready_after(50), reports_ready; }
    started(sim, &GRAPH).await;
    let _first = RADIO.acquire().await.unwrap();
    RADIO.request_restart();
    let _second = RADIO.acquire().await.unwrap();
    assert_eq!((beginnings(&RADIO), now_ms()), (vec![0, 50], 100));
}

#[chancery_sim::test]
async fn a_second_lease_returns_the_failure_of_a_restart_that_was_just_requested(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        node RADIO = OnDemand, task: starts_only_once;
    }
    started(sim, &GRAPH).await;
    let _first = RADIO.acquire().await.unwrap();
    RADIO.request_restart();
    let second = RADIO.acquire().await;
    sim.settle().await;
    assert_eq!(second.unwrap_err().node, &RADIO);
}

#[chancery_sim::test]
async fn a_second_lease_fails_if_a_dependency_was_just_disabled(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node RADIO = OnDemand, deps: [BUS], task: serve;
    }
    started(sim, &GRAPH).await;
    let _first = RADIO.acquire().await.unwrap();
    BUS.set_disabled(true);
    assert_eq!(RADIO.acquire().await.unwrap_err().node, &RADIO);
}
