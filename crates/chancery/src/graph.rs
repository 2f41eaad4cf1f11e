//! A graph, as the application sees it.

use crate::TaskNode;
use crate::plan::Plan;

/// The `GRAPH` that [`supervisor_graph!`](crate::supervisor_graph) emits.
///
/// `N` counts every declared node and pool member, present or not. Indices are in the order of
/// declaration.
///
/// ```
/// # use chancery::{TaskNode, supervisor_graph};
/// # async fn serve(node: &'static TaskNode) { node.wait_shutdown().await }
/// supervisor_graph! {
///     node APP = Terminate, deps: [NET], task: serve;
///     node NET = Terminate, task: serve;
/// }
///
/// # fn main() { chancery_sim::run(async |_| {
/// assert_eq!(GRAPH.order, [1, 0]);
/// assert_eq!(GRAPH.find("net"), Some(&NET));
/// for node in GRAPH.iter() {
///     println!("{}: {}", node.name, node.status());
/// }
/// # }) }
/// ```
pub struct Graph<const N: usize> {
    /// Each node, or `None` where `#[cfg]` leaves it out.
    pub nodes: &'static [Option<&'static TaskNode>; N],
    /// The indices of each node's `deps:`. A pool appears as its first member.
    pub deps: &'static [&'static [u8]; N],
    /// Every index, each after those of its dependencies.
    pub order: [u8; N],
    /// The elastic pools.
    #[cfg(feature = "pool")]
    pub pools: &'static [&'static dyn crate::Pool],
    pub(crate) plan: &'static Plan,
}

/// What a graph has for pools, so that generated code need not know the features.
#[cfg(feature = "pool")]
pub type Pools = &'static [&'static dyn crate::Pool];
#[cfg(not(feature = "pool"))]
pub type Pools = &'static [()];

impl<const N: usize> Graph<N> {
    #[doc(hidden)]
    pub const fn new(
        nodes: &'static [Option<&'static TaskNode>; N],
        deps: &'static [&'static [u8]; N],
        order: [u8; N],
        _pools: Pools,
        plan: &'static Plan,
    ) -> Self {
        Self {
            nodes,
            deps,
            order,
            #[cfg(feature = "pool")]
            pools: _pools,
            plan,
        }
    }

    /// The nodes that are present, in the order of declaration.
    pub fn iter(&self) -> impl Iterator<Item = &'static TaskNode> + use<N> {
        self.nodes.iter().flatten().copied()
    }

    /// The node with exactly this [`name`](TaskNode::name).
    pub fn find(&self, name: &str) -> Option<&'static TaskNode> {
        self.iter().find(|node| node.name == name)
    }
}
