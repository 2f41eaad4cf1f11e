//! A GDB server whose target is this process. It is as strict as QEMU's and as terse as any.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::FileExt;
use std::process::{Output, Stdio};
use std::thread;

use object::{Object, ObjectKind};
use rustix::process::{Pid, Signal, kill_process};

use super::fixture::on_self;

const PACKET_BYTES: usize = 0x1000;
/// It answers a longer request in part, as the protocol allows.
const MOST_BYTES_A_REPLY: usize = 1024;

/// What goes wrong, from the first read of RAM on.
#[derive(Clone, Copy, PartialEq)]
pub enum Trouble {
    None,
    OtherFirmware,
    ReadError,
    HangUp,
    Signal(Signal),
}

pub struct Visit {
    pub output: Output,
    pub left_running: bool,
}

/// Runs `top` against this process.
pub fn top(arguments: &[&str], trouble: Trouble) -> Visit {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = on_self("top");
    command
        .arg("--gdb")
        .arg(listener.local_addr().unwrap().port().to_string());
    command
        .args(arguments)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let child = command.spawn().unwrap();
    let pid = Pid::from_child(&child);
    let address = listener.local_addr().unwrap();
    let server = thread::spawn(move || serve(listener.accept().unwrap().0, pid, trouble));
    let output = child.wait_with_output().unwrap();
    // Frees the server if the tool never came.
    drop(TcpStream::connect(address));
    Visit {
        output,
        left_running: server.join().unwrap(),
    }
}

fn serve(mut stream: TcpStream, client: Pid, trouble: Trouble) -> bool {
    stream.set_nodelay(true).unwrap();
    let (memory, bias) = (File::open("/proc/self/mem").unwrap(), load_bias());
    let mut input = BufReader::new(stream.try_clone().unwrap());
    let (mut running, mut troubled, mut reads) = (false, false, 0);
    let mut send = move |prefix: &str, reply: Option<&str>| {
        // The client may have gone, which the next read shows.
        let _ = stream
            .write_all((prefix.to_owned() + &reply.map(packet).unwrap_or_default()).as_bytes());
    };
    send("", Some("T02thread:01;"));
    while let Some(byte) = next_byte(&mut input) {
        if running {
            assert_eq!(byte, 0x03, "only an interrupt may reach a running target");
            (running, reads) = (false, 0);
            send(&packet("O68690a"), Some("T02thread:01;"));
        } else if byte == b'$' {
            let command = command(&mut input);
            let Some((address, length)) =
                command.strip_prefix('m').and_then(|it| it.split_once(','))
            else {
                running = command == "c";
                send(
                    "+",
                    (!running).then_some(&format!("PacketSize={PACKET_BYTES:x};vContSupported+")),
                );
                continue;
            };
            let [address, length] =
                [address, length].map(|it| u64::from_str_radix(it, 16).unwrap());
            assert!(2 * length as usize <= PACKET_BYTES);
            let mut bytes = vec![0; MOST_BYTES_A_REPLY.min(length as usize)];
            memory.read_exact_at(&mut bytes, bias + address).unwrap();
            // The image is compared in one read a halt, and a sample takes several.
            reads += 1;
            let begins = !troubled && reads == 2;
            troubled |= begins;
            match trouble {
                Trouble::HangUp if troubled => break,
                Trouble::ReadError if troubled => bytes.clear(),
                Trouble::OtherFirmware if troubled => bytes[0] ^= 1,
                Trouble::Signal(signal) if begins => kill_process(client, signal).unwrap(),
                _ => {}
            }
            // Four more of the last character.
            let digits = hex::encode(&bytes).replace("00000", "0*!");
            send("+", Some(if bytes.is_empty() { "E14" } else { &digits }));
        }
    }
    running
}

fn next_byte(input: &mut impl Read) -> Option<u8> {
    let mut byte = [0];
    input.read_exact(&mut byte).ok().map(|()| byte[0])
}

fn command(input: &mut impl BufRead) -> String {
    let mut bytes = b"$".to_vec();
    input.read_until(b'#', &mut bytes).unwrap();
    input.take(2).read_to_end(&mut bytes).unwrap();
    let received = String::from_utf8(bytes).unwrap();
    let command = &received[1..received.len() - 3];
    assert_eq!(received, packet(command));
    command.to_owned()
}

fn packet(body: &str) -> String {
    format!("${body}#{:02x}", body.bytes().fold(0, u8::wrapping_add))
}

/// How far this process is from the addresses in its file.
fn load_bias() -> u64 {
    let path = std::env::current_exe().unwrap();
    let file = object::ReadCache::new(File::open(&path).unwrap());
    if object::File::parse(&file).unwrap().kind() != ObjectKind::Dynamic {
        return 0;
    }
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let first = maps
        .lines()
        .find(|line| line.ends_with(path.to_str().unwrap()));
    u64::from_str_radix(first.unwrap().split_once('-').unwrap().0, 16).unwrap()
}
