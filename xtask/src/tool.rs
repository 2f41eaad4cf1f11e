//! `cargo xtask tool`: tests `cargo chancery` on what `cargo test` cannot count on having.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::emulator::{self, Machine};
use crate::gateway::process::{Server, eventually, free_port};
use crate::tally::Tally;
use crate::{cargo, firmware, gateway};

/// The built `cargo-chancery`.
pub struct Tool(PathBuf);

pub fn run() -> Result<()> {
    emulator::require_qemu()?;
    let mut build = cargo::command(".", "build");
    build.args(["--quiet", "--package", "cargo-chancery"]);
    build.arg("--message-format=json-render-diagnostics");
    let tool = Tool(cargo::build_executable(&mut build)?);
    let five = build_firmware("inspected::five")?;
    let sixty = build_firmware("inspected::sixty")?;
    let riscv = build_firmware("inspected-riscv32::inspected-riscv32")?;

    let mut tally = Tally::default();
    tally.record("size agrees with nm on Arm", tool.check_size(&sixty));
    tally.record("size agrees with nm on RISC-V", tool.check_size(&riscv));
    tally.record("a library's graph is found", check_library(&tool, &riscv));
    tally.record("top explains five nodes", check_five(&tool, &five, &sixty));
    tally.record("top explains sixty nodes", check_sixty(&tool, &sixty));
    tally.record(
        "the tool agrees with the gateway",
        gateway::inspected::check(&tool),
    );
    tally.finish()
}

fn build_firmware(name: &str) -> Result<PathBuf> {
    let unit = firmware::units()?.into_iter().find(|it| it.name() == name);
    let unit = unit.with_context(|| format!("there is no firmware {name}"))?;
    cargo::require_target(&unit.target)?;
    cargo::build_executable(&mut unit.cargo("build"))
}

impl Tool {
    pub fn run(&self, subcommand: &str, file: &Path, arguments: &[&str]) -> Result<String> {
        cargo::output(
            Command::new(&self.0)
                .arg(subcommand)
                .arg(file)
                .args(arguments),
        )
    }

    pub fn top(&self, elf: &Path, port: u16) -> Result<Value> {
        let arguments = ["--gdb", &port.to_string(), "--once", "--json"];
        Ok(serde_json::from_str(&self.run("top", elf, &arguments)?)?)
    }

    pub fn node<'a>(sample: &'a Value, name: &str) -> Result<&'a Value> {
        let mut nodes = sample["graphs"][0]["nodes"]
            .as_array()
            .into_iter()
            .flatten();
        let node = nodes.find(|node| node["name"] == name);
        node.with_context(|| format!("{name} is not in {sample}"))
    }

    /// Compares `size` with what binutils says.
    pub fn check_size(&self, elf: &Path) -> Result<()> {
        let report: Value = serde_json::from_str(&self.run("size", elf, &["--json"])?)?;
        let graph: Value = serde_json::from_str(&self.run("graph", elf, &["--format", "json"])?)?;
        let graph = &graph["graphs"][0];
        let names = |list: &str| graph[list].as_array().into_iter().flatten();
        let pools = names("pools").map(|it| format!("{}-pool", text(&it["name"])));
        let declared: Vec<String> = (names("slots").map(|it| text(&it["name"]).to_owned()))
            .chain(names("executors").map(|it| text(it).to_owned()))
            .chain(pools)
            .map(|name| name.to_uppercase().replace('-', "_"))
            .map(|name| format!("{}::{name}", text(&graph["name"])))
            .collect();

        let mut nm = Command::new("nm");
        let symbols = cargo::output(nm.args(["--print-size", "--radix=d"]).arg(elf))?;
        let mut total: u64 = 0;
        for line in symbols.lines() {
            let [_, size, "b" | "B" | "d" | "D", symbol] = line.split(' ').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let path = format!("{:#}", rustc_demangle::demangle(symbol));
            let is_chancerys = path.starts_with("chancery::") || path.contains("::__CHANCERY_");
            if is_chancerys || path.ends_with("::POOL") || declared.contains(&path) {
                total += size.parse::<u64>()?;
            }
        }
        ensure!(
            report["total"] == total,
            "nm adds up to {total}, but: {report}"
        );

        let sections = cargo::output(
            Command::new("readelf")
                .args(["--section-headers", "--wide"])
                .arg(elf),
        )?;
        let mut ram: u64 = 0;
        for line in sections.lines().filter_map(|line| line.split_once(']')) {
            if let [_, _, _, _, size, _, flags, ..] =
                line.1.split_whitespace().collect::<Vec<_>>()[..]
                && flags.starts_with("WA")
            {
                ram += u64::from_str_radix(size, 16)?;
            }
        }
        ensure!(
            report["static_ram"] == ram,
            "the sections add up to {ram}, but: {report}"
        );
        Ok(())
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn check_library(tool: &Tool, elf: &Path) -> Result<()> {
    let tree = tool.run("graph", elf, &[])?;
    let found =
        tree.starts_with("tests_riscv32imc::graph: 3 nodes") && tree.contains("server  pool of 2");
    ensure!(found, "it shows:\n{tree}");
    Ok(())
}

fn start(elf: &Path) -> Result<(Server, u16)> {
    let port = free_port(0)?;
    let mut qemu = Machine::Mps2An385.in_real_time(elf);
    qemu.args(["-gdb", &format!("tcp:127.0.0.1:{port},nodelay=on")]);
    Ok((
        Server::start(qemu.stdout(Stdio::null()).stderr(Stdio::null()))?,
        port,
    ))
}

fn expect(sample: &Value, name: &str, state: &str, reason: &str) -> Result<()> {
    let node = Tool::node(sample, name)?;
    let holds = node["state"] == state && text(&node["reason"]).starts_with(reason);
    ensure!(holds, "{node} should be {state} ({reason})");
    Ok(())
}

fn check_five(tool: &Tool, elf: &Path, other_elf: &Path) -> Result<()> {
    let (_qemu, port) = start(elf)?;
    eventually("the nodes to settle", || {
        let sample = tool.top(elf, port)?;
        expect(&sample, "modem", "backing off", "failed ")?;
        expect(&sample, "mqtt", "stopped", "waiting for modem")?;
        expect(&sample, "ota", "stopped", "not needed")?;
        let (modem, sensor) = (
            Tool::node(&sample, "modem")?,
            Tool::node(&sample, "sensor")?,
        );
        ensure!(
            modem["last_fault"] == "returned error 7" && modem["restarts"] != 0,
            "{modem}"
        );
        // It spins for 25 ms in every 100.
        let share = sensor["cpu_percent"].as_f64().unwrap_or(0.0);
        let longest = sensor["longest_poll_us"].as_u64().unwrap_or(0);
        ensure!(
            (20.0..35.0).contains(&share) && longest >= 25_000,
            "{sensor}"
        );
        Ok(())
    })?;
    let refusal = tool.top(other_elf, port).err().map(|it| it.to_string());
    let noticed = refusal.is_some_and(|it| it.contains("does not run this ELF file"));
    ensure!(noticed, "another firmware's file was not refused as such");
    Ok(())
}

fn check_sixty(tool: &Tool, elf: &Path) -> Result<()> {
    let (_qemu, port) = start(elf)?;
    eventually("the nodes to settle", || {
        let sample = tool.top(elf, port)?;
        expect(
            &sample,
            "shell",
            "stopped",
            "disabled after causing 3 resets",
        )?;
        expect(&sample, "valve-2", "stopped", "waiting for control-2")?;
        expect(&sample, "valve-8", "running", "")
    })
}
