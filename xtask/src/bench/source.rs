//! Writes the one generated file of the firmware: its graph.

use super::case::Case;
use super::scenario::{Contender, Entry};

pub const POOL_MEMBERS: usize = 4;
/// How long a slow worker takes to stop.
pub const STOP_MILLIS: usize = 100;
/// The polls in one relay. A multiple of each size of graph, so that every node has an equal share.
pub const RELAY_POLLS: usize = 1024;

const MOST_NODES: usize = 256;

pub fn graph(case: &Case, entry: &Entry) -> String {
    let members = if case.scenario.has_pool {
        POOL_MEMBERS
    } else {
        0
    };
    let nodes = case.nodes.min(MOST_NODES - members);
    let body = match case.contender {
        Contender::ByHand => spawned_by_hand(case, nodes, members),
        _ => supervised(case, entry, nodes),
    };
    format!(
        "pub const NODE_COUNT: usize = {nodes};\n\
         pub const STOP_MILLIS: u64 = {STOP_MILLIS};\n\
         pub const RELAY_POLLS: u32 = {RELAY_POLLS};\n\n{body}"
    )
}

fn supervised(case: &Case, entry: &Entry, nodes: usize) -> String {
    let scenario = case.scenario;
    let mut items: Vec<String> = Vec::new();
    for (node, dependencies) in case.shape.dependencies(nodes).iter().enumerate() {
        let (name, mode, own_clauses) = if node + 1 == nodes {
            ("LEAF".to_owned(), scenario.leaf_mode, scenario.leaf_clauses)
        } else {
            (format!("N{node}"), "Terminate", "")
        };
        let edges: Vec<String> = dependencies
            .iter()
            .map(|dependency| format!("N{dependency}{}", entry.edge_marker))
            .collect();
        let edges = format!("{}: [{}]", entry.edge_clause, edges.join(", "));
        let task = format!("task: workers::{}::<{node}>", scenario.worker);
        let mut clauses = vec![mode, &edges, &task, entry.clauses, own_clauses];
        clauses.retain(|clause| !clause.is_empty());
        items.push(format!("node {name} = {};", clauses.join(", ")));
    }
    if scenario.has_pool {
        items.push(format!(
            "pool POOL = [Terminate{}], deps: [N0], task: workers::plain::<{nodes}>, \
             policy: embassy_supervisor::DeferredShrink::new(embassy_time::Duration::from_secs(4)), \
             min: 1, max: {POOL_MEMBERS};",
            ", OnDemand".repeat(POOL_MEMBERS - 1)
        ));
    }
    items.push(scenario.items.to_owned());
    format!(
        "use crate::workers;\n\nembassy_supervisor::supervisor_graph! {{\n    {}\n}}\n",
        items.join("\n    ")
    )
}

fn spawned_by_hand(case: &Case, nodes: usize, members: usize) -> String {
    let worker = case.scenario.worker;
    let mut tasks = String::new();
    let mut spawns = String::new();
    let pool = (members > 0).then_some((nodes, members));
    for (node, slots) in (0..nodes).map(|node| (node, 1)).chain(pool) {
        // Returning the worker's future, not awaiting it, makes the worker itself the task.
        tasks += &format!(
            "#[embassy_executor::task(pool_size = {slots})]\n\
             fn task_{node}() -> impl Future<Output = ()> {{ workers::{worker}::<{node}>() }}\n"
        );
        spawns += &format!("    spawner.spawn(task_{node}().unwrap());\n");
    }
    format!(
        "use crate::contender::{{Graph, workers}};\n\n{tasks}\n\
         pub static GRAPH: Graph = Graph(|spawner| {{\n{spawns}}});\n"
    )
}
