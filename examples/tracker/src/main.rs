//! A bad day in the life of the tracker, in virtual time. The firmware is in lib.rs.

use chancery_sim::Sim;
use embassy_time::Duration;
use tracker::console::show;
use tracker::hardware::{Board, ModemCondition, press_button, world};
use tracker::workers::TRACKS;
use tracker::{GRAPH, NIGHT, SUPERVISOR};

fn main() {
    chancery_sim::run(async |sim: Sim| {
        let wait = |seconds: u64| sim.advance(Duration::from_secs(seconds));

        println!("Power on. The modem's first boot finds no network.");
        world().failing_boots = 1;
        tracker::boot(sim.spawner(), Board::default());
        wait(80).await;

        println!("\nThe modem hangs.");
        world().modem = ModemCondition::Hung;
        wait(20).await;

        println!("\nThe thermometer dies. The other sensor on its bus carries on.");
        world().thermometer_dead = true;
        wait(20).await;

        println!("\nThree tracks need compressing, so the pool grows.");
        for kib in [300, 200, 100] {
            TRACKS.send(kib).await;
        }
        wait(20).await;

        println!("\nThe night profile: only the motion sensor, the button and what they need.");
        SUPERVISOR.enter(&NIGHT).await;
        wait(60).await;

        println!("\nThe button is pressed, and leases the modem.");
        sim.interrupt(press_button);
        wait(30).await;

        println!("\nSleep.");
        SUPERVISOR.teardown().await;
        wait(10).await;
        let polls: u64 = sim.polls();
        wait(3600).await;
        show(
            "device",
            format_args!("{} polls in the last hour", sim.polls() - polls),
        );

        println!("\nWake. The thermometer has been replaced, and a bring-up tries it again.");
        world().thermometer_dead = false;
        SUPERVISOR
            .start(sim.spawner())
            .await
            .expect("the tracker wakes");
        wait(20).await;

        println!("\nWhat each node says of itself:");
        for node in GRAPH.iter() {
            println!("  {:8} {}", node.name, node.status());
        }
    });
}
