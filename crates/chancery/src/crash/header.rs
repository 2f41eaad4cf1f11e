//! Words 0 to 3: what ended the firmware, and which nodes have caused resets.

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

const FORMAT: u8 = 1;
pub(super) const HEADER_WORDS: usize = 4;
pub(super) const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

/// The second byte of word 1. Any other value is the code of a fatal fault.
pub(super) struct Ending;

impl Ending {
    /// The firmware is running, or hung.
    pub(super) const NONE: u8 = 0;
    pub(super) const PANIC: u8 = 32;
    pub(super) const PANIC_IN_NO_NODE: u8 = 33;
    pub(super) const PLANNED: u8 = 34;
    /// Only in RAM.
    pub(super) const HANG: u8 = 35;
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Header {
    pub(super) ending: u8,
    pub(super) id: u8,
    pub(super) error_code: u8,
    /// Pairs of a node and its resets, in no order. An unused pair has no resets.
    pub(crate) strikes: [[u8; 2]; 4],
}

impl Header {
    pub(super) fn encode(self, fingerprint: u32) -> [u32; HEADER_WORDS] {
        let [[a, b], [c, d], [e, f], [g, h]] = self.strikes;
        let mut bytes: [[u8; 4]; HEADER_WORDS] = [
            fingerprint.to_le_bytes(),
            [FORMAT, self.ending, self.id, self.error_code],
            [a, b, c, d],
            [e, f, g, h],
        ];
        bytes[0] = CRC.checksum(bytes.as_flattened()).to_le_bytes();
        bytes.map(u32::from_le_bytes)
    }

    pub(super) fn decode(words: [u32; HEADER_WORDS], fingerprint: u32) -> Option<Self> {
        let [_, [_, ending, id, error_code], [a, b, c, d], [e, f, g, h]] =
            words.map(u32::to_le_bytes);
        let header = Self {
            ending,
            id,
            error_code,
            strikes: [[a, b], [c, d], [e, f], [g, h]],
        };
        // This checks the format and the checksum alike.
        (header.encode(fingerprint) == words).then_some(header)
    }

    pub(super) fn resets_by(&self, id: u8) -> u8 {
        self.strikes
            .iter()
            .find(|pair| pair[0] == id && pair[1] != 0)
            .map_or(0, |pair| pair[1])
    }

    /// Counts a reset. A fifth node takes the place of the one with the fewest.
    pub(super) fn strike(&mut self, id: u8) {
        let resets = self.resets_by(id);
        // An unused pair looks like node 0's.
        let fewest = |pair: &&mut [u8; 2]| (pair[0] != id || pair[1] == 0, pair[1]);
        if let Some(pair) = self.strikes.iter_mut().min_by_key(fewest) {
            *pair = [id, resets.saturating_add(1)];
        }
    }
}
