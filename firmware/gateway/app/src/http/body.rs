//! Reads the bodies of requests.

use core::ops::RangeInclusive;

use embassy_time::{Duration, Instant, with_timeout};
use embedded_io_async::Read;
use gateway_format::image::{HEADER_BYTES, ImageError};
use gateway_format::layout::MAX_IMAGE_BYTES;
use serde::Deserialize;

use super::CLIENT_TIMEOUT;
use super::refusal::Refusal;
use crate::update::ota::{BLOCK_BYTES, Block, UpdateError, Upload};

/// A device that sleeps cannot be woken by a client, so it must wake by itself.
pub const SLEEP_MS: RangeInclusive<u64> = 1..=60 * 60 * 1000;
pub const MAX_JSON_BYTES: usize = 256;
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(5 * 60);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sleep {
    duration_ms: u64,
}

pub async fn sleep_duration(body: &mut impl Read, length: u64) -> Result<Duration, Refusal> {
    if length > MAX_JSON_BYTES as u64 {
        return Err(Refusal::JsonTooLarge);
    }
    let json = &mut [0; MAX_JSON_BYTES][..length as usize];
    fill(json, body).await?;
    match serde_json_core::from_slice(json) {
        Ok((Sleep { duration_ms }, _)) if SLEEP_MS.contains(&duration_ms) => {
            Ok(Duration::from_millis(duration_ms))
        }
        _ => Err(Refusal::BadSleep),
    }
}

pub async fn upload(body: &mut impl Read, length: u64) -> Result<(), Refusal> {
    if length > u64::from(MAX_IMAGE_BYTES) {
        return Err(UpdateError::Image(ImageError::TooLarge).into());
    }
    if length <= HEADER_BYTES as u64 {
        return Err(UpdateError::Image(ImageError::NotAnImage).into());
    }
    let image_bytes = length as u32;
    let mut upload = Upload::begin()?;
    let start = Instant::now();
    for offset in (0..image_bytes).step_by(BLOCK_BYTES) {
        if start.elapsed() > UPLOAD_TIMEOUT {
            return Err(Refusal::TooSlow);
        }
        let mut block = Block::blank(offset, image_bytes);
        let block_bytes = BLOCK_BYTES.min((image_bytes - offset) as usize);
        fill(&mut block.bytes[..block_bytes], body).await?;
        upload.write(block).await?;
    }
    Ok(())
}

async fn fill(bytes: &mut [u8], body: &mut impl Read) -> Result<(), Refusal> {
    let read = with_timeout(CLIENT_TIMEOUT, body.read_exact(bytes)).await?;
    read.map_err(|_| Refusal::Truncated)
}
