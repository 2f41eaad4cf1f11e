//! An application that evaluates a pool and acts on it by itself.

use chancery::{DeferredShrink, Pool, PoolAction, wait_scale};
use embassy_futures::select::select;

use crate::support::*;

supervisor_graph! {
    pool P = [Terminate, OnDemand, OnDemand], task: serve,
        policy: DeferredShrink::new(seconds(5)), min: 1, max: 3;
}

async fn boot(sim: Sim) {
    let (supervisor, spawner) = (Supervisor::new(&GRAPH), sim.spawner());
    supervisor.start(spawner).await.unwrap();
    sim.spawn(async move {
        let pool = GRAPH.pools[0];
        loop {
            match pool.evaluate(Instant::now()) {
                PoolAction::Start(member) => supervisor.start_node(member, spawner).await.unwrap(),
                PoolAction::Stop(member) => supervisor.stop_node(member).await,
                PoolAction::None => {
                    let deadline = pool.deferred_until().unwrap_or(Instant::MAX);
                    select(wait_scale(), Timer::at(deadline)).await;
                }
            }
        }
    });
    sim.settle().await;
    forget();
}

#[chancery_sim::test]
async fn evaluate_decides_and_does_not_act(sim: Sim) {
    assert_eq!(P_POOL.evaluate(Instant::now()), PoolAction::None);
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    P[0].mark_busy();
    assert_eq!(P_POOL.evaluate(Instant::now()), PoolAction::Start(&P[1]));
    assert_idle(sim).await;
    assert_eq!(running(P_POOL.members().iter().copied()), "p0");
}

#[chancery_sim::test]
async fn a_hand_driven_pool_grows_shrinks_and_grows_again(sim: Sim) {
    boot(sim).await;
    for _ in 0..2 {
        P[0].mark_busy();
        sim.settle().await;
        assert_eq!(journal_line(), "+p1");
        P[0].mark_idle();
        sim.advance(millis(4999)).await;
        assert_eq!(journal_line(), "");
        sim.advance(millis(1)).await;
        assert_eq!(journal_line(), "-p1");
    }
}

#[chancery_sim::test]
async fn a_hand_driven_pool_stays_down_in_sleep(sim: Sim) {
    boot(sim).await;
    P[0].mark_busy();
    Supervisor::new(&GRAPH).teardown().await;
    sim.advance(seconds(60)).await;
    assert_eq!(running(&P), "");
}

#[chancery_sim::test]
async fn wait_scale_remembers_one_earlier_request(sim: Sim) {
    chancery::request_scale();
    chancery::request_scale();
    wait_scale().await;
    let second = sim.spawn(wait_scale());
    assert_idle(sim).await;
    assert!(!second.is_finished());
    sim.interrupt(chancery::request_scale);
    second.await;
}
