//! Shares of the CPU, across tiers, cores and counter wrap.

use chancery::trace::{self, Snapshot, Usage};
use chancery::{Supervisor, TaskNode, supervisor_graph};
use chancery_sim::{Sim, burn, current_core};
use embassy_time::{Duration, Instant, Ticker, Timer};

use crate::{NESTED, millis, ticks};

supervisor_graph! {
    executor LOW;
    executor HIGH;
    executor CORE1;
    executor CORE1_TIER;
    node SLOW = OnDemand, task: load(0, 30, 100);
    node FAST = OnDemand, executor: LOW, task: load(10, 10, 100);
    node FASTEST = OnDemand, executor: HIGH, task: load(15, 5, 100);
    node FAR = OnDemand, executor: CORE1, task: load(5, 20, 100);
    node FAR_FAST = OnDemand, executor: CORE1_TIER, task: load(6, 2, 100);
    node HEAVY = OnDemand, task: load(0, 30_000, 100_000);
}

mod other {
    chancery::supervisor_graph! {
        pool P = [OnDemand, OnDemand, OnDemand, OnDemand, OnDemand, OnDemand],
            task: super::load(0, 1, 2), min: 0, max: 1,
            policy: chancery::DeferredShrink::new(crate::millis(1));
    }
}

/// Works for `work` ms of each `period`, beginning `offset` into it, from the second period on.
async fn load(node: &'static TaskNode, offset: u64, work: u64, period: u64) {
    Timer::after_millis(offset).await;
    let mut ticker = Ticker::every(millis(period));
    while node.until_shutdown(ticker.next()).await.is_some() {
        burn(millis(work));
    }
}

