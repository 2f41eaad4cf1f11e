//! Requests keep their order, however many there have been.

use chancery::{ControlOp, request_control, wait_control};

use crate::driver::*;
use crate::support::*;

supervisor_graph! {
    node A = Terminate, task: serve;
    node B = Terminate, task: serve;
    node C = Terminate, task: serve;
}

async fn assert_next(nodes: [Node; 3]) {
    for node in nodes {
        assert_eq!(wait_control().await.node, node);
    }
}

#[chancery_sim::test]
async fn a_flood_of_one_request_leaves_later_ones_in_order(_sim: Sim) {
    (0..70_000).for_each(|_| activate(&C));
    activate(&B);
    activate(&A);
    assert_next([&C, &B, &A]).await;
}

#[chancery_sim::test]
async fn the_order_outlasts_more_requests_than_16_bits_count(_sim: Sim) {
    for _ in 0..23_000 {
        [&C, &B, &A].into_iter().for_each(activate);
        assert_next([&C, &B, &A]).await;
    }
}

#[chancery_sim::test]
async fn a_request_ends_the_call_that_it_overtakes_at_once(sim: Sim) {
    supervisor_graph! {
        node SLOW = Terminate, task: ready_after(300), reports_ready, disabled;
        node APP = Terminate, deps: [SLOW], task: serve;
    }
    let supervisor = Driver::Run.boot(sim, &GRAPH).await;
    let start = sim.spawn(supervisor.try_start_node(&APP, sim.spawner()));
    until(sim, 10).await;
    deactivate(&APP);
    assert_eq!((start.await, now_ms()), (fault(&APP, Cause::Overtaken), 10));
}

#[chancery_sim::test]
async fn a_call_is_newer_than_a_request_that_has_not_been_served_yet(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: serve;
        node RADIO = OnDemand, task: serve;
    }
    let supervisor = run(sim, &GRAPH);
    sim.settle().await;
    request_control(&APP, ControlOp::Deactivate);
    assert_eq!(supervisor.try_start_node(&APP, sim.spawner()).await, Ok(()));

    request_control(&RADIO, ControlOp::Activate);
    supervisor.teardown().await;
    supervisor.start(sim.spawner()).await.unwrap();
    sim.settle().await;
    assert_eq!(running([&APP, &RADIO]), "app");
}

#[chancery_sim::test]
async fn a_call_takes_no_request_once_run_is_dropped(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: serve; }
    let supervisor = Supervisor::new(&GRAPH);
    embassy_futures::select::select(supervisor.run(sim.spawner()), APP.wait_up()).await;
    request_control(&APP, ControlOp::Deactivate);
    supervisor.restart(&APP).await;
    assert!(APP.is_running());
    assert_eq!(wait_control().await.op, ControlOp::Deactivate);
}

#[chancery_sim::test]
async fn a_call_hears_that_a_request_has_overtaken_it_while_the_reconciler_cannot_run(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: ready_after(100), reports_ready, disabled; }
    let (supervisor, tier) = (started(sim, &GRAPH).await, sim.tier(1));
    tier.spawn(async move { Supervisor::new(&GRAPH).run(sim.spawner()).await });
    let call = tier.spawn(async move {
        let outcome = supervisor.try_start_node(&APP, sim.spawner()).await;
        (outcome, now_ms())
    });
    until(sim, 10).await;
    request_control(&APP, ControlOp::Deactivate);
    chancery_sim::burn(millis(50));
    assert_eq!(call.await, (fault(&APP, Cause::Overtaken), 10));
}
