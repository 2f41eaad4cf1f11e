//! A task supervisor for embassy firmware.
//!
//! Declare the tasks and what each needs with [`supervisor_graph!`]. A [`Supervisor`] then starts
//! and stops them in order, places them on tiers and cores, scales pools and repairs failures. Each
//! worker talks to it through its [`TaskNode`]. There is no allocation and no HAL.
//!
//! ```
//! use chancery::{Supervisor, TaskNode, supervisor_graph};
//!
//! supervisor_graph! {
//!     node NET = Terminate, task: net, restart: on_failure;
//!     node APP = Terminate, deps: [NET], task: app;
//! }
//!
//! async fn net(node: &'static TaskNode) -> Result<(), u8> {
//!     node.wait_shutdown().await;
//!     Ok(())
//! }
//!
//! async fn app(node: &'static TaskNode) {
//!     node.wait_shutdown().await;
//! }
//!
//! #[embassy_executor::task]
//! async fn supervise(spawner: embassy_executor::Spawner) {
//!     Supervisor::new(&GRAPH).run(spawner).await
//! }
//! # fn main() { chancery_sim::run(async |sim| {
//! # sim.spawner().spawn(supervise(sim.spawner()).unwrap());
//! # APP.wait_up().await;
//! # }) }
//! ```
//!
//! # Features
//!
//! | feature | adds |
//! | --- | --- |
//! | `control` (default) | Requests to activate and deactivate nodes, from anywhere. |
//! | `pool` (default) | Elastic pools, and the work queue that feeds one. |
//! | `local-resources` | `local` slots, for values that are not `Send`. The macro then emits an `unsafe impl Sync`: your own calls on such a slot must stay on its consumers' executor. |
//! | `defmt`, `log` | Transitions, faults and workers' errors in that log. |
//! | `trace` | CPU time by node and by executor, from embassy's trace hooks. |
//! | `trace-hooks` | `trace`, and the definitions of those hooks. |
//! | `trace-nested` | `trace`, not charging a poll for the time that it was preempted. |
//! | `metadata-names` | Nodes' names in their tasks' embassy metadata. |
//! | `trace-names` | `trace` and `metadata-names`. |
#![no_std]
#![deny(unsafe_code)]

#[cfg(test)]
extern crate std;

#[doc(hidden)]
mod adopt;
mod call;
mod cell;
#[cfg(feature = "control")]
mod control;
mod crash;
mod engine;
mod exit;
mod fault;
mod graph;
mod handle;
#[doc(hidden)]
mod inspect;
mod lease;
mod link;
mod lock;
mod macros;
#[cfg(test)]
mod model;
mod node;
#[doc(hidden)]
mod plan;
#[cfg(feature = "pool")]
mod pool;
mod profile;
mod protocol;
#[doc(hidden)]
mod reconciler;
mod run;
mod seat;
#[doc(hidden)]
mod shell;
mod slot;
mod spawner_slot;
mod status;
mod supervisor;
#[cfg(feature = "test-hooks")]
#[doc(hidden)]
pub mod test_hooks;
mod text;
#[cfg(feature = "trace")]
pub mod trace;
mod wait_list;
mod wake;
mod watch;
mod watchdog;

#[cfg(feature = "control")]
pub use self::control::{ControlCommand, ControlOp, request_control, wait_control};
pub use self::crash::{Crash, CrashCause, CrashStore};
pub use self::exit::ErrorCode;
pub use self::fault::{Cause, Fault};
pub use self::graph::Graph;
pub use self::handle::TaskHandle;
pub use self::lease::Lease;
pub use self::node::{Mode, TaskNode};
#[cfg(feature = "pool")]
pub use self::pool::{
    DeferredShrink, ElasticPool, FixedSize, Pool, PoolAction, PoolStats, ScaleAction,
    ScalingPolicy, WorkQueue, wait_scale,
};
pub use self::profile::Profile;
pub use self::protocol::{UntilShutdown, WaitShutdown};
pub use self::seat::SHARED_SEATS;
pub use self::slot::{ResourceGate, ResourceSlot};
pub use self::spawner_slot::SpawnerSlot;
pub use self::status::{Event, Reason, State, Status};
pub use self::supervisor::Supervisor;
pub use self::watchdog::Unwatched;

/// Has every pool's policy consulted. May be called from an interrupt.
///
/// A change in a member's load does this by itself. Without the `pool` feature it does nothing.
#[inline]
pub fn request_scale() {
    #[cfg(feature = "pool")]
    pool::consult(true);
}

/// What generated code needs. Not part of the public interface.
#[doc(hidden)]
pub mod __private {
    pub use chancery_macros::{GraphWithCfg, graph};
    pub use embassy_executor;

    pub use crate::adopt::{adopted, name_own_task, report_first_pass, report_up, spawn};
    pub use crate::crash::{CrashPlan, CrashState};
    pub use crate::exit::{Exit, Probe, Supplied};
    pub use crate::plan::*;
    #[cfg(feature = "pool")]
    pub use crate::pool::PoolState;
    pub use crate::reconciler::{FatalFault, Reconciler};
    pub use crate::shell::shell;
    pub use crate::slot::{Loan, SlotState};

    /// What `cargo chancery` needs.
    pub mod inspect {
        pub use crate::inspect::*;
    }

    /// The traits whose methods a [`Probe`] chooses between.
    pub mod probe {
        pub use crate::exit::{LogDebug, LogFormatted, LogNothing, OwnCode, VariantCode};
    }
}
