//! Tests embassy tasks on the host, in virtual time.
//!
//! Real embassy executors are polled on one thread until all are idle, and then the clock jumps to
//! the next deadline. Mark a test with [`macro@test`], or call [`run`] from a plain program. Both
//! hand over a [`Sim`], which controls the simulated device.
//!
//! ```
//! use embassy_time::{Duration, Instant, Timer};
//!
//! chancery_sim::run(async |sim| {
//!     let sleeper = sim.spawn(Timer::after_secs(3600));
//!     sim.advance(Duration::from_secs(3599)).await;
//!     assert!(!sleeper.is_finished());
//!     sleeper.await;
//!     assert_eq!(Instant::now().as_secs(), 3600);
//! });
//! ```
//!
//! This crate defines the time driver, the executor's pender and the critical section. A binary
//! that links it must not link another of any of them.

mod clock;
mod cpu;
mod critical;
mod events;
mod executor;
mod explore;
mod isolation;
mod limits;
mod machine;
mod promises;
mod run;
mod scheduler;
mod seed;
mod settle;
mod sim;
mod tamper;
mod task;
mod watch;

/// The function takes a [`Sim`] and runs as a task on the main executor. It may return a `Result`.
/// `#[should_panic]` and `#[ignore]` work as usual.
///
/// ```
/// use chancery_sim::Sim;
///
/// # /* Doctests leave out test functions.
/// #[chancery_sim::test]
/// # */
/// async fn a_task_returns_its_value(sim: Sim) {
///     assert_eq!(sim.spawn(async { 6 * 7 }).await, 42);
/// }
/// # chancery_sim::run(a_task_returns_its_value);
/// ```
pub use chancery_macros::sim_test as test;
pub use critical::in_critical_section;
pub use events::{Events, Record};
pub use executor::Executor;
pub use explore::explore;
#[doc(hidden)]
pub use isolation::run_test as __run_test;
pub use run::run;
pub use sim::{Sim, burn, current_core};
pub use tamper::INJECTED_ERROR;
pub use task::JoinHandle;
