//! What `acquire` says when its node is stopped, held or failing.

use crate::support::*;

async fn try_lease(node: Node) -> Result<(), Fault> {
    node.acquire().await.map(drop)
}

#[chancery_sim::test]
async fn a_lease_undoes_stop_node_only_for_an_on_demand_node(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node APP = Terminate, task: serve;
    }
    let supervisor = started(sim, &GRAPH).await;
    supervisor.stop_node(&RADIO).await;
    supervisor.stop_node(&APP).await;
    assert_eq!(try_lease(&RADIO).await, Ok(()));
    assert_eq!(try_lease(&APP).await, fault(&APP, Cause::Stopped));
}

#[chancery_sim::test]
async fn stop_node_ends_a_pending_acquire_at_once(sim: Sim) {
    supervisor_graph! { node RADIO = OnDemand, task: slow_to_stop(50), reports_ready; }
    let supervisor = started(sim, &GRAPH).await;
    let lease = sim.spawn(try_lease(&RADIO));
    until(sim, 10).await;
    sim.spawn(supervisor.stop_node(&RADIO));
    assert_eq!((lease.await, now_ms()), (fault(&RADIO, Cause::Stopped), 10));
}

#[chancery_sim::test]
async fn a_lease_overtakes_stop_node(sim: Sim) {
    supervisor_graph! { node RADIO = OnDemand, task: slow_to_stop(50); }
    let supervisor = started(sim, &GRAPH).await;
    let _first = RADIO.acquire().await.unwrap();
    let stop = sim.spawn(supervisor.try_stop_node(&RADIO));
    until(sim, 10).await;
    sim.spawn(try_lease(&RADIO));
    assert_eq!(
        (stop.await, now_ms()),
        (fault(&RADIO, Cause::Overtaken), 10)
    );
}

#[chancery_sim::test]
async fn acquire_fails_in_a_sleep_even_for_a_node_that_was_started(sim: Sim) {
    supervisor_graph! { node RADIO = OnDemand, task: serve; }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start_node(&RADIO, sim.spawner()).await.unwrap();
    assert_eq!(try_lease(&RADIO).await, fault(&RADIO, Cause::Asleep));
}

#[chancery_sim::test]
async fn acquire_does_not_start_a_node_that_the_profile_leaves_out(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve;
        node APP = Terminate, task: serve;
        profile NIGHT = [LOG];
    }
    started(sim, &GRAPH).await.enter(&NIGHT).await;
    assert_eq!(try_lease(&APP).await, fault(&APP, Cause::NotOnDemand));
}

#[chancery_sim::test]
async fn acquire_answers_for_a_dependency_that_fails_to_start(sim: Sim) {
    supervisor_graph! {
        node POWER = OnDemand, task: fails_at_once;
        node RADIO = OnDemand, deps: [POWER], task: serve;
    }
    started(sim, &GRAPH).await;
    assert_eq!(
        try_lease(&RADIO).await,
        fault(&RADIO, Cause::DependencyDown(&POWER))
    );
}

#[chancery_sim::test]
async fn acquire_names_a_disabled_dependency_and_not_what_is_idle_below_it(sim: Sim) {
    supervisor_graph! {
        node POWER = OnDemand, task: serve;
        node BUS = OnDemand, deps: [POWER], task: serve, disabled;
        node RADIO = OnDemand, deps: [BUS], task: serve;
    }
    started(sim, &GRAPH).await;
    assert_eq!(
        try_lease(&RADIO).await,
        fault(&RADIO, Cause::DependencyDown(&BUS))
    );
}

#[chancery_sim::test]
async fn the_first_acquire_behind_a_stuck_dependency_takes_its_fault(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: deaf;
        node RADIO = OnDemand, deps: [BUS], task: serve;
    }
    started(sim, &GRAPH).await;
    BUS.request_restart();
    sim.settle().await;
    assert_eq!(try_lease(&RADIO).await, fault(&BUS, Cause::AckTimeout));
    assert_eq!(
        try_lease(&RADIO).await,
        fault(&RADIO, Cause::DependencyDown(&BUS))
    );
}

#[chancery_sim::test]
async fn acquire_says_that_a_stuck_dependent_holds_the_node(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node APP = Terminate, deps: [RADIO], task: deaf;
    }
    let outcome = started(sim, &GRAPH).await.try_restart(&RADIO).await;
    assert_eq!(outcome, fault(&APP, Cause::AckTimeout));
    assert_eq!(try_lease(&RADIO).await, fault(&RADIO, Cause::Held));
}

