//! A checked graph, with every `#[cfg]` resolved and every name turned into an index.
//!
//! Types and const expressions are carried as written: only rustc can check those.

use std::ops::Range;
use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use syn::{Attribute, Expr, ExprClosure, ExprPath, Ident, Type};

/// Node indices are `u8` in the runtime.
pub(crate) const MAX_NODES: usize = 256;

/// A pool's counts are `u8` in the runtime.
pub(crate) const MAX_POOL_BOUND: u32 = u8::MAX as u32;

/// 24 days: the most whole days that fit in 2^31 ms.
pub(crate) const MAX_MILLIS: u32 = 24 * 24 * 60 * 60 * 1000;

pub(crate) struct Graph {
    /// The path of the runtime crate, normally `$crate`.
    pub krate: TokenStream,
    /// In declaration order, pools expanded. `None` is absent by `cfg`. May be empty.
    pub nodes: Vec<Option<Node>>,
    /// The public `GRAPH.deps` table: a row for every index, holding present nodes only.
    /// A pool appears as its first member, and an absent node as what it depends on.
    pub deps: Vec<Vec<usize>>,
    /// Every index, each after all that it needs or follows; declaration order on ties.
    pub order: Vec<usize>,
    pub pools: Vec<Pool>,
    pub slots: Vec<Slot>,
    pub executors: Vec<Executor>,
    pub profiles: Vec<Profile>,
    pub on_event: Option<Expr>,
    pub on_fatal: Option<Expr>,
    pub crash_record: Option<Expr>,
}

pub(crate) struct Node {
    /// The position in [`Graph::nodes`].
    pub index: usize,
    /// The name of the node's static; for a member, that of the pool's array.
    pub ident: Ident,
    /// The value of `TaskNode::name`.
    pub display_name: String,
    pub mode: Mode,
    pub member: Option<Member>,
    /// Shared by all members of a pool.
    pub clauses: Rc<Clauses>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Terminate,
    Pause,
    OnDemand,
}

/// A node's place in a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Member {
    /// An index into [`Graph::pools`].
    pub pool: usize,
    /// The index within the pool.
    pub position: usize,
}

/// A present node that is in no pool, or a whole present pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// An index into [`Graph::nodes`].
    Node(usize),
    /// An index into [`Graph::pools`].
    Pool(usize),
}

/// What a node or a pool declares.
pub(crate) struct Clauses {
    pub docs: Vec<Attribute>,
    /// `deps:`, then the declared provider of each resource. No repeats.
    pub needs: Vec<Target>,
    /// `after:`, less whatever is in `needs`. No repeats.
    pub after: Vec<Target>,
    /// An index into [`Graph::executors`].
    pub executor: Option<usize>,
    /// Indices into [`Graph::slots`], in the order of the worker's parameters.
    pub resources: Vec<usize>,
    /// Indices into [`Graph::slots`].
    pub provides: Vec<usize>,
    pub body: Body,
    pub settings: Settings,
}

/// What runs as the node.
#[derive(Clone)]
pub(crate) enum Body {
    /// Neither `task:` nor `spawn:`: the application spawns it. Never on a pool.
    External,
    /// `task:`
    Worker(Call),
    /// `spawn:` with a path or a partial call.
    Spawn(Call),
    /// `spawn:` with a closure. Never on a pool or with `executor:`.
    SpawnClosure(ExprClosure),
}

/// A function and the extra arguments that follow the node and its resources.
#[derive(Clone)]
pub(crate) struct Call {
    pub function: ExprPath,
    pub extras: Vec<Expr>,
}

/// The clauses that name nothing else in the graph, as written: no default is filled in, and
/// `kill` is not set just because `restart:` or `watchdog:` implies it.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub pool_size: Option<Number>,
    pub start_timeout: Option<Duration>,
    pub slot_timeout: Option<Duration>,
    pub ack_timeout: Option<Duration>,
    pub watchdog: Option<Duration>,
    pub linger: Option<Duration>,
    pub restart: Option<Restart>,
    pub backoff: Option<Backoff>,
    pub max_restarts: Option<Number>,
    pub reports_ready: bool,
    pub kill: bool,
    pub cancel: bool,
    pub optional: bool,
    pub disabled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Restart {
    OnFailure,
    Always,
}

#[derive(Clone)]
pub(crate) struct Backoff {
    pub first: Duration,
    pub longest: Duration,
}

#[derive(Clone)]
pub(crate) enum Duration {
    /// At most [`MAX_MILLIS`].
    Literal { millis: u32, span: Span },
    /// Integer milliseconds or an embassy `Duration`; unchecked.
    Const(Box<Expr>),
}

#[derive(Clone)]
pub(crate) enum Number {
    Literal {
        value: u32,
        span: Span,
    },
    /// Unchecked.
    Const(Box<Expr>),
}

pub(crate) struct Pool {
    pub ident: Ident,
    /// Indices into [`Graph::nodes`]. Never empty.
    pub members: Range<usize>,
    /// `None` if every member always runs.
    pub policy: Option<Policy>,
    pub min: Number,
    pub max: Number,
    pub clauses: Rc<Clauses>,
}

#[derive(Clone)]
pub(crate) struct Policy {
    pub ty: Type,
    pub value: Expr,
}

pub(crate) struct Slot {
    /// As written by the first consumer.
    pub ident: Ident,
    pub docs: Vec<Attribute>,
    pub ty: Type,
    pub kind: SlotKind,
    pub local: bool,
    /// Never empty; exactly one unless the slot is shared.
    pub consumers: Vec<Target>,
    /// The index of the node that names the slot in `provides:`. Never a pool member.
    pub provider: Option<usize>,
    /// For a lent or consumed resource of a pool, which is one slot a member: how many.
    pub per_member: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SlotKind {
    Lent,
    Consume,
    Shared,
}

pub(crate) struct Executor {
    pub ident: Ident,
    pub docs: Vec<Attribute>,
}

pub(crate) struct Profile {
    pub ident: Ident,
    pub docs: Vec<Attribute>,
    /// The listed nodes and pools that are present, without what they need.
    pub entries: Vec<Target>,
}
