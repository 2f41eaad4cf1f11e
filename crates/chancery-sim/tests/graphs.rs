//! Tampering with a graph that declares nothing for the kit, and reading what happened.

use std::process::{Command, Output};

use chancery::State::{BackingOff, Running, Starting, Stopped, Stopping, Stuck};
use chancery::{Cause, Supervisor, TaskNode, supervisor_graph};
use chancery_sim::{INJECTED_ERROR, Sim, explore};
use embassy_time::{Duration, Timer};

supervisor_graph! {
    executor OTHER_CORE;
    node NET = Terminate, executor: OTHER_CORE, task: beat, watchdog: 3s, restart: on_failure;
    node APP = Terminate, deps: [NET], task: beat;
    node OWN = Terminate, disabled;
}

static SUPERVISOR: Supervisor<3> = Supervisor::new(&GRAPH);

async fn beat(node: &'static TaskNode) {
    while node.until_shutdown(Timer::after_secs(1)).await.is_some() {
        node.beat();
    }
    // Long enough for a wrong order to show.
    if node == &APP {
        Timer::after_millis(10).await;
    }
}

async fn start(sim: Sim) {
    OTHER_CORE.set(sim.core().spawner());
    SUPERVISOR.start(sim.spawner()).await.unwrap();
}

#[chancery_sim::test]
async fn a_failure_strikes_one_run(sim: Sim) {
    start(sim).await;
    sim.fail(&NET);
    sim.advance(Duration::from_secs(60)).await;
    let order = [
        (&APP, Stopped),
        (&NET, BackingOff),
        (&NET, Running),
        (&APP, Running),
    ];
    sim.events().assert_order(&order);
    assert_eq!(NET.status().last_fault, Some(Cause::Error(INJECTED_ERROR)));
    assert_eq!(NET.status().restarts, 1);
}

#[chancery_sim::test]
async fn a_hang_trips_the_watchdog(sim: Sim) {
    start(sim).await;
    sim.hang(&NET);
    sim.advance(Duration::from_secs(60)).await;
    assert_eq!(NET.status().last_fault, Some(Cause::MissedBeat));
    assert_eq!((NET.status().state, NET.status().restarts), (Running, 1));
}

#[chancery_sim::test]
async fn a_node_that_ignores_a_stop_is_stuck_until_healed(sim: Sim) {
    sim.ignore_stop(&APP);
    start(sim).await;
    assert_eq!(SUPERVISOR.try_teardown().await.unwrap_err().node, &APP);
    sim.heal(&APP);
    sim.advance(Duration::from_secs(1)).await;
    assert_eq!(
        sim.events().states_of(&APP),
        [Starting, Running, Stopping, Stuck, Stopped]
    );
}

#[chancery_sim::test]
#[should_panic = "own has no `task:` worker"]
async fn a_task_of_the_applications_cannot_be_failed(sim: Sim) {
    sim.fail(&OWN);
}

#[chancery_sim::test]
#[should_panic = "net was not running after app was running"]
async fn a_wrong_order_is_named(sim: Sim) {
    start(sim).await;
    sim.events()
        .assert_order(&[(&APP, Running), (&NET, Running)]);
}

#[chancery_sim::test]
async fn saved_events_have_the_timelines_format(sim: Sim) {
    start(sim).await;
    Timer::after_micros(123).await;
    sim.fail(&NET);
    sim.settle().await;
    let path: String = format!("{}/events.json", env!("CARGO_TARGET_TMPDIR"));
    sim.save_events(&path).unwrap();
    let file: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let has = |key: &str, item| file[key].as_array().unwrap().contains(&item);
    assert_eq!(file["format"], 1);
    assert!(has(
        "nodes",
        serde_json::json!({"name": "app", "deps": ["net"], "after": []})
    ));
    let fault = serde_json::json!(
        {"at_us": 123, "node": "net", "state": "stopping", "fault": "returned error 255"}
    );
    assert!(has("events", fault));
}

