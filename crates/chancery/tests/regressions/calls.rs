use chancery::{
    Cause, ControlCommand, ControlOp, State, Supervisor, TaskNode, request_control,
    supervisor_graph,
};
use chancery_sim::Sim;
use embassy_futures::select::select;
use embassy_time::Timer;

use crate::support::{serve, stop_in_50_ms};

async fn fail_at_boot(node: &'static TaskNode) -> Result<(), u8> {
    if embassy_time::Instant::now().as_secs() == 0 {
        return Err(1);
    }
    node.wait_shutdown().await;
    Ok(())
}

#[chancery_sim::test]
async fn starting_a_run_once_node_on_an_on_demand_one_succeeds(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node SEND = Terminate, deps: [RADIO], task: send;
    }
    async fn send(_: &'static TaskNode) {}

    let result = Supervisor::new(&GRAPH)
        .try_start_node(&SEND, sim.spawner())
        .await;
    assert_eq!((result, SEND.status().state), (Ok(()), State::Finished));
}

#[chancery_sim::test]
async fn a_leased_node_that_is_down_during_a_sleep_says_why(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node APP = Terminate, deps: [RADIO], task: serve;
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    let _lease = RADIO.acquire().await.unwrap();
    supervisor.teardown().await;
    supervisor.start_node(&APP, sim.spawner()).await.unwrap();
    supervisor.stop_node(&APP).await;
    sim.settle().await;
    assert_eq!(RADIO.status().state, State::Stopped);
    assert_ne!(RADIO.status().reason, None);
}

#[chancery_sim::test]
async fn callers_on_two_cores_do_not_keep_waking_each_other(sim: Sim) {
    supervisor_graph! { node SLOW = Terminate, task: stop_slowly; }
    async fn stop_slowly(node: &'static TaskNode) {
        node.wait_shutdown().await;
        Timer::after_secs(1).await;
    }

    let supervisor = Supervisor::new(&GRAPH);
    for seed in 0..20 {
        sim.shuffle(seed);
        supervisor.start(sim.spawner()).await.unwrap();
        let before: u64 = sim.polls();
        for executor in [sim.tier(1), sim.core(), sim.core().tier(1), sim.nth_core(0)] {
            executor.spawn(supervisor.teardown());
            executor.spawn(supervisor.teardown());
        }
        sim.settle().await;
        let polls: u64 = sim.polls() - before;
        assert!(
            polls < 200,
            "eight callers took {polls} passes, with seed {seed}"
        );
        supervisor.teardown().await;
    }
}

#[chancery_sim::test]
async fn a_stop_is_not_held_up_by_a_follower_that_a_lingering_node_keeps(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve;
        node BUS = OnDemand, after: [LOG], task: serve;
        node RADIO = OnDemand, deps: [BUS], task: serve, linger: 30s;
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    drop(RADIO.acquire().await.unwrap());
    sim.settle().await;
    supervisor.try_stop_node(&LOG).await.unwrap();
    assert_eq!(LOG.status().state, State::Stopped);
    assert_eq!(RADIO.status().state, State::Running);
}

#[chancery_sim::test]
async fn start_node_wants_a_dependency_whether_or_not_it_is_up_already(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve;
        node BUS = Terminate, task: serve;
        node RADIO = OnDemand, deps: [BUS], task: serve;
        node APP = Terminate, deps: [BUS], task: serve;
        profile NIGHT = [LOG];
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.attach(sim.spawner());
    let mut states: Vec<State> = Vec::new();
    for is_leased in [false, true] {
        supervisor.enter(&NIGHT).await;
        let mut lease = None;
        if is_leased {
            lease = RADIO.acquire().await.ok();
        }
        sim.settle().await;
        supervisor.start_node(&APP, sim.spawner()).await.unwrap();
        drop(lease);
        supervisor.stop_node(&APP).await;
        sim.settle().await;
        states.push(BUS.status().state);
    }
    assert_eq!(states, [State::Running; 2]);
}

