//! Builds and runs one firmware.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::contender::Contender;
use super::elf::Size;
use super::scenario::Scenario;
use super::shape::Shape;
use super::source;
use crate::cargo;
use crate::emulator::{self, Ending, Machine};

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
    pub output: Output,
}

/// What a firmware printed.
#[derive(Debug, Default)]
pub struct Output {
    pub windows: Vec<Window>,
    /// The numbers that are no window.
    pub notes: BTreeMap<String, u32>,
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
        // Cargo locks a directory while it builds, so a second one lets two cores work.
        static DIRECTORIES: [Mutex<&str>; 2] = [Mutex::new("target"), Mutex::new("target/peers")];
        // Held until the copy, because the next build there replaces the executable.
        let directory = DIRECTORIES[usize::from(self.contender.is_peer())]
            .lock()
            .expect("nothing panics under it");
        let built =
            cargo::build_executable(self.cargo("rustc")?.env("CARGO_TARGET_DIR", *directory))?;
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
        write_if_changed(&graph, &source::graph(self, entry)?)?;

        let dependency = self.contender.feature();
        let mut command = cargo::cross_build("bench", subcommand, self.scenario.target);
        command.env("BENCH_GRAPH", graph);
        command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", self.opt_level);
        let sections = if self.scenario.times_sections {
            "timed-sections"
        } else {
            "stock-sections"
        };
        command.args(["--features", dependency, "--features", sections]);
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

    pub fn file(&self, extension: &str) -> PathBuf {
        let name = format!("{}.{extension}", self.name());
        cargo::root().join("bench/target/cases").join(name)
    }
}

impl Measurement {
    pub fn of(elf: PathBuf) -> Result<Self> {
        Ok(Self {
            size: Size::of(&elf)?,
            output: run(&mut MACHINE.in_virtual_time(&elf))?,
            elf,
        })
    }
}

impl Output {
    fn parse(console: &str) -> Result<Self> {
        let mut output = Self::default();
        for line in console.lines() {
            if let [name, value] = line.split(' ').collect::<Vec<&str>>()[..] {
                output
                    .notes
                    .insert(name.to_owned(), u32::from_str_radix(value, 16)?);
            } else {
                output.windows.push(parse_window(line)?);
            }
        }
        Ok(output)
    }

    pub fn window(&self, name: &str) -> Result<&Window> {
        let window = self.windows.iter().find(|window| window.name == name);
        window.with_context(|| format!("the firmware timed no {name}"))
    }

    /// The instructions of a window, beyond those of the last window of `nothing` before it.
    pub fn call(&self, name: &str) -> Result<f64> {
        let earlier = self.windows.iter().take_while(|window| window.name != name);
        let empty = earlier.filter(|window| window.name == "nothing").last();
        let empty = empty.with_context(|| format!("no empty window comes before {name}"))?;
        Ok(self.window(name)?.instructions - empty.instructions)
    }

    pub fn note(&self, name: &str) -> Result<u32> {
        let note = self.notes.get(name).copied();
        note.with_context(|| format!("the firmware noted no {name}"))
    }

    /// The instructions by which one noted count of cycles exceeds another.
    pub fn span(&self, name: &str, empty: &str) -> Result<f64> {
        Ok(instructions(self.note(name)?) - instructions(self.note(empty)?))
    }
}

/// Runs a firmware to the end of its script.
pub fn run(qemu: &mut Command) -> Result<Output> {
    let run = emulator::run(qemu, TIME_LIMIT)?;
    // The exit codes are those of bench/src/probe.rs.
    let cause = match run.ending {
        Ending::Exited(0) => return Output::parse(&run.console),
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
    let cycles = |field: &str| u32::from_str_radix(field, 16);
    Ok(Window {
        name: name.to_owned(),
        millis: f64::from(cycles(elapsed)?) * NANOS_PER_CYCLE / 1e6,
        instructions: instructions(cycles(awake)?),
        instructions_to_last_start: instructions(cycles(to_last_start)?),
    })
}

fn instructions(cycles: u32) -> f64 {
    let nanos_per_instruction = f64::from(1 << MACHINE.instruction_shift());
    (f64::from(cycles) * NANOS_PER_CYCLE / nanos_per_instruction).round()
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
    fn a_call_is_net_of_the_last_empty_window_before_it() {
        let console =
            "early 0 140 0\nnothing 0 20 0\nnothing 0 40 0\ncall 0 140 0\nnothing 0 80 0\nstack 10";
        let output = Output::parse(console).unwrap();
        assert_eq!(output.call("call").unwrap(), 80.0);
        assert!(output.call("early").is_err());
        assert_eq!(output.note("stack").unwrap(), 16);
    }

    #[test]
    fn a_cut_line_is_not_a_measurement() {
        assert!(parse_window("boot 000061a8").is_err());
    }
}
