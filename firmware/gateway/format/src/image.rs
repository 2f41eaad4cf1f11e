//! A firmware image: a signed header, then the code.
//!
//! The header holds the code's digest, so a device can refuse a foreign image before it has
//! written a byte. The header is installed with the code, which is how firmware knows its version.

use core::fmt;
use core::ops::Range;

use ed25519_compact::{KeyPair, PublicKey, Signature};
use sha2::{Digest, Sha256};

use crate::layout::MAX_IMAGE_BYTES;

/// The size of a header.
pub const HEADER_BYTES: usize = crate::layout::HEADER_BYTES as usize;

const MAGIC_VALUE: &[u8; 4] = b"CHIM";
const FORMAT_VALUE: u32 = 1;

// Numbers are little-endian, and texts are padded with zeros.
const MAGIC: Range<usize> = 0..4;
const FORMAT: Range<usize> = 4..8;
const IMAGE_BYTES: Range<usize> = 8..12;
const BOARD: Range<usize> = 12..28;
const VERSION: Range<usize> = 28..60;
const CODE_DIGEST: Range<usize> = 60..92;
/// Covers everything before it.
const SIGNATURE: Range<usize> = HEADER_BYTES - Signature::BYTES..HEADER_BYTES;

/// Why an image cannot be made or used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageError {
    /// It does not begin as an image does.
    NotAnImage,
    /// Its header has this other format.
    UnknownFormat(u32),
    /// Another key signed it, or its header was changed.
    BadSignature,
    /// It does not fit the partition.
    TooLarge,
    /// Its board or version does not fit the header.
    BadText,
    /// Its version begins with no number, so no device could tell whether it is older.
    Unnumbered,
}

impl fmt::Display for ImageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAnImage => f.write_str("this is not a gateway image"),
            Self::UnknownFormat(format) => {
                write!(f, "the image has format {format}, not {FORMAT_VALUE}")
            }
            Self::BadSignature => f.write_str("the image is not signed with this device's key"),
            Self::TooLarge => write!(f, "an image may have at most {MAX_IMAGE_BYTES} bytes"),
            Self::BadText => write!(
                f,
                "a version must be 1 to {} printable ASCII characters with no space, and a board 1 to {}",
                VERSION.len(),
                BOARD.len()
            ),
            Self::Unnumbered => f.write_str("a version must begin with a number, as 1.2 does"),
        }
    }
}

impl core::error::Error for ImageError {}

/// What an image says about itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header<'a> {
    /// The board that it was built for.
    pub board: &'a str,
    /// Its name for people, and its place in [the order of images](crate::version::is_older).
    pub version: &'a str,
    /// Its size, with the header.
    pub image_bytes: u32,
    /// The SHA-256 of what follows the header.
    pub code_digest: [u8; 32],
}

impl<'a> Header<'a> {
    /// Makes the header to put before `code`.
    pub fn sign(
        board: &str,
        version: &str,
        code: &[u8],
        keys: &KeyPair,
    ) -> Result<[u8; HEADER_BYTES], ImageError> {
        let image_bytes = u32::try_from(HEADER_BYTES + code.len())
            .ok()
            .filter(|bytes| *bytes <= MAX_IMAGE_BYTES)
            .ok_or(ImageError::TooLarge)?;
        let mut bytes = [0; HEADER_BYTES];
        bytes[MAGIC].copy_from_slice(MAGIC_VALUE);
        bytes[FORMAT].copy_from_slice(&FORMAT_VALUE.to_le_bytes());
        bytes[IMAGE_BYTES].copy_from_slice(&image_bytes.to_le_bytes());
        write_text(&mut bytes[BOARD], board)?;
        write_text(&mut bytes[VERSION], version)?;
        if !bytes[VERSION.start].is_ascii_digit() {
            return Err(ImageError::Unnumbered);
        }
        bytes[CODE_DIGEST].copy_from_slice(&Sha256::digest(code));
        let signature = keys.sk.sign(&bytes[..SIGNATURE.start], None);
        bytes[SIGNATURE].copy_from_slice(&*signature);
        Ok(bytes)
    }

