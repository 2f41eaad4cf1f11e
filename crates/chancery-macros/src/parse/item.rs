//! The items of a graph: `node`, `pool`, `executor`, `profile` and the hooks.

use syn::parse::ParseStream;
use syn::{Ident, LitInt, Token, token};

use super::clause::clauses;
use super::gated::{gated, list, names};
use crate::ast::{Gated, Item, Unit};
use crate::keyword::{ItemKind, Keyword};
use crate::model::{MAX_NODES, Mode};

/// Parses one item and its `;`.
pub(super) fn item(input: ParseStream) -> syn::Result<Gated<Item>> {
    let item = gated(input, bare_item)?;
    input.parse::<Token![;]>()?;
    Ok(item)
}

fn bare_item(input: ParseStream) -> syn::Result<Item> {
    if input.peek(Token![pub]) {
        return Err(input.error("every item of a graph is public already; remove `pub`"));
    }
    let (kind, span) = ItemKind::parse(input)?;
    match kind {
        ItemKind::Node => unit(input, false),
        ItemKind::Pool => unit(input, true),
        ItemKind::Executor => Ok(Item::Executor(input.parse()?)),
        ItemKind::Profile => Ok(Item::Profile {
            ident: name_and_equals(input)?,
            entries: names(input)?,
        }),
        ItemKind::Hook(hook) => {
            input.parse::<Token![:]>()?;
            let value = input.parse()?;
            Ok(Item::Hook { hook, span, value })
        }
    }
}

fn name_and_equals(input: ParseStream) -> syn::Result<Ident> {
    let ident = input.parse()?;
    input.parse::<Token![=]>()?;
    Ok(ident)
}

fn unit(input: ParseStream, is_pool: bool) -> syn::Result<Item> {
    let ident = name_and_equals(input)?;
    let modes = if is_pool {
        member_modes(input)?
    } else if input.peek(token::Bracket) {
        return Err(input.error("a node has one mode; for several members, declare a `pool`"));
    } else {
        vec![mode(input)?]
    };
    Ok(Item::Unit(Box::new(Unit {
        ident,
        is_pool,
        modes,
        clauses: clauses(input)?,
    })))
}

fn member_modes(input: ParseStream) -> syn::Result<Vec<Mode>> {
    const EXAMPLE: &str = "[Terminate, OnDemand]";
    let brackets = input.span();
    let modes: Vec<Mode> = list(input, EXAMPLE, repeated_mode)?.concat();
    if modes.is_empty() {
        let message = format!("this pool has no members; give a mode for each, as in `{EXAMPLE}`");
        return Err(syn::Error::new(brackets, message));
    }
    Ok(modes)
}

/// `Mode`, or `Mode; 3` as in an array.
fn repeated_mode(input: ParseStream) -> syn::Result<Vec<Mode>> {
    let mode = mode(input)?;
    if input.parse::<Option<Token![;]>>()?.is_none() {
        return Ok(vec![mode]);
    }
    let span = input.span();
    let count = input.parse::<LitInt>().and_then(|it| it.base10_parse());
    match count {
        Ok(count @ 1..=MAX_NODES) => Ok(vec![mode; count]),
        _ => {
            let message =
                format!("expected the number of members, as a literal from 1 to {MAX_NODES}");
            Err(syn::Error::new(span, message))
        }
    }
}

fn mode(input: ParseStream) -> syn::Result<Mode> {
    Mode::parse(input).map(|(mode, _)| mode)
}
