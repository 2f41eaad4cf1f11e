//! Any call, at any time, from any number of tasks.

use embassy_futures::join::join;
use embassy_futures::poll_once;
use embassy_time::with_timeout;

use crate::support::*;

supervisor_graph! {
    node A = Terminate, task: slow_to_stop(10);
    node B = Terminate, deps: [A], task: slow_to_stop(10);
    node C = Terminate, deps: [B], task: slow_to_stop(10);
}

static SUPERVISOR: Supervisor<3> = Supervisor::new(&GRAPH);

async fn start(sim: Sim) {
    SUPERVISOR.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+a", "+b", "+c"]);
}

#[chancery_sim::test]
async fn repeating_a_call_changes_nothing(sim: Sim) {
    start(sim).await;
    SUPERVISOR.start(sim.spawner()).await.unwrap();
    SUPERVISOR.respawn_terminate(sim.spawner()).await.unwrap();
    SUPERVISOR.start_node(&B, sim.spawner()).await.unwrap();
    assert_eq!(journal(), NOTHING);
    SUPERVISOR.teardown().await;
    SUPERVISOR.teardown().await;
    SUPERVISOR.stop_node(&B).await;
    assert_eq!(journal(), ["-c", "-b", "-a"]);
}

#[chancery_sim::test]
async fn stops_before_any_start_return_at_once(sim: Sim) {
    assert_eq!(SUPERVISOR.try_teardown().await, Ok(()));
    assert_eq!(SUPERVISOR.try_stop_node(&B).await, Ok(()));
    SUPERVISOR.restart(&B).await;
    SUPERVISOR.resume_pausable();
    assert_eq!(now_ms(), 0);
    start(sim).await;
}

