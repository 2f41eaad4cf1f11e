//! The control plane reports the graph, and changes it.

use anyhow::{Context, Result, ensure};

use super::Bench;
use crate::gateway::client::Status;
use crate::gateway::device::Device;
use crate::gateway::process::eventually;

const RANDOM_COMMANDS: usize = 200;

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
        let mut members = status
            .nodes
            .iter()
            .filter(|node| node.name.starts_with("http"));
        members.any(|node| node.cpu_permille > 0)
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

pub fn random_commands_leave_a_device_that_recovers(_: &Bench, device: &mut Device) -> Result<()> {
    let client = &device.client;
    let mut paths = [
        "sleep",
        "profiles/quiet/enter",
        "profiles/full/enter",
        "nodes/filter/fail",
    ]
    .map(String::from)
    .to_vec();
    for node in client.status()?.nodes {
        paths.extend(
            ["start", "stop", "restart"].map(|action| format!("nodes/{}/{action}", node.name)),
        );
    }
    let send = |path: &str| {
        // A command that meets an outage may be carried out twice, which must do no harm either.
        let response = eventually(path, || {
            client.send("POST", &format!("/api/{path}"), br#"{"duration_ms": 1}"#)
        })?;
        ensure!(
            [202, 409, 429].contains(&response.code),
            "{path}: {response:?}"
        );
        Ok(())
    };
    let mut random = oorandom::Rand32::new(1);
    for _ in 0..RANDOM_COMMANDS {
        send(&paths[random.rand_range(0..paths.len() as u32) as usize])?;
    }
    let status = eventually("the whole graph to return", || {
        for path in [
            "profiles/full/enter",
            "nodes/filter/start",
            "nodes/beacon/start",
        ] {
            send(path)?;
        }
        let status = client.probe()?;
        ensure!(
            status.is_all_up() && status.pool.running < status.pool.max,
            "{status:?}"
        );
        Ok(status)
    })?;
    ensure!(
        status.crash.is_none() && status.network_starts > 1,
        "{status:?}"
    );
    Ok(())
}
