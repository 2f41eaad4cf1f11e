//! What whole graphs cost.

use super::{
    FLASH, Group, HALF_OF_NEWEST, NO_GROWTH, RAM, Row, THIRD_OF_BETTER, THIRD_OF_NEWEST, against_16,
};
use crate::bench::figure::{Figure, Memory};
use crate::bench::scenario::{
    self, CONTROL, CYCLE, GATEWAY, LEASE_CALLS, RECOVERY, SLOW_STOP, Scenario, clauses, variants,
};
use crate::bench::shape::Shape;
use crate::bench::source::{GATEWAY_NODES, STOP_MILLIS};
use crate::bench::target::Target;

const SIZES: [usize; 4] = [4, 16, 64, 256];

const BOOT: Figure = Figure::Instructions(&["boot"]);
const SLEEP_AND_WAKE: Figure = Figure::Instructions(&["teardown", "respawn"]);
const TOGGLE: Figure = Figure::Instructions(&["deactivate", "activate"]);
const GROW: Figure = Figure::ToLastStart("grow");
const GROW_LABEL: &str = "`mark_busy` to the new member's first poll";

/// What is measured of every graph that boots, sleeps and wakes.
const BASICS: [(&str, Figure); 4] = [
    ("flash", FLASH),
    ("RAM", RAM),
    ("boot", BOOT),
    ("sleep + wake", SLEEP_AND_WAKE),
];

