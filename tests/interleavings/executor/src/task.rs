//! A task's state, and its waker.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::task::{Context, RawWaker, RawWakerVTable, Waker};

use chancery_loom_core::sync::atomic::AtomicU8;

use crate::cores;

const SPAWNED: u8 = 1;
const QUEUED: u8 = 2;

pub(crate) struct Task {
    core: Cell<usize>,
    state: AtomicU8,
    future: RefCell<Option<Pin<Box<dyn Future<Output = ()>>>>>,
}

impl Task {
    pub(crate) fn new() -> Self {
        Self {
            core: Cell::new(0),
            state: AtomicU8::new(0),
            future: RefCell::new(None),
        }
    }

    /// Returns false if it is busy.
    pub(crate) fn claim(&self) -> bool {
        let claim = |state: u8| if state == 0 { SPAWNED | QUEUED } else { state };
        self.state.modify(Relaxed, claim) == 0
    }

    pub(crate) fn fill(&'static self, future: impl Future + 'static) -> TaskRef {
        self.future.replace(Some(Box::pin(async {
            future.await;
        })));
        TaskRef(self)
    }
}

/// As in embassy.
#[derive(Clone, Copy)]
pub struct TaskRef(&'static Task);

// SAFETY: loom's threads take turns on one real thread.
unsafe impl Send for TaskRef {}
// SAFETY: as for `Send`.
unsafe impl Sync for TaskRef {}

impl TaskRef {
    /// As in embassy.
    pub fn id(&self) -> u32 {
        ptr::from_ref(self.0).addr() as u32
    }

    pub(crate) fn spawn_on(self, core: usize) {
        self.0.core.set(core);
        cores::adopt(self);
        cores::push(core, self);
    }

    pub(crate) fn poll(self) {
        let Self(task) = self;
        task.state.modify(Relaxed, |state| state & !QUEUED);
        // SAFETY: the functions of `VTABLE` take a pointer to a task.
        let waker = unsafe { Waker::new(ptr::from_ref(task).cast(), &VTABLE) };
        let Some(mut future) = task.future.take() else {
            return;
        };
        let poll = future.as_mut().poll(&mut Context::from_waker(&waker));
        if poll.is_pending() {
            task.future.replace(Some(future));
        } else {
            drop(future);
            task.state.modify(Relaxed, |state| state & !SPAWNED);
        }
    }

    pub(crate) fn drop_future(self) {
        drop(self.0.future.take());
    }
}

static VTABLE: RawWakerVTable =
    RawWakerVTable::new(|task| RawWaker::new(task, &VTABLE), wake, wake, drop);

unsafe fn wake(task: *const ()) {
    // SAFETY: only `TaskRef::poll` makes these wakers.
    wake_task(TaskRef(unsafe { &*task.cast() }));
}

/// As in embassy.
pub fn task_from_waker(waker: &Waker) -> TaskRef {
    assert!(ptr::eq(waker.vtable(), &VTABLE), "not an executor's waker");
    // SAFETY: only `TaskRef::poll` makes these wakers.
    TaskRef(unsafe { &*waker.data().cast() })
}

/// As in embassy.
pub fn wake_task(task: TaskRef) {
    if task.0.state.modify(AcqRel, |state| state | QUEUED) & QUEUED == 0 {
        cores::push(task.0.core.get(), task);
    }
}
