//! What a pool must have, and its bounds as far as they are literals.

use proc_macro2::Span;

use crate::ast::{Features, Unit};
use crate::diagnostic::Errors;
use crate::model::{MAX_POOL_BOUND, Number};

pub(super) fn check(pool: &Unit, features: Features, errors: &mut Errors) {
    let (ident, clauses) = (&pool.ident, &pool.clauses);
    if !features.pool {
        let message = "pools need the `pool` feature of `chancery`; enable it in Cargo.toml";
        errors.report(ident.span(), message);
    }

    let all_members = format!("`max: {}`", pool.modes.len());
    let fixed = pool.is_fixed_pool();
    let required = [
        (clauses.body.is_some(), "`task: worker`"),
        (
            fixed || clauses.policy.is_some(),
            "`policy: DeferredShrink::new(cooldown)`",
        ),
        (fixed || clauses.min.is_some(), "`min: 1`"),
        (fixed || clauses.max.is_some(), &all_members),
    ];
    let missing: Vec<&str> = required
        .into_iter()
        .filter_map(|(given, example)| (!given).then_some(example))
        .collect();
    if !missing.is_empty() {
        let message = format!(
            "pool `{ident}` is incomplete; add, for example, {}",
            missing.join(", ")
        );
        errors.report(ident.span(), message);
    }

    errors.recover(bounds(pool));
}

fn bounds(pool: &Unit) -> syn::Result<()> {
    let members = pool.modes.len();
    let [min, max] = pool.bounds().map(|bound| literal(&bound));
    let fail = |span: Span, message: String| Err(syn::Error::new(span, message));

    for (word, bound) in [("max", max), ("min", min)] {
        let Some((value, span)) = bound else { continue };
        if value as usize > members {
            let message = format!(
                "`{word}: {value}` exceeds the number of members, {members}; \
                 lower it, or list more modes"
            );
            return fail(span, message);
        }
        if value > MAX_POOL_BOUND {
            return fail(
                span,
                format!("a pool runs at most {MAX_POOL_BOUND} members; lower `{word}:`"),
            );
        }
    }
    match (min, max) {
        (_, Some((0, span))) => fail(
            span,
            "`max: 0` lets no member run; use 1 or more".to_owned(),
        ),
        (Some((min, span)), Some((max, _))) if min > max => fail(
            span,
            format!("`min: {min}` exceeds `max: {max}`; lower it, or raise `max:`"),
        ),
        _ => Ok(()),
    }
}

fn literal(bound: &Option<Number>) -> Option<(u32, Span)> {
    match bound {
        Some(Number::Literal { value, span }) => Some((*value, *span)),
        Some(Number::Const(_)) | None => None,
    }
}