#[chancery_sim::test]
async fn acquire_on_a_failing_node_answers_once_its_run_is_gone(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: deaf, watchdog: 10ms, optional;
        node APP = Terminate, deps: [RADIO], task: slow_to_stop(50);
        node QUICK = Terminate, deps: [RADIO], task: slow_to_stop(30);
    }
    started(sim, &GRAPH).await;
    until(sim, 20).await;
    assert_eq!(try_lease(&RADIO).await, fault(&RADIO, Cause::MissedBeat));
    expect(&["40 -quick", "60 -app", "60 -radio"]);
}

/// Leases a node that does not need it, and then one that does.
async fn leases_while_starting(node: Node, other: Node, dependent: Node) {
    assert_eq!(try_lease(other).await, Ok(()));
    assert_eq!(
        try_lease(dependent).await,
        fault(node, Cause::CallerStarting)
    );
    ready_after(node, 0).await;
}

#[chancery_sim::test]
async fn a_starting_node_does_not_wait_for_a_lease_that_needs_it(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: leases_while_starting(&SLOW, &TOP), reports_ready;
        node SLOW = OnDemand, task: ready_after(20), reports_ready;
        node TOP = OnDemand, deps: [BASE], task: serve;
    }
    started(sim, &GRAPH).await;
    assert_eq!(beginnings(&BASE), [20]);
}

#[chancery_sim::test]
async fn a_starting_node_does_not_wait_for_a_lease_that_needs_it_through_another(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: leases_while_starting(&SLOW, &TOP), reports_ready;
        node SLOW = OnDemand, task: ready_after(20), reports_ready;
        node MIDDLE = OnDemand, deps: [BASE], task: serve;
        node TOP = OnDemand, deps: [MIDDLE], task: serve;
    }
    started(sim, &GRAPH).await;
    assert_eq!(beginnings(&BASE), [20]);
}

#[chancery_sim::test]
async fn a_starting_node_does_not_wait_for_a_lease_on_its_follower(sim: Sim) {
    supervisor_graph! {
        node TOP = OnDemand, after: [BASE], task: serve;
        node BASE = Terminate, task: leases_while_starting(&SLOW, &TOP), reports_ready;
        node SLOW = OnDemand, task: ready_after(20), reports_ready;
    }
    started(sim, &GRAPH).await;
    assert_eq!(beginnings(&BASE), [20]);
}

#[chancery_sim::test]
async fn a_starting_node_does_not_wait_for_the_start_of_its_follower(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: base, reports_ready;
        node TOP = OnDemand, after: [BASE], task: serve;
    }
    async fn base(node: Node) {
        // SAFETY: this runs in the node's own embassy task.
        let spawner = unsafe { embassy_executor::Spawner::for_current_executor() }.await;
        assert_eq!(
            Supervisor::new(&GRAPH).try_start_node(&TOP, spawner).await,
            fault(node, Cause::CallerStarting)
        );
        ready_after(node, 0).await;
    }
    started(sim, &GRAPH).await;
    assert_eq!(beginnings(&TOP), [0]);
}

#[chancery_sim::test]
async fn a_starting_node_waits_for_a_lease_on_top_of_a_follower_that_is_up(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: log, reports_ready, disabled;
        node BUS = Terminate, after: [LOG], task: serve;
        node FLASH = OnDemand, deps: [BUS], task: ready_after(20), reports_ready;
    }
    async fn log(node: Node) {
        assert_eq!(try_lease(&FLASH).await, Ok(()));
        ready_after(node, 0).await;
    }
    started(sim, &GRAPH).await;
    LOG.set_disabled(false);
    until(sim, 100).await;
    assert_eq!(beginnings(&LOG), [20]);
}

#[chancery_sim::test]
async fn a_leased_node_provides_a_handle_that_no_node_consumes(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: provider(&LINK, 20, &[]), provides: [LINK: shared usize];
    }
    started(sim, &GRAPH).await;
    let lease = RADIO.acquire().await.unwrap();
    assert_eq!((now_ms(), LINK.get()), (20, Some(0)));
    drop(lease);
    RADIO.wait_down().await;
    assert_eq!(LINK.get(), None);
}

#[chancery_sim::test]
async fn acquire_does_not_start_a_detached_node(sim: Sim) {
    supervisor_graph! { node RADIO = OnDemand, task: serve; }
    started(sim, &GRAPH).await;
    RADIO.set_detached(true);
    assert_eq!(try_lease(&RADIO).await, fault(&RADIO, Cause::Detached));
}

#[chancery_sim::test]
async fn acquire_takes_a_detached_node_that_is_starting_or_has_finished(sim: Sim) {
    supervisor_graph! {
        node SETUP = Terminate, task: run_once;
        node RADIO = Terminate, task: ready_after(50), reports_ready;
    }
    run(sim, &GRAPH);
    until(sim, 10).await;
    for node in [&SETUP, &RADIO] {
        node.set_detached(true);
        assert_eq!((try_lease(node).await, now_ms()), (Ok(()), 10));
    }
}
