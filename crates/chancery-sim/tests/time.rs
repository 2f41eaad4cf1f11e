//! Virtual time, settling and poll counts.

use std::future::pending;

use chancery_sim::Sim;
use embassy_executor::SendSpawner;
use embassy_futures::select::select;
use embassy_futures::yield_now;
use embassy_time::{Duration, Instant, Ticker, Timer};

const SECOND: Duration = Duration::from_secs(1);
const HOUR: Duration = Duration::from_secs(3600);

#[chancery_sim::test]
async fn an_hour_of_ticks_polls_once_a_tick(sim: Sim) {
    let task = sim.spawn(async {
        let mut ticker: Ticker = Ticker::every(SECOND);
        loop {
            ticker.next().await;
        }
    });
    sim.advance(HOUR).await;
    assert_eq!(Instant::now().as_secs(), 3600);
    assert_eq!((task.polls(), sim.polls()), (3601, 3601));
}

#[chancery_sim::test]
async fn settling_finishes_work_on_every_executor_and_takes_no_time(sim: Sim) {
    let tasks = [sim.nth_core(0), sim.core(), sim.core().tier(1)].map(|executor| {
        executor.spawn(async {
            for _ in 0..5 {
                yield_now().await;
            }
        })
    });
    sim.spawn(Timer::after(SECOND));
    sim.settle().await;
    assert!(tasks.iter().all(|task| task.is_finished()));
    assert_eq!(Instant::now(), Instant::MIN);
}

#[chancery_sim::test]
async fn the_body_is_not_counted(sim: Sim) {
    sim.settle().await;
    sim.advance(HOUR).await;
    Timer::after(HOUR).await;
    assert_eq!(sim.polls(), 0);
    sim.core().spawn(async {}).await;
    assert_eq!((sim.polls(), sim.core().polls()), (1, 1));
}

#[chancery_sim::test]
async fn a_task_that_shares_a_pass_with_the_body_is_counted(sim: Sim) {
    sim.spawn(Timer::after(SECOND));
    Timer::after(SECOND).await;
    sim.settle().await;
    assert_eq!(sim.polls(), 2);
}

#[chancery_sim::test]
async fn a_dropped_timer_still_wakes_its_task(sim: Sim) {
    let task = sim.spawn(async {
        select(Timer::after(SECOND), async {}).await;
        pending::<()>().await;
    });
    sim.settle().await;
    assert_eq!(sim.next_deadline(), Some(Instant::from_secs(1)));
    sim.advance(HOUR).await;
    assert_eq!((task.polls(), sim.next_deadline()), (2, None));
}

#[chancery_sim::test]
async fn the_body_keeps_only_its_earliest_deadline(sim: Sim) {
    select(Timer::after(HOUR), async {}).await;
    assert_eq!(sim.next_deadline(), Some(Instant::from_secs(3600)));
    Timer::at(Instant::now()).await;
    assert_eq!(sim.next_deadline(), None);
}

#[chancery_sim::test]
async fn advancing_is_not_a_timer_and_can_be_cancelled(sim: Sim) {
    let seen = sim.spawn(async move { sim.next_deadline() });
    select(sim.advance(HOUR), sim.advance(SECOND)).await;
    assert_eq!(seen.await, None);
    assert_eq!(Instant::now().as_secs(), 1);
}

#[chancery_sim::test]
async fn any_task_can_advance(sim: Sim) {
    sim.tier(1).spawn(sim.advance(HOUR)).await;
    assert_eq!(Instant::now().as_secs(), 3600);
}

#[chancery_sim::test]
async fn the_clock_can_start_far_past_the_time_limit(sim: Sim) {
    let start: Instant = Instant::from_ticks((1 << 60) - 1);
    sim.start_at(start);
    sim.spawn(Timer::after(SECOND)).await;
    assert_eq!(Instant::now(), start + SECOND);
}

#[chancery_sim::test]
#[should_panic(expected = "`start_at` must come before")]
async fn the_clock_cannot_be_restarted(sim: Sim) {
    sim.advance(SECOND).await;
    sim.start_at(Instant::MIN);
}

#[chancery_sim::test]
async fn the_body_runs_on_the_main_executor(sim: Sim) {
    let own: SendSpawner = SendSpawner::for_current_executor().await;
    #[embassy_executor::task]
    async fn nothing() {}
    own.spawn(nothing().unwrap());
    sim.settle().await;
    assert_eq!(sim.nth_core(0).polls(), 1);
}
