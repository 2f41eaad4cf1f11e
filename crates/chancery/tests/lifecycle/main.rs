//! Nodes, their order, their executors and their resources, seen from outside in virtual time.
#![deny(warnings)]

mod acknowledgements;
mod aloof;
mod calls;
mod declarations;
mod durations;
mod executors;
mod faults;
mod flags;
mod followers;
mod listeners;
mod logging;
mod modes;
mod order;
mod outcomes;
mod paused_consumers;
mod provider_endings;
mod providers;
mod random_calls;
mod reasons;
mod resources;
mod resuming;
mod self_calls;
mod spawned;
mod status;
mod storage;
#[path = "../support/mod.rs"]
mod support;
mod timeouts;
mod waiters;
mod workers;
