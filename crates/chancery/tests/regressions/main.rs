//! Faults that random histories and the soak have found, each reduced to one deterministic case.

mod calls;
mod order;
mod pools;
mod providers;
mod support;
