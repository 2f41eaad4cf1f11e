//! The topological order, and the cycles that prevent one.

use super::edges::{Edge, EdgeKind};
use super::scope::{Scope, UnitId, name_of};
use crate::diagnostic::Errors;

/// Every node index, taking at each step the earliest declared unit that waits for nothing more.
pub(super) fn sort(scope: &Scope, edges: &[Vec<Edge>], errors: &mut Errors) -> Vec<usize> {
    let mut placed: Vec<bool> = vec![false; scope.units.len()];
    let mut order: Vec<usize> = Vec::new();
    while let Some(earliest) = placed.iter().position(|placed| !placed) {
        let blocker = |id: UnitId| edges[id].iter().find(|edge| !placed[edge.to]).copied();
        let ready = (earliest..placed.len()).find(|id| !placed[*id] && blocker(*id).is_none());
        if let Some(id) = ready {
            placed[id] = true;
            order.extend(scope.units[id].indices.clone());
        } else {
            let cycle = find_cycle(earliest, blocker);
            errors.push(describe(scope, &cycle));
            // Carry on as if it were broken, to find the cycles that are independent of it.
            cycle.iter().for_each(|(id, _)| placed[*id] = true);
        }
    }
    order
}

/// Follows blockers until one repeats, as one must when every unit left has a blocker.
fn find_cycle<'a>(
    start: UnitId,
    blocker: impl Fn(UnitId) -> Option<Edge<'a>>,
) -> Vec<(UnitId, Edge<'a>)> {
    let mut path: Vec<(UnitId, Edge)> = Vec::new();
    let mut current = start;
    while let Some(edge) = blocker(current) {
        path.push((current, edge));
        if let Some(first) = path.iter().position(|(id, _)| *id == edge.to) {
            return path.split_off(first);
        }
        current = edge.to;
    }
    path
}

fn describe(scope: &Scope, cycle: &[(UnitId, Edge)]) -> syn::Error {
    let name = |id: UnitId| name_of(&scope.units[id].written.ident);
    let (start, first_edge) = cycle[0];
    let mut path = name(start);
    let mut links = String::new();
    for (from, edge) in cycle {
        let (from, to, written) = (name(*from), name(edge.to), name_of(edge.written));
        path += &format!(" -> {to}");
        links += &match edge.kind {
            EdgeKind::Deps => format!("\n  `{from}` has `{written}` in `deps:`"),
            EdgeKind::After => format!("\n  `{from}` has `{written}` in `after:`"),
            EdgeKind::Provider => format!("\n  `{from}` uses `{written}`, which `{to}` provides"),
        };
        if edge.kind != EdgeKind::Provider && written != to {
            links += &format!(", which is absent by `cfg` and depends on `{to}`");
        }
    }
    let message = format!("dependency cycle: {path}; remove one of these links:{links}");
    syn::Error::new(first_edge.written.span(), message)
}
