//! What the calls so far may amount to.
//!
//! Calls that race may take effect in any order, and a dropped one perhaps not at all. So this keeps
//! every intent that some order gives, and the workers' behaviour has to fit one of them.

use std::collections::BTreeSet;

use crate::history::{Call, Signal};
use crate::shape::{Mode, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Wish {
    Asleep,
    AtWake,
    Stopped,
    IfNeeded,
    On,
    IfNeededUntilWake,
}

impl Wish {
    fn is_on_at_wake(self) -> bool {
        matches!(self, Self::AtWake | Self::IfNeededUntilWake)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Intent {
    pub awake: bool,
    /// A bring-up undoes what a profile chose, though not what was activated.
    in_profile: bool,
    wishes: Vec<Wish>,
    pub disabled: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Call(Call),
    Signal(Signal),
}

impl Intent {
    pub fn allows(&self, node: usize) -> bool {
        self.wishes[node] >= Wish::IfNeeded && !self.disabled[node]
    }

    pub fn wants(&self, node: usize) -> bool {
        self.wishes[node] == Wish::On
    }

    fn apply(&mut self, shape: &Shape, request: Request) {
        let is_pause = |node: usize| shape.nodes[node].mode == Mode::Pause;
        match request {
            Request::Call(Call::Start) => self.bring_up(shape, |_| true),
            Request::Call(Call::RespawnTerminate) => self.bring_up(shape, |node| !is_pause(node)),
            Request::Signal(Signal::ResumePausable) => self.bring_up(shape, is_pause),
            Request::Call(Call::Teardown) => self.tear_down(),
            Request::Call(Call::Enter(profile)) => self.enter(shape, &shape.profiles[profile]),
            Request::Call(Call::StartNode(node)) => self.activate(shape, node, false),
            Request::Call(Call::Activate(node)) | Request::Signal(Signal::Control(node, true)) => {
                self.activate(
                    shape,
                    node,
                    !self.awake || self.wishes[node] <= Wish::AtWake,
                );
            }
            Request::Call(Call::Deactivate(node))
            | Request::Signal(Signal::Control(node, false)) => {
                self.deactivate(shape, node);
            }
            Request::Call(Call::StopNode(node)) => self.stop(shape, node),
            Request::Call(Call::Acquire(node)) => self.invite(shape, node),
            Request::Signal(Signal::SetDisabled(node, disabled)) => {
                self.disabled[shape.peers(node)].fill(disabled);
            }
            Request::Call(Call::Restart(_))
            | Request::Signal(Signal::RequestRestart(_) | Signal::Job(..)) => {}
        }
    }

    fn wake(&mut self, node: usize, wish: Wish) {
        let was_asked_for: bool = self.wishes[node].is_on_at_wake();
        self.wishes[node] = if was_asked_for { Wish::On } else { wish };
    }

    fn wake_as_declared(&mut self, shape: &Shape, node: usize) {
        self.wake(node, declared_wish(shape, node).max(self.wishes[node]));
    }

    fn bring_up(&mut self, shape: &Shape, reaches: impl Fn(usize) -> bool) {
        self.awake = true;
        let after_profile: bool = std::mem::take(&mut self.in_profile);
        for node in 0..self.wishes.len() {
            if reaches(node) || declared_wish(shape, node) == Wish::IfNeeded {
                if after_profile && shape.nodes[node].member.is_none() {
                    self.wake(node, declared_wish(shape, node));
                }
                self.wake_as_declared(shape, node);
            }
        }
    }

    fn tear_down(&mut self) {
        self.awake = false;
        self.in_profile = false;
        for wish in &mut self.wishes {
            *wish = if wish.is_on_at_wake() {
                Wish::AtWake
            } else {
                Wish::Asleep
            };
        }
    }

    fn enter(&mut self, shape: &Shape, named: &[usize]) {
        self.awake = true;
        self.in_profile = true;
        let needed: Vec<bool> = with_dependencies(shape, named);
        for (node, is_needed) in needed.into_iter().enumerate() {
            if is_needed && shape.nodes[node].member.is_some() {
                self.wake_as_declared(shape, node);
            } else if named.contains(&node) || is_needed && declared_wish(shape, node) == Wish::On {
                self.wake(node, Wish::On);
            } else {
                self.wake(node, Wish::IfNeeded);
            }
        }
    }

    fn activate(&mut self, shape: &Shape, target: usize, at_wake: bool) {
        let reached = with_dependencies(shape, &[target]).into_iter().enumerate();
        for (node, _) in reached.filter(|&(_, is_reached)| is_reached) {
            self.disabled[node] = false;
            if !at_wake {
                self.wake_as_declared(shape, node);
            }
        }
        self.wishes[target] = match self.wishes[target] {
            _ if !at_wake || self.wants(target) => Wish::On,
            wish if wish >= Wish::IfNeeded => Wish::IfNeededUntilWake,
            _ => Wish::AtWake,
        };
    }

    fn deactivate(&mut self, shape: &Shape, target: usize) {
        for node in shape.peers(target) {
            self.disabled[node] = true;
            self.wishes[node] = match self.wishes[node] {
                wish if !self.awake || wish <= Wish::AtWake => Wish::Asleep,
                wish => wish.min(declared_wish(shape, node)),
            };
        }
    }

    fn stop(&mut self, shape: &Shape, node: usize) {
        self.wishes[node] = match self.wishes[node] {
            _ if !shape.nodes[node].is_spare() => Wish::Stopped,
            Wish::Asleep | Wish::AtWake => Wish::Asleep,
            _ => Wish::IfNeeded,
        };
    }

    fn invite(&mut self, shape: &Shape, node: usize) {
        let is_stopped: bool = self.wishes[node] == Wish::Stopped;
        if is_stopped && self.awake && !self.disabled[node] && shape.nodes[node].takes_leases() {
            self.wishes[node] = Wish::IfNeeded;
        }
    }
}

fn declared_wish(shape: &Shape, node: usize) -> Wish {
    let node = &shape.nodes[node];
    if node.is_spare() || node.takes_leases() {
        Wish::IfNeeded
    } else {
        Wish::On
    }
}

/// For each node, whether it is one of `nodes`, in a pool with one, or needed by one.
pub fn with_dependencies(shape: &Shape, nodes: &[usize]) -> Vec<bool> {
    let mut reached: Vec<bool> = vec![false; shape.nodes.len()];
    nodes
        .iter()
        .for_each(|&node| reached[shape.peers(node)].fill(true));
    for node in (0..reached.len()).rev() {
        if reached[node] {
            shape.nodes[node]
                .deps
                .iter()
                .for_each(|&dep| reached[dep] = true);
        }
    }
    reached
}

/// A set of positions in [`Candidates::racing`].
type Applied = u64;

pub struct Candidates {
    /// The requests of the present moment.
    racing: Vec<Request>,
    /// Those of them that need not have taken effect.
    optional: Applied,
    /// Every intent that the graph may have passed through in this moment.
    states: BTreeSet<(Applied, Intent)>,
}

impl Candidates {
    pub fn new(shape: &Shape) -> Self {
        let intent = Intent {
            awake: false,
            in_profile: false,
            wishes: vec![Wish::Asleep; shape.nodes.len()],
            disabled: shape.nodes.iter().map(|node| node.disabled).collect(),
        };
        Self {
            racing: Vec::new(),
            optional: 0,
            states: [(0, intent)].into(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Intent> {
        self.states.iter().map(|(_, intent)| intent)
    }

    /// Those in which every request that must take effect has.
    pub fn complete(&self) -> impl Iterator<Item = &Intent> {
        let required: Applied = self.positions(|_, _| true) & !self.optional;
        let states = self.states.iter();
        states.filter_map(move |(applied, intent)| (required & !applied == 0).then_some(intent))
    }

    pub fn racing(&self) -> usize {
        self.racing.len()
    }

    pub fn retain(&mut self, mut fits: impl FnMut(&Intent) -> bool) {
        self.states.retain(|(_, intent)| fits(intent));
    }

    /// Adds a request that may take effect at any time from now until [`Self::end_moment`].
    pub fn add(&mut self, shape: &Shape, request: Request, is_optional: bool) {
        // A control request replaces an older one of its kind that is still queued.
        if is_queued(request) {
            self.optional |= self.positions(|_, older| older == request);
        }
        self.optional |= Applied::from(is_optional) << self.racing.len();
        self.racing.push(request);

        let mut open: Vec<(Applied, Intent)> = self.states.iter().cloned().collect();
        while let Some((applied, intent)) = open.pop() {
            for (position, &request) in self.racing.iter().enumerate() {
                // Control requests keep their order, so taking one passes over those before it.
                let passed: Applied = !applied
                    & self.positions(|at, older| {
                        at < position && is_queued(older) && is_queued(request)
                    });
                if applied >> position & 1 == 0 && passed & !self.optional == 0 {
                    let mut next = (applied | passed | 1 << position, intent.clone());
                    next.1.apply(shape, request);
                    if self.states.insert(next.clone()) {
                        open.push(next);
                    }
                }
            }
        }
    }

    /// Every request has had its chance to take effect.
    pub fn end_moment(&mut self) {
        if !self.racing.is_empty() {
            self.states = self.complete().map(|intent| (0, intent.clone())).collect();
        }
        self.racing.clear();
        self.optional = 0;
    }

    fn positions(&self, chosen: impl Fn(usize, Request) -> bool) -> Applied {
        let racing = self.racing.iter().enumerate();
        racing
            .map(|(at, &request)| Applied::from(chosen(at, request)) << at)
            .sum()
    }
}

fn is_queued(request: Request) -> bool {
    matches!(request, Request::Signal(Signal::Control(..)))
}
