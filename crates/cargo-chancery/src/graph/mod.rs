//! `cargo chancery graph`: the nodes, what each needs and how it is supervised.

mod diagram;
mod facts;
mod json;
mod layout;
mod picture;
mod tree;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::firmware::Source;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// What to print.
    #[arg(long, short, value_enum, default_value_t = Format::Tree)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Tree,
    Mermaid,
    Dot,
    Json,
    Svg,
}

pub fn run(options: &Options) -> Result<()> {
    let graphs = options.source.open()?.graphs;
    let output = match options.format {
        Format::Tree => tree::render(&graphs),
        Format::Mermaid => diagram::mermaid(&graphs),
        Format::Dot => diagram::dot(&graphs),
        Format::Json => json::render(&graphs),
        Format::Svg => picture::render(&graphs)?,
    };
    crate::print(&output).map(drop)
}
