//! Faults that `cargo xtask verify` has found, each reduced to one deterministic case.

mod calls;
mod order;
mod pools;
mod providers;
mod status;
mod support;
