//! Gathers the slots that `resources:` and `provides:` declare, with their consumers and providers.

use syn::{Attribute, Ident};

use super::scope::{Scope, Unit, UnitId, distinct, name_of};
use crate::ast::{self, Gated, Resource};
use crate::diagnostic::{Errors, suggestion};
use crate::model::SlotKind;
use crate::spelling::spelling;

pub(super) struct Slot<'a> {
    pub name: String,
    /// The first mention, which every other must agree with.
    pub resource: &'a Resource,
    /// Those of the first mention that has any.
    pub docs: &'a [Attribute],
    /// The unit that made the first mention.
    pub declarer: UnitId,
    pub consumers: Vec<UnitId>,
    pub provider: Option<UnitId>,
}

pub(super) fn find(slots: &[Slot], ident: &Ident) -> Option<usize> {
    let name = name_of(ident);
    slots.iter().position(|slot| slot.name == name)
}

pub(super) fn collect<'a>(scope: &Scope<'a>, errors: &mut Errors) -> Vec<Slot<'a>> {
    let mut slots: Vec<Slot> = Vec::new();
    for unit in scope.present_units() {
        for entry in ast::present(&unit.written.clauses.resources) {
            errors.recover(add_consumer(scope, &mut slots, unit, entry));
        }
    }
    // `provides:` on a pool is refused as a whole, with the other clauses.
    for unit in scope.present_units().filter(|unit| !unit.written.is_pool) {
        for entry in ast::present(&unit.written.clauses.declares) {
            errors.recover(declare(scope, &mut slots, unit, entry));
        }
        for name in distinct(&unit.written.clauses.provides, errors) {
            errors.recover(add_provider(scope, &mut slots, unit, name));
        }
    }
    if !scope.graph.features.local_resources {
        for span in slots.iter().filter_map(|slot| slot.resource.local) {
            let message = "`local` needs the `local-resources` feature of `chancery`; enable it in Cargo.toml";
            errors.report(span, message);
        }
    }
    slots
}

fn add_consumer<'a>(
    scope: &Scope,
    slots: &mut Vec<Slot<'a>>,
    unit: &Unit,
    entry: &'a Gated<Resource>,
) -> syn::Result<()> {
    let name = &entry.value.ident;
    if find(slots, name).is_some_and(|index| slots[index].consumers.contains(&unit.id)) {
        let message = format!("`{name}` is listed twice; keep one, or give each its own name");
        return Err(syn::Error::new(name.span(), message));
    }
    declare(scope, slots, unit, entry)?.consumers.push(unit.id);
    Ok(())
}

/// Adds the slot, or checks this mention against the first.
fn declare<'a, 'b>(
    scope: &Scope,
    slots: &'b mut Vec<Slot<'a>>,
    unit: &Unit,
    entry: &'a Gated<Resource>,
) -> syn::Result<&'b mut Slot<'a>> {
    let resource = &entry.value;
    let Some(index) = find(slots, &resource.ident) else {
        return Ok(slots.push_mut(Slot {
            name: name_of(&resource.ident),
            resource,
            docs: &entry.docs,
            declarer: unit.id,
            consumers: Vec::new(),
            provider: None,
        }));
    };
    let slot = &mut slots[index];
    agree(slot.resource, resource, &declarer(scope, slot).ident)?;
    same_executor_if_local(scope, slot, unit, &resource.ident)?;
    if slot.docs.is_empty() {
        slot.docs = &entry.docs;
    }
    Ok(slot)
}

/// Checks a later mention of a slot against the first, which `owner` made.
fn agree(first: &Resource, later: &Resource, owner: &Ident) -> syn::Result<()> {
    let name = &later.ident;
    let message = if first.kind != SlotKind::Shared && later.kind != SlotKind::Shared {
        format!(
            "slot `{name}` already belongs to `{owner}`; choose another name, \
             or mark both `shared` if the value is `Copy`"
        )
    } else if first.kind != later.kind {
        format!("slot `{name}` is also used by `{owner}`, but only one says `shared`; mark both")
    } else if first.local.is_some() != later.local.is_some() {
        format!("slot `{name}` is also used by `{owner}`, but only one says `local`; mark both")
    } else if spelling(&first.ty) != spelling(&later.ty) {
        let message = format!(
            "`{owner}` gives shared slot `{name}` a different type; spell it the same in both"
        );
        return Err(syn::Error::new_spanned(&later.ty, message));
    } else {
        return Ok(());
    };
    Err(syn::Error::new(name.span(), message))
}

fn add_provider(scope: &Scope, slots: &mut [Slot], unit: &Unit, name: &Ident) -> syn::Result<()> {
    let fail = |message: String| Err(syn::Error::new(name.span(), message));
    let Some(index) = find(slots, name) else {
        return fail(unconsumed(scope, slots, name));
    };
    let slot = &mut slots[index];
    if let Some(provider) = slot.provider {
        let provider = &scope.units[provider].written.ident;
        return fail(format!(
            "`{provider}` already provides `{name}`; keep one provider"
        ));
    }
    if slot.consumers.contains(&unit.id) {
        return fail(format!(
            "`{}` would wait for `{name}` before it could provide it; \
             remove the slot from its `resources:` or its `provides:`",
            unit.written.ident
        ));
    }
    slot.provider = Some(unit.id);
    same_executor_if_local(scope, slot, unit, name)
}

fn unconsumed(scope: &Scope, slots: &[Slot], name: &Ident) -> String {
    let wanted = name_of(name);
    let mut mentions = (scope.units.iter()).flat_map(|unit| &unit.written.clauses.resources);
    if mentions.any(|entry| name_of(&entry.value.ident) == wanted) {
        return format!(
            "every consumer of `{name}` is absent by `cfg`, so there is no such slot; \
             give this entry the same `#[cfg]`"
        );
    }
    let fallback = format!(
        "add `{name}: Type` to a consumer's `resources:`, or write `{name}: shared Type` here"
    );
    let help = suggestion(&wanted, slots.iter().map(|slot| &slot.name), &fallback);
    format!("no node has `{name}` among its `resources:`; {help}")
}

/// A `local` value need not be `Send`, so everything that touches it must share one executor.
fn same_executor_if_local(scope: &Scope, slot: &Slot, user: &Unit, at: &Ident) -> syn::Result<()> {
    let executor_of = |unit: &ast::Unit| match &unit.clauses.executor {
        Some(executor) => format!("`{}`", name_of(executor)),
        None => "the default executor".to_owned(),
    };
    let first = declarer(scope, slot);
    let (here, there) = (executor_of(user.written), executor_of(first));
    if slot.resource.local.is_none() || here == there {
        return Ok(());
    }
    let message = format!(
        "`local` slot `{at}` cannot cross executors, but `{}` runs on {here} and `{}` on {there}; \
         put both on one, or remove `local` if the value is `Send`",
        user.written.ident, first.ident
    );
    Err(syn::Error::new(at.span(), message))
}

fn declarer<'a>(scope: &Scope<'a>, slot: &Slot) -> &'a ast::Unit {
    scope.units[slot.declarer].written
}
