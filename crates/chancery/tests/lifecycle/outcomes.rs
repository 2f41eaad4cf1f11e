//! When a call on one node returns, and whom it blames.

use crate::support::*;

#[chancery_sim::test]
async fn start_node_waits_for_the_dependents_that_it_releases(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: serve, disabled;
        node SLOW = Terminate, task: ready_after(300), reports_ready, disabled;
        node TOP = Terminate, deps: [BASE, SLOW], task: ready_after(50), reports_ready;
    }
    let supervisor = started(sim, &GRAPH).await;
    SLOW.set_disabled(false);
    let outcome = supervisor.try_start_node(&BASE, sim.spawner()).await;
    assert_eq!((outcome, now_ms()), (Ok(()), 350));
}

#[chancery_sim::test]
async fn start_node_does_not_wait_for_a_dependent_that_stays_held(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: serve, disabled;
        node OFF = Terminate, task: serve, disabled;
        node TOP = Terminate, deps: [BASE, OFF], task: serve;
        node UNRELATED = Terminate, task: ready_after(300), reports_ready, disabled;
    }
    let supervisor = started(sim, &GRAPH).await;
    UNRELATED.set_disabled(false);
    let outcome = supervisor.try_start_node(&BASE, sim.spawner()).await;
    assert_eq!((outcome, now_ms()), (Ok(()), 0));
}

#[chancery_sim::test]
async fn start_node_names_the_dependency_that_failed(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: fails_at_once;
        node TOP = Terminate, deps: [BASE], task: serve;
    }
    let supervisor = Supervisor::new(&GRAPH);
    let outcome = supervisor.try_start_node(&TOP, sim.spawner()).await;
    assert_eq!(outcome, fault(&TOP, Cause::DependencyDown(&BASE)));
}

#[chancery_sim::test]
async fn start_node_reports_an_empty_slot_while_another_node_is_still_starting(sim: Sim) {
    supervisor_graph! {
        node SLOW = Terminate, task: ready_after(300), reports_ready, disabled;
        node APP = OnDemand, task: hold, resources: [PORT: shared u8];
    }
    let supervisor = started(sim, &GRAPH).await;
    SLOW.set_disabled(false);
    let outcome = supervisor.try_start_node(&APP, sim.spawner()).await;
    assert_eq!(outcome, fault(&APP, Cause::SlotEmpty("port")));
    assert_eq!(now_ms(), 100);
}

#[chancery_sim::test]
async fn start_node_says_that_a_running_node_is_not_ready(sim: Sim) {
    supervisor_graph! { node LINK = Terminate, task: ready_after(1), reports_ready; }
    let supervisor = started(sim, &GRAPH).await;
    LINK.clear_ready();
    sim.settle().await;
    let outcome = supervisor.try_start_node(&LINK, sim.spawner()).await;
    assert_eq!(outcome, fault(&LINK, Cause::NotReady));
}

#[chancery_sim::test]
async fn an_old_failure_is_no_fault_of_later_calls_that_do_not_retry_it(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: serve;
        node TOP = Terminate, deps: [BASE], task: fails_at_once;
    }
    let (supervisor, spawner) = (Supervisor::new(&GRAPH), sim.spawner());
    let outcome = supervisor.try_start(spawner).await;
    assert_eq!(outcome, fault(&TOP, Cause::Error(BROKEN)));
    assert_eq!(supervisor.try_start_node(&BASE, spawner).await, Ok(()));
    assert_eq!(supervisor.try_stop_node(&TOP).await, Ok(()));
}

#[chancery_sim::test]
async fn start_forgets_the_failure_of_a_node_that_is_now_held(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: serve;
        node TOP = Terminate, deps: [BASE], task: fails_at_once;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.try_start(sim.spawner()).await.unwrap_err();
    BASE.set_disabled(true);
    sim.settle().await;
    assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
    let held = (State::Stopped, Some(Reason::WaitingFor(&BASE)));
    assert_eq!(condition(&TOP), held);
}

