//! The entries of `resources:`, each `NAME: marker.. Type`, and of `provides:`.

use proc_macro2::Span;
use syn::parse::ParseStream;
use syn::{Ident, Token};

use super::gated::{gated, list};
use crate::ast::{Clauses, Gated, Resource};
use crate::keyword::{Keyword, Marker};
use crate::model::SlotKind;

/// An entry is a slot's name, or a `shared` slot written as in `resources:`.
pub(super) fn provides(input: ParseStream, clauses: &mut Clauses) -> syn::Result<()> {
    let entry = |input: ParseStream| {
        if !input.peek2(Token![:]) {
            return Ok((input.parse::<Ident>()?, None));
        }
        let declared = resource(input)?;
        if declared.kind != SlotKind::Shared {
            let message =
                "only a `shared` slot is given a type here; add `shared`, or write its name alone";
            return Err(syn::Error::new(declared.ident.span(), message));
        }
        Ok((declared.ident.clone(), Some(declared)))
    };
    for Gated { gate, docs, value } in list(input, "[A, B]", |input| gated(input, entry))? {
        let (name, declared) = value;
        clauses.declares.extend(declared.map(|value| Gated {
            gate: gate.clone(),
            docs: docs.clone(),
            value,
        }));
        clauses.provides.push(Gated {
            gate,
            docs,
            value: name,
        });
    }
    Ok(())
}

pub(super) fn resource(input: ParseStream) -> syn::Result<Resource> {
    let ident: Ident = input.parse()?;
    let missing_type = || {
        let message = format!("this resource has no type; write `{ident}: Type`, markers first");
        syn::Error::new(ident.span(), message)
    };
    input.parse::<Token![:]>().map_err(|_| missing_type())?;

    let mut kind = SlotKind::Lent;
    let mut local: Option<Span> = None;
    while at_marker(input) {
        let (marker, span) = Marker::parse(input)?;
        match (marker, kind) {
            (Marker::Local, _) if local.is_none() => local = Some(span),
            (Marker::Shared, SlotKind::Lent) => kind = SlotKind::Shared,
            (Marker::Consume, SlotKind::Lent) => kind = SlotKind::Consume,
            (Marker::Shared, SlotKind::Consume) | (Marker::Consume, SlotKind::Shared) => {
                let message = "`shared` and `consume` exclude each other; keep `shared` to copy \
                               the value to each consumer, or `consume` to move it into one";
                return Err(syn::Error::new(span, message));
            }
            _ => {
                let message = format!("`{}` is given twice; keep one", marker.word());
                return Err(syn::Error::new(span, message));
            }
        }
    }

    if input.is_empty() || input.peek(Token![,]) {
        return Err(missing_type());
    }
    let ty = input.parse()?;
    Ok(Resource {
        ident,
        kind,
        local,
        ty,
    })
}

/// Markers are not reserved words: `shared::Bus` and `local!()` are types.
fn at_marker(input: ParseStream) -> bool {
    let ahead = input.fork();
    let Ok(word) = ahead.parse::<Ident>() else {
        return false;
    };
    if Marker::from_word(&word.to_string()).is_some() {
        return !ahead.peek(Token![::]) && !ahead.peek(Token![!]);
    }
    // No type goes on like this, so the word is a misspelt marker, unless a comma is missing
    // before the next `NAME:`.
    let next_entry = ahead.peek2(Token![:]) && !ahead.peek2(Token![::]);
    ahead.peek(Token![&]) || (ahead.peek(Ident) && !next_entry)
}
