//! What real executors report of their passes.

use chancery::trace::{ExecutorStats, executor_idle_ticks, executor_stats};
use chancery_sim::{Sim, burn};
use embassy_executor::raw::Executor;
use embassy_time::Timer;

use crate::{millis, ticks};

#[chancery_sim::test]
async fn an_executor_counts_its_passes_and_the_time_between_them(sim: Sim) {
    let tier = sim.tier(1);
    let work = tier.spawn(async {
        burn(millis(3));
        Timer::after_millis(10).await;
        burn(millis(4));
    });
    work.await;
    Timer::after_millis(20).await;
    let expected = ExecutorStats {
        idle_ticks: ticks(30),
        exec_ticks: ticks(7),
        polls: 2,
        passes: 2,
    };
    assert_eq!(executor_stats(tier.id()), Some(expected));
}

#[chancery_sim::test]
async fn an_executor_whose_first_pass_is_empty_is_idle_from_then_on(_sim: Sim) {
    let executor: &'static Executor = Box::leak(Box::new(Executor::new(std::ptr::null_mut())));
    Timer::after_millis(100).await;
    // SAFETY: nothing else polls this executor, and it has no task that could.
    unsafe { executor.poll() };
    Timer::after_millis(5).await;
    assert_eq!(executor_idle_ticks(executor.id() as u32), ticks(5));
}
