//! Recorded events, as the test kit and the gateway write them.

use std::collections::BTreeMap;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use chancery::__private::inspect::state_named;
use chancery::State;
use serde::Deserialize;

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 64 << 20;
const MAX_NODES: usize = 4096;
const NOT_EVENTS: &str = "not a recording of events";

/// Nodes are named by their position in `nodes`.
pub struct Recording {
    pub nodes: Vec<Node>,
    /// Oldest first, and never empty.
    pub events: Vec<Event>,
}

pub struct Node {
    pub name: String,
    pub dependencies: Vec<usize>,
    pub dependents: Vec<usize>,
}

pub struct Event {
    pub at_us: u64,
    pub node: usize,
    pub state: State,
    pub fault: Option<String>,
}

/// A time that a node spent in one state.
pub struct Stretch {
    pub node: usize,
    pub state: State,
    pub begin_us: u64,
    pub end_us: u64,
    /// The node is still in this state when the recording ends.
    pub is_last: bool,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

#[derive(Deserialize)]
struct Written {
    nodes: Vec<WrittenNode>,
    events: Vec<WrittenEvent>,
}

#[derive(Deserialize)]
struct WrittenNode {
    name: String,
    deps: Vec<String>,
    #[serde(default)]
    after: Vec<String>,
}

#[derive(Deserialize)]
struct WrittenEvent {
    at_us: u64,
    node: String,
    state: String,
    fault: Option<String>,
}

impl Recording {
    pub fn read(input: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        input.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= MAX_BYTES,
            "larger than the limit of 64 MiB"
        );
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        ensure!(!malformed, "{NOT_EVENTS}: it is not UTF-8 text");
        let Version { format } = serde_json::from_str(&text).context(NOT_EVENTS)?;
        ensure!(
            format == FORMAT,
            "the events are in format {format}, and this tool reads {FORMAT}: update cargo-chancery"
        );
        Self::resolve(serde_json::from_str(&text).context(NOT_EVENTS)?)
    }

    fn resolve(written: Written) -> Result<Self> {
        ensure!(
            written.nodes.len() <= MAX_NODES,
            "more than the limit of {MAX_NODES} nodes"
        );
        ensure!(!written.events.is_empty(), "no events were recorded");
        let mut positions: BTreeMap<&str, usize> = BTreeMap::new();
        let mut nodes: Vec<Node> = Vec::new();
        for WrittenNode { name, .. } in &written.nodes {
            let is_new = positions.insert(name, nodes.len()).is_none();
            ensure!(is_new, "two nodes are named {name:?}");
            nodes.push(Node {
                name: name.clone(),
                dependencies: Vec::new(),
                dependents: Vec::new(),
            });
        }
        let position = |name: &str| {
            (positions.get(name).copied())
                .with_context(|| format!("{name:?} is not among the nodes"))
        };
        for (dependent, node) in written.nodes.iter().enumerate() {
            for name in node.deps.iter().chain(&node.after) {
                let needed = position(name).with_context(|| format!("node {:?}", node.name))?;
                nodes[dependent].dependencies.push(needed);
                nodes[needed].dependents.push(dependent);
            }
        }
        let mut events: Vec<Event> = Vec::new();
        for (number, event) in (1..).zip(written.events) {
            let WrittenEvent {
                at_us,
                node,
                state,
                fault,
            } = event;
            let in_order = events.last().is_none_or(|last| last.at_us <= at_us);
            ensure!(in_order, "event {number} is older than the one before it");
            events.push(Event {
                at_us,
                node: position(&node).with_context(|| format!("event {number}"))?,
                state: state_named(&state)
                    .with_context(|| format!("event {number}: {state:?} is not a state"))?,
                fault,
            });
        }
        Ok(Self { nodes, events })
    }

    pub fn end_us(&self) -> u64 {
        self.events[self.events.len() - 1].at_us
    }

    /// In the order in which they begin. Each node's last one lasts to the end of the recording.
    pub fn stretches(&self) -> Vec<Stretch> {
        let mut stretches: Vec<Stretch> = Vec::new();
        let mut open: Vec<Option<usize>> = vec![None; self.nodes.len()];
        for event in &self.events {
            if let Some(index) = open[event.node] {
                if stretches[index].state == event.state {
                    continue;
                }
                (stretches[index].end_us, stretches[index].is_last) = (event.at_us, false);
            }
            open[event.node] = Some(stretches.len());
            stretches.push(Stretch {
                node: event.node,
                state: event.state,
                begin_us: event.at_us,
                end_us: self.end_us(),
                is_last: true,
            });
        }
        stretches
    }
}
