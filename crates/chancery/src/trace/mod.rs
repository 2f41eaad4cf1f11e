//! CPU time by node and by executor, from embassy's trace hooks.
//!
//! With `trace-hooks` this crate defines the hooks. With only `trace`, the application defines them
//! and forwards to the `on_*` recorders here. Ids are embassy's, times are ticks of `embassy_time`,
//! and all counters wrap: [`Snapshot`] turns them into shares of an interval.
//!
//! Recording a poll takes the same time in a graph of any size. The recorders never panic, whatever
//! order they are called in.

mod executor;
#[cfg(feature = "trace-hooks")]
mod hooks;
mod index;
mod usage;

pub use self::executor::{
    ExecutorStats, MAX_CORES, MAX_EXECUTORS, Stall, blocking_node, current_task,
    executor_idle_ticks, executor_stats, executors, on_executor_idle, on_poll_start,
    on_task_exec_begin, on_task_exec_end, set_core_id_fn, stalled_task,
};
pub(crate) use self::index::{GraphTrace, NodeTrace, index_task, register_plan};
pub use self::index::{on_task_end, register_graph};
pub use self::usage::{Share, Snapshot, Usage};
