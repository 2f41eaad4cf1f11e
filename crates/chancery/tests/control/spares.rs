//! The members beyond a pool's `min`, and how they differ from the rest.

use std::sync::Mutex;

use chancery::{Pool, PoolAction, PoolStats, ScaleAction, ScalingPolicy};

use crate::support::*;

static ANSWER: Mutex<ScaleAction> = Mutex::new(ScaleAction::None);

/// Gives the answer that the test has set.
struct Scripted;

impl Scripted {
    const fn new() -> Self {
        Self
    }
}

impl ScalingPolicy for Scripted {
    fn decide(&self, _: PoolStats, _: Instant) -> ScaleAction {
        *ANSWER.lock().unwrap()
    }
}

fn answer(action: ScaleAction) {
    *ANSWER.lock().unwrap() = action;
}

fn choice(pool: &dyn Pool, action: ScaleAction) -> PoolAction {
    answer(action);
    pool.evaluate(Instant::now())
}

supervisor_graph! {
    pool P = [Terminate, Terminate, OnDemand], task: slow_to_stop(50),
        policy: Scripted::new(), min: 1, max: 3;
    node TOP = Terminate, deps: [P], task: slow_to_stop(20);
}

#[chancery_sim::test]
async fn a_shrink_takes_only_an_idle_spare_that_is_attached(sim: Sim) {
    started(sim, &GRAPH).await;
    assert_eq!(
        choice(&P_POOL, ScaleAction::Shrink),
        PoolAction::Stop(&P[1])
    );
    P[1].set_detached(true);
    assert_eq!(choice(&P_POOL, ScaleAction::Shrink), PoolAction::None);
    P[1].set_detached(false);
    P[1].mark_busy();
    assert_eq!(choice(&P_POOL, ScaleAction::Shrink), PoolAction::None);
}

#[chancery_sim::test]
async fn a_spare_stands_in_for_a_stopped_member_which_growth_leaves_alone(sim: Sim) {
    started(sim, &GRAPH).await.stop_node(&P[0]).await;
    assert_eq!(choice(&P_POOL, ScaleAction::Shrink), PoolAction::None);
    assert_eq!(choice(&P_POOL, ScaleAction::Grow), PoolAction::Start(&P[2]));
}

#[chancery_sim::test]
async fn stop_node_on_a_spare_waits_for_it_alone(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    TOP.clear_ready();
    assert_eq!(supervisor.try_stop_node(&P[1]).await, Ok(()));
    expect(&["50 -p1"]);
}

#[chancery_sim::test]
async fn a_teardown_stops_a_spare_after_the_pools_dependents(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    sim.spawn(supervisor.teardown());
    P[1].wait_down().await;
    assert_eq!(now_ms(), 70);
}

#[chancery_sim::test]
async fn start_does_not_wait_for_a_shrink(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    sim.spawn(supervisor.stop_node(&P[1]));
    supervisor.start_node(&P[2], sim.spawner()).await.unwrap();
    until(sim, 100).await;
    sim.spawn(supervisor.stop_node(&P[2]));
    until(sim, 110).await;
    assert_eq!(
        (supervisor.try_start(sim.spawner()).await, now_ms()),
        (Ok(()), 110)
    );
}

#[chancery_sim::test]
async fn a_pool_that_shrank_before_a_sleep_may_grow_at_wake(sim: Sim) {
    supervisor_graph! {
        pool P = [Terminate, OnDemand], task: serve, policy: Scripted::new(), min: 1, max: 2;
    }
    let supervisor = run(sim, &GRAPH);
    sim.settle().await;
    for action in [ScaleAction::Grow, ScaleAction::Shrink] {
        answer(action);
        chancery::request_scale();
        sim.settle().await;
    }
    supervisor.teardown().await;
    answer(ScaleAction::Grow);
    started(sim, &GRAPH).await;
    assert_eq!(running(&P), "p0 p1");
}

#[chancery_sim::test]
async fn start_waits_for_a_spare_that_it_starts(sim: Sim) {
    supervisor_graph! {
        pool P = [Terminate], task: ready_after(50), reports_ready,
            policy: Scripted::new(), min: 0, max: 1;
    }
    started(sim, &GRAPH).await;
    assert_eq!(now_ms(), 50);
}

#[chancery_sim::test]
async fn a_pool_of_spares_holds_its_dependents_while_it_or_its_dependency_is_disabled(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: serve;
        pool P = [OnDemand], deps: [BASE], task: serve, policy: Scripted::new(), min: 0, max: 1;
        node TOP = Terminate, deps: [P], task: serve;
    }
    started(sim, &GRAPH).await;
    for node in [&P[0], &BASE] {
        for disabled in [true, false] {
            node.set_disabled(disabled);
            sim.settle().await;
            assert_eq!(TOP.is_running(), !disabled, "with {}", node.name);
        }
    }
}

