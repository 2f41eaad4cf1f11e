//! The graph's plan: the tables that the runtime works from.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::clauses::{self, pool_state_name};
use super::layout::{Layout, Row, number, numbers, place};
use super::{extras, metadata, quantity, spawn, traits};

pub(super) fn plan(layout: &Layout<'_>) -> TokenStream {
    let krate = &layout.graph.krate;
    let count = number(layout.rows.len());
    let durations = layout
        .rows
        .iter()
        .flat_map(|row| clauses::durations(&row.node.clauses.settings));
    let durations = distinct(durations.map(quantity::ticks)).0;
    let (settings, chosen) = distinct(layout.rows.iter().map(|row| clauses::clauses(layout, row)));
    let names = (0..settings.len()).map(clauses_name);
    let specs = layout
        .rows
        .iter()
        .zip(chosen)
        .map(|(row, clauses)| spec(layout, row, clauses));
    let places = layout.rows.iter().map(|row| place(row.node));
    let pool_states = (0..layout.graph.pools.len()).map(pool_state_name);
    let shells = layout.rows.iter().map(|row| spawn::shell(layout, row));
    let other_durations = quantity::refuse_other_durations();
    let arity_helpers = super::arity::helpers();
    let exit_type_helpers = spawn::exit_type_helpers();
    let (graph_traits, items, extras) = (
        traits::of_graph(layout),
        extras::items(layout),
        extras::extras(layout),
    );
    let node_traits = traits::table(layout);
    let metadata = metadata::describe(layout);
    let read_crash_record = layout
        .graph
        .crash_record
        .as_ref()
        .map(|_| quote!(__CRASH.boot();));
    quote! {
        static __CHANCERY_HANDLES: [#krate::TaskHandle; #count] = [const { #krate::TaskHandle::new() }; #count];

        static __CHANCERY_PLAN: #krate::__private::Plan = __CHANCERY_PARTS.0;

        // The plan and the nodes copy their parts out of this, so it is not in the firmware itself.
        // A worker that returns `!` makes the rest of its shell unreachable.
        #[allow(unreachable_code, unused_parens, unused_braces, clippy::all, clippy::pedantic)]
        static __CHANCERY_PARTS: (#krate::__private::Plan, [#krate::__private::Spec; #count]) = {
            use #krate::__private as __chancery;

            const __CLOCK: __chancery::Clock = __chancery::Clock::covering(&[#(#durations),*]);
            const __NODE_TRAITS: [u32; #count] = #node_traits;
            const __GRAPH_TRAITS: u32 = #graph_traits;
            static __SHARED: __chancery::Shared = __chancery::Shared::new();
            #(static #pool_states: __chancery::PoolState = __chancery::PoolState::new();)*
            #(static #names: __chancery::Clauses = #settings;)*
            #items
            #other_durations
            #arity_helpers
            #exit_type_helpers
            #(#shells)*
            #metadata

            #[__chancery::embassy_executor::task(embassy_executor = __chancery::embassy_executor)]
            fn __reconciler(
                __spawner: __chancery::embassy_executor::Spawner,
            ) -> impl ::core::future::Future<Output = ()> {
                __chancery::Reconciler::<__GRAPH_TRAITS, _>::new(|| &__CHANCERY_PLAN, __spawner)
            }

            let __plan = __chancery::Plan {
                nodes: &[#(&#places),*],
                handles: &__CHANCERY_HANDLES,
                shared: &__SHARED,
                spawn_reconciler: |__spawner| {
                    #read_crash_record
                    __chancery::spawn(__reconciler(__spawner).inspect(__chancery::name_own_task), __spawner)
                },
                sweep: __chancery::Plan::sweep::<__GRAPH_TRAITS>,
                extras: #extras,
            };
            (__plan, [#(#specs),*])
        };
    }
}

fn clauses_name(index: usize) -> Ident {
    format_ident!("__CLAUSES_{index}")
}

/// The different expressions, and which of them each one given is.
fn distinct(expressions: impl Iterator<Item = TokenStream>) -> (Vec<TokenStream>, Vec<usize>) {
    let mut texts: Vec<String> = Vec::new();
    let mut different = Vec::new();
    let choose = |expression: TokenStream| {
        let text = expression.to_string();
        texts
            .iter()
            .position(|known| *known == text)
            .unwrap_or_else(|| {
                texts.push(text);
                different.push(expression);
                texts.len() - 1
            })
    };
    let chosen = expressions.map(choose).collect();
    (different, chosen)
}

fn spec(layout: &Layout<'_>, row: &Row<'_>, clauses: usize) -> TokenStream {
    let edges = numbers(row.dependencies.iter().chain(&row.dependents));
    let (id, dependency_count) = (number(row.id), number(row.dependencies.len()));
    let (clauses, record) = (clauses_name(clauses), number(row.record.unwrap_or(0)));
    let spawn = spawn::spawn(layout, row);
    quote! {
        __chancery::Spec {
            edges: &#edges,
            clauses: &#clauses,
            spawn: #spawn,
            traits: __NODE_TRAITS[#id] as u16,
            dependency_count: #dependency_count,
            record: #record,
        }
    }
}
