//! [`ast::Graph`] to [`model::Graph`], reporting every mistake that needs no type information.

mod assemble;
mod clauses;
mod edges;
mod limits;
mod names;
mod order;
mod pool;
mod scope;
mod slots;

use syn::Expr;

use self::scope::Scope;
pub(crate) use self::scope::display_name;
use crate::ast::{self, Item};
use crate::diagnostic::Errors;
use crate::keyword::{Hook, ItemKind, Keyword};
use crate::model;

pub(crate) fn graph(written: &ast::Graph) -> syn::Result<model::Graph> {
    let scope = Scope::new(written)?;
    let mut errors = Errors::default();

    let slots = slots::collect(&scope, &mut errors);
    names::check(&scope, &slots, &mut errors);
    for unit in scope.present_units() {
        clauses::check(unit.written, &mut errors);
        if unit.written.is_pool {
            pool::check(unit.written, written.features, &mut errors);
        }
    }
    let edges = edges::collect(&scope, &slots, &mut errors);
    let order = order::sort(&scope, &edges, &mut errors);
    let (nodes, pools) = assemble::nodes_and_pools(&scope, &slots, &edges, &mut errors);

    let graph = model::Graph {
        krate: written.krate.clone(),
        nodes,
        deps: assemble::deps_table(&scope, &edges),
        order,
        pools,
        slots: assemble::slots(&scope, &slots),
        executors: assemble::executors(&scope),
        profiles: assemble::profiles(&scope, &mut errors),
        on_event: hook(written, Hook::OnEvent, &mut errors),
        on_fatal: hook(written, Hook::OnFatal, &mut errors),
        crash_record: hook(written, Hook::CrashRecord, &mut errors),
    };
    errors.finish()?;
    // Only now are the model's indices sure to be good.
    let mut errors = Errors::default();
    limits::check(&graph, &mut errors);
    errors.finish()?;
    Ok(graph)
}

fn hook(written: &ast::Graph, wanted: Hook, errors: &mut Errors) -> Option<Expr> {
    let mut given = ast::present(&written.items).filter_map(|item| match &item.value {
        Item::Hook { hook, span, value } if *hook == wanted => Some((*span, value)),
        _ => None,
    });
    let (_, value) = given.next()?;
    for (span, _) in given {
        let word = ItemKind::Hook(wanted).word();
        errors.report(span, format!("`{word}:` is given twice; keep one"));
    }
    Some(Expr::clone(value))
}
