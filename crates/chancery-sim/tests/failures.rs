//! A simulation that cannot end fails, and says why.

use std::future::pending;
use std::panic::catch_unwind;

use chancery_sim::{Sim, burn};
use embassy_futures::yield_now;
use embassy_time::{Duration, Instant, Timer};

async fn spin() {
    loop {
        yield_now().await;
    }
}

async fn fail() {
    panic!("from a task");
}

#[chancery_sim::test]
#[should_panic(expected = "deadlock")]
async fn waiting_for_nothing_is_a_deadlock(sim: Sim) {
    sim.spawn(Timer::at(Instant::MAX));
    pending::<()>().await;
}

#[chancery_sim::test]
#[should_panic(expected = "spin: the thread-mode executor of core 1 is still being woken")]
async fn a_yield_loop_is_a_spin(sim: Sim) {
    sim.core().spawn(spin());
    sim.settle().await;
}

#[chancery_sim::test]
#[should_panic(expected = "spin: tier 3 of core 0 is still being woken after 100 passes")]
async fn a_tier_can_spin_inside_the_call_that_woke_it(sim: Sim) {
    sim.set_spin_limit(100);
    sim.tier(3).spawn(spin());
}

#[chancery_sim::test]
#[should_panic(expected = "spin: the body")]
async fn the_body_can_spin(sim: Sim) {
    sim.set_spin_limit(100);
    loop {
        sim.settle().await;
    }
}

#[chancery_sim::test]
async fn many_cycles_at_one_instant_are_not_a_spin(sim: Sim) {
    for _ in 0..10_000 {
        let cycle = sim.spawn(async {
            for _ in 0..110 {
                yield_now().await;
            }
        });
        cycle.await;
    }
    assert_eq!(sim.polls(), 1_110_000);
}

#[chancery_sim::test]
#[should_panic(expected = "time limit: the body has not finished within 86400s")]
async fn endless_ticking_meets_the_time_limit(_sim: Sim) {
    loop {
        Timer::after_secs(60).await;
    }
}

#[chancery_sim::test]
#[should_panic(expected = "within 5s")]
async fn an_endless_burn_meets_an_adjusted_time_limit(sim: Sim) {
    sim.set_time_limit(Duration::from_secs(5));
    burn(Duration::MAX);
}

#[chancery_sim::test]
#[should_panic(expected = "busy wait")]
async fn a_blocking_delay_is_refused(_sim: Sim) {
    embassy_time::block_for(Duration::from_secs(1));
}

#[chancery_sim::test]
#[should_panic(expected = "from a task")]
async fn a_panic_on_another_core_fails_the_test(sim: Sim) {
    sim.core().spawn(fail());
    sim.settle().await;
}

#[chancery_sim::test]
#[should_panic(expected = "from a task")]
async fn a_panic_in_a_tier_unwinds_through_a_critical_section(sim: Sim) {
    critical_section::with(|_| drop(sim.tier(1).spawn(fail())));
}

#[chancery_sim::test]
#[should_panic(expected = "caught the panic")]
async fn a_tier_panic_cannot_be_swallowed(sim: Sim) {
    assert!(catch_unwind(|| drop(sim.tier(1).spawn(fail()))).is_err());
}

#[chancery_sim::test]
#[should_panic(expected = "only one simulation")]
async fn a_second_simulation_is_refused(_sim: Sim) {
    chancery_sim::run(async |_| {});
}

#[test]
#[should_panic(expected = "no simulation runs on this thread")]
fn burning_needs_a_simulation() {
    burn(Duration::from_secs(1));
}
