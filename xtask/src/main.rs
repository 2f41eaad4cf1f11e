//! Chancery's developer commands. Each has a module; they share `cargo`, `emulator`, `firmware`
//! and `tally`.

mod bench;
mod cargo;
mod defmt;
mod echo;
mod emulator;
mod firmware;
mod gateway;
mod lint;
mod outside;
mod qemu;
mod tally;
mod tool;
mod verify;

use std::process::ExitCode;

use clap::Parser;

/// Chancery's developer commands.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Measures Chancery beside hand-spawned tasks and embassy-supervisor, on QEMU.
    Bench(bench::Options),
    /// Runs the reference gateway, and prints its address.
    Demo(gateway::demo::Options),
    /// Tests the reference gateway from outside, on QEMU.
    E2e(gateway::Selection),
    /// Builds, signs, tests and measures the reference gateway.
    #[command(subcommand)]
    Gateway(gateway::Command),
    /// Runs rustfmt and Clippy on the firmware and the benchmark.
    Lint,
    /// Packages the crates, and follows the manual in an empty folder, as a new user would.
    Outside(outside::Options),
    /// Builds the firmware tests and runs them on QEMU.
    Qemu(qemu::Options),
    /// Tests `cargo chancery` on Arm and RISC-V files, and on firmware that runs on QEMU.
    Tool,
    /// Checks the promises, and prints what each check covered.
    Verify(verify::Options),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Bench(options) => bench::run(&options),
        Command::Demo(options) => gateway::demo::run(&options),
        Command::E2e(selection) => gateway::e2e(&selection),
        Command::Gateway(command) => gateway::run(&command),
        Command::Lint => lint::run(),
        Command::Outside(options) => outside::run(&options),
        Command::Qemu(options) => qemu::run(&options),
        Command::Tool => tool::run(),
        Command::Verify(options) => verify::run(&options),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
