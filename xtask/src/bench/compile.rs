//! Times the compiler.

use std::fs::File;
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::case::Case;
use crate::cargo;

pub const SIZES: [usize; 2] = [16, 256];

/// Seconds of processor time, user and system, of Cargo and all that it runs.
#[derive(Clone, Copy)]
pub struct CompileTimes {
    /// For all that the firmware depends on, which is the same at any size.
    dependencies: f64,
    /// For the firmware's own crate, at each of `SIZES`.
    firmware: [f64; 2],
}

impl CompileTimes {
    pub fn of(case: Case) -> Result<Self> {
        let directory = tempfile::tempdir()?;
        let build = |nodes: usize| -> Result<f64> {
            let case = Case { nodes, ..case };
            let mut build = case.cargo("rustc")?;
            File::open(case.file("rs"))?.set_modified(SystemTime::now())?;
            processor_seconds(build.env("CARGO_TARGET_DIR", directory.path()))
        };
        let clean = build(SIZES[0])?;
        let firmware = [build(SIZES[0])?, build(SIZES[1])?];
        Ok(Self {
            dependencies: clean - firmware[0],
            firmware,
        })
    }

    /// From an empty target directory.
    pub fn clean(self, nodes: usize) -> Option<f64> {
        Some(self.dependencies + self.rebuild(nodes)?)
    }

    /// After the graph's file has changed.
    pub fn rebuild(self, nodes: usize) -> Option<f64> {
        Some(self.firmware[SIZES.iter().position(|size| *size == nodes)?])
    }
}

/// Runs `command` in a shell of its own, so that other threads' children are not counted.
fn processor_seconds(command: &Command) -> Result<f64> {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#""$@" >/dev/null && times"#, "sh"]);
    shell.arg(command.get_program()).args(command.get_args());
    shell.current_dir(command.get_current_dir().context("it has no directory")?);
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    let times = cargo::output(&mut shell)?;
    children_seconds(&times).with_context(|| format!("`times` printed {times:?}"))
}

/// Adds up the second line of what the shell's `times` prints.
fn children_seconds(times: &str) -> Option<f64> {
    let seconds = |field: &str| -> Option<f64> {
        let (minutes, seconds) = field.strip_suffix('s')?.split_once('m')?;
        Some(minutes.parse::<f64>().ok()? * 60.0 + seconds.parse::<f64>().ok()?)
    };
    times.lines().nth(1)?.split(' ').map(seconds).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_childrens_times_count() {
        assert_eq!(
            children_seconds("0m9.00s 0m9.00s\n1m2.50s 0m0.25s\n"),
            Some(62.75)
        );
        assert_eq!(children_seconds("0m9.00s 0m9.00s\n"), None);
    }
}
