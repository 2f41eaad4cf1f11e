//! What the gateway stores in flash, and where. The firmware, its bootloaders and the tooling all
//! use this crate, so they cannot disagree.
#![no_std]
#![warn(missing_docs)]

pub mod identity;
pub mod image;
pub mod layout;
#[cfg(feature = "partitions")]
pub mod partitions;
pub mod version;

pub use ed25519_compact::{KeyPair, PublicKey, Seed};
