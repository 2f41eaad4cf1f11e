//! A gateway that runs on this computer, with a power switch.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use gateway_format::layout::{ERASED, FLASH_BYTES};
use tempfile::TempDir;

use super::board::{Board, Build};
use super::client::{Client, Status};
use super::image;
use super::process::{self, Server};
use super::secrets::Secrets;
use crate::emulator::{self, Machine};

/// The version of the image that a new device has.
pub const FACTORY_VERSION: &str = "1";
/// The size of the memory that QEMU backs with the file.
const FLASH_FILE_BYTES: u64 = 16 << 20;

pub struct Device {
    pub client: Client,
    // Dropped before the directory that holds its flash.
    running: Option<Server>,
    power: Command,
    directory: TempDir,
}

/// Ports of 127.0.0.1.
#[derive(Clone, Copy, Default)]
pub struct Ports {
    /// 0 stands for any that is free.
    pub http: u16,
    pub gdb: Option<u16>,
}

impl Device {
    /// A device that is fresh from the factory, and switched off.
    pub fn new(board: Board, build: &Build, secrets: &Secrets, ports: Ports) -> Result<Self> {
        let directory = tempfile::tempdir()?;
        let flash_path = directory.path().join("flash");
        let first_image = image::sign(board, FACTORY_VERSION, &build.code, secrets)?;
        let mut flash = image::factory(build, &first_image, secrets)?;
        flash.resize(FLASH_BYTES as usize, ERASED);
        let mut file = File::create(&flash_path)?;
        file.write_all(&flash)?;
        file.set_len(FLASH_FILE_BYTES)?;

        let port = process::free_port(ports.http)?;
        let mut power = match &build.bootloader {
            Some(bootloader) => qemu(bootloader, port, ports.gdb)?,
            None => {
                let mut program = Command::new(&build.elf);
                program.args(["flash", &port.to_string()]);
                program
            }
        };
        let console = File::create(directory.path().join("console"))?;
        power
            .current_dir(&directory)
            .stdout(console.try_clone()?)
            .stderr(console);
        Ok(Self {
            client: Client::new(port, &secrets.token),
            running: None,
            power,
            directory,
        })
    }

    pub fn switch_on(&mut self) -> Result<()> {
        self.running = Some(Server::start(&mut self.power)?);
        Ok(())
    }

    /// Kills the process. Only what it had put in flash remains.
    pub fn cut_power(&mut self) {
        self.running = None;
    }

    /// Switches it off if it is on, then on, and waits for it to answer.
    pub fn boot(&mut self) -> Result<Status> {
        self.cut_power();
        self.switch_on()?;
        process::eventually("the device to boot", || match self.check() {
            Ok(()) => self.client.probe().map(Ok),
            Err(ended) => Ok(Err(ended)),
        })?
    }

    /// Fails, with what it printed, if its process has ended.
    pub fn check(&mut self) -> Result<()> {
        let alive = self.running.as_mut().context("the device is off")?.check();
        alive.with_context(|| format!("the device stopped: {}", self.console()))
    }

    pub fn console(&self) -> String {
        let bytes = fs::read(self.directory.path().join("console")).unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim_end().to_owned()
    }

    fn flash_at(&self, offset: u32) -> Result<File> {
        let path = self.directory.path().join("flash");
        let mut file = File::options().read(true).write(true).open(path)?;
        file.seek(SeekFrom::Start(offset.into()))?;
        Ok(file)
    }

    pub fn erase_flash(&self, range: Range<u32>) -> Result<()> {
        Ok(self
            .flash_at(range.start)?
            .write_all(&vec![ERASED; range.len()])?)
    }

    pub fn read_flash(&self, range: Range<u32>) -> Result<Vec<u8>> {
        let mut bytes = vec![0; range.len()];
        self.flash_at(range.start)?.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

fn qemu(bootloader: &Path, http_port: u16, gdb_port: Option<u16>) -> Result<Command> {
    emulator::require_qemu()?;
    let mut qemu = Machine::Mps2An521.in_real_time(bootloader);
    // `restrict` keeps the guest from reaching anything but the clients of this port.
    qemu.arg("-nic").arg(format!(
        "user,restrict=on,hostfwd=tcp:127.0.0.1:{http_port}-:80"
    ));
    qemu.args(["-M", "memory-backend=flash", "-object"]);
    qemu.arg(format!(
        "memory-backend-file,id=flash,size={FLASH_FILE_BYTES},mem-path=flash,share=on"
    ));
    if let Some(port) = gdb_port {
        qemu.arg("-gdb").arg(format!(
            "tcp:127.0.0.1:{},nodelay=on",
            process::free_port(port)?
        ));
    }
    Ok(qemu)
}
