//! The value of `policy:`. The pool is a `static`, so the policy's type has to be spelled out.

use syn::parse::ParseStream;
use syn::{Expr, Path, Token, Type, TypePath};

use super::ungrouped;
use crate::model::Policy;

pub(super) fn policy(input: ParseStream) -> syn::Result<Policy> {
    let ahead = input.fork();
    if ahead.parse::<Type>().is_ok() && ahead.peek(Token![=]) {
        let ty = input.parse()?;
        input.parse::<Token![=]>()?;
        let value = input.parse()?;
        return Ok(Policy { ty, value });
    }
    let value = ungrouped(input.parse()?);
    match constructed_type(&value) {
        Some(ty) => Ok(Policy { ty, value }),
        None => Err(syn::Error::new_spanned(
            value,
            "cannot tell the type of this policy; write `Type::new(..)` or `Type = expression`",
        )),
    }
}

/// The `Type` of `Type::constructor(..)`.
fn constructed_type(value: &Expr) -> Option<Type> {
    let Expr::Call(call) = value else { return None };
    let Expr::Path(function) = ungrouped((*call.func).clone()) else {
        return None;
    };
    if let Some(qualified) = function.qself {
        return Some(*qualified.ty);
    }
    let mut path: Path = function.path;
    let constructor = path.segments.pop()?.into_value().ident;
    path.segments.pop_punct();
    // In `policies::eager()`, what precedes the function is a module.
    let owner = path.segments.last()?.ident.to_string();
    let owner_is_type = constructor == "new" || owner.starts_with(char::is_uppercase);
    owner_is_type.then_some(Type::Path(TypePath { qself: None, path }))
}
