//! A paused worker that holds a value from a provider.

use chancery::ResourceSlot;
use chancery_sim::burn;

use crate::support::*;

async fn pausing_consumer(node: Node, handle: usize) {
    note(format_args!("{} got {handle}", node.name));
    pausing(node).await;
}

async fn pausing_provider(node: Node, slot: &ResourceSlot<usize>) {
    slot.provide(beginnings(node).len());
    pausing(node).await;
}

#[chancery_sim::test]
async fn it_keeps_its_run_if_its_provider_only_pauses(sim: Sim) {
    supervisor_graph! {
        node NET = Pause, task: pausing_provider(&STACK), provides: [STACK];
        node APP = Pause, task: pausing_consumer, resources: [STACK: shared usize];
    }
    let supervisor = started(sim, &GRAPH).await;
    supervisor.teardown().await;
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["|app", "|net", ">net", ">app"]);
}

#[chancery_sim::test]
async fn one_that_never_ran_does_not_hold_its_provider(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&STACK, 0, &[]), provides: [STACK];
        node APP = Pause, task: pausing_consumer, resources: [STACK: shared usize], disabled;
    }
    assert_eq!(started(sim, &GRAPH).await.try_teardown().await, Ok(()));
    assert_eq!(journal(), ["-net"]);
}

#[chancery_sim::test]
async fn its_provider_waits_until_a_busy_core_has_dropped_it(sim: Sim) {
    supervisor_graph! {
        executor FAR;
        node NET = Terminate, task: provider(&STACK, 0, &[]), provides: [STACK];
        node APP = Pause, executor: FAR, task: pausing_consumer, resources: [STACK: shared usize];
    }
    let far = sim.core();
    FAR.set(far.spawner());
    let supervisor = started(sim, &GRAPH).await;
    supervisor.stop_node(&APP).await;
    forget();
    far.spawn(async { burn(millis(50)) });
    Timer::after_millis(10).await;
    sim.spawn(supervisor.stop_node(&NET));
    Timer::after_millis(10).await;
    // A second call has the provider looked at again.
    sim.spawn(supervisor.teardown());
    Timer::after_millis(10).await;
    assert_eq!(APP.status().state, State::Stopping);
    assert_eq!(journal(), NOTHING);
    sim.settle().await;
    assert_eq!(journal(), ["-app", "-net"]);
}

#[chancery_sim::test]
async fn a_chain_of_them_is_dropped_from_the_top_and_runs_afresh(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&STACK, 0, &[]), provides: [STACK];
        node TLS = Pause, task: tls, resources: [STACK: shared usize], provides: [SESSION];
        node APP = Pause, task: pausing_consumer, resources: [SESSION: shared usize];
    }
    async fn tls(node: Node, _stack: usize) {
        pausing_provider(node, &SESSION).await;
    }
    let supervisor = started(sim, &GRAPH).await;
    supervisor.stop_node(&NET).await;
    assert_eq!(journal(), ["|app", "|tls", "-app", "-tls", "-net"]);
    assert_eq!((TLS.status().state, SESSION.get()), (State::Stopped, None));
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+net", "+tls", "app got 1", "+app"]);
}

#[chancery_sim::test]
async fn one_that_was_detached_meanwhile_does_not_resume_with_the_old_value(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&STACK, 0, &[]), provides: [STACK];
        node APP = Pause, task: pausing_consumer, resources: [STACK: shared usize];
    }
    let supervisor = started(sim, &GRAPH).await;
    supervisor.stop_node(&APP).await;
    APP.set_detached(true);
    supervisor.restart(&NET).await;
    forget();
    APP.set_detached(false);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["-app", "app got 1", "+app"]);
}

#[chancery_sim::test]
async fn one_that_ran_on_detached_does_not_resume_with_the_old_value(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&STACK, 0, &[]), provides: [STACK];
        node APP = Pause, task: pausing_consumer, resources: [STACK: shared usize];
    }
    let supervisor = started(sim, &GRAPH).await;
    APP.set_detached(true);
    supervisor.restart(&NET).await;
    forget();
    APP.set_detached(false);
    sim.settle().await;
    assert_eq!(journal(), ["|app", "-app", "app got 1", "+app"]);
}

#[chancery_sim::test]
async fn one_that_was_detached_with_no_run_can_pause_later(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&STACK, 0, &[]), provides: [STACK];
        node APP = Pause, task: pausing_consumer, resources: [STACK: shared usize], disabled;
    }
    let supervisor = started(sim, &GRAPH).await;
    APP.set_detached(true);
    supervisor.restart(&NET).await;
    APP.set_detached(false);
    supervisor.start_node(&APP, sim.spawner()).await.unwrap();
    supervisor.stop_node(&APP).await;
    sim.settle().await;
    assert_eq!(APP.status().state, State::Paused);
}
