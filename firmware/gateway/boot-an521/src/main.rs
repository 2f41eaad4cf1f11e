//! The bootloader for QEMU's mps2-an521: finishes any swap or rollback, then runs the active image.
#![no_std]
#![no_main]

use board_mps2_an521::{reset, watchdog};
use embassy_boot::{AlignedBuffer, BootLoader};
use embassy_time::Duration;
use gateway_format::layout::{CODE, SECTOR};
use gateway_format::partitions::{self, SharedFlash};

/// The time that an image has to begin feeding the watchdog. One that hangs sooner is rolled back.
const START_TIMEOUT: Duration = Duration::from_secs(8);

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: called once, by a program that does not run from that flash.
    let flash = SharedFlash::new(unsafe { ram_flash::an521::take() }.into());
    BootLoader::new(partitions::for_bootloader(&flash))
        .prepare_boot(&mut AlignedBuffer([0; SECTOR as usize]).0)
        .expect("the partitions are inside the flash");

    watchdog::start(START_TIMEOUT);
    let vector_table = ram_flash::an521::BASE + CODE.start;
    // SAFETY: the active partition holds an image that was linked for this address.
    unsafe {
        cortex_m::Peripherals::steal().SCB.vtor.write(vector_table);
        cortex_m::asm::bootload(vector_table as *const u32)
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // A swap carries on from where it was interrupted.
    reset::now()
}
