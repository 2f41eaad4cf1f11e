//! A pool between a dependency and a dependent.

use chancery::{DeferredShrink, request_scale};

use crate::driver::*;
use crate::support::*;

supervisor_graph! {
    node NET = Terminate, task: serve;
    pool WEB = [OnDemand, OnDemand, OnDemand, OnDemand], deps: [NET], task: member, reports_ready,
        policy: DeferredShrink::new(seconds(5)), min: 2, max: 4;
    node ADVERT = Terminate, deps: [WEB], task: serve;
}

/// Takes 10 ms for each place in the pool to become ready.
async fn member(node: &'static TaskNode) {
    Timer::after_millis(10 * (node.pool_index().unwrap() as u64 + 1)).await;
    node.set_ready();
    serve(node).await;
}

async fn boot_and_grow(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    sim.advance(seconds(1)).await;
    WEB[..2].iter().for_each(TaskNode::mark_busy);
    sim.advance(seconds(1)).await;
    assert_eq!(journal_line(), "+web0 +web1 +advert +web2");
}

#[chancery_sim::test]
async fn a_dependent_waits_for_min_members_whatever_their_modes(sim: Sim) {
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    assert_eq!(journal_line(), "+net +web0 +web1 +advert");
    assert_eq!(Instant::now().as_millis(), 20);
}

with_each_driver!(
    deactivate_of_one_member_disables_the_whole_pool,
    activate_of_the_first_member_brings_back_min_and_the_dependent,
    activate_of_the_dependent_enables_the_pool,
    a_pool_that_is_held_by_its_dependency_returns_and_scales,
    a_shrink_leaves_the_dependent_running,
    a_member_started_by_request_is_shed_like_any_other,
);

async fn deactivate_of_one_member_disables_the_whole_pool(sim: Sim, driver: Driver) {
    boot_and_grow(sim, driver).await;
    deactivate(&WEB[3]);
    sim.settle().await;
    let stops = journal_line();
    assert_in_order(&stops, "-advert -web0");
    assert_in_order(&stops, "-advert -web1");
    assert!(WEB.iter().all(TaskNode::is_disabled) && !ADVERT.is_disabled());
    request_scale();
    assert_idle(sim).await;
    assert_eq!(running(GRAPH.iter()), "net");
}

async fn activate_of_the_first_member_brings_back_min_and_the_dependent(sim: Sim, driver: Driver) {
    boot_and_grow(sim, driver).await;
    deactivate(&WEB[0]);
    sim.settle().await;
    activate(&WEB[0]);
    sim.advance(seconds(60)).await;
    assert_eq!(running(GRAPH.iter()), "net web0 web1 advert");
}

async fn activate_of_the_dependent_enables_the_pool(sim: Sim, driver: Driver) {
    boot_and_grow(sim, driver).await;
    deactivate(&WEB[0]);
    sim.settle().await;
    activate(&ADVERT);
    sim.advance(seconds(60)).await;
    assert_eq!(running(GRAPH.iter()), "net web0 web1 advert");
}

async fn a_pool_that_is_held_by_its_dependency_returns_and_scales(sim: Sim, driver: Driver) {
    boot_and_grow(sim, driver).await;
    deactivate(&NET);
    sim.settle().await;
    let stops = journal_line();
    assert_in_order(&stops, "-advert -web0 -net");
    assert_in_order(&stops, "-web2 -net");
    sim.advance(seconds(60)).await;
    assert_idle(sim).await;
    assert!(!WEB[0].is_disabled());

    activate(&NET);
    sim.advance(seconds(60)).await;
    assert_eq!(running(GRAPH.iter()), "net web0 web1 advert");
    WEB[..2].iter().for_each(TaskNode::mark_busy);
    sim.advance(seconds(1)).await;
    assert_eq!(running(&WEB), "web0 web1 web2");
}

async fn a_shrink_leaves_the_dependent_running(sim: Sim, driver: Driver) {
    boot_and_grow(sim, driver).await;
    WEB.iter().for_each(TaskNode::mark_idle);
    sim.advance(seconds(60)).await;
    assert_eq!(journal_line(), "-web2");
}

async fn a_member_started_by_request_is_shed_like_any_other(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    activate(&WEB[3]);
    sim.advance(seconds(1)).await;
    assert_eq!(running(&WEB), "web0 web1 web3");
    sim.advance(seconds(60)).await;
    assert_eq!(running(&WEB), "web0 web1");
}
