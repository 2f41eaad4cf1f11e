//! Absent items. Here `cfg(off..)` is false and every other predicate is true.

use super::{ALL_FEATURES, assert_refused, input, model, node, text, try_model};
use crate::model::Target::{Node, Pool};
use crate::{cfg, parse};

fn probe_variants(graph: &str) -> Option<usize> {
    let input = input(ALL_FEATURES, graph);
    let probe = cfg::probe(&mut parse::graph(input.clone()).unwrap(), &input)?;
    Some(syn::parse2::<syn::ItemEnum>(probe).unwrap().variants.len())
}

#[test]
fn only_distinct_predicates_are_probed() {
    assert_eq!(probe_variants("node A = Terminate;"), None);
    let graph = "#[cfg(a)] node A = Pause; #[cfg(b)] node B = Pause, deps: [#[cfg(a)] A];";
    assert_eq!(probe_variants(graph), Some(2));
}

#[test]
fn an_item_needs_all_of_its_predicates() {
    let graph = model(
        "#[cfg(off)] #[cfg(a)] node A = Pause; #[cfg(a)] #[cfg(b)] node B = Pause;
         #[cfg(b)] #[cfg(off)] node C = Pause;",
    );
    let present: Vec<bool> = graph.nodes.iter().map(Option::is_some).collect();
    assert_eq!(present, [false, true, false]);
}

#[test]
fn dependents_inherit_the_deps_of_absent_nodes() {
    let graph = model(
        "node TOP = Terminate, deps: [X, BASE];
         #[cfg(off)] node X = Terminate, deps: [Y, #[cfg(off)] OTHER], after: [OTHER];
         #[cfg(off)] node Y = Terminate, deps: [BASE];
         node BASE = Terminate; node OTHER = Terminate; node LATE = Terminate, after: [X];",
    );
    assert_eq!(node(&graph, 0).clauses.needs, [Node(3)]);
    assert_eq!(node(&graph, 0).clauses.after, []);
    assert_eq!(node(&graph, 5).clauses.after, [Node(3)]);
    assert_eq!(
        graph.deps,
        [vec![3], vec![3], vec![3], vec![], vec![], vec![]]
    );
    assert_eq!(graph.order, [3, 0, 1, 2, 4, 5]);
}

#[test]
fn an_absent_pool_keeps_its_indices_and_needs_no_feature() {
    let absent = "#[cfg(off)] pool P = [Pause, Pause], {POOL};";
    assert_eq!(try_model(input("", absent)).unwrap().nodes.len(), 2);

    let graph = model(&format!(
        "{absent} pool Q = [Pause], {{POOL}}; profile ALL = [P, Q];"
    ));
    assert_eq!(
        (graph.pools.len(), graph.pools[0].members.clone()),
        (1, 2..3)
    );
    assert_eq!(graph.profiles[0].entries, [Pool(0)]);
}

#[test]
fn a_name_may_be_declared_once_for_each_configuration() {
    let graph = model(
        "#[cfg(off)] executor E; #[cfg(on)] executor E;
         #[cfg(off)] on_fatal: halt; #[cfg(on)] on_fatal: reboot;
         #[cfg(off)] node NET = Terminate, deps: [APP], task: a, resources: [R: u8];
         #[cfg(on)] node NET = Terminate, task: b, resources: [#[cfg(off)] R: u16, R: u32];
         node APP = Terminate, deps: [#[cfg(off)] NET, NET], task: c, executor: E;
         #[cfg(off)] profile P = [APP]; profile P = [NET, #[cfg(off)] APP];",
    );
    assert_eq!(node(&graph, 2).clauses.needs, [Node(1)]);
    assert_eq!(node(&graph, 2).clauses.executor, Some(0));
    assert_eq!((graph.slots.len(), &*text(&graph.slots[0].ty)), (1, "u32"));
    assert_eq!(graph.profiles[0].entries, [Node(1)]);
    assert_eq!(text(&graph.on_fatal), "reboot");
}

#[test]
fn a_slot_exists_only_for_present_consumers() {
    let graph = model(
        "node MAKER = Terminate, task: m, provides: [#[cfg(off)] GONE, KEPT];
         #[cfg(off)] node A = Terminate, task: a, resources: [GONE: u8, KEPT: shared u8];
         node B = Terminate, task: b, resources: [KEPT: shared u8];",
    );
    assert_eq!(graph.slots.len(), 1);
    assert_eq!(graph.slots[0].consumers, [Node(2)]);
    assert_eq!(node(&graph, 0).clauses.provides, [0]);
}

#[test]
fn a_cycle_counts_only_if_it_reaches_a_present_node() {
    let absent = "#[cfg(off)] node X = Pause, deps: [Y]; #[cfg(off)] node Y = Pause, deps: [X";
    let graph = model(&format!("node A = Pause, deps: [X]; {absent}];"));
    assert_eq!(node(&graph, 0).clauses.needs, []);
    assert_refused(
        &format!("node A = Pause, deps: [X]; {absent}, A];"),
        "X",
        "A -> A",
    );
}
