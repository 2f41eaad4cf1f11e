//! The record that says who may change a device. It is written with the first image and is part
//! of none, so an image holds no secret and suits any device.

use core::ops::Range;

use ed25519_compact::PublicKey;
use sha2::{Digest, Sha256};

/// `CHID`, then format 1 as a little-endian word.
const PREFIX: &[u8; 8] = b"CHID\x01\0\0\0";
const TOKEN_DIGEST: Range<usize> = 8..40;
const KEY: Range<usize> = 40..72;

/// The token that a device accepts, and the key that must have signed its updates.
#[derive(Clone, Copy, Debug)]
pub struct Identity {
    token_digest: [u8; 32],
    /// Checks the signatures of images.
    pub key: PublicKey,
}

impl Identity {
    /// The size of the record.
    pub const BYTES: usize = KEY.end;

    /// An identity that keeps only a digest of `token`.
    pub fn new(token: &str, key: PublicKey) -> Self {
        let token_digest = Sha256::digest(token).into();
        Self { token_digest, key }
    }

    /// Whether this is the token. Comparing digests means that timing gives none of it away.
    pub fn accepts(&self, token: &str) -> bool {
        Sha256::digest(token)[..] == self.token_digest
    }

    /// The record to store.
    pub fn encode(&self) -> [u8; Self::BYTES] {
        let mut bytes = [0; Self::BYTES];
        bytes[..PREFIX.len()].copy_from_slice(PREFIX);
        bytes[TOKEN_DIGEST].copy_from_slice(&self.token_digest);
        bytes[KEY].copy_from_slice(&*self.key);
        bytes
    }

    /// Reads a record. Blank flash and other formats give `None`.
    pub fn decode(bytes: &[u8; Self::BYTES]) -> Option<Self> {
        bytes.starts_with(PREFIX).then_some(Self {
            token_digest: bytes[TOKEN_DIGEST].try_into().ok()?,
            key: PublicKey::from_slice(&bytes[KEY]).ok()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored() -> [u8; Identity::BYTES] {
        Identity::new("sesame", PublicKey::new([7; 32])).encode()
    }

    #[test]
    fn a_stored_identity_accepts_only_its_token() {
        let identity = Identity::decode(&stored()).unwrap();
        assert!(identity.accepts("sesame"));
        for other in ["", "sesam", "sesame ", "Sesame"] {
            assert!(!identity.accepts(other), "{other:?}");
        }
    }

    #[test]
    fn blank_flash_and_other_formats_are_no_identity() {
        assert!(Identity::decode(&[0xFF; Identity::BYTES]).is_none());
        let mut newer = stored();
        newer[4] = 2;
        assert!(Identity::decode(&newer).is_none());
    }
}
