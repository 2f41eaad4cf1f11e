//! The layout of a large picture, in one pass from left to right.
//!
//! All the arrows from one box share a *lane* through each column that they cross. So a column has
//! at most one place for each box, however many arrows there are.

use std::collections::BTreeMap;

use super::{ARROW_GAP, BOX_GAP, COLUMN_GAP, Crossing, Layout, Sizes};
use crate::graph::facts::Edge;
use crate::svg::Rectangle;

/// Each box's column.
pub type Columns = BTreeMap<u8, usize>;

pub fn columns(sizes: &Sizes, edges: &[Edge]) -> Columns {
    let mut columns: Columns = sizes.keys().map(|&id| (id, 0)).collect();
    for edge in edges {
        columns.insert(edge.to, columns[&edge.to].max(columns[&edge.from] + 1));
    }
    // A box with more arrows out than in makes them shorter by moving right.
    for &id in sizes.keys().rev() {
        let arriving = edges.iter().filter(|edge| edge.to == id).count();
        let targets = edges.iter().filter(|edge| edge.from == id);
        let targets: Vec<usize> = targets.map(|edge| columns[&edge.to]).collect();
        if let Some(nearest) = targets.iter().min().filter(|_| targets.len() > arriving) {
            columns.insert(id, nearest - 1);
        }
    }
    columns
}

struct Column {
    sides: [f64; 2],
    /// The middle of each box in it, and the lane of each box whose arrows cross it.
    levels: BTreeMap<u8, f64>,
}

pub fn layout(sizes: &Sizes, edges: &[Edge], columns: &Columns, origin: (f64, f64)) -> Layout {
    let placed = place(sizes, edges, columns, origin.0);
    let half_height = |id: u8| sizes[&id].1 / 2.0;
    let tops = (placed.iter().flat_map(|column| &column.levels))
        .map(|(&id, level)| level - half_height(id));
    // Whole, so that rounding cannot put the topmost box above the origin.
    let lift = (origin.1 - tops.fold(0.0, f64::min)).ceil();

    let area = |(&id, &(width, height)): (&u8, &(f64, f64))| {
        let column = &placed[columns[&id]];
        let (x, y) = (column.sides[0], lift + column.levels[&id] - half_height(id));
        (
            id,
            Rectangle {
                x,
                y,
                width,
                height,
            },
        )
    };
    let areas: BTreeMap<u8, Rectangle> = sizes.iter().map(area).collect();
    let route = |&Edge { from, to, .. }: &Edge| {
        let (first, last) = (columns[&from], columns[&to]);
        let crossings = placed[first + 1..last].iter().map(|column| Crossing {
            sides: column.sides,
            y: lift + column.levels[&from],
        });
        super::route(areas[&from], placed[first].sides[1], crossings, areas[&to])
    };
    let routes = edges.iter().map(route).collect();
    Layout { areas, routes }
}

/// Puts each box and each lane as near as it can to the level of the arrows that lead to it.
fn place(sizes: &Sizes, edges: &[Edge], columns: &Columns, mut left: f64) -> Vec<Column> {
    let mut sources: BTreeMap<u8, Vec<u8>> = BTreeMap::new();
    let mut reach: Columns = columns.clone();
    for edge in edges {
        sources.entry(edge.to).or_default().push(edge.from);
        reach.insert(edge.from, reach[&edge.from].max(columns[&edge.to]));
    }
    let mut placed: Vec<Column> = Vec::new();
    for index in 0..columns.values().max().map_or(0, |last| last + 1) {
        let earlier_level = |id: &u8| placed[index - 1].levels[id];
        let mut wishes: Vec<Wish> = Vec::new();
        let mut widest: f64 = 0.0;
        for (&id, &(width, height)) in sizes {
            if columns[&id] == index {
                let level = mean(sources.get(&id).into_iter().flatten().map(earlier_level));
                wishes.push(Wish {
                    id,
                    level,
                    room: height + BOX_GAP,
                });
                widest = widest.max(width);
            } else if (columns[&id]..reach[&id]).contains(&index) {
                wishes.push(Wish {
                    id,
                    level: earlier_level(&id),
                    room: ARROW_GAP,
                });
            }
        }
        placed.push(Column {
            sides: [left, left + widest],
            levels: stack(wishes),
        });
        left += widest + COLUMN_GAP;
    }
    placed
}

/// A box or a lane, and where its middle would best be.
struct Wish {
    id: u8,
    level: f64,
    room: f64,
}

/// Pushes down whatever would overlap, and then moves all up by the average push.
fn stack(mut wishes: Vec<Wish>) -> BTreeMap<u8, f64> {
    wishes.sort_by(|a, b| a.level.total_cmp(&b.level));
    let mut free_from = f64::NEG_INFINITY;
    let mut levels: BTreeMap<u8, f64> = BTreeMap::new();
    for wish in &wishes {
        let level = wish.level.max(free_from + wish.room / 2.0);
        free_from = level + wish.room / 2.0;
        levels.insert(wish.id, level);
    }
    let push = mean(wishes.iter().map(|wish| levels[&wish.id] - wish.level));
    levels.values_mut().for_each(|level| *level -= push);
    levels
}

/// 0 for no values.
fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    values.iter().sum::<f64>() / values.len().max(1) as f64
}
