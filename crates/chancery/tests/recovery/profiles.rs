//! `profile` and `enter`.

use crate::support::*;

supervisor_graph! {
    node BUS = Terminate, task: serve;
    node SENSOR = Terminate, deps: [BUS], task: serve;
    node SCREEN = Pause, deps: [BUS], task: pausing;
    node RADIO = OnDemand, task: serve;

    profile NIGHT = [SENSOR];
    profile UPLOAD = [RADIO];
}

fn running() -> Vec<&'static str> {
    GRAPH
        .iter()
        .filter(|node| node.is_running())
        .map(|node| node.name)
        .collect()
}

#[chancery_sim::test]
async fn entering_a_profile_touches_only_the_difference_and_start_undoes_it(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    supervisor.try_enter(&NIGHT).await.unwrap();
    supervisor.try_enter(&NIGHT).await.unwrap();
    expect(&["0 |screen"]);
    expect_status(&SCREEN, "paused (not needed)");
    assert_idle(sim).await;
    supervisor.try_start(sim.spawner()).await.unwrap();
    expect(&["3600000 >screen"]);
}

#[chancery_sim::test]
async fn an_on_demand_node_runs_only_while_its_profile_does(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    supervisor.enter(&UPLOAD).await;
    assert_eq!(running(), ["radio"]);
    supervisor.enter(&NIGHT).await;
    assert_eq!(running(), ["bus", "sensor"]);
    supervisor.enter(&UPLOAD).await;
    supervisor.try_start(sim.spawner()).await.unwrap();
    assert_eq!(running(), ["bus", "sensor", "screen"]);
}

#[chancery_sim::test]
async fn a_device_can_boot_and_wake_straight_into_a_profile(sim: Sim) {
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.attach(sim.spawner());
    supervisor.enter(&NIGHT).await;
    supervisor.teardown().await;
    supervisor.enter(&UPLOAD).await;
    expect(&["0 +bus", "0 +sensor", "0 -sensor", "0 -bus", "0 +radio"]);
}

#[chancery_sim::test]
async fn a_profile_leaves_a_disabled_node_down(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    RADIO.set_disabled(true);
    supervisor.try_enter(&UPLOAD).await.unwrap();
    assert_eq!(running(), [""; 0]);
}

#[chancery_sim::test]
async fn leases_work_within_a_profile_and_across_a_change(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    let lease = RADIO.acquire().await.unwrap();
    supervisor.enter(&NIGHT).await;
    assert!(RADIO.is_running());
    drop(lease);
    RADIO.wait_down().await;
    let _lease = RADIO.acquire().await.unwrap();
    assert_eq!(running(), ["bus", "sensor", "radio"]);
}

#[chancery_sim::test]
async fn the_newer_of_two_profiles_wins_and_the_older_call_says_so(sim: Sim) {
    let supervisor = started(sim, &GRAPH).await;
    let older = sim.tier(1).spawn(supervisor.try_enter(&UPLOAD));
    supervisor.try_enter(&NIGHT).await.unwrap();
    assert_eq!(older.await.unwrap_err().cause, Cause::Overtaken);
    assert_eq!(running(), ["bus", "sensor"]);
}

#[chancery_sim::test]
async fn a_profile_ends_the_restarts_of_a_node_that_it_leaves_out(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: fails_at_once, restart: on_failure;
        node LOG = Terminate, task: serve;
        profile QUIET = [LOG];
    }
    started(sim, &GRAPH).await.enter(&QUIET).await;
    assert_idle(sim).await;
    expect(&[]);
}

#[chancery_sim::test]
async fn a_profile_includes_the_providers_of_its_nodes_but_not_what_they_are_after(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve;
        node NET = Terminate, task: provider(&LINK, 0, &[]), provides: [LINK];
        node APP = Terminate, after: [LOG], task: consumer, resources: [LINK: shared usize];
        profile LEAN = [APP];
    }
    started(sim, &GRAPH).await.enter(&LEAN).await;
    expect(&["0 -log"]);
}

#[chancery_sim::test]
async fn a_worker_can_enter_a_profile_that_leaves_it_out(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve;
        node MENU = Terminate, task: menu;
        profile QUIET = [LOG];
    }
    async fn menu(node: Node) {
        let _run = Run::begin(node);
        Timer::after_millis(10).await;
        Supervisor::new(&GRAPH).enter(&QUIET).await;
    }
    started(sim, &GRAPH).await;
    until(sim, 5000).await;
    expect(&["10 -menu"]);
    expect_status(&MENU, "stopped (not needed)");
}

#[chancery_sim::test]
async fn a_profile_is_current_from_its_entry_until_the_next_call_on_the_whole_graph(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve;
        profile DAY = [LOG];
        profile NIGHT = [LOG];
    }
    let current = || (DAY.is_current(), NIGHT.is_current());
    let outcome = Supervisor::new(&GRAPH).try_enter(&NIGHT).await;
    assert_eq!(
        (outcome, current()),
        (fault(&LOG, Cause::Asleep), (false, false))
    );
    started(sim, &GRAPH).await.enter(&NIGHT).await;
    assert_eq!(current(), (false, true));
    started(sim, &GRAPH).await;
    assert_eq!(current(), (false, false));
}
