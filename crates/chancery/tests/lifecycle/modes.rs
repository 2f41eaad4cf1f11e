//! `Terminate`, `Pause` and `OnDemand`, and the two halves of a bring-up.

use chancery_sim::burn;
use embassy_futures::poll_once;

use crate::support::*;

supervisor_graph! {
    node BUS = Terminate, task: serve;
    node RADIO = Pause, deps: [BUS], task: pausing;
    node APP = Terminate, deps: [RADIO], task: serve;
}

async fn asleep(sim: Sim) -> Supervisor<3> {
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+bus", "+radio", "+app"]);
    supervisor.teardown().await;
    assert_eq!(journal(), ["-app", "|radio", "-bus"]);
    supervisor
}

#[chancery_sim::test]
async fn start_resumes_a_paused_node_in_its_turn(sim: Sim) {
    let supervisor = asleep(sim).await;
    assert_eq!(condition(&RADIO), (State::Paused, Some(Reason::Asleep)));
    assert!(!RADIO.is_running());
    assert_idle(sim).await;
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+bus", ">radio", "+app"]);
}

#[chancery_sim::test]
async fn respawn_may_come_before_resume(sim: Sim) {
    let supervisor = asleep(sim).await;
    let respawned = supervisor.try_respawn_terminate(sim.spawner()).await;
    assert_eq!(respawned, Ok(()));
    assert_idle(sim).await;
    assert_eq!(journal(), ["+bus"]);
    assert_eq!(APP.status().reason, Some(Reason::WaitingFor(&RADIO)));
    supervisor.resume_pausable();
    sim.settle().await;
    assert_eq!(journal(), [">radio", "+app"]);
}

#[chancery_sim::test]
async fn resume_may_come_before_respawn(sim: Sim) {
    let supervisor = asleep(sim).await;
    supervisor.resume_pausable();
    assert_idle(sim).await;
    assert_eq!(journal(), NOTHING);
    supervisor.respawn_terminate(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+bus", ">radio", "+app"]);
}

#[chancery_sim::test]
async fn respawn_right_after_resume_waits_for_the_whole_graph(sim: Sim) {
    let supervisor = asleep(sim).await;
    supervisor.resume_pausable();
    supervisor.respawn_terminate(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+bus", ">radio", "+app"]);
}

#[chancery_sim::test]
async fn a_resume_while_running_is_not_remembered(sim: Sim) {
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    journal();
    supervisor.resume_pausable();
    supervisor.teardown().await;
    assert_idle(sim).await;
    assert_eq!(journal(), ["-app", "|radio", "-bus"]);
    assert_eq!(RADIO.status().state, State::Paused);
}

#[chancery_sim::test]
async fn a_pause_node_that_never_ran_is_started_by_a_resume(sim: Sim) {
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.respawn_terminate(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+bus"]);
    supervisor.resume_pausable();
    sim.settle().await;
    assert_eq!(journal(), ["+radio", "+app"]);
}

#[chancery_sim::test]
async fn pause_resume_and_pause_before_a_poll_end_paused(sim: Sim) {
    supervisor_graph! {
        executor OTHER;
        node WORKER = Pause, executor: OTHER, task: pausing;
        node TASK = Pause, executor: OTHER, spawn: by_hand;
    }
    #[embassy_executor::task]
    async fn by_hand(node: &'static TaskNode) {
        pausing(node).await;
    }
    OTHER.set(sim.core().spawner());
    let supervisor = Supervisor::new(&GRAPH);
    // First with the nodes paused when their core becomes busy, then with them running.
    for paused_at_first in [true, false] {
        supervisor.start(sim.spawner()).await.unwrap();
        if paused_at_first {
            supervisor.teardown().await;
        }
        sim.settle().await;
        let began: u64 = now_ms();
        sim.core().spawn(async { burn(millis(20)) });
        Timer::after_millis(1).await;
        let _ = poll_once(supervisor.teardown());
        Timer::after_millis(1).await;
        supervisor.resume_pausable();
        Timer::after_millis(1).await;
        assert_eq!(supervisor.try_teardown().await, Ok(()));
        assert!(now_ms() - began <= 20);
        sim.advance(millis(5000)).await;
        for node in GRAPH.iter() {
            let status = node.status();
            assert_eq!((status.state, status.last_fault), (State::Paused, None));
        }
    }
}

#[chancery_sim::test]
async fn a_pause_worker_that_returned_is_run_afresh(sim: Sim) {
    supervisor_graph! {
        node SILENT = Pause, task: serve;
        node POLITE = Pause, deps: [SILENT], task: acknowledge_and_return;
    }
    async fn acknowledge_and_return(node: &'static TaskNode) {
        serve(node).await;
        node.ack_dropped();
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    journal();
    supervisor.resume_pausable();
    assert_idle(sim).await;
    assert_eq!(journal(), ["+silent", "+polite"]);
}

#[chancery_sim::test]
async fn a_pause_worker_that_returns_after_it_was_told_to_resume_is_run_afresh(sim: Sim) {
    supervisor_graph! { node RADIO = Pause, task: radio; }
    async fn radio(node: &'static TaskNode) {
        let _run = Run::begin(node);
        node.wait_shutdown().await;
        node.ack_dropped();
        Timer::after_millis(10).await;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    supervisor.start(sim.spawner()).await.unwrap();
    sim.advance(millis(20)).await;
    assert_eq!(journal(), ["+radio", "-radio", "+radio"]);
}

#[chancery_sim::test]
async fn an_on_demand_node_runs_only_on_request_and_not_after_a_sleep(sim: Sim) {
    supervisor_graph! { node MODEM = OnDemand, task: serve; }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(condition(&MODEM), (State::Stopped, Some(Reason::NotNeeded)));
    supervisor.start_node(&MODEM, sim.spawner()).await.unwrap();
    supervisor.start(sim.spawner()).await.unwrap();
    assert_idle(sim).await;
    assert_eq!(journal(), ["+modem"]);
    supervisor.teardown().await;
    supervisor.respawn_terminate(sim.spawner()).await.unwrap();
    assert_idle(sim).await;
    assert_eq!(journal(), ["-modem"]);
}

#[chancery_sim::test]
async fn an_on_demand_dependency_runs_for_as_long_as_its_dependent(sim: Sim) {
    supervisor_graph! {
        node POWER = OnDemand, task: serve;
        node MODEM = OnDemand, deps: [POWER], task: serve;
        node APP = Terminate, deps: [MODEM], task: serve;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+power", "+modem", "+app"]);
    supervisor.stop_node(&APP).await;
    assert_idle(sim).await;
    assert_eq!(journal(), ["-app", "-modem", "-power"]);
}
