//! As much of GDB's remote protocol as it takes to halt a target, read it and let it run on.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::target::{Reading, Target};

const PATIENCE: Duration = Duration::from_secs(3);
const INTERRUPT: u8 = 0x03;
const MAX_PACKET_BYTES: u64 = 1 << 16;
/// For a server that does not say how large a packet may be. GDB assumes about the same.
const SMALL_PACKET_BYTES: u64 = 400;

pub struct Gdb {
    stream: BufReader<TcpStream>,
    bytes_per_read: u64,
    /// Whether the server has confirmed it. While the target runs, any byte would halt it.
    running: bool,
}

impl Gdb {
    /// `address` is `HOST:PORT`, or a port of this computer.
    pub fn connect(address: &str) -> Result<Self> {
        let address = match address.trim_start_matches(':').parse::<u16>() {
            Ok(port) => format!("127.0.0.1:{port}"),
            Err(_) => address.to_owned(),
        };
        let mut gdb = Self {
            stream: BufReader::new(open(&address)?),
            bytes_per_read: 0,
            running: false,
        };
        // Servers halt the target when a client connects.
        gdb.write(b"+")?;
        let features = gdb.request("qSupported")?;
        let stated = (features.split(';'))
            .find_map(|feature| u64::from_str_radix(feature.strip_prefix("PacketSize=")?, 16).ok());
        let packet = stated
            .unwrap_or(SMALL_PACKET_BYTES)
            .clamp(64, MAX_PACKET_BYTES);
        // Two digits a byte, some room for the framing, and whole words.
        gdb.bytes_per_read = ((packet - 16) / 2) & !3;
        gdb.resume()?;
        Ok(gdb)
    }

    fn halt(&mut self) -> Result<()> {
        self.running = false;
        self.write(&[INTERRUPT])?;
        while !is_stop_reply(&self.receive()?) {}
        Ok(())
    }

    fn resume(&mut self) -> Result<()> {
        self.write(&packet("c"))?;
        self.skip_to(b'+')?;
        self.running = true;
        Ok(())
    }

    fn read_halted(&mut self, range: &Range<u64>) -> Result<Vec<u8>> {
        let mut bytes: Vec<u8> = Vec::new();
        let mut address = range.start;
        while address < range.end {
            let wanted = self.bytes_per_read.min(range.end - address);
            let reply = self.request(&format!("m{address:x},{wanted:x}"))?;
            // A server may send less than was asked for. An error is `E` and two digits.
            let sent = hex::decode(&reply).ok();
            let sent = sent.filter(|sent| (1..=wanted).contains(&(sent.len() as u64)));
            let sent = sent.with_context(|| {
                format!("the target cannot read {address:#x}: is this ELF file built for it?")
            })?;
            address += sent.len() as u64;
            bytes.extend(sent);
        }
        Ok(bytes)
    }

    fn request(&mut self, command: &str) -> Result<String> {
        self.write(&packet(command))?;
        loop {
            let reply = self.receive()?;
            // QEMU announces the halt at a connection, and a target may print at any time.
            if !is_stop_reply(&reply) && !reply.starts_with('O') {
                return Ok(reply);
            }
        }
    }

    fn receive(&mut self) -> Result<String> {
        self.skip_to(b'$')?;
        let body = self.skip_to(b'#')?;
        let mut digits = [0; 2];
        self.stream.read_exact(&mut digits).map_err(broken)?;
        let intact = hex::decode(digits).is_ok_and(|stated| stated == [checksum(&body)]);
        ensure!(intact, "the GDB server sent a damaged packet");
        self.write(b"+")?;
        let reply = expand_runs(&body);
        ensure!(!reply.starts_with(['W', 'X']), "the target has exited");
        Ok(reply)
    }

    /// Returns what came before `mark`.
    fn skip_to(&mut self, mark: u8) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut limited = (&mut self.stream).take(MAX_PACKET_BYTES);
        limited.read_until(mark, &mut bytes).map_err(broken)?;
        match bytes.pop() {
            Some(last) if last == mark => Ok(bytes),
            _ if limited.limit() == 0 => bail!("the server does not speak GDB's protocol"),
            _ => Err(broken(ErrorKind::UnexpectedEof.into())),
        }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.stream.get_mut().write_all(bytes).map_err(broken)
    }
}

impl Target for Gdb {
    fn read(&mut self, ranges: &[Range<u64>]) -> Result<Reading> {
        let began = Instant::now();
        self.halt()?;
        let blocks = (ranges.iter())
            .map(|range| Ok((range.start, self.read_halted(range)?)))
            .collect::<Result<_>>()?;
        self.resume()?;
        let halted = began.elapsed();
        Ok(Reading { blocks, halted })
    }
}

// It never detaches: some servers then leave the target as it is, and it would have to be halted.
impl Drop for Gdb {
    fn drop(&mut self) {
        if !self.running {
            // The interrupt makes sure that `c` is heard. If this fails, there is no other way.
            let _ = self.write(&[INTERRUPT]).and_then(|()| self.resume());
        }
    }
}

fn open(address: &str) -> Result<TcpStream> {
    let candidates = (address.to_socket_addrs())
        .with_context(|| format!("{address} is not a port or a known HOST:PORT"))?;
    let mut outcome: io::Result<TcpStream> = Err(ErrorKind::NotFound.into());
    for candidate in candidates {
        outcome = outcome.or_else(|_| TcpStream::connect_timeout(&candidate, PATIENCE));
    }
    let stream = outcome.with_context(|| format!("no GDB server is listening on {address}"))?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    Ok(stream)
}

fn broken(error: io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut => {
            anyhow!("no answer from the GDB server in {PATIENCE:?}: is another debugger attached?")
        }
        _ => anyhow!("the connection to the GDB server was lost: {error}"),
    }
}

fn is_stop_reply(reply: &str) -> bool {
    matches!(reply.as_bytes(), [b'S' | b'T', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit())
}

fn checksum(body: &[u8]) -> u8 {
    body.iter().copied().fold(0, u8::wrapping_add)
}

fn packet(command: &str) -> Vec<u8> {
    format!("${command}#{:02x}", checksum(command.as_bytes())).into_bytes()
}

/// After `*`, a byte less 29 says how many more times the last character occurs.
fn expand_runs(body: &[u8]) -> String {
    let mut text = String::new();
    let mut bytes = body.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, text.chars().next_back()) {
            (b'*', Some(last)) => {
                let count = bytes.next().unwrap_or(0).saturating_sub(29);
                text.extend(std::iter::repeat_n(last, count.into()));
            }
            _ => text.push(byte.into()),
        }
    }
    text
}
