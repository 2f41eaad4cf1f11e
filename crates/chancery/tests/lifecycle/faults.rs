//! A failure always reaches someone, with the node and the cause.

use chancery::Event;
use embassy_futures::poll_once;

use crate::support::*;

fn reboot(fault: Fault) -> ! {
    panic!("reboot at {} ms for {fault}", now_ms());
}

fn record(event: Event) {
    note(event.to_string());
}

async fn fail_at_once(_: &'static TaskNode) -> Result<(), u8> {
    Err(3)
}

mod stuck {
    use super::*;

    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node WEDGED = Terminate, deps: [BUS], task: slow_to_stop(5000);
        node LOG = Terminate, task: serve;
        node APP = Terminate, deps: [BUS, LOG], task: slow_to_stop(10);
    }

    async fn started(sim: Sim) -> Supervisor<4> {
        let supervisor = Supervisor::new(&GRAPH);
        supervisor.start(sim.spawner()).await.unwrap();
        journal();
        supervisor
    }

    #[chancery_sim::test]
    async fn it_keeps_its_dependencies_up_while_other_branches_stop(sim: Sim) {
        let result = started(sim).await.try_teardown().await;
        assert_eq!(result, fault(&WEDGED, Cause::AckTimeout));
        assert_eq!(now_ms(), 2000);
        assert_eq!(journal(), ["-app", "-log"]);
        assert_eq!(WEDGED.status().state, State::Stuck);
        assert!(BUS.is_running() && WEDGED.is_running());
    }

    #[chancery_sim::test]
    async fn the_teardown_goes_on_when_it_ends_after_all(sim: Sim) {
        started(sim).await.try_teardown().await.unwrap_err();
        journal();
        sim.advance(millis(3000)).await;
        assert_eq!(journal(), ["-wedged", "-bus"]);
        assert_idle(sim).await;
    }

    #[chancery_sim::test]
    async fn a_start_reports_it_and_never_doubles_it(sim: Sim) {
        let supervisor = started(sim).await;
        let stuck = fault(&WEDGED, Cause::AckTimeout);
        assert_eq!(supervisor.try_stop_node(&WEDGED).await, stuck);
        assert_eq!(supervisor.try_start(sim.spawner()).await, stuck);
        assert_eq!(journal(), NOTHING);
        sim.advance(millis(3000)).await;
        assert_eq!(journal(), ["-wedged", "+wedged"]);
    }

    #[chancery_sim::test]
    async fn a_stop_of_its_dependency_names_it(sim: Sim) {
        let result = started(sim).await.try_stop_node(&BUS).await;
        assert_eq!(result, fault(&WEDGED, Cause::AckTimeout));
    }

    #[chancery_sim::test]
    #[should_panic(expected = "wedged: did not stop in time")]
    async fn a_plain_teardown_panics_with_its_name(sim: Sim) {
        started(sim).await.teardown().await;
    }

    #[chancery_sim::test]
    #[should_panic(expected = "wedged: did not stop in time")]
    async fn a_plain_stop_node_panics_with_its_name(sim: Sim) {
        started(sim).await.stop_node(&WEDGED).await;
    }

    #[chancery_sim::test]
    #[should_panic(expected = "wedged: did not stop in time")]
    async fn it_is_fatal_when_the_call_was_dropped(sim: Sim) {
        let _ = poll_once(started(sim).await.try_teardown());
        sim.advance(millis(2000)).await;
    }

    #[chancery_sim::test]
    #[should_panic(expected = "wedged: did not stop in time")]
    async fn it_is_fatal_when_no_call_asked_for_the_stop(sim: Sim) {
        started(sim).await;
        WEDGED.set_disabled(true);
        sim.advance(millis(2000)).await;
    }
}

