//! Names that would clash: as statics in the user's module, or as node names at run time.

use std::collections::HashMap;

use syn::Ident;

use super::scope::{Scope, Unit, name_of};
use super::slots::Slot;
use crate::ast::{self, Item};
use crate::diagnostic::Errors;

/// What the generator appends to a pool's name for its other items.
const POOL_SUFFIXES: [&str; 4] = ["POOL", "MIN", "MAX", "MEMBERS"];

pub(super) fn check(scope: &Scope, slots: &[Slot], errors: &mut Errors) {
    statics(scope, slots, errors);
    display_names(scope, errors);
}

fn statics(scope: &Scope, slots: &[Slot], errors: &mut Errors) {
    // Generated names go in first, so that a clash is reported at a name the user can change.
    let mut owners: HashMap<String, String> = HashMap::new();
    owners.insert("GRAPH".to_owned(), "the graph itself".to_owned());
    for pool in scope.present_units().filter(|unit| unit.written.is_pool) {
        let pool = name_of(&pool.written.ident);
        for suffix in POOL_SUFFIXES {
            let owner = format!("an item generated for pool `{pool}`");
            owners.insert(format!("{pool}_{suffix}"), owner);
        }
    }

    let items = ast::present(&scope.graph.items).filter_map(|item| declared_name(&item.value));
    let slots = slots.iter().map(|slot| (&slot.resource.ident, "a slot"));
    for (ident, noun) in items.chain(slots) {
        match owners.get(&name_of(ident)) {
            Some(owner) => errors.report(
                ident.span(),
                format!("`{ident}` is already the name of {owner}; choose another"),
            ),
            None => _ = owners.insert(name_of(ident), noun.to_owned()),
        }
    }
}

fn declared_name(item: &Item) -> Option<(&Ident, &'static str)> {
    match item {
        Item::Hook { .. } => None,
        Item::Executor(ident) => Some((ident, "an executor")),
        Item::Profile { ident, .. } => Some((ident, "a profile")),
        Item::Unit(unit) if unit.is_pool => Some((&unit.ident, "a pool")),
        Item::Unit(unit) => Some((&unit.ident, "a node")),
    }
}

fn display_names(scope: &Scope, errors: &mut Errors) {
    let mut owners: HashMap<String, &Unit> = HashMap::new();
    for unit in scope.present_units() {
        let ident = &unit.written.ident;
        let clash = (0..unit.indices.len()).find_map(|position| {
            let name = unit.display_name(position);
            let owner = owners.insert(name.clone(), unit)?.written;
            // Equal identifiers have been reported as statics.
            (name_of(&owner.ident) != name_of(ident)).then_some((name, owner))
        });
        if let Some((name, owner)) = clash {
            errors.report(
                ident.span(),
                format!(
                    "{} `{ident}` and {} `{}` would both appear as \"{name}\" in logs and status; \
                     rename one",
                    unit.written.noun(),
                    owner.noun(),
                    owner.ident
                ),
            );
        }
    }
}