#[chancery_sim::test]
async fn restart_returns_the_failure_of_a_dependent_that_does_not_come_back(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: serve;
        node TOP = Terminate, deps: [BASE], task: starts_only_once;
    }
    let outcome = started(sim, &GRAPH).await.try_restart(&BASE).await;
    assert_eq!(outcome, fault(&TOP, Cause::Error(BROKEN)));
}

#[chancery_sim::test]
async fn restart_leaves_a_node_that_nothing_needs_down_and_refuses_a_stopped_one(sim: Sim) {
    supervisor_graph! {
        node IDLE = OnDemand, task: serve;
        node APP = Terminate, task: serve;
    }
    let supervisor = started(sim, &GRAPH).await;
    assert_eq!(supervisor.try_restart(&IDLE).await, Ok(()));
    supervisor.stop_node(&APP).await;
    let outcome = supervisor.try_restart(&APP).await;
    assert_eq!(outcome, fault(&APP, Cause::Stopped));
    assert_eq!(journal(), ["-app"]);
}

#[chancery_sim::test]
async fn a_call_hears_at_once_that_it_is_overtaken(sim: Sim) {
    supervisor_graph! {
        node SLOW = Terminate, task: ready_after(300), reports_ready;
        node FLUSH = Terminate, task: slow_to_stop(500);
    }
    let supervisor = Supervisor::new(&GRAPH);
    let start = sim.spawn(supervisor.try_start(sim.spawner()));
    until(sim, 10).await;
    sim.spawn(supervisor.teardown());
    let cause: Cause = start.await.unwrap_err().cause;
    assert_eq!((cause, now_ms()), (Cause::Overtaken, 10));
}

#[chancery_sim::test]
async fn a_call_on_the_whole_graph_is_polled_to_begin_and_to_end(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, task: slow_to_stop(10);
        node MIDDLE = Terminate, deps: [BASE], task: slow_to_stop(10);
        node TOP = Terminate, deps: [MIDDLE], task: slow_to_stop(10);
    }
    let teardown = sim.spawn(started(sim, &GRAPH).await.teardown());
    until(sim, 30).await;
    assert_eq!((teardown.is_finished(), teardown.polls()), (true, 2));
}

#[chancery_sim::test]
async fn a_teardown_does_not_wait_for_an_empty_slot(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: hold, resources: [PORT: shared u8]; }
    let supervisor = Supervisor::new(&GRAPH);
    sim.spawn(supervisor.try_start(sim.spawner()));
    until(sim, 10).await;
    assert_eq!((supervisor.try_teardown().await, now_ms()), (Ok(()), 10));
    assert_eq!(APP.status().last_fault, None);
}

#[chancery_sim::test]
async fn a_starting_node_does_not_wait_for_a_start_that_needs_it(sim: Sim) {
    supervisor_graph! {
        node SLOW = OnDemand, task: ready_after(20), reports_ready;
        node BASE = Terminate, task: base, reports_ready;
        node TOP = OnDemand, deps: [BASE], task: serve;
    }
    async fn base(node: Node) {
        // SAFETY: the executor polls this task with its own waker.
        let spawner = unsafe { embassy_executor::Spawner::for_current_executor() }.await;
        let supervisor = Supervisor::new(&GRAPH);
        assert_eq!(supervisor.try_start_node(&SLOW, spawner).await, Ok(()));
        let outcome = supervisor.try_start_node(&TOP, spawner).await;
        assert_eq!(outcome, fault(node, Cause::CallerStarting));
        node.set_ready();
        node.wait_shutdown().await;
    }
    started(sim, &GRAPH).await;
    assert_eq!(beginnings(&TOP), [20]);
}

#[chancery_sim::test]
async fn a_teardown_says_that_start_node_has_overtaken_it(sim: Sim) {
    supervisor_graph! {
        node FLUSH = Terminate, task: slow_to_stop(50);
        node APP = Terminate, task: serve;
    }
    let supervisor = started(sim, &GRAPH).await;
    let teardown = sim.spawn(supervisor.try_teardown());
    until(sim, 10).await;
    supervisor.start_node(&APP, sim.spawner()).await.unwrap();
    assert_eq!(teardown.await.unwrap_err().cause, Cause::Overtaken);
}
