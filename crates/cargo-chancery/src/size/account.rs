//! Gives each static that belongs to a task or to Chancery exactly one owner.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::firmware::description::{Body, Description, SlotKind, Unit};
use crate::firmware::statics::{self, TASK_STORAGE};
use crate::firmware::{Firmware, Graph, is_suffix};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Node,
    Pool,
    /// A graph's reconciler, its own state and its executors' slots.
    Supervisor,
    /// The statics of the `chancery` crate, which all graphs share.
    Runtime,
    /// An embassy task that no node is known to spawn.
    OtherTask,
}

/// Bytes of RAM.
#[derive(Serialize)]
pub struct Entry {
    pub kind: Kind,
    pub graph: Option<String>,
    pub name: String,
    /// `None` if the node's task is among the other tasks, as the file does not say which it is.
    pub task: Option<u64>,
    pub slots: u64,
    pub state: u64,
}

impl Entry {
    fn new(kind: Kind, graph: Option<&Graph>, name: &str) -> Self {
        Self {
            kind,
            graph: graph.map(|graph| graph.name.clone()),
            name: name.to_owned(),
            task: Some(0),
            slots: 0,
            state: 0,
        }
    }

    pub fn total(&self) -> u64 {
        self.task.unwrap_or(0) + self.slots + self.state
    }

    /// What would not be there without Chancery, as far as statics show it.
    pub fn overhead(&self) -> u64 {
        match self.kind {
            Kind::Supervisor | Kind::Runtime => self.total(),
            Kind::Node | Kind::Pool | Kind::OtherTask => self.state,
        }
    }
}

/// The statics that have no owner yet, and their sizes.
struct Unclaimed<'a>(BTreeMap<&'a str, u64>);

impl Unclaimed<'_> {
    fn take(&mut self, path: &str) -> u64 {
        self.0.remove(path).unwrap_or(0)
    }

    fn take_all(&mut self, wanted: impl Fn(&str) -> bool) -> Vec<(&str, u64)> {
        self.0.extract_if(.., |path, _| wanted(path)).collect()
    }

    fn take_under(&mut self, prefix: &str) -> u64 {
        let taken = self.take_all(|path| path.starts_with(prefix));
        taken.iter().map(|(_, size)| size).sum()
    }
}

/// Largest first.
pub fn entries(firmware: &Firmware) -> Vec<Entry> {
    let mut unclaimed = Unclaimed(firmware.statics.under("").collect());
    for other in &firmware.other_graphs {
        unclaimed.take_under(&format!("{other}::{}", statics::PRIVATE));
    }
    let mut entries = Vec::new();
    let mut spawners: BTreeMap<&str, Vec<(usize, u64)>> = BTreeMap::new();
    for graph in &firmware.graphs {
        let units = graph.description.units();
        for (index, &unit) in (entries.len()..).zip(&units) {
            if let Some(storage) = spawned_storage(firmware, graph, unit) {
                let tasks = unit.ids().len() as u64;
                spawners.entry(storage).or_default().push((index, tasks));
            }
        }
        entries.extend(of_graph(graph, &units, &mut unclaimed));
    }
    for (storage, users) in spawners {
        let mut bytes = unclaimed.take(storage);
        let mut tasks: u64 = users.iter().map(|(_, tasks)| tasks).sum();
        for (index, own_tasks) in users {
            let share = bytes * own_tasks / tasks;
            entries[index].task = Some(share);
            (bytes, tasks) = (bytes - share, tasks - own_tasks);
        }
    }
    entries.push(Entry {
        state: unclaimed.take_under("chancery::"),
        ..Entry::new(Kind::Runtime, None, "runtime")
    });
    for (path, size) in unclaimed.take_all(|path| path.ends_with(TASK_STORAGE)) {
        entries.push(Entry {
            task: Some(size),
            ..Entry::new(Kind::OtherTask, None, path.trim_end_matches(TASK_STORAGE))
        });
    }
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.total()));
    entries
}