#[chancery_sim::test]
async fn a_worker_that_preempts_the_reconciler_may_await_its_own_restart(sim: Sim) {
    supervisor_graph! {
        executor TIER;
        node SELF_HEALING = Terminate, executor: TIER, task: restart_once;
    }
    async fn restart_once(node: &'static TaskNode) {
        if embassy_time::Instant::now().as_secs() == 0 {
            Timer::after_secs(1).await;
            Supervisor::new(&GRAPH).restart(node).await;
        }
        node.wait_shutdown().await;
    }

    TIER.set(sim.tier(1).spawner());
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    Timer::after_secs(10).await;
    assert!(SELF_HEALING.is_running());
    assert_eq!(SELF_HEALING.status().last_fault, None);
}

#[chancery_sim::test]
async fn a_teardown_under_a_waker_with_no_data_spares_no_node(sim: Sim) {
    supervisor_graph! { node POLLER = Terminate; }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    // As `embassy_futures::block_on` polls it. The node's task has never said which one it is.
    assert!(embassy_futures::poll_once(supervisor.teardown()).is_pending());
    sim.settle().await;
    assert!(POLLER.shutdown_requested());
}

#[chancery_sim::test]
#[should_panic(expected = "modem: did not come up in time")]
async fn starting_a_running_node_does_not_excuse_a_later_failure_to_start(sim: Sim) {
    supervisor_graph! {
        node MODEM = Terminate, task: serve, reports_ready, start_timeout: 1s;
        node BYSTANDER = Terminate, task: stop_in_50_ms;
    }

    let supervisor = Supervisor::new(&GRAPH);
    sim.spawn(async {
        Timer::after_millis(1).await;
        MODEM.set_ready();
    });
    supervisor.start(sim.spawner()).await.unwrap();
    BYSTANDER.request_restart();
    sim.settle().await;
    supervisor.start_node(&MODEM, sim.spawner()).await.unwrap();
    MODEM.request_restart();
    Timer::after_secs(2).await;
}

#[chancery_sim::test]
#[should_panic(expected = "app: did not come up in time")]
async fn a_call_during_a_back_off_does_not_excuse_a_later_failure_to_start(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node NET = Terminate, deps: [BUS], task: fail_at_boot, restart: on_failure, backoff: 1s..1s;
        node APP = Terminate, deps: [NET], task: serve, reports_ready, start_timeout: 1s;
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.start_node(&BUS, sim.spawner()).await.unwrap();
    Timer::after_secs(3).await;
}

#[chancery_sim::test]
async fn a_call_waits_for_a_retry_that_it_answers_for(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node NET = Terminate, deps: [BUS], task: serve, reports_ready, start_timeout: 2s,
            restart: on_failure, backoff: 1s..1s, max_restarts: 1;
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    Timer::after_secs(2).await;
    assert_eq!(NET.status().state, State::Starting);
    let result = supervisor.try_start_node(&BUS, sim.spawner()).await;
    assert_eq!(result.map_err(|fault| fault.node), Err(&NET));
}

#[chancery_sim::test]
async fn a_teardown_stops_a_starting_node_that_its_own_dependency_leases(sim: Sim) {
    supervisor_graph! {
        node HOLDER = Terminate, task: hold;
        node RADIO = OnDemand, deps: [HOLDER], task: boot_slowly, reports_ready;
    }
    async fn hold(node: &'static TaskNode) {
        Timer::after_millis(1).await;
        let _lease = node.until_shutdown(RADIO.acquire()).await;
        node.wait_shutdown().await;
    }
    async fn boot_slowly(node: &'static TaskNode) {
        Timer::after_secs(10).await;
        node.set_ready();
        node.wait_shutdown().await;
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    Timer::after_secs(1).await;
    assert!(RADIO.is_running());
    assert_eq!(supervisor.try_teardown().await, Ok(()));
    assert!(!HOLDER.is_running() && !RADIO.is_running());
    assert_eq!(embassy_time::Instant::now().as_secs(), 1);
}

#[chancery_sim::test]
async fn a_call_is_newer_than_a_request_while_any_run_is_left(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: serve; }

    sim.spawn(async move { Supervisor::new(&GRAPH).run(sim.spawner()).await });
    sim.settle().await;
    let supervisor = Supervisor::new(&GRAPH);
    select(supervisor.run(sim.spawner()), Timer::after_millis(1)).await;

    request_control(&APP, ControlOp::Deactivate);
    supervisor.start_node(&APP, sim.spawner()).await.unwrap();
    sim.settle().await;
    assert!(APP.is_running());
}

