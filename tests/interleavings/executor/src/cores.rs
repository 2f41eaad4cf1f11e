//! The run queues, and the loops that serve them until no core has anything to do.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::atomic::Ordering::AcqRel;

use chancery_loom_core::execution::{self, CORES, step};
use chancery_loom_core::sync::atomic::AtomicBool;
use loom::thread::{self, Thread};

use crate::task::{Task, TaskRef};

/// In words. Enough to build a backtrace.
pub const STACK_SIZE: usize = 1 << 16;

/// How many tasks with no static storage a scenario may spawn.
const LOOSE_TASKS: usize = 12;

struct Core {
    queue: RefCell<Vec<TaskRef>>,
    /// Stands for the head of embassy's queue. Only its ordering matters.
    head: AtomicBool,
    thread: OnceCell<Thread>,
    asleep: Cell<bool>,
}

struct Board {
    cores: [Core; CORES],
    spawned: RefCell<Vec<TaskRef>>,
    loose: [OnceCell<Task>; LOOSE_TASKS],
}

fn board() -> &'static Board {
    static KEY: u8 = 0;
    execution::local(&KEY, || Board {
        cores: std::array::from_fn(|_| Core {
            queue: RefCell::default(),
            head: AtomicBool::new(false),
            thread: OnceCell::new(),
            asleep: Cell::new(false),
        }),
        spawned: RefCell::default(),
        loose: Default::default(),
    })
}

pub(crate) fn new_task() -> &'static Task {
    let free = board().loose.iter().find(|task| task.get().is_none());
    free.expect("more than `LOOSE_TASKS`")
        .get_or_init(Task::new)
}

pub(crate) fn adopt(task: TaskRef) {
    board().spawned.borrow_mut().push(task);
}

pub(crate) fn push(core: usize, task: TaskRef) {
    let core = &board().cores[core];
    assert!(
        core.thread.get().is_some() || !execution::is_racing(),
        "a task is on a core that is not in the race"
    );
    core.head.modify(AcqRel, |_| true);
    core.queue.borrow_mut().push(task);
    // Loom orders memory here, but no more than the core's next step, on `head`, does anyway.
    core.rouse();
}

impl Core {
    fn has_work(&self) -> bool {
        !self.queue.borrow().is_empty()
    }

    fn pass(&self) {
        self.head.modify(AcqRel, |_| false);
        self.queue.take().into_iter().rev().for_each(TaskRef::poll);
    }

    fn rouse(&self) {
        if let Some(thread) = self.thread.get().filter(|_| self.asleep.take()) {
            thread.unpark();
        }
    }

    /// Returns when the race is over.
    fn serve(&self, all: &[Self]) {
        while execution::is_racing() {
            if self.has_work() {
                self.pass();
            } else if all.iter().filter(|core| !core.asleep.get()).count() > 1 {
                self.asleep.set(true);
                step(thread::park);
            } else {
                execution::end_race();
                all.iter().for_each(Self::rouse);
            }
        }
    }
}

/// Runs the cores in turn, in one order only, until none has anything to do.
pub fn settle() {
    let cores = &board().cores;
    while cores.iter().any(Core::has_work) {
        cores.iter().for_each(Core::pass);
    }
}

/// Runs the first `count` cores in parallel until none has anything to do. Once an execution.
pub fn race(count: usize) {
    let (cores, absent) = board().cores.split_at(count);
    assert!(!absent.iter().any(Core::has_work), "too few cores");
    execution::begin_race();
    execution::become_core(0);
    cores[0].thread.get_or_init(thread::current);
    let mut threads = Vec::new();
    for (index, core) in cores.iter().enumerate().skip(1) {
        let serve = move || {
            execution::become_core(index);
            let cores = &board().cores[..count];
            cores[index].serve(cores);
        };
        let handle = thread::Builder::new().stack_size(STACK_SIZE).spawn(serve);
        let handle = handle.expect("loom's spawn cannot fail");
        core.thread.get_or_init(|| handle.thread().clone());
        threads.push(handle);
    }
    cores[0].serve(cores);
    for handle in threads {
        step(|| handle.join()).expect("a panic ends the process");
    }
}

/// Drops every task, so that none is left on a wait list, which outlives the execution.
pub fn drop_tasks() {
    (board().spawned.take().into_iter()).for_each(TaskRef::drop_future);
}
