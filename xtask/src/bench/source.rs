//! Writes the one generated file of the firmware: its graph.

use std::fs;

use anyhow::{Context, Result};

use super::case::Case;
use super::contender::Contender;
use super::scenario::Entry;
use super::shape::Shape;
use crate::cargo;

pub const POOL_MEMBERS: usize = 4;
/// How long a slow worker takes to stop.
pub const STOP_MILLIS: usize = 100;
/// The polls in one relay. A multiple of each size of graph, so that every node has an equal share.
pub const RELAY_POLLS: usize = 1024;
/// The work queue's capacity.
pub const QUEUED_JOBS: usize = 8;
/// The gateway's nodes, with each member of its pool.
pub const GATEWAY_NODES: usize = 11;

/// Longer than any script, so that no pool shrinks in a window.
const COOLDOWN_SECONDS: u64 = 90;
const MOST_NODES: usize = 256;

pub fn graph(case: &Case, entry: &Entry) -> Result<String> {
    let pool = case.scenario.pool;
    let members = pool.map_or(0, |_| POOL_MEMBERS);
    let members_up = pool.map_or(0, |pool| pool.min);
    let further_nodes = case.scenario.items.matches("node ").count();
    let nodes = case.nodes.min(MOST_NODES - members - further_nodes);
    let body = match (case.shape, case.contender) {
        (Shape::Gateway, contender) => gateway(contender)?,
        (_, Contender::ByHand) => spawned_by_hand(case, nodes, members),
        _ => supervised(case, entry, nodes),
    };
    Ok(format!(
        "pub const NODE_COUNT: usize = {nodes};\n\
         pub const MEMBERS_UP: usize = {members_up};\n\
         pub const STOP_MILLIS: u64 = {STOP_MILLIS};\n\
         pub const RELAY_POLLS: u32 = {RELAY_POLLS};\n\
         pub const QUEUED_JOBS: usize = {QUEUED_JOBS};\n\
         const COOLDOWN: embassy_time::Duration = embassy_time::Duration::from_secs({COOLDOWN_SECONDS});\n\n\
         {body}"
    ))
}

fn gateway(contender: Contender) -> Result<String> {
    let file = format!("bench/gateway/{}.rs", contender.name());
    fs::read_to_string(cargo::root().join(&file)).with_context(|| format!("cannot read {file}"))
}

fn supervised(case: &Case, entry: &Entry, nodes: usize) -> String {
    let scenario = case.scenario;
    let mut items: Vec<String> = Vec::new();
    let mut tasks = String::new();
    for (node, dependencies) in case.shape.dependencies(nodes).iter().enumerate() {
        let (name, mode, clauses) = if node + 1 == nodes {
            let clauses = entry.leaf_clauses.unwrap_or(entry.clauses);
            ("LEAF".to_owned(), scenario.leaf_mode, clauses)
        } else {
            (format!("N{node}"), scenario.mode, entry.clauses)
        };
        let edges: Vec<String> = dependencies
            .iter()
            .map(|dependency| format!("N{dependency}{}", entry.edge_marker))
            .collect();
        let edges = format!("{}: [{}]", entry.edge_clause, edges.join(", "));
        let worker = format!("workers::{}::<{node}>", scenario.worker);
        let task = if scenario.spawns {
            tasks += &format!(
                "#[embassy_executor::task]\n\
                 fn task_{node}(node: &'static embassy_supervisor::TaskNode) -> impl Future<Output = ()> {{ {worker}(node) }}\n"
            );
            format!("spawn: task_{node}")
        } else {
            format!("task: {worker}")
        };
        let clauses = numbered(clauses, node);
        let mut clauses = vec![mode, &edges, &task, &clauses];
        clauses.retain(|clause| !clause.is_empty());
        items.push(format!("node {name} = {};", clauses.join(", ")));
    }
    if let Some(pool) = scenario.pool {
        let mut modes = ["OnDemand"; POOL_MEMBERS];
        modes[..pool.min].fill("Terminate");
        items.push(format!(
            "pool POOL = [{}], deps: [N0], task: workers::{}::<{nodes}>, \
             policy: embassy_supervisor::DeferredShrink::new(COOLDOWN), min: {}, max: {POOL_MEMBERS};",
            modes.join(", "),
            pool.worker,
            pool.min
        ));
    }
    items.push(scenario.items.to_owned());

    let mut fills: Vec<String> = (0..nodes)
        .filter_map(|node| {
            Some(format!(
                "    {}.provide(1);\n",
                numbered(scenario.filled_slot?, node)
            ))
        })
        .collect();
    fills.dedup();
    format!(
        "use crate::workers;\n\n{tasks}embassy_supervisor::supervisor_graph! {{\n    {}\n}}\n\n\
         pub fn fill_slots() {{\n{}}}\n",
        items.join("\n    "),
        fills.concat()
    )
}

fn numbered(text: &str, node: usize) -> String {
    text.replace('#', &node.to_string())
}

fn spawned_by_hand(case: &Case, nodes: usize, members: usize) -> String {
    let worker = case.scenario.bare_worker;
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
         pub static GRAPH: Graph = Graph(|spawner| {{\n{spawns}}});\n\n\
         pub fn fill_slots() {{}}\n"
    )
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Each item's kind and name, with each of its clauses but those that name code or types.
    fn clauses(file: &str) -> BTreeSet<(String, String)> {
        let code = file.lines().filter(|line| !line.trim().starts_with("//"));
        let code = code.map(str::trim).collect::<Vec<&str>>().join(" ");
        let mut found = BTreeSet::new();
        for (item, rest) in code
            .split(';')
            .filter_map(|item| item.trim().split_once(" = "))
        {
            if !["node ", "pool ", "profile "]
                .iter()
                .any(|kind| item.starts_with(kind))
            {
                continue;
            }
            let mut depth = 0;
            let ends_a_clause = |character: char| {
                depth += i32::from(character == '[') - i32::from(character == ']');
                character == ',' && depth == 0
            };
            let ignored = ["task:", "resources:", "policy:", "deps: []"];
            let kept = rest
                .split(ends_a_clause)
                .map(str::trim)
                .filter(|clause| !ignored.iter().any(|start| clause.starts_with(start)));
            found.extend(kept.map(|clause| (item.to_owned(), clause.to_owned())));
        }
        found
    }

    #[test]
    fn the_gateway_scenario_has_the_gateways_graph() {
        let real = cargo::root().join("firmware/gateway/app/src/graph.rs");
        let real = clauses(&fs::read_to_string(real).unwrap());
        assert!(real.contains(&("node BEACON".to_owned(), "Pause".to_owned())));
        assert_eq!(clauses(&gateway(Contender::Chancery).unwrap()), real);
    }
}