#[chancery_sim::test]
async fn only_a_spare_backs_off_when_it_fails_to_start(sim: Sim) {
    supervisor_graph! {
        pool P = [Terminate, OnDemand], task: fails_at_once,
            policy: Scripted::new(), min: 1, max: 2;
    }
    let (supervisor, spawner) = (Supervisor::new(&GRAPH), sim.spawner());
    assert_eq!(
        supervisor.try_start(spawner).await,
        fault(&P[0], Cause::Error(BROKEN))
    );
    let outcome = supervisor.try_start_node(&P[1], spawner).await;
    assert_eq!(outcome, fault(&P[1], Cause::Error(BROKEN)));
    assert_eq!(P[1].status().state, State::BackingOff);
}

#[chancery_sim::test]
async fn a_stop_is_bounded_unless_it_is_a_shrink_of_a_busy_spare(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: deaf;
        pool P = [OnDemand], task: deaf, policy: Scripted::new(), min: 0, max: 1;
    }
    let (supervisor, spawner) = (started(sim, &GRAPH).await, sim.spawner());
    supervisor.start_node(&P[0], spawner).await.unwrap();
    assert_eq!(
        supervisor.try_stop_node(&P[0]).await,
        fault(&P[0], Cause::AckTimeout)
    );
    assert_eq!(
        supervisor.try_start(spawner).await,
        fault(&P[0], Cause::AckTimeout)
    );
    APP.mark_busy();
    assert_eq!(
        supervisor.try_stop_node(&APP).await,
        fault(&APP, Cause::AckTimeout)
    );
    assert_eq!(now_ms(), 4000);
}

#[chancery_sim::test]
async fn start_node_reaches_a_dependency_many_nodes_away(sim: Sim) {
    supervisor_graph! {
        pool FIRST = [
            OnDemand, OnDemand, OnDemand, OnDemand, OnDemand, OnDemand, OnDemand, OnDemand,
        ], task: serve, policy: Scripted::new(), min: 0, max: 1;
        node BASE = Terminate, task: serve, disabled;
        pool GAP = [
            OnDemand, OnDemand, OnDemand, OnDemand, OnDemand, OnDemand, OnDemand, OnDemand,
            OnDemand, OnDemand, OnDemand, OnDemand, OnDemand, OnDemand, OnDemand, OnDemand,
            OnDemand, OnDemand, OnDemand, OnDemand, OnDemand, OnDemand, OnDemand, OnDemand,
        ], task: serve, policy: Scripted::new(), min: 0, max: 1;
        node TOP = Terminate, deps: [BASE], after: [GAP], task: serve;
    }
    let supervisor = started(sim, &GRAPH).await;
    assert_eq!(supervisor.try_start_node(&TOP, sim.spawner()).await, Ok(()));
    assert_eq!(journal(), ["+base", "+top"]);
}

#[chancery_sim::test]
async fn a_member_that_has_failed_leaves_room_for_a_spare(sim: Sim) {
    supervisor_graph! {
        pool P = [Terminate, OnDemand], task: fails_at_once, optional,
            policy: Scripted::new(), min: 1, max: 1;
    }
    started(sim, &GRAPH).await;
    assert_eq!(choice(&P_POOL, ScaleAction::Grow), PoolAction::Start(&P[1]));
}

#[chancery_sim::test]
async fn a_waiting_job_rules_a_shrink_out(sim: Sim) {
    static JOBS: chancery::WorkQueue<u8, 1> = chancery::WorkQueue::new(&P);
    started(sim, &GRAPH).await;
    JOBS.try_send(1).unwrap();
    assert_eq!(choice(&P_POOL, ScaleAction::Shrink), PoolAction::None);
}

#[chancery_sim::test]
async fn a_full_pool_grows_as_soon_as_a_shrink_has_made_room(sim: Sim) {
    supervisor_graph! {
        pool P = [Terminate, Terminate], task: slow_to_stop(50),
            policy: Scripted::new(), min: 1, max: 2;
    }
    run(sim, &GRAPH);
    sim.settle().await;
    for action in [ScaleAction::Shrink, ScaleAction::Grow] {
        answer(action);
        chancery::request_scale();
        sim.advance(millis(10)).await;
    }
    until(sim, 100).await;
    assert_eq!(beginnings(&P[1]), [0, 50]);
}

#[chancery_sim::test]
async fn a_member_that_was_shed_may_fail_its_next_start_without_being_fatal(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        pool P = [Terminate, OnDemand], task: starts_only_once,
            policy: chancery::DeferredShrink::new(millis(10)), min: 1, max: 2;
    }
    run(sim, &GRAPH);
    sim.settle().await;
    P[0].mark_busy();
    sim.settle().await;
    P[0].mark_idle();
    until(sim, 20).await;
    P[0].mark_busy();
    until(sim, 30).await;
    assert_eq!(beginnings(&P[1]), [0, 20]);
    assert_eq!(P[1].status().last_fault, Some(Cause::Error(BROKEN)));
}