pub fn all() -> Vec<Row> {
    [
        core(),
        scale(),
        nodes(),
        builds(),
        gateway(),
        control(),
        on_demand(),
        recovery(),
        added_by_clauses(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn across(group: Group, scenario: &'static Scenario, label: &str) -> [Row; 4] {
    BASICS.map(|(column, figure)| Row::new(group, scenario, label, figure).in_column(column))
}

fn core() -> Vec<Row> {
    let row = |label: &str, figure: Figure| Row::new(Group::Core, &CYCLE, label, figure);
    let [flash, ram, boot, sleep_and_wake] = BASICS.map(|(label, figure)| row(label, figure));
    let growth = Figure::Growth {
        of: &Figure::Instructions(&["teardown"]),
        from_nodes: 25,
    };
    let slow_stop = |shape: Shape| {
        let critical_path = shape.depth(16) * STOP_MILLIS;
        let label =
            format!("teardown, {STOP_MILLIS} ms a worker, critical path {critical_path} ms");
        // The margin is the processor's own time, at under 8 million instructions a second.
        let bound = Target::AtMost(critical_path as f64 * 1.1);
        let row = Row::new(Group::Core, &SLOW_STOP, &label, Figure::Millis("teardown"));
        row.on(shape, 16).target(bound)
    };
    vec![
        flash.target(THIRD_OF_NEWEST).headline("flash, 16 nodes"),
        ram.target(THIRD_OF_BETTER).headline("RAM, 16 nodes"),
        boot.headline("instructions to boot, 16 nodes"),
        sleep_and_wake
            .target(HALF_OF_NEWEST)
            .headline("instructions to sleep and wake, 16 nodes"),
        row("teardown, against 25 nodes", growth)
            .on(Shape::Chain, 250)
            .target(Target::AtMost(10.0)),
        slow_stop(Shape::Layered).headline("time to sleep, 16 workers that take 100 ms to stop"),
        slow_stop(Shape::Flat),
    ]
}

fn scale() -> Vec<Row> {
    let mut rows = Vec::new();
    for shape in [Shape::Flat, Shape::Chain, Shape::Layered] {
        for nodes in SIZES {
            let mut line = across(Group::Scale, &CYCLE, "").map(|row| row.on(shape, nodes));
            match (shape, nodes) {
                // The core table has it.
                (Shape::Layered, 16) => continue,
                (Shape::Layered, 256) => {
                    let [flash, _, _, sleep_and_wake] = &mut line;
                    flash.headline = Some("flash, 256 nodes");
                    sleep_and_wake.headline = Some("instructions to sleep and wake, 256 nodes");
                }
                _ => {}
            }
            rows.extend(line);
        }
    }
    rows
}

fn nodes() -> Vec<Row> {
    [
        ("`spawn:` tasks", &scenario::SPAWN),
        ("`Pause` nodes", &scenario::PAUSE),
        ("a lent resource each", &scenario::LENT),
        ("one `shared` resource", &scenario::SHARED),
    ]
    .into_iter()
    .flat_map(|(label, scenario)| across(Group::Nodes, scenario, label))
    .collect()
}

fn builds() -> Vec<Row> {
    let line =
        |(label, scenario): &'static (&str, Scenario)| across(Group::Builds, scenario, label);
    variants::BUILDS.iter().flat_map(line).collect()
}

fn gateway() -> Vec<Row> {
    let others = [
        ("deactivate `NET` + activate `HTTP`", TOGGLE),
        (GROW_LABEL, GROW),
    ];
    let row = |(label, figure): (&str, Figure)| {
        Row::new(Group::Gateway, &GATEWAY, label, figure).on(Shape::Gateway, GATEWAY_NODES)
    };
    let mut rows: Vec<Row> = BASICS.into_iter().chain(others).map(row).collect();
    rows[0].headline = Some("flash, the gateway's graph");
    rows
}

fn control() -> Vec<Row> {
    let row = |label: &str, figure: Figure| Row::new(Group::Control, &CONTROL, label, figure);
    let toggle = || row("deactivate + activate a leaf", TOGGLE).target(HALF_OF_NEWEST);
    vec![
        row("flash, with a pool of four", FLASH).target(THIRD_OF_NEWEST),
        row("RAM, with a pool of four", RAM).target(THIRD_OF_BETTER),
        toggle(),
        toggle().on(Shape::Layered, 256),
        row(
            "deactivate + activate, against 16 nodes",
            against_16(&TOGGLE),
        )
        .on(Shape::Layered, 256)
        .target(NO_GROWTH),
        row(GROW_LABEL, GROW),
    ]
}

fn on_demand() -> Vec<Row> {
    let row = |label: &str, figure: Figure| Row::new(Group::Leases, &LEASE_CALLS, label, figure);
    let figures = || {
        [
            row("boot, with a leaf on demand", BOOT),
            row("`acquire`, which starts the leaf", Figure::Call("acquire")),
            row("a second `acquire`, and its drop", Figure::OwnCall("share")),
            row("dropping the last lease", Figure::Call("release")),
        ]
    };
    let mut rows = Vec::from(figures());
    rows.extend(figures().map(|row| row.on(Shape::Chain, 256)));
    let enter = Figure::Instructions(&["enter"]);
    rows.push(Row::new(
        Group::Leases,
        &clauses::PROFILE,
        "`enter`, which stops 15 nodes",
        enter,
    ));
    rows
}

fn recovery() -> Vec<Row> {
    let row = |label: &str, figure: Figure| Row::new(Group::Recovery, &RECOVERY, label, figure);
    vec![
        row("flash, with readiness, restart and watchdog", FLASH),
        row("RAM, with readiness, restart and watchdog", RAM),
        row(
            "a failure to the restarted worker",
            Figure::ToLastStart("error"),
        ),
    ]
}

fn added_by_clauses() -> Vec<Row> {
    let columns = [
        ("flash added", Figure::Added(Memory::Flash)),
        ("RAM added", Figure::Added(Memory::Ram)),
        ("sleep + wake", SLEEP_AND_WAKE),
    ];
    let line = |(clause, scenario): &'static (&str, Scenario)| {
        columns.map(|(column, figure)| {
            Row::new(Group::Clauses, scenario, clause, figure).in_column(column)
        })
    };
    clauses::ALL.iter().flat_map(line).collect()
}
