//! Nodes that order passes through: detached, spared by their own teardown, or finished.

use chancery_sim::burn;

use crate::support::*;

#[chancery_sim::test]
async fn a_dependency_outlives_a_dependent_beyond_a_finished_node(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: serve;
        node SETUP = Terminate, deps: [BASE], task: run_once;
        node TOP = Terminate, deps: [SETUP], task: slow_to_stop(50);
    }
    started(sim, &GRAPH).await.stop_node(&BASE).await;
    expect(&["50 -top", "50 -base"]);
}

#[chancery_sim::test]
async fn stop_node_succeeds_under_a_detached_dependent(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: serve;
        node TOP = Terminate, deps: [BASE], task: serve;
    }
    let supervisor = started(sim, &GRAPH).await;
    TOP.set_detached(true);
    sim.settle().await;
    assert_eq!(supervisor.try_stop_node(&BASE).await, Ok(()));
    assert_eq!(journal(), ["-base"]);
}

#[chancery_sim::test]
async fn a_detached_node_that_has_finished_stays_finished_through_a_sleep(sim: Sim) {
    supervisor_graph! { node SETUP = Terminate, task: run_once; }
    let supervisor = started(sim, &GRAPH).await;
    SETUP.set_detached(true);
    supervisor.teardown().await;
    started(sim, &GRAPH).await;
    assert_eq!(SETUP.status().state, State::Finished);
}

#[chancery_sim::test]
async fn a_detached_node_keeps_its_on_demand_dependency_up(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node APP = Terminate, deps: [RADIO], task: serve;
    }
    started(sim, &GRAPH).await;
    APP.set_detached(true);
    assert_idle(sim).await;
    assert_eq!(journal(), NOTHING);
}

mod spared {
    use super::*;

    supervisor_graph! {
        node BASE = Terminate, task: ready_after(100), reports_ready;
        node POWER = Terminate, deps: [BASE], task: power, restart: on_failure, backoff: 1ms..1s,
            optional;
    }

    /// Its first run tears the graph down, 10 ms after it begins.
    async fn power(node: Node) -> Result<(), u8> {
        let run = Run::begin(node);
        if run.index == 0 {
            Timer::after_millis(10).await;
            Supervisor::new(&GRAPH).teardown().await;
        }
        run.live(&[]).await
    }

    async fn asleep(sim: Sim) -> Supervisor<2> {
        let supervisor = started(sim, &GRAPH).await;
        until(sim, 200).await;
        expect(&["110 -base"]);
        supervisor
    }

    #[chancery_sim::test]
    async fn it_is_spared_until_the_next_bring_up_and_no_longer(sim: Sim) {
        let supervisor = asleep(sim).await;
        supervisor.teardown().await;
        assert!(POWER.is_running());
        started(sim, &GRAPH).await;
        supervisor.stop_node(&BASE).await;
        assert_eq!(journal(), ["-power", "-base"]);
    }

    #[chancery_sim::test]
    async fn an_optional_one_that_fails_in_the_sleep_runs_again_at_wake(sim: Sim) {
        asleep(sim).await;
        sim.fail(&POWER);
        sim.settle().await;
        assert_eq!(condition(&POWER), (State::Stopped, Some(Reason::Asleep)));
        assert_idle(sim).await;
        started(sim, &GRAPH).await;
        assert!(POWER.is_running());
    }

    #[chancery_sim::test]
    async fn one_that_fails_during_the_wake_waits_for_its_dependency(sim: Sim) {
        let supervisor = asleep(sim).await;
        sim.spawn(supervisor.start(sim.spawner()));
        until(sim, 250).await;
        sim.fail(&POWER);
        sim.settle().await;
        let held = (State::Stopped, Some(Reason::WaitingFor(&BASE)));
        until(sim, 260).await;
        assert_eq!(condition(&POWER), held);
        until(sim, 400).await;
        assert_eq!(beginnings(&POWER), [100, 300]);
    }
}

#[chancery_sim::test]
async fn a_consumer_whose_provider_was_cycled_while_it_was_detached_runs_afresh(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: provider(&STACK, 0, &[]), provides: [STACK];
        node APP = Terminate, task: consumer, resources: [STACK: shared usize];
    }
    let supervisor = started(sim, &GRAPH).await;
    APP.set_detached(true);
    supervisor.restart(&NET).await;
    assert_eq!(journal(), ["-net", "+net"]);
    APP.set_detached(false);
    sim.settle().await;
    assert_eq!(journal(), ["-app", "+app", "app got 1"]);
}

#[chancery_sim::test]
async fn a_consumer_detached_before_it_began_does_not_rejoin_with_the_old_value(sim: Sim) {
    supervisor_graph! {
        executor NEAR;
        executor FAR;
        node NET = Terminate, executor: NEAR, task: provider(&STACK, 0, &[]), provides: [STACK];
        node APP = Terminate, executor: FAR, task: consumer, resources: [STACK: shared usize],
            disabled;
    }
    let (near, far) = (sim.nth_core(1), sim.nth_core(2));
    NEAR.set(near.spawner());
    FAR.set(far.spawner());
    let supervisor = started(sim, &GRAPH).await;
    far.spawn(async { burn(millis(50)) });
    Timer::after_millis(10).await;
    APP.set_disabled(false);
    Timer::after_millis(10).await;
    APP.set_detached(true);
    // The consumer begins after the provider has ended, and before the slot is emptied.
    near.spawn(async {
        while NET.is_running() {
            embassy_futures::yield_now().await;
        }
        burn(millis(50));
    });
    supervisor.restart(&NET).await;
    assert_eq!(journal(), ["-net", "+app", "app got 0", "+net"]);
    APP.set_detached(false);
    sim.settle().await;
    assert_eq!(journal(), ["-app", "+app", "app got 1"]);
}
