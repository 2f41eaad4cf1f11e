//! What the tree and the diagrams say about a graph, in the words of the graph language.

use crate::firmware::description::{Body, Description, Policy, Slot, SlotKind, Unit};
use crate::text::literal;

/// An arrow from what comes up first to what waits for it. Both are the ids of units.
#[derive(Clone, Copy)]
pub struct Edge {
    pub from: u8,
    pub to: u8,
    /// From `after:`, not `deps:`.
    pub order_only: bool,
}

/// The edges that end at `unit`, its `deps:` first.
pub fn edges_to(graph: &Description, unit: Unit<'_>) -> Vec<Edge> {
    let mut edges = Vec::new();
    for (ids, order_only) in [(&unit.node.deps, false), (&unit.node.after, true)] {
        edges.extend(graph.units_of(ids.iter().copied()).iter().map(|from| Edge {
            from: from.id,
            to: unit.id,
            order_only,
        }));
    }
    edges
}

pub fn edges(graph: &Description) -> Vec<Edge> {
    let units = graph.units().into_iter();
    units.flat_map(|unit| edges_to(graph, unit)).collect()
}

/// `terminate`, or for a pool `pool of 4, 1..4 up`.
pub fn kind(unit: Unit<'_>) -> String {
    match unit.pool {
        Some(pool) => format!(
            "pool of {}, {}..{} up",
            pool.members.len(),
            pool.min,
            pool.max
        ),
        None => unit.node.mode.clone(),
    }
}

/// A phrase for each thing that the unit declares, besides its kind and its edges.
pub fn phrases(graph: &Description, unit: Unit<'_>) -> Vec<String> {
    let mut phrases: Vec<String> = Vec::new();
    phrases.extend(graph.executor(unit.id).map(|name| format!("on {name}")));
    if let Some(pool) = unit.pool {
        let modes: Vec<&str> = (pool.members.iter())
            .map(|&id| graph.node(id).mode.as_str())
            .collect();
        let runs = modes.chunk_by(|a, b| a == b);
        phrases.extend(list(
            "members",
            runs.map(|run| format!("{} {}", run.len(), run[0])),
        ));
        phrases.push(format!("policy {}", pool.scaling));
    }
    match unit.node.body {
        Body::Task => {}
        Body::Spawn => phrases.push("own task".to_owned()),
        Body::External => phrases.push("spawned by the application".to_owned()),
    }
    let provided = graph.provided_by(unit.id);
    phrases.extend(list("provides", provided.map(|(_, slot)| slot.full_name())));
    phrases.extend(list("uses", graph.resources(unit.id).map(resource)));
    phrases.extend(policy(&unit.node.policy));
    phrases
}

/// A line for each.
pub fn profiles(graph: &Description) -> impl Iterator<Item = String> {
    graph.profiles.iter().map(|profile| {
        let units = graph.units_of(profile.nodes.iter().copied());
        let names: Vec<&str> = units.iter().map(|unit| unit.name()).collect();
        format!("profile {}: [{}]", profile.name, names.join(", "))
    })
}

pub fn list(verb: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let items: Vec<String> = items.collect();
    (!items.is_empty()).then(|| format!("{verb} {}", items.join(", ")))
}

fn resource(slot: &Slot) -> String {
    let kind = match slot.kind {
        SlotKind::Consume => "consume ",
        SlotKind::Shared => "shared ",
        SlotKind::Lent | SlotKind::Executor => "",
    };
    format!(
        "{}{kind}{}",
        if slot.local { "local " } else { "" },
        slot.name
    )
}

fn policy(policy: &Policy) -> impl Iterator<Item = String> {
    let restart = [
        policy
            .restart
            .as_ref()
            .map(|when| format!("restart {when}")),
        (policy.backoff_ms).map(|range| format!("backoff {}", range.map(literal).join(".."))),
        (policy.max_restarts).map(|limit| format!("max_restarts {limit}")),
    ];
    let durations = [
        ("watchdog", policy.watchdog_ms),
        ("linger", policy.linger_ms),
        ("start_timeout", policy.start_timeout_ms),
        ("slot_timeout", policy.slot_timeout_ms),
        ("ack_timeout", policy.ack_timeout_ms),
    ]
    .map(|(name, millis)| Some(format!("{name} {}", literal(millis?))));
    let flags = [
        ("reports_ready", policy.reports_ready),
        ("kill", policy.kill),
        ("cancel", policy.cancel),
        ("optional", policy.optional),
        ("disabled", policy.disabled),
    ]
    .map(|(name, set)| set.then(|| name.to_owned()));
    restart.into_iter().chain(durations).chain(flags).flatten()
}

/// Joins phrases into lines of at most `width` characters. A longer phrase has a line to itself.
pub fn wrap(phrases: Vec<String>, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for phrase in phrases {
        match lines.last_mut() {
            Some(line) if line.chars().count() + 3 + phrase.chars().count() <= width => {
                *line = format!("{line} · {phrase}");
            }
            _ => lines.push(phrase),
        }
    }
    lines
}

/// The lines of a unit's box in a diagram, its name first.
pub fn label(graph: &Description, unit: Unit<'_>) -> Vec<String> {
    const WIDTH: usize = 30;
    let mut all = vec![kind(unit)];
    all.extend(phrases(graph, unit));
    [vec![unit.name().to_owned()], wrap(all, WIDTH)].concat()
}
