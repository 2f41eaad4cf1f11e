//! Where the boxes and the arrows of a picture go: in columns, with every arrow pointing right.

mod fine;
mod quick;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use dagre::Point;

use super::facts::Edge;
use crate::svg::Rectangle;

/// dagre takes about a tenth of a second at these limits, and most of a second for 2,000 arrows.
const MAX_FINE_BOXES: usize = 100;
/// A step is one arrow's way from one column to the next.
const MAX_FINE_STEPS: usize = 500;

const BOX_GAP: f64 = 16.0;
const ARROW_GAP: f64 = 8.0;
const COLUMN_GAP: f64 = 64.0;
/// The straight piece that an arrow's head sits on.
const NECK: f64 = 8.0;

/// A box's width and height, by its unit's id.
pub type Sizes = BTreeMap<u8, (f64, f64)>;

pub struct Layout {
    pub areas: BTreeMap<u8, Rectangle>,
    /// One for each edge, in their order.
    pub routes: Vec<Vec<Point>>,
}

impl Layout {
    /// Each edge goes from a lower id to a higher, and they are in the order of their ends.
    pub fn new(sizes: &Sizes, edges: &[Edge], origin: (f64, f64)) -> Result<Self> {
        let columns = quick::columns(sizes, edges);
        let steps: usize = (edges.iter())
            .map(|edge| columns[&edge.to] - columns[&edge.from])
            .sum();
        if sizes.len() <= MAX_FINE_BOXES && steps <= MAX_FINE_STEPS {
            fine::layout(sizes, edges, origin).context("a box or an arrow has no place")
        } else {
            Ok(quick::layout(sizes, edges, &columns, origin))
        }
    }
}

/// A level piece of an arrow, across one column.
struct Crossing {
    sides: [f64; 2],
    y: f64,
}

/// An arrow is level within each column, because a slope would cut through wide boxes.
fn route(
    source: Rectangle,
    source_column_end: f64,
    crossings: impl Iterator<Item = Crossing>,
    target: Rectangle,
) -> Vec<Point> {
    let level = |area: Rectangle| area.y + area.height / 2.0;
    let tail = Crossing {
        sides: [source.x + source.width, source_column_end],
        y: level(source),
    };
    let neck = Crossing {
        sides: [target.x - NECK, target.x],
        y: level(target),
    };
    let pieces = [tail].into_iter().chain(crossings).chain([neck]);
    pieces
        .flat_map(|Crossing { sides, y }| sides.map(|x| Point::new(x, y)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each box needs up to `most` earlier ones.
    fn drawn(boxes: u8, most: u8, seed: u64) -> (Sizes, Vec<Edge>) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut sizes, mut edges) = (Sizes::new(), Vec::new());
        for to in 0..boxes {
            sizes.insert(to, (random.u8(40..).into(), random.u8(27..90).into()));
            let count = random.u8(0..=most).into();
            let needed = random.choose_multiple(0..to, count);
            edges.extend(needed.into_iter().map(|from| Edge {
                from,
                to,
                order_only: false,
            }));
        }
        (sizes, edges)
    }

    fn overlap(a: Rectangle, b: Rectangle) -> bool {
        a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
    }

    #[test]
    fn arrows_join_their_boxes_and_nothing_overlaps_a_box() {
        for (seed, (boxes, most)) in (0..).zip([(0, 0), (12, 3), (101, 0), (60, 20), (255, 6)]) {
            let (sizes, edges) = drawn(boxes, most, seed);
            let Layout { areas, routes } = Layout::new(&sizes, &edges, (16.0, 40.0)).unwrap();
            assert_eq!((areas.len(), routes.len()), (sizes.len(), edges.len()));
            for (id, &area) in &areas {
                assert!(area.x >= 16.0 && area.y >= 40.0);
                assert!(areas.range(..id).all(|(_, &other)| !overlap(area, other)));
            }
            for (edge, route) in edges.iter().zip(routes) {
                let (source, target) = (areas[&edge.from], areas[&edge.to]);
                let ends = [route[0].clone(), route[route.len() - 1].clone()];
                let expected = [
                    Point::new(source.x + source.width, source.y + source.height / 2.0),
                    Point::new(target.x, target.y + target.height / 2.0),
                ];
                assert_eq!(ends, expected);
                for pair in route.windows(2) {
                    let (from, to) = (&pair[0], &pair[1]);
                    let (y, height) = (from.y.min(to.y), (to.y - from.y).abs());
                    let piece = Rectangle {
                        x: from.x,
                        y,
                        width: to.x - from.x,
                        height,
                    };
                    assert!(piece.width >= 0.0 && y >= 40.0);
                    assert!(areas.values().all(|&area| !overlap(piece, area)));
                }
            }
        }
    }
}