#[chancery_sim::test]
async fn a_teardown_dropped_half_way_still_completes(sim: Sim) {
    start(sim).await;
    assert!(
        with_timeout(millis(15), SUPERVISOR.teardown())
            .await
            .is_err()
    );
    sim.advance(millis(15)).await;
    assert_eq!(journal(), ["-c", "-b", "-a"]);
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn a_bring_up_right_after_a_dropped_teardown_leaves_everything_running(sim: Sim) {
    start(sim).await;
    assert!(
        with_timeout(millis(15), SUPERVISOR.teardown())
            .await
            .is_err()
    );
    SUPERVISOR.respawn_terminate(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["-c", "-b", "+b", "+c"]);
    assert_idle(sim).await;
    assert!(GRAPH.iter().all(|node| node.is_running()));
}

#[chancery_sim::test]
async fn a_dropped_start_still_completes(sim: Sim) {
    assert!(poll_once(SUPERVISOR.start(sim.spawner())).is_pending());
    assert_idle(sim).await;
    assert_eq!(journal(), ["+a", "+b", "+c"]);
}

#[chancery_sim::test]
async fn every_task_that_stops_a_slow_node_returns_when_it_is_down(sim: Sim) {
    start(sim).await;
    let stop = async || (SUPERVISOR.try_stop_node(&C).await, now_ms(), C.is_running());
    let callers = [
        sim.spawn(stop()),
        sim.spawn(stop()),
        sim.tier(1).spawn(stop()),
        sim.core().spawn(stop()),
    ];
    for caller in callers {
        assert_eq!(caller.await, (Ok(()), 10, false));
    }
}

#[chancery_sim::test]
async fn twenty_tasks_may_await_one_teardown(sim: Sim) {
    start(sim).await;
    let callers = [(); 20].map(|()| sim.spawn(SUPERVISOR.try_teardown()));
    for caller in callers {
        assert_eq!(caller.await, Ok(()));
    }
    assert_eq!(journal(), ["-c", "-b", "-a"]);
    assert!(now_ms() <= 40);
}

#[chancery_sim::test]
async fn two_starts_in_one_task_both_succeed(sim: Sim) {
    let start = || SUPERVISOR.try_start(sim.spawner());
    assert_eq!(join(start(), start()).await, (Ok(()), Ok(())));
    assert_eq!(journal(), ["+a", "+b", "+c"]);
}

#[chancery_sim::test]
async fn an_overtaken_teardown_says_so_and_is_not_fatal(sim: Sim) {
    start(sim).await;
    let tried = sim.spawn(SUPERVISOR.try_teardown());
    let plain = sim.spawn(SUPERVISOR.teardown());
    sim.advance(millis(5)).await;
    assert_eq!(SUPERVISOR.try_start(sim.spawner()).await, Ok(()));
    assert_eq!(tried.await.unwrap_err().cause, Cause::Overtaken);
    plain.await;
    assert_eq!(journal(), ["-c", "+c"]);
}

#[chancery_sim::test]
async fn an_overtaken_start_says_so_only_in_its_try_form(sim: Sim) {
    supervisor_graph! { node SLOW = Terminate, task: ready_after(50), reports_ready; }
    let supervisor = Supervisor::new(&GRAPH);
    let tried = sim.spawn(supervisor.try_start(sim.spawner()));
    let plain = sim.spawn(supervisor.start(sim.spawner()));
    let single = sim.spawn(supervisor.try_start_node(&SLOW, sim.spawner()));
    sim.advance(millis(5)).await;
    assert_eq!(supervisor.try_teardown().await, Ok(()));
    assert_eq!(tried.await, fault(&SLOW, Cause::Overtaken));
    assert_eq!(single.await, fault(&SLOW, Cause::Overtaken));
    assert!(plain.await.is_ok());
    assert!(!SLOW.is_running());
}

#[chancery_sim::test]
async fn a_newer_start_of_a_dependent_overtakes_a_stop(sim: Sim) {
    start(sim).await;
    let stop = sim.spawn(SUPERVISOR.try_stop_node(&A));
    sim.advance(millis(5)).await;
    assert_eq!(SUPERVISOR.try_start_node(&C, sim.spawner()).await, Ok(()));
    assert_eq!(stop.await, fault(&A, Cause::Overtaken));
    assert_eq!(journal(), ["-c", "+c"]);
}

#[chancery_sim::test]
async fn stop_node_holds_dependents_and_start_node_returns_them(sim: Sim) {
    start(sim).await;
    SUPERVISOR.stop_node(&B).await;
    assert_eq!(journal(), ["-c", "-b"]);
    let stopped = (State::Stopped, Some(Reason::StoppedOnRequest));
    assert_eq!(condition(&B), stopped);
    assert!(!B.is_disabled());
    assert_idle(sim).await;
    SUPERVISOR.start_node(&B, sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+b", "+c"]);
}

#[chancery_sim::test]
async fn the_next_bring_up_starts_a_stopped_node(sim: Sim) {
    start(sim).await;
    SUPERVISOR.stop_node(&B).await;
    SUPERVISOR.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["-c", "-b", "+b", "+c"]);
}

#[chancery_sim::test]
async fn start_node_while_torn_down_starts_only_the_node_and_what_it_needs(sim: Sim) {
    start(sim).await;
    SUPERVISOR.teardown().await;
    journal();
    SUPERVISOR.start_node(&B, sim.spawner()).await.unwrap();
    assert_idle(sim).await;
    assert_eq!(journal(), ["+a", "+b"]);
    SUPERVISOR.teardown().await;
    assert_eq!(journal(), ["-b", "-a"]);
}

#[chancery_sim::test]
async fn restart_cycles_a_node_inside_its_dependents(sim: Sim) {
    start(sim).await;
    assert_eq!(SUPERVISOR.try_restart(&B).await, Ok(()));
    assert_eq!(journal(), ["-c", "-b", "+b", "+c"]);
    sim.interrupt(|| B.request_restart());
    sim.advance(millis(20)).await;
    assert_eq!(journal(), ["-c", "-b", "+b", "+c"]);
}

#[chancery_sim::test]
async fn restart_starts_nothing_while_torn_down(sim: Sim) {
    start(sim).await;
    SUPERVISOR.teardown().await;
    journal();
    assert_eq!(SUPERVISOR.try_restart(&B).await, fault(&B, Cause::Asleep));
    assert_idle(sim).await;
    assert_eq!(journal(), NOTHING);
}

#[chancery_sim::test]
async fn run_starts_the_graph_and_leaves_it_to_other_calls(sim: Sim) {
    sim.spawn(SUPERVISOR.run(sim.spawner()));
    assert_idle(sim).await;
    assert_eq!(journal(), ["+a", "+b", "+c"]);
    SUPERVISOR.teardown().await;
    assert_idle(sim).await;
    assert_eq!(journal(), ["-c", "-b", "-a"]);
}

#[chancery_sim::test]
async fn start_node_during_a_teardown_keeps_a_dependency_whose_turn_has_not_come(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node FLUSH = Terminate, deps: [BUS], task: slow_to_stop(50);
        node APP = Terminate, deps: [BUS], task: serve;
    }
    let supervisor = started(sim, &GRAPH).await;
    sim.spawn(supervisor.try_teardown());
    until(sim, 10).await;
    supervisor.start_node(&APP, sim.spawner()).await.unwrap();
    until(sim, 100).await;
    supervisor.stop_node(&APP).await;
    sim.settle().await;
    expect(&["0 -app", "10 +app", "50 -flush", "100 -app"]);
}
