//! When a pool under `DeferredShrink` grows and shrinks, and which member it picks.

use chancery::{DeferredShrink, request_scale};
use embassy_futures::select::select;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;

use crate::driver::*;
use crate::support::*;

const FLOOR: usize = 1;

supervisor_graph! {
    node BYSTANDER = Terminate, task: serve;
    pool WEB = [Terminate, OnDemand, OnDemand, OnDemand, OnDemand], task: member,
        policy: DeferredShrink::new(seconds(5)), min: FLOOR, max: FLOOR + 3;
}

type Flags = [Signal<CriticalSectionRawMutex, ()>; WEB_MEMBERS];
static QUIT: Flags = [const { Signal::new() }; WEB_MEMBERS];
/// Has a member take a last, long job just as it is asked to stop.
static LAST_JOB: Flags = [const { Signal::new() }; WEB_MEMBERS];

async fn member(node: &'static TaskNode) {
    let index = node.pool_index().unwrap();
    mark('+', node);
    select(node.wait_shutdown(), QUIT[index].wait()).await;
    if LAST_JOB[index].signaled() {
        node.mark_busy();
        Timer::after_secs(60).await;
        node.mark_idle();
    }
    mark('-', node);
}

async fn fill(sim: Sim) {
    for member in &WEB[..WEB_MAX] {
        member.mark_busy();
        sim.settle().await;
    }
}

async fn fill_and_drain(sim: Sim) {
    fill(sim).await;
    WEB.iter().for_each(TaskNode::mark_idle);
    sim.settle().await;
    forget();
}

#[test]
fn the_bounds_are_the_values_of_their_const_expressions() {
    assert_eq!((WEB_MIN, WEB_MAX, WEB_MEMBERS), (1, 4, 5));
    assert_eq!((WEB_POOL.min, WEB_POOL.max), (1, 4));
}

with_each_driver!(
    only_min_members_start_and_then_nothing_is_polled,
    the_pool_grows_at_once_lowest_first_and_only_to_max,
    the_highest_idle_member_is_shed_each_cooldown,
    a_busy_member_is_never_shed,
    load_during_the_cooldown_starts_it_again,
    other_traffic_does_not_put_the_shrink_off,
    one_idle_member_is_kept_beside_a_busy_one,
    a_member_that_turns_busy_as_it_is_shed_gets_its_time,
    a_min_member_that_exits_while_busy_is_replaced,
    a_spare_member_that_exits_while_busy_is_replaced,
    sleep_during_a_cooldown_leaves_no_timer,
    the_pool_wakes_at_min_and_scales_again,
    a_cooldown_from_before_sleep_does_not_count_after_it,
    load_that_is_reported_from_an_interrupt_grows_the_pool,
);

async fn only_min_members_start_and_then_nothing_is_polled(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    assert_idle(sim).await;
    assert_eq!(running(&WEB), "web0");
}

async fn the_pool_grows_at_once_lowest_first_and_only_to_max(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    fill(sim).await;
    assert_eq!(journal_line(), "+web1 +web2 +web3");
    assert_eq!((WEB_POOL.stats().running, WEB_POOL.stats().busy), (4, 4));
    assert_idle(sim).await;
}

async fn the_highest_idle_member_is_shed_each_cooldown(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    fill_and_drain(sim).await;
    for shed in ["-web3", "-web2", "-web1"] {
        sim.advance(millis(4999)).await;
        assert_eq!(journal_line(), "");
        sim.advance(millis(1)).await;
        assert_eq!(journal_line(), shed);
    }
    assert_idle(sim).await;
}

async fn a_busy_member_is_never_shed(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    fill_and_drain(sim).await;
    WEB[3].mark_busy();
    sim.advance(seconds(60)).await;
    assert_eq!(journal_line(), "-web2 -web1");
}

async fn load_during_the_cooldown_starts_it_again(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    fill_and_drain(sim).await;
    sim.advance(seconds(4)).await;
    fill_and_drain(sim).await;
    sim.advance(millis(4999)).await;
    assert_eq!(journal_line(), "");
    sim.advance(millis(1)).await;
    assert_eq!(journal_line(), "-web3");
}

async fn other_traffic_does_not_put_the_shrink_off(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    fill_and_drain(sim).await;
    for _ in 0..5 {
        activate(&BYSTANDER);
        request_scale();
        sim.advance(seconds(1)).await;
    }
    assert_eq!(journal_line(), "-web3");
}

async fn one_idle_member_is_kept_beside_a_busy_one(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    WEB[0].mark_busy();
    assert_idle(sim).await;
    assert_eq!(running(&WEB), "web0 web1");
}

async fn a_member_that_turns_busy_as_it_is_shed_gets_its_time(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    fill_and_drain(sim).await;
    LAST_JOB[3].signal(());
    sim.advance(seconds(64)).await;
    assert!(WEB[3].is_running());
    sim.advance(seconds(1)).await;
    assert_eq!(running(&WEB), "web0");
    assert_eq!(WEB[3].status().last_fault, None);
}

async fn a_min_member_that_exits_while_busy_is_replaced(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    fill(sim).await;
    QUIT[0].signal(());
    sim.settle().await;
    assert!(!WEB[0].is_busy());
    sim.advance(seconds(1)).await;
    assert_eq!(running(&WEB), "web0 web1 web2 web3");
    assert_eq!(WEB_POOL.stats().idle(), 1);
}

async fn a_spare_member_that_exits_while_busy_is_replaced(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    fill(sim).await;
    QUIT[2].signal(());
    sim.advance(seconds(1)).await;
    assert_eq!((WEB_POOL.stats().running, WEB_POOL.stats().busy), (4, 3));
    assert_eq!(WEB.iter().filter(|member| member.is_running()).count(), 4);
}

async fn sleep_during_a_cooldown_leaves_no_timer(sim: Sim, driver: Driver) {
    let supervisor = driver.boot(sim, &GRAPH).await;
    fill_and_drain(sim).await;
    supervisor.teardown().await;
    assert_idle(sim).await;
    assert_eq!(running(&WEB), "");
}

async fn the_pool_wakes_at_min_and_scales_again(sim: Sim, driver: Driver) {
    let supervisor = driver.boot(sim, &GRAPH).await;
    fill(sim).await;
    supervisor.teardown().await;
    supervisor.respawn_terminate(sim.spawner()).await.unwrap();
    sim.settle().await;
    assert_eq!(running(&WEB), "web0");
    fill(sim).await;
    assert_eq!(running(&WEB), "web0 web1 web2 web3");
}

async fn a_cooldown_from_before_sleep_does_not_count_after_it(sim: Sim, driver: Driver) {
    let supervisor = driver.boot(sim, &GRAPH).await;
    fill_and_drain(sim).await;
    supervisor.teardown().await;
    sim.advance(seconds(60)).await;
    supervisor.start(sim.spawner()).await.unwrap();
    fill_and_drain(sim).await;
    sim.advance(millis(4999)).await;
    assert_eq!(running(&WEB), "web0 web1 web2 web3");
}

async fn load_that_is_reported_from_an_interrupt_grows_the_pool(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    sim.interrupt(|| WEB[0].mark_busy());
    sim.settle().await;
    assert_eq!(journal_line(), "+web1");
}
