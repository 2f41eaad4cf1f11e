//! Attributes, and the bracketed lists whose entries may carry them.

use syn::parse::ParseStream;
use syn::{Attribute, Ident, Token, bracketed, token};

use crate::ast::{Gate, Gated};

/// Parses `#[cfg]` attributes and doc comments, then the value that they apply to.
pub(super) fn gated<T>(
    input: ParseStream,
    value: impl FnOnce(ParseStream) -> syn::Result<T>,
) -> syn::Result<Gated<T>> {
    let (mut cfgs, mut docs) = (Vec::new(), Vec::new());
    for attribute in Attribute::parse_outer(input)? {
        if attribute.path().is_ident("cfg") {
            attribute.meta.require_list()?;
            cfgs.push(attribute);
        } else if attribute.path().is_ident("doc") {
            docs.push(attribute);
        } else {
            let message = "only `#[cfg(..)]` and doc comments can be used here; \
                           put other attributes on the module that holds the graph";
            return Err(syn::Error::new_spanned(attribute, message));
        }
    }
    Ok(Gated {
        gate: Gate {
            cfgs,
            present: true,
        },
        docs,
        value: value(input)?,
    })
}

/// Parses `[entry, entry, ..]`. The example is shown if the brackets are missing.
pub(super) fn list<T>(
    input: ParseStream,
    example: &str,
    entry: impl Fn(ParseStream) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    if !input.peek(token::Bracket) {
        return Err(input.error(format!("expected a list in brackets, such as `{example}`")));
    }
    let content;
    bracketed!(content in input);
    let mut entries = Vec::new();
    while !content.is_empty() {
        entries.push(entry(&content)?);
        if !content.is_empty() {
            content.parse::<Token![,]>()?;
        }
    }
    Ok(entries)
}

/// Parses `[A, #[cfg(..)] B]`.
pub(super) fn names(input: ParseStream) -> syn::Result<Vec<Gated<Ident>>> {
    list(input, "[A, B]", |entry| gated(entry, |name| name.parse()))
}
