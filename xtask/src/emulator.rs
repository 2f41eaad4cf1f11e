//! Runs firmware on QEMU.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use wait_timeout::ChildExt;

const QEMU: &str = "qemu-system-arm";

/// A board that QEMU emulates.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Machine {
    Microbit,
    Mps2An385,
    Mps2An521,
}

impl Machine {
    /// An instruction takes 2 to the power of this many nanoseconds of virtual time.
    pub const fn instruction_shift(self) -> u32 {
        match self {
            Self::Microbit => 6,
            // Over three periods of the 25 MHz timer, so that rounding a reading gives an exact count.
            Self::Mps2An385 => 7,
            Self::Mps2An521 => 4,
        }
    }

    /// QEMU, with no network, ready to run `elf` in the host's time. The firmware's console is its
    /// standard output.
    pub fn in_real_time(self, elf: &Path) -> Command {
        let mut command = Command::new(QEMU);
        command.args(match self {
            Self::Microbit => &["-M", "microbit"][..],
            Self::Mps2An385 => &["-M", "mps2-an385"],
            Self::Mps2An521 => &[
                "-M",
                "mps2-an521",
                // Core 0 has no floating-point unit by default.
                "-global",
                "sse-200.CPU0_FPU=on",
                "-global",
                "sse-200.CPU0_DSP=on",
                // Without this, a reset leaves core 1 running.
                "-device",
                "loader,addr=0x10000000,cpu-num=1",
            ],
        });
        command.args(["-nodefaults", "-display", "none"]);
        command.args(["-chardev", "stdio,id=console"]);
        command.args([
            "-semihosting-config",
            "enable=on,target=native,chardev=console",
        ]);
        command.arg("-kernel").arg(elf);
        command
    }

    /// The same in virtual time, which counts instructions and skips sleep: every run is alike.
    pub fn in_virtual_time(self, elf: &Path) -> Command {
        let mut command = self.in_real_time(elf);
        let shift = self.instruction_shift();
        command.args(["-icount", &format!("shift={shift},sleep=off")]);
        command
    }
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled,
    TimedOut,
}

/// A finished run.
pub struct Run {
    pub ending: Ending,
    /// What the firmware printed.
    pub console: String,
    /// What QEMU itself printed.
    pub diagnostics: String,
}

/// Runs `qemu` to its end, or kills it at `limit`.
pub fn run(qemu: &mut Command, limit: Duration) -> Result<Run> {
    run_decoding(qemu, limit, |console| Ok(text(console)))
}

/// The same, for firmware whose console is not text until it has been through `decode`.
pub fn run_decoding(
    qemu: &mut Command,
    limit: Duration,
    decode: impl FnOnce(&[u8]) -> Result<String>,
) -> Result<Run> {
    let mut child = qemu
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(how_to_install)?;
    let stdout = child.stdout.take().expect("it is piped");
    let stderr = child.stderr.take().expect("it is piped");
    thread::scope(|scope| {
        let console = scope.spawn(|| read_all(stdout));
        let diagnostics = scope.spawn(|| read_all(stderr));
        let ending = match child.wait_timeout(limit)? {
            Some(status) => status.code().map_or(Ending::Signalled, Ending::Exited),
            None => {
                child.kill()?;
                child.wait()?;
                Ending::TimedOut
            }
        };
        Ok(Run {
            ending,
            console: decode(&console.join().expect("reading does not panic")?)?,
            diagnostics: text(&diagnostics.join().expect("reading does not panic")?),
        })
    })
}

/// Fails, saying how to install it, unless QEMU runs.
pub fn require_qemu() -> Result<()> {
    crate::cargo::output(Command::new(QEMU).arg("--version")).with_context(how_to_install)?;
    Ok(())
}

fn how_to_install() -> String {
    format!(
        "cannot run {QEMU}: install it with `sudo apt-get install {QEMU}` on Debian or Ubuntu, \
         or `brew install qemu` on macOS"
    )
}

fn read_all(mut pipe: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The arguments that make QEMU translate, and so log, one instruction at a time.
pub fn single_step_arguments() -> Result<&'static [&'static str]> {
    // QEMU 8.1 renamed the option.
    let help = crate::cargo::output(Command::new(QEMU).arg("-help"))?;
    Ok(if help.contains("one-insn-per-tb") {
        &["-accel", "tcg,one-insn-per-tb=on"]
    } else {
        &["-singlestep"]
    })
}
