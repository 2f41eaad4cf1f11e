//! Builds and runs one firmware.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::elf::Size;
use super::scenario::{Contender, Scenario};
use super::shape::Shape;
use super::source;
use crate::cargo;
use crate::emulator::{self, Ending, Machine};

pub const TARGET: &str = "thumbv7m-none-eabi";
pub const MACHINE: Machine = Machine::Mps2An385;

const NANOS_PER_CYCLE: f64 = 40.0;
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// One firmware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub scenario: &'static Scenario,
    pub contender: Contender,
    pub shape: Shape,
    pub nodes: usize,
    pub opt_level: &'static str,
}

/// What a firmware's build and run showed.
#[derive(Debug)]
pub struct Measurement {
    pub elf: PathBuf,
    pub size: Size,
    pub windows: Vec<Window>,
}

/// One timed step of a script.
#[derive(Debug, PartialEq)]
pub struct Window {
    pub name: String,
    pub millis: f64,
    pub instructions: f64,
    pub instructions_to_last_start: f64,
}

impl Case {
    pub fn name(&self) -> String {
        format!(
            "{}-{}-{}-{}-O{}",
            self.scenario.name,
            self.shape.name(),
            self.nodes,
            self.contender.name(),
            self.opt_level
        )
    }

    /// Builds the firmware, and returns the path of its ELF file.
    pub fn build(&self) -> Result<PathBuf> {
        let built = cargo::build_executable(&mut self.cargo("rustc")?)?;
        let elf = self.file("elf");
        fs::copy(built, &elf)?;
        Ok(elf)
    }

    /// A Cargo command for this firmware, open for more of the compiler's arguments.
    pub fn cargo(&self, subcommand: &str) -> Result<Command> {
        let entry = self
            .scenario
            .entry(self.contender)
            .context("the contender has no entry in the scenario")?;
        let graph = self.file("rs");
        write_if_changed(&graph, &source::graph(self, entry))?;

        let dependency = self.contender.feature();
        let mut command = cargo::cross_build("bench", subcommand, TARGET);
        command.env("BENCH_GRAPH", graph);
        command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", self.opt_level);
        command.args(["--features", dependency]);
        for feature in entry.features {
            command.args(["--features", &format!("{dependency}/{feature}")]);
        }
        // Cargo keeps a build for each set of compiler arguments, so naming the case caches it.
        command.args(["--", "--cfg", &format!("case={:?}", self.name())]);
        command.args(["--cfg", &format!("script={:?}", self.scenario.script)]);
        for flag in self.scenario.flags {
            command.args(["--cfg", flag]);
        }
        Ok(command)
    }

    fn file(&self, extension: &str) -> PathBuf {
        let name = format!("{}.{extension}", self.name());
        cargo::root().join("bench/target/cases").join(name)
    }
}

impl Measurement {
    pub fn of(elf: PathBuf) -> Result<Self> {
        Ok(Self {
            size: Size::of(&elf)?,
            windows: run(&mut MACHINE.in_virtual_time(&elf))?,
            elf,
        })
    }

    pub fn window(&self, name: &str) -> Result<&Window> {
        let window = self.windows.iter().find(|window| window.name == name);
        window.with_context(|| format!("{} timed no {name}", self.elf.display()))
    }
}

/// Runs a firmware to the end of its script.
pub fn run(qemu: &mut Command) -> Result<Vec<Window>> {
    let run = emulator::run(qemu, TIME_LIMIT)?;
    // The exit codes are those of bench/src/probe.rs.
    let cause = match run.ending {
        Ending::Exited(0) => return run.console.lines().map(parse_window).collect(),
        Ending::Exited(1) => "it panicked, or QEMU refused it",
        Ending::Exited(2) => "more workers started or stopped than the script expects",
        Ending::Exited(3) => "fewer workers started or stopped than the script expects",
        Ending::Exited(4) => "it ran for longer than its cycle counter can measure",
        Ending::Exited(_) | Ending::Signalled => "QEMU crashed",
        Ending::TimedOut => "it did not end in time",
    };
    bail!(
        "{cause}, after these windows:\n{}{}",
        run.console,
        run.diagnostics
    )
}

fn parse_window(line: &str) -> Result<Window> {
    let fields: Vec<&str> = line.split(' ').collect();
    let [name, elapsed, awake, to_last_start] = fields[..] else {
        bail!("the firmware printed {line:?}, which is not a window");
    };
    let nanos = |cycles: &str| -> Result<f64> {
        Ok(f64::from(u32::from_str_radix(cycles, 16)?) * NANOS_PER_CYCLE)
    };
    let nanos_per_instruction = f64::from(1 << MACHINE.instruction_shift());
    Ok(Window {
        name: name.to_owned(),
        millis: nanos(elapsed)? / 1e6,
        instructions: (nanos(awake)? / nanos_per_instruction).round(),
        instructions_to_last_start: (nanos(to_last_start)? / nanos_per_instruction).round(),
    })
}

/// Leaves the file's time alone if it can, so that Cargo does not rebuild.
fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().context("the path has no directory")?)?;
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cycles_become_time_and_instructions() {
        let window = parse_window("boot 000061a8 00000140 00000020").unwrap();
        let expected = Window {
            name: "boot".to_owned(),
            millis: 1.0,
            instructions: 100.0,
            instructions_to_last_start: 10.0,
        };
        assert_eq!(window, expected);
    }

    #[test]
    fn a_cut_line_is_not_a_measurement() {
        assert!(parse_window("boot 000061a8").is_err());
    }
}
