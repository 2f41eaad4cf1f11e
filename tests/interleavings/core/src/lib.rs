//! What the runtime gets as `core`: all of the real one, but for atomics that loom watches.

pub use core::*;

mod atomic;
pub mod execution;
mod trace;

/// In place of `core::sync`.
pub mod sync {
    /// Only what is modelled, so that the use of anything else fails to build.
    pub mod atomic {
        pub use core::sync::atomic::{Ordering, compiler_fence};

        pub use crate::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicUsize, fence};
    }
}
