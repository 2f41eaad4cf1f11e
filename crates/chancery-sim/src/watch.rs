//! What the kit knows of the graphs in this process, through the runtime's test hooks.
//!
//! A call into the runtime may switch to another core or tier, so no borrow is held across one.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fmt::Write;
use std::ptr;

use chancery::test_hooks::{self, Declaration, Observer, Tampering};
use chancery::{Event, TaskNode};

use crate::clock::now;
use crate::events::{Events, Record};
use crate::machine::Machine;
use crate::promises;
use crate::tamper::{INJECTED_ERROR, Misbehaviour};

const EVENTS_IN_A_REPORT: usize = 20;

pub(crate) struct Watched {
    pub(crate) node: &'static TaskNode,
    pub(crate) declared: Declaration,
    /// Its shell holds a worker.
    pub(crate) has_run: Cell<bool>,
    pub(crate) misbehaviour: Cell<Option<Misbehaviour>>,
    is_failing: Cell<bool>,
}

#[derive(Default)]
pub(crate) struct Watch {
    by_address: RefCell<HashMap<*const TaskNode, &'static Watched>>,
    /// The nodes of the graphs that have begun, in dependency order.
    nodes: RefCell<Vec<&'static Watched>>,
    pub(crate) records: RefCell<Vec<Record>>,
    pub(crate) checks_promises: Cell<bool>,
}

impl Watch {
    pub(crate) fn install() {
        test_hooks::observe(&Hooks);
    }

    pub(crate) fn of(&self, node: &'static TaskNode) -> &'static Watched {
        let mut by_address = self.by_address.borrow_mut();
        by_address.entry(ptr::from_ref(node)).or_insert_with(|| {
            Box::leak(Box::new(Watched {
                node,
                declared: Declaration::of(node),
                has_run: Cell::new(false),
                misbehaviour: Cell::new(None),
                is_failing: Cell::new(false),
            }))
        })
    }

    pub(crate) fn nodes(&self) -> Vec<&'static Watched> {
        self.nodes.borrow().clone()
    }

    /// Each node's status and the last events; nothing if no graph has begun.
    pub(crate) fn report(&self) -> String {
        let mut report: String = String::new();
        for Watched { node, .. } in self.nodes() {
            _ = writeln!(report, "  {}: {}", node.name, node.status());
        }
        if report.is_empty() {
            return report;
        }
        let records = self.records.borrow();
        let last: &[Record] = &records[records.len().saturating_sub(EVENTS_IN_A_REPORT)..];
        format!("nodes:\n{report}last events:\n{}", Events(last.to_vec()))
    }
}

struct Hooks;

impl Observer for Hooks {
    fn graph_began(&self, nodes: &'static [&'static TaskNode]) {
        let watch: &Watch = &Machine::current().watch;
        let watched = nodes.iter().map(|node| watch.of(node));
        watch.nodes.borrow_mut().extend(watched);
    }

    fn event(&self, event: Event) {
        let watch: &Watch = &Machine::current().watch;
        watch.records.borrow_mut().push(Record { at: now(), event });
        if watch.checks_promises.get() {
            promises::check_event(watch, event);
        }
    }

    fn before_poll(&self, node: &'static TaskNode, begins: bool) -> Option<Tampering> {
        let watched: &Watched = Machine::current().watch.of(node);
        if begins {
            let had_run: bool = watched.has_run.replace(true);
            assert!(!had_run, "broken promise: {} runs twice at once", node.name);
        }
        match watched.misbehaviour.get()? {
            Misbehaviour::Fail => {
                watched.is_failing.set(true);
                Some(Tampering::Fail(INJECTED_ERROR))
            }
            Misbehaviour::Hang => Some(Tampering::Freeze),
            Misbehaviour::IgnoreStop => {
                test_hooks::is_asked_to_stop(node).then_some(Tampering::Freeze)
            }
        }
    }

    fn after_drop(&self, node: &'static TaskNode) -> Option<u8> {
        let watched: &Watched = Machine::current().watch.of(node);
        if watched.has_run.take() {
            watched.misbehaviour.set(None);
        }
        watched.is_failing.take().then_some(INJECTED_ERROR)
    }
}
