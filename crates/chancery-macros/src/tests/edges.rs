//! Edges, the public dependency table and the order.

use super::{assert_refused, model, node};
use crate::model::Target::{Node, Pool};

#[test]
fn the_order_departs_from_declaration_only_where_it_must() {
    let graph = model(
        "node A = Terminate, deps: [C]; node B = Terminate; node C = Terminate;
         node D = Terminate, after: [E]; node E = Terminate;",
    );
    assert_eq!(graph.order, [1, 2, 0, 4, 3]);
}

#[test]
fn a_dependency_on_a_pool_follows_every_member() {
    let graph = model(
        "node A = Terminate, deps: [P]; pool P = [Terminate, OnDemand], deps: [B], {POOL};
         node B = Terminate;",
    );
    assert_eq!(node(&graph, 0).clauses.needs, [Pool(0)]);
    assert_eq!(graph.deps, [vec![1], vec![3], vec![3], vec![]]);
    assert_eq!(graph.order, [3, 1, 2, 0]);
}

#[test]
fn a_consumer_needs_its_provider_but_the_table_shows_only_deps() {
    let graph = model(
        "node A = Terminate, task: a, resources: [S: shared u8], after: [MAKER];
         node B = Terminate, task: b, resources: [S: shared u8], deps: [MAKER];
         node MAKER = Terminate, task: m, provides: [S];",
    );
    assert_eq!(node(&graph, 0).clauses.needs, [Node(2)]);
    assert_eq!(node(&graph, 0).clauses.after, []);
    assert_eq!(node(&graph, 1).clauses.needs, [Node(2)]);
    assert_eq!(graph.deps, [vec![], vec![2], vec![]]);
    assert_eq!(graph.order, [2, 0, 1]);
    assert_eq!(graph.slots[0].provider, Some(2));
}

#[test]
fn a_cycle_is_printed_without_the_nodes_that_lead_into_it() {
    assert_refused(
        "node A = Terminate, deps: [B]; node B = Terminate, deps: [C]; node C = Pause, deps: [B];",
        "C",
        "cycle: B -> C -> B;",
    );
}

#[test]
fn random_acyclic_graphs_are_sorted() {
    const NODES: usize = 24;
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..100 {
        let mut rank: Vec<usize> = (0..NODES).collect();
        random.shuffle(&mut rank);
        let deps: Vec<Vec<usize>> = (0..NODES)
            .map(|from| {
                (0..NODES)
                    .filter(|to| rank[*to] < rank[from] && random.u8(..6) == 0)
                    .collect()
            })
            .collect();
        let declare = |(index, deps): (usize, &Vec<usize>)| {
            let names: Vec<String> = deps.iter().map(|dep| format!("N{dep}")).collect();
            format!("node N{index} = Terminate, deps: [{}];", names.join(","))
        };
        let graph = model(&deps.iter().enumerate().map(declare).collect::<String>());

        assert_eq!(graph.deps, deps);
        assert_eq!(graph.order.len(), NODES);
        let position = |index: usize| graph.order.iter().position(|i| *i == index).unwrap();
        for (from, deps) in deps.iter().enumerate() {
            let own = position(from);
            assert!(deps.iter().all(|to| position(*to) < own));
        }
    }
}

#[test]
fn the_limit_is_256_nodes_with_members_counted() {
    let chain: String = (0..254)
        .map(|index| format!("node N{index} = Terminate, deps: [N{}];", index + 1))
        .collect();
    let full = format!("{chain} pool N254 = [Pause, Pause], {{POOL}};");
    assert_eq!(model(&full).order[..3], [254, 255, 253]);
    assert_refused(
        &format!("{full} node EXTRA = Pause;"),
        "EXTRA",
        "limit of 256",
    );
}