async fn start(sim: Sim, nodes: &[&'static TaskNode]) {
    trace::set_core_id_fn(current_core);
    LOW.set(sim.tier(1).spawner());
    HIGH.set(sim.tier(2).spawner());
    CORE1.set(sim.core().spawner());
    CORE1_TIER.set(sim.core().tier(1).spawner());
    for node in nodes {
        let supervisor = Supervisor::new(&GRAPH);
        supervisor.start_node(node, sim.spawner()).await.unwrap();
    }
    Timer::after_millis(90).await;
}

async fn usage_over(interval: Duration) -> Usage<6> {
    let earlier = Snapshot::take(&GRAPH);
    Timer::after(interval).await;
    Snapshot::take(&GRAPH).since(&earlier).unwrap()
}

fn percents<const K: usize>(usage: &Usage<6>, nodes: [&TaskNode; K]) -> [u8; K] {
    nodes.map(|node| usage.node(node).unwrap().percent())
}

#[chancery_sim::test]
async fn a_node_alone_reads_as_its_load(sim: Sim) {
    start(sim, &[&SLOW]).await;
    let usage = usage_over(millis(1000)).await;
    assert_eq!(usage.interval, millis(1000));
    assert_eq!(usage.node(&SLOW).unwrap().to_string(), "30.0%");
    let permilles = Vec::from_iter(usage.nodes().map(|(_, share)| share.permille()));
    assert_eq!(permilles, [300, 0, 0, 0, 0, 0]);
}

#[chancery_sim::test]
async fn a_share_is_rounded_to_the_nearest_thousandth(sim: Sim) {
    start(sim, &[&SLOW]).await;
    let usage = usage_over(millis(45)).await;
    assert_eq!(usage.node(&SLOW).unwrap().to_string(), "66.7%");
}

#[chancery_sim::test]
async fn only_trace_nested_takes_preemption_out_of_a_share(sim: Sim) {
    start(sim, &[&SLOW, &FAST]).await;
    let usage = usage_over(millis(1000)).await;
    let slow: u8 = if NESTED { 30 } else { 40 };
    assert_eq!(percents(&usage, [&SLOW, &FAST]), [slow, 10]);
    assert_eq!(SLOW.max_poll_ticks(), ticks(slow.into()));
    let main = sim.spawner().executor_id() as u32;
    assert_eq!(usage.executor(main).unwrap().percent(), slow);
    assert_eq!(usage.executor(sim.tier(1).id()).unwrap().percent(), 10);
}

#[chancery_sim::test]
async fn a_tier_within_a_tier_is_subtracted_once(sim: Sim) {
    start(sim, &[&SLOW, &FAST, &FASTEST]).await;
    let usage = usage_over(millis(1000)).await;
    let expected = if NESTED { [30, 10, 5] } else { [45, 15, 5] };
    assert_eq!(percents(&usage, [&SLOW, &FAST, &FASTEST]), expected);
}

#[chancery_sim::test]
async fn polls_on_another_core_are_not_taken_for_preemption(sim: Sim) {
    start(sim, &[&SLOW, &FAR, &FAR_FAST]).await;
    let usage = usage_over(millis(1000)).await;
    let expected = if NESTED { [30, 20, 2] } else { [30, 22, 2] };
    assert_eq!(percents(&usage, [&SLOW, &FAR, &FAR_FAST]), expected);
}

#[chancery_sim::test]
async fn a_task_that_is_no_node_counts_for_its_executor_only(sim: Sim) {
    start(sim, &[]).await;
    sim.tier(1).spawn(async {
        Timer::after_millis(1).await;
        burn(millis(250));
    });
    let usage = usage_over(millis(1000)).await;
    assert!(usage.nodes().all(|(_, share)| share.permille() == 0));
    let used = usage.executors().filter(|(_, share)| share.permille() != 0);
    let used = Vec::from_iter(used.map(|(id, share)| (id, share.percent())));
    assert_eq!(used, [(sim.tier(1).id(), 25)]);
}

#[chancery_sim::test]
async fn polls_in_progress_count_up_to_the_snapshot(sim: Sim) {
    start(sim, &[&SLOW, &FAST]).await;
    let observer = sim.tier(3).spawn(async {
        Timer::at(Instant::from_millis(105)).await;
        [usage_over(millis(10)).await, usage_over(millis(10)).await]
    });
    for usage in observer.await {
        let expected = if NESTED { [50, 50] } else { [100, 50] };
        assert_eq!(percents(&usage, [&SLOW, &FAST]), expected);
    }
}

#[chancery_sim::test]
async fn a_poll_across_the_wrap_of_the_clock_has_its_true_length(sim: Sim) {
    sim.start_at(Instant::from_ticks(1 << 32) - millis(115));
    start(sim, &[&SLOW, &FAST]).await;
    let usage = usage_over(millis(1000)).await;
    assert_eq!(percents(&usage, [&FAST]), [10]);
    assert_eq!(FAST.max_poll_ticks(), ticks(10));
}

#[chancery_sim::test]
async fn shares_hold_across_the_wrap_of_a_counter(sim: Sim) {
    start(sim, &[&HEAVY]).await;
    Timer::after_secs(90).await;
    let mut wraps = 0;
    for _ in 0..20 {
        let before = HEAVY.exec_ticks();
        let usage = usage_over(Duration::from_secs(1000)).await;
        assert_eq!(usage.node(&HEAVY).unwrap().permille(), 300);
        let main = sim.spawner().executor_id() as u32;
        assert_eq!(usage.executor(main).unwrap().permille(), 300);
        wraps += u32::from(HEAVY.exec_ticks() < before);
    }
    assert_eq!(wraps, 1);
}

#[chancery_sim::test]
async fn snapshots_that_cannot_be_compared_give_nothing(_sim: Sim) {
    let first = Snapshot::take(&GRAPH);
    assert!(first.since(&first).is_none());
    Timer::after_secs(1).await;
    let second = Snapshot::take(&GRAPH);
    assert!(first.since(&second).is_none());
    assert!(Snapshot::take(&other::GRAPH).since(&first).is_none());

    let usage = second.since(&first).unwrap();
    assert_eq!((usage.node(&other::P[0]), usage.executor(7)), (None, None));
    Timer::after_ticks(1 << 32).await;
    assert!(Snapshot::take(&GRAPH).since(&second).is_none());
}
