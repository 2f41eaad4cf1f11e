//! A call that a newer one overtakes says so, and at once.

use crate::support::*;

#[chancery_sim::test]
async fn a_profile_overtakes_the_start_of_a_node_that_it_leaves_out(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve;
        node RADIO = OnDemand, task: ready_after(50), reports_ready;
        profile QUIET = [LOG];
    }
    let supervisor = started(sim, &GRAPH).await;
    let older = sim.spawn(supervisor.try_start_node(&RADIO, sim.spawner()));
    until(sim, 10).await;
    supervisor.enter(&QUIET).await;
    assert_eq!(older.await, fault(&RADIO, Cause::Overtaken));
}

#[chancery_sim::test]
async fn resume_pausable_ends_a_teardown_at_once(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: slow_to_stop(1000); }
    let supervisor = started(sim, &GRAPH).await;
    let older = sim.spawn(supervisor.try_teardown());
    until(sim, 10).await;
    supervisor.resume_pausable();
    assert_eq!((older.await, now_ms()), (fault(&APP, Cause::Overtaken), 10));
}
