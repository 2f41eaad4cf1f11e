//! The graphs under test, drawn from fixed seeds.
//!
//! The runtime compiles only the rules that a graph needs, so the graphs differ in which clauses
//! they may use, and not only in shape.

use oorandom::Rand32;

use crate::shape::{Body, Member, Mode, Node, Restart, Shape};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Feature {
    Pause,
    Demand,
    After,
    Pools,
    Providers,
    Loans,
    Restarts,
    Watchdogs,
    Readiness,
    Spawns,
    Executors,
    Profiles,
    /// A duration so long that the graph's clock counts in units of several ticks.
    CoarseClock,
}

use Feature::*;

const EVERYTHING: &[Feature] = &[
    Pause, Demand, After, Pools, Providers, Loans, Restarts, Watchdogs, Readiness, Spawns,
    Executors, Profiles,
];

const RECIPES: &[(usize, &[Feature])] = &[
    (5, &[]),
    (6, &[Pause, Executors, Loans]),
    (6, &[Spawns, Pause, Executors]),
    (6, &[Demand, After, Readiness]),
    (7, &[Providers, Restarts, Pause]),
    (7, &[Providers, Demand, Restarts, Executors]),
    (6, &[Restarts, Watchdogs, Readiness, CoarseClock]),
    (9, &[Pools, Executors, Loans]),
    (9, &[Pools, Demand, Profiles, Pause, Restarts]),
    (8, &[Demand, Profiles, Providers, Pause, CoarseClock]),
    (8, EVERYTHING),
    (10, EVERYTHING),
    (12, EVERYTHING),
    (16, EVERYTHING),
    (40, EVERYTHING),
    (256, EVERYTHING),
];

pub const GRAPHS: usize = RECIPES.len();

pub fn shape(index: usize) -> Shape {
    let (size, features) = RECIPES[index];
    let mut author = Author {
        dice: Rand32::new(index as u64),
        features,
        shape: Shape {
            executors: if features.contains(&Executors) { 3 } else { 0 },
            reports_events: index % 2 == 1,
            ..Shape::default()
        },
    };
    while author.shape.nodes.len() < size {
        let room: usize = size - author.shape.nodes.len();
        if room >= 3 && author.may_use(Pools, if size < 10 { 40 } else { 12 }) {
            author.add_pool(room);
        } else {
            author.add_node();
        }
    }
    if features.contains(&CoarseClock) {
        author.shape.nodes[0].start_timeout = Some(20 * 24 * 3_600_000);
    }
    if features.contains(&Profiles) {
        author.shape.profiles = (0..2).map(|_| author.profile()).collect();
    }
    author.shape
}

struct Author {
    dice: Rand32,
    features: &'static [Feature],
    shape: Shape,
}

impl Author {
    fn below(&mut self, limit: usize) -> usize {
        self.dice.rand_range(0..limit as u32) as usize
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    fn may_use(&mut self, feature: Feature, percent: usize) -> bool {
        self.features.contains(&feature) && self.chance(percent)
    }

    /// Mostly a recent one, so that chains grow long.
    fn earlier_node(&mut self) -> Option<usize> {
        let count: usize = self.shape.nodes.len();
        let reach: usize = if self.chance(70) { count.min(6) } else { count };
        (count > 0).then(|| count - 1 - self.below(reach))
    }

    fn earlier_items(&mut self, most: usize) -> Vec<usize> {
        let mut nodes: Vec<usize> = Vec::new();
        for _ in 0..most {
            if let Some(node) = self.earlier_node().filter(|_| self.chance(55)) {
                nodes.extend(self.shape.peers(node));
            }
        }
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    fn provider(&mut self, percent: usize) -> Option<usize> {
        let index: usize = self.earlier_node()?;
        let node: &Node = &self.shape.nodes[index];
        let can_provide: bool = node.member.is_none() && node.body != Body::Spawn;
        (can_provide && self.may_use(Providers, percent)).then_some(index)
    }

    fn mode(&mut self) -> Mode {
        if self.may_use(Pause, 25) {
            Mode::Pause
        } else if self.may_use(Demand, 35) {
            Mode::OnDemand
        } else {
            Mode::Terminate
        }
    }

    /// The clauses that suit both nodes and pools.
    fn clauses(&mut self, body: Body) -> Node {
        let mut node = Node {
            body,
            deps: self.earlier_items(2),
            ack_timeout: self.chance(80).then_some(400),
            start_timeout: self.chance(80).then_some(600),
            disabled: self.chance(6),
            optional: self.chance(35),
            reports_ready: body != Body::Cancel && self.may_use(Readiness, 35),
            ..Node::default()
        };
        if self.may_use(Executors, 55) {
            node.executor = 1 + self.below(self.shape.executors);
        }
        if self.may_use(Restarts, 55) {
            let always: bool = self.chance(30);
            node.restart = Some(if always {
                Restart::Always
            } else {
                Restart::OnFailure
            });
            node.max_restarts = self.chance(25).then_some(2);
        }
        if body != Body::Spawn {
            node.kill = self.chance(30);
            node.watchdog = body == Body::Task && self.may_use(Watchdogs, 30);
            node.borrows = self.may_use(Loans, 50);
            node.handle_from = self.provider(45);
        }
        if let Some(provider) = node.handle_from {
            // Another executor can fool the inference, which then fails closed.
            let undeclared: bool = self.shape.executors == 0 && self.chance(40);
            let owner: &mut Node = &mut self.shape.nodes[provider];
            owner.handle_is_undeclared |= undeclared && !owner.shares_handle;
            owner.shares_handle = true;
            node.deps.push(provider);
        }
        node
    }

    fn add(&mut self, mut node: Node) {
        node.deps.sort_unstable();
        node.deps.dedup();
        node.after.retain(|earlier| !node.deps.contains(earlier));
        self.shape.nodes.push(node);
    }

    fn add_node(&mut self) {
        let mode: Mode = self.mode();
        let body: Body = if self.may_use(Spawns, 20) {
            Body::Spawn
        } else if mode != Mode::Pause && self.chance(12) {
            Body::Cancel
        } else {
            Body::Task
        };
        let mut node = Node {
            mode,
            linger: mode == Mode::OnDemand && self.chance(50),
            ..self.clauses(body)
        };
        if self.may_use(After, 40) {
            node.after = self.earlier_items(2);
        }
        if let Some(provider) = self.provider(30).filter(|_| body != Body::Spawn)
            && !std::mem::replace(&mut self.shape.nodes[provider].provides_parcel, true)
        {
            node.parcel_from = Some(provider);
            node.deps.push(provider);
        }
        self.add(node);
    }

    fn add_pool(&mut self, room: usize) {
        let size: usize = (2 + self.below(3)).min(room);
        let min: usize = self.below(size.min(3));
        let max: usize = (size - self.below(2)).max(min).max(1);
        let first: usize = self.shape.nodes.len();
        let clauses: Node = self.clauses(Body::Task);
        for position in 0..size {
            let is_spare: bool = position >= min;
            let mode: Mode = if is_spare {
                Mode::OnDemand
            } else {
                self.mode()
            };
            let member = Member {
                first,
                size,
                min,
                max,
                is_spare,
            };
            self.add(Node {
                mode,
                member: Some(member),
                ..clauses.clone()
            });
        }
    }

    fn profile(&mut self) -> Vec<usize> {
        let count: usize = self.shape.nodes.len();
        let mut named: Vec<usize> = Vec::new();
        for _ in 0..count.div_ceil(4) {
            let node: usize = self.below(count);
            named.push(self.shape.peers(node).start);
        }
        named.sort_unstable();
        named.dedup();
        named
    }
}
