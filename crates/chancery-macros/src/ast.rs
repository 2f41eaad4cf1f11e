//! A graph as it was written: names are unresolved, and parts that `#[cfg]` removes are still here.

use proc_macro2::{Span, TokenStream};
use syn::{Attribute, Expr, Ident, Type};

use crate::keyword::{Clause, Hook};
use crate::model::{Body, Mode, Number, Policy, Settings, SlotKind};

pub(crate) struct Graph {
    pub krate: TokenStream,
    pub features: Features,
    pub items: Vec<Gated<Item>>,
}

/// The features of the runtime crate that unlock syntax.
#[derive(Clone, Copy)]
pub(crate) struct Features {
    pub pool: bool,
    pub local_resources: bool,
}

/// Anything that may carry `#[cfg]`.
pub(crate) struct Gated<T> {
    pub gate: Gate,
    pub docs: Vec<Attribute>,
    pub value: T,
}

#[derive(Clone)]
pub(crate) struct Gate {
    pub cfgs: Vec<Attribute>,
    /// True until [`crate::cfg::resolve`] finds a predicate that does not hold.
    pub present: bool,
}

/// The entries of a list that `#[cfg]` has left in.
pub(crate) fn present<T>(list: &[Gated<T>]) -> impl Iterator<Item = &Gated<T>> {
    list.iter().filter(|entry| entry.gate.present)
}

pub(crate) enum Item {
    Hook {
        hook: Hook,
        span: Span,
        /// A function, or the crash record's store.
        value: Box<Expr>,
    },
    Executor(Ident),
    Unit(Box<Unit>),
    Profile {
        ident: Ident,
        entries: Vec<Gated<Ident>>,
    },
}

/// A `node` or a `pool`.
pub(crate) struct Unit {
    pub ident: Ident,
    pub is_pool: bool,
    /// One for a node, one a member for a pool. Never empty.
    pub modes: Vec<Mode>,
    pub clauses: Clauses,
}

impl Unit {
    pub fn noun(&self) -> &'static str {
        if self.is_pool { "pool" } else { "node" }
    }
}

#[derive(Default)]
pub(crate) struct Clauses {
    /// Every clause that was given, and where its keyword is.
    pub written: Vec<(Clause, Span)>,
    pub deps: Vec<Gated<Ident>>,
    pub after: Vec<Gated<Ident>>,
    pub provides: Vec<Gated<Ident>>,
    /// Those of `provides` that give a type, and so need no consumer.
    pub declares: Vec<Gated<Resource>>,
    pub resources: Vec<Gated<Resource>>,
    pub executor: Option<Ident>,
    pub body: Option<Body>,
    pub settings: Settings,
    pub policy: Option<Policy>,
    pub min: Option<Number>,
    pub max: Option<Number>,
}

impl Clauses {
    pub fn span_of(&self, wanted: Clause) -> Option<Span> {
        let (_, span) = self.written.iter().find(|(clause, _)| *clause == wanted)?;
        Some(*span)
    }

    pub fn has(&self, clause: Clause) -> bool {
        self.span_of(clause).is_some()
    }
}

pub(crate) struct Resource {
    pub ident: Ident,
    pub kind: SlotKind,
    /// Where the `local` marker is, if there is one.
    pub local: Option<Span>,
    pub ty: Type,
}

impl Unit {
    /// A pool that says nothing of scaling, and has no member that waits to be started.
    pub fn is_fixed_pool(&self) -> bool {
        let clauses = &self.clauses;
        clauses.policy.is_none()
            && clauses.min.is_none()
            && clauses.max.is_none()
            && !self.modes.contains(&Mode::OnDemand)
    }

    /// A pool's `min` and `max`.
    pub fn bounds(&self) -> [Option<Number>; 2] {
        let all = self.is_fixed_pool().then(|| Number::Literal {
            value: self.modes.len() as u32,
            span: self.ident.span(),
        });
        [&self.clauses.min, &self.clauses.max].map(|bound| bound.clone().or(all.clone()))
    }
}
