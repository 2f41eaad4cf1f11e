//! What flash says about this device and the image that it runs.

use core::cell::Cell;
use core::ops::Range;

use embassy_boot::State;
use embassy_sync::blocking_mutex::CriticalSectionMutex;
use embassy_sync::once_lock::OnceLock;
use embedded_storage::nor_flash::ReadNorFlash;
use gateway_format::identity::Identity;
use gateway_format::image::Header;
use gateway_format::layout;
use gateway_format::partitions::{self, SharedFlash};
use heapless::String;
use serde::Serialize;

use crate::board::Flash;

/// How far the last update has come.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    /// The running image is here to stay.
    Confirmed,
    /// Another image is written, and the device is about to reset into it.
    Pending,
    /// The running image is new, and any reset brings back the one before.
    Trial,
    /// The running image is the one before an update that failed its trial.
    RolledBack,
}

static IDENTITY: OnceLock<Identity> = OnceLock::new();
static VERSION: OnceLock<String<32>> = OnceLock::new();
static PHASE: CriticalSectionMutex<Cell<Phase>> =
    CriticalSectionMutex::new(Cell::new(Phase::Confirmed));

/// Reads it all, once, before the graph starts.
pub fn load(flash: &SharedFlash<Flash>) {
    if let Some(identity) = Identity::decode(&read_start(flash, layout::IDENTITY)) {
        IDENTITY.get_or_init(|| identity);
    }
    if let Ok(header) = Header::trust(&read_start(flash, layout::ACTIVE)) {
        VERSION.get_or_init(|| header.version.try_into().expect("it fits the header"));
    }
    let state = super::with_boot_state(flash, |state| state.get_state());
    set_phase(match state.expect("the partition is inside the flash") {
        State::Swap => Phase::Trial,
        State::Revert => Phase::RolledBack,
        State::Boot | State::DfuDetach => Phase::Confirmed,
    });
}

fn read_start<const N: usize>(flash: &SharedFlash<Flash>, partition: Range<u32>) -> [u8; N] {
    let mut bytes = [0; N];
    partitions::open(flash, partition)
        .read(0, &mut bytes)
        .expect("the partition is inside the flash");
    bytes
}

/// `None` on a device that was never given one, which then accepts no change from anybody.
pub fn identity() -> Option<&'static Identity> {
    IDENTITY.try_get()
}

/// `None` if the code was loaded without its header, as a debugger does.
pub fn version() -> Option<&'static str> {
    VERSION.try_get().map(String::as_str)
}

pub fn phase() -> Phase {
    PHASE.lock(Cell::get)
}

pub(super) fn set_phase(phase: Phase) {
    PHASE.lock(|cell| cell.set(phase));
}
