//! The clients of firmware/examples/echo.

use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::emulator::Machine;
use crate::gateway::process::{Server, eventually, free_port};

const SERVERS: usize = 3;
/// Several times a socket's buffer.
const MESSAGE_BYTES: usize = 10_000;

/// Runs `elf` on QEMU and talks to it, waiting at most `limit` for each answer.
pub fn check(elf: &Path, limit: Duration) -> Result<()> {
    let port = free_port(0)?;
    let console = tempfile::NamedTempFile::new()?;
    let mut qemu = Machine::Mps2An521.in_real_time(elf);
    // `restrict` keeps the guest from reaching anything but the clients of this port.
    qemu.arg("-nic").arg(format!(
        "user,restrict=on,hostfwd=tcp:127.0.0.1:{port}-:1234"
    ));
    qemu.stdout(console.as_file().try_clone()?);
    qemu.stderr(console.as_file().try_clone()?);
    let _qemu = Server::start(&mut qemu)?;
    let printed = || fs::read_to_string(&console).unwrap_or_default();
    talk(port, limit, printed).with_context(|| format!("the firmware printed:\n{}", printed()))
}

/// Each stage needs every socket, so none may leak in the one before.
fn talk(port: u16, limit: Duration, printed: impl Fn() -> String) -> Result<()> {
    let mut clients = occupy_every_server(port, limit)?;
    clients[0].write_all(b"restart\n")?;
    for client in &mut clients {
        expect_end(client).context("a restart must end every connection")?;
    }

    // A stack with no address cannot tell its clients, so only the console shows this.
    let mut clients = occupy_every_server(port, limit)?;
    clients[0].write_all(b"renew\n")?;
    eventually("the servers to follow the address down and up", || {
        let printed = printed();
        let (_, since) = (printed.split_once("address: returned error 1")).context("not lost")?;
        let (_, since) = since.split_once("echo0: stopped").context("not stopped")?;
        ensure!(since.contains("echo0: running"), "not running");
        Ok(())
    })?;

    for mut client in occupy_every_server(port, limit)? {
        client.shutdown(Shutdown::Write)?;
        expect_end(&mut client).context("the server must close after its client")?;
    }
    Ok(())
}

/// Connects a client to each server, and checks that each gets its own bytes back.
fn occupy_every_server(port: u16, limit: Duration) -> Result<Vec<TcpStream>> {
    let mut clients = Vec::new();
    for _ in 0..SERVERS {
        // QEMU accepts a connection before the guest does, so only an answer shows a server.
        clients.push(eventually("a server to answer", || {
            let mut client = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
            client.set_read_timeout(Some(limit))?;
            client.write_all(b"?")?;
            expect(&mut client, b"?")?;
            Ok(client)
        })?);
    }
    let mut random = oorandom::Rand32::new(1);
    let mut messages = Vec::new();
    for client in &mut clients {
        let message: Vec<u8> = (0..MESSAGE_BYTES)
            .map(|_| random.rand_u32() as u8)
            .collect();
        client.write_all(&message)?;
        messages.push(message);
    }
    for (client, message) in clients.iter_mut().zip(messages) {
        expect(client, &message)?;
    }
    Ok(clients)
}

fn expect(client: &mut TcpStream, sent: &[u8]) -> Result<()> {
    let mut echoed = vec![0; sent.len()];
    client.read_exact(&mut echoed).context("no whole echo")?;
    ensure!(echoed == sent, "the echo differs from what was sent");
    Ok(())
}

fn expect_end(client: &mut TcpStream) -> Result<()> {
    match client.read(&mut [0]) {
        Ok(0) => Ok(()),
        Err(error) if error.kind() == ErrorKind::ConnectionReset => Ok(()),
        other => bail!("reading gave {other:?}"),
    }
}
