//! The longest critical section, the deepest stack, and compile times.

use super::{Group, NO_GROWTH, Row, against_16};
use crate::bench::compile::SIZES;
use crate::bench::figure::Figure;
use crate::bench::scenario::{CONTROL, CYCLE, GATEWAY, RECOVERY, variants};
use crate::bench::shape::Shape;
use crate::bench::source::GATEWAY_NODES;

pub fn all() -> Vec<Row> {
    [sections(), stack(), compile()]
        .into_iter()
        .flatten()
        .collect()
}

fn sections() -> Vec<Row> {
    let mut rows = Vec::new();
    for (uses, scenario) in variants::SECTIONS {
        let label = format!("longest critical section, with {uses}");
        let row = |nodes: usize| {
            Row::new(Group::Sections, scenario, &label, Figure::LongestSection)
                .on(Shape::Layered, nodes)
        };
        rows.extend(SIZES.map(row));
        let label = format!("with {uses}, against 16 nodes");
        let growth = Row::new(
            Group::Sections,
            scenario,
            &label,
            against_16(&Figure::LongestSection),
        );
        rows.push(growth.on(Shape::Layered, 256).target(NO_GROWTH));
    }
    rows
}

fn stack() -> Vec<Row> {
    let row = |label: &str, scenario| Row::new(Group::Stack, scenario, label, Figure::Stack);
    vec![
        row("stack", &CYCLE),
        row("stack", &CYCLE).on(Shape::Layered, 256),
        row("stack", &CYCLE).on(Shape::Chain, 256),
        row("stack, with control and a pool", &CONTROL),
        row("stack, with control and a pool", &CONTROL).on(Shape::Layered, 256),
        row("stack, with recovery", &RECOVERY),
        row("stack", &GATEWAY).on(Shape::Gateway, GATEWAY_NODES),
    ]
}

fn compile() -> Vec<Row> {
    [
        ("clean build", Figure::CleanBuild),
        ("rebuild after an edit", Figure::Rebuild),
    ]
    .into_iter()
    .flat_map(|(label, figure)| {
        SIZES.map(|nodes| {
            Row::new(Group::Compile, &variants::COMPILE, label, figure).on(Shape::Layered, nodes)
        })
    })
    .collect()
}
