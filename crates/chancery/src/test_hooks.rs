//! Lets `chancery-sim` watch any graph and tamper with its workers. For the host only.
//!
//! Nothing here takes a critical section or changes a graph's traits, so a graph under test runs
//! the rules, in the order, that its firmware does. Only [`expect_failures`] adds to them.

extern crate std;

use core::future::poll_fn;
use core::pin::Pin;
use core::sync::atomic::{AtomicBool, Ordering};
use core::task::Poll;
use std::sync::OnceLock;
use std::vec::Vec;

use crate::engine::Phase;
use crate::exit::Supplied;
use crate::plan::{Plan, Traits};
use crate::shell::Turn;
use crate::{Event, State, TaskNode};

static OBSERVER: OnceLock<&'static dyn Observer> = OnceLock::new();
static EXPECTS_FAILURES: AtomicBool = AtomicBool::new(false);

/// What a shell does in place of polling its worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tampering {
    /// Nothing: the worker stays where it is.
    Freeze,
    /// Drops the worker, and reports that it returned an error with this code.
    Fail(u8),
}

/// Hears of every graph in the process.
pub trait Observer: Sync {
    /// A graph's reconciler has begun. The nodes are in dependency order.
    fn graph_began(&self, nodes: &'static [&'static TaskNode]);
    /// What `on_event:` would be told.
    fn event(&self, event: Event);
    /// A shell is about to poll its worker, for the first time if `begins`.
    fn before_poll(&self, node: &'static TaskNode, begins: bool) -> Option<Tampering>;
    /// A shell holds no worker any more. Returns the code of a [`Tampering::Fail`] that ended it.
    fn after_drop(&self, node: &'static TaskNode) -> Option<u8>;
}

/// Only the first call counts.
pub fn observe(observer: &'static dyn Observer) {
    OBSERVER.get_or_init(|| observer);
}

/// Call this before a [`Tampering::Fail`]. A graph whose workers cannot fail has no rules for that.
pub fn expect_failures() {
    EXPECTS_FAILURES.store(true, Ordering::Relaxed);
}

pub(crate) fn expects_failures() -> bool {
    EXPECTS_FAILURES.load(Ordering::Relaxed)
}

/// What a node declares, beyond its public fields.
pub struct Declaration {
    /// From `deps:` and `provides:`, with every member of a pool.
    pub dependencies: Vec<&'static TaskNode>,
    /// From `after:`.
    pub follows: Vec<&'static TaskNode>,
    /// It is a `task:` node.
    pub has_shell: bool,
    /// It is a pool member beyond `min`.
    pub is_spare: bool,
    /// A failure is never fatal: it is `optional`, or restarts without limit.
    pub survives_failure: bool,
    /// It has a `watchdog:`.
    pub is_watched: bool,
    /// It is dropped at its `ack_timeout:`.
    pub is_killable: bool,
}

impl Declaration {
    /// Reads it from the node's plan.
    pub fn of(node: &TaskNode) -> Self {
        let spec = node.spec;
        let dependencies = spec.dependencies().iter();
        let always_restarts = node.is(Traits::RESTART) && spec.clauses.max_restarts == u16::MAX;
        Self {
            dependencies: dependencies.map(|&id| node.plan.node(id)).collect(),
            follows: node.plan.some(node.wiring().follows).collect(),
            has_shell: !node.is(Traits::TETHERED),
            is_spare: node.is(Traits::SPARE),
            survives_failure: always_restarts || node.is(Traits::OPTIONAL),
            is_watched: node.is(Traits::WATCHDOG),
            is_killable: node.is(Traits::KILL),
        }
    }
}

/// Whether the node is detached, or spared by a teardown that it called.
pub fn is_aloof(node: &TaskNode) -> bool {
    node.is_aloof()
}

/// Like [`TaskNode::shutdown_requested`], but the worker is not taken to have heard.
pub fn is_asked_to_stop(node: &TaskNode) -> bool {
    node.handle.link.get().asked_to_stop()
}

/// Has the node's shell polled, if it has one yet.
pub fn wake_shell(node: &TaskNode) {
    if let Some(shell) = node.handle.shell.get() {
        embassy_executor::raw::wake_task(shell);
    }
}

pub(crate) fn graph_began(plan: &'static Plan) {
    if let Some(observer) = OBSERVER.get() {
        observer.graph_began(plan.nodes);
    }
}

pub(crate) fn moved(plan: &'static Plan, id: u8, from: Phase) {
    if State::of(plan.node(id).phase()) != State::of(from) {
        report(plan, id, None);
    }
}

pub(crate) fn faulted(plan: &'static Plan, id: u8) {
    report(plan, id, plan.node(id).last_fault());
}

fn report(plan: &'static Plan, id: u8, fault: Option<crate::Cause>) {
    if let Some(observer) = OBSERVER.get() {
        let (node, state) = (plan.node(id), State::of(plan.node(id).phase()));
        observer.event(Event { node, state, fault });
    }
}

/// One poll of a worker. A failure has no error value, so it ends the run as if starved, and
/// [`worker_dropped`] corrects the report.
pub(crate) fn worker_poll<F: Future>(
    node: &'static TaskNode,
    turn: Turn,
    mut run: Pin<&mut F>,
) -> impl Future<Output = Supplied<F::Output>> {
    poll_fn(move |context| {
        let observer = OBSERVER.get();
        match observer.and_then(|observer| observer.before_poll(node, turn == Turn::Begin)) {
            None => run.as_mut().poll(context).map(Supplied::Ran),
            Some(Tampering::Freeze) => Poll::Pending,
            Some(Tampering::Fail(_)) => Poll::Ready(Supplied::Starved),
        }
    })
}

pub(crate) fn worker_dropped(node: &'static TaskNode, turn: &mut Turn) {
    let observer = OBSERVER.get();
    if let Some(code) = observer.and_then(|observer| observer.after_drop(node)) {
        node.handle.error_code.set(code);
        *turn = Turn::Failed;
    }
}
