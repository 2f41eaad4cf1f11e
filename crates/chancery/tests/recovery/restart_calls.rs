//! `restart` and `request_restart`.

use crate::support::*;

supervisor_graph! {
    node BASE = Terminate, task: serve;
    node NET = Terminate, deps: [BASE], task: provider(&LINK, 20, &[]), provides: [LINK];
    node APP = Terminate, task: consumer, resources: [LINK: shared usize];
}

const CYCLE: &[&str] = &["20 -app", "20 -net", "20 +net", "40 +app", "40 app got 1"];

#[chancery_sim::test]
async fn restart_cycles_the_node_and_its_dependents_but_not_its_dependencies(sim: Sim) {
    started(sim, &GRAPH).await.try_restart(&NET).await.unwrap();
    expect(CYCLE);
}

#[chancery_sim::test]
async fn a_restart_requested_from_an_interrupt_needs_no_driver_loop(sim: Sim) {
    started(sim, &GRAPH).await;
    sim.interrupt(|| NET.request_restart());
    until(sim, 1000).await;
    expect(CYCLE);
}

#[chancery_sim::test]
async fn a_burst_of_requests_under_a_driver_loop_is_one_restart(sim: Sim) {
    run(sim, &GRAPH);
    until(sim, 20).await;
    forget();
    sim.interrupt(|| (0..5).for_each(|_| NET.request_restart()));
    until(sim, 1000).await;
    expect(CYCLE);
}

#[chancery_sim::test]
async fn a_dropped_restart_still_completes(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    assert!(embassy_futures::poll_once(supervisor.restart(&NET)).is_pending());
    until(sim, 1000).await;
    expect(CYCLE);
}

#[chancery_sim::test]
async fn a_request_during_the_new_boot_is_not_lost(sim: Sim) {
    started(sim, &GRAPH).await;
    NET.request_restart();
    until(sim, 30).await;
    NET.request_restart();
    until(sim, 1000).await;
    assert_eq!(
        (beginnings(&NET), beginnings(&APP)),
        (vec![0, 20, 30], vec![20, 50])
    );
}

#[chancery_sim::test]
async fn a_restart_during_sleep_starts_nothing_and_is_not_remembered(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    supervisor.teardown().await;
    NET.request_restart();
    assert_eq!(
        supervisor.try_restart(&NET).await.unwrap_err().cause,
        Cause::Asleep
    );
    until(sim, 1000).await;
    supervisor.try_start(sim.spawner()).await.unwrap();
    until(sim, 2000).await;
    assert_eq!(beginnings(&NET), [0, 1000]);
}

#[chancery_sim::test]
async fn a_restart_does_not_enable_a_disabled_node(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    NET.set_disabled(true);
    assert_eq!(
        supervisor.try_restart(&NET).await.unwrap_err().cause,
        Cause::Disabled
    );
    until(sim, 1000).await;
    expect(&["20 -app", "20 -net"]);
}

#[chancery_sim::test]
async fn a_worker_can_restart_its_own_dependency(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node SENSOR = Terminate, deps: [BUS], task: sensor;
    }
    async fn sensor(node: Node) {
        let run = Run::begin(node);
        if run.index == 0 {
            Timer::after_millis(10).await;
            Supervisor::new(&GRAPH).restart(&BUS).await;
        }
        node.wait_shutdown().await;
    }
    started(sim, &GRAPH).await;
    until(sim, 5000).await;
    expect(&["10 -sensor", "10 -bus", "10 +bus", "10 +sensor"]);
}

#[chancery_sim::test]
async fn a_restart_revives_a_node_that_has_given_up(sim: Sim) {
    supervisor_graph! {
        node GPS = Terminate, task: fails_after(&[10]), optional;
    }
    started(sim, &GRAPH).await;
    until(sim, 100).await;
    GPS.request_restart();
    sim.settle().await;
    expect(&["10 -gps", "100 +gps"]);
}

#[chancery_sim::test]
async fn a_restart_pauses_and_resumes_a_pause_node(sim: Sim) {
    supervisor_graph! {
        node SENSOR = Pause, task: pausing;
    }
    started(sim, &GRAPH)
        .await
        .try_restart(&SENSOR)
        .await
        .unwrap();
    expect(&["0 |sensor", "0 >sensor"]);
}

#[chancery_sim::test]
async fn restarting_a_node_that_consumed_its_resource_has_it_rebuilt(sim: Sim) {
    supervisor_graph! {
        node CHIP = Terminate, task: provider(&DRIVER, 10, &[]), provides: [DRIVER];
        node RUNNER = Terminate, task: consumer, resources: [DRIVER: consume usize];
    }
    started(sim, &GRAPH)
        .await
        .try_restart(&RUNNER)
        .await
        .unwrap();
    expect(&[
        "10 -runner",
        "10 -chip",
        "10 +chip",
        "20 +runner",
        "20 runner got 1",
    ]);
}

#[chancery_sim::test]
async fn a_restart_cuts_a_backoff_short(sim: Sim) {
    supervisor_graph! {
        node GPS = Terminate, task: fails_after(&[10]), restart: on_failure, backoff: 1min..1min;
    }
    let supervisor = started(sim, &GRAPH).await;
    until(sim, 100).await;
    supervisor.try_restart(&GPS).await.unwrap();
    until(sim, 120_000).await;
    assert_eq!(beginnings(&GPS), [0, 100]);
}

#[chancery_sim::test]
async fn a_restart_does_not_start_a_node_that_nothing_needs(sim: Sim) {
    supervisor_graph! {
        node RADIO = OnDemand, task: serve;
    }
    started(sim, &GRAPH).await.restart(&RADIO).await;
    RADIO.request_restart();
    sim.settle().await;
    expect(&[]);
}

#[cfg(feature = "control")]
#[chancery_sim::test]
async fn restarts_work_under_a_driver_loop_of_the_applications_own(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    sim.spawn(async move {
        loop {
            supervisor
                .apply_control(chancery::wait_control().await, sim.spawner())
                .await;
        }
    });
    sim.interrupt(|| NET.request_restart());
    until(sim, 1000).await;
    expect(CYCLE);
}
