//! Where the bytes that make up a status are. That depends on the target and on the features.

use core::mem::offset_of;

use crate::crash::{CrashState, Header};
use crate::plan::{HolderBits, Leases, Recovery, Side};
use crate::slot::SlotState;
use crate::{ResourceSlot, SpawnerSlot, TaskHandle};

macro_rules! encoding {
    ($($(#[$meta:meta])* $field:ident: $value:expr,)*) => {
        /// A firmware's sizes, and offsets within each record.
        #[derive(Clone, Copy)]
        pub struct Encoding {
            $($(#[$meta])* pub $field: usize,)*
        }

        impl Encoding {
            /// This build's, in the order of the fields.
            pub const OWN: &[usize] = &[$($value),*];

            /// Reads another build's [`Self::OWN`].
            pub fn new(numbers: &[usize]) -> Option<Self> {
                let &[$($field),*] = numbers else { return None };
                Some(Self { $($field),* })
            }
        }
    };
}

// `__describe_graph!` writes as many numbers as there are here.
encoding! {
    handle_size: size_of::<TaskHandle>(),
    link: offset_of!(TaskHandle, link),
    flags: offset_of!(TaskHandle, flags),
    error_code: offset_of!(TaskHandle, error_code),
    phase: offset_of!(TaskHandle, phase),
    intent: offset_of!(TaskHandle, intent),
    signals: offset_of!(TaskHandle, signals),
    fault: offset_of!(TaskHandle, fault),
    /// 0 without tracing, like the next.
    exec_ticks: TRACE[0],
    max_poll_ticks: TRACE[1],
    side_size: size_of::<Side>(),
    outlook: offset_of!(Side, outlook),
    recovery_size: size_of::<Recovery>(),
    restarts: offset_of!(Recovery, restarts),
    streak: offset_of!(Recovery, streak),
    exited: offset_of!(Recovery, exited),
    lease_count: offset_of!(Leases<[HolderBits; 1]>, count),
    /// `offset_of!` cannot look into an `Option`. Its tag comes first.
    strikes: offset_of!(CrashState, found) + size_of::<Option<Header>>() - size_of::<Header>()
        + offset_of!(Header, strikes),
}

#[cfg(feature = "trace")]
const TRACE: [usize; 2] = {
    let [exec, longest] = crate::trace::NodeTrace::TICKS_AT;
    let trace = offset_of!(TaskHandle, trace);
    [trace + exec, trace + longest]
};
#[cfg(not(feature = "trace"))]
const TRACE: [usize; 2] = [0; 2];

/// The offset of the byte that says whether the slot is full.
pub const fn resource_filled_at<T>(_: &ResourceSlot<T>) -> u64 {
    (offset_of!(ResourceSlot<T>, state) + offset_of!(SlotState, filled)) as u64
}

/// The same for an executor's slot.
pub const fn executor_filled_at() -> u64 {
    offset_of!(SpawnerSlot, state.filled) as u64
}
