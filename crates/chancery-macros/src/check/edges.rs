//! What each node or pool waits for, looking through those that are absent.

use std::collections::HashSet;

use syn::Ident;

use super::scope::{Scope, Unit, UnitId, distinct, name_of};
use super::slots::{self, Slot};
use crate::ast::{self, Gated};
use crate::diagnostic::Errors;

#[derive(Clone, Copy)]
pub(super) struct Edge<'a> {
    /// Always a present unit.
    pub to: UnitId,
    pub kind: EdgeKind,
    /// The entry that made the edge: the target, an absent unit that leads to it, or a slot.
    pub written: &'a Ident,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EdgeKind {
    Deps,
    Provider,
    After,
}

/// The edges out of each unit, in the order of [`EdgeKind`]. An absent unit has only its `deps:`.
pub(super) fn collect<'a>(
    scope: &Scope<'a>,
    slots: &[Slot],
    errors: &mut Errors,
) -> Vec<Vec<Edge<'a>>> {
    let declared: Vec<Vec<Entry>> = (scope.units.iter())
        .map(|unit| entries(scope, unit, &unit.written.clauses.deps, errors))
        .collect();

    let mut all: Vec<Vec<Edge>> = Vec::new();
    for unit in &scope.units {
        let mut edges = to_present(scope, &declared, &declared[unit.id], EdgeKind::Deps);
        let after = entries(scope, unit, &unit.written.clauses.after, errors);
        if unit.target.is_some() {
            edges.extend(to_providers(unit, slots));
            edges.extend(to_present(scope, &declared, &after, EdgeKind::After));
        }
        all.push(edges);
    }
    all
}

/// A name in a list, and a unit that it stands for, which may be absent.
type Entry<'a> = (&'a Ident, UnitId);

fn entries<'a>(
    scope: &Scope,
    unit: &Unit,
    list: &'a [Gated<Ident>],
    errors: &mut Errors,
) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry> = Vec::new();
    for name in distinct(list, errors) {
        if name_of(name) == name_of(&unit.written.ident) {
            errors.report(
                name.span(),
                format!("`{name}` cannot wait for itself; remove this entry"),
            );
        } else if let Some(ids) = errors.recover(scope.find_units(name)) {
            entries.extend(ids.into_iter().map(|id| (name, id)));
        }
    }
    entries
}

/// Replaces each absent unit among `entries` by its own `deps:`, transitively.
fn to_present<'a>(
    scope: &Scope,
    declared: &[Vec<Entry>],
    entries: &[Entry<'a>],
    kind: EdgeKind,
) -> Vec<Edge<'a>> {
    let mut edges: Vec<Edge> = Vec::new();
    let mut seen: HashSet<UnitId> = HashSet::new();
    let mut pending: Vec<Entry> = entries.iter().rev().copied().collect();
    while let Some((written, to)) = pending.pop() {
        if !seen.insert(to) {
            continue;
        }
        if scope.units[to].target.is_some() {
            edges.push(Edge { to, kind, written });
        } else {
            pending.extend(declared[to].iter().rev().map(|(_, next)| (written, *next)));
        }
    }
    edges
}

fn to_providers<'a>(unit: &Unit<'a>, slots: &[Slot]) -> impl Iterator<Item = Edge<'a>> {
    ast::present(&unit.written.clauses.resources).filter_map(|entry| {
        let written = &entry.value.ident;
        let slot = &slots[slots::find(slots, written)?];
        // A mention that was refused would only add misleading cycles.
        let to = slot
            .provider
            .filter(|_| slot.consumers.contains(&unit.id))?;
        Some(Edge {
            to,
            kind: EdgeKind::Provider,
            written,
        })
    })
}
