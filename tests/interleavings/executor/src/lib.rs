//! What the runtime gets as `embassy_executor`: one executor for each of loom's threads.
//!
//! It takes the steps of embassy-executor 0.10 (`raw/mod.rs`, `raw/run_queue.rs`), with the weakest
//! orderings of its three kinds of task state, which are those for Cortex-M (`state_atomics_arm.rs`):
//!
//! | step | access |
//! | --- | --- |
//! | Wake: mark the task queued, and push it if it was not | `AcqRel` swap |
//! | Push a task, or take all that are queued, newest first | `AcqRel` read-modify-write |
//! | Mark a task not queued, just before its poll | `Relaxed` |
//! | Claim a task's storage, or free it | `Relaxed` |
//!
//! So a wake or a spawn that queues a task happens before its next poll. A wake that finds the task
//! queued already orders nothing.

pub use embassy_executor_macros::task;

mod cores;
mod spawner;
mod storage;
mod task;

pub use self::cores::{STACK_SIZE, drop_tasks, race, settle};
pub use self::spawner::{SendSpawner, SpawnError, SpawnToken, Spawner};

/// As in embassy.
pub mod raw {
    pub use crate::storage::TaskPool;
    pub use crate::task::{TaskRef, task_from_waker, wake_task};
}

/// What the code from embassy's `task` macro needs.
#[doc(hidden)]
pub mod _export {
    pub use crate::storage::{
        TaskFn, TaskPoolHolder, task_pool_align, task_pool_new, task_pool_size,
    };
}
