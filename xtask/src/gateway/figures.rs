//! `cargo xtask gateway figures`: the table in docs/gateway.md.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use object::elf::{SHF_ALLOC, SHF_WRITE};
use object::{Object, ObjectSection, SectionFlags};

use super::board::{Board, Build, Variant};
use super::client::Status;
use super::device::{Device, Ports};
use super::image;
use super::secrets::Secrets;
use crate::cargo;

const REQUESTS: usize = 1000;
const RUNS: usize = 5;

pub fn print() -> Result<()> {
    println!("| board | bootloader | application | static RAM | requests a second |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    for board in [Board::An521, Board::Rp2350, Board::Host] {
        let build = board.build(Variant::Optimised)?;
        let (program, ram) = sizes(&build.elf)?;
        let (bootloader, application) = match &build.bootloader {
            Some(elf) => (
                format!("{} B", image::flash_contents(elf)?.len()),
                build.code.len() as u64,
            ),
            None => ("none".to_owned(), program),
        };
        let rate = match board {
            Board::Rp2350 => "not run".to_owned(),
            _ => request_rate(board, &build)?,
        };
        println!(
            "| {} | {bootloader} | {application} B | {ram} B | {rate} |",
            board.name()
        );
    }
    Ok(())
}

/// The bytes in sections that are loaded from the file, and in sections that can be written.
fn sizes(elf: &Path) -> Result<(u64, u64)> {
    let bytes = fs::read(elf)?;
    let (mut loaded, mut writable) = (0, 0);
    for section in object::File::parse(&*bytes)?.sections() {
        let has = |flag: u32| matches!(section.flags(), SectionFlags::Elf { sh_flags } if sh_flags & u64::from(flag) != 0);
        if has(SHF_ALLOC) {
            loaded += section.file_range().map_or(0, |(_, size)| size);
            writable += if has(SHF_WRITE) { section.size() } else { 0 };
        }
    }
    Ok((loaded, writable))
}

/// The median and the range of several runs, in which one curl asks for the status again and again.
fn request_rate(board: Board, build: &Build) -> Result<String> {
    let secrets = Secrets::throwaway()?;
    let mut device = Device::new(board, build, &secrets, Ports::default())?;
    device.boot()?;
    device.client.wait_for("the graph", Status::is_all_up)?;
    let mut rates: Vec<u32> = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        let output = cargo::output(
            &mut device
                .client
                .curl("GET", &format!("/api/status?[1-{REQUESTS}]")),
        )?;
        rates.push((REQUESTS as f64 / start.elapsed().as_secs_f64()) as u32);
        ensure!(
            output.matches("\n200").count() == REQUESTS,
            "a request failed"
        );
    }
    rates.sort_unstable();
    Ok(format!(
        "{} ({} to {})",
        rates[RUNS / 2],
        rates[0],
        rates[RUNS - 1]
    ))
}