mod namesake {
    chancery::supervisor_graph! {
        node NET = Terminate, task: super::beat;
        node WEB = Terminate, deps: [NET], task: super::beat;
    }
}

#[chancery_sim::test]
async fn namesakes_in_two_graphs_are_saved_apart(sim: Sim) {
    start(sim).await;
    let second = Supervisor::new(&namesake::GRAPH);
    second.start(sim.spawner()).await.unwrap();
    let path: String = format!("{}/namesakes.json", env!("CARGO_TARGET_TMPDIR"));
    sim.save_events(&path).unwrap();
    let file: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let column = |list: &str, key: &str| -> Vec<serde_json::Value> {
        let rows = file[list].as_array().unwrap().iter();
        rows.map(|row| row[key].clone()).collect()
    };
    assert_eq!(
        column("nodes", "name"),
        ["net", "app", "own", "net#2", "web"]
    );
    assert_eq!(file["nodes"][4]["deps"][0], "net#2");
    assert!(column("events", "node").contains(&"net#2".into()));
}

#[test]
#[should_panic = "the second body"]
fn each_exploration_in_a_test_runs_its_own_body() {
    explore(2, start);
    explore(2, async |_| panic!("the second body"));
}

#[test]
fn a_graph_that_recovers_passes_every_run() {
    explore(30, async |sim| {
        start(sim).await;
        Timer::after_secs(10).await;
        SUPERVISOR.teardown().await;
        start(sim).await;
        sim.stop_faults();
        Timer::after_secs(60).await;
        assert!(APP.is_running());
    });
}

#[test]
#[ignore = "it fails, for the test below"]
fn assumes_that_nothing_fails() {
    explore(30, async |sim| {
        start(sim).await;
        Timer::after_secs(2).await;
        assert_eq!(NET.status().last_fault, None);
    });
}

#[test]
fn a_failing_run_is_reported_with_a_seed_that_replays_it() {
    let report = |seed: Option<&str>| -> String {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["assumes_that_nothing_fails", "--ignored"]);
        command
            .env_remove("CHANCERY_SEED")
            .envs(seed.map(|seed| ("CHANCERY_SEED", seed)));
        let Output { status, stdout, .. } = command.output().unwrap();
        assert!(!status.success());
        let text: String = String::from_utf8(stdout).unwrap();
        text[text.find("the simulation failed").unwrap()..].into()
    };
    let first: String = report(None);
    for part in [
        "nodes:\n",
        "  app: ",
        "last events:\n",
        "net: returned error 255",
        "net Fail",
    ] {
        assert!(first.contains(part), "no {part:?} in {first}");
    }
    let seed = first
        .split("CHANCERY_SEED=")
        .nth(1)
        .and_then(|rest| rest.lines().next());
    let again: String = report(Some(seed.unwrap()));
    assert_eq!(
        first.split("thread '").next(),
        again.split("thread '").next()
    );
}

#[chancery_sim::test]
async fn a_failure_is_one_even_where_no_worker_can_return_an_error(sim: Sim) {
    supervisor_graph! {
        node SENSOR = Terminate, task: beat, optional;
        node READER = Terminate, deps: [SENSOR], task: beat;
    }
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    sim.fail(&SENSOR);
    sim.settle().await;
    assert_eq!(SENSOR.status().to_string(), "failed (returned error 255)");
    assert!(!READER.is_running());
}

#[test]
#[should_panic = "a restart"]
fn a_few_runs_of_one_long_wait_meet_a_failure() {
    supervisor_graph! { node QUIET = Terminate, task: wait, restart: on_failure; }
    async fn wait(node: &'static TaskNode) {
        node.wait_shutdown().await;
    }
    explore(10, async |sim| {
        Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
        Timer::after_secs(10).await;
        assert_eq!(QUIET.status().restarts, 0, "a restart");
    });
}
