//! Random histories of calls and faults, on real executors, judged by what the workers observe.
//!
//! Graphs are statics, so each history runs in a process of its own. proptest draws and shrinks
//! them in the parent.

mod audit;
mod calls;
mod catalogue;
mod clauses;
mod counts;
mod driver;
mod graphs;
mod history;
mod intent;
mod resources;
mod scene;
mod search;
#[expect(dead_code, reason = "the build script uses the rest")]
mod shape;
mod strategy;
mod worker;

use anyhow::{Context, Result};
use clap::Parser;

/// Checks Chancery's promises against random histories.
#[derive(Parser)]
enum Command {
    /// Plays histories until one breaks a promise, and then shrinks that one.
    Search(search::Options),
    /// Plays the history on standard input, as `search` prints it.
    Play,
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Search(options) => search::run(&options),
        Command::Play => {
            let history = serde_json::from_reader(std::io::stdin().lock());
            driver::play(history.context("standard input is not a history")?)
        }
    }
}
