//! An `OnDemand` node that has finished stays so for as long as something needs it.

use crate::support::*;

#[chancery_sim::test]
async fn demand_changes_hands_while_the_dependency_of_a_finished_node_is_not_ready(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: ready_after(0), reports_ready;
        node SETUP = OnDemand, deps: [BUS], task: run_once;
        node LAMP = Terminate, deps: [SETUP], task: serve;
        node PUMP = Terminate, deps: [SETUP], task: serve;
        profile DAY = [PUMP];
        profile NIGHT = [LAMP];
    }
    let supervisor = started(sim, &GRAPH).await;
    for (profile, wanted) in [(&DAY, &PUMP), (&NIGHT, &LAMP), (&DAY, &PUMP)] {
        BUS.clear_ready();
        sim.settle().await;
        supervisor.enter(profile).await;
        BUS.set_ready();
        wanted.wait_up().await;
    }
    assert_eq!(beginnings(&SETUP).len(), 1);
}
