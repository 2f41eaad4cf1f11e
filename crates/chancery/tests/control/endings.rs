//! Requests that meet nodes which have finished, bowed out, or will not stop.

use crate::driver::*;
use crate::support::*;

supervisor_graph! {
    node SETUP = Terminate, task: finish;
    node APP = Terminate, deps: [SETUP], task: serve;
    node PROBE = Terminate, task: bow_out;
    node REPORT = Terminate, deps: [PROBE], task: serve;
    node DEAF = Terminate, task: slow_to_stop(60000);
}

async fn finish(node: &'static TaskNode) {
    mark('+', node);
}

async fn bow_out(node: &'static TaskNode) {
    mark('+', node);
    node.ack_dropped();
}

with_each_driver!(
    activate_of_a_finished_node_runs_it_again,
    activate_of_a_dependent_leaves_a_finished_node_alone,
    activate_of_a_bowed_out_node_runs_it_again,
    activate_of_a_dependent_runs_a_bowed_out_node_again,
    deactivate_of_a_finished_node_holds_its_dependents,
);

async fn activate_of_a_finished_node_runs_it_again(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    activate(&SETUP);
    assert_idle(sim).await;
    assert_eq!(journal_line().matches("+setup").count(), 1);
    assert_eq!(SETUP.status().state, State::Finished);
    assert!(APP.is_running());
}

async fn activate_of_a_dependent_leaves_a_finished_node_alone(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    deactivate(&APP);
    activate(&APP);
    sim.settle().await;
    assert_eq!(journal_line(), "-app +app");
}

async fn activate_of_a_bowed_out_node_runs_it_again(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    activate(&PROBE);
    assert_idle(sim).await;
    assert_eq!(journal_line().matches("+probe").count(), 1);
    assert!(REPORT.is_running());
}

async fn activate_of_a_dependent_runs_a_bowed_out_node_again(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    deactivate(&REPORT);
    sim.settle().await;
    activate(&REPORT);
    sim.settle().await;
    assert_eq!(journal_line(), "-report +probe +report");
}

async fn deactivate_of_a_finished_node_holds_its_dependents(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    deactivate(&SETUP);
    sim.settle().await;
    assert_eq!(journal_line(), "-app");
    activate(&SETUP);
    sim.settle().await;
    assert_eq!(journal_line(), "+setup +app");
}

#[chancery_sim::test]
async fn under_run_a_slow_stop_delays_no_other_request(sim: Sim) {
    Driver::Run.boot(sim, &GRAPH).await;
    deactivate(&DEAF);
    deactivate(&APP);
    sim.settle().await;
    assert_eq!(journal_line(), "-app");
}

async fn deactivate_the_deaf_node(sim: Sim, driver: Driver) {
    driver.boot(sim, &GRAPH).await;
    deactivate(&DEAF);
    sim.advance(seconds(2)).await;
}

#[chancery_sim::test]
#[should_panic(expected = "deaf: did not stop in time")]
async fn a_node_that_ignores_deactivate_is_fatal_under_run(sim: Sim) {
    deactivate_the_deaf_node(sim, Driver::Run).await;
}

#[chancery_sim::test]
#[should_panic(expected = "deaf: did not stop in time")]
async fn a_node_that_ignores_deactivate_is_fatal_under_a_select_loop(sim: Sim) {
    deactivate_the_deaf_node(sim, Driver::SelectLoop).await;
}
