//! Faults that `cargo xtask verify` or a review has found, each reduced to one deterministic case.

mod calls;
mod detaching;
mod order;
mod pools;
mod providers;
mod sleep;
mod status;
mod support;
