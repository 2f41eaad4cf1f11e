//! Putting tasks on cores.

use std::marker::PhantomData;

use crate::cores;
use crate::task::TaskRef;

/// As in embassy.
#[derive(Clone, Copy, Debug)]
pub enum SpawnError {
    /// The task's storage is in use.
    Busy,
}

/// As in embassy.
#[must_use]
pub struct SpawnToken<S>(TaskRef, PhantomData<S>);

impl<S> SpawnToken<S> {
    pub(crate) fn new(task: TaskRef) -> Self {
        Self(task, PhantomData)
    }

    /// As in embassy.
    pub fn id(&self) -> u32 {
        self.0.id()
    }
}

/// The executor of one core.
#[derive(Clone, Copy)]
pub struct Spawner(usize);

/// The real executor's tests see to it that only `Send` tasks cross cores.
pub type SendSpawner = Spawner;

impl Spawner {
    /// The executor of that core.
    pub const fn of_core(core: usize) -> Self {
        Self(core)
    }

    /// As in embassy.
    pub fn spawn<S>(&self, token: SpawnToken<S>) {
        token.0.spawn_on(self.0);
    }

    /// Spawns a future that has no static storage. Only outside a race.
    pub fn spawn_future(&self, future: impl Future + 'static) {
        let task = cores::new_task();
        assert!(task.claim());
        task.fill(future).spawn_on(self.0);
    }
}
