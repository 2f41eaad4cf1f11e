//! The JSON documents. Each function writes one into a buffer, and returns its length.

use core::fmt::{self, Display};

use chancery::{Cause, Crash, Event, Reason, TaskNode};
use embassy_time::Instant;
use serde::{Serialize, Serializer};

use super::refusal::Refusal;
use super::route::{self, PROFILES};
use crate::board::{Board, Target};
use crate::failure::Failure;
use crate::graph::{GRAPH, HTTP_POOL, SUPERVISOR};
use crate::update::installed::{self, Phase};
use crate::{beacon, cpu, events, measure, net};

/// Rises when a change would break a reader. New fields do not count.
const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Status<Profiles, Nodes> {
    format: u32,
    board: &'static str,
    version: Option<&'static str>,
    update: Phase,
    uptime_ms: u64,
    crash: Option<Text<Crash>>,
    network_starts: u32,
    millicelsius: Option<i32>,
    blinks: u32,
    pool: Pool,
    profiles: Profiles,
    nodes: Nodes,
}

#[derive(Serialize)]
struct Pool {
    running: u8,
    busy: u8,
    min: u8,
    max: u8,
}

#[derive(Serialize)]
struct Node<Names, Actions> {
    name: &'static str,
    deps: Names,
    state: &'static str,
    reason: Option<Text<InWords>>,
    restarts: u16,
    last_fault: Option<Text<InWords>>,
    cpu_permille: u16,
    /// Those that it would accept now.
    actions: Actions,
}

#[derive(Serialize)]
struct Events<Vertices, Entries> {
    format: u32,
    nodes: Vertices,
    events: Entries,
}

#[derive(Serialize)]
struct Vertex<Names> {
    name: &'static str,
    deps: Names,
}

#[derive(Serialize)]
struct Entry {
    at_us: u64,
    node: &'static str,
    state: &'static str,
    fault: Option<Text<InWords>>,
}

pub fn status(buffer: &mut [u8]) -> Result<usize, Refusal> {
    let pool = HTTP_POOL.stats();
    let status = Status {
        format: FORMAT,
        board: Target::NAME,
        version: installed::version(),
        update: installed::phase(),
        uptime_ms: Instant::now().as_millis(),
        crash: SUPERVISOR.last_crash().map(Text),
        network_starts: net::starts(),
        millicelsius: measure::millicelsius(),
        blinks: beacon::blinks(),
        pool: Pool {
            running: pool.running,
            busy: pool.busy,
            min: pool.min,
            max: pool.max,
        },
        profiles: PROFILES.map(|(name, _)| name),
        nodes: List(|| GRAPH.iter().map(node)),
    };
    write(buffer, &status)
}

fn node(node: &'static TaskNode) -> impl Serialize {
    let status = node.status();
    Node {
        name: node.name,
        deps: dependency_names(node),
        state: status.state.as_str(),
        reason: status.reason.map(InWords).map(Text),
        restarts: status.restarts,
        last_fault: status.last_fault.map(fault_text),
        cpu_permille: cpu::permille(node),
        actions: List(move || {
            route::action_names().filter(move |name| route::action(node, name).is_ok())
        }),
    }
}

pub fn events(buffer: &mut [u8]) -> Result<usize, Refusal> {
    let history = events::history();
    let vertex = |node: &'static TaskNode| Vertex {
        name: node.name,
        deps: dependency_names(node),
    };
    let entry = |(at, event): &(Instant, Event)| Entry {
        at_us: at.as_micros(),
        node: event.node.name,
        state: event.state.as_str(),
        fault: event.fault.map(fault_text),
    };
    // Many long faults may not all fit. Then the oldest go, as they would have soon anyway.
    let written = (0..events::KEPT).step_by(8).find_map(|skipped| {
        let events = Events {
            format: FORMAT,
            nodes: List(|| GRAPH.iter().map(vertex)),
            events: List(|| history.oldest_ordered().skip(skipped).map(entry)),
        };
        write(buffer, &events).ok()
    });
    written.ok_or(Refusal::ResponseTooLarge)
}

pub fn accepted(buffer: &mut [u8]) -> Result<usize, Refusal> {
    #[derive(Serialize)]
    struct Accepted {
        accepted: bool,
    }
    write(buffer, &Accepted { accepted: true })
}

pub fn refusal(buffer: &mut [u8], refusal: Refusal) -> Result<usize, Refusal> {
    #[derive(Serialize)]
    struct Refused {
        error: Text<Refusal>,
    }
    let error = Text(refusal);
    write(buffer, &Refused { error })
}

fn write(buffer: &mut [u8], document: &impl Serialize) -> Result<usize, Refusal> {
    serde_json_core::to_slice(document, buffer).map_err(|_| Refusal::ResponseTooLarge)
}

fn dependency_names(node: &'static TaskNode) -> impl Serialize {
    List(move || route::dependencies(node).map(|dependency| dependency.name))
}

fn fault_text(cause: Cause) -> Text<InWords> {
    Text(InWords(Reason::Fault(cause)))
}

/// Prints a worker's error in words instead of as a number.
struct InWords(Reason);

impl Display for InWords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Reason::Fault(Cause::Error(code)) if let Some(text) = Failure::describe(code) => {
                f.write_str(text)
            }
            reason => reason.fmt(f),
        }
    }
}

/// Serialises what a value prints, as a string.
struct Text<T>(T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// Serialises the items of an iterator, which the function makes, as an array.
struct List<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for List<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}
