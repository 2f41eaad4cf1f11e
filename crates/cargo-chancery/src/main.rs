//! `cargo chancery`: a firmware's graph, its memory and its live state. docs/tool.md is the manual.
//!
//! Each command has a module. They share `firmware`, which reads the ELF file, and `svg`, `table`
//! and `text`.

mod firmware;
mod graph;
mod size;
mod svg;
mod table;
mod text;
mod timeline;
mod top;

use std::env;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
// The runtime links only beside a critical section, a time driver and a pender.
use chancery_sim as _;
use clap::Parser;

/// The version of all JSON that this tool prints.
const OUTPUT_FORMAT: u32 = 1;

/// Shows a Chancery firmware's graph, its memory and its live state.
#[derive(Parser)]
#[command(name = "cargo-chancery", bin_name = "cargo chancery", version)]
enum Command {
    /// Shows the nodes, what each needs and how it is supervised.
    Graph(graph::Options),
    /// Shows the RAM of each node and of Chancery itself, and checks budgets.
    Size(size::Options),
    /// Shows what each node of a running target is doing, and if it is not running, why.
    Top(top::Options),
    /// Shows which nodes made a bring-up or a teardown slow, from recorded events.
    Timeline(timeline::Options),
}

fn main() -> ExitCode {
    // Cargo passes its subcommand's name along.
    let arguments = env::args_os()
        .enumerate()
        .filter(|(position, argument)| *position != 1 || argument != "chancery");
    let result = match Command::parse_from(arguments.map(|(_, argument)| argument)) {
        Command::Graph(options) => graph::run(&options),
        Command::Size(options) => size::run(&options),
        Command::Top(options) => top::run(&options),
        Command::Timeline(options) => timeline::run(&options),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // With standard error closed, the exit code is all that is left.
            let _ = writeln!(
                io::stderr(),
                "error: {}",
                text::printable(&format!("{error:#}"))
            );
            ExitCode::FAILURE
        }
    }
}

/// Writes to standard output, without colours where they are not wanted. Returns whether anybody is
/// still reading.
fn print(text: &str) -> Result<bool> {
    let mut output = anstream::stdout().lock();
    match output
        .write_all(text.as_bytes())
        .and_then(|()| output.flush())
    {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).context("cannot write the output"),
    }
}
