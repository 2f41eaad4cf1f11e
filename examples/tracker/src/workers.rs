//! The tasks. None of them retries, times out or restarts anything.

use std::error::Error;

use chancery::{Lease, TaskNode, WorkQueue};
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::channel::Channel;
use embassy_time::{Duration, Ticker, Timer};

use crate::console::show;
use crate::hardware::{Button, Chip, Flash, I2c, ModemError, NoAnswer, Stack, Uart};
use crate::{MODEM, PACKER, SOS, STACK};

const SAMPLE_PERIOD: Duration = Duration::from_secs(5);
const REPORT_PERIOD: Duration = Duration::from_secs(10);
const READINGS_IN_A_PAGE: usize = 64;

static READINGS: Channel<CriticalSectionRawMutex, i16, 8> = Channel::new();

/// The sizes, in KiB, of recorded tracks that wait to be compressed.
pub static TRACKS: WorkQueue<u64, 4> = WorkQueue::new(&PACKER);

/// Writes readings to flash a page at a time, and the rest when it is stopped.
pub async fn logger(node: &'static TaskNode, flash: &mut Flash) {
    let mut page: Vec<i16> = Vec::new();
    while let Some(reading) = node.until_shutdown(READINGS.receive()).await {
        page.push(reading);
        if page.len() == READINGS_IN_A_PAGE {
            flash.write(&page).await;
            page.clear();
        }
    }
    page.extend(std::iter::from_fn(|| READINGS.try_receive().ok()));
    flash.write(&page).await;
    show(node.name, format_args!("flushed {} readings", page.len()));
}

/// Boots the modem, provides its network stack, and keeps checking the link.
pub async fn modem(node: &'static TaskNode, uart: &mut Uart) -> Result<(), ModemError> {
    STACK.provide(uart.boot_modem().await?);
    while node.until_shutdown(Timer::after_secs(1)).await.is_some() {
        uart.check_link().await?;
        node.beat();
    }
    Ok(())
}

/// Reports the position.
pub async fn uplink(node: &'static TaskNode, stack: Stack) -> Result<(), ModemError> {
    let mut ticker: Ticker = Ticker::every(REPORT_PERIOD);
    while node.until_shutdown(ticker.next()).await.is_some() {
        stack.send("position")?;
    }
    Ok(())
}

/// Samples one chip of the bus.
pub async fn sensor(node: &'static TaskNode, bus: I2c, chip: Chip) -> Result<(), NoAnswer> {
    let mut ticker: Ticker = Ticker::every(SAMPLE_PERIOD);
    while node.until_shutdown(ticker.next()).await.is_some() {
        READINGS.send(bus.read(chip)?).await;
    }
    Ok(())
}

/// Compresses tracks, at 10 ms a KiB.
pub async fn packer(node: &'static TaskNode) {
    while let Some(kib) = TRACKS.receive(node).await {
        Timer::after_millis(10 * kib).await;
    }
}

/// Sends an SOS for each press. It takes no node: `cancel` drops it to stop it.
pub async fn sos(button: &mut Button) -> ! {
    loop {
        button.wait_for_press().await;
        match send_sos().await {
            Ok(()) => show(SOS.name, "sent"),
            Err(error) => show(SOS.name, format_args!("not sent, {error}")),
        }
    }
}

async fn send_sos() -> Result<(), Box<dyn Error>> {
    // By day the modem is up already. At night, this lease powers it.
    let _lease: Lease = MODEM.acquire().await?;
    let stack: Stack = STACK.get().ok_or(ModemError::LinkLost)?;
    Ok(stack.send("SOS")?)
}
