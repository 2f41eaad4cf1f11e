//! `cargo xtask bench`. docs/performance.md describes the method.
//!
//! To measure something new, add a [`scenario`] and its [`rows`].

mod case;
mod elf;
mod inspect;
mod lab;
mod record;
mod report;
mod rows;
mod scenario;
mod shape;
mod source;
mod target;

use std::process::Command;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::{cargo, emulator};
use case::Case;
use lab::Lab;
use report::Line;
use rows::{Group, Row};
use scenario::Contender;
use shape::Shape;

const OPT_LEVELS: [&str; 3] = ["s", "z", "3"];
const FILTERS: [&str; 6] = [
    "only",
    "scenario",
    "shape",
    "nodes",
    "contender",
    "opt_level",
];

#[derive(Args)]
pub struct Options {
    /// Only these tables.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Group>,
    /// Only these firmwares, by the first word of their ELF files' names.
    #[arg(long, value_delimiter = ',', value_parser = scenario_names())]
    scenario: Vec<String>,
    /// Only graphs of these shapes.
    #[arg(long, value_delimiter = ',')]
    shape: Vec<Shape>,
    /// Only graphs of these sizes.
    #[arg(long, value_delimiter = ',')]
    nodes: Vec<usize>,
    /// Only these contenders. Sizes are still net of the hand-spawned build.
    #[arg(long, value_delimiter = ',')]
    contender: Vec<Contender>,
    /// The compiler's optimisation level, for every contender.
    #[arg(long, default_value = OPT_LEVELS[0], value_parser = OPT_LEVELS)]
    opt_level: String,
    /// Also print the instructions that each function executed in each timed window.
    #[arg(long)]
    profile: bool,
    /// Also print the largest symbols.
    #[arg(long)]
    symbols: bool,
    /// Write Chancery's figures for the 16-node layered graphs to bench/recorded.json.
    #[arg(long, conflicts_with_all = FILTERS)]
    record: bool,
    /// Fail if one of those figures has grown by more than 2%.
    #[arg(long, conflicts_with_all = FILTERS, conflicts_with = "record")]
    check: bool,
}

impl Options {
    fn selects(&self, row: &Row) -> bool {
        if self.record || self.check {
            return row.is_headline();
        }
        allows(&self.only, &row.group)
            && allows(&self.scenario, &row.scenario.name.to_owned())
            && allows(&self.shape, &row.shape)
            && allows(&self.nodes, &row.nodes)
            && self
                .contenders()
                .any(|contender| row.scenario.entry(contender).is_some())
    }

    fn contenders(&self) -> impl Iterator<Item = Contender> {
        let chosen: &[Contender] = if self.record || self.check {
            &[Contender::Chancery]
        } else {
            &self.contender
        };
        let all = Contender::value_variants().iter().copied();
        all.filter(move |contender| allows(chosen, contender))
    }
}

fn allows<T: PartialEq>(filter: &[T], value: &T) -> bool {
    filter.is_empty() || filter.contains(value)
}

fn scenario_names() -> clap::builder::PossibleValuesParser {
    let mut names: Vec<&str> = rows::all().iter().map(|row| row.scenario.name).collect();
    names.sort_unstable();
    names.dedup();
    names.into()
}

fn case_of(row: &Row, contender: Contender, opt_level: &str) -> Case {
    let known = OPT_LEVELS.into_iter().find(|level| *level == opt_level);
    Case {
        scenario: row.scenario,
        contender,
        shape: row.shape,
        nodes: row.nodes,
        opt_level: known.expect("clap checks the level"),
    }
}

pub fn run(options: &Options) -> Result<()> {
    let mut rows = rows::all();
    rows.retain(|row| options.selects(row));
    ensure!(
        !rows.is_empty(),
        "no row matches the filters: every table has 16 layered nodes, and `core` also has 4, 64 and 256 of each shape"
    );
    emulator::require_qemu()?;
    cargo::require_target(case::TARGET)?;

    let mut lab = Lab::default();
    let mut lines: Vec<Line> = Vec::new();
    for row in rows {
        let mut read =
            |contender| lab.read(row.figure, case_of(&row, contender, &options.opt_level));
        let readings = options
            .contenders()
            .map(|contender| (contender, read(contender)))
            .collect();
        lines.push(Line { row, readings });
    }
    report::print(&lines);
    if options.symbols || options.profile {
        print_details(options, &lab)?;
    }

    let failures = lab
        .measurements
        .iter()
        .filter(|(_, reading)| reading.is_err());
    let failures: Vec<String> = failures.map(|(case, _)| case.name()).collect();
    ensure!(
        failures.is_empty(),
        "these failed to build or run: {}",
        failures.join(", ")
    );
    if options.record {
        record::write(&lines)?;
    }
    if options.check {
        record::check(&lines)?;
    }
    Ok(())
}

fn print_details(options: &Options, lab: &Lab) -> Result<()> {
    for (case, measurement) in &lab.measurements {
        let selected = options
            .contenders()
            .any(|contender| contender == case.contender);
        let (true, Ok(measurement)) = (selected, measurement) else {
            continue;
        };
        println!("\n### {}", case.name());
        if options.symbols {
            inspect::print_symbols(measurement)?;
        }
        if options.profile {
            inspect::print_profile(measurement)?;
        }
    }
    Ok(())
}

/// Clippy commands that between them see every line of the firmware, each with a name.
pub fn clippy_commands() -> Result<Vec<(String, Command)>> {
    let mut seen: Vec<(Contender, &str, &[&str])> = Vec::new();
    let mut commands = Vec::new();
    for row in rows::all().iter().filter(|row| row.is_headline()) {
        for entry in row.scenario.entries {
            let code = (entry.contender, row.scenario.script, row.scenario.flags);
            if !seen.contains(&code) {
                seen.push(code);
                let case = case_of(row, entry.contender, OPT_LEVELS[0]);
                commands.push((case.name(), case.cargo("clippy")?));
            }
        }
    }
    Ok(commands)
}
