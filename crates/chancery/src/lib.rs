//! A task supervisor for embassy firmware.
#![no_std]

mod macros;

/// What generated code needs. Not part of the public interface.
#[doc(hidden)]
pub mod __private {
    pub use chancery_macros::{GraphWithCfg, graph};
}
