//! The node that writes an uploaded image to the spare partition.

use chancery::TaskNode;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::mutex::{Mutex, MutexGuard};
use embassy_sync::signal::Signal;
use embassy_time::{Duration, with_timeout};
use embedded_storage::nor_flash::{NorFlash, ReadNorFlash};
use gateway_format::image::{HEADER_BYTES, Header, ImageError};
use gateway_format::layout::{self, ERASED, SECTOR};
use gateway_format::partitions::{self, SharedFlash};
use gateway_format::version;
use sha2::{Digest, Sha256};

use super::installed::{self, Phase};
use crate::board::{Board, Flash, Target};
use crate::graph::OTA;
use crate::operator;

/// The size of a header, so that the first block is the header.
pub const BLOCK_BYTES: usize = HEADER_BYTES;
/// The node answers at once unless it has stopped.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);

static UPLOADER: Mutex<CriticalSectionRawMutex, ()> = Mutex::new(());
static BLOCK: Signal<CriticalSectionRawMutex, Block> = Signal::new();
static ANSWER: Signal<CriticalSectionRawMutex, Result<(), UpdateError>> = Signal::new();

#[derive(Clone, Copy)]
pub enum UpdateError {
    NotRunning,
    Busy,
    Image(ImageError),
    OtherBoard,
    Older { installed: &'static str },
    WrongLength { signed: u32, sent: u32 },
    Corrupt,
    Flash,
}

/// A piece of an image. The last one is padded.
pub struct Block {
    pub offset: u32,
    pub image_bytes: u32,
    pub bytes: [u8; BLOCK_BYTES],
}

/// The right to send blocks to the node, which one client has at a time.
pub struct Upload {
    _turn: MutexGuard<'static, CriticalSectionRawMutex, ()>,
}

impl Upload {
    pub fn begin() -> Result<Self, UpdateError> {
        if !OTA.is_running() {
            return Err(UpdateError::NotRunning);
        }
        let turn = UPLOADER.try_lock().map_err(|_| UpdateError::Busy)?;
        Ok(Self { _turn: turn })
    }

    /// Has the node write the next block. After the last, the device resets into the new image.
    pub async fn write(&mut self, block: Block) -> Result<(), UpdateError> {
        ANSWER.reset();
        BLOCK.signal(block);
        let answer = with_timeout(ANSWER_TIMEOUT, ANSWER.wait()).await;
        answer.unwrap_or(Err(UpdateError::NotRunning))
    }
}

impl Block {
    pub fn blank(offset: u32, image_bytes: u32) -> Self {
        Self {
            offset,
            image_bytes,
            bytes: [ERASED; _],
        }
    }
}

pub async fn run(node: &'static TaskNode, flash: &'static SharedFlash<Flash>) {
    // A block that was sent while the node was stopped has been refused already.
    BLOCK.reset();
    let mut code_digest: Option<[u8; 32]> = None;
    while let Some(block) = node.until_shutdown(BLOCK.wait()).await {
        ANSWER.signal(accept(flash, &block, &mut code_digest));
    }
}

fn accept(
    flash: &SharedFlash<Flash>,
    block: &Block,
    code_digest: &mut Option<[u8; 32]>,
) -> Result<(), UpdateError> {
    // Until a swap is settled, the spare partition holds an image that is still needed.
    if matches!(installed::phase(), Phase::Pending | Phase::Trial) {
        return Err(UpdateError::Busy);
    }
    if block.offset == 0 {
        *code_digest = Some(check_header(block)?);
    }
    // Without one, the node was restarted in the middle of this upload.
    let expected = code_digest.ok_or(UpdateError::NotRunning)?;
    write(flash, block)?;
    if block.offset + BLOCK_BYTES as u32 >= block.image_bytes {
        if digest_of_code(flash, block.image_bytes)? != expected {
            return Err(UpdateError::Corrupt);
        }
        super::with_boot_state(flash, |state| state.mark_updated())
            .map_err(|_| UpdateError::Flash)?;
        installed::set_phase(Phase::Pending);
        operator::reboot();
    }
    Ok(())
}

/// Returns the digest that the code must have.
fn check_header(block: &Block) -> Result<[u8; 32], UpdateError> {
    let identity = installed::identity().ok_or(UpdateError::Image(ImageError::BadSignature))?;
    let header = Header::verify(&block.bytes, &identity.key).map_err(UpdateError::Image)?;
    if header.board != Target::NAME {
        return Err(UpdateError::OtherBoard);
    }
    // A signature does not expire, so an old image would bring back the faults that it had.
    if let Some(installed) = installed::version()
        && version::is_older(header.version, installed)
    {
        return Err(UpdateError::Older { installed });
    }
    if header.image_bytes != block.image_bytes {
        return Err(UpdateError::WrongLength {
            signed: header.image_bytes,
            sent: block.image_bytes,
        });
    }
    Ok(header.code_digest)
}

fn write(flash: &SharedFlash<Flash>, block: &Block) -> Result<(), UpdateError> {
    let mut spare = partitions::open(flash, layout::SPARE);
    if block.offset.is_multiple_of(SECTOR) {
        let erased = spare.erase(block.offset, block.offset + SECTOR);
        erased.map_err(|_| UpdateError::Flash)?;
    }
    spare
        .write(block.offset, &block.bytes)
        .map_err(|_| UpdateError::Flash)
}

/// Reads the code back, so that the digest vouches for the flash as well as for the network.
fn digest_of_code(flash: &SharedFlash<Flash>, image_bytes: u32) -> Result<[u8; 32], UpdateError> {
    let mut spare = partitions::open(flash, layout::SPARE);
    let mut digest = Sha256::new();
    let mut bytes = [0; BLOCK_BYTES];
    for offset in (layout::HEADER_BYTES..image_bytes).step_by(BLOCK_BYTES) {
        spare
            .read(offset, &mut bytes)
            .map_err(|_| UpdateError::Flash)?;
        digest.update(&bytes[..BLOCK_BYTES.min((image_bytes - offset) as usize)]);
    }
    Ok(digest.finalize().into())
}
