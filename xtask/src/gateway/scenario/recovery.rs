//! The gateway repairs itself, and says what went wrong.

use anyhow::{Context, Result, ensure};

use super::Bench;
use crate::gateway::device::Device;

pub fn failed_and_stalled_nodes_are_restarted(_: &Bench, device: &mut Device) -> Result<()> {
    let client = &device.client;
    for (node, mishap, cause) in [
        ("sampler", "fail", "provoked"),
        ("filter", "stall", "heartbeat"),
    ] {
        client.act(node, mishap)?;
        let status = client.wait_for(&format!("{node} to be restarted"), |status| {
            status.node(node).restarts == 1 && status.is_all_up()
        })?;
        let names_cause =
            |fault: &Option<String>| fault.as_ref().is_some_and(|fault| fault.contains(cause));
        ensure!(names_cause(&status.node(node).last_fault), "{status:?}");
        let log = client.events()?;
        ensure!(
            log.events
                .iter()
                .any(|event| event.node == node && names_cause(&event.fault)),
            "{log:?}"
        );
    }
    Ok(())
}

pub fn a_hang_on_the_main_executor_resets_the_board_and_is_named(
    _: &Bench,
    device: &mut Device,
) -> Result<()> {
    hang(device, "beacon")
}

pub fn a_hang_on_the_tier_resets_the_board_and_is_named(
    _: &Bench,
    device: &mut Device,
) -> Result<()> {
    hang(device, "sampler")
}

pub fn a_hang_on_core_1_resets_the_board_and_is_named(
    _: &Bench,
    device: &mut Device,
) -> Result<()> {
    hang(device, "filter")
}

fn hang(device: &mut Device, node: &str) -> Result<()> {
    // Only a reset takes the count of networks back to one.
    device.client.act("net", "restart")?;
    let before = device
        .client
        .wait_for("a second network", |status| status.network_starts == 2)?;
    ensure!(before.crash.is_none(), "{before:?}");
    device.client.act(node, "hang")?;
    let after = device.client.wait_for("a reset", |status| {
        status.network_starts == 1 && status.is_all_up()
    })?;
    let crash = after.crash.context("the reset was not explained")?;
    ensure!(crash.contains(node), "the crash record says: {crash}");
    println!("    after the reset: {crash}");
    Ok(())
}
