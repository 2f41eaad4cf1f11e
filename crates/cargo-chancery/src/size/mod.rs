//! `cargo chancery size`: the RAM of each node and of Chancery itself.

mod account;
mod budget;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;

use self::account::{Entry, Kind};
use self::budget::Budget;
use crate::OUTPUT_FORMAT;
use crate::firmware::Source;
use crate::table::{Align, Cell, Table};
use crate::text::{ACCENT, FAINT, PLAIN, STRONG};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// Fails if the total, or the named node or pool, takes more. May be repeated.
    #[arg(long, value_name = "[NAME=]SIZE")]
    budget: Vec<Budget>,
    /// Fails if Chancery's own share is more.
    #[arg(long, value_name = "SIZE", value_parser = budget::bytes)]
    own_budget: Option<u64>,
    /// Prints JSON.
    #[arg(long)]
    json: bool,
}

/// In bytes.
#[derive(Serialize)]
struct Report {
    format: u32,
    entries: Vec<Entry>,
    total: u64,
    chancery: u64,
    static_ram: u64,
}

pub fn run(options: &Options) -> Result<()> {
    let firmware = options.source.open()?;
    let entries = account::entries(&firmware);
    let report = Report {
        format: OUTPUT_FORMAT,
        total: entries.iter().map(Entry::total).sum(),
        chancery: entries.iter().map(Entry::overhead).sum(),
        static_ram: firmware.ram_bytes,
        entries,
    };
    let mut excesses: Vec<String> = Vec::new();
    for budget in &options.budget {
        excesses.extend(budget.excess(&report)?);
    }
    let own_excess = |limit| budget::excess("Chancery's own share", report.chancery, limit);
    excesses.extend(options.own_budget.and_then(own_excess));

    crate::print(&match options.json {
        true => serde_json::to_string_pretty(&report)? + "\n",
        false => table(&report, firmware.graphs.len() > 1),
    })?;
    ensure!(excesses.is_empty(), "{}", excesses.join("; "));
    Ok(())
}

fn table(report: &Report, name_graphs: bool) -> String {
    let mut columns = vec![("NAME", Align::Left), ("KIND", Align::Left)];
    columns.extend(["TASK", "SLOTS", "STATE", "BYTES"].map(|title| (title, Align::Right)));
    let mut rows: Vec<Vec<Cell>> = (report.entries.iter())
        .map(|entry| row(entry, name_graphs))
        .collect();
    rows.push(Vec::new());
    for (title, bytes, style) in [
        ("total", report.total, STRONG),
        ("Chancery's own share", report.chancery, ACCENT),
        ("all static RAM", report.static_ram, PLAIN),
    ] {
        let mut row = vec![Cell::plain(""); columns.len()];
        (row[0], row[columns.len() - 1]) = (Cell::new(title, style), Cell::new(bytes, style));
        rows.push(row);
    }
    let mut text = Table { columns, rows }.render();
    if report.entries.iter().any(|entry| entry.task.is_none()) {
        text += "\n?: the file does not say which task the node spawns. It is listed as an other task.\n";
    }
    text
}

fn row(entry: &Entry, name_graphs: bool) -> Vec<Cell> {
    let (kind, style) = match entry.kind {
        Kind::Node => ("node", PLAIN),
        Kind::Pool => ("pool", PLAIN),
        Kind::Supervisor | Kind::Runtime => ("Chancery", ACCENT),
        Kind::OtherTask => ("other task", FAINT),
    };
    let name = match &entry.graph {
        Some(graph) if name_graphs => format!("{graph}::{}", entry.name),
        _ => entry.name.clone(),
    };
    let part = |bytes: Option<u64>| match bytes {
        None => "?".to_owned(),
        Some(0) => "-".to_owned(),
        Some(bytes) => bytes.to_string(),
    };
    let parts = [
        entry.task,
        Some(entry.slots),
        Some(entry.state),
        Some(entry.total()),
    ];
    let texts = [name, kind.to_owned()].into_iter().chain(parts.map(part));
    texts.map(|text| Cell::new(text, style)).collect()
}
