//! The layout with the fewest crossings and the shortest arrows, from `dagre`.

use std::collections::BTreeMap;

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Point, RankDir};

use super::{ARROW_GAP, BOX_GAP, COLUMN_GAP, Crossing, Layout, Sizes};
use crate::graph::facts::Edge;
use crate::svg::Rectangle;

/// `None` if dagre has left something out.
pub fn layout(sizes: &Sizes, edges: &[Edge], origin: (f64, f64)) -> Option<Layout> {
    let placed = Placed::new(sizes, edges, origin);
    let areas = sizes.keys().map(|&id| Some((id, placed.area(id)?)));
    let routes = edges.iter().map(|edge| placed.route(edge));
    Some(Layout {
        areas: areas.collect::<Option<_>>()?,
        routes: routes.collect::<Option<_>>()?,
    })
}

struct Placed {
    graph: Graph<NodeLabel, EdgeLabel>,
    /// Each column's width, by its middle.
    columns: BTreeMap<i64, f64>,
    origin: (f64, f64),
}

impl Placed {
    fn new(sizes: &Sizes, edges: &[Edge], origin: (f64, f64)) -> Self {
        let mut graph: Graph<NodeLabel, EdgeLabel> = Graph::with_options(GraphOptions {
            multigraph: true,
            ..GraphOptions::default()
        });
        for (id, &(width, height)) in sizes {
            let size = NodeLabel {
                width,
                height,
                ..NodeLabel::default()
            };
            graph.set_node(id.to_string(), Some(size));
        }
        for edge in edges {
            let (from, to) = (edge.from.to_string(), edge.to.to_string());
            graph.set_edge(from, to, Some(EdgeLabel::default()), None);
        }
        let options = LayoutOptions {
            // Boxes are wide and flat, so many of them fit best in a column.
            rankdir: RankDir::LR,
            nodesep: BOX_GAP,
            edgesep: ARROW_GAP,
            ranksep: COLUMN_GAP,
            ..LayoutOptions::default()
        };
        dagre::layout(&mut graph, Some(options));

        let mut columns: BTreeMap<i64, f64> = BTreeMap::new();
        for node in graph.nodes().iter().filter_map(|id| graph.node(id)) {
            let width = columns
                .entry(node.x.unwrap_or(0.0).round() as i64)
                .or_default();
            *width = width.max(node.width);
        }
        Self {
            graph,
            columns,
            origin,
        }
    }

    /// The left and the right edge of the column whose middle is at `x`.
    fn column(&self, x: f64) -> Option<[f64; 2]> {
        let width = self.columns.get(&(x.round() as i64))?;
        Some([-0.5, 0.5].map(|side| self.origin.0 + x + side * width))
    }

    fn area(&self, id: u8) -> Option<Rectangle> {
        let node = self.graph.node(&id.to_string())?;
        Some(Rectangle {
            x: self.column(node.x?)?[0],
            y: self.origin.1 + node.y? - node.height / 2.0,
            width: node.width,
            height: node.height,
        })
    }

    fn route(&self, edge: &Edge) -> Option<Vec<Point>> {
        let (from, to) = (edge.from.to_string(), edge.to.to_string());
        let (source, target) = (self.area(edge.from)?, self.area(edge.to)?);
        let [_, source_column_end] = self.column(self.graph.node(&from)?.x?)?;
        let [_, bends @ .., _] = self.graph.edge(&from, &to, None)?.points.as_slice() else {
            return None;
        };
        let crossings = bends.iter().filter_map(|bend| {
            let (sides, y) = (self.column(bend.x)?, self.origin.1 + bend.y);
            Some(Crossing { sides, y })
        });
        Some(super::route(source, source_column_end, crossings, target))
    }
}
