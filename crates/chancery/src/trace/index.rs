//! Each node's counters, and the way from a task's id to its node.
//!
//! The way is a hash table with as many buckets as the graph has nodes, one in each node's handle.
//! It is read and written in critical sections, and its chains are a node or two long.

use core::cell::Cell;

use critical_section::{CriticalSection, Mutex};

use crate::cell::{Byte, Guarded, Word};
use crate::plan::Plan;
use crate::{TaskHandle, TaskNode};

type Link = Guarded<&'static TaskHandle>;

/// Finished polls. Unlike two atomics, the pair is loaded and stored in one instruction each.
#[derive(Clone, Copy)]
pub(super) struct Polls {
    pub(super) count: u32,
    pub(super) ticks: u32,
}

impl Polls {
    pub(super) const NONE: Self = Self { count: 0, ticks: 0 };

    #[inline(always)]
    pub(super) fn and_one_of(self, ticks: u32) -> Self {
        Self {
            count: self.count.wrapping_add(1),
            ticks: self.ticks.wrapping_add(ticks),
        }
    }
}

pub(crate) struct NodeTrace {
    task: Word,
    polls: Mutex<Cell<Polls>>,
    max_poll_ticks: Word,
    /// The first node in this bucket.
    bucket: Link,
    /// The next node in the bucket that this node is in.
    next: Link,
}

impl NodeTrace {
    /// The offsets of its ticks in polls and of its longest poll, for `cargo chancery`.
    pub(crate) const TICKS_AT: [usize; 2] = [
        core::mem::offset_of!(Self, polls) + core::mem::offset_of!(Polls, ticks),
        core::mem::offset_of!(Self, max_poll_ticks),
    ];

    pub(crate) const fn new() -> Self {
        Self {
            task: Word::new(),
            polls: Mutex::new(Cell::new(Polls::NONE)),
            max_poll_ticks: Word::new(),
            bucket: Link::new(),
            next: Link::new(),
        }
    }

    #[inline(always)]
    pub(super) fn record_poll(&self, section: CriticalSection<'_>, ticks: u32) {
        let polls = self.polls.borrow(section);
        polls.update(|polls| polls.and_one_of(ticks));
        if ticks > self.max_poll_ticks.get() {
            self.max_poll_ticks.set(ticks);
        }
    }

    fn polls(&self) -> Polls {
        critical_section::with(|section| self.polls.borrow(section).get())
    }
}

pub(crate) struct GraphTrace {
    next: Guarded<&'static Plan>,
    registered: Byte<bool>,
}

impl GraphTrace {
    pub(crate) const fn new() -> Self {
        Self {
            next: Guarded::new(),
            registered: Byte::new(),
        }
    }
}

static GRAPHS: Guarded<&'static Plan> = Guarded::new();

/// Has a graph's nodes counted, given `GRAPH.nodes`. Any bring-up does this; again is harmless.
pub fn register_graph(nodes: &'static [Option<&'static TaskNode>]) {
    nodes
        .iter()
        .flatten()
        .for_each(|node| register_plan(node.plan));
}

pub(crate) fn register_plan(plan: &'static Plan) {
    let graph = &plan.shared.trace;
    critical_section::with(|section| {
        if !graph.registered.get() {
            graph.registered.set(true);
            graph
                .next
                .cell(section)
                .set(GRAPHS.cell(section).replace(Some(plan)));
        }
    });
}

/// Records that a task has ended, so that its storage's next task is not taken for it.
pub fn on_task_end(_executor: u32, task: u32) {
    let handle = critical_section::with(|section| find(section, task));
    if let Some(node) = handle.and_then(node_of) {
        index_task(node, 0);
    }
}

#[inline(always)]
fn bucket(plan: &'static Plan, task: u32) -> Option<&'static Link> {
    // Fibonacci hashing spreads the evenly spaced addresses of tasks, with no division.
    let index = (usize::from((task as u16).wrapping_mul(0x9e37)) * plan.handles.len()) >> 16;
    Some(&plan.handles.get(index)?.trace.bucket)
}

/// The first handle in `task`'s chain that is `wanted`, and the link that leads to it.
#[inline(always)]
fn search(
    section: CriticalSection<'_>,
    plan: &'static Plan,
    task: u32,
    wanted: impl Fn(&TaskHandle) -> bool,
) -> Option<(&'static Link, &'static TaskHandle)> {
    let mut link = bucket(plan, task)?;
    loop {
        let handle = link.cell(section).get()?;
        if wanted(handle) {
            return Some((link, handle));
        }
        link = &handle.trace.next;
    }
}

#[inline(always)]
pub(super) fn find(section: CriticalSection<'_>, task: u32) -> Option<&'static TaskHandle> {
    let mut plan = GRAPHS.cell(section).get()?;
    loop {
        let found = search(section, plan, task, |it| it.trace.task.get() == task);
        if let Some((_, handle)) = found {
            return Some(handle);
        }
        plan = plan.shared.trace.next.cell(section).get()?;
    }
}

/// The node of a handle that [`find`] gave.
pub(super) fn node_of(handle: &TaskHandle) -> Option<&'static TaskNode> {
    core::iter::successors(GRAPHS.get(), |plan| plan.shared.trace.next.get())
        .find_map(|plan| plan.nodes.get(plan.handles.element_offset(handle)?))
        .copied()
}

/// Files the node under `task`, or under nothing for 0.
pub(crate) fn index_task(node: &TaskNode, task: u32) {
    let (plan, trace) = (node.plan, &node.handle.trace);
    let is_own = |handle: &TaskHandle| core::ptr::eq(handle, node.handle);
    critical_section::with(|section| {
        let next = trace.next.cell(section);
        if let Some((link, _)) = search(section, plan, trace.task.get(), is_own) {
            link.cell(section).set(next.get());
        }
        trace.task.set(task);
        if let Some(bucket) = bucket(plan, task).filter(|_| task != 0) {
            next.set(bucket.cell(section).replace(Some(node.handle)));
        }
    });
}

impl TaskNode {
    /// The id of the node's task. It is 0 once that has ended and, for a `task:` node, between runs.
    pub fn task_id(&self) -> u32 {
        let between_runs = self.handle.shell.get().is_some() && !self.handle.link.get().is_alive();
        if between_runs {
            0
        } else {
            self.handle.trace.task.get()
        }
    }

    /// Ticks spent in its polls, over all its runs. Wraps.
    pub fn exec_ticks(&self) -> u32 {
        self.handle.trace.polls().ticks
    }

    /// How often it has been polled, over all its runs. Wraps.
    pub fn poll_count(&self) -> u32 {
        self.handle.trace.polls().count
    }

    /// Its longest poll, in ticks: for so long, no other task on its executor could run.
    pub fn max_poll_ticks(&self) -> u32 {
        self.handle.trace.max_poll_ticks.get()
    }
}
