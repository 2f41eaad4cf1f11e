//! `cargo chancery timeline`: which nodes made a bring-up or a teardown slow.

mod chains;
mod chart;
mod perfetto;
mod recording;
mod wave;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use self::recording::Recording;

#[derive(Args)]
pub struct Options {
    /// JSON from the test kit or from the gateway's /api/events; `-` is standard input.
    events: PathBuf,
    /// What to print.
    #[arg(long, short, value_enum, default_value_t = Format::Chain)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Chain,
    Perfetto,
    Svg,
}

pub fn run(options: &Options) -> Result<()> {
    let recording = read(&options.events)?;
    let waves = wave::waves(&recording);
    let output = match options.format {
        Format::Chain => chains::render(&recording, &waves),
        Format::Perfetto => perfetto::render(&recording, &waves),
        Format::Svg => chart::render(&recording, &waves)?,
    };
    crate::print(&output).map(drop)
}

fn read(path: &Path) -> Result<Recording> {
    if path == "-" {
        return Recording::read(io::stdin()).context("standard input");
    }
    let file = File::open(path).map_err(Into::into);
    (file.and_then(Recording::read)).with_context(|| path.display().to_string())
}