#[chancery_sim::test]
#[should_panic(expected = "reboot at 2000 ms for app: did not stop in time")]
async fn on_fatal_replaces_the_panic(sim: Sim) {
    supervisor_graph! {
        on_fatal: reboot;
        node APP = Terminate, task: deaf;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
}

#[chancery_sim::test]
#[should_panic(expected = r#"app: returned error 7 after ["+app", "+user", "-app", "-user"]"#)]
async fn an_error_with_no_policy_is_fatal_once_dependents_have_stopped(sim: Sim) {
    supervisor_graph! {
        on_fatal: |fault| panic!("{fault} after {:?}", journal());
        node APP = Terminate, task: always_fails_after(10);
        node USER = Terminate, deps: [APP], task: slow_to_stop(5);
    }
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    sim.advance(millis(20)).await;
}

#[chancery_sim::test]
async fn kill_drops_a_deaf_worker_records_it_and_goes_on(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node APP = Terminate, deps: [BUS], task: deaf, kill;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(journal(), ["+bus", "+app", "-app", "-bus"]);
    assert_eq!(APP.status().last_fault, Some(Cause::AckTimeout));
    assert_eq!(now_ms(), 2000);
}

mod failed_start {
    use super::*;

    supervisor_graph! {
        on_fatal: reboot;
        node BUS = Terminate, task: serve;
        node NET = Terminate, deps: [BUS], task: fail_at_once;
        node APP = Terminate, deps: [NET], task: serve;
    }

    #[chancery_sim::test]
    async fn it_is_returned_by_the_call_and_nothing_is_rolled_back(sim: Sim) {
        let supervisor = Supervisor::new(&GRAPH);
        let failure = fault(&NET, Cause::Error(3));
        assert_eq!(supervisor.try_start(sim.spawner()).await, failure);
        let respawned = supervisor.try_respawn_terminate(sim.spawner()).await;
        assert_eq!(respawned, failure);
        assert!(supervisor.respawn_terminate(sim.spawner()).await.is_err());
        assert_idle(sim).await;
        assert_eq!(journal(), ["+bus"]);
    }

    #[chancery_sim::test]
    async fn start_node_of_a_dependent_names_the_dependency(sim: Sim) {
        let supervisor = Supervisor::new(&GRAPH);
        let result = supervisor.try_start_node(&APP, sim.spawner()).await;
        let blamed = [
            fault(&NET, Cause::Error(3)),
            fault(&APP, Cause::DependencyDown(&NET)),
        ];
        assert!(blamed.contains(&result), "{result:?}");
        assert!(supervisor.start_node(&APP, sim.spawner()).await.is_err());
    }

    #[chancery_sim::test]
    async fn it_is_only_recorded_for_a_call_that_was_dropped(sim: Sim) {
        let _ = poll_once(Supervisor::new(&GRAPH).start(sim.spawner()));
        assert_idle(sim).await;
        assert_eq!(NET.status().last_fault, Some(Cause::Error(3)));
    }

    #[chancery_sim::test]
    #[should_panic(expected = "reboot at 0 ms for net: returned error 3")]
    async fn it_is_fatal_in_run(sim: Sim) {
        Supervisor::new(&GRAPH).run(sim.spawner()).await;
    }
}

#[chancery_sim::test]
async fn an_optional_node_that_cannot_start_does_not_fail_the_start(sim: Sim) {
    supervisor_graph! {
        node SENSOR = Terminate, task: fail_at_once, optional;
        node APP = Terminate, after: [SENSOR], task: serve;
    }
    let result = Supervisor::new(&GRAPH).try_start(sim.spawner()).await;
    assert_eq!((result, SENSOR.status().state), (Ok(()), State::Failed));
    assert_eq!(journal(), ["+app"]);
}

#[chancery_sim::test]
async fn on_event_hears_every_transition_in_order(sim: Sim) {
    supervisor_graph! {
        on_event: record;
        node A = Terminate, task: quiet;
        node B = Terminate, deps: [A], task: quiet;
    }
    async fn quiet(node: &'static TaskNode) {
        node.wait_shutdown().await;
    }
    let supervisor = Supervisor::new(&GRAPH);
    for _ in 0..2 {
        supervisor.start(sim.spawner()).await.unwrap();
        let up = ["a: starting", "a: running", "b: starting", "b: running"];
        assert_eq!(journal(), up);
        supervisor.teardown().await;
        let down = ["b: stopping", "b: stopped", "a: stopping", "a: stopped"];
        assert_eq!(journal(), down);
    }
}

#[chancery_sim::test]
async fn on_event_hears_a_fault_once_and_may_act_on_it(sim: Sim) {
    supervisor_graph! {
        on_event: |event| if let Some(cause) = event.fault {
            note(format!("{} {cause:?}", event.node.name));
            SPARE.set_disabled(false);
        };
        node MAIN = Terminate, task: always_fails_after(10), optional;
        node SPARE = Terminate, task: serve, disabled;
    }
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    sim.advance(millis(10)).await;
    assert_eq!(journal(), ["+main", "-main", "main Error(7)", "+spare"]);
}
