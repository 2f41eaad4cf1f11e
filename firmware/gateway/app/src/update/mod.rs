//! Updates. `ota` writes a checked image to the spare partition, the bootloader swaps it in, and
//! `trial` keeps it only if it turns out healthy.

pub mod installed;
pub mod ota;
pub mod trial;

use embassy_boot::{BlockingFirmwareState, FirmwareUpdaterError};
use embedded_storage::nor_flash::NorFlash;
use gateway_format::layout;
use gateway_format::partitions::{self, Partition, SharedFlash};

use crate::board::Flash;

type BootState<'a> = BlockingFirmwareState<'a, Partition<'a, Flash>>;

/// Reads or changes what the bootloader will do next.
fn with_boot_state<T>(
    flash: &SharedFlash<Flash>,
    action: impl FnOnce(&mut BootState) -> Result<T, FirmwareUpdaterError>,
) -> Result<T, FirmwareUpdaterError> {
    let mut word = [0; Flash::WRITE_SIZE];
    action(&mut BootState::new(
        partitions::open(flash, layout::STATE),
        &mut word,
    ))
}
