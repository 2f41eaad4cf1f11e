//! Durations, ranges of them, and counts. Each is a literal, checked here, or a const expression.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Expr, ExprLit, ExprRange, ExprUnary, Lit, LitInt, UnOp};

use super::ungrouped;
use crate::keyword::{Keyword, TimeUnit};
use crate::model::{Backoff, Duration, MAX_MILLIS, Number};

const EXPECTED_DURATION: &str =
    "expected a duration: a whole number of milliseconds, or one with a unit, such as `1500ms`";
const EXPECTED_NUMBER: &str = "expected a whole number with no sign or unit";

pub(super) fn duration(input: ParseStream) -> syn::Result<Duration> {
    duration_from(input.parse()?)
}

pub(super) fn backoff(input: ParseStream) -> syn::Result<Backoff> {
    match ungrouped(input.parse()?) {
        Expr::Range(ExprRange {
            start: Some(first),
            end: Some(longest),
            ..
        }) => Ok(Backoff {
            first: duration_from(*first)?,
            longest: duration_from(*longest)?,
        }),
        other => Err(syn::Error::new_spanned(
            other,
            "expected the first and the longest delay, such as `100ms..30s`",
        )),
    }
}

pub(super) fn number(input: ParseStream) -> syn::Result<Number> {
    let expr: Expr = input.parse()?;
    let Some(literal) = integer_literal(&expr, EXPECTED_NUMBER)? else {
        return Ok(Number::Const(Box::new(expr)));
    };
    let span = literal.span();
    if !has_no_unit(&literal) {
        return Err(syn::Error::new(span, EXPECTED_NUMBER));
    }
    match literal.base10_parse() {
        Ok(value) => Ok(Number::Literal { value, span }),
        Err(_) => Err(syn::Error::new(span, "this number does not fit in 32 bits")),
    }
}

fn duration_from(expr: Expr) -> syn::Result<Duration> {
    let Some(literal) = integer_literal(&expr, EXPECTED_DURATION)? else {
        refuse_units_within(expr.to_token_stream())?;
        return Ok(Duration::Const(Box::new(expr)));
    };
    let span = literal.span();
    let unit = if has_no_unit(&literal) {
        TimeUnit { millis: 1 }
    } else {
        TimeUnit::from_word(literal.suffix())
            .ok_or_else(|| TimeUnit::unknown(literal.suffix(), span))?
    };
    let millis = (literal.base10_parse::<u64>().ok())
        .and_then(|count| count.checked_mul(unit.millis))
        .and_then(|millis| u32::try_from(millis).ok());
    match millis {
        Some(millis @ ..=MAX_MILLIS) => Ok(Duration::Literal { millis, span }),
        _ => Err(syn::Error::new(
            span,
            "this duration is too long; the limit is 24 days (`576h`)",
        )),
    }
}

/// `None` for an expression that only rustc can judge; an error for one that cannot be right.
fn integer_literal(expr: &Expr, expected: &str) -> syn::Result<Option<LitInt>> {
    match ungrouped(expr.clone()) {
        Expr::Lit(ExprLit {
            lit: Lit::Int(literal),
            ..
        }) if !literal.base10_digits().starts_with('-') => Ok(Some(literal)),
        Expr::Lit(_)
        | Expr::Range(_)
        | Expr::Unary(ExprUnary {
            op: UnOp::Neg(_), ..
        }) => Err(syn::Error::new_spanned(expr, expected)),
        _ => Ok(None),
    }
}

fn has_no_unit(literal: &LitInt) -> bool {
    match literal.suffix().strip_prefix(['u', 'i']) {
        Some(width) => matches!(width, "8" | "16" | "32" | "64" | "128" | "size"),
        None => literal.suffix().is_empty(),
    }
}

/// Rustc would call the `s` of `2 * 5s` an invalid suffix, though the graph accepts it elsewhere.
fn refuse_units_within(tokens: TokenStream) -> syn::Result<()> {
    tokens.into_iter().try_for_each(|token| match token {
        TokenTree::Group(group) => refuse_units_within(group.stream()),
        TokenTree::Literal(literal) => match Lit::new(literal) {
            Lit::Int(integer) if TimeUnit::from_word(integer.suffix()).is_some() => {
                Err(syn::Error::new(
                    integer.span(),
                    "a unit cannot be used inside an expression; write milliseconds here",
                ))
            }
            _ => Ok(()),
        },
        TokenTree::Ident(_) | TokenTree::Punct(_) => Ok(()),
    })
}
