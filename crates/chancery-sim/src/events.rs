//! The events of every graph, recorded whether or not it declares `on_event:`.

use std::collections::HashMap;
use std::ops::Deref;
use std::path::Path;
use std::{fmt, fs, io, ptr};

use chancery::{Event, State, TaskNode};
use embassy_time::Instant;
use serde_json::{Value, json};

use crate::limits::readable;
use crate::machine::Machine;
use crate::sim::Sim;
use crate::watch::Watched;

/// One of the [`Events`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    /// When it happened.
    pub at: Instant,
    /// What `on_event:` would have been told.
    pub event: Event,
}

impl Record {
    fn since_boot(&self) -> std::time::Duration {
        readable(self.at - Instant::MIN)
    }
}

/// Transitions and faults, oldest first, from [`Sim::events`]. It prints one a line.
///
/// ```
/// use chancery::{State, Supervisor, TaskNode, supervisor_graph};
///
/// supervisor_graph! {
///     node NET = Terminate, task: serve;
///     node APP = Terminate, deps: [NET], task: serve;
/// }
/// # async fn serve(node: &'static TaskNode) { node.wait_shutdown().await }
///
/// # fn main() { chancery_sim::run(async |sim| {
/// Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
/// let events = sim.events();
/// events.assert_order(&[(&NET, State::Running), (&APP, State::Starting)]);
/// assert_eq!(events.states_of(&APP), [State::Starting, State::Running]);
///
/// let seen: usize = events.len();
/// Supervisor::new(&GRAPH).stop_node(&APP).await;
/// assert_eq!(sim.events().after(seen).states_of(&NET), []);
/// # }) }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Events(pub(crate) Vec<Record>);

impl Events {
    /// All but the first `count`.
    pub fn after(&self, count: usize) -> Self {
        Self(self.iter().skip(count).copied().collect())
    }

    /// The states that the node entered.
    pub fn states_of(&self, node: &TaskNode) -> Vec<State> {
        let own = self.transitions().filter(|&(other, _)| other == node);
        own.map(|(_, state)| state).collect()
    }

    /// Panics unless these transitions happened in this order. Others may come between them.
    #[track_caller]
    pub fn assert_order(&self, expected: &[(&TaskNode, State)]) {
        let mut transitions = self.transitions();
        let mut context: String = String::new();
        for &(node, state) in expected {
            let is_found: bool = transitions.any(|transition| transition == (node, state));
            assert!(
                is_found,
                "{} was not {state}{context}. The events:\n{self}",
                node.name
            );
            context = format!(" after {} was {state}", node.name);
        }
    }

    fn transitions(&self) -> impl Iterator<Item = (&TaskNode, State)> {
        let events = self.iter().map(|record| record.event);
        events.filter_map(|event| event.fault.is_none().then_some((event.node, event.state)))
    }
}

impl Deref for Events {
    type Target = [Record];

    fn deref(&self) -> &[Record] {
        &self.0
    }
}

impl fmt::Display for Events {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|record| {
            writeln!(
                formatter,
                "  {:>12?}  {}",
                record.since_boot(),
                record.event
            )
        })
    }
}

impl Sim {
    /// All that has happened to the nodes of every graph. See [`Events`].
    pub fn events(self) -> Events {
        Events(Machine::current().watch.records.borrow().clone())
    }

    /// Writes the nodes and the events so far as JSON, for `cargo chancery timeline`.
    ///
    /// ```
    /// chancery_sim::run(async |sim| {
    ///     let path = std::env::temp_dir().join(format!("events-{}.json", std::process::id()));
    ///     sim.save_events(&path).unwrap();
    ///     std::fs::remove_file(path).unwrap();
    /// });
    /// ```
    pub fn save_events(self, path: impl AsRef<Path>) -> io::Result<()> {
        let watched: Vec<&Watched> = Machine::current().watch.nodes();
        let names: HashMap<*const TaskNode, String> = distinct_names(&watched);
        let name = |node: &TaskNode| -> &str { &names[&ptr::from_ref(node)] };
        let list = |nodes: &[&TaskNode]| Value::from_iter(nodes.iter().map(|node| name(node)));
        let node = |watched: &&Watched| -> Value {
            json!({
                "name": name(watched.node),
                "deps": list(&watched.declared.dependencies),
                "after": list(&watched.declared.follows),
            })
        };
        let event = |record: &Record| -> Value {
            json!({
                "at_us": u64::try_from(record.since_boot().as_micros()).unwrap_or(u64::MAX),
                "node": name(record.event.node),
                "state": record.event.state.as_str(),
                "fault": record.event.fault.map(|cause| cause.to_string()),
            })
        };
        let nodes: Vec<Value> = watched.iter().map(node).collect();
        let events: Vec<Value> = self.events().iter().map(event).collect();
        let file: Value = json!({ "format": 1, "nodes": nodes, "events": events });
        let path: &Path = path.as_ref();
        fs::write(path, format!("{file}\n")).map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("cannot write {}: {error}", path.display()),
            )
        })
    }
}

/// A recording knows a node by its name alone, and two graphs may each have a `net`. The second
/// to begin gets `net#2`.
fn distinct_names(nodes: &[&Watched]) -> HashMap<*const TaskNode, String> {
    let mut uses: HashMap<&str, u32> = HashMap::new();
    let name = |&&Watched { node, .. }: &&Watched| {
        let name: String = match uses
            .entry(node.name)
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            1 => node.name.to_owned(),
            count => format!("{}#{count}", node.name),
        };
        (ptr::from_ref(node), name)
    };
    nodes.iter().map(name).collect()
}
