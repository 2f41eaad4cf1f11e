//! Disabled and detached nodes.

use crate::support::*;

supervisor_graph! {
    node BUS = Terminate, task: serve;
    node NET = Terminate, deps: [BUS], task: serve;
    node APP = Terminate, deps: [NET], task: serve;
}

async fn started(sim: Sim) -> Supervisor<3> {
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    journal();
    supervisor
}

#[chancery_sim::test]
async fn a_node_declared_disabled_holds_its_dependents_without_failing_the_start(sim: Sim) {
    supervisor_graph! {
        node OTA = Terminate, task: serve, disabled;
        node APP = Terminate, deps: [OTA], task: serve;
    }
    assert!(OTA.is_disabled());
    let supervisor = Supervisor::new(&GRAPH);
    assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
    assert_eq!(condition(&OTA), (State::Stopped, Some(Reason::Disabled)));
    assert_eq!(APP.status().reason, Some(Reason::WaitingFor(&OTA)));
    assert_idle(sim).await;
    supervisor.start_node(&OTA, sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+ota", "+app"]);
    assert!(!OTA.is_disabled());
}

#[chancery_sim::test]
async fn disabling_stops_dependents_first_and_enabling_brings_them_back(sim: Sim) {
    started(sim).await;
    sim.interrupt(|| NET.set_disabled(true));
    assert_idle(sim).await;
    assert_eq!(journal(), ["-app", "-net"]);
    assert!(!APP.is_disabled());
    NET.set_disabled(false);
    assert_idle(sim).await;
    assert_eq!(journal(), ["+net", "+app"]);
}

#[chancery_sim::test]
async fn disabled_outlasts_a_sleep(sim: Sim) {
    NET.set_disabled(true);
    let supervisor = started(sim).await;
    supervisor.teardown().await;
    supervisor.resume_pausable();
    supervisor.respawn_terminate(sim.spawner()).await.unwrap();
    assert_idle(sim).await;
    assert_eq!(journal(), ["-bus", "+bus"]);
}

#[chancery_sim::test]
async fn enabling_a_node_during_sleep_starts_nothing(sim: Sim) {
    NET.set_disabled(true);
    started(sim).await.teardown().await;
    NET.set_disabled(false);
    APP.request_restart();
    assert_idle(sim).await;
    assert_eq!(journal(), ["-bus"]);
}

#[chancery_sim::test]
async fn no_call_touches_a_detached_node(sim: Sim) {
    let supervisor = started(sim).await;
    APP.set_detached(true);
    supervisor.stop_node(&APP).await;
    supervisor.restart(&APP).await;
    assert_eq!(journal(), NOTHING);
    supervisor.teardown().await;
    assert_eq!(journal(), ["-net", "-bus"]);
    assert!(APP.is_running() && APP.is_detached() && !APP.shutdown_requested());
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn a_call_aimed_at_a_detached_node_does_not_reach_its_dependencies(sim: Sim) {
    let supervisor = started(sim).await;
    APP.set_detached(true);
    supervisor.teardown().await;
    journal();
    supervisor.start_node(&APP, sim.spawner()).await.unwrap();
    assert_idle(sim).await;
    assert_eq!(journal(), NOTHING);
}

#[chancery_sim::test]
async fn a_node_that_is_attached_again_is_stopped_by_the_next_teardown(sim: Sim) {
    let supervisor = started(sim).await;
    APP.set_detached(true);
    sim.settle().await;
    APP.set_detached(false);
    supervisor.teardown().await;
    assert_eq!(journal(), ["-app", "-net", "-bus"]);
}

#[chancery_sim::test]
async fn a_job_that_detaches_and_returns_never_runs_again(sim: Sim) {
    supervisor_graph! {
        node JOB = Terminate, task: job;
        node APP = Terminate, deps: [JOB], task: serve;
    }
    async fn job(node: &'static TaskNode) {
        node.set_detached(true);
        note("job");
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["job", "+app", "-app", "+app"]);
    assert!(!JOB.is_running());
}

#[chancery_sim::test]
async fn a_node_stays_busy_while_it_waits_for_a_slot_and_not_once_it_is_down(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: hold, resources: [PORT: shared u8]; }
    APP.mark_busy();
    let supervisor = run(sim, &GRAPH);
    until(sim, 10).await;
    assert_eq!((APP.status().state, APP.is_busy()), (State::Waiting, true));
    supervisor.teardown().await;
    assert!(!APP.is_busy());
}
