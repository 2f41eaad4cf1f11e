//! What `Activate` and `Deactivate` do to a node's neighbours.

use crate::driver::*;
use crate::support::*;

supervisor_graph! {
    node ROOT = Terminate, task: serve;
    node MID = Terminate, deps: [ROOT], task: serve;
    node LEAF = Terminate, deps: [MID], task: slow_to_stop(50);
    node SENSOR = Pause, deps: [ROOT], task: pausing;
    node MODEM = OnDemand, deps: [ROOT], task: serve;
    node OTA = Terminate, deps: [MODEM], task: serve, disabled;
    node LATER = Terminate, after: [ROOT], task: serve;
    node DISK = OnDemand, task: disk, resources: [CARD: u8];
    node BACKUP = Terminate, deps: [DISK], task: serve, disabled;
}

async fn disk(node: &'static chancery::TaskNode, _card: &mut u8) {
    serve(node).await;
}

const AT_BOOT: &str = "root mid leaf sensor later";

with_each_driver!(
    deactivate_stops_dependents_first_and_only_holds_them,
    activate_of_the_root_brings_held_dependents_back_in_order,
    activate_of_a_leaf_enables_its_dependencies,
    a_dependent_disabled_by_hand_stays_down_when_the_root_returns,
    a_pause_node_is_paused_and_resumed_in_place,
    an_on_demand_dependency_comes_and_goes_with_its_dependent,
    an_activated_on_demand_node_stays_up_with_no_user,
    activate_over_a_dependency_that_cannot_start_says_why,
    a_second_activate_retries_the_dependency_that_failed,
    a_deactivated_node_stays_down_across_sleep,
    requests_that_change_nothing_touch_no_worker,
    a_request_for_a_detached_node_reaches_nothing,
    a_cascade_passes_a_detached_node_by,
    root_off_then_leaf_on_leaves_everything_running,
    leaf_on_then_root_off_leaves_everything_down,
    activate_during_a_slow_stop_runs_the_node_again_afterwards,
    set_disabled_cascades_like_deactivate,
);

async fn deactivate_stops_dependents_first_and_only_holds_them(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    deactivate(&ROOT);
    sim.advance(millis(49)).await;
    assert_eq!(journal_line(), "|sensor");
    sim.advance(millis(1)).await;
    assert_eq!(journal_line(), "-leaf -mid -root");
    assert_eq!(running(GRAPH.iter()), "later");
    assert!(ROOT.is_disabled() && !MID.is_disabled() && !LEAF.is_disabled());
    assert_eq!(ROOT.status().reason, Some(Reason::Disabled));
    assert_eq!(MID.status().reason, Some(Reason::WaitingFor(&ROOT)));
    assert_idle(sim).await;
}

async fn activate_of_the_root_brings_held_dependents_back_in_order(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    deactivate(&ROOT);
    sim.advance(seconds(1)).await;
    activate(&ROOT);
    sim.settle().await;
    assert_in_order(&journal_line(), "-root +root +mid +leaf");
    assert_eq!(running(GRAPH.iter()), AT_BOOT);
}

async fn activate_of_a_leaf_enables_its_dependencies(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    deactivate(&MID);
    deactivate(&ROOT);
    sim.advance(seconds(1)).await;
    activate(&LEAF);
    sim.settle().await;
    assert!(!ROOT.is_disabled() && !MID.is_disabled());
    assert_eq!(running(GRAPH.iter()), AT_BOOT);
}

async fn a_dependent_disabled_by_hand_stays_down_when_the_root_returns(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    for request in [
        || deactivate(&LEAF),
        || deactivate(&ROOT),
        || activate(&ROOT),
    ] {
        request();
        sim.advance(seconds(1)).await;
    }
    assert_eq!(running(GRAPH.iter()), "root mid sensor later");
    assert_eq!(LEAF.status().reason, Some(Reason::Disabled));
}

async fn a_pause_node_is_paused_and_resumed_in_place(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    deactivate(&SENSOR);
    sim.settle().await;
    assert_eq!(SENSOR.status().state, State::Paused);
    activate(&SENSOR);
    sim.settle().await;
    assert_eq!(journal_line(), "|sensor >sensor");
}