#[chancery_sim::test]
#[should_panic(expected = "upload")]
async fn a_call_that_left_a_dependent_held_does_not_excuse_its_failure_to_start(sim: Sim) {
    supervisor_graph! {
        node RADIO = Terminate, task: serve;
        node UPLOAD = Terminate, deps: [RADIO], task: upload, disabled;
        node BYSTANDER = Terminate, task: stop_in_50_ms;
    }
    async fn upload(_: &'static TaskNode) -> Result<(), u8> {
        Err(1)
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    BYSTANDER.request_restart();
    supervisor.restart(&RADIO).await;
    Timer::after_secs(1).await;
    UPLOAD.set_disabled(false);
    sim.settle().await;
}

#[chancery_sim::test]
async fn an_activation_in_a_sleep_leaves_a_needed_node_running_until_wake(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
        node BEACON = OnDemand, deps: [RADIO], task: serve;
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start_node(&BEACON, sim.spawner()).await.unwrap();
    let command = ControlCommand {
        node: &RADIO,
        op: ControlOp::Activate,
    };
    supervisor
        .try_apply_control(command, sim.spawner())
        .await
        .unwrap();
    sim.settle().await;
    assert!(RADIO.is_running() && BEACON.is_running());

    supervisor.stop_node(&BEACON).await;
    sim.settle().await;
    assert!(!RADIO.is_running());
    supervisor.teardown().await;
    supervisor.start(sim.spawner()).await.unwrap();
    assert!(RADIO.is_running());
}

#[chancery_sim::test]
async fn a_failure_to_start_does_not_hide_a_stuck_node(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node RADIO = OnDemand, deps: [BUS], task: radio;
        node DISPLAY = Terminate, deps: [BUS], task: display;
        profile UPLOAD = [RADIO];
    }
    async fn radio(_: &'static TaskNode) -> Result<(), u8> {
        Err(1)
    }
    async fn display(_: &'static TaskNode) {
        core::future::pending::<()>().await;
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    let fault = supervisor.try_enter(&UPLOAD).await.unwrap_err();
    assert_eq!((fault.node, fault.cause), (&DISPLAY, Cause::AckTimeout));
}

#[chancery_sim::test]
#[should_panic(expected = "app: did not come up in time")]
async fn no_call_answers_for_a_start_after_a_back_off_while_others_move(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fail_at_boot, restart: on_failure, backoff: 1s..1s;
        node APP = Terminate, deps: [NET], task: serve, reports_ready, start_timeout: 1s;
        node BYSTANDER = Terminate, task: serve, reports_ready;
    }

    let _ = Supervisor::new(&GRAPH).start(sim.spawner()).await;
}

#[chancery_sim::test]
async fn of_two_failures_to_start_a_call_returns_the_earlier_nodes(sim: Sim) {
    supervisor_graph! {
        node FIRST = Terminate, task: serve, reports_ready;
        node SECOND = Terminate, task: serve, reports_ready;
    }

    let (supervisor, spawner) = (Supervisor::new(&GRAPH), sim.spawner());
    assert_eq!(
        supervisor.try_start(spawner).await.unwrap_err().node,
        &FIRST
    );
}

#[chancery_sim::test]
async fn a_profile_does_not_wait_for_what_only_a_lease_needs(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve;
        node BUS = Terminate, task: serve, reports_ready;
        node RADIO = OnDemand, deps: [BUS], task: serve;
        profile NIGHT = [LOG];
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.attach(sim.spawner());
    supervisor.enter(&NIGHT).await;
    sim.spawn(RADIO.acquire());
    sim.settle().await;
    supervisor.try_enter(&NIGHT).await.unwrap();
    assert_eq!(BUS.status().state, State::Starting);
}

#[chancery_sim::test]
async fn a_waiting_lease_still_answers_for_its_node_after_a_start_has_returned(sim: Sim) {
    supervisor_graph! { node RADIO = OnDemand, task: serve, reports_ready; }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    let lease = sim.spawn(RADIO.acquire());
    sim.settle().await;
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(lease.await.unwrap_err().cause, Cause::StartTimeout);
}
