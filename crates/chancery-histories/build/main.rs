//! Writes each graph of the catalogue as a module with a `supervisor_graph!` in it.

#[path = "../src/catalogue.rs"]
mod catalogue;
#[path = "../src/shape.rs"]
#[expect(dead_code, reason = "the oracles use the rest")]
mod shape;

use std::collections::BTreeSet;
use std::path::PathBuf;

use shape::{Body, COOLDOWN, LINGER, Node, Restart, Shape, WATCHDOG};

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    let mut adapters: BTreeSet<String> = BTreeSet::new();
    let mut source: String = String::new();
    for index in 0..catalogue::GRAPHS {
        let shape: Shape = catalogue::shape(index);
        adapters.extend(shape.nodes.iter().filter_map(adapter));
        source += &module(index, &shape);
    }
    source.extend(adapters);
    let rigs: String = list((0..catalogue::GRAPHS).map(|index| format!("graph_{index}::rig")));
    source += &format!("pub static RIGS: &[fn() -> Rig] = &[{rigs}];\n");
    let directory = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    std::fs::write(directory.join("graphs.rs"), source)
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<String>>().join(", ")
}

/// The texts whose conditions hold.
fn chosen<const N: usize>(options: [(bool, String); N]) -> Vec<String> {
    let texts = options.into_iter();
    texts
        .filter_map(|(holds, text)| holds.then_some(text))
        .collect()
}

/// Each resource that a node takes: its field in `Supplies`, and its type.
fn parameters(node: &Node) -> Vec<(&'static str, &'static str)> {
    let all = [
        node.borrows.then_some(("_token", "&mut Token")),
        node.handle_from.map(|_| ("handle", "Handle")),
        node.parcel_from.map(|_| ("parcel", "Parcel")),
    ];
    all.into_iter().flatten().collect()
}

fn adapter_name(node: &Node) -> String {
    let stem: &str = if node.body == Body::Cancel {
        "cancel"
    } else {
        "task"
    };
    let fields = parameters(node).into_iter();
    fields.fold(stem.into(), |name, (field, _)| {
        name + "_" + field.trim_start_matches('_')
    })
}

/// A worker with the signature that the node's clauses call for. Boxing keeps the build short.
fn adapter(node: &Node) -> Option<String> {
    let mut all: Vec<(&str, &str)> = parameters(node);
    let option = |field: &str| match all.iter().any(|&(name, _)| name == field) {
        true => format!("Some({field})"),
        false => "None".into(),
    };
    let supplies: String = list(["handle", "parcel"].map(option));
    match node.body {
        Body::Spawn => return None,
        Body::Task => all.insert(0, ("node", "&'static TaskNode")),
        Body::Cancel => all.push(("node", "&'static TaskNode")),
    }
    Some(format!(
        "fn {}({}) -> Boxed<Result<(), u8>> {{ Box::pin(work(node, {supplies})) }}\n",
        adapter_name(node),
        list(all.iter().map(|(name, kind)| format!("{name}: {kind}")))
    ))
}

/// Pools by their first members, which are the only members with items.
fn items(shape: &Shape, nodes: &[usize]) -> String {
    let leaders = nodes
        .iter()
        .filter(|&&node| shape.peers(node).start == node);
    list(leaders.map(|node| format!("N{node}_")))
}