async fn an_on_demand_dependency_comes_and_goes_with_its_dependent(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    activate(&OTA);
    sim.settle().await;
    assert_eq!(journal_line(), "+modem +ota");
    deactivate(&OTA);
    sim.settle().await;
    assert_eq!(journal_line(), "-ota -modem");
}

async fn an_activated_on_demand_node_stays_up_with_no_user(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    activate(&MODEM);
    assert_idle(sim).await;
    assert_eq!(journal_line(), "+modem");
}

async fn activate_over_a_dependency_that_cannot_start_says_why(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    activate(&BACKUP);
    sim.advance(seconds(1)).await;
    assert_eq!(journal_line(), "");
    assert_eq!(BACKUP.status().reason, Some(Reason::WaitingFor(&DISK)));
    assert_eq!(DISK.status().last_fault, Some(Cause::SlotEmpty("card")));
    assert_idle(sim).await;
}

async fn a_second_activate_retries_the_dependency_that_failed(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    activate(&BACKUP);
    sim.advance(seconds(1)).await;
    CARD.provide(1);
    activate(&BACKUP);
    sim.settle().await;
    assert_eq!(journal_line(), "+disk +backup");
}

async fn a_deactivated_node_stays_down_across_sleep(sim: Sim, driver: Driver) {
    let supervisor = driver.boot(sim, &GRAPH).await;
    deactivate(&MID);
    deactivate(&SENSOR);
    sim.advance(seconds(1)).await;
    supervisor.teardown().await;
    supervisor.resume_pausable();
    supervisor.respawn_terminate(sim.spawner()).await.unwrap();
    sim.settle().await;
    assert_eq!(running(GRAPH.iter()), "root later");
}

async fn requests_that_change_nothing_touch_no_worker(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    activate(&LEAF);
    activate(&SENSOR);
    deactivate(&OTA);
    assert_idle(sim).await;
    assert_eq!(journal_line(), "");
}

async fn a_request_for_a_detached_node_reaches_nothing(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    LEAF.set_detached(true);
    deactivate(&LEAF);
    deactivate(&MID);
    sim.advance(seconds(1)).await;
    activate(&LEAF);
    sim.advance(seconds(1)).await;
    assert_eq!(journal_line(), "-mid");
    assert!(MID.is_disabled() && !LEAF.is_disabled());
}

async fn a_cascade_passes_a_detached_node_by(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    MID.set_detached(true);
    deactivate(&ROOT);
    sim.advance(seconds(1)).await;
    assert_eq!(journal_line(), "|sensor -leaf -root");
}

async fn root_off_then_leaf_on_leaves_everything_running(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    sim.tier(1).spawn(async { deactivate(&ROOT) });
    sim.core().spawn(async { activate(&LEAF) });
    sim.advance(seconds(1)).await;
    assert_in_order(&journal_line(), "-leaf -mid -root +root +mid +leaf");
    assert_eq!(running(GRAPH.iter()), AT_BOOT);
}

async fn leaf_on_then_root_off_leaves_everything_down(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    sim.tier(1).spawn(async { activate(&LEAF) });
    sim.core().spawn(async { deactivate(&ROOT) });
    sim.advance(seconds(1)).await;
    assert_eq!(running(GRAPH.iter()), "later");
}

async fn activate_during_a_slow_stop_runs_the_node_again_afterwards(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    deactivate(&LEAF);
    sim.advance(millis(10)).await;
    activate(&LEAF);
    sim.advance(millis(40)).await;
    assert_eq!(journal_line(), "-leaf +leaf");
}

async fn set_disabled_cascades_like_deactivate(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    sim.interrupt(|| MID.set_disabled(true));
    sim.advance(seconds(1)).await;
    assert_eq!(journal_line(), "-leaf -mid");
    MID.set_disabled(false);
    sim.settle().await;
    assert_eq!(journal_line(), "+mid +leaf");
}
