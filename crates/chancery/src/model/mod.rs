//! A model check of the engine that ships.
//!
//! A state is a graph's RAM and what surrounds it. A step loads that into a real
//! [`Plan`](crate::plan::Plan), and runs the engine, a call or one poll of a task. A history begins
//! with `start`, and has a bounded number of *disturbances*: a call, a dropped call, something that
//! a worker does unasked, a spell of being detached or not ready, or a timer that fires while other
//! work is ready. All other steps are unbounded, and are taken in every order.

mod blueprint;
mod calls;
mod promises;
mod ram;
mod rig;
mod search;
mod tasks;
mod world;

use std::{println, vec::Vec};

// For its critical section and its time driver.
use chancery_sim as _;
use fastrand::Rng;

use self::blueprint::{Blueprint, ROLES, shapes};
use self::search::Counts;

/// Each shape with this many nodes, `draws` times with drawn roles.
fn drawn(nodes: u8, draws: usize, rng: &mut Rng) -> Vec<Blueprint> {
    let shapes = shapes(nodes);
    let repeated = shapes.iter().cycle().take(shapes.len() * draws);
    repeated.map(|shape| Blueprint::drawn(shape, rng)).collect()
}

fn plain(nodes: u8) -> Vec<Blueprint> {
    shapes(nodes)
        .iter()
        .map(|it| Blueprint::plain(it))
        .collect()
}

fn every_single() -> Vec<Blueprint> {
    let single = |role| Blueprint::new(&[Vec::new()], Vec::from([role]));
    ROLES.map(single).into()
}

/// [`drawn`], with `after:` or a profile in each graph.
fn drawn_with_extras(nodes: u8, draws: usize, rng: &mut Rng) -> Vec<Blueprint> {
    let graphs = drawn(nodes, draws, rng).into_iter();
    graphs.map(|it| it.with_after_or_profile(rng)).collect()
}

/// Each role as a pool, and each on top of each: as a dependent, and as a consumer in both ways.
fn every_pair() -> Vec<Blueprint> {
    let [apart, chain] = &shapes(2)[..] else {
        unreachable!("two nodes have one edge or none");
    };
    let mut graphs = Vec::new();
    for lower in ROLES {
        graphs.extend(Blueprint::new(apart, Vec::from([lower; 2])).with_pool(0));
        for upper in ROLES {
            let graph = Blueprint::new(chain, Vec::from([lower, upper]));
            graphs.extend(
                [false, true]
                    .into_iter()
                    .flat_map(|it| graph.with_provider(0, it)),
            );
            graphs.push(graph);
        }
    }
    graphs
}

fn check_all(title: &str, graphs: &[Blueprint], disturbances: u8) {
    let mut total = Counts::default();
    for graph in graphs {
        let counts = search::check(graph, disturbances).unwrap_or_else(|breach| panic!("{breach}"));
        total.states += counts.states;
        total.transitions += counts.transitions;
    }
    println!(
        "model: {title}, disturbances <= {disturbances}: {} graphs, {} states, {} transitions",
        graphs.len(),
        total.states,
        total.transitions
    );
}

#[test]
fn a_share_of_small_graphs_keeps_the_promises() {
    let rng = &mut Rng::with_seed(1);
    check_all("1 node, every role", &every_single(), 2);
    check_all("2 nodes, drawn roles", &drawn(2, 2, rng), 2);
    check_all("3 nodes, every shape, plain", &plain(3), 1);
    check_all("3 nodes, every shape, drawn roles", &drawn(3, 3, rng), 1);
    check_all(
        "3 nodes, `after:` or a profile",
        &drawn_with_extras(3, 1, rng),
        1,
    );
    let mut largest = drawn(4, 1, rng);
    rng.shuffle(&mut largest);
    check_all("4 nodes, drawn shapes and roles", &largest[..10], 1);
}

#[test]
#[ignore = "takes minutes: `cargo xtask verify model` runs it"]
fn every_small_graph_keeps_the_promises() {
    let rng = &mut Rng::with_seed(2);
    check_all("1 node, every role", &every_single(), 4);
    check_all("2 nodes, every pair of roles", &every_pair(), 2);
    check_all("2 nodes, drawn roles", &drawn(2, 3, rng), 3);
    check_all("3 nodes, every shape, drawn roles", &drawn(3, 6, rng), 2);
    check_all("4 nodes, every shape, plain", &plain(4), 2);
    check_all("4 nodes, every shape, drawn roles", &drawn(4, 20, rng), 1);
    check_all(
        "4 nodes, every shape, other drawn roles",
        &drawn(4, 1, rng),
        2,
    );
    for (nodes, draws, disturbances) in [(2, 60, 2), (2, 4, 3), (3, 4, 2), (4, 6, 1)] {
        let title = std::format!("{nodes} nodes, `after:` or a profile");
        check_all(&title, &drawn_with_extras(nodes, draws, rng), disturbances);
    }
}
