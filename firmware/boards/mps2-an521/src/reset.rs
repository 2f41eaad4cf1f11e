//! Resets the board, and keeps a few words across that.

use core::mem::MaybeUninit;
use core::sync::atomic::AtomicU32;

/// The number of retained words.
pub const RETAINED_WORDS: usize = 32;

#[unsafe(link_section = ".uninit.retained")]
static mut RETAINED: MaybeUninit<[AtomicU32; RETAINED_WORDS]> = MaybeUninit::uninit();

/// Resets both cores and the devices.
pub fn now() -> ! {
    cortex_m::peripheral::SCB::sys_reset()
}

/// Words that survive a reset, the watchdog's too. After power-on they hold anything.
pub fn retained() -> &'static [AtomicU32; RETAINED_WORDS] {
    let mut words: *mut [AtomicU32; RETAINED_WORDS] = (&raw mut RETAINED).cast();
    // SAFETY: RAM always holds some value, and any is a valid word. Passing the pointer through
    // assembly stops the compiler from assuming that the words were never written.
    unsafe {
        core::arch::asm!("/* {0} */", inout(reg) words, options(nostack, preserves_flags));
        &*words
    }
}
