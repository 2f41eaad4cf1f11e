//! Nodes, their order, their executors and their resources, seen from outside in virtual time.
#![deny(warnings)]

mod calls;
mod declarations;
mod executors;
mod faults;
mod flags;
mod listeners;
mod logging;
mod modes;
mod order;
mod providers;
mod random_calls;
mod resources;
mod self_calls;
mod spawned;
mod status;
mod storage;
#[path = "../support/mod.rs"]
mod support;
mod timeouts;
mod workers;
