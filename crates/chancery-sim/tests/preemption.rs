//! Tiers, interrupts, cores and burning.

mod common;

use std::collections::BTreeSet;

use chancery_sim::{Executor, Sim, burn, current_core, in_critical_section};
use common::{record, take_events};
use embassy_futures::yield_now;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;
use embassy_time::{Duration, Instant, Timer};

fn burn_seconds(seconds: u64) {
    burn(Duration::from_secs(seconds));
}

fn spawn_recorder(executor: Executor, event: &'static str) {
    executor.spawn(async move { record(event) });
}

async fn woke_at(second: u64) -> u64 {
    Timer::at(Instant::from_secs(second)).await;
    Instant::now().as_secs()
}

#[chancery_sim::test]
async fn a_tier_runs_inside_the_call_that_wakes_it(sim: Sim) {
    static GO: Signal<CriticalSectionRawMutex, ()> = Signal::new();
    let task = sim.tier(0).spawn(GO.wait());
    assert_eq!((task.polls(), task.is_finished()), (1, false));
    GO.signal(());
    assert!(task.is_finished());
}

#[chancery_sim::test]
async fn only_a_higher_tier_preempts(sim: Sim) {
    sim.tier(2).spawn(async move {
        spawn_recorder(sim.nth_core(0), "thread");
        spawn_recorder(sim.tier(1), "lower");
        spawn_recorder(sim.tier(2), "equal");
        spawn_recorder(sim.tier(3), "higher");
        record("self");
    });
    assert_eq!(take_events(), ["higher", "self", "equal", "lower"]);
}

#[chancery_sim::test]
async fn tiers_wait_for_the_outermost_critical_section(sim: Sim) {
    let task = critical_section::with(|_| {
        let task = critical_section::with(|_| sim.tier(1).spawn(async { in_critical_section() }));
        assert!(in_critical_section() && !task.is_finished());
        task
    });
    assert!(task.is_finished());
    assert!(!task.await);
}

#[chancery_sim::test]
async fn tiers_follow_an_interrupt_highest_first(sim: Sim) {
    sim.interrupt(|| {
        spawn_recorder(sim.tier(1), "low");
        spawn_recorder(sim.tier(u8::MAX), "high");
        record("handler");
    });
    assert_eq!(take_events(), ["handler", "high", "low"]);
}

#[chancery_sim::test]
#[should_panic(expected = "cannot run inside a critical section")]
async fn an_interrupt_is_refused_while_masked(sim: Sim) {
    critical_section::with(|_| sim.interrupt(|| {}));
}

#[chancery_sim::test]
async fn a_burn_delays_its_own_executor_but_not_tiers_or_cores(sim: Sim) {
    let [own, tier, core] = [sim.nth_core(0), sim.tier(1), sim.core()].map(|e| e.spawn(woke_at(3)));
    burn_seconds(10);
    assert_eq!((own.await, tier.await, core.await), (10, 3, 3));
}

#[chancery_sim::test]
async fn nested_preemption_is_left_out_of_each_burn_once(sim: Sim) {
    let [low, high] = [1, 2].map(|priority: u8| {
        sim.tier(priority).spawn(async move {
            woke_at(priority.into()).await;
            burn_seconds(5);
            Instant::now().as_secs()
        })
    });
    burn_seconds(10);
    assert_eq!(Instant::now().as_secs(), 20);
    assert_eq!((low.await, high.await), (11, 7));
}

#[chancery_sim::test]
async fn cores_burn_in_parallel(sim: Sim) {
    let [short, long] = [(1, 4), (2, 50)].map(|(core, seconds)| {
        sim.nth_core(core).spawn(async move {
            burn_seconds(seconds);
            Instant::now().as_secs()
        })
    });
    burn_seconds(10);
    assert_eq!(Instant::now().as_secs(), 10);
    sim.settle().await;
    assert_eq!(Instant::now().as_secs(), 50);
    assert_eq!((short.await, long.await), (4, 50));
}

#[chancery_sim::test]
async fn a_tier_that_yields_does_not_starve_another_core(sim: Sim) {
    let other = sim.core().spawn(async {});
    let waiter = sim.tier(1).spawn(async move {
        while !other.is_finished() {
            yield_now().await;
        }
    });
    assert!(waiter.is_finished());
}

#[chancery_sim::test]
async fn a_burn_in_a_critical_section_holds_everything_back(sim: Sim) {
    let [tier, core] = [sim.tier(1), sim.core()].map(|executor| executor.spawn(woke_at(3)));
    critical_section::with(|_| burn_seconds(10));
    assert_eq!((tier.await, core.await), (10, 10));
}

#[chancery_sim::test]
async fn the_body_runs_during_a_slow_drop_on_another_core(sim: Sim) {
    struct Slow;
    impl Drop for Slow {
        fn drop(&mut self) {
            burn_seconds(5);
        }
    }
    let slow: Slow = Slow;
    let task = sim.core().spawn(std::future::poll_fn(move |_| {
        let _captured: &Slow = &slow;
        std::task::Poll::Ready(())
    }));
    assert_eq!((woke_at(2).await, current_core()), (2, 0));
    assert!(!task.is_finished());
    task.await;
    assert_eq!(Instant::now().as_secs(), 5);
}

#[chancery_sim::test]
async fn another_core_can_wake_a_tier_of_a_burning_core(sim: Sim) {
    let relay = sim.core().spawn(async move {
        woke_at(2).await;
        let place = async { (current_core(), Instant::now().as_secs()) };
        sim.tier(1).spawn(place).await
    });
    burn_seconds(10);
    assert_eq!(relay.await, (0, 2));
}

/// Two cores each record both halves of a step, with a critical section between, twice.
async fn interleaving(sim: Sim) -> String {
    for (core, begin, end) in [(1, "a", "A"), (2, "b", "B")] {
        sim.nth_core(core).spawn(async move {
            for _ in 0..2 {
                record(begin);
                critical_section::with(|_| {});
                record(end);
                yield_now().await;
            }
        });
    }
    sim.settle().await;
    take_events().concat()
}

#[chancery_sim::test]
async fn unseeded_cores_take_turns(sim: Sim) {
    let order: String = interleaving(sim).await;
    // The whole suite may be run under a seed.
    match sim.seed() {
        None => assert_eq!(order, "aAbBaAbB"),
        Some(_) => assert_eq!(order.len(), 8),
    }
}

#[chancery_sim::test]
async fn seeds_give_varied_and_repeatable_races(sim: Sim) {
    let mut orders: BTreeSet<String> = BTreeSet::new();
    for seed in 0..200 {
        sim.shuffle(seed);
        let order: String = interleaving(sim).await;
        sim.shuffle(seed);
        assert_eq!(interleaving(sim).await, order, "seed {seed}");
        orders.insert(order);
    }
    for start in ["aA", "bB", "abBA", "baAB", "abAB", "abBbBA"] {
        let found: bool = orders.iter().any(|order| order.starts_with(start));
        assert!(found, "{start} is not in {orders:?}");
    }
}
