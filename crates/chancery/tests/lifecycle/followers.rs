//! What `after:` waits for, on the way up and on the way down.

use crate::support::*;

#[chancery_sim::test]
async fn a_follower_does_not_wait_for_a_node_that_has_taken_its_readiness_back(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: ready_after(1), reports_ready;
        node APP = OnDemand, after: [LOG], task: serve;
    }
    let supervisor = started(sim, &GRAPH).await;
    LOG.clear_ready();
    sim.settle().await;
    assert_eq!(supervisor.try_start_node(&APP, sim.spawner()).await, Ok(()));
    expect(&["1 +app"]);
}

#[chancery_sim::test]
async fn a_follower_waits_for_a_first_start_but_not_for_a_retry(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: log, reports_ready, restart: on_failure, disabled;
        node APP = OnDemand, after: [LOG], task: serve;
    }
    async fn log(_: Node) -> Result<(), u8> {
        Timer::after_millis(50).await;
        Err(BROKEN)
    }
    started(sim, &GRAPH).await;
    LOG.set_disabled(false);
    drop(APP.acquire().await.unwrap());
    until(sim, 160).await;
    assert_eq!(LOG.status().state, State::Starting);
    drop(APP.acquire().await.unwrap());
    assert_eq!(beginnings(&APP), [50, 160]);
}

#[cfg(feature = "pool")]
#[chancery_sim::test]
async fn a_follower_waits_for_a_node_that_needs_a_pool_with_spare_members(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: ready_after(50), reports_ready;
        pool P = [Terminate, OnDemand], deps: [BASE], task: serve,
            policy: chancery::DeferredShrink::new(seconds(1)), min: 1, max: 2;
        node TOP = Terminate, deps: [P], task: serve;
        node APP = Terminate, after: [TOP], task: serve;
    }
    started(sim, &GRAPH).await;
    assert_eq!(beginnings(&APP), [50]);
}

#[chancery_sim::test]
async fn stop_node_waits_for_a_follower_that_is_no_longer_needed(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve;
        node RADIO = OnDemand, after: [LOG], task: serve;
        node APP = Terminate, deps: [RADIO], task: slow_to_stop(50);
    }
    let supervisor = started(sim, &GRAPH).await;
    APP.set_disabled(true);
    sim.settle().await;
    assert_eq!(supervisor.try_stop_node(&LOG).await, Ok(()));
    expect(&["50 -app", "50 -radio", "50 -log"]);
}

#[chancery_sim::test]
async fn stop_node_waits_for_a_follower_that_has_failed(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve;
        node RADIO = Terminate, after: [LOG], task: deaf, watchdog: 10ms, optional;
        node APP = Terminate, deps: [RADIO], task: slow_to_stop(50);
    }
    let supervisor = started(sim, &GRAPH).await;
    until(sim, 20).await;
    assert_eq!(supervisor.try_stop_node(&LOG).await, Ok(()));
    expect(&["60 -app", "60 -radio", "60 -log"]);
}

#[chancery_sim::test]
async fn stop_node_does_not_wait_for_a_follower_that_lingers(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve;
        node RADIO = OnDemand, after: [LOG], task: serve, linger: 1s;
    }
    let supervisor = started(sim, &GRAPH).await;
    drop(RADIO.acquire().await.unwrap());
    sim.settle().await;
    assert_eq!(supervisor.try_stop_node(&LOG).await, Ok(()));
    expect(&["0 +radio", "0 -log"]);
}

#[chancery_sim::test]
async fn stop_node_does_not_wait_for_a_follower_that_has_finished(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve;
        node SETUP = OnDemand, after: [LOG], task: run_once;
        node APP = Terminate, deps: [SETUP], task: slow_to_stop(50);
    }
    let supervisor = started(sim, &GRAPH).await;
    APP.set_disabled(true);
    sim.settle().await;
    assert_eq!(supervisor.try_stop_node(&LOG).await, Ok(()));
    expect(&["0 -log"]);
}

#[chancery_sim::test]
async fn stop_node_blames_a_stuck_follower_and_not_an_old_failure(sim: Sim) {
    supervisor_graph! {
        node OLD = Terminate, task: fails_at_once;
        node LOG = Terminate, task: serve;
        node APP = Terminate, after: [LOG], task: deaf;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.try_start(sim.spawner()).await.unwrap_err();
    APP.set_disabled(true);
    sim.settle().await;
    let outcome = supervisor.try_stop_node(&LOG).await;
    assert_eq!((outcome, now_ms()), (fault(&APP, Cause::AckTimeout), 2000));
    assert!(LOG.is_running());
}

#[chancery_sim::test]
async fn acquire_waits_for_a_follower_however_many_nodes_come_up_first(sim: Sim) {
    supervisor_graph! {
        node QUICK = Terminate, task: ready_after(20), reports_ready;
        node LOG = Terminate, task: ready_after(50), reports_ready;
        node APP = OnDemand, after: [LOG], task: serve;
    }
    run(sim, &GRAPH);
    until(sim, 10).await;
    assert_eq!((APP.acquire().await.map(drop), now_ms()), (Ok(()), 50));
}

#[chancery_sim::test]
async fn a_follower_does_not_wait_for_a_node_that_is_held_by_a_backoff(sim: Sim) {
    supervisor_graph! {
        node LINK = Terminate, task: fails_at_once, restart: on_failure;
        node LOG = Terminate, deps: [LINK], task: serve;
        node APP = Terminate, after: [LOG], task: serve;
    }
    started(sim, &GRAPH).await;
    assert_eq!(beginnings(&APP), [0]);
}
