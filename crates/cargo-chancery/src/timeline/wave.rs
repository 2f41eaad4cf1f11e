//! Finds the bring-ups and teardowns in a recording, and the critical chain of each.
//!
//! Events do not say which call caused them. So a *step* is one node's way up or down, and a *wave*
//! is the steps in one direction that overlap or follow each other closely.

use std::collections::{BTreeMap, BTreeSet};

use chancery::State;

use super::recording::Recording;

/// A step that begins later than this after all others have ended belongs to a new wave.
const MAX_PAUSE_US: u64 = 100_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

pub struct Step {
    pub node: usize,
    pub direction: Direction,
    pub begin_us: u64,
    pub end_us: u64,
    /// The positions of its first and its last event, which order steps within one microsecond.
    first: usize,
    last: usize,
    /// The position and the time of its first back-off.
    backed_off: Option<(usize, u64)>,
    /// `None` if the recording ends first.
    pub outcome: Option<State>,
    pub faults: Vec<String>,
}

pub struct Wave {
    pub direction: Direction,
    pub begin_us: u64,
    pub end_us: u64,
    /// Like `end_us`, without retries, during which unrelated things go on.
    busy_until_us: u64,
    /// By node.
    steps: BTreeMap<usize, Step>,
}

/// In the order in which they begin.
pub fn waves(recording: &Recording) -> Vec<Wave> {
    let mut waves: Vec<Wave> = Vec::new();
    // For each direction: the newest wave, and the one that each node was in last.
    let mut newest: [Option<usize>; 2] = [None; 2];
    let mut last_in: Vec<[Option<usize>; 2]> = vec![[None; 2]; recording.nodes.len()];
    for step in steps(recording) {
        let way = step.direction as usize;
        let follows = |end_us: u64| step.begin_us <= end_us.saturating_add(MAX_PAUSE_US);
        let releasing = step
            .direction
            .awaited(recording, step.node)
            .iter()
            .filter_map(|&node| {
                let index = last_in[node][way]?;
                let other = &waves[index].steps[&node];
                (other.last < step.first && follows(other.end_us)).then_some((other.last, index))
            });
        let index = (releasing.max().map(|(_, index)| index).into_iter())
            .chain(newest[way].filter(|&index| follows(waves[index].busy_until_us)))
            .find(|&index| !waves[index].moves(step.node));
        let index = index.unwrap_or_else(|| {
            waves.push(Wave::new(&step));
            *newest[way].insert(waves.len() - 1)
        });
        last_in[step.node][way] = Some(index);
        waves[index].add(step);
    }
    waves
}

/// In the order in which they begin.
fn steps(recording: &Recording) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    let mut open: Vec<Option<usize>> = vec![None; recording.nodes.len()];
    let mut states: Vec<Option<State>> = vec![None; recording.nodes.len()];
    // A fault that comes while a node runs is why it then stops.
    let mut faults: Vec<Vec<String>> = vec![Vec::new(); recording.nodes.len()];
    for (position, event) in recording.events.iter().enumerate() {
        let (node, open) = (event.node, &mut open[event.node]);
        faults[node].extend(event.fault.clone());
        let before = states[node].replace(event.state);
        if open.is_none()
            && let Some(direction) = sets_off(before, event.state)
        {
            *open = Some(steps.len());
            steps.push(Step {
                node,
                direction,
                begin_us: event.at_us,
                end_us: recording.end_us(),
                first: position,
                last: usize::MAX,
                backed_off: None,
                outcome: None,
                faults: Vec::new(),
            });
        }
        let Some(index) = *open else { continue };
        let step = &mut steps[index];
        step.faults.append(&mut faults[node]);
        if arrives(step.direction, event.state) {
            (step.end_us, step.last, step.outcome) = (event.at_us, position, Some(event.state));
            *open = None;
        } else if event.state == State::BackingOff {
            step.backed_off.get_or_insert((position, event.at_us));
        }
    }
    // Nothing waits for a node that never stops retrying, so it must not hide the chain of the rest.
    for step in steps.iter_mut().filter(|step| step.outcome.is_none()) {
        if let Some(first_failure) = step.backed_off {
            ((step.last, step.end_us), step.outcome) = (first_failure, Some(State::BackingOff));
        }
    }
    steps
}

fn sets_off(before: Option<State>, state: State) -> Option<Direction> {
    match state {
        _ if before == Some(state) => None,
        State::Waiting | State::Starting => Some(Direction::Up),
        // A paused node resumes at once. With no state before, the way up was not recorded.
        State::Running if before.is_some() => Some(Direction::Up),
        State::Stopping => Some(Direction::Down),
        _ => None,
    }
}

/// The way up leads through failures and back-offs, for as long as the node keeps trying.
fn arrives(direction: Direction, state: State) -> bool {
    match state {
        State::Stopping | State::Stuck => false,
        State::Waiting | State::Starting | State::BackingOff => direction == Direction::Down,
        _ => true,
    }
}

impl Wave {
    fn new(first: &Step) -> Self {
        Self {
            direction: first.direction,
            begin_us: first.begin_us,
            end_us: first.begin_us,
            busy_until_us: first.begin_us,
            steps: BTreeMap::new(),
        }
    }

    fn add(&mut self, step: Step) {
        let first_try_end_us = step.backed_off.map_or(step.end_us, |(_, at_us)| at_us);
        self.busy_until_us = self.busy_until_us.max(first_try_end_us);
        self.end_us = self.end_us.max(step.end_us);
        self.steps.insert(step.node, step);
    }

    pub fn moves(&self, node: usize) -> bool {
        self.steps.contains_key(&node)
    }

    pub fn node_count(&self) -> usize {
        self.steps.len()
    }

    /// The step that ended last, after the steps that it waited for in turn.
    pub fn critical_chain(&self, recording: &Recording) -> Vec<&Step> {
        let last = self.steps.values().max_by_key(|step| step.last);
        let mut chain: Vec<&Step> =
            std::iter::successors(last, |step| self.awaited_by(step, recording)).collect();
        chain.reverse();
        chain
    }

    /// Of the steps that had to end before `step` could begin, the last.
    fn awaited_by(&self, step: &Step, recording: &Recording) -> Option<&Step> {
        let mut awaited: Vec<&Step> = Vec::new();
        let mut seen: BTreeSet<usize> = BTreeSet::new();
        let mut pending = vec![step.node];
        while let Some(node) = pending.pop() {
            let neighbours = self.direction.awaited(recording, node);
            for &neighbour in neighbours.iter().filter(|&&it| seen.insert(it)) {
                match self.steps.get(&neighbour) {
                    Some(other) => awaited.extend((other.last < step.first).then_some(other)),
                    // Order also holds through a node that is finished or detached.
                    None => pending.push(neighbour),
                }
            }
        }
        awaited.into_iter().max_by_key(|other| other.last)
    }
}

impl Direction {
    /// The nodes that go this way before `node` does.
    fn awaited(self, recording: &Recording, node: usize) -> &[usize] {
        match self {
            Self::Up => &recording.nodes[node].dependencies,
            Self::Down => &recording.nodes[node].dependents,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Up => "start",
            Self::Down => "stop",
        }
    }
}
