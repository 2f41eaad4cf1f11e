//! What the benchmark reports, and the targets that Chancery is held to.

mod calls;
mod graphs;
mod limits;

use clap::ValueEnum;

use super::contender::Contender;
use super::figure::{Figure, Memory};
use super::scenario::Scenario;
use super::shape::Shape;
use super::target::Target;

/// A table of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Group {
    /// Boot, sleep and wake.
    Core,
    /// The same, in other shapes and sizes.
    Scale,
    /// The same, with `spawn:` tasks, `Pause` nodes and resources.
    Nodes,
    /// The same, for other targets and optimisation levels.
    Builds,
    /// The reference gateway's graph.
    Gateway,
    /// Control requests and pools.
    Control,
    /// Leases and profiles.
    Leases,
    /// Readiness, restarts and watchdogs together.
    Recovery,
    /// What each clause adds.
    Clauses,
    /// What a shell and tracing add to a poll.
    Polls,
    /// The calls that a task makes.
    TaskCalls,
    /// The supervisor's calls.
    SupervisorCalls,
    /// The work queue.
    Queue,
    /// The longest critical section.
    Sections,
    /// The stack's high-water mark.
    Stack,
    /// Compile times.
    Compile,
}

impl Group {
    pub fn name(self) -> String {
        self.to_possible_value()
            .expect("none is hidden")
            .get_name()
            .to_owned()
    }
}

pub struct Row {
    pub group: Group,
    pub label: String,
    /// Its column, in a table that has several figures to a line.
    pub column: Option<&'static str>,
    /// Its label in the README, if it is there.
    pub headline: Option<&'static str>,
    pub scenario: &'static Scenario,
    pub shape: Shape,
    pub nodes: usize,
    pub figure: Figure,
    /// Bounds other than the goal, which every cost has.
    pub targets: Vec<Target>,
}

impl Row {
    /// A row for the usual graph, 16 nodes in layers.
    fn new(group: Group, scenario: &'static Scenario, label: &str, figure: Figure) -> Self {
        Self {
            group,
            label: label.to_owned(),
            column: None,
            headline: None,
            scenario,
            shape: Shape::Layered,
            nodes: 16,
            figure,
            targets: Vec::new(),
        }
    }

    fn on(self, shape: Shape, nodes: usize) -> Self {
        Self {
            shape,
            nodes,
            ..self
        }
    }

    fn in_column(self, column: &'static str) -> Self {
        Self {
            column: Some(column),
            ..self
        }
    }

    fn headline(self, headline: &'static str) -> Self {
        Self {
            headline: Some(headline),
            ..self
        }
    }

    fn target(mut self, target: Target) -> Self {
        self.targets.push(target);
        self
    }

    /// Whether `--check` covers it. Larger graphs take too long to build.
    pub fn is_gated(&self) -> bool {
        let usual = self.shape == Shape::Layered && self.nodes == 16;
        (usual || self.shape == Shape::Gateway) && self.figure.is_repeatable()
    }

    pub fn name(&self) -> String {
        match self.column {
            Some(column) if self.label.is_empty() => column.to_owned(),
            Some(column) => format!("{column}, with {}", self.label),
            None => self.label.clone(),
        }
    }

    pub fn graph(&self) -> String {
        match self.shape {
            Shape::Gateway => self.shape.name().to_owned(),
            _ => format!("{} {}", self.nodes, self.shape.name()),
        }
    }
}

const FLASH: Figure = Figure::Net(Memory::Flash);
const RAM: Figure = Figure::Net(Memory::Ram);

const HALF_OF_NEWEST: Target = Target::PartOf(2, Contender::Peer0_12);
const THIRD_OF_NEWEST: Target = Target::PartOf(3, Contender::Peer0_12);
const THIRD_OF_BETTER: Target = Target::PartOfBetterPeer(3);
/// A leaf of a larger graph has a few more ancestors, so "no growth" allows a tenth.
const NO_GROWTH: Target = Target::AtMost(1.1);

const fn against_16(of: &'static Figure) -> Figure {
    Figure::Growth { of, from_nodes: 16 }
}

pub fn all() -> Vec<Row> {
    [graphs::all(), calls::all(), limits::all()]
        .into_iter()
        .flatten()
        .collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn no_two_rows_are_recorded_under_one_name() {
        let mut names = BTreeSet::new();
        for row in super::all() {
            assert!(names.insert((row.graph(), row.name())), "{}", row.name());
        }
    }
}
