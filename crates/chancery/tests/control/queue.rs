//! `WorkQueue`, feeding a pool that starts empty and one that is always four strong.

use std::cell::RefCell;

use chancery::WorkQueue;
use chancery::{DeferredShrink, PoolStats, ScaleAction, ScalingPolicy};
use embassy_time::with_timeout;

use crate::driver::*;
use crate::support::*;

supervisor_graph! {
    node LOG = Terminate, task: slow_to_stop(20);
    pool ELASTIC = [OnDemand, OnDemand, OnDemand], deps: [LOG], task: work(&JOBS),
        policy: NoSpare = NoSpare, min: 0, max: 3;
    pool FIXED = [Terminate, Terminate, Terminate, Terminate], task: work(&CHORES),
        policy: DeferredShrink::new(seconds(1)), min: 4, max: 4;
}

/// Never asks to grow, so any growth is the backlog's doing.
pub struct NoSpare;

impl ScalingPolicy for NoSpare {
    fn decide(&self, _: PoolStats, _: Instant) -> ScaleAction {
        ScaleAction::Shrink
    }
}

type Queue = WorkQueue<u32, 4>;
static JOBS: Queue = WorkQueue::new(&ELASTIC);
static CHORES: Queue = WorkQueue::new(&FIXED);

thread_local! {
    static DONE: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

async fn work(node: &'static TaskNode, queue: &'static Queue) {
    mark('+', node);
    while let Some(job) = queue.receive(node).await {
        assert!(node.is_busy());
        Timer::after_millis(100).await;
        DONE.with_borrow_mut(|done| done.push(job));
    }
    mark('-', node);
}

#[track_caller]
fn assert_each_done_once(count: u32) {
    let mut done = DONE.take();
    done.sort_unstable();
    assert_eq!(done, Vec::from_iter(0..count));
}

fn send_all(queue: &Queue, jobs: std::ops::Range<u32>) {
    jobs.for_each(|job| queue.try_send(job).unwrap());
}

#[chancery_sim::test]
async fn a_full_queue_hands_the_job_back(sim: Sim) {
    sim.interrupt(|| send_all(&JOBS, 0..4));
    assert_eq!(sim.interrupt(|| JOBS.try_send(4)), Err(4));
    assert_eq!(JOBS.len(), 4);
}

with_each_driver!(
    four_idle_members_are_never_polled,
    one_job_makes_one_member_busy,
    a_job_from_an_interrupt_grows_the_pool_from_zero,
    a_backlog_grows_the_pool_to_max_at_once,
    a_drained_pool_shrinks_to_zero,
    jobs_sent_before_the_start_are_done_after_it,
    twenty_senders_sleep_on_a_full_queue_and_all_get_through,
    a_sender_that_gives_up_blocks_no_other,
    a_job_sent_at_the_moment_of_a_shrink_is_done,
    deactivate_loses_no_job,
    teardown_over_a_backlog_grows_nothing_and_loses_nothing,
);

async fn four_idle_members_are_never_polled(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    assert_idle(sim).await;
    assert_eq!(running(GRAPH.iter()), "log fixed0 fixed1 fixed2 fixed3");
    send_all(&CHORES, 0..4);
    sim.advance(millis(100)).await;
    assert_each_done_once(4);
    assert_idle(sim).await;
}

async fn one_job_makes_one_member_busy(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    CHORES.send(0).await;
    sim.settle().await;
    assert_eq!(FIXED_POOL.stats().busy, 1);
    sim.advance(millis(100)).await;
    assert_eq!(FIXED_POOL.stats().busy, 0);
}

async fn a_job_from_an_interrupt_grows_the_pool_from_zero(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    sim.interrupt(|| send_all(&JOBS, 0..1));
    sim.advance(millis(100)).await;
    assert_each_done_once(1);
}

async fn a_backlog_grows_the_pool_to_max_at_once(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    send_all(&JOBS, 0..4);
    sim.advance(millis(100)).await;
    assert_each_done_once(3);
}

async fn a_drained_pool_shrinks_to_zero(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    send_all(&JOBS, 0..4);
    sim.advance(seconds(10)).await;
    assert_eq!(running(&ELASTIC), "");
    assert_idle(sim).await;
}

async fn jobs_sent_before_the_start_are_done_after_it(sim: Sim, driver: Driver) {
    send_all(&JOBS, 0..4);
    driver.boot(sim, &GRAPH).await;
    sim.advance(millis(200)).await;
    assert_each_done_once(4);
}

async fn twenty_senders_sleep_on_a_full_queue_and_all_get_through(sim: Sim, driver: Driver) {
    let senders = Vec::from_iter((0..20).map(|job| sim.spawn(JOBS.send(job))));
    assert_idle(sim).await;
    driver.boot(sim, &GRAPH).await;
    sim.advance(millis(700)).await;
    assert!(senders.iter().all(|sender| sender.is_finished()));
    assert_each_done_once(20);
}

async fn a_sender_that_gives_up_blocks_no_other(sim: Sim, driver: Driver) {
    send_all(&JOBS, 0..4);
    let impatient = sim.spawn(with_timeout(millis(1), JOBS.send(99)));
    sim.spawn(JOBS.send(4));
    assert!(impatient.await.is_err());
    driver.boot(sim, &GRAPH).await;
    sim.advance(seconds(1)).await;
    assert_each_done_once(5);
}

async fn a_job_sent_at_the_moment_of_a_shrink_is_done(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    for passes in 0..8 {
        let began = Instant::now();
        send_all(&JOBS, 0..3);
        Timer::at(began + millis(100)).await;
        for _ in 0..passes {
            embassy_futures::yield_now().await;
        }
        send_all(&JOBS, 3..7);
        sim.advance(seconds(10)).await;
        assert_each_done_once(7);
    }
}

async fn deactivate_loses_no_job(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    send_all(&JOBS, 0..4);
    sim.advance(millis(50)).await;
    deactivate(&ELASTIC[0]);
    sim.advance(seconds(10)).await;
    assert_eq!((running(&ELASTIC).as_str(), JOBS.len()), ("", 1));
    activate(&ELASTIC[0]);
    sim.advance(seconds(1)).await;
    assert_each_done_once(4);
}

async fn teardown_over_a_backlog_grows_nothing_and_loses_nothing(sim: Sim, driver: Driver) {
    let supervisor = driver.boot(sim, &GRAPH).await;
    send_all(&JOBS, 0..1);
    sim.advance(millis(50)).await;
    forget();

    send_all(&JOBS, 1..5);
    sim.tier(1).spawn(supervisor.teardown()).await;
    assert_idle(sim).await;
    let stops = journal_line();
    assert!(!stops.contains('+'), "{stops}");
    assert_in_order(&stops, "-elastic0 -log");
    assert_eq!(JOBS.len(), 4);

    supervisor.start(sim.spawner()).await.unwrap();
    sim.advance(seconds(1)).await;
    assert_each_done_once(5);
}

#[chancery_sim::test]
async fn each_job_polls_a_receiver_on_a_higher_tier_once(sim: Sim) {
    let tier = sim.tier(1);
    tier.spawn(async {
        while let Some(job) = CHORES.receive(&FIXED[0]).await {
            DONE.with_borrow_mut(|done| done.push(job));
        }
    });
    sim.settle().await;
    for job in 0..20 {
        let before: u64 = tier.polls();
        CHORES.try_send(job).unwrap();
        assert_eq!(tier.polls() - before, 1, "for job {job}");
    }
    assert_each_done_once(20);
}
