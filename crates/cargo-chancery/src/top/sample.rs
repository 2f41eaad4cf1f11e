//! The state of all graphs at one moment, as a table and as JSON.

use std::time::Duration;

use anstyle::{AnsiColor, Style};
use chancery::{Reason, State};
use serde_json::{Value, json};

use super::watched::NodeSample;
use crate::OUTPUT_FORMAT;
use crate::table::{Align, Cell, Table};
use crate::text::{self, ALARM, FAINT, PLAIN};

pub struct Sample<'a> {
    /// Each graph's name and nodes.
    pub graphs: Vec<(&'a str, Vec<NodeSample<'a>>)>,
    pub halted: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Graph,
    Trouble,
    Cpu,
}

impl Sample<'_> {
    fn nodes(&self) -> impl Iterator<Item = (&str, &NodeSample<'_>)> {
        (self.graphs.iter()).flat_map(|(graph, nodes)| nodes.iter().map(|node| (*graph, node)))
    }

    pub fn is_traced(&self) -> bool {
        self.nodes().any(|(_, node)| node.longest_poll_us.is_some())
    }

    /// How many nodes are in each state, the most troubling first.
    pub fn summary(&self) -> Vec<Cell> {
        let mut states: Vec<State> = self.nodes().map(|(_, node)| node.status.state).collect();
        states.sort_by_key(|&state| (look(state).0, state.as_str()));
        (states.chunk_by(|a, b| a == b))
            .map(|alike| Cell::new(format!("{} {}", alike.len(), alike[0]), look(alike[0]).1))
            .collect()
    }

    pub fn table(&self, order: Order) -> Table {
        let mut nodes: Vec<(&str, &NodeSample<'_>)> = self.nodes().collect();
        let cpu = |node: &NodeSample<'_>| node.cpu_percent.unwrap_or(0.0);
        match order {
            Order::Graph => {}
            Order::Trouble => nodes.sort_by_key(|(_, NodeSample { status, .. })| {
                let is_spare = status.reason == Some(Reason::NotNeeded);
                (is_spare, look(status.state).0, status.last_fault.is_none())
            }),
            Order::Cpu => nodes.sort_by(|(_, a), (_, b)| cpu(b).total_cmp(&cpu(a))),
        }
        let traced = self.is_traced();
        let mut columns = vec![("NODE", Align::Left), ("STATE", Align::Left)];
        if traced {
            columns.extend([("CPU", Align::Right), ("MAX POLL", Align::Right)]);
        }
        columns.extend([
            ("RESTARTS", Align::Right),
            ("WHY", Align::Left),
            ("LAST FAULT", Align::Left),
        ]);
        let rows = nodes
            .into_iter()
            .map(|(graph, node)| match self.graphs.len() {
                1 => row(node.name, node, traced),
                _ => row(&format!("{graph}::{}", node.name), node, traced),
            });
        let rows = rows.collect();
        Table { columns, rows }
    }

    /// On one line.
    pub fn json(&self) -> String {
        let node = |node: &NodeSample<'_>| {
            json!({
                "name": node.name,
                "state": node.status.state.as_str(),
                "reason": node.status.reason.map(reason),
                "restarts": node.status.restarts,
                "last_fault": node.status.last_fault.map(|cause| cause.to_string()),
                "cpu_percent": node.cpu_percent,
                "longest_poll_us": node.longest_poll_us,
            })
        };
        let graphs = self.graphs.iter().map(|(name, nodes)| {
            json!({ "name": name, "nodes": Value::from_iter(nodes.iter().map(node)) })
        });
        let sample = json!({
            "format": OUTPUT_FORMAT,
            "halted_us": self.halted.as_micros() as u64,
            "graphs": Value::from_iter(graphs),
        });
        format!("{sample}\n")
    }
}

fn row(name: &str, node: &NodeSample<'_>, traced: bool) -> Vec<Cell> {
    let status = node.status;
    let number = |text: String, is_zero: bool| Cell::new(text, if is_zero { FAINT } else { PLAIN });
    let mut row = vec![
        Cell::plain(name),
        Cell::new(status.state, look(status.state).1),
    ];
    if traced {
        let cpu = (node.cpu_percent).map_or("-".to_owned(), |share| format!("{share:.1}%"));
        let longest = node.longest_poll_us.unwrap_or(0);
        row.push(number(cpu, node.cpu_percent.unwrap_or(0.0) == 0.0));
        row.push(number(text::micros(longest), longest == 0));
    }
    let fault = status.last_fault.map(|cause| cause.to_string());
    row.extend([
        number(status.restarts.to_string(), status.restarts == 0),
        Cell::plain(status.reason.map(reason).unwrap_or_default()),
        Cell::new(fault.unwrap_or_default(), ALARM),
    ]);
    row
}

fn reason(reason: Reason) -> String {
    match reason {
        // The firmware would say how much of the delay is left, which takes its clock.
        Reason::Retrying { failures, retry_in } => {
            let times = text::count(failures.into(), "time");
            format!(
                "failed {times}, delay {}",
                text::micros(retry_in.as_micros())
            )
        }
        other => other.to_string(),
    }
}

/// A rank, in which trouble comes first, and a colour.
fn look(state: State) -> (u8, Style) {
    match state {
        State::Failed | State::Stuck => (0, ALARM.bold()),
        State::BackingOff => (1, ALARM),
        State::Waiting | State::Starting | State::Stopping => (2, AnsiColor::Yellow.on_default()),
        State::Running => (4, AnsiColor::Green.on_default()),
        State::Paused | State::Finished => (5, AnsiColor::Cyan.on_default()),
        _ => (3, FAINT),
    }
}
