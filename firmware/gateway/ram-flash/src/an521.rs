//! The flash of QEMU's mps2-an521. QEMU rewrites the usual code memory at every reset, so the
//! partitions are in its 16 MiB of external RAM, which can be backed by a file and can run code.

use cortex_m::delay::Delay;
use gateway_format::layout::FLASH_BYTES;

use crate::RamFlash;

/// Where the flash appears.
pub const BASE: u32 = 0x8000_0000;

const CORE_HZ: u32 = 20_000_000;
/// Real flash takes ten times as long. This is enough for a test to cut the power during a swap.
const ERASE_MS: u32 = 4;

/// The flash of the board.
pub type Flash = RamFlash<&'static mut [u8]>;

/// Takes the flash, and SysTick for its timing.
///
/// # Safety
///
/// Call it once, on that board. Nothing else uses SysTick, and no write goes to the running image.
pub unsafe fn take() -> Flash {
    // SAFETY: the caller promises that this is the only reference. The running image is in the
    // range too, but is never changed through it.
    let memory = unsafe { core::slice::from_raw_parts_mut(BASE as *mut u8, FLASH_BYTES as usize) };
    RamFlash::new(memory, || {
        // SAFETY: promised by the caller of `take`.
        let systick = unsafe { cortex_m::Peripherals::steal() }.SYST;
        Delay::new(systick, CORE_HZ).delay_ms(ERASE_MS);
    })
}
