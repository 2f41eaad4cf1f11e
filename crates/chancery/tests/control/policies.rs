//! A user's own policy, sensible or not.

use std::cell::Cell;

use chancery::{PoolStats, ScaleAction, ScalingPolicy, request_scale};
use chancery_sim::in_critical_section;

use crate::driver::*;
use crate::support::*;

supervisor_graph! {
    pool P = [Terminate, OnDemand, OnDemand, OnDemand], task: serve,
        policy: Scripted = Scripted, min: 1, max: 3;
}

thread_local! {
    static DECIDE: Cell<fn(PoolStats, Instant) -> ScaleAction> = Cell::new(|_, _| ScaleAction::None);
    static DEADLINE: Cell<fn() -> Option<Instant>> = Cell::new(|| None);
    static LAST_SEEN: Cell<Option<PoolStats>> = const { Cell::new(None) };
}

pub struct Scripted;

impl ScalingPolicy for Scripted {
    fn decide(&self, stats: PoolStats, now: Instant) -> ScaleAction {
        assert!(!in_critical_section());
        LAST_SEEN.set(Some(stats));
        DECIDE.get()(stats, now)
    }

    fn deferred_until(&self) -> Option<Instant> {
        DEADLINE.get()()
    }
}

fn flip_flop(stats: PoolStats, _: Instant) -> ScaleAction {
    match stats.running {
        1 => ScaleAction::Grow,
        _ => ScaleAction::Shrink,
    }
}

with_each_driver!(
    the_policy_hears_of_bring_up_load_and_request_scale,
    the_policy_is_consulted_at_its_deadline,
    a_policy_that_always_grows_stops_at_max,
    a_policy_that_always_shrinks_stops_at_min,
    a_shrink_with_every_member_busy_does_nothing,
    a_policy_that_contradicts_itself_does_not_spin,
    a_deadline_in_the_past_does_not_spin,
    a_contradiction_with_a_deadline_in_the_past_does_not_spin,
    a_deadline_at_the_end_of_time_sets_no_timer,
    a_policy_that_always_grows_starts_nothing_in_sleep,
);

async fn the_policy_hears_of_bring_up_load_and_request_scale(sim: Sim, driver: Driver) {
    let stats = |busy| PoolStats {
        running: 1,
        busy,
        min: 1,
        max: 3,
    };
    driver.boot(sim, &GRAPH).await;
    assert_eq!(LAST_SEEN.take(), Some(stats(0)));
    P[0].mark_busy();
    sim.settle().await;
    assert_eq!(LAST_SEEN.take(), Some(stats(1)));
    P[0].mark_busy();
    sim.settle().await;
    assert_eq!(LAST_SEEN.take(), None);
    sim.interrupt(request_scale);
    sim.settle().await;
    assert_eq!(LAST_SEEN.take(), Some(stats(1)));
}

async fn the_policy_is_consulted_at_its_deadline(sim: Sim, driver: Driver) {
    DEADLINE.set(|| Some(Instant::from_secs(7)));
    DECIDE.set(|_, now| match now.as_secs() {
        7.. => ScaleAction::Grow,
        _ => ScaleAction::None,
    });
    driver.boot(sim, &GRAPH).await;
    sim.advance(millis(6999)).await;
    assert_eq!(journal_line(), "");
    sim.advance(millis(1)).await;
    assert_eq!(journal_line(), "+p1 +p2");
}

async fn a_policy_that_always_grows_stops_at_max(sim: Sim, driver: Driver) {
    DECIDE.set(|_, _| ScaleAction::Grow);
    driver.boot(sim, &GRAPH).await;
    assert_idle(sim).await;
    assert_eq!(running(&P), "p0 p1 p2");
}

async fn a_policy_that_always_shrinks_stops_at_min(sim: Sim, driver: Driver) {
    a_policy_that_always_grows_stops_at_max(sim, driver).await;
    DECIDE.set(|_, _| ScaleAction::Shrink);
    request_scale();
    assert_idle(sim).await;
    assert_eq!(running(&P), "p0");
}

async fn a_shrink_with_every_member_busy_does_nothing(sim: Sim, driver: Driver) {
    a_policy_that_always_grows_stops_at_max(sim, driver).await;
    DECIDE.set(|_, _| ScaleAction::Shrink);
    P[..3].iter().for_each(|member| member.mark_busy());
    assert_idle(sim).await;
    assert_eq!(journal_line(), "");
}

async fn a_policy_that_contradicts_itself_does_not_spin(sim: Sim, driver: Driver) {
    DECIDE.set(flip_flop);
    sim.set_spin_limit(10_000);
    driver.boot(sim, &GRAPH).await;
    assert_idle(sim).await;
}

async fn a_deadline_in_the_past_does_not_spin(sim: Sim, driver: Driver) {
    DEADLINE.set(|| Some(Instant::MIN));
    driver.boot(sim, &GRAPH).await;
    assert_idle(sim).await;
}

async fn a_contradiction_with_a_deadline_in_the_past_does_not_spin(sim: Sim, driver: Driver) {
    DEADLINE.set(|| Some(Instant::MIN));
    a_policy_that_contradicts_itself_does_not_spin(sim, driver).await;
}

async fn a_deadline_at_the_end_of_time_sets_no_timer(sim: Sim, driver: Driver) {
    DEADLINE.set(|| Some(Instant::MAX));
    driver.boot(sim, &GRAPH).await;
    assert_idle(sim).await;
}

async fn a_policy_that_always_grows_starts_nothing_in_sleep(sim: Sim, driver: Driver) {
    DECIDE.set(|_, _| ScaleAction::Grow);
    DEADLINE.set(|| Some(Instant::now() + seconds(1)));
    driver.boot(sim, &GRAPH).await.teardown().await;
    request_scale();
    assert_idle(sim).await;
    assert_eq!(running(&P), "");
}
