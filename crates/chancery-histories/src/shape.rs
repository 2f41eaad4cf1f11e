//! What a graph declares, as plain data. The build script writes graphs from it, and the oracles
//! read it, so they take nothing from the runtime's own tables.

/// Milliseconds.
pub type Millis = u32;

pub const DEFAULT_ACK_TIMEOUT: Millis = 2_000;
pub const DEFAULT_START_TIMEOUT: Millis = 30_000;
pub const WATCHDOG: Millis = 400;
pub const LINGER: Millis = 500;
pub const COOLDOWN: Millis = 300;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Terminate,
    Pause,
    OnDemand,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Body {
    #[default]
    Task,
    Cancel,
    Spawn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restart {
    OnFailure,
    Always,
}

/// A node's place in a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// The index of the pool's first member.
    pub first: usize,
    pub size: usize,
    pub min: usize,
    pub max: usize,
    /// It is beyond `min`, so nothing waits for it.
    pub is_spare: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub mode: Mode,
    pub body: Body,
    /// Earlier nodes, with every member of a pool, and the providers of its resources.
    pub deps: Vec<usize>,
    pub after: Vec<usize>,
    /// 0 is the default executor.
    pub executor: usize,
    pub member: Option<Member>,
    pub restart: Option<Restart>,
    pub max_restarts: Option<u32>,
    pub ack_timeout: Option<Millis>,
    pub start_timeout: Option<Millis>,
    pub disabled: bool,
    pub optional: bool,
    pub kill: bool,
    pub watchdog: bool,
    pub linger: bool,
    pub reports_ready: bool,
    /// It is lent a token.
    pub borrows: bool,
    /// The node whose handle it shares.
    pub handle_from: Option<usize>,
    /// The node whose parcel it consumes.
    pub parcel_from: Option<usize>,
    /// It fills a handle's slot.
    pub shares_handle: bool,
    /// That slot is in no `provides:`, so the runtime has to infer its owner.
    pub handle_is_undeclared: bool,
    pub provides_parcel: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub nodes: Vec<Node>,
    /// Each names nodes, and pools by their first members.
    pub profiles: Vec<Vec<usize>>,
    /// How many executors it declares.
    pub executors: usize,
    pub reports_events: bool,
}

impl Node {
    pub fn is_spare(&self) -> bool {
        self.member.is_some_and(|member| member.is_spare)
    }

    pub fn declares_handle(&self) -> bool {
        self.shares_handle && !self.handle_is_undeclared
    }
}

impl Shape {
    /// The members of the node's pool, or the node alone.
    pub fn peers(&self, node: usize) -> std::ops::Range<usize> {
        let member: Option<Member> = self.nodes[node].member;
        member.map_or(node..node + 1, |member| {
            member.first..member.first + member.size
        })
    }
}
