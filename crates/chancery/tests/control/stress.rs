//! Seeded streams of requests, jobs and sleeps, over two cores and a tier.

use std::cell::Cell;

use chancery::{DeferredShrink, WorkQueue};
use oorandom::Rand32;

use crate::driver::*;
use crate::support::*;

supervisor_graph! {
    executor CORE1;
    executor TIER;
    node NET = Terminate, task: base;
    node RADIO = Pause, executor: TIER, task: pausing;
    node APP = Terminate, deps: [NET, RADIO], executor: TIER, task: app;
    pool WEB = [Terminate, OnDemand, OnDemand, OnDemand], deps: [NET], executor: CORE1, task: web,
        policy: DeferredShrink::new(millis(7)), min: 1, max: 3;
}

static JOBS: WorkQueue<u32, 4> = WorkQueue::new(&WEB);

thread_local! {
    static DONE: Cell<u32> = const { Cell::new(0) };
}

async fn base(node: &'static TaskNode) {
    node.wait_shutdown().await;
    assert_eq!(running(WEB.iter().chain([&APP])), "");
}

async fn app(node: &'static TaskNode) {
    assert!(NET.is_running() && RADIO.is_running());
    slow_to_stop(node, 2).await;
}

async fn web(node: &'static TaskNode) {
    assert!(WEB.iter().filter(|member| member.is_running()).count() <= WEB_MAX);
    while let Some(duration) = JOBS.receive(node).await {
        Timer::after_millis(duration.into()).await;
        assert!(NET.is_running());
        DONE.set(DONE.get() + 1);
    }
}

with_each_driver!(no_mix_of_requests_and_sleeps_loses_a_job_or_breaks_order);

async fn no_mix_of_requests_and_sleeps_loses_a_job_or_breaks_order(sim: Sim, driver: Driver) {
    let seed = sim.seed().unwrap_or(1);
    sim.shuffle(seed);
    let mut random = Rand32::new(seed);
    CORE1.set(sim.core().spawner());
    TIER.set(sim.tier(1).spawner());
    let supervisor = driver.boot(sim, &GRAPH).await;
    let mut sent = 0;
    for _ in 0..100 {
        for _ in 0..50 {
            let node = [&NET, &RADIO, &APP, &WEB[0]][random.rand_range(0..4) as usize];
            match random.rand_range(0..16) {
                0 => sim.interrupt(|| deactivate(node)),
                1..=3 => sim.interrupt(|| activate(node)),
                4..=9 => sent += u32::from(JOBS.try_send(random.rand_range(0..9)).is_ok()),
                10..=12 => embassy_futures::yield_now().await,
                _ => Timer::after_millis(random.rand_range(0..6).into()).await,
            }
        }
        if random.rand_range(0..2) == 0 {
            supervisor.teardown().await;
            sim.advance(millis(20)).await;
            assert_eq!(running(GRAPH.iter()), "");
            assert_eq!(sim.next_deadline(), None);
            supervisor.start(sim.spawner()).await.unwrap();
        }
        activate(&APP);
        activate(&WEB[0]);
        sim.advance(seconds(1)).await;
        assert_eq!(running(GRAPH.iter()), "net radio app web0");
        assert_eq!(DONE.get(), sent);
    }
}
