//! The partitions, as offsets from the start of flash. They are the same on every board.

use core::ops::Range;

/// The unit of erasing, in bytes.
pub const SECTOR: u32 = 4096;
/// What an erased byte reads as.
pub const ERASED: u8 = 0xFF;
/// The bytes of an image that come before its code. The vector table that follows needs this
/// alignment.
pub const HEADER_BYTES: u32 = 2048;

/// The bootloader, on a board that boots from this flash.
pub const BOOTLOADER: Range<u32> = 0..14 * SECTOR;
/// Who may change the device. No update touches it.
pub const IDENTITY: Range<u32> = after(BOOTLOADER, 1);
/// embassy-boot's record of a swap.
pub const STATE: Range<u32> = after(IDENTITY, 1);
/// The image that runs.
pub const ACTIVE: Range<u32> = after(STATE, 128);
/// The next image or the last one. A swap needs one sector more than it moves.
pub const SPARE: Range<u32> = after(ACTIVE, 129);

/// The code within [`ACTIVE`], which begins with the vector table.
pub const CODE: Range<u32> = ACTIVE.start + HEADER_BYTES..ACTIVE.end;
/// The largest image, with its header.
pub const MAX_IMAGE_BYTES: u32 = ACTIVE.end - ACTIVE.start;
/// The flash that the gateway needs.
pub const FLASH_BYTES: u32 = SPARE.end;

const fn after(previous: Range<u32>, sectors: u32) -> Range<u32> {
    previous.end..previous.end + sectors * SECTOR
}