    /// Reads a header that `key` has signed.
    pub fn verify(bytes: &'a [u8; HEADER_BYTES], key: &PublicKey) -> Result<Self, ImageError> {
        let header = Self::trust(bytes)?;
        let signature = Signature::new(field(bytes, SIGNATURE));
        key.verify(&bytes[..SIGNATURE.start], &signature)
            .map_err(|_| ImageError::BadSignature)?;
        Ok(header)
    }

    /// Reads a header without looking at its signature, as for an image that is already running.
    pub fn trust(bytes: &'a [u8; HEADER_BYTES]) -> Result<Self, ImageError> {
        if bytes[MAGIC] != *MAGIC_VALUE {
            return Err(ImageError::NotAnImage);
        }
        match u32::from_le_bytes(field(bytes, FORMAT)) {
            FORMAT_VALUE => Ok(Self {
                board: read_text(&bytes[BOARD])?,
                version: read_text(&bytes[VERSION])?,
                image_bytes: u32::from_le_bytes(field(bytes, IMAGE_BYTES)),
                code_digest: field(bytes, CODE_DIGEST),
            }),
            other => Err(ImageError::UnknownFormat(other)),
        }
    }
}

fn field<const N: usize>(bytes: &[u8; HEADER_BYTES], range: Range<usize>) -> [u8; N] {
    core::array::from_fn(|index| bytes[range.clone()][index])
}

fn write_text(field: &mut [u8], text: &str) -> Result<(), ImageError> {
    let printable = text.bytes().all(|byte| byte.is_ascii_graphic());
    if !printable || !(1..=field.len()).contains(&text.len()) {
        return Err(ImageError::BadText);
    }
    field[..text.len()].copy_from_slice(text.as_bytes());
    Ok(())
}

fn read_text(field: &[u8]) -> Result<&str, ImageError> {
    let text = str::from_utf8(field).map_err(|_| ImageError::BadText)?;
    Ok(text.trim_end_matches('\0'))
}

#[cfg(test)]
mod tests {
    use ed25519_compact::Seed;

    use super::*;

    fn keys(seed: u8) -> KeyPair {
        KeyPair::from_seed(Seed::new([seed; 32]))
    }

    fn signed() -> [u8; HEADER_BYTES] {
        Header::sign("host", "1.2", b"code", &keys(1)).unwrap()
    }

    #[test]
    fn a_signed_header_reads_back() {
        let expected = Header {
            board: "host",
            version: "1.2",
            image_bytes: 2052,
            code_digest: Sha256::digest(b"code").into(),
        };
        assert_eq!(Header::verify(&signed(), &keys(1).pk), Ok(expected));
    }

    #[test]
    fn another_key_is_refused() {
        let refusal = Header::verify(&signed(), &keys(2).pk).err();
        assert_eq!(refusal, Some(ImageError::BadSignature));
    }

    #[test]
    fn the_signature_covers_every_field_and_the_padding() {
        let (header, key) = (signed(), keys(1).pk);
        let fields = [IMAGE_BYTES, BOARD, VERSION, CODE_DIGEST, SIGNATURE];
        let offsets = fields.map(|field| field.start);
        for offset in offsets.into_iter().chain([SIGNATURE.start - 1]) {
            let mut changed = header;
            changed[offset] ^= 1;
            let refusal = Header::verify(&changed, &key).err();
            assert_eq!(refusal, Some(ImageError::BadSignature), "at {offset}");
        }
    }

    #[test]
    fn a_newer_format_is_named() {
        let mut header = signed();
        header[FORMAT.start] = 2;
        assert_eq!(Header::trust(&header), Err(ImageError::UnknownFormat(2)));
    }

    #[test]
    fn what_does_not_fit_is_not_signed() {
        static CODE: [u8; MAX_IMAGE_BYTES as usize] = [0; _];
        let sign = |version, code| Header::sign("host", version, code, &keys(1)).err();
        assert_eq!(sign("1", &CODE[HEADER_BYTES..]), None);
        assert_eq!(
            sign("1", &CODE[HEADER_BYTES - 1..]),
            Some(ImageError::TooLarge)
        );
        for version in ["", "two words", "123456789012345678901234567890123"] {
            assert_eq!(sign(version, b""), Some(ImageError::BadText));
        }
        assert_eq!(sign("v1", b""), Some(ImageError::Unnumbered));
    }
}
