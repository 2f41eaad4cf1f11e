//! The graph as an SVG picture.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use dagre::Point;

use super::facts::{self, Edge};
use super::layout::Layout;
use crate::firmware::Graph;
use crate::firmware::description::{Description, Unit};
use crate::svg::{Canvas, FAINT_INK, MARGIN, Rectangle, text_width};

const LINE_HEIGHT: f64 = 15.0;
const PADDING: f64 = 8.0;
const MAX_ARROWS: usize = 2048;
/// Fill and outline. The default executor has the first, and the others take turns at the rest.
const COLOURS: [(&str, &str); 5] = [
    ("#eef3fb", "#4a6fa5"),
    ("#fdf1e0", "#c77c1e"),
    ("#e8f6ec", "#3b8b55"),
    ("#f5ebf8", "#8e52a1"),
    ("#fdebec", "#bb4d56"),
];

pub fn render(graphs: &[Graph]) -> Result<String> {
    let mut canvas = Canvas::default();
    for graph in graphs {
        canvas.heading((MARGIN, canvas.next_top() + 12.0), &graph.name);
        draw(&mut canvas, &graph.description).with_context(|| graph.name.clone())?;
    }
    Ok(canvas.finish())
}

fn draw(canvas: &mut Canvas, graph: &Description) -> Result<()> {
    let edges = without_implied(facts::edges(graph));
    ensure!(
        edges.len() <= MAX_ARROWS,
        "{} arrows are more than the {MAX_ARROWS} that a picture can have: use `--format dot`",
        edges.len()
    );
    let boxes: Vec<(Unit<'_>, Vec<String>)> = (graph.units().into_iter())
        .map(|unit| (unit, facts::label(graph, unit)))
        .collect();
    let sizes = boxes.iter().map(|(unit, lines)| {
        let widest = lines
            .iter()
            .map(|line| text_width(line))
            .fold(0.0, f64::max);
        let height = lines.len() as f64 * LINE_HEIGHT + 1.5 * PADDING;
        (unit.id, (widest + 2.0 * PADDING, height))
    });
    let layout = Layout::new(&sizes.collect(), &edges, (MARGIN, canvas.next_top()))?;
    for (edge, route) in edges.iter().zip(&layout.routes) {
        draw_arrow(canvas, route, edge.order_only);
    }
    let executors: Vec<&str> = graph.executors().collect();
    for (unit, lines) in &boxes {
        let area = layout.areas[&unit.id];
        let executor = (executors.iter()).position(|&it| Some(it) == graph.executor(unit.id));
        draw_box(canvas, area, *unit, lines, executor);
    }

    if !executors.is_empty() {
        let named = (0..)
            .zip(executors)
            .map(|(at, name)| (look(Some(at)), name));
        canvas.legend([(look(None), "default executor")].into_iter().chain(named));
    }
    let mut baseline = canvas.next_top() + 8.0;
    let dashes =
        (edges.iter().any(|edge| edge.order_only)).then(|| "dashed arrows: after".to_owned());
    for note in dashes.into_iter().chain(facts::profiles(graph)) {
        canvas.note((MARGIN, baseline), &note);
        baseline += LINE_HEIGHT;
    }
    Ok(())
}

/// Leaves out each edge that a longer path of `deps:` implies.
fn without_implied(mut edges: Vec<Edge>) -> Vec<Edge> {
    let mut needed: BTreeMap<u8, BTreeSet<u8>> = BTreeMap::new();
    let mut implied: BTreeMap<u8, BTreeSet<u8>> = BTreeMap::new();
    // A unit's edges come after those of all that it needs.
    for edge in edges.iter().filter(|edge| !edge.order_only) {
        let further = needed.get(&edge.from).cloned().unwrap_or_default();
        implied.entry(edge.to).or_default().extend(&further);
        let all = needed.entry(edge.to).or_default();
        all.extend(further.into_iter().chain([edge.from]));
    }
    edges.retain(|edge| {
        !implied
            .get(&edge.to)
            .is_some_and(|it| it.contains(&edge.from))
    });
    edges
}

fn look(executor: Option<usize>) -> String {
    let (fill, outline) = COLOURS[executor.map_or(0, |at| 1 + at % (COLOURS.len() - 1))];
    format!(r#"rx="4" fill="{fill}" stroke="{outline}""#)
}

fn draw_box(
    canvas: &mut Canvas,
    area: Rectangle,
    unit: Unit<'_>,
    lines: &[String],
    executor: Option<usize>,
) {
    let look = look(executor);
    if unit.pool.is_some() {
        let (x, y) = (area.x + 4.0, area.y + 4.0);
        canvas.rectangle(Rectangle { x, y, ..area }, &look, "");
    }
    canvas.rectangle(
        area,
        &look,
        unit.node.function.as_deref().unwrap_or_default(),
    );
    for (row, line) in (1..).zip(lines) {
        let at = (
            area.x + PADDING,
            area.y + 2.0 + f64::from(row) * LINE_HEIGHT,
        );
        match row {
            1 => canvas.heading(at, line),
            _ => canvas.note(at, line),
        }
    }
}

/// A curve that leaves and enters level, and ends in a head that points to the right.
fn draw_arrow(canvas: &mut Canvas, points: &[Point], dashed: bool) {
    let [first, .., last] = points else { return };
    let mut curve = format!("M{:.1} {:.1}", first.x, first.y);
    for pair in points.windows(2) {
        let (from, to) = (&pair[0], &pair[1]);
        let middle = from.x.midpoint(to.x);
        canvas.include(to.x, to.y);
        curve += &format!(
            "C{middle:.1} {:.1} {middle:.1} {y:.1} {:.1} {y:.1}",
            from.y,
            to.x,
            y = to.y
        );
    }
    let dashes = if dashed {
        r#" stroke-dasharray="5 4""#
    } else {
        ""
    };
    canvas.path(
        &curve,
        &format!(r#"fill="none" stroke="{FAINT_INK}"{dashes}"#),
    );
    let head = format!("M{:.1} {:.1}l-7 -3.5v7z", last.x, last.y);
    canvas.path(&head, &format!(r#"fill="{FAINT_INK}""#));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_path_of_deps_stands_in_for_an_arrow() {
        let edges = [
            (0, 1, false),
            (1, 2, false),
            (0, 2, false),
            (0, 3, false),
            (2, 3, true),
        ];
        let edges = edges.map(|(from, to, order_only)| Edge {
            from,
            to,
            order_only,
        });
        let kept = without_implied(edges.to_vec());
        let kept: Vec<(u8, u8)> = kept.iter().map(|edge| (edge.from, edge.to)).collect();
        assert_eq!(kept, [(0, 1), (1, 2), (0, 3), (2, 3)]);
    }
}
