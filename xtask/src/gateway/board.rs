//! Builds the gateway for each of its boards.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::{WORKSPACE, image};
use crate::cargo;

const CORTEX_M33: &str = "thumbv8m.main-none-eabihf";
/// Several sectors, and no whole number of blocks.
const PLACEHOLDER_BYTES: usize = 40_001;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Board {
    /// A process on this computer.
    Host,
    /// The same, reached through the USB network code.
    #[value(skip)]
    HostUsb,
    /// QEMU's mps2-an521.
    An521,
    /// A Raspberry Pi Pico 2.
    Rp2350,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    Normal,
    /// Never becomes healthy.
    BrokenSensor,
    /// Optimised on the host too, where that is not worth the wait otherwise.
    Optimised,
}

/// A built gateway.
pub struct Build {
    /// The application as it was linked.
    pub elf: PathBuf,
    /// The bootloader, on a board that has one.
    pub bootloader: Option<PathBuf>,
    /// What follows the header in an image.
    pub code: Vec<u8>,
}

impl Board {
    pub const ALL: [Self; 4] = [Self::Host, Self::HostUsb, Self::An521, Self::Rp2350];

    pub fn feature(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::HostUsb => "host-usb",
            Self::An521 => "an521",
            Self::Rp2350 => "rp2350",
        }
    }

    /// Its name in an image's header.
    pub fn name(self) -> &'static str {
        if self.is_host() {
            "host"
        } else {
            self.feature()
        }
    }

    pub fn is_host(self) -> bool {
        matches!(self, Self::Host | Self::HostUsb)
    }

    fn bootloader_package(self) -> String {
        format!("gateway-boot-{}", self.feature())
    }

    /// `cargo SUBCOMMAND` for the application and its bootloader. In one command, they share the
    /// compiled libraries.
    pub fn cargo(self, subcommand: &str, variant: Variant) -> Result<Command> {
        let mut command = if self.is_host() {
            let mut command = cargo::command(WORKSPACE, subcommand);
            command.args(["--quiet", "--message-format=json-render-diagnostics"]);
            command.args((variant == Variant::Optimised).then_some("--release"));
            command
        } else {
            cargo::require_target(CORTEX_M33)?;
            let mut command = cargo::cross_build(WORKSPACE, subcommand, CORTEX_M33);
            command.args(["--package", &self.bootloader_package()]);
            command
        };
        command.args(["--package", "gateway", "--no-default-features"]);
        command.arg(format!("--features=gateway/{}", self.feature()));
        command
            .args((variant == Variant::BrokenSensor).then_some("--features=gateway/broken-sensor"));
        Ok(command)
    }

    pub fn build(self, variant: Variant) -> Result<Build> {
        let built = cargo::build_executable(&mut self.cargo("build", variant)?)?;
        // Cargo gives every build of the application one path, and a running host board executes its
        // own path again at each reset.
        let suffix = if variant == Variant::BrokenSensor {
            "-broken"
        } else {
            ""
        };
        let elf = built.with_file_name(format!("gateway-{}{suffix}", self.feature()));
        let copy = tempfile::NamedTempFile::new_in(built.parent().context("it is a file")?)?;
        let copy = copy.into_temp_path();
        fs::copy(built.with_file_name("gateway"), &copy)?;
        copy.persist(&elf)?;

        let bootloader = (!self.is_host()).then(|| built.with_file_name(self.bootloader_package()));
        let code = if self.is_host() {
            // The host board runs its own program, whatever its flash holds.
            let mut random = oorandom::Rand32::new(variant as u64);
            (0..PLACEHOLDER_BYTES)
                .map(|_| random.rand_u32() as u8)
                .collect()
        } else {
            image::flash_contents(&elf)?
        };
        Ok(Build {
            elf,
            bootloader,
            code,
        })
    }
}
