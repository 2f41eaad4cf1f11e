//! Acknowledgements that come early, late or twice, and the waits that follow them.

use embassy_futures::poll_once;

use crate::support::*;

#[chancery_sim::test]
async fn a_stopped_node_still_knows_of_its_stop_and_ignores_a_stray_acknowledgement(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: serve; }
    started(sim, &GRAPH).await.teardown().await;
    APP.ack_dropped();
    assert_eq!((APP.is_running(), APP.shutdown_requested()), (false, true));
}

#[chancery_sim::test]
async fn wait_resume_completes_only_for_a_node_that_is_to_run(sim: Sim) {
    supervisor_graph! { node APP = Pause, task: slow_to_pause; }
    async fn slow_to_pause(node: Node) {
        node.wait_shutdown().await;
        Timer::after_millis(50).await;
        node.ack_dropped();
        node.wait_resume().await;
    }
    let is_resumed = || poll_once(APP.wait_resume()).is_ready();
    let supervisor = started(sim, &GRAPH).await;
    assert!(is_resumed());
    sim.spawn(supervisor.teardown());
    until(sim, 10).await;
    assert!(!is_resumed());
    until(sim, 60).await;
    assert!(!is_resumed());
}

#[chancery_sim::test]
async fn a_worker_that_parks_long_after_its_acknowledgement_is_still_resumed(sim: Sim) {
    supervisor_graph! { node APP = Pause, task: slow_to_park; }
    async fn slow_to_park(node: Node) {
        node.wait_shutdown().await;
        node.ack_dropped();
        Timer::after_secs(5).await;
        node.wait_resume().await;
        serve(node).await;
    }
    let supervisor = started(sim, &GRAPH).await;
    supervisor.teardown().await;
    assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
    expect(&["5000 +app"]);
}

#[chancery_sim::test]
async fn a_paused_worker_that_returns_is_stopped(sim: Sim) {
    supervisor_graph! { node APP = Pause, task: quits_late; }
    async fn quits_late(node: Node) {
        node.wait_shutdown().await;
        node.ack_dropped();
        Timer::after_millis(50).await;
    }
    started(sim, &GRAPH).await.teardown().await;
    assert_eq!(APP.status().state, State::Paused);
    until(sim, 50).await;
    assert_eq!(APP.status().state, State::Stopped);
}

#[chancery_sim::test]
async fn a_pause_worker_that_has_bowed_out_is_paused_by_a_teardown(sim: Sim) {
    supervisor_graph! { node APP = Pause, task: bows_out(500); }
    started(sim, &GRAPH).await.teardown().await;
    assert_eq!(APP.status().state, State::Paused);
}

#[chancery_sim::test]
async fn a_node_that_has_bowed_out_runs_again_for_a_dependent_after_another_start(sim: Sim) {
    supervisor_graph! {
        node SETUP = Terminate, task: bows_out(0);
        node TOP = Terminate, deps: [SETUP], task: serve, disabled;
    }
    started(sim, &GRAPH).await;
    until(sim, 10).await;
    let supervisor = started(sim, &GRAPH).await;
    supervisor.start_node(&TOP, sim.spawner()).await.unwrap();
    assert_eq!(beginnings(&SETUP), [0, 10]);
}

#[chancery_sim::test]
async fn a_spawned_pause_task_that_returned_is_replaced_at_its_ack_timeout(sim: Sim) {
    supervisor_graph! { node APP = Pause, spawn: quits, ack_timeout: 300ms; }
    #[embassy_executor::task]
    async fn quits(node: Node) {
        serve(node).await;
        node.ack_dropped();
    }
    started(sim, &GRAPH).await.teardown().await;
    started(sim, &GRAPH).await;
    assert_eq!(beginnings(&APP), [0, 300]);
}

#[chancery_sim::test]
async fn a_spawned_pause_task_that_bowed_out_is_replaced_at_once(sim: Sim) {
    supervisor_graph! { node APP = Pause, spawn: leaves; }
    #[embassy_executor::task]
    async fn leaves(node: Node) {
        run_once(node).await;
        node.ack_dropped();
    }
    started(sim, &GRAPH).await.teardown().await;
    started(sim, &GRAPH).await;
    assert_eq!(beginnings(&APP), [0, 0]);
}

