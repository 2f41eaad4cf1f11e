//! Finds how deep the stack has been, by painting it first.

use core::ptr::{read_volatile, write_volatile};

const PAINT: u32 = 0xC5A9_7E31;
const PAINTED_BYTES: usize = 32 * 1024;
/// The compiler may push `paint`'s frame after it has read the stack pointer.
const OWN_FRAME_BYTES: usize = 32;

unsafe extern "C" {
    /// The top of the stack, from cortex-m-rt's linker script.
    static _stack_start: u32;
}

fn top() -> usize {
    &raw const _stack_start as usize
}

/// Call it before any interrupt is enabled.
#[inline(never)]
pub fn paint() {
    let in_use = cortex_m::register::msp::read() as usize - OWN_FRAME_BYTES;
    let mut address = top() - PAINTED_BYTES;
    while address < in_use {
        // SAFETY: below the stack pointer, and megabytes above the statics.
        unsafe { write_volatile(address as *mut u32, PAINT) };
        address += 4;
    }
}

/// The most bytes that the stack has held. Panics if it has outgrown the paint.
#[inline(never)]
pub fn high_water_mark() -> u32 {
    let bottom = top() - PAINTED_BYTES;
    let mut address = bottom;
    // SAFETY: within the stack, whose top is never paint.
    while unsafe { read_volatile(address as *const u32) } == PAINT {
        address += 4;
    }
    assert!(address > bottom);
    (top() - address) as u32
}
