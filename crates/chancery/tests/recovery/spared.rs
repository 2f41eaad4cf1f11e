//! A node that a teardown spared rejoins only once its dependencies are wanted again.

use crate::support::*;

#[chancery_sim::test]
async fn a_spared_node_outlasts_half_a_start_while_a_stuck_node_holds_its_dependency(sim: Sim) {
    supervisor_graph! {
        node BUS = Pause, task: pausing;
        node STUCK = Terminate, deps: [BUS], task: deaf;
        node POWER = Terminate, deps: [BUS], task: power;
        node RADIO = OnDemand, task: serve;
    }
    async fn power(node: Node) {
        let _run = Run::begin(node);
        Timer::after_millis(10).await;
        let fault: Fault = Supervisor::new(&GRAPH).try_teardown().await.unwrap_err();
        assert_eq!(fault.node, &STUCK);
        node.wait_shutdown().await;
    }
    let supervisor = started(sim, &GRAPH).await;
    until(sim, 5000).await;
    let outcome = supervisor.try_respawn_terminate(sim.spawner()).await;
    assert_eq!(outcome, fault(&STUCK, Cause::AckTimeout));
    expect(&[]);
}

/// Tears the graph down in its first run, and serves on.
async fn sleeps_once(node: Node, teardown: impl Future<Output = ()>) {
    let run = Run::begin(node);
    if run.index == 0 {
        Timer::after_millis(10).await;
        teardown.await;
    }
    node.wait_shutdown().await;
}

#[chancery_sim::test]
async fn a_profile_stops_a_spared_node_that_it_leaves_out(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve;
        node MENU = Terminate, task: menu;
        profile QUIET = [LOG];
    }
    async fn menu(node: Node) {
        sleeps_once(node, Supervisor::new(&GRAPH).teardown()).await;
    }
    let supervisor = started(sim, &GRAPH).await;
    until(sim, 20).await;
    supervisor.try_enter(&QUIET).await.unwrap();
    assert_eq!(running([&LOG, &MENU]), "log");
}

#[chancery_sim::test]
async fn a_profile_runs_a_spared_on_demand_node_that_it_names(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: radio;
        profile UPLOAD = [RADIO];
    }
    async fn radio(node: Node) {
        sleeps_once(node, Supervisor::new(&GRAPH).teardown()).await;
    }
    let supervisor = started(sim, &GRAPH).await;
    supervisor.enter(&UPLOAD).await;
    until(sim, 20).await;
    supervisor.try_enter(&UPLOAD).await.unwrap();
    assert_eq!(running([&RADIO]), "radio");
}

#[chancery_sim::test]
async fn a_spared_node_keeps_its_run_in_a_profile_that_includes_it(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: ready_after(50), reports_ready;
        node POWER = Terminate, deps: [BUS], task: power;
        profile NIGHT = [POWER, BUS];
    }
    async fn power(node: Node) {
        sleeps_once(node, Supervisor::new(&GRAPH).teardown()).await;
    }
    let supervisor = started(sim, &GRAPH).await;
    until(sim, 100).await;
    supervisor.try_enter(&NIGHT).await.unwrap();
    expect(&["60 -bus", "100 +bus"]);
}
