//! Each node's counters, and the way from a task's id to its node.
//!
//! The way is a hash table with as many buckets as the graph has nodes, one in each node's handle.
//! It is read and written in critical sections, and its chains are a node or two long.

use critical_section::CriticalSection;

use crate::TaskNode;
use crate::cell::{Byte, Guarded, Half, Word};
use crate::plan::Plan;

pub(crate) struct NodeTrace {
    task: Word,
    pub(super) exec_ticks: Word,
    pub(super) polls: Word,
    pub(super) max_poll_ticks: Word,
    /// 1 more than the id of the first node in this bucket, or 0.
    bucket: Half,
    /// Likewise, the next node in the bucket that this node is in.
    next: Half,
}

impl NodeTrace {
    pub(crate) const fn new() -> Self {
        Self {
            task: Word::new(),
            exec_ticks: Word::new(),
            polls: Word::new(),
            max_poll_ticks: Word::new(),
            bucket: Half::new(),
            next: Half::new(),
        }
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
        if !graph.registered.get() && !plan.nodes.is_empty() {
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
    if let Some(node) = critical_section::with(|section| find(section, task)) {
        index_task(node, 0);
    }
}

#[inline(always)]
fn bucket(plan: &'static Plan, task: u32) -> &'static Half {
    // Fibonacci hashing spreads the evenly spaced addresses of tasks, with no division.
    let index = ((task.wrapping_mul(0x9e37_79b1) >> 16) as usize * plan.nodes.len()) >> 16;
    &plan.nodes[index].handle.trace.bucket
}

/// The link in `task`'s chain that leads to the first node that satisfies `wanted`, and its id.
#[inline(always)]
fn search(
    plan: &'static Plan,
    task: u32,
    wanted: impl Fn(usize, &NodeTrace) -> bool,
) -> Option<(&'static Half, usize)> {
    let mut link = bucket(plan, task);
    loop {
        let id = usize::from(link.get()).checked_sub(1)?;
        let trace = &plan.nodes.get(id)?.handle.trace;
        if wanted(id, trace) {
            return Some((link, id));
        }
        link = &trace.next;
    }
}

#[inline(always)]
pub(super) fn find(section: CriticalSection<'_>, task: u32) -> Option<&'static TaskNode> {
    let mut plan = GRAPHS.cell(section).get()?;
    loop {
        if let Some((_, id)) = search(plan, task, |_, trace| trace.task.get() == task) {
            return plan.nodes.get(id).copied();
        }
        plan = plan.shared.trace.next.cell(section).get()?;
    }
}

/// Files the node under `task`, or under nothing for 0.
pub(crate) fn index_task(node: &TaskNode, task: u32) {
    let (plan, trace) = (node.plan, &node.handle.trace);
    critical_section::with(|_| {
        if let Some((link, _)) = search(plan, trace.task.get(), |id, _| id == node.id.into()) {
            link.set(trace.next.get());
        }
        trace.task.set(task);
        if task != 0 {
            trace.next.set(bucket(plan, task).get());
            bucket(plan, task).set(u16::from(node.id) + 1);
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
        self.handle.trace.exec_ticks.get()
    }

    /// How often it has been polled, over all its runs. Wraps.
    pub fn poll_count(&self) -> u32 {
        self.handle.trace.polls.get()
    }

    /// Its longest poll, in ticks: for so long, no other task on its executor could run.
    pub fn max_poll_ticks(&self) -> u32 {
        self.handle.trace.max_poll_ticks.get()
    }
}
