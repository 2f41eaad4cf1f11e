//! What scenarios observe with. None of it orders memory, so it hides nothing.

use std::cell::{Cell, OnceCell, RefCell};
use std::future::poll_fn;
use std::task::{Poll, Waker};

use chancery::{State, TaskNode};
use chancery_loom_core::execution::{self, Conflict};
use loom::cell::UnsafeCell;

/// How many [`Data`] one race may use.
const STOCK: usize = 8;

#[derive(Default)]
struct Witness {
    unused: RefCell<Vec<UnsafeCell<()>>>,
    is_over: Cell<bool>,
}

fn witness() -> &'static Witness {
    static KEY: u8 = 0;
    execution::local(&KEY, Witness::default)
}

/// Loom takes a cell's creation for a write, so all are made before the race.
pub fn stock_up() {
    let cells = (0..STOCK).map(|_| UnsafeCell::new(()));
    witness().unused.replace(cells.collect());
}

/// The scenario is over, and its workers are about to be dropped in no order.
pub fn look_away() {
    witness().is_over.set(true);
}

/// A number in ordinary memory. Loom fails any two accesses, one a write, that nothing orders.
pub struct Data(#[expect(dead_code, reason = "gives it an address of its own")] u8);

#[derive(Default)]
struct Contents {
    value: Cell<u32>,
    conflict: Conflict,
    cell: OnceCell<UnsafeCell<()>>,
}

impl Contents {
    fn cell(&self) -> Option<&UnsafeCell<()>> {
        let take = || {
            witness()
                .unused
                .borrow_mut()
                .pop()
                .expect("too many `Data`")
        };
        execution::is_racing().then(|| self.cell.get_or_init(take))
    }
}

impl Data {
    pub const fn new() -> Self {
        Self(0)
    }

    pub fn read(&'static self) -> u32 {
        let contents = execution::local(self, Contents::default);
        contents.cell().inspect(|cell| cell.with(|_| ()));
        contents.value.get()
    }

    /// Reads it from outside the program, where nothing need order the read.
    pub fn peek(&'static self) -> u32 {
        let contents = execution::local(self, Contents::default);
        contents.conflict.touch();
        contents.value.get()
    }

    pub fn increment(&'static self) {
        let contents = execution::local(self, Contents::default);
        contents.conflict.touch();
        contents.cell().inspect(|cell| cell.with_mut(|_| ()));
        contents.value.update(|value| value + 1);
    }
}

/// What a node's workers have done, in ordinary memory.
pub struct Runs {
    pub begun: Data,
    pub ended: Data,
}

pub fn runs(node: &'static TaskNode) -> &'static Runs {
    execution::local(node, || Runs {
        begun: Data::new(),
        ended: Data::new(),
    })
}

/// How many runs of the node have begun, and how many have ended.
pub fn counts(node: &'static TaskNode) -> (u32, u32) {
    (runs(node).begun.read(), runs(node).ended.read())
}

/// At rest: the node has a run exactly if `running`, and says so.
#[track_caller]
pub fn assert_running(node: &'static TaskNode, running: bool) {
    let (begun, ended) = counts(node);
    assert_eq!(begun - ended, running.into(), "runs of {}", node.name);
    assert_eq!(node.is_running(), running);
    assert_eq!(node.status().state == State::Running, running);
}

/// A worker holds this for its whole run. At both ends it reads what its dependencies wrote, which
/// checks both the order of the runs and that memory is ordered with them.
pub struct Run(&'static TaskNode);

impl Run {
    pub fn begin(node: &'static TaskNode) -> Self {
        let (begun, ended) = counts(node);
        assert_eq!(begun, ended, "{} runs twice at once", node.name);
        runs(node).begun.increment();
        let run = Self(node);
        run.use_dependencies();
        run
    }

    fn use_dependencies(&self) {
        for dependency in self.0.dependencies() {
            let (begun, ended) = counts(dependency);
            let (name, needed) = (self.0.name, dependency.name);
            assert_eq!(begun, ended + 1, "{name} runs without {needed}");
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if !witness().is_over.get() {
            self.use_dependencies();
            runs(self.0).ended.increment();
        }
    }
}

/// The usual worker.
pub async fn serve(node: &'static TaskNode) {
    let _run = Run::begin(node);
    node.wait_shutdown().await;
}

/// Something that a worker waits for, other than its node.
pub struct Bell(#[expect(dead_code, reason = "gives it an address of its own")] u8);

#[derive(Default)]
struct Listener {
    has_rung: Cell<bool>,
    waker: Cell<Option<Waker>>,
}

impl Bell {
    pub const fn new() -> Self {
        Self(0)
    }

    /// Before the race, so that the worker's task is queued as the race begins.
    pub fn ring(&'static self) {
        let listener = execution::local(self, Listener::default);
        listener.has_rung.set(true);
        listener.waker.take().expect("nobody listens").wake();
    }

    pub async fn wait(&'static self) {
        poll_fn(|context| {
            let listener = execution::local(self, Listener::default);
            if listener.has_rung.take() {
                return Poll::Ready(());
            }
            listener.waker.set(Some(context.waker().clone()));
            Poll::Pending
        })
        .await;
    }
}
