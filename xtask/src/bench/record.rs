//! Keeps Chancery's figures in a committed file, and notices when one grows.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, anyhow, ensure};

use super::contender::Contender;
use super::line::Line;
use crate::cargo;

const FILE: &str = "bench/recorded.json";
const ALLOWED_GROWTH: f64 = 0.02;

type Figures = BTreeMap<String, f64>;

pub fn write(lines: &[Line]) -> Result<()> {
    let text = serde_json::to_string_pretty(&figures(lines)?)? + "\n";
    fs::write(cargo::root().join(FILE), text).with_context(|| format!("cannot write {FILE}"))
}

pub fn check(lines: &[Line]) -> Result<()> {
    let text = fs::read_to_string(cargo::root().join(FILE))
        .with_context(|| format!("cannot read {FILE}: `cargo xtask bench --record` writes it"))?;
    let recorded: Figures =
        serde_json::from_str(&text).with_context(|| format!("{FILE} is malformed"))?;
    let complaints = complaints(&recorded, &figures(lines)?);
    ensure!(
        complaints.is_empty(),
        "{}\nIf that is intended, run `cargo xtask bench --record` and commit {FILE}.",
        complaints.join("\n")
    );
    println!(
        "No figure has grown more than {}% over {FILE}.",
        ALLOWED_GROWTH * 100.0
    );
    Ok(())
}

fn figures(lines: &[Line]) -> Result<Figures> {
    lines
        .iter()
        .filter(|line| line.row.is_gated())
        .map(|line| {
            let name = format!("{}: {}", line.row.graph(), line.row.name());
            let reading = line.reading(Contender::Chancery);
            let value = reading.map_err(|gap| anyhow!("{name}: {gap}"))?;
            Ok((name, (value * 10.0).round() / 10.0))
        })
        .collect()
}

fn complaints(recorded: &Figures, measured: &Figures) -> Vec<String> {
    let grown = measured
        .iter()
        .filter_map(|(name, &now)| match recorded.get(name) {
            None => Some(format!("{name} is not recorded")),
            Some(&before) if now - before > before.abs() * ALLOWED_GROWTH => {
                Some(format!("{name} grew from {before} to {now}"))
            }
            Some(_) => None,
        });
    let dropped = recorded
        .keys()
        .filter(|name| !measured.contains_key(*name))
        .map(|name| format!("{name} is no longer measured"));
    grown.chain(dropped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one(name: &str, value: f64) -> Figures {
        Figures::from([(name.to_owned(), value)])
    }

    #[test]
    fn two_percent_is_allowed_and_more_is_not() {
        let recorded = one("flash", 1000.0);
        assert!(complaints(&recorded, &one("flash", 500.0)).is_empty());
        assert!(complaints(&recorded, &one("flash", 1020.0)).is_empty());
        assert_eq!(
            complaints(&recorded, &one("flash", 1021.0)),
            ["flash grew from 1000 to 1021"]
        );
    }

    #[test]
    fn a_renamed_figure_does_not_escape_the_check() {
        assert_eq!(
            complaints(&one("old", 1.0), &one("new", 9.0)),
            ["new is not recorded", "old is no longer measured"]
        );
    }
}
