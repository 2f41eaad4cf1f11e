//! Tokens to [`ast::Graph`]. Reports whatever is wrong within a single item's syntax.

mod body;
mod clause;
mod gated;
mod item;
mod policy;
mod quantity;
mod resource;

use proc_macro2::{Punct, Spacing, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, LitStr, bracketed};

use crate::ast::{self, Features};
use crate::diagnostic::Errors;

/// Parses `[runtime path] ["feature" ..]` followed by the user's items.
pub(crate) fn graph(input: TokenStream) -> syn::Result<ast::Graph> {
    let (krate, features, items) = preamble.parse2(input)?;
    let mut errors = Errors::default();
    let items = split_items(items)
        .into_iter()
        .filter_map(|tokens| errors.recover(item::item.parse2(tokens)))
        .collect();
    errors.finish()?;
    Ok(ast::Graph {
        krate,
        features,
        items,
    })
}

fn preamble(input: ParseStream) -> syn::Result<(TokenStream, Features, TokenStream)> {
    let (krate, list);
    bracketed!(krate in input);
    bracketed!(list in input);
    let mut enabled: Vec<String> = Vec::new();
    while !list.is_empty() {
        enabled.push(list.parse::<LitStr>()?.value());
    }
    let features = Features {
        pool: enabled.iter().any(|name| name == "pool"),
        local_resources: enabled.iter().any(|name| name == "local-resources"),
    };
    Ok((krate.parse()?, features, input.parse()?))
}

/// Cuts after each `;`, so that a mistake in one item does not hide those in the next.
///
/// The last item gets a `;` if it has none, which gives "something is missing here" a token to
/// point at.
fn split_items(tokens: TokenStream) -> Vec<TokenStream> {
    let mut items: Vec<TokenStream> = Vec::new();
    let mut current: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let ends_item = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ';');
        current.push(token);
        if ends_item {
            items.push(current.drain(..).collect());
        }
    }
    if let Some(last) = current.last() {
        let mut semicolon = Punct::new(';', Spacing::Alone);
        semicolon.set_span(last.span());
        current.push(semicolon.into());
        items.push(current.into_iter().collect());
    }
    items
}

/// Looks through the invisible groups that `macro_rules!` puts around an `$expr` or `$path`.
fn ungrouped(mut expr: Expr) -> Expr {
    while let Expr::Group(group) = expr {
        expr = *group.expr;
    }
    expr
}
