//! The reader of firmware/tests/defmt.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::emulator::{self, Machine};
use crate::{cargo, qemu};

const EXPECTED: &str = "firmware/tests/defmt/expected.txt";

/// Builds the firmware with every level of the log, runs it, and compares what it logs.
pub fn check(build: &mut Command, limit: Duration) -> Result<()> {
    let elf = cargo::build_executable(build.env("DEFMT_LOG", "trace"))?;
    let mut emulator = Machine::Mps2An385.in_virtual_time(&elf);
    let run = emulator::run_decoding(&mut emulator, limit, |log| decode(&elf, log))?;
    qemu::judge(&run)?;
    let expected = fs::read_to_string(cargo::root().join(EXPECTED))?;
    ensure!(
        run.console.lines().eq(expected.lines()),
        "the log differs from {EXPECTED}:\n{}",
        run.console
    );
    Ok(())
}

fn decode(elf: &Path, log: &[u8]) -> Result<String> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, log)?;
    let mut decoder = cargo::command("xtask", "run");
    decoder.args(["--quiet", "--bin=decode-defmt", "--features=decode-defmt"]);
    cargo::output(decoder.arg("--").arg(elf).arg(file.path())).context("cannot decode the log")
}
