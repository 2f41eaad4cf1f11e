//! `cargo xtask demo`: runs a gateway for a while, to try by hand.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Args, value_parser};

use super::board::{Board, Variant};
use super::device::{Device, Ports};
use super::secrets::{Secrets, Token};

const CHECK_PERIOD: Duration = Duration::from_millis(250);

#[derive(Args)]
pub struct Options {
    /// Runs the two-core firmware on QEMU, instead of the host board.
    #[arg(long)]
    qemu: bool,
    /// Also opens QEMU's GDB server on this port of 127.0.0.1.
    #[arg(long, value_name = "PORT", requires = "qemu", value_parser = value_parser!(u16).range(1..))]
    gdb: Option<u16>,
    /// The port of 127.0.0.1 to serve on; by default, any that is free.
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Stops after this long.
    #[arg(long, default_value_t = 900)]
    seconds: u64,
}

pub fn run(options: &Options) -> Result<()> {
    let board = if options.qemu {
        Board::An521
    } else {
        Board::Host
    };
    eprintln!("Building the gateway for the {} board.", board.name());
    let build = board.build(Variant::Normal)?;
    let secrets = Secrets::of_this_checkout(Token::Demo)?;
    let ports = Ports {
        http: options.port,
        gdb: options.gdb,
    };
    let mut device = Device::new(board, &build, &secrets, ports)?;
    device.boot()?;

    println!("page:   {}#token={}", device.client.url("/"), secrets.token);
    println!("status: {}", device.client.url("/api/status"));
    println!("token:  {}", Token::Demo.path());
    println!("elf:    {}", build.elf.display());
    if let Some(port) = options.gdb {
        println!("gdb:    127.0.0.1:{port}");
    }
    println!(
        "It stops in {} s (see --seconds), or at Ctrl-C.",
        options.seconds
    );
    let start = Instant::now();
    while start.elapsed().as_secs() < options.seconds {
        thread::sleep(CHECK_PERIOD);
        device.check()?;
    }
    Ok(())
}
