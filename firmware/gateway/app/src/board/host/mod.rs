//! A process as a board: sockets on 127.0.0.1, a file as flash, and threads for the tier and core 1.
//!
//! A reset executes the program again. An update is checked, swapped, tried and rolled back as on
//! the other boards, but the code that runs is always this program's.

#[cfg(not(feature = "host-usb"))]
mod sockets;
#[cfg(feature = "host-usb")]
mod usb_bus;
#[cfg(feature = "host-usb")]
mod usb_computer;

use std::cell::Cell;
use std::error::Error;
use std::fs::File;
use std::net::{Ipv4Addr, SocketAddr};
use std::os::unix::process::CommandExt;
use std::process::{self, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, panic, thread};

use chancery::SpawnerSlot;
use embassy_boot::BootLoader;
use embassy_executor::{Executor, Spawner};
use gateway_format::layout::{FLASH_BYTES, SECTOR};
use gateway_format::partitions::{self, SharedFlash};
use memmap2::MmapMut;
use ram_flash::RamFlash;

use super::simulated::Thermometer;
use super::{Board, Parts};
use crate::beacon::Led;
use crate::graph::{CORE_1, CRASH_RECORD, TIER};
#[cfg(not(feature = "host-usb"))]
use sockets as link;
#[cfg(feature = "host-usb")]
use usb_computer as link;

const USAGE: &str =
    "usage: gateway FLASH_FILE PORT; `cargo xtask demo` makes the file and runs this";

/// The environment variable that carries the crash record across a reset, as RAM would.
const RETAINED: &str = "GATEWAY_RETAINED";

static FED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Tracing takes each thread for a core.
    static CORE: Cell<usize> = const { Cell::new(0) };
}

pub struct Host;

impl Board for Host {
    const NAME: &str = "host";

    type Network = link::Link;
    type Flash = RamFlash<MmapMut>;
    type Sensor = Thermometer;
    type Led = NoLed;

    fn feed_watchdog() {
        FED.store(true, Ordering::Relaxed);
    }

    fn reset() -> ! {
        let mut arguments = env::args_os();
        let program = arguments.next().expect("a process knows its program");
        let words = CRASH_RECORD
            .each_ref()
            .map(|word| word.load(Ordering::Relaxed).to_string());
        let error = Command::new(program)
            .args(arguments)
            .env(RETAINED, words.join(" "))
            .exec();
        fail(&format!("cannot reset: {error}"))
    }
}

pub struct NoLed;

impl Led for NoLed {
    fn set_lit(&mut self, _: bool) {}
}

pub fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [flash_file, port] = &arguments[..] else {
        fail(USAGE)
    };
    let port: u16 = port.parse().unwrap_or_else(|_| fail(USAGE));
    let flash = boot(flash_file).unwrap_or_else(|error| fail(&format!("{flash_file}: {error}")));

    for (word, text) in CRASH_RECORD
        .iter()
        .zip(env::var(RETAINED).unwrap_or_default().split(' '))
    {
        word.store(text.parse().unwrap_or(0), Ordering::Relaxed);
    }

    // A panic would otherwise end one thread, and leave the rest of the device running.
    panic::set_hook(Box::new(|info| fail(&info.to_string())));
    thread::spawn(run_watchdog);
    chancery::trace::set_core_id_fn(|| CORE.get());
    start_executor(&TIER, 1);
    start_executor(&CORE_1, 2);
    run_executor(|spawner| {
        let parts = Parts {
            network: link::connect(spawner, SocketAddr::from((Ipv4Addr::LOCALHOST, port))),
            flash,
            sensor: Thermometer,
            led: NoLed,
        };
        crate::start(spawner, parts);
    })
}

/// Opens the flash, and does a bootloader's work on it.
fn boot(flash_file: &str) -> Result<RamFlash<MmapMut>, Box<dyn Error>> {
    let file = File::options().read(true).write(true).open(flash_file)?;
    // SAFETY: the file is this device's own, and nothing else changes it while the device is on.
    let memory = unsafe { MmapMut::map_mut(&file) }?;
    if memory.len() < FLASH_BYTES as usize {
        return Err(format!("a flash file has at least {FLASH_BYTES} bytes").into());
    }
    let flash = SharedFlash::new(RamFlash::new(memory, || {}).into());
    BootLoader::new(partitions::for_bootloader(&flash))
        .prepare_boot(&mut [0; SECTOR as usize])
        .map_err(|error| format!("cannot boot: {error:?}"))?;
    Ok(flash.into_inner().into_inner())
}

fn run_watchdog() {
    loop {
        thread::sleep(crate::WATCHDOG_TIMEOUT.into());
        if !FED.swap(false, Ordering::Relaxed) {
            Host::reset();
        }
    }
}

fn start_executor(slot: &'static SpawnerSlot, core: usize) {
    thread::spawn(move || {
        CORE.set(core);
        run_executor(|spawner| slot.set(spawner.make_send()))
    });
}

fn run_executor(init: impl FnOnce(Spawner)) -> ! {
    Box::leak(Box::new(Executor::new())).run(init)
}

fn fail(message: &str) -> ! {
    eprintln!("error: {message}");
    process::exit(1)
}
