//! `feed_watchdog`.

use chancery_sim::{Executor, burn};

use crate::support::*;

const PERIOD: Duration = Duration::from_secs(1);

supervisor_graph! {
    on_fatal: halt;
    executor TIER;
    executor REMOTE;

    node FAST = Terminate, executor: TIER, task: serve;
    node FAR = Terminate, executor: REMOTE, task: serve;
    node STUBBORN = OnDemand, task: deaf, ack_timeout: 500ms;
}

fn halt(_: Fault) -> ! {
    loop {
        burn(Duration::from_secs(3600));
    }
}

/// The feeder has a core of its own, so that nothing but its own checks can hold it up.
async fn boot(sim: Sim) -> Supervisor<3> {
    TIER.set(sim.tier(1).spawner());
    REMOTE.set(sim.core().spawner());
    let supervisor = started(sim, &GRAPH).await;
    sim.nth_core(2)
        .spawn(async move { supervisor.feed_watchdog(PERIOD, || note("fed")).await });
    supervisor
}

/// Blocks an executor for five periods, and expects no feed until it is free again.
async fn expect_a_block_to_starve_the_hardware(sim: Sim, executor: Executor) {
    boot(sim).await;
    Timer::at(Instant::from_millis(900)).await;
    expect(&["0 fed"]);
    executor
        .spawn(async {
            Timer::at(Instant::from_millis(1000)).await;
            burn(Duration::from_secs(5));
            let feeds: Vec<String> = timed_journal();
            assert!(feeds.len() <= 2, "fed while blocked: {feeds:?}");
        })
        .await;
    until(sim, 7000).await;
    assert_ne!(timed_journal(), [""; 0], "feeding did not resume");
}

#[chancery_sim::test]
async fn a_healthy_device_is_fed_once_a_period(sim: Sim) {
    boot(sim).await;
    until(sim, 3500).await;
    expect(&["0 fed", "1000 fed", "2000 fed", "3000 fed"]);
}

#[chancery_sim::test]
async fn a_blocked_tier_stops_the_feeding(sim: Sim) {
    expect_a_block_to_starve_the_hardware(sim, sim.tier(1)).await;
}

#[chancery_sim::test]
async fn a_blocked_core_stops_the_feeding(sim: Sim) {
    expect_a_block_to_starve_the_hardware(sim, sim.core()).await;
}

#[chancery_sim::test]
async fn a_blocked_reconciler_stops_the_feeding(sim: Sim) {
    expect_a_block_to_starve_the_hardware(sim, sim.nth_core(0)).await;
}

#[chancery_sim::test]
async fn an_executor_with_no_running_node_may_be_off(sim: Sim) {
    boot(sim).await.stop_node(&FAR).await;
    sim.core().spawn(async { burn(Duration::from_secs(60)) });
    Timer::at(Instant::from_millis(1500)).await;
    forget();
    Timer::at(Instant::from_millis(3500)).await;
    expect(&["2000 fed", "3000 fed"]);
}

#[chancery_sim::test]
async fn a_fatal_fault_ends_the_feeding_though_every_executor_runs(sim: Sim) {
    let supervisor = boot(sim).await;
    supervisor
        .try_start_node(&STUBBORN, sim.spawner())
        .await
        .unwrap();
    sim.nth_core(3).spawn(supervisor.stop_node(&STUBBORN));
    Timer::after_millis(600).await;
    forget();
    Timer::after_secs(10).await;
    expect(&[]);
}

#[chancery_sim::test]
#[should_panic(expected = "feed_watchdog needs a period above zero")]
async fn a_period_of_zero_is_refused(sim: Sim) {
    boot(sim)
        .await
        .feed_watchdog(Duration::MIN, || note("fed"))
        .await;
}

#[chancery_sim::test]
async fn feeding_stops_when_a_node_begins_to_use_a_hung_executor(sim: Sim) {
    supervisor_graph! {
        executor FAR;
        node RADIO = OnDemand, executor: FAR, task: serve;
    }
    let far = sim.core();
    FAR.set(far.spawner());
    far.spawn(async { chancery_sim::burn(seconds(10)) });
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    sim.spawn(async move { supervisor.feed_watchdog(millis(100), || note("fed")).await });
    Timer::at(Instant::from_millis(150)).await;
    sim.spawn(RADIO.acquire());
    Timer::at(Instant::from_millis(1000)).await;
    expect(&["0 fed", "100 fed"]);
}