fn item(shape: &Shape, index: usize) -> String {
    let node: &Node = &shape.nodes[index];
    let head: String = match node.member {
        None => format!("node N{index}_ = {:?}", node.mode),
        Some(member) => format!(
            "pool N{index}_ = [{}], min: {}, max: {}, \
             policy: DeferredShrink::new(Duration::from_millis({COOLDOWN}))",
            list(
                shape
                    .peers(index)
                    .map(|peer| format!("{:?}", shape.nodes[peer].mode))
            ),
            member.min,
            member.max
        ),
    };
    let body: String = match node.body {
        Body::Task => format!("task: {}", adapter_name(node)),
        Body::Cancel => format!("task: {}(&N{index}_), cancel", adapter_name(node)),
        Body::Spawn => format!("spawn: spawned_{index}"),
    };
    // What `provides:` implies is left for the macro to work out.
    let declared_handle = node
        .handle_from
        .filter(|&owner| shape.nodes[owner].declares_handle());
    let mut deps: Vec<usize> = node.deps.clone();
    deps.retain(|&dep| ![declared_handle, node.parcel_from].contains(&Some(dep)));
    let resources = [
        node.borrows.then(|| format!("TOKEN{index}_: Token")),
        node.handle_from
            .map(|owner| format!("HANDLE{owner}: shared Handle")),
        node.parcel_from
            .map(|owner| format!("PARCEL{owner}: consume Parcel")),
    ];
    let resources: String = list(resources.into_iter().flatten());
    let provides: String = list(chosen([
        (node.declares_handle(), format!("HANDLE{index}")),
        (node.provides_parcel, format!("PARCEL{index}")),
    ]));
    let mut clauses: Vec<String> = chosen([
        (
            true,
            format!("{head}, {body}, deps: [{}]", items(shape, &deps)),
        ),
        (
            !node.after.is_empty(),
            format!("after: [{}]", items(shape, &node.after)),
        ),
        (!resources.is_empty(), format!("resources: [{resources}]")),
        (!provides.is_empty(), format!("provides: [{provides}]")),
        (
            node.executor != 0,
            format!("executor: EXECUTOR{}", node.executor),
        ),
        (
            node.restart == Some(Restart::OnFailure),
            "restart: on_failure".into(),
        ),
        (
            node.restart == Some(Restart::Always),
            "restart: always".into(),
        ),
        (
            node.restart.is_some() || node.member.is_some(),
            "backoff: 100ms..800ms".into(),
        ),
        (node.watchdog, format!("watchdog: {WATCHDOG}")),
        (node.linger, format!("linger: {LINGER}")),
        (node.disabled, "disabled".into()),
        (node.optional, "optional".into()),
        (node.kill, "kill".into()),
        (node.reports_ready, "reports_ready".into()),
    ]);
    for (clause, value) in [
        ("max_restarts", node.max_restarts),
        ("ack_timeout", node.ack_timeout),
        ("start_timeout", node.start_timeout),
    ] {
        clauses.extend(value.map(|value| format!("{clause}: {value}")));
    }
    list(clauses)
}

fn fittings(shape: &Shape, index: usize) -> String {
    let node: &Node = &shape.nodes[index];
    let first: usize = shape.peers(index).start;
    let position: String = node
        .member
        .map_or(String::new(), |_| format!("[{}]", index - first));
    let option = |present: bool, place: String| match present {
        true => format!("Some(&{place})"),
        false => "None".into(),
    };
    format!(
        "Fittings {{ node: &N{first}_{position}, token: {}, handle: {}, parcel: {}, jobs: {} }}\n",
        option(node.borrows, format!("TOKEN{first}_{position}")),
        option(node.shares_handle, format!("HANDLE{index}")),
        option(node.provides_parcel, format!("PARCEL{index}")),
        option(node.member.is_some(), format!("JOBS{first}")),
    )
}

fn module(index: usize, shape: &Shape) -> String {
    let mut graph: Vec<String> = vec!["on_fatal: on_fatal".into()];
    graph.extend(shape.reports_events.then(|| "on_event: on_event".into()));
    graph.extend((1..=shape.executors).map(|executor| format!("executor EXECUTOR{executor}")));
    let mut others: String = String::new();
    for (index, node) in shape.nodes.iter().enumerate() {
        if shape.peers(index).start != index {
            continue;
        }
        graph.push(item(shape, index));
        if node.member.is_some() {
            others += &format!("static JOBS{index}: Jobs = Jobs::new(&N{index}_);\n");
        } else if node.body == Body::Spawn {
            others += &format!(
                "#[embassy_executor::task] async fn spawned_{index}(node: &'static TaskNode) \
                 {{ _ = Box::pin(work(node, None, None)).await; }}\n"
            );
        }
    }
    for (profile, named) in shape.profiles.iter().enumerate() {
        graph.push(format!(
            "profile PROFILE{profile} = [{}]",
            items(shape, named)
        ));
    }
    format!(
        "mod graph_{index} {{\nuse super::*;\nsupervisor_graph! {{\n{};\n}}\n{others}\
         pub fn rig() -> Rig {{ Rig {{\n\
         calls: Box::new(Supervisor::new(&GRAPH)),\n\
         executors: vec![{}], profiles: vec![{}], fittings: vec![{}] }} }}\n}}\n",
        graph.join(";\n"),
        list((1..=shape.executors).map(|executor| format!("&EXECUTOR{executor}"))),
        list((0..shape.profiles.len()).map(|profile| format!("&PROFILE{profile}"))),
        list((0..shape.nodes.len()).map(|node| fittings(shape, node))),
    )
}
