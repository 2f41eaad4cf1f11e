//! `decode-defmt ELF LOG`: prints each frame of a defmt log, after its level if it has one.
//!
//! A program of its own, so that only the test that needs the decoder waits for it to be built.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use defmt_decoder::{DecodeError, Table};

#[derive(Parser)]
struct Files {
    elf: PathBuf,
    log: PathBuf,
}

fn main() -> Result<()> {
    let files = Files::parse();
    let table = Table::parse(&fs::read(files.elf)?)?.context("the firmware does not use defmt")?;
    let mut decoder = table.new_stream_decoder();
    decoder.received(&fs::read(files.log)?);
    loop {
        let frame = match decoder.decode() {
            Err(DecodeError::UnexpectedEof) => return Ok(()),
            frame => frame?,
        };
        match frame.level() {
            Some(level) => println!("[{}] {}", level.as_str(), frame.display_message()),
            None => println!("{}", frame.display_message()),
        }
    }
}