#[chancery_sim::test]
async fn a_spawned_task_has_its_whole_start_timeout(sim: Sim) {
    supervisor_graph! { node APP = Terminate, spawn: never_ready, reports_ready; }
    #[embassy_executor::task]
    async fn never_ready(node: Node) {
        serve(node).await;
        node.ack_dropped();
    }
    let outcome = Supervisor::new(&GRAPH).try_start(sim.spawner()).await;
    assert_eq!(
        (outcome, now_ms()),
        (fault(&APP, Cause::StartTimeout), 30_000)
    );
}

#[chancery_sim::test]
async fn a_task_whose_storage_stayed_busy_starts_once_it_is_free(sim: Sim) {
    supervisor_graph! { node APP = Terminate, spawn: dawdles; }
    #[embassy_executor::task]
    async fn dawdles(node: Node) {
        node.wait_shutdown().await;
        node.ack_dropped();
        Timer::after_secs(3).await;
    }
    let supervisor = started(sim, &GRAPH).await;
    assert_eq!(
        supervisor.try_restart(&APP).await,
        fault(&APP, Cause::StorageBusy)
    );
    until(sim, 4000).await;
    assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
    assert!(APP.is_running());
}

#[chancery_sim::test]
async fn busy_storage_gets_one_more_pass_even_with_no_ack_timeout(sim: Sim) {
    supervisor_graph! { node APP = Terminate, spawn: dawdles, ack_timeout: 0; }
    #[embassy_executor::task]
    async fn dawdles(node: Node) {
        node.until_shutdown(embassy_futures::yield_now()).await;
    }
    sim.spawner().spawn(dawdles(&APP).unwrap());
    let supervisor = Supervisor::new(&GRAPH);
    assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
}

#[chancery_sim::test]
async fn an_applications_task_that_ended_before_its_turn_has_finished(sim: Sim) {
    supervisor_graph! { node OWN = Terminate; }
    OWN.ack_dropped();
    started(sim, &GRAPH).await;
    assert_eq!(OWN.status().state, State::Finished);
}

#[chancery_sim::test]
async fn an_applications_next_task_does_not_hear_the_last_ones_stop(sim: Sim) {
    supervisor_graph! { node OWN = Terminate; }
    sim.spawn(async {
        OWN.wait_shutdown().await;
        OWN.ack_dropped();
    });
    started(sim, &GRAPH).await.teardown().await;
    assert!(!OWN.shutdown_requested());
}

#[chancery_sim::test]
async fn an_applications_task_is_known_by_its_wait_and_spared_by_its_own_teardown(sim: Sim) {
    supervisor_graph! { node OWN = Terminate; }
    let supervisor = started(sim, &GRAPH).await;
    OWN.until_shutdown(Timer::after_millis(1)).await;
    assert_eq!(supervisor.try_teardown().await, Ok(()));
    assert!(OWN.is_running());
}

#[chancery_sim::test]
async fn a_ready_worker_that_is_stopped_while_it_resumes_keeps_its_run(sim: Sim) {
    supervisor_graph! {
        executor FAR;
        node APP = Pause, executor: FAR, task: slow_to_resume, reports_ready;
    }
    async fn slow_to_resume(node: Node) {
        node.set_ready();
        loop {
            node.wait_shutdown().await;
            node.ack_dropped();
            node.wait_resume().await;
            chancery_sim::burn(millis(50));
            Timer::after_millis(50).await;
        }
    }
    FAR.set(sim.core().spawner());
    let supervisor = started(sim, &GRAPH).await;
    supervisor.teardown().await;
    sim.spawn(supervisor.start(sim.spawner()));
    Timer::after_millis(10).await;
    supervisor.teardown().await;
    assert_eq!(APP.status().state, State::Paused);
}

#[chancery_sim::test]
async fn a_spawned_task_on_another_executor_is_up_after_its_first_poll(sim: Sim) {
    supervisor_graph! {
        executor LOW;
        node BASE = Terminate, executor: LOW, spawn: base;
        node TOP = Terminate, deps: [BASE], task: serve;
    }
    #[embassy_executor::task]
    async fn base(node: Node) {
        deaf(node).await;
    }
    LOW.set(sim.spawner().make_send());
    let outcome = Supervisor::new(&GRAPH).try_start(sim.tier(1).local_spawner());
    assert_eq!(outcome.await, Ok(()));
    expect(&["0 +base", "0 +top"]);
}