/// An entry for each of `units`, then one for the supervisor.
fn of_graph(graph: &Graph, units: &[Unit<'_>], unclaimed: &mut Unclaimed<'_>) -> Vec<Entry> {
    let description = &graph.description;
    let states = states(graph, unclaimed);
    let mut take = |item: &str| unclaimed.take(&graph.path_of(item));
    let mut slots: BTreeMap<Option<u8>, u64> = BTreeMap::new();
    for slot in &description.slots {
        let user = slot.provider.or(slot.consumers.first().copied());
        let owner = user.filter(|_| slot.kind != SlotKind::Executor);
        let owner = owner.map(|id| description.unit_of(id).id);
        *slots.entry(owner).or_default() += take(&slot.ident);
    }
    let mut entries = Vec::new();
    for &unit in units {
        let kind = unit.pool.map_or(Kind::Node, |_| Kind::Pool);
        let scaling = pool_index(description, unit).map_or(0, |index| {
            take(&statics::pool_state(index)) + take(&format!("{}_POOL", unit.node.ident))
        });
        let members = unit.ids().into_iter().map(|id| states[usize::from(id)]);
        entries.push(Entry {
            task: (unit.node.body == Body::Task).then(|| take(&statics::shell(&unit.node.ident))),
            slots: slots.remove(&Some(unit.id)).unwrap_or(0),
            state: members.sum::<u64>() + scaling,
            ..Entry::new(kind, Some(graph), unit.name())
        });
    }
    entries.push(Entry {
        task: Some(take(statics::RECONCILER)),
        slots: slots.remove(&None).unwrap_or(0),
        state: unclaimed.take_under(&graph.path_of(statics::PRIVATE)),
        ..Entry::new(Kind::Supervisor, Some(graph), "supervisor")
    });
    entries
}

fn pool_index(graph: &Description, unit: Unit<'_>) -> Option<usize> {
    graph
        .pools
        .iter()
        .position(|pool| pool.members[0] == unit.id)
}

/// What the supervisor keeps about each node, by id.
fn states(graph: &Graph, unclaimed: &mut Unclaimed<'_>) -> Vec<u64> {
    let nodes = &graph.description.nodes;
    let mut take = |items: [&str; 2]| {
        items
            .map(|it| unclaimed.take(&graph.path_of(it)))
            .iter()
            .sum()
    };
    let (for_all, for_some): (u64, u64) = (
        take([statics::HANDLES, statics::SIDES]),
        take([statics::RECOVERIES, statics::HEARTBEATS]),
    );
    let records = nodes.iter().filter(|node| node.record.is_some()).count();
    let mut states: Vec<u64> = (nodes.iter())
        .map(|node| {
            for_all / nodes.len() as u64 + node.record.map_or(0, |_| for_some / records as u64)
        })
        .collect();
    let parts = graph.path_of(statics::PARTS);
    let is_record = |path: &str| path.starts_with(&parts) && statics::node_record(path).is_some();
    for (path, size) in unclaimed.take_all(is_record) {
        let id = statics::node_record(path).map(|(id, _)| usize::from(id));
        if let Some(state) = id.and_then(|id| states.get_mut(id)) {
            *state += size;
        }
    }
    states
}

/// The storage of the task that a `spawn:` clause names, if its path leaves no doubt.
fn spawned_storage<'a>(firmware: &'a Firmware, graph: &Graph, unit: Unit<'_>) -> Option<&'a str> {
    let function = unit.node.function.as_deref();
    let function = function
        .filter(|_| unit.node.body == Body::Spawn)?
        .replace("r#", "");
    let segments = function.split("::");
    let named: Vec<&str> = segments
        .skip_while(|it| matches!(*it, "" | "crate" | "$crate" | "self" | "super"))
        .collect();
    let suffix = named.join("::") + TASK_STORAGE;
    let paths = firmware.statics.under("").map(|(path, _)| path);
    let candidates: Vec<&str> = paths.filter(|path| is_suffix(&suffix, path)).collect();
    let beside_the_graph = graph.path_of(&format!("{function}{TASK_STORAGE}"));
    match candidates[..] {
        [only] => Some(only),
        _ => candidates
            .into_iter()
            .find(|path| *path == beside_the_graph),
    }
}
