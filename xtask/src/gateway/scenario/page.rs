//! The page, in a real browser.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Bench;
use crate::gateway::board::Board;
use crate::gateway::browser::Browser;
use crate::gateway::device::Device;

fn node_in_graph(name: &str, state: &str) -> String {
    format!("#graph [data-node={name}][data-state={state}]")
}

fn link_with_token(device: &Device) -> String {
    format!("{}#token={}", device.client.url("/"), device.client.token)
}

pub(super) fn the_page_shows_and_controls_the_graph(
    bench: &Bench,
    device: &mut Device,
) -> Result<()> {
    let browser = Browser::open(&device.client.url("/"))?;
    let colour = || {
        browser.evaluate(
            "getComputedStyle(document.querySelector('#graph [data-node=sampler] rect')).fill",
        )
    };
    browser.wait_for(&node_in_graph("sampler", "running"), "sampler")?;
    browser.wait_for("#load", "at most 4")?;
    let running_colour = colour()?;

    browser.press("/api/nodes/sampler/stop")?;
    browser.wait_for("#refusal", "token")?;
    ensure!(device.client.status()?.is("sampler", "running"));

    browser.go_to(&link_with_token(device))?;
    browser.press("/api/nodes/sampler/stop")?;
    browser.wait_for(&node_in_graph("sampler", "stopped"), "sampler")?;
    ensure!(colour()? != running_colour, "the state has no colour");
    ensure!(
        browser.evaluate("location.hash")? == "",
        "the token stays in the address bar"
    );
    browser.wait_for("#nodes [data-node=filter]", "sampler")?;
    browser.press("/api/nodes/sampler/start")?;
    browser.press("/api/nodes/sampler/fail")?;
    browser.wait_for("#events", "provoked")?;

    browser.press("/api/sleep")?;
    browser.wait_for("#link", "offline")?;
    browser.wait_for("#link", "online")?;

    let markup = "2<img/src=x>";
    device.client.start_ota()?;
    device
        .client
        .upload(&bench.sign(markup, &bench.build.code)?)?
        .expect(202, "")?;
    browser.wait_for("#facts", markup)?;
    let foreign = "performance.getEntriesByType('resource').filter(({ name }) => !name.startsWith(location.origin + '/api/')).length";
    ensure!(browser.evaluate(foreign)? == 0, "the page loads something");
    Ok(())
}

/// Shows the QEMU board a little after a provoked failure, with its beacon paused.
pub fn screenshot(output: &Path) -> Result<()> {
    let device = Bench::new(Board::An521)?.healthy_device()?;
    let browser = Browser::open(&link_with_token(&device))?;
    browser.press("/api/nodes/beacon/stop")?;
    browser.wait_for(&node_in_graph("beacon", "paused"), "")?;
    browser.press("/api/nodes/sampler/fail")?;
    browser.wait_for("#events", "provoked")?;
    browser.wait_for(&node_in_graph("filter", "running"), "")?;
    fs::write(output, browser.screenshot()?)
        .with_context(|| format!("cannot write {}", output.display()))
}
