//! A running target's memory, however it is reached.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, bail};

/// Reading across a gap of up to this many bytes is quicker than asking twice.
const MAX_GAP: u64 = 256;
/// How much of the image is compared in one halt: at first, and then with each sample.
const FIRST_CHECK_BYTES: usize = 1024;
const LATER_CHECK_BYTES: usize = 128;

pub trait Target {
    /// Reads all the ranges as close to one moment as it can, and leaves the target running.
    fn read(&mut self, ranges: &[Range<u64>]) -> Result<Reading>;
}

pub struct Reading {
    /// Each range's address and contents.
    pub blocks: Vec<(u64, Vec<u8>)>,
    pub halted: Duration,
}

impl Reading {
    /// Empty unless the range was asked for.
    pub fn get(&self, range: &Range<u64>) -> &[u8] {
        let found = self.blocks.iter().find_map(|(address, bytes)| {
            let start = usize::try_from(range.start.checked_sub(*address)?).ok()?;
            bytes.get(start..)?.get(..length(range))
        });
        found.unwrap_or_default()
    }
}

pub fn length(range: &Range<u64>) -> usize {
    (range.end - range.start) as usize
}

/// Fewer ranges that cover the same bytes.
pub fn merged(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, earlier| {
        let near = next.start <= earlier.end.saturating_add(MAX_GAP);
        if near {
            earlier.end = earlier.end.max(next.end);
        }
        near
    });
    ranges
}

/// The code and the constants that the target must hold.
pub struct Image(pub Vec<(u64, Vec<u8>)>);

/// A part of an [`Image`].
pub struct Piece<'a> {
    pub range: Range<u64>,
    bytes: &'a [u8],
}

impl Image {
    /// For comparing all of it before anything is shown.
    pub fn large_pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        self.pieces(FIRST_CHECK_BYTES)
    }

    /// For noticing an update afterwards. They come round again.
    pub fn small_pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        self.pieces(LATER_CHECK_BYTES).cycle()
    }

    fn pieces(&self, size: usize) -> impl Iterator<Item = Piece<'_>> + Clone {
        self.0.iter().flat_map(move |(address, section)| {
            let starts = (*address..u64::MAX).step_by(size);
            starts
                .zip(section.chunks(size))
                .map(|(start, bytes)| Piece {
                    range: start..start.saturating_add(bytes.len() as u64),
                    bytes,
                })
        })
    }
}

impl Piece<'_> {
    pub fn check(&self, reading: &Reading) -> Result<()> {
        let found = reading.get(&self.range);
        match (self.range.clone().zip(self.bytes).zip(found)).find(|((_, own), other)| own != other)
        {
            Some(((address, _), _)) => {
                bail!("the target does not run this ELF file: they differ at {address:#x}")
            }
            None => Ok(()),
        }
    }
}
