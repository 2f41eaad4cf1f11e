//! `cargo xtask bench`. docs/performance.md describes the method.
//!
//! To measure something new, add a [`scenario`] and its [`rows`].

mod case;
mod compile;
mod contender;
mod elf;
mod figure;
mod inspect;
mod lab;
mod line;
mod publish;
mod record;
mod report;
mod rows;
mod scenario;
mod shape;
mod source;
mod target;

use std::collections::BTreeSet;
use std::process::Command;
use std::thread;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::{cargo, emulator};
use case::Case;
use contender::Contender;
use lab::{Lab, Reading};
use line::Line;
use rows::{Group, Row};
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
    /// Only these firmwares.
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
    /// The compiler's optimisation level, for every contender, in place of each scenario's own.
    #[arg(long, value_parser = OPT_LEVELS)]
    opt_level: Option<String>,
    /// Also print the instructions that each function executed in each timed window.
    #[arg(long)]
    profile: bool,
    /// Also print the largest symbols.
    #[arg(long)]
    symbols: bool,
    /// Write Chancery's figures for the 16-node layered graphs and the gateway's to bench/recorded.json.
    #[arg(long, conflicts_with_all = FILTERS)]
    record: bool,
    /// Fail if one of those figures has grown by more than 2%.
    #[arg(long, conflicts_with_all = FILTERS, conflicts_with = "record")]
    check: bool,
    /// Measure everything, record it, and rewrite the figures in docs/performance.md and the README.
    #[arg(long, conflicts_with_all = FILTERS, conflicts_with_all = ["record", "check"])]
    publish: bool,
}

impl Options {
    fn selects(&self, row: &Row) -> bool {
        if self.record || self.check {
            return row.is_gated();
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

fn case_of(row: &Row, contender: Contender, opt_level: Option<&str>) -> Case {
    let chosen = OPT_LEVELS
        .into_iter()
        .find(|level| Some(*level) == opt_level);
    Case {
        scenario: row.scenario,
        contender,
        shape: row.shape,
        nodes: row.nodes,
        opt_level: chosen.unwrap_or(row.scenario.opt_level),
    }
}

pub fn run(options: &Options) -> Result<()> {
    let mut rows = rows::all();
    rows.retain(|row| options.selects(row));
    ensure!(
        !rows.is_empty(),
        "no row matches the filters: most tables have 16 layered nodes, and `scale` has 4, 16, 64 and 256 of each shape"
    );
    emulator::require_qemu()?;
    let targets: BTreeSet<&str> = rows.iter().map(|row| row.scenario.target).collect();
    targets.into_iter().try_for_each(cargo::require_target)?;

    let lab = Lab::default();
    let lines = measure(options, &lab, rows);
    if options.symbols || options.profile {
        print_details(options, &lab)?;
    }
    report::print(&lines);

    let failures = lines.iter().filter(|line| line.has_failed());
    let failures: BTreeSet<&str> = failures.map(|line| line.row.scenario.name).collect();
    ensure!(
        failures.is_empty(),
        "these scenarios failed to build or run: {}",
        Vec::from_iter(failures).join(", ")
    );
    if options.record || options.publish {
        record::write(&lines)?;
    }
    if options.publish {
        publish::write(&lines)?;
    }
    if options.check {
        record::check(&lines)?;
    }
    Ok(())
}

/// Gives each contender a thread.
fn measure(options: &Options, lab: &Lab, rows: Vec<Row>) -> Vec<Line> {
    let column = |contender: Contender| -> Vec<(Contender, Reading)> {
        let case = |row: &Row| case_of(row, contender, options.opt_level.as_deref());
        rows.iter()
            .map(|row| (contender, lab.read(row.figure, case(row))))
            .collect()
    };
    let columns: Vec<Vec<(Contender, Reading)>> = thread::scope(|scope| {
        let threads: Vec<_> = options
            .contenders()
            .map(|contender| scope.spawn(move || column(contender)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().expect("measuring does not panic"))
            .collect()
    });
    let line = |(index, row): (usize, Row)| Line {
        row,
        readings: columns.iter().map(|column| column[index]).collect(),
    };
    rows.into_iter().enumerate().map(line).collect()
}

fn print_details(options: &Options, lab: &Lab) -> Result<()> {
    for (case, measurement) in lab.measurements() {
        if !options
            .contenders()
            .any(|contender| contender == case.contender)
        {
            continue;
        }
        println!("\n### {}", case.name());
        if options.symbols {
            inspect::print_symbols(&measurement)?;
        }
        if options.profile {
            inspect::print_profile(&measurement)?;
        }
    }
    Ok(())
}

/// Clippy commands that between them see every line of the firmware, each with a name.
pub fn clippy_commands() -> Result<Vec<(String, Command)>> {
    let mut seen: Vec<(Contender, Option<&str>, &[&str])> = Vec::new();
    let mut commands = Vec::new();
    for row in rows::all().iter().filter(|row| row.is_gated()) {
        for entry in row.scenario.entries {
            // The other two have code of their own only for a flag or for the gateway.
            let differs_by_script =
                matches!(entry.contender, Contender::Chancery | Contender::Peer0_12)
                    || row.shape == Shape::Gateway;
            let script = differs_by_script.then_some(row.scenario.script);
            let code = (entry.contender, script, row.scenario.flags);
            if !seen.contains(&code) {
                seen.push(code);
                let case = case_of(row, entry.contender, None);
                commands.push((case.name(), case.cargo("clippy")?));
            }
        }
    }
    Ok(commands)
}
