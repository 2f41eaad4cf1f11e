//! The graph for scripts, with names in place of ids.

use serde_json::{Value, json};

use crate::OUTPUT_FORMAT;
use crate::firmware::Graph;
use crate::firmware::description::{Description, SlotKind};

pub fn render(graphs: &[Graph]) -> String {
    let graphs: Vec<Value> = graphs.iter().map(one).collect();
    format!(
        "{:#}\n",
        json!({ "format": OUTPUT_FORMAT, "graphs": graphs })
    )
}

fn names<'a>(graph: &'a Description, ids: &[u8]) -> Vec<&'a str> {
    ids.iter().map(|&id| graph.node(id).name.as_str()).collect()
}

fn one(named: &Graph) -> Value {
    let graph = &named.description;
    let pools = graph.pools.iter().map(|pool| {
        json!({
            "name": pool.name,
            "members": names(graph, &pool.members),
            "min": pool.min,
            "max": pool.max,
            "policy": pool.scaling,
        })
    });
    let resources = graph
        .slots
        .iter()
        .filter(|it| it.kind != SlotKind::Executor);
    let slots = resources.map(|slot| {
        json!({
            "name": slot.full_name(),
            "kind": slot.kind,
            "local": slot.local,
            "type": slot.value_type,
            "provider": slot.provider.map(|id| &graph.node(id).name),
            "consumers": names(graph, &slot.consumers),
        })
    });
    let profiles = (graph.profiles.iter())
        .map(|profile| json!({ "name": profile.name, "nodes": names(graph, &profile.nodes) }));
    json!({
        "name": named.name,
        "nodes": Value::from_iter(graph.ids().map(|id| node(graph, id))),
        "pools": Value::from_iter(pools),
        "executors": Value::from_iter(graph.executors()),
        "slots": Value::from_iter(slots),
        "profiles": Value::from_iter(profiles),
    })
}

fn node(graph: &Description, id: u8) -> Value {
    let node = graph.node(id);
    json!({
        "name": node.name,
        "mode": node.mode,
        "body": node.body,
        "function": node.function,
        "executor": graph.executor(id),
        "pool": graph.unit_of(id).pool.map(|pool| &pool.name),
        "deps": names(graph, &node.deps),
        "after": names(graph, &node.after),
        "policy": node.policy,
    })
}
