//! How to test a graph: boot it on the simulator, change the world, let time pass, and ask.
//!
//! Each test has a process of its own, so the graph's statics start fresh.

use chancery::{Cause, Reason, State};
use chancery_sim::Sim;
use embassy_time::{Duration, Instant};
use tracker::hardware::{Board, ModemCondition, press_button, world};
use tracker::workers::TRACKS;
use tracker::{GRAPH, MODEM, MOTION, NIGHT, PACKER, SUPERVISOR, THERMO, UPLINK};

async fn boot(sim: Sim) {
    tracker::boot(sim.spawner(), Board::default());
    UPLINK.wait_up().await;
}

async fn wait(sim: Sim, seconds: u64) {
    sim.advance(Duration::from_secs(seconds)).await;
}

fn running() -> Vec<&'static str> {
    GRAPH
        .iter()
        .filter(|node| node.is_running())
        .map(|node| node.name)
        .collect()
}

#[chancery_sim::test]
async fn the_uplink_waits_through_the_modems_failed_boots(sim: Sim) {
    world().failing_boots = 2;
    boot(sim).await;

    // Three boots of 4 s, with delays of 1 s and 2 s between them.
    assert_eq!(Instant::now().as_secs(), 15);
    assert_eq!(MODEM.status().restarts, 2);
    assert_eq!(UPLINK.status().last_fault, None);
}

#[chancery_sim::test]
async fn reports_resume_after_the_modem_loses_its_link(sim: Sim) {
    boot(sim).await;
    world().modem = ModemCondition::LinkLost;

    UPLINK.wait_down().await;
    assert_eq!(UPLINK.status().reason, Some(Reason::WaitingFor(&MODEM)));
    assert_eq!(MODEM.status().last_fault, Some(Cause::Error(31)));

    UPLINK.wait_up().await;
    wait(sim, 10).await;
    assert_eq!(world().messages, ["position"]);
}

#[chancery_sim::test]
async fn a_hung_modem_is_noticed_in_three_seconds_and_rebooted(sim: Sim) {
    boot(sim).await;
    world().modem = ModemCondition::Hung;
    let hung_at: Instant = Instant::now();

    MODEM.wait_down().await;
    assert_eq!(hung_at.elapsed().as_secs(), 3);
    assert_eq!(MODEM.status().last_fault, Some(Cause::MissedBeat));

    UPLINK.wait_up().await;
    assert_eq!(world().modem_boots, 2);
}

#[chancery_sim::test]
async fn a_dead_thermometer_takes_nothing_else_down(sim: Sim) {
    world().thermometer_dead = true;
    boot(sim).await;
    wait(sim, 60).await;

    assert_eq!(THERMO.status().state, State::Failed);
    assert_eq!(MOTION.status().restarts, 0);
    assert_eq!(
        running(),
        ["logger", "modem", "uplink", "motion", "packer0", "sos"]
    );
}

#[chancery_sim::test]
async fn the_pool_grows_for_a_backlog_and_shrinks_afterwards(sim: Sim) {
    boot(sim).await;
    for _ in 0..3 {
        TRACKS.send(100).await;
    }
    sim.settle().await;
    assert!(PACKER.iter().all(|member| member.is_busy()));

    wait(sim, 60).await;
    assert!(TRACKS.is_empty());
    assert!(!PACKER[1].is_running());
}

#[chancery_sim::test]
async fn at_night_the_modem_runs_only_for_the_button(sim: Sim) {
    boot(sim).await;
    SUPERVISOR.enter(&NIGHT).await;
    MODEM.wait_down().await;
    assert_eq!(running(), ["logger", "motion", "sos"]);

    sim.interrupt(press_button);
    MODEM.wait_up().await;
    MODEM.wait_down().await;
    assert_eq!(world().messages, ["SOS"]);
}

#[chancery_sim::test]
async fn sleep_loses_no_reading_and_costs_no_polls(sim: Sim) {
    boot(sim).await;
    wait(sim, 200).await;
    SUPERVISOR.teardown().await;
    let taken: usize = world().readings_taken;
    assert_eq!((taken, world().readings_stored), (80, 80));

    // As on a device, the timers that the workers dropped still ring once.
    wait(sim, 10).await;
    assert_eq!(sim.next_deadline(), None);
    let polls: u64 = sim.polls();
    wait(sim, 3600).await;
    assert_eq!(sim.polls(), polls);

    SUPERVISOR.start(sim.spawner()).await.unwrap();
    assert!(UPLINK.is_running());
}
