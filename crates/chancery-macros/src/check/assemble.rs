//! Builds the parts of the model. After an error they may be incomplete; they are then discarded.

use std::rc::Rc;

use super::edges::{Edge, EdgeKind};
use super::scope::{Scope, Unit, UnitId, distinct};
use super::slots::{self, Slot};
use crate::ast::{self, Item};
use crate::diagnostic::Errors;
use crate::model::{self, Body, Clauses, Executor, Member, Node, Pool, Profile, SlotKind, Target};

pub(super) fn nodes_and_pools(
    scope: &Scope,
    slots: &[Slot],
    edges: &[Vec<Edge>],
    errors: &mut Errors,
) -> (Vec<Option<Node>>, Vec<Pool>) {
    let mut nodes: Vec<Option<Node>> = Vec::new();
    let mut pools: Vec<Pool> = Vec::new();
    for unit in &scope.units {
        let Some(target) = unit.target else {
            nodes.resize_with(unit.indices.end, || None);
            continue;
        };
        let clauses = Rc::new(clauses(scope, unit, slots, &edges[unit.id], errors));
        for (position, mode) in unit.written.modes.iter().enumerate() {
            nodes.push(Some(Node {
                index: unit.indices.start + position,
                ident: unit.written.ident.clone(),
                display_name: unit.display_name(position),
                mode: *mode,
                member: match target {
                    Target::Pool(pool) => Some(Member { pool, position }),
                    Target::Node(_) => None,
                },
                clauses: Rc::clone(&clauses),
            }));
        }
        if unit.written.is_pool {
            pools.extend(pool(unit, clauses));
        }
    }
    (nodes, pools)
}

fn clauses(
    scope: &Scope,
    unit: &Unit,
    slots: &[Slot],
    edges: &[Edge],
    errors: &mut Errors,
) -> Clauses {
    let written = &unit.written.clauses;
    let (after, needs): (Vec<Edge>, Vec<Edge>) =
        edges.iter().partition(|edge| edge.kind == EdgeKind::After);
    let needs = scope.targets(needs.iter().map(|edge| edge.to));
    let mut after = scope.targets(after.iter().map(|edge| edge.to));
    after.retain(|target| !needs.contains(target));
    Clauses {
        docs: unit.docs.to_vec(),
        needs,
        after,
        executor: (written.executor.as_ref())
            .and_then(|name| errors.recover(scope.find_executor(name))),
        resources: ast::present(&written.resources)
            .filter_map(|entry| slots::find(slots, &entry.value.ident))
            .collect(),
        provides: ast::present(&written.provides)
            .filter_map(|entry| slots::find(slots, &entry.value))
            .collect(),
        body: written.body.clone().unwrap_or(Body::External),
        settings: written.settings.clone(),
    }
}

fn pool(unit: &Unit, clauses: Rc<Clauses>) -> Option<Pool> {
    let [min, max] = unit.written.bounds();
    Some(Pool {
        ident: unit.written.ident.clone(),
        members: unit.indices.clone(),
        policy: unit.written.clauses.policy.clone(),
        min: min?,
        max: max?,
        clauses,
    })
}

pub(super) fn deps_table(scope: &Scope, edges: &[Vec<Edge>]) -> Vec<Vec<usize>> {
    let mut table: Vec<Vec<usize>> = Vec::new();
    for unit in &scope.units {
        let row = (edges[unit.id].iter())
            .filter(|edge| edge.kind == EdgeKind::Deps)
            .map(|edge| scope.units[edge.to].indices.start);
        table.resize(unit.indices.end, row.collect());
    }
    table
}

pub(super) fn slots(scope: &Scope, slots: &[Slot]) -> Vec<model::Slot> {
    let assemble = |slot: &Slot| {
        let owner = &scope.units[slot.declarer];
        let is_per_member = owner.written.is_pool && slot.resource.kind != SlotKind::Shared;
        model::Slot {
            ident: slot.resource.ident.clone(),
            docs: slot.docs.to_vec(),
            ty: slot.resource.ty.clone(),
            kind: slot.resource.kind,
            local: slot.resource.local.is_some(),
            consumers: scope.targets(slot.consumers.iter().copied()),
            provider: slot.provider.map(|id| scope.units[id].indices.start),
            per_member: is_per_member.then_some(owner.indices.len()),
        }
    };
    slots.iter().map(assemble).collect()
}

pub(super) fn executors(scope: &Scope) -> Vec<Executor> {
    (scope.executors.iter())
        .map(|&(ident, docs)| Executor {
            ident: ident.clone(),
            docs: docs.to_vec(),
        })
        .collect()
}

pub(super) fn profiles(scope: &Scope, errors: &mut Errors) -> Vec<Profile> {
    let mut profiles: Vec<Profile> = Vec::new();
    for item in ast::present(&scope.graph.items) {
        let Item::Profile { ident, entries } = &item.value else {
            continue;
        };
        let listed: Vec<UnitId> = distinct(entries, errors)
            .into_iter()
            .filter_map(|name| errors.recover(scope.find_units(name)))
            .flatten()
            .collect();
        profiles.push(Profile {
            ident: ident.clone(),
            docs: item.docs.clone(),
            entries: scope.targets(listed),
        });
    }
    profiles
}
