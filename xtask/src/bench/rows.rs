//! What the benchmark reports, and the targets that Chancery is held to.

use clap::ValueEnum;

use super::scenario::{self, CONTROL, CYCLE, Contender, RECOVERY, SLOW_STOP, Scenario, TRACED};
use super::shape::Shape;
use super::source::STOP_MILLIS;
use super::target::Target;

const SIZES: [usize; 4] = [4, 16, 64, 256];

/// A table of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Group {
    /// Boot, sleep and wake.
    Core,
    /// Control requests, pools and tracing.
    Control,
    /// Readiness, restarts and watchdogs together.
    Recovery,
    /// What each clause adds.
    Clauses,
}

#[derive(Clone, Copy)]
pub enum Memory {
    Flash,
    Ram,
}

#[derive(Clone, Copy)]
pub enum Figure {
    /// Bytes more than the hand-spawned build.
    Net(Memory),
    /// Bytes more than the same contender's plain graph.
    Added(Memory),
    /// The sum of these windows.
    Instructions(&'static [&'static str]),
    /// Instructions until a worker begins its first poll.
    ToLastStart(&'static str),
    Millis(&'static str),
    TracingPerPoll,
    /// A figure, as a multiple of itself on a smaller graph.
    Growth {
        of: &'static Figure,
        from_nodes: usize,
    },
}

pub struct Row {
    pub group: Group,
    pub label: String,
    pub scenario: &'static Scenario,
    pub shape: Shape,
    pub nodes: usize,
    pub figure: Figure,
    /// What Chancery must meet.
    pub reach: Option<Target>,
    /// What it aims for.
    pub goal: Option<Target>,
}

impl Row {
    /// A row for the headline graph, 16 nodes in layers.
    fn new(group: Group, scenario: &'static Scenario, label: &str, figure: Figure) -> Self {
        Self {
            group,
            label: label.to_owned(),
            scenario,
            shape: Shape::Layered,
            nodes: 16,
            figure,
            reach: None,
            goal: None,
        }
    }

    fn on(self, shape: Shape, nodes: usize) -> Self {
        Self {
            shape,
            nodes,
            ..self
        }
    }

    fn reach(self, target: Target) -> Self {
        Self {
            reach: Some(target),
            ..self
        }
    }

    fn goal(self, target: Target) -> Self {
        Self {
            goal: Some(target),
            ..self
        }
    }

    pub fn is_headline(&self) -> bool {
        self.shape == Shape::Layered && self.nodes == 16
    }

    pub fn graph(&self) -> String {
        format!("{} {}", self.nodes, self.shape.name())
    }
}

const FLASH: Figure = Figure::Net(Memory::Flash);
const RAM: Figure = Figure::Net(Memory::Ram);

const HALF_OF_NEWEST: Target = Target::PartOf(2, Contender::Peer0_12);
const THIRD_OF_NEWEST: Target = Target::PartOf(3, Contender::Peer0_12);
const HALF_OF_BETTER: Target = Target::PartOfBetterPeer(2);
const THIRD_OF_BETTER: Target = Target::PartOfBetterPeer(3);
/// A leaf of a larger graph has a few more ancestors, so "no growth" allows a tenth.
const NO_GROWTH: Target = Target::AtMost(1.1);

pub fn all() -> Vec<Row> {
    [core(), control(), recovery(), clauses()]
        .into_iter()
        .flatten()
        .collect()
}

fn core() -> Vec<Row> {
    const TEARDOWN: Figure = Figure::Instructions(&["teardown"]);
    let row = |label: &str, figure: Figure| Row::new(Group::Core, &CYCLE, label, figure);
    let figures = || {
        [
            row("flash", FLASH)
                .reach(THIRD_OF_NEWEST)
                .goal(HALF_OF_BETTER),
            row("RAM", RAM).reach(HALF_OF_BETTER).goal(THIRD_OF_BETTER),
            row("boot", Figure::Instructions(&["boot"])),
            row(
                "teardown + respawn",
                Figure::Instructions(&["teardown", "respawn"]),
            )
            .reach(HALF_OF_NEWEST)
            .goal(HALF_OF_BETTER),
        ]
    };
    let mut rows = Vec::from(figures());

    let growth = Figure::Growth {
        of: &TEARDOWN,
        from_nodes: 25,
    };
    rows.push(
        row("teardown, against 25 nodes", growth)
            .on(Shape::Chain, 250)
            .reach(Target::AtMost(12.0))
            .goal(Target::AtMost(10.0)),
    );

    for shape in [Shape::Layered, Shape::Flat] {
        let critical_path = shape.depth(16) * STOP_MILLIS;
        let label =
            format!("teardown, {STOP_MILLIS} ms a worker, critical path {critical_path} ms");
        // The margin is the processor's own time, at under 8 million instructions a second.
        let bound = Target::AtMost(critical_path as f64 * 1.1);
        let row = Row::new(Group::Core, &SLOW_STOP, &label, Figure::Millis("teardown"));
        rows.push(row.on(shape, 16).reach(bound));
    }

    for shape in [Shape::Flat, Shape::Chain, Shape::Layered] {
        for nodes in SIZES {
            let others = figures()
                .into_iter()
                .map(|row| Row {
                    reach: None,
                    goal: None,
                    ..row.on(shape, nodes)
                })
                .filter(|row| !row.is_headline());
            rows.extend(others);
        }
    }
    rows
}

fn control() -> Vec<Row> {
    const TOGGLE: Figure = Figure::Instructions(&["deactivate", "activate"]);
    let row = |label: &str, figure: Figure| Row::new(Group::Control, &CONTROL, label, figure);
    let traced = |label: &str, figure: Figure| Row::new(Group::Control, &TRACED, label, figure);
    let growth = |of: &'static Figure| Figure::Growth { of, from_nodes: 16 };
    let toggle = || {
        row("deactivate + activate a leaf", TOGGLE)
            .reach(HALF_OF_NEWEST)
            .goal(HALF_OF_BETTER)
    };
    let tracing = || traced("tracing, a poll", Figure::TracingPerPoll).reach(HALF_OF_BETTER);
    vec![
        row("flash, with a pool of four", FLASH)
            .reach(THIRD_OF_NEWEST)
            .goal(HALF_OF_BETTER),
        row("RAM, with a pool of four", RAM)
            .reach(HALF_OF_BETTER)
            .goal(THIRD_OF_BETTER),
        toggle(),
        toggle().on(Shape::Layered, 256),
        row("deactivate + activate, against 16 nodes", growth(&TOGGLE))
            .on(Shape::Layered, 256)
            .reach(NO_GROWTH),
        row(
            "`mark_busy` to the new member's first poll",
            Figure::ToLastStart("grow"),
        )
        .goal(HALF_OF_BETTER),
        tracing(),
        tracing().on(Shape::Layered, 256),
        traced("tracing, against 16 nodes", growth(&Figure::TracingPerPoll))
            .on(Shape::Layered, 256)
            .reach(NO_GROWTH),
    ]
}

fn recovery() -> Vec<Row> {
    let row = |label: &str, figure: Figure| Row::new(Group::Recovery, &RECOVERY, label, figure);
    vec![
        row("flash, with readiness, restart and watchdog", FLASH).reach(HALF_OF_NEWEST),
        row("RAM, with readiness, restart and watchdog", RAM).reach(HALF_OF_NEWEST),
        row(
            "a failure to the restarted worker",
            Figure::ToLastStart("error"),
        ),
    ]
}

fn clauses() -> Vec<Row> {
    let mut rows = Vec::new();
    for (clause, scenario) in scenario::CLAUSES {
        for (name, memory) in [("flash", Memory::Flash), ("RAM", Memory::Ram)] {
            let label = format!("{name} added by {clause}");
            rows.push(Row::new(
                Group::Clauses,
                scenario,
                &label,
                Figure::Added(memory),
            ));
        }
    }
    rows
}
