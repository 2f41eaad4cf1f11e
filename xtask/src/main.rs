//! Chancery's developer commands. Each has a module; `cargo` and `emulator` are what they share.

mod bench;
mod cargo;
mod emulator;

use std::process::ExitCode;

use clap::Parser;

/// Chancery's developer commands.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Measures Chancery beside hand-spawned tasks and embassy-supervisor, on QEMU.
    Bench(bench::Options),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Bench(options) => bench::run(&options),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
