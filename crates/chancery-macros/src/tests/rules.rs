//! The edges of the checks: near misses that are legal, and variants of each mistake.

use super::{assert_refused, assert_refused_with, model};
use crate::model::Mode;

#[test]
fn syntax_behind_a_feature_names_the_feature() {
    let pool = "pool P = [Terminate], {POOL};";
    assert_refused_with(r#""local-resources""#, pool, "P", "`pool` feature");
    let local = "node A = Terminate, task: a, resources: [R: local u8];";
    assert_refused_with(r#""pool""#, local, "local", "`local-resources` feature");
}

#[test]
fn near_misses_are_accepted() {
    for (graph, nodes) in [
        ("", 0),
        ("node A = Terminate, deps: [], disabled, reports_ready;", 1),
        (
            "node A = Terminate, spawn: a, restart: always, resources: [];",
            1,
        ),
        (
            "node A = Terminate, task: a, kill, ack_timeout: 0, slot_timeout: 0;",
            1,
        ),
        (
            "node A = Pause, task: a, restart: always, max_restarts: 0;",
            1,
        ),
        (
            "node node = Terminate; node pool = Terminate, deps: [node];",
            2,
        ),
        ("node A = Terminate; node A_MIN = Terminate;", 2),
        (
            "pool P = [OnDemand], {POOL}, backoff: 1s..1s, cancel, disabled;",
            1,
        ),
        (
            "pool P = [Pause, Pause], spawn: w(1), policy: P::new(), min: LOW, max: 1 + 1;",
            2,
        ),
        (
            "executor E; node A = Terminate, task: a, executor: E, provides: [R];
             pool P = [Pause], {POOL}, executor: E, resources: [R: local consume u8];",
            2,
        ),
    ] {
        assert_eq!(model(graph).nodes.len(), nodes, "{graph}");
    }
}

#[test]
fn every_generated_name_is_reserved() {
    for name in ["GRAPH", "P_POOL", "P_MIN", "P_MAX", "P_MEMBERS"] {
        let graph = format!("executor {name}; pool P = [Terminate], {{POOL}};");
        assert_refused(&graph, name, "already the name");
    }
}

#[test]
fn all_kinds_of_item_share_one_namespace() {
    assert_refused("node A = Pause; executor r#A;", "r#A", "name of a node");
    assert_refused("executor A; profile A = [];", "A", "name of an executor");
    let slot = "node A = Pause, task: a, resources: [A: u8];";
    assert_refused(slot, "A", "name of a node");
}

#[test]
fn a_name_of_the_wrong_kind_is_explained() {
    let items = "executor E; profile P = []; node A = Pause, task: a, resources: [S: u8];";
    for (name, kind) in [("E", "an executor"), ("P", "a profile"), ("S", "a slot")] {
        assert_refused(
            &format!("{items} node B = Pause, deps: [{name}];"),
            name,
            kind,
        );
    }
}

#[test]
fn literal_pool_bounds_are_checked_beside_const_ones() {
    let pool = |members: usize, bounds: &str| {
        let modes = "Pause,".repeat(members);
        format!("pool P = [{modes}], task: w, policy: P::new(), {bounds};")
    };
    assert_refused(&pool(2, "min: 3, max: N"), "3", "number of members");
    assert_refused(&pool(2, "min: N, max: 3"), "3", "number of members");
    assert_refused(&pool(2, "min: N, max: 0"), "0", "lets no member run");
    assert_refused(&pool(2, "min: 1s, max: 2"), "1s", "no sign or unit");
    assert_refused(&pool(2, "min: 4294967296, max: 2"), "4294967296", "32 bits");
    assert_refused(&pool(256, "min: 1, max: 256"), "256", "at most 255");
}

#[test]
fn a_mode_is_repeated_by_a_literal_count() {
    let graph = model("pool P = [Terminate, OnDemand; 2], {POOL};");
    let modes: Vec<Mode> = graph.nodes.iter().flatten().map(|it| it.mode).collect();
    assert_eq!(modes, [Mode::Terminate, Mode::OnDemand, Mode::OnDemand]);
    for count in ["0", "257", "N"] {
        let graph = format!("pool P = [Pause; {count}], {{POOL}};");
        assert_refused(&graph, count, "literal from 1 to 256");
    }
}

#[test]
fn a_misspelt_marker_is_told_from_a_missing_comma() {
    let node = |resources: &str| format!("node A = Pause, task: a, resources: [{resources}];");
    assert_refused(
        &node("R: sharde hal::Bus"),
        "sharde",
        "did you mean `shared`",
    );
    assert_refused(&node("R: Bus S: Led"), "S", "expected `,`");
}
