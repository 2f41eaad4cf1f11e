//! `cargo xtask verify`: runs each check behind the promises, and prints what it covered.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use crate::tally::Tally;
use crate::{cargo, emulator, firmware, qemu};

#[derive(Args)]
pub struct Options {
    /// Only these parts.
    #[arg(value_parser = PARTS.iter().map(|part| part.name).collect::<Vec<_>>())]
    parts: Vec<String>,
    /// A small, seeded share of each part, for CI.
    #[arg(long)]
    quick: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Quick,
    Full,
}

impl Depth {
    fn pick<T>(self, quick: T, full: T) -> T {
        match self {
            Self::Quick => quick,
            Self::Full => full,
        }
    }
}

struct Part {
    name: &'static str,
    /// Returns its counts, a line each.
    run: fn(Depth) -> Result<String>,
}

const PARTS: &[Part] = &[
    Part {
        name: "model",
        run: model,
    },
    Part {
        name: "interleavings",
        run: interleavings,
    },
    Part {
        name: "histories",
        run: histories,
    },
    Part {
        name: "soak",
        run: soak,
    },
    Part {
        name: "macro",
        run: macro_mutants,
    },
];

pub fn run(options: &Options) -> Result<()> {
    let depth = if options.quick {
        Depth::Quick
    } else {
        Depth::Full
    };
    let is_chosen = |part: &&Part| {
        options.parts.is_empty() || options.parts.iter().any(|name| name == part.name)
    };
    let mut tally = Tally::default();
    for part in PARTS.iter().filter(is_chosen) {
        let began = Instant::now();
        let result = (part.run)(depth);
        let counts = result.as_ref().map_or(String::new(), String::clone);
        tally.record(part.name, result.map(drop));
        for line in counts.lines() {
            println!("    {line}");
        }
        println!("    {} s, with building", began.elapsed().as_secs());
    }
    tally.finish()
}

fn model(depth: Depth) -> Result<String> {
    let mut command = cargo::command("", "test");
    command.args(["--quiet", "--lib"]);
    command.args(match depth {
        // Any narrower choice of packages has other features than `cargo test`, and builds again.
        Depth::Quick => &["--workspace", "model::a_share_of_small_graphs"][..],
        Depth::Full => &[
            "--release",
            "--package=chancery",
            "model::every_small_graph",
        ],
    });
    let report = cargo::output(command.args(["--", "--include-ignored", "--nocapture"]))?;
    ensure!(report.contains(" 1 passed"), "no test ran:\n{report}");
    let counts = report
        .lines()
        .filter_map(|line| line.strip_prefix("model: "));
    Ok(counts.collect::<Vec<&str>>().join("\n"))
}

fn interleavings(depth: Depth) -> Result<String> {
    let mut command = cargo::command("", "test");
    command.args(["--quiet", "--test", "interleavings"]);
    command.args(depth.pick(
        // As for the model, this reuses what `cargo test` has built.
        &["--workspace"][..],
        &["--release", "--package=chancery-interleavings"],
    ));
    command.env("CHANCERY_INTERLEAVINGS", depth.pick("quick", "full"));
    let report = cargo::output(command.args(["--", "--nocapture", "--test-threads=1"]))?;

    let mut total: u64 = 0;
    let mut deepest: BTreeMap<&str, u32> = BTreeMap::new();
    for line in (report.lines()).filter_map(|line| line.strip_prefix("searched: ")) {
        let [preemptions, count, scenario] = line.split(' ').collect::<Vec<&str>>()[..] else {
            bail!("cannot read the count `{line}`");
        };
        total += count.parse::<u64>()?;
        deepest.insert(scenario, preemptions.parse()?);
    }
    ensure!(total > 0, "no scenario ran:\n{report}");
    let mut by_bound: BTreeMap<u32, usize> = BTreeMap::new();
    for &preemptions in deepest.values() {
        *by_bound.entry(preemptions).or_default() += 1;
    }
    let mut counts = format!("{} scenarios, {total} interleavings\n", deepest.len());
    for (preemptions, scenarios) in by_bound {
        counts += &format!("preemption bound {preemptions}: {scenarios} scenarios\n");
    }
    Ok(counts)
}

/// The tick rate is a Cargo feature, so each takes a build of its own.
fn histories(depth: Depth) -> Result<String> {
    let operations: u32 = depth.pick(20_000, 400_000);
    let mut counts = String::new();
    // Other seeds than the share that `cargo test` runs.
    for (seed, feature) in (1..).zip(["", "tick-32768-hz", "tick-16-mhz"]) {
        let mut command = cargo::command("", "run");
        command.args(["--quiet", "--package", "chancery-histories"]);
        command.args(["--features", feature, "--", "search"]);
        command.arg(format!("--operations={operations}"));
        command.arg(format!("--seed={seed}"));
        counts += &cargo::output(&mut command)?;
    }
    Ok(counts)
}

/// In virtual time the cores take turns, alike in every run. In real time they run in parallel.
fn soak(depth: Depth) -> Result<String> {
    const TIME_LIMIT: Duration = Duration::from_secs(600);
    let units = firmware::units()?;
    let unit = (units.iter())
        .find(|unit| unit.name() == "tests-mps2-an521::soak")
        .context("the firmware workspace has no soak")?;
    emulator::require_qemu()?;
    cargo::require_target(&unit.target)?;
    let mut build = unit.cargo("build");
    if depth == Depth::Full {
        build.args(["--features", "long-soak"]);
    }
    let elf = cargo::build_executable(&mut build)?;

    let machine = emulator::Machine::Mps2An521;
    let mut counts = String::new();
    for (clock, mut command) in [
        ("virtual time", machine.in_virtual_time(&elf)),
        ("real time", machine.in_real_time(&elf)),
    ] {
        let run = emulator::run(&mut command, TIME_LIMIT)?;
        qemu::judge(&run).with_context(|| format!("in {clock}"))?;
        for line in run.console.lines().filter(|&line| line != "PASS") {
            counts += &format!("{clock}: {line}\n");
        }
    }
    Ok(counts)
}

fn macro_mutants(depth: Depth) -> Result<String> {
    let mutants: u32 = depth.pick(10_000, 200_000);
    let mut command = cargo::command("", "test");
    command.args(["--quiet", "--package", "chancery-macros", "--lib"]);
    command.arg("tests::mutation::no_mutant_panics");
    command.env("CHANCERY_MUTANTS", mutants.to_string());
    // Uncaptured, a failure's message goes to standard error, which `output` reports.
    let report = cargo::output(command.args(["--", "--nocapture"]))?;
    ensure!(report.contains(" 1 passed"), "no test ran:\n{report}");
    Ok(format!(
        "{mutants} mutated graphs, each expanded or refused at a token of its own"
    ))
}
