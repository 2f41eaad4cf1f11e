//! Where the boxes and the arrows of a picture go. `dagre` sorts the boxes into columns.

use std::collections::BTreeMap;

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Point, RankDir, Ranker};

use super::facts::Edge;
use crate::svg::Rectangle;

/// Above this many, the ranker that gives the shortest arrows is too slow.
const MAX_FINELY_RANKED_BOXES: usize = 100;

pub struct Layout {
    placed: Graph<NodeLabel, EdgeLabel>,
    /// Each column's width, by its middle.
    columns: BTreeMap<i64, f64>,
    origin: (f64, f64),
}

impl Layout {
    /// Each box is an id, a width and a height.
    pub fn new(
        boxes: impl Iterator<Item = (u8, f64, f64)>,
        edges: &[Edge],
        origin: (f64, f64),
    ) -> Self {
        let mut placed: Graph<NodeLabel, EdgeLabel> = Graph::with_options(GraphOptions {
            multigraph: true,
            ..GraphOptions::default()
        });
        for (id, width, height) in boxes {
            let size = NodeLabel {
                width,
                height,
                ..NodeLabel::default()
            };
            placed.set_node(id.to_string(), Some(size));
        }
        for edge in edges {
            let (from, to) = (edge.from.to_string(), edge.to.to_string());
            placed.set_edge(from, to, Some(EdgeLabel::default()), None);
        }
        let options = LayoutOptions {
            // Boxes are wide and flat, so many of them fit best in a column.
            rankdir: RankDir::LR,
            nodesep: 16.0,
            edgesep: 8.0,
            ranksep: 64.0,
            ranker: match placed.node_count() {
                ..=MAX_FINELY_RANKED_BOXES => Ranker::NetworkSimplex,
                _ => Ranker::TightTree,
            },
            ..LayoutOptions::default()
        };
        dagre::layout(&mut placed, Some(options));

        let mut columns: BTreeMap<i64, f64> = BTreeMap::new();
        for node in placed.nodes().iter().filter_map(|id| placed.node(id)) {
            let width = columns
                .entry(node.x.unwrap_or(0.0).round() as i64)
                .or_default();
            *width = width.max(node.width);
        }
        Self {
            placed,
            columns,
            origin,
        }
    }

    /// The left and the right edge of the column whose middle is at `x`.
    fn column(&self, x: f64) -> Option<[f64; 2]> {
        let width = self.columns.get(&(x.round() as i64))?;
        Some([-0.5, 0.5].map(|side| self.origin.0 + x + side * width))
    }

    pub fn area(&self, id: u8) -> Option<Rectangle> {
        let node = self.placed.node(&id.to_string())?;
        Some(Rectangle {
            x: self.column(node.x?)?[0],
            y: self.origin.1 + node.y? - node.height / 2.0,
            width: node.width,
            height: node.height,
        })
    }

    /// It is level within each column, because dagre's own slopes cut through wide boxes.
    pub fn route(&self, edge: &Edge) -> Option<Vec<Point>> {
        let (from, to) = (edge.from.to_string(), edge.to.to_string());
        let (source, target) = (self.area(edge.from)?, self.area(edge.to)?);
        let [_, source_column_end] = self.column(self.placed.node(&from)?.x?)?;
        let level = |area: Rectangle| area.y + area.height / 2.0;
        let mut route: Vec<Point> = [source.x + source.width, source_column_end]
            .map(|x| Point::new(x, level(source)))
            .into();
        let [_, bends @ .., _] = self.placed.edge(&from, &to, None)?.points.as_slice() else {
            return None;
        };
        for bend in bends {
            let sides = self.column(bend.x).into_iter().flatten();
            route.extend(sides.map(|x| Point::new(x, self.origin.1 + bend.y)));
        }
        // The head needs a straight piece to sit on.
        route.extend([target.x - 8.0, target.x].map(|x| Point::new(x, level(target))));
        Some(route)
    }
}
