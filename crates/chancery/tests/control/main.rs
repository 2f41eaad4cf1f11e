//! Control requests, pools and the work queue, in virtual time.
#![cfg(all(feature = "control", feature = "pool"))]

#[macro_use]
mod driver;
#[path = "../support/mod.rs"]
mod support;

mod by_hand;
mod cascades;
mod cooldown;
mod endings;
mod members;
mod order;
mod policies;
mod pool_cascades;
mod queue;
mod requests;
mod scaling;
mod sleep;
mod spares;
mod stress;
