//! The tables that only some graphs need: slots, records, hooks and the crash record.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::clauses::gate_name;
use super::layout::{Gate, Layout, Source, number, numbers, recovers};
use super::member_slots::resource_slot;
use super::quantity;
use crate::check::display_name;

/// The statics that the clauses and [`extras`] refer to.
pub(super) fn items(layout: &Layout<'_>) -> TokenStream {
    let gates = layout
        .gates
        .iter()
        .enumerate()
        .map(|(index, it)| gate(layout, index, it));
    let crash = layout
        .graph
        .crash_record
        .as_ref()
        .map(|store| crash_plan(layout, store));
    quote!(#(#gates)* #crash)
}

/// An expression of type `Option<&'static Extras>`.
pub(super) fn extras(layout: &Layout<'_>) -> TokenStream {
    let graph = layout.graph;
    let mut fields = Vec::new();
    let watched = layout
        .rows
        .iter()
        .any(|row| row.node.clauses.settings.watchdog.is_some());
    let restarts = layout.rows.iter().any(|row| recovers(row.node));
    for (needed, field, ty, count) in [
        (
            layout.is_two_phase(),
            quote!(sides),
            quote!(Side),
            layout.rows.len(),
        ),
        (
            restarts,
            quote!(recoveries),
            quote!(Recovery),
            layout.record_count(),
        ),
        (
            watched,
            quote!(heartbeats),
            quote!(Heartbeat),
            layout.record_count(),
        ),
    ] {
        // `cargo chancery` tells them apart by name.
        let name = format_ident!("__{}", field.to_string().to_uppercase());
        fields.extend(needed.then(|| {
            quote! {#field: {
                static #name: [__chancery::#ty; #count] = [const { __chancery::#ty::new() }; #count];
                &#name
            }}
        }));
    }
    if !layout.gates.is_empty() {
        let names = (0..layout.gates.len()).map(gate_name);
        fields.push(quote!(slots: &[#(&#names),*]));
    }
    if let Some(hook) = &graph.on_event {
        fields.push(quote!(on_event: ::core::option::Option::Some(#hook)));
    }
    if graph.crash_record.is_some() {
        fields.push(quote!(crash: ::core::option::Option::Some(&__CRASH)));
    }
    if graph.crash_record.is_some() || graph.on_fatal.is_some() {
        let record = graph
            .crash_record
            .as_ref()
            .map(|_| quote!(__fault.record();));
        let hand_over = graph
            .on_fatal
            .as_ref()
            .map(|hook| quote!(__fault.hand_to(#hook);));
        fields
            .push(quote!(on_fatal: ::core::option::Option::Some(|__fault| { #record #hand_over })));
    }
    let needed = if fields.is_empty() {
        quote!(__CLOCK.is_coarse())
    } else {
        quote!(true)
    };
    quote! {{
        static __EXTRAS: __chancery::Extras =
            __chancery::Extras { clock: __CLOCK, #(#fields,)* ..__chancery::Extras::NONE };
        __chancery::Extras::if_needed(&__EXTRAS, #needed)
    }}
}

fn gate(layout: &Layout<'_>, index: usize, gate: &Gate) -> TokenStream {
    let (name, place, executor) = match gate.source {
        Source::Executor(executor) => {
            let ident = &layout.graph.executors[executor].ident;
            (
                display_name(ident),
                quote!(#ident),
                quote!(::core::option::Option::Some(&#ident)),
            )
        }
        Source::Resource { slot, member } => {
            let slot = &layout.graph.slots[slot];
            let suffix = member
                .map(|position| position.to_string())
                .unwrap_or_default();
            (
                display_name(&slot.ident) + &suffix,
                resource_slot(slot, member),
                quote!(::core::option::Option::None),
            )
        }
    };
    let empty = (!gate.owners.is_empty()).then(|| quote!(let _ = #place.take();));
    let (static_name, provided) = (gate_name(index), gate.provided);
    let (consumers, owners) = (numbers(&gate.consumers), numbers(&gate.owners));
    quote! {
        static #static_name: __chancery::SlotPlan = __chancery::SlotPlan {
            name: #name,
            plan: &__CHANCERY_PLAN,
            state: #place.state(),
            consumers: &#consumers,
            owners: &#owners,
            provided: #provided,
            empty: || { #empty },
            executor: #executor,
        };
    }
}

fn crash_plan(layout: &Layout<'_>, store: &Expr) -> TokenStream {
    let krate = &layout.graph.krate;
    let lane = |executor: Option<usize>| executor.map_or(0, |index| index + 1);
    let lanes: Vec<_> = layout
        .rows
        .iter()
        .map(|row| lane(row.node.clauses.executor))
        .collect();
    let (lanes, lane_count) = (numbers(&lanes), layout.graph.executors.len() + 1);
    let message = format!(
        "this store is too small: give it {} words (5, and one more for each `executor`)",
        4 + lane_count
    );
    let (lane_count, names) = (
        number(lane_count),
        layout.rows.iter().map(|row| &row.node.display_name),
    );
    let store = quote_spanned!(store.span()=> &#store);
    let fits = quantity::require(
        quote!(__chancery::CrashPlan::fits(#store, #lane_count)),
        store.span(),
        &message,
    );
    quote! {
        static __CRASH: __chancery::CrashPlan = {
            static __STATE: __chancery::CrashState = __chancery::CrashState::new();
            #fits
            __chancery::CrashPlan {
                plan: &__CHANCERY_PLAN,
                state: &__STATE,
                fingerprint: __chancery::CrashPlan::fingerprint(&[
                    ::core::module_path!(),
                    match ::core::option_env!("CARGO_PKG_VERSION") {
                        ::core::option::Option::Some(__version) => __version,
                        ::core::option::Option::None => "",
                    },
                    #(#names),*
                ]),
                lanes: &#lanes,
                stacks: {
                    use ::core::sync::atomic::AtomicUsize;
                    static __STACKS: [AtomicUsize; #lane_count] = [const { AtomicUsize::new(0) }; #lane_count];
                    &__STACKS
                },
                read: |__index| #krate::CrashStore::read(#store, __index),
                write: |__index, __value| #krate::CrashStore::write(#store, __index, __value),
            }
        };
    }
}
