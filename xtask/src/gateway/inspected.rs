//! `cargo chancery` against the gateway on QEMU, whose own reports say what is right.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::json;

use super::board::{Board, Variant};
use super::client::Status;
use super::device::{Device, Ports};
use super::process::{eventually, free_port};
use super::secrets::Secrets;
use crate::tool::Tool;

pub fn check(tool: &Tool) -> Result<()> {
    let build = Board::An521.build(Variant::Normal)?;
    tool.check_size(&build.elf)?;

    let secrets = Secrets::throwaway()?;
    let gdb = free_port(0)?;
    let ports = Ports {
        http: 0,
        gdb: Some(gdb),
    };
    let mut device = Device::new(Board::An521, &build, &secrets, ports)?;
    device.boot()?;
    let client = &device.client;
    client.wait_for("the graph to come up", Status::is_all_up)?;
    client.act("sampler", "stop")?;
    client.wait_for("the sampler to stop", |it| it.is("sampler", "stopped"))?;

    // Asking the gateway grows its pool for a while. That it answers shows that it was left running.
    eventually("`top` and the gateway to agree", || {
        let shown = tool.top(&build.elf, gdb)?;
        for node in client
            .status()?
            .nodes
            .iter()
            .filter(|it| !it.name.starts_with("http"))
        {
            let shown = Tool::node(&shown, &node.name)?;
            let shown = json!([shown["state"], shown["reason"], shown["restarts"]]);
            let own = json!([node.state, node.reason, node.restarts]);
            ensure!(shown == own, "{} is {own}, not {shown}", node.name);
        }
        Ok(())
    })?;

    let directory = tempfile::tempdir()?;
    let events = directory.path().join("events.json");
    fs::write(&events, client.get("/api/events")?.body)?;
    let chains = tool.run("timeline", &events, &[])?;
    let stops_in_order = chains.split("\n\n").any(|wave| {
        let names = wave
            .lines()
            .skip(2)
            .filter_map(|line| line.split_whitespace().next());
        wave.starts_with("stop of")
            && names
                .filter(|&name| name != "(gap)")
                .eq(["filter", "sampler"])
    });
    ensure!(
        chains.starts_with("start of") && stops_in_order,
        "the boot or the stop is missing from:\n{chains}"
    );
    Ok(())
}
