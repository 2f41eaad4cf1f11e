//! The graphs that are checked.

use std::vec::Vec;

use fastrand::Rng;

use crate::plan::Traits;

pub(super) const MAX_NODES: usize = 4;

/// A node's mode and clauses, as the macro would encode them.
pub(super) const ROLES: [Traits; 11] = {
    let restart = Traits::RESTART.union(Traits::KILL);
    [
        Traits::empty(),
        Traits::PAUSE,
        Traits::ON_DEMAND,
        restart,
        restart.union(Traits::RESTART_ALWAYS),
        restart.union(Traits::PAUSE),
        restart.union(Traits::ON_DEMAND),
        Traits::OPTIONAL.union(Traits::REPORTS_READY),
        Traits::OPTIONAL.union(Traits::KILL),
        Traits::CANCEL,
        Traits::TETHERED,
    ]
};

/// The ids of each node's dependencies.
pub(super) type Shape = Vec<Vec<u8>>;

/// Every set of edges that leads only to lower ids, which is how the macro numbers any graph.
pub(super) fn shapes(nodes: u8) -> Vec<Shape> {
    (0..nodes).fold(Vec::from([Shape::new()]), |shapes, id| {
        let subsets = (0..1u8 << id).map(|bits| (0..id).filter(|it| bits >> it & 1 != 0).collect());
        let subsets: Vec<Vec<u8>> = subsets.collect();
        let extend = |shape: Shape| {
            let with = move |last: Vec<u8>| [shape.clone(), Vec::from([last])].concat();
            subsets.clone().into_iter().map(with)
        };
        shapes.into_iter().flat_map(extend).collect()
    })
}

#[derive(Clone, Debug)]
pub(super) struct Blueprint {
    pub(super) shape: Shape,
    pub(super) roles: Vec<Traits>,
    /// Whether workers return a `Result`.
    pub(super) fallible: bool,
    /// Whether the one slot's value is taken by its consumer, not shared.
    pub(super) consumed: bool,
    /// A node, and the one that it names in `after:`.
    pub(super) after: Option<(u8, u8)>,
    /// The one node of its one profile.
    pub(super) profile: Option<u8>,
}

impl Blueprint {
    pub(super) fn new(shape: &[Vec<u8>], roles: Vec<Traits>) -> Self {
        Self {
            shape: shape.to_vec(),
            roles,
            fallible: true,
            consumed: false,
            after: None,
            profile: None,
        }
    }

    /// The graph for which the engine is built with none of its optional rules.
    pub(super) fn plain(shape: &[Vec<u8>]) -> Self {
        Self {
            fallible: false,
            ..Self::new(shape, shape.iter().map(|_| Traits::empty()).collect())
        }
    }

    /// Draws the roles, and then a pool and a provider where the shape has room for them.
    pub(super) fn drawn(shape: &[Vec<u8>], rng: &mut Rng) -> Self {
        let roles = shape.iter().map(|_| ROLES[rng.usize(..ROLES.len())]);
        let mut graph = Self::new(shape, roles.collect());
        if let Some(first) = rng.choice(graph.ids().collect::<Vec<u8>>()) {
            graph = graph.with_pool(first).unwrap_or(graph);
        }
        if let Some(provider) = rng.choice(graph.ids().collect::<Vec<u8>>()) {
            graph = graph.with_provider(provider, rng.bool()).unwrap_or(graph);
        }
        graph
    }

    /// Makes `first` and the next node a pool with `min: 1`, if they have the same neighbours.
    pub(super) fn with_pool(&self, first: u8) -> Option<Self> {
        let at = usize::from(first);
        let twins = self.shape.get(at + 1)? == &self.shape[at]
            && self.dependents(first) == self.dependents(first + 1);
        twins.then(|| {
            let mut graph = self.clone();
            let member = self.roles[at].difference(Traits::ON_DEMAND) | Traits::MEMBER;
            graph.roles[at] = member;
            graph.roles[at + 1] =
                member.difference(Traits::PAUSE) | Traits::SPARE | Traits::ON_DEMAND;
            graph
        })
    }

    /// Has `provider` fill a slot for all its dependents, if they and it have shells.
    pub(super) fn with_provider(&self, provider: u8, consumed: bool) -> Option<Self> {
        let consumers = self.dependents(provider);
        let possible = !consumers.is_empty()
            && !self.is(provider, Traits::TETHERED | Traits::MEMBER | Traits::CANCEL)
            && !consumers.iter().any(|&id| self.is(id, Traits::TETHERED));
        possible.then(|| {
            let mut graph = self.clone();
            graph.consumed = consumed && consumers.len() == 1;
            graph.roles[usize::from(provider)] |= Traits::OWNS_SLOTS;
            for id in consumers {
                graph.roles[usize::from(id)] |= Traits::GATED;
            }
            graph
        })
    }

    /// Draws an `after:`, a profile or both, among the nodes that are in no pool.
    pub(super) fn with_after_or_profile(mut self, rng: &mut Rng) -> Self {
        let single = |&id: &u8| !self.is(id, Traits::MEMBER);
        let singles: Vec<u8> = self.ids().filter(single).collect();
        let pairs = (singles.iter()).flat_map(|&id| singles.iter().map(move |&other| (id, other)));
        let unrelated = pairs.filter(|&(id, other)| other < id && !self.needs(id, other));
        self.after = rng.choice(unrelated.collect::<Vec<(u8, u8)>>());
        if self.after.is_none() || rng.bool() {
            self.profile = rng.choice(singles);
        }
        self
    }

    /// The profile's node, and what it needs that demand would not start.
    pub(super) fn profile_ids(&self) -> Vec<u8> {
        let needed = |id: u8| self.profile.is_some_and(|named| self.needs(named, id));
        let chosen = |&id: &u8| self.profile == Some(id) || needed(id) && !self.can_be_leased(id);
        self.ids().filter(chosen).collect()
    }

    pub(super) fn ids(&self) -> core::ops::Range<u8> {
        0..self.shape.len() as u8
    }

    pub(super) fn is(&self, id: u8, traits: Traits) -> bool {
        self.roles[usize::from(id)].intersects(traits)
    }

    pub(super) fn having(&self, traits: Traits) -> impl Iterator<Item = u8> {
        self.ids().filter(move |&id| self.is(id, traits))
    }

    pub(super) fn can_be_leased(&self, id: u8) -> bool {
        self.is(id, Traits::ON_DEMAND) && !self.is(id, Traits::MEMBER)
    }

    pub(super) fn dependents(&self, id: u8) -> Vec<u8> {
        let depends = |other: &u8| self.shape[usize::from(*other)].contains(&id);
        self.ids().filter(depends).collect()
    }

    /// Whether `id` depends on `other`, directly or not.
    pub(super) fn needs(&self, id: u8, other: u8) -> bool {
        let mut direct = self.shape[usize::from(id)].iter();
        direct.any(|&next| next == other || self.needs(next, other))
    }

    /// Whether they are one node, or in one pool.
    pub(super) fn are_peers(&self, id: u8, other: u8) -> bool {
        id == other || self.is(id, Traits::MEMBER) && self.is(other, Traits::MEMBER)
    }

    pub(super) fn traits(&self) -> Traits {
        let mut traits: Traits = self.roles.iter().copied().collect();
        traits.set(Traits::FALLIBLE, self.fallible);
        traits.set(Traits::LEASES, self.ids().any(|id| self.can_be_leased(id)));
        traits.set(Traits::FOLLOWS, self.after.is_some());
        traits.set(Traits::PROFILES, self.profile.is_some());
        traits
    }
}
