//! The static that embassy's `task` macro emits. Here it is one byte, whose address names its tasks.
#![allow(missing_docs, reason = "only generated code names these")]

use std::marker::PhantomData;
use std::sync::atomic::AtomicU8;

use chancery_loom_core::execution;

use crate::task::Task;
use crate::{SpawnError, SpawnToken};

#[repr(transparent)]
pub struct TaskPool<F, const N: usize>(AtomicU8, PhantomData<F>);

impl<F: Future + 'static, const N: usize> TaskPool<F, N> {
    pub fn spawn(&'static self, future: impl FnOnce() -> F) -> Result<SpawnToken<()>, SpawnError> {
        let tasks: &[Task; N] = execution::local(self, || std::array::from_fn(|_| Task::new()));
        let task = tasks.iter().find(|task| task.claim());
        Ok(SpawnToken::new(
            task.ok_or(SpawnError::Busy)?.fill(future()),
        ))
    }

    pub fn _spawn_async_fn(
        &'static self,
        future: impl FnOnce() -> F,
    ) -> Result<SpawnToken<()>, SpawnError> {
        self.spawn(future)
    }
}

#[repr(transparent)]
pub struct TaskPoolHolder<const SIZE: usize, const ALIGN: usize>(AtomicU8);

impl<const SIZE: usize, const ALIGN: usize> TaskPoolHolder<SIZE, ALIGN> {
    pub const fn get(&self) -> *const u8 {
        self.0.as_ptr()
    }
}

pub trait TaskFn<Args>: Copy {
    type Fut: Future + 'static;
}

impl<T: Copy + FnOnce() -> F, F: Future + 'static> TaskFn<()> for T {
    type Fut = F;
}

impl<T: Copy + FnOnce(A) -> F, A, F: Future + 'static> TaskFn<(A,)> for T {
    type Fut = F;
}

pub const fn task_pool_size<T: TaskFn<Args, Fut = F>, Args, F, const N: usize>(_: T) -> usize {
    size_of::<TaskPool<F, N>>()
}

pub const fn task_pool_align<T: TaskFn<Args, Fut = F>, Args, F, const N: usize>(_: T) -> usize {
    align_of::<TaskPool<F, N>>()
}

pub const fn task_pool_new<T: TaskFn<Args, Fut = F>, Args, F, const N: usize>(
    _: T,
) -> TaskPool<F, N> {
    TaskPool(AtomicU8::new(0), PhantomData)
}
