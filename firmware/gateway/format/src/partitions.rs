//! Opens the partitions of a flash.

use core::cell::RefCell;
use core::ops::Range;

use embassy_boot::BootLoaderConfig;
use embassy_embedded_hal::flash::partition::BlockingPartition;
use embassy_sync::blocking_mutex::NoopMutex;
use embassy_sync::blocking_mutex::raw::NoopRawMutex;
use embedded_storage::nor_flash::NorFlash;

use crate::layout;

/// A flash that the tasks of one executor share.
pub type SharedFlash<F> = NoopMutex<RefCell<F>>;
/// A part of a [`SharedFlash`].
pub type Partition<'f, F> = BlockingPartition<'f, NoopRawMutex, F>;

/// Opens one of the ranges in [`layout`].
pub fn open<F: NorFlash>(flash: &SharedFlash<F>, range: Range<u32>) -> Partition<'_, F> {
    Partition::new(flash, range.start, range.end - range.start)
}

/// The partitions that a bootloader swaps.
pub fn for_bootloader<F: NorFlash>(
    flash: &SharedFlash<F>,
) -> BootLoaderConfig<Partition<'_, F>, Partition<'_, F>, Partition<'_, F>> {
    BootLoaderConfig {
        active: open(flash, layout::ACTIVE),
        dfu: open(flash, layout::SPARE),
        state: open(flash, layout::STATE),
    }
}
