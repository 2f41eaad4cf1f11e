//! The control plane reports the graph, and changes it.

use anyhow::{Context, Result, ensure};

use super::Bench;
use crate::gateway::client::Status;
use crate::gateway::device::Device;

pub fn the_graph_boots_in_order_and_is_reported(_: &Bench, device: &mut Device) -> Result<()> {
    let client = &device.client;
    let log = client.events()?;
    ensure!(log.format == 1);
    ensure!(log.events.is_sorted_by_key(|event| event.at_us), "{log:?}");
    let came_up = |name: &str| {
        let index = log
            .events
            .iter()
            .position(|event| event.node == name && event.state == "running");
        index.with_context(|| format!("{name} never ran in {log:?}"))
    };
    for (dependent, dependency) in [
        ("listener", "net"),
        ("http0", "listener"),
        ("filter", "sampler"),
    ] {
        let is_edge = log
            .nodes
            .iter()
            .any(|node| node.name == dependent && node.deps == [dependency]);
        ensure!(is_edge, "{:?}", log.nodes);
        ensure!(came_up(dependency)? < came_up(dependent)?, "{log:?}");
    }

    let status = client.status()?;
    ensure!(
        status.is("trial", "finished") && status.crash.is_none(),
        "{status:?}"
    );
    ensure!(
        status.node("ota").reason.as_deref() == Some("disabled"),
        "{status:?}"
    );
    client.wait_for("the pool to be charged for these requests", |status| {
        (f32::MIN_POSITIVE..=100.0).contains(&status.node("http0").cpu_percent)
    })?;
    client.get("/")?.expect(200, "</script>")
}

pub fn nodes_and_profiles_follow_commands(_: &Bench, device: &mut Device) -> Result<()> {
    let client = &device.client;
    client.act("sampler", "stop")?;
    let status = client.wait_for("the sampler to stop", |status| {
        status.is("sampler", "stopped")
    })?;
    let reason = status.node("filter").reason.as_deref().unwrap_or_default();
    ensure!(
        reason.contains("sampler") && status.millicelsius.is_none(),
        "{status:?}"
    );
    client.act("sampler", "start")?;
    client.wait_for("the filter to return with the sampler", Status::is_all_up)?;

    let is_quiet =
        |status: &Status| status.is("beacon", "paused") && status.is("sampler", "stopped");
    client.wait_for("a second blink", |status| status.blinks >= 2)?;
    client.change("/api/profiles/quiet/enter", "")?;
    let quiet = client.wait_for("the quiet profile", is_quiet)?;
    client.sleep(50)?;
    let awake = client.wait_for("the wake", |status| status.network_starts == 2)?;
    ensure!(is_quiet(&awake), "sleep lost the profile: {awake:?}");

    client.change("/api/profiles/full/enter", "")?;
    let full = client.wait_for("the full profile", Status::is_all_up)?;
    ensure!(
        full.blinks > quiet.blinks,
        "the beacon lost its count: {full:?}"
    );
    ensure!(full.network_starts == 2, "a profile disturbed the network");
    Ok(())
}

pub fn no_command_cuts_the_client_off(_: &Bench, device: &mut Device) -> Result<()> {
    let client = &device.client;
    for node in ["net", "listener", "http0", "http3"] {
        let response = client.send("POST", &format!("/api/nodes/{node}/stop"), b"")?;
        response.expect(409, "restart it instead").context(node)?;
    }
    for (node, action) in [
        ("net", "restart"),
        ("listener", "restart"),
        ("http0", "restart"),
        ("net", "fail"),
    ] {
        let before = client
            .events()?
            .events
            .last()
            .context("there is no event")?
            .at_us;
        client.act(node, action)?;
        client.wait_for(&format!("{node} to return from a {action}"), |_| {
            client.events().is_ok_and(|log| {
                let mut new = log.events.iter().filter(|event| event.at_us > before);
                new.any(|event| event.node == node && event.state == "running")
            })
        })?;
    }
    let status = client.wait_for("the graph", Status::is_all_up)?;
    ensure!(status.network_starts == 3, "{status:?}");
    Ok(())
}
