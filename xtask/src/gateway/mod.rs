//! The reference gateway's commands: `demo`, `e2e` and `gateway`. docs/gateway.md describes them.

mod board;
mod browser;
mod client;
pub mod demo;
mod device;
mod figures;
mod image;
pub mod inspected;
pub mod process;
mod scenario;
mod secrets;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};

use crate::cargo;
use crate::tally::Tally;
use board::{Board, Build, Variant};
use secrets::{Secrets, Token};

const WORKSPACE: &str = "firmware/gateway";
const LIBRARIES: [&str; 4] = ["--package", "gateway-format", "--package", "ram-flash"];

#[derive(Subcommand)]
pub enum Command {
    /// Builds and signs an image to upload to a running gateway.
    Image(ImageOptions),
    /// Builds all that a blank board's flash needs: the bootloader, the identity and an image.
    Factory(ImageOptions),
    /// Runs the unit tests, tests the host board and its USB and page, and links the RP2350's firmware.
    Test(Selection),
    /// Runs rustfmt, and Clippy for each board.
    Lint,
    /// Prints each board's flash, RAM and request rate.
    Figures,
    /// Takes a picture of the page that the QEMU board serves.
    Screenshot {
        #[arg(default_value = "docs/images/gateway.png")]
        output: PathBuf,
    },
}

#[derive(Args)]
pub struct ImageOptions {
    board: Board,
    /// Such as 1.2. A device refuses an image whose version is below its own.
    version: String,
    /// The file to write.
    output: PathBuf,
}

#[derive(Args)]
pub struct Selection {
    /// Runs only the scenarios whose names contain this.
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,
}

pub fn run(command: &Command) -> Result<()> {
    match command {
        Command::Image(options) => options.write_update(),
        Command::Factory(options) => options.write_factory_image(),
        Command::Test(selection) => test(&selection.filter),
        Command::Lint => lint(),
        Command::Figures => figures::print(),
        Command::Screenshot { output } => scenario::page::screenshot(output),
    }
}

pub fn e2e(selection: &Selection) -> Result<()> {
    let mut tally = Tally::default();
    scenario::run(&[Board::An521], &selection.filter, &mut tally)?;
    tally.finish()
}

impl ImageOptions {
    fn write_update(&self) -> Result<()> {
        let (_, image) = self.build_and_sign(&Secrets::of_this_checkout(Token::Factory)?)?;
        self.write(&image)
    }

    fn write_factory_image(&self) -> Result<()> {
        let secrets = Secrets::of_this_checkout(Token::Factory)?;
        let (build, image) = self.build_and_sign(&secrets)?;
        self.write(&image::factory(&build, &image, &secrets)?)?;
        println!("its token is in {}", Token::Factory.path());
        Ok(())
    }

    fn build_and_sign(&self, secrets: &Secrets) -> Result<(Build, Vec<u8>)> {
        let build = self.board.build(Variant::Normal)?;
        let image = image::sign(self.board, &self.version, &build.code, secrets)?;
        Ok((build, image))
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        let path = self.output.display();
        fs::write(&self.output, bytes).with_context(|| format!("cannot write {path}"))?;
        println!("wrote {} bytes to {path}", bytes.len());
        Ok(())
    }
}

fn test(filter: &str) -> Result<()> {
    let mut tally = Tally::default();
    if filter.is_empty() {
        let unit_tests = cargo::output(
            cargo::command(WORKSPACE, "test")
                .arg("--lib")
                .args(LIBRARIES),
        );
        tally.record("unit tests", unit_tests.map(drop));
        tally.record("rp2350 links", image::check_rp2350());
    }
    scenario::run(&[Board::Host, Board::HostUsb], filter, &mut tally)?;
    tally.finish()
}

fn lint() -> Result<()> {
    let mut tally = Tally::default();
    let formatted = cargo::output(cargo::command(WORKSPACE, "fmt").arg("--check"));
    tally.record("rustfmt", formatted.map(drop));

    let mut libraries = cargo::command(WORKSPACE, "clippy");
    libraries.arg("--all-targets").args(LIBRARIES);
    let mut runs = vec![("libraries".to_owned(), libraries)];
    for board in Board::ALL {
        runs.push((
            board.feature().to_owned(),
            board.cargo("clippy", Variant::Normal)?,
        ));
    }
    for (name, mut clippy) in runs {
        let clean = cargo::output(clippy.args(["--", "-D", "warnings"]));
        tally.record(&format!("clippy {name}"), clean.map(drop));
    }
    tally.finish()
}
