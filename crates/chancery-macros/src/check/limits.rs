//! What the runtime cannot hold or do, though the language could say it.

use proc_macro2::Ident;

use crate::diagnostic::Errors;
use crate::model::{Body, Graph, Node};

/// A fault names a node's slot by its position, in a few bits.
const MAX_SLOTS_A_NODE: usize = 64;

/// Profiles and executors are numbered in a byte, with a few values to spare.
const MAX_ITEMS: usize = 250;

pub(super) fn check(graph: &Graph, errors: &mut Errors) {
    let first_of_pool = |node: &&Node| node.member.is_none_or(|member| member.position == 0);
    for node in graph.nodes.iter().flatten().filter(first_of_pool) {
        let clauses = &node.clauses;
        if clauses.resources.len().max(clauses.provides.len()) > MAX_SLOTS_A_NODE {
            errors.report(
                node.ident.span(),
                format!(
                    "a node has at most {MAX_SLOTS_A_NODE} resources and provides at most \
                     {MAX_SLOTS_A_NODE} slots; gather some in a struct"
                ),
            );
        }
        let provides_local = clauses.provides.iter().any(|&slot| graph.slots[slot].local);
        if provides_local && clauses.executor.is_some() && !matches!(clauses.body, Body::Worker(_))
        {
            errors.report(
                node.ident.span(),
                "only a `task:` worker can provide a `local` slot on another executor, because \
                 the slot must be emptied there; use `task:` instead of `spawn:`",
            );
        }
    }
    too_many(
        graph.profiles.iter().map(|profile| &profile.ident),
        "profiles",
        errors,
    );
    too_many(
        graph.executors.iter().map(|executor| &executor.ident),
        "executors",
        errors,
    );
}

fn too_many<'a>(mut names: impl Iterator<Item = &'a Ident>, kind: &str, errors: &mut Errors) {
    if let Some(name) = names.nth(MAX_ITEMS) {
        errors.report(
            name.span(),
            format!("a graph has at most {MAX_ITEMS} {kind}; remove some"),
        );
    }
}
