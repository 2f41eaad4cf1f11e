//! `cargo xtask qemu`: builds the firmware tests and runs them.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::Args;

use crate::emulator::{self, Ending, Run};
use crate::firmware::{self, Kind, Tests, Unit};
use crate::{cargo, defmt, echo, tally::Tally};

#[derive(Args)]
pub struct Options {
    /// Only the tests whose names contain this.
    name: Option<String>,
    /// The seconds that one test may run for.
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    time_limit: u64,
}

pub fn run(options: &Options) -> Result<()> {
    let mut tests = firmware::units()?;
    tests.retain(is_test);
    let names: Vec<String> = tests.iter().map(Unit::name).collect();
    let filter = options.name.as_deref().unwrap_or_default();
    tests.retain(|test| test.name().contains(filter));
    ensure!(
        !tests.is_empty(),
        "no test's name contains {filter:?}. The tests are:\n  {}",
        names.join("\n  ")
    );

    emulator::require_qemu()?;
    for test in &tests {
        cargo::require_target(&test.target)?;
    }
    let mut tally = Tally::default();
    for test in &tests {
        let limit = Duration::from_secs(options.time_limit);
        tally.record(&test.name(), run_test(test, limit));
    }
    tally.finish()
}

fn is_test(unit: &Unit) -> bool {
    match unit.tests {
        Some(Tests::Build) => true,
        Some(Tests::Defmt | Tests::Echo | Tests::RunOn(_)) => unit.kind != Kind::Library,
        None => false,
    }
}

fn run_test(test: &Unit, limit: Duration) -> Result<()> {
    let mut build = test.cargo("build");
    match test.tests {
        Some(Tests::RunOn(machine)) => {
            let elf = cargo::build_executable(&mut build)?;
            judge(&emulator::run(&mut machine.in_virtual_time(&elf), limit)?)
        }
        Some(Tests::Defmt) => defmt::check(&mut build, limit),
        Some(Tests::Echo) => echo::check(&cargo::build_executable(&mut build)?, limit),
        Some(Tests::Build) | None => cargo::output(&mut build).map(drop),
    }
}

pub fn judge(run: &Run) -> Result<()> {
    let cause = match run.ending {
        Ending::Exited(0) if run.console.lines().last() == Some("PASS") => return Ok(()),
        Ending::Exited(0) => "it ended without printing PASS".to_owned(),
        Ending::Exited(code) => format!("it exited with code {code}"),
        Ending::Signalled => "a signal ended QEMU".to_owned(),
        Ending::TimedOut => "it did not end within the time limit".to_owned(),
    };
    bail!("{cause}\n{}{}", run.console, run.diagnostics)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(ending: Ending, console: &str) -> bool {
        let run = Run {
            ending,
            console: console.to_owned(),
            diagnostics: String::new(),
        };
        judge(&run).is_ok()
    }

    #[test]
    fn a_test_passes_only_by_saying_so_and_exiting_with_zero() {
        assert!(passes(Ending::Exited(0), "booted\nPASS\n"));
        assert!(!passes(Ending::Exited(0), "booted\n"));
        assert!(!passes(Ending::Exited(1), "PASS\n"));
        assert!(!passes(Ending::TimedOut, "PASS\n"));
    }
}
