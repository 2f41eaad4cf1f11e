//! The bootloader for the RP2350: finishes any swap or rollback, then runs the active image.
//!
//! It is built and linked in CI, and has not been run on hardware.
#![no_std]
#![no_main]

use embassy_boot_rp::{BootLoader, WatchdogFlash};
use embassy_rp::flash::FLASH_BASE;
use embassy_time::Duration;
use gateway_format::layout::{CODE, FLASH_BYTES};
use gateway_format::partitions::{self, SharedFlash};

/// The time that an image has to begin feeding the watchdog. One that hangs sooner is rolled back.
const START_TIMEOUT: Duration = Duration::from_secs(8);

#[cortex_m_rt::entry]
fn main() -> ! {
    let chip = embassy_rp::init(Default::default());
    let flash: WatchdogFlash<{ FLASH_BYTES as usize }> =
        WatchdogFlash::start(chip.FLASH, chip.WATCHDOG, START_TIMEOUT);
    let flash = SharedFlash::new(flash.into());
    let bootloader: BootLoader = BootLoader::prepare(partitions::for_bootloader(&flash));
    // SAFETY: the active partition holds an image that was linked for this address.
    unsafe { bootloader.load(FLASH_BASE as u32 + CODE.start) }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // The watchdog resets the chip, and a swap carries on from where it was interrupted.
    loop {
        cortex_m::asm::wfe();
    }
}
