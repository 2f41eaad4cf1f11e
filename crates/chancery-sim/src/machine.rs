//! The state of the simulated device. There is one a process, and one host thread owns it.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Waker;

use crate::clock::Timers;
use crate::explore::Explorer;
use crate::limits::Limits;
use crate::scheduler::Scheduler;
use crate::seed::Dice;
use crate::settle::IdleWaiters;
use crate::watch::Watch;

thread_local! {
    static MACHINE: Cell<Option<&'static Machine>> = const { Cell::new(None) };
}

pub(crate) type FailureNote = Box<dyn FnOnce() -> String>;

pub(crate) struct Machine {
    pub(crate) scheduler: Scheduler,
    pub(crate) timers: Timers,
    pub(crate) body: Body,
    pub(crate) idle_waiters: IdleWaiters,
    pub(crate) limits: Limits,
    pub(crate) dice: Dice,
    pub(crate) watch: Watch,
    pub(crate) explorer: Explorer,
    pub(crate) failure_notes: RefCell<Vec<FailureNote>>,
}

impl Machine {
    #[track_caller]
    pub(crate) fn install() -> &'static Self {
        static INSTALLED: AtomicBool = AtomicBool::new(false);
        assert!(
            !INSTALLED.swap(true, Ordering::Relaxed),
            "a process can run only one simulation, because tasks and other statics cannot be \
             reset. Use `#[chancery_sim::test]`, which gives each test a process of its own."
        );
        let machine: &'static Self = Box::leak(Box::new(Self {
            scheduler: Scheduler::default(),
            timers: Timers::new(),
            body: Body::default(),
            idle_waiters: IdleWaiters::default(),
            limits: Limits::new(),
            dice: Dice::default(),
            watch: Watch::default(),
            explorer: Explorer::default(),
            failure_notes: RefCell::default(),
        }));
        MACHINE.set(Some(machine));
        Watch::install();
        machine
    }

    pub(crate) fn try_current() -> Option<&'static Self> {
        MACHINE.get()
    }

    #[track_caller]
    pub(crate) fn current() -> &'static Self {
        Self::try_current().expect(
            "no simulation runs on this thread: tasks, timers and `burn` work only inside \
             `#[chancery_sim::test]` or `chancery_sim::run`",
        )
    }

    /// Wakes a task on the kit's behalf, which for the body is not a poll to be counted.
    pub(crate) fn wake(&self, waker: Waker) {
        if self.body.is_woken_by(&waker) {
            self.body.make_due();
        } else {
            waker.wake();
        }
    }
}

/// The task that runs the test.
///
/// embassy does not tell which tasks a pass polls. So the kit holds back its own wakes of the body
/// until a pass begins: if the executor was not pended by then, the pass polls only the body.
#[derive(Default)]
pub(crate) struct Body {
    waker: OnceCell<Waker>,
    due: Cell<bool>,
}

impl Body {
    pub(crate) fn remember(&self, waker: &Waker) {
        self.waker.get_or_init(|| waker.clone());
    }

    pub(crate) fn is_woken_by(&self, waker: &Waker) -> bool {
        self.waker.get().is_some_and(|own| own.will_wake(waker))
    }

    pub(crate) fn make_due(&self) {
        self.due.set(true);
    }

    pub(crate) fn is_due(&self) -> bool {
        self.due.get()
    }

    pub(crate) fn enqueue_if_due(&self) {
        if let (true, Some(waker)) = (self.due.take(), self.waker.get()) {
            waker.wake_by_ref();
        }
    }
}
