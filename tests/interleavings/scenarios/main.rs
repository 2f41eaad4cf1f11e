//! Races on the shipped runtime, in every interleaving up to a bound on preemptions.
//!
//! A scenario sets a graph up, spawns a few tasks on different cores, and lets them race until no
//! core has anything to do. Time stands still unless a task moves it, so no timeout hides a lost
//! wake-up: a task that has not returned by then is a failure.
//!
//! `cargo test` allows no preemption. `cargo xtask verify interleavings` goes deeper.

mod board;
mod calls;
mod clock;
mod control;
mod explore;
mod leases;
mod order;
mod pause;
mod queue;
mod slots;
mod waiters;
mod witness;
mod worker_calls;
mod workers;
