//! The edges of `DeferredShrink`, of a policy's deadline and of a backlog.

use chancery::{DeferredShrink, PoolStats, ScaleAction, ScalingPolicy, WorkQueue};
use embassy_futures::{poll_once, select::select};

use crate::support::*;

supervisor_graph! {
    pool P = [Terminate, Terminate, Terminate], task: serve,
        policy: DeferredShrink::new(seconds(5)), min: 1, max: 3;
}

fn load(running: u8, busy: u8) -> PoolStats {
    let (min, max) = (3, 4);
    PoolStats {
        running,
        busy,
        min,
        max,
    }
}

#[chancery_sim::test]
async fn it_asks_for_no_growth_at_max(_sim: Sim) {
    let policy = DeferredShrink::new(seconds(5));
    assert_eq!(policy.decide(load(3, 3), Instant::MIN), ScaleAction::Grow);
    assert_eq!(policy.decide(load(4, 4), Instant::MIN), ScaleAction::None);
}

#[chancery_sim::test]
async fn a_shrink_to_min_sets_no_further_deadline(_sim: Sim) {
    let policy = DeferredShrink::new(seconds(5));
    assert_eq!(policy.decide(load(4, 0), Instant::MIN), ScaleAction::None);
    assert_eq!(
        policy.decide(load(4, 0), Instant::from_secs(5)),
        ScaleAction::Shrink
    );
    assert_eq!(policy.deferred_until(), None);
}

#[chancery_sim::test]
async fn dropping_run_pools_takes_its_deadline_back(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    let pools = supervisor.run_pools(sim.spawner());
    let stop = sim.spawn(Timer::after_secs(1));
    let driver = sim.spawn(async move {
        select(pools, stop).await;
        std::future::pending::<()>().await;
    });
    until(sim, 2000).await;
    assert_eq!(running(&P), "p0 p1 p2");
    assert!(!driver.is_finished());
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn a_queue_is_empty_until_a_job_is_sent(_sim: Sim) {
    static JOBS: WorkQueue<u8, 2> = WorkQueue::new(&P);
    assert!(JOBS.is_empty());
    JOBS.try_send(1).unwrap();
    assert!(!JOBS.is_empty());
}

#[chancery_sim::test]
async fn a_policy_may_undo_its_last_move_at_its_deadline_and_not_before(sim: Sim) {
    supervisor_graph! {
        pool P = [Terminate, OnDemand], task: serve, policy: Fickle = Fickle, min: 1, max: 2;
    }
    pub struct Fickle;
    impl ScalingPolicy for Fickle {
        fn decide(&self, stats: PoolStats, _: Instant) -> ScaleAction {
            match stats.running {
                1 => ScaleAction::Grow,
                _ => ScaleAction::Shrink,
            }
        }

        fn deferred_until(&self) -> Option<Instant> {
            Some(Instant::from_millis(100))
        }
    }
    run(sim, &GRAPH);
    until(sim, 10).await;
    assert!(P[1].is_running());
    forget();
    until(sim, 1000).await;
    expect(&["100 -p1"]);
}

#[chancery_sim::test]
async fn a_shrink_that_leaves_a_surplus_begins_the_next_cooldown(_sim: Sim) {
    let policy = DeferredShrink::new(seconds(5));
    policy.decide(load(5, 0), Instant::MIN);
    assert_eq!(
        policy.decide(load(5, 0), Instant::from_secs(5)),
        ScaleAction::Shrink
    );
    assert_eq!(policy.deferred_until(), Some(Instant::from_secs(10)));
}

#[chancery_sim::test]
async fn a_receiver_that_leaves_a_job_behind_has_the_pool_consulted(_sim: Sim) {
    static JOBS: WorkQueue<u8, 2> = WorkQueue::new(&P);
    let is_consulted = || poll_once(chancery::wait_scale()).is_ready();
    let mut receive = Box::pin(JOBS.receive(&P[0]));
    assert!(poll_once(&mut receive).is_pending());
    JOBS.try_send(1).unwrap();
    assert!(!is_consulted(), "the receiver is counted on");
    drop(receive);
    assert!(is_consulted());
}
