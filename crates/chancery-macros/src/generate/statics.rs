//! The statics and constants that users name.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Type};

use super::layout::{Layout, Row, can_be_leased, number, numbers, place};
use super::quantity;
use crate::check::display_name;
use crate::model::{Mode, Policy, Pool, Profile, Slot, Target};

pub(super) fn all(layout: &Layout<'_>) -> TokenStream {
    let graph = layout.graph;
    let krate = &graph.krate;
    let nodes = layout
        .rows
        .iter()
        .filter(|row| row.node.member.is_none())
        .map(|row| {
            let (docs, value) = (&row.node.clauses.docs, node(layout, row));
            item(
                docs,
                "A supervised task.",
                &row.node.ident,
                quote!(#krate::TaskNode),
                value,
            )
        });
    let pools = (0..graph.pools.len()).map(|index| pool(layout, index));
    let executors = graph.executors.iter().map(|executor| {
        let ty = quote!(#krate::SpawnerSlot);
        item(
            &executor.docs,
            "An executor's slot.",
            &executor.ident,
            ty.clone(),
            quote!(#ty::new()),
        )
    });
    let slots = graph.slots.iter().map(|declared| slot(krate, declared));
    let local = graph
        .slots
        .iter()
        .any(|slot| slot.local)
        .then(|| local_slot_type(krate));
    let profiles = graph
        .profiles
        .iter()
        .enumerate()
        .map(|(index, it)| profile(layout, index, it));
    let whole = whole_graph(layout);
    quote! { #(#nodes)* #(#pools)* #(#executors)* #(#slots)* #local #(#profiles)* #whole }
}

fn item(
    docs: &[Attribute],
    fallback: &str,
    name: &Ident,
    ty: TokenStream,
    value: TokenStream,
) -> TokenStream {
    let fallback = docs.is_empty().then(|| quote!(#[doc = #fallback]));
    quote! {
        #(#docs)* #fallback
        #[allow(dead_code, private_interfaces, unreachable_pub)]
        pub static #name: #ty = #value;
    }
}

fn node(layout: &Layout<'_>, row: &Row<'_>) -> TokenStream {
    let krate = &layout.graph.krate;
    let (name, id) = (&row.node.display_name, number(row.id));
    let mode = match row.node.mode {
        Mode::Terminate => quote!(Terminate),
        Mode::Pause => quote!(Pause),
        Mode::OnDemand => quote!(OnDemand),
    };
    quote! {
        #krate::TaskNode::new(
            #name,
            #krate::Mode::#mode,
            (#id, __CHANCERY_PARTS.1[#id]),
            &__CHANCERY_HANDLES[#id],
            &__CHANCERY_PLAN,
        )
    }
}

/// One of the names that a pool emits besides its own.
pub(super) fn pool_item(pool: &Pool, suffix: &str) -> Ident {
    format_ident!("{}_{suffix}", pool.ident, span = pool.ident.span())
}

fn pool(layout: &Layout<'_>, index: usize) -> TokenStream {
    let krate = &layout.graph.krate;
    let pool = &layout.graph.pools[index];
    let rows: Vec<_> = layout
        .ids_of(&[Target::Pool(index)])
        .iter()
        .map(|&id| &layout.rows[id])
        .collect();
    let count = number(rows.len());
    let [min, max, members, elastic] =
        ["MIN", "MAX", "MEMBERS", "POOL"].map(|it| pool_item(pool, it));
    let values = rows.iter().map(|row| node(layout, row));
    let array_type = quote!([#krate::TaskNode; #count]);
    let array = item(
        &pool.clauses.docs,
        "A pool's members.",
        &pool.ident,
        array_type,
        quote!([#(#values),*]),
    );
    let places = rows.iter().map(|row| place(row.node));
    let (policy_type, policy) = match &pool.policy {
        Some(Policy { ty, value }) => (quote!(#ty), quote!(#value)),
        None => (quote!(#krate::FixedSize), quote!(#krate::FixedSize)),
    };
    let elastic = item(
        &[],
        "A pool, with its bounds and its policy.",
        &elastic,
        quote!(#krate::ElasticPool<#policy_type>),
        quote! {
            #krate::ElasticPool { nodes: &[#(&#places),*], min: #min as u8, max: #max as u8, policy: #policy }
        },
    );
    let min_value = quantity::bounded(
        &pool.min,
        0,
        quote!(#max),
        "`min:` must be from 0 to `max:`",
    );
    let most = number(rows.len().min(u8::MAX.into()));
    let max_value = quantity::bounded(
        &pool.max,
        1,
        quote!(#most),
        "`max:` must be from 1 to the number of members, and at most 255",
    );
    quote! {
        #array #elastic
        /// How many members the pool keeps up.
        #[allow(dead_code, unreachable_pub)]
        pub const #min: usize = #min_value;
        /// The most members that the pool grows to.
        #[allow(dead_code, unreachable_pub)]
        pub const #max: usize = #max_value;
        /// How many members the pool declares.
        #[allow(dead_code, unreachable_pub)]
        pub const #members: usize = #count;
    }
}

fn slot(krate: &TokenStream, slot: &Slot) -> TokenStream {
    let value_type = &slot.ty;
    let empty = quote!(#krate::ResourceSlot::new());
    let (ty, value) = match slot.local {
        true => (
            quote!(__ChanceryLocal<#value_type>),
            quote!(__ChanceryLocal(#empty)),
        ),
        // Spanned, so that a type that is not `Send` is what the error points at.
        false => {
            let span = value_type.span().resolved_at(Span::call_site());
            let krate = krate.clone().into_iter().map(|mut token| {
                token.set_span(token.span().located_at(span));
                token
            });
            (
                quote_spanned!(span=> #(#krate)*::ResourceSlot<#value_type>),
                empty,
            )
        }
    };
    let (ty, value) = match slot.per_member.map(number) {
        Some(count) => (
            quote!(__ChanceryMemberSlots<#ty, #count>),
            quote!(__ChanceryMemberSlots { slots: [const { #value }; #count] }),
        ),
        None => (ty, value),
    };
    let advice = (!slot.local).then(|| advise_local(value_type));
    let item = item(&slot.docs, "A resource's slot.", &slot.ident, ty, value);
    quote!(#advice #item)
}

/// rustc's own error for a value that is not `Send` does not say what to do about it.
///
/// The bound is in an item's type, as rustc checks those in order and before any body: this error
/// then comes before the static's own.
fn advise_local(value_type: &Type) -> TokenStream {
    let span = value_type.span().resolved_at(Span::call_site());
    let check = quote_spanned! {span=>
        const _: ::core::option::Option<__Checked<#value_type>> = ::core::option::Option::None;
    };
    quote! {
        const _: () = {
            #[diagnostic::on_unimplemented(
                message = "a resource that is not `Send` must be `local`",
                label = "write `local` before this type, and enable the `local-resources` feature"
            )]
            trait __Resource {}
            #[diagnostic::do_not_recommend]
            impl<T: ::core::marker::Send> __Resource for T {}
            #[allow(dead_code)]
            struct __Checked<T: __Resource>(T);
            #check
        };
    }
}

fn local_slot_type(krate: &TokenStream) -> TokenStream {
    quote! {
        /// A slot for a value that is not `Send`. Use it only on its consumers' executor.
        #[allow(unreachable_pub)]
        pub struct __ChanceryLocal<T>(#krate::ResourceSlot<T>);

        // SAFETY: the graph touches the value only on the one executor that its consumers and its
        // provider share. By enabling `local-resources`, the application promises the same.
        unsafe impl<T> ::core::marker::Sync for __ChanceryLocal<T> {}

        impl<T> ::core::ops::Deref for __ChanceryLocal<T> {
            type Target = #krate::ResourceSlot<T>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl<T> #krate::ResourceGate for __ChanceryLocal<T> {
            fn is_filled(&self) -> bool {
                #krate::ResourceGate::is_filled(&self.0)
            }
        }
    }
}

fn profile(layout: &Layout<'_>, index: usize, profile: &Profile) -> TokenStream {
    let krate = &layout.graph.krate;
    let named = layout.ids_of(&profile.entries);
    // An `OnDemand` dependency runs only while its dependent can.
    let mut wanted = layout.with_dependencies(&named);
    wanted.retain(|id| named.contains(id) || !can_be_leased(layout.rows[*id].node));
    let (name, index, ids) = (
        display_name(&profile.ident),
        number(index),
        numbers(&wanted),
    );
    let value = quote!(#krate::Profile::new(#name, &__CHANCERY_PLAN, #index, &#ids));
    item(
        &profile.docs,
        "A set of nodes to run.",
        &profile.ident,
        quote!(#krate::Profile),
        value,
    )
}

fn whole_graph(layout: &Layout<'_>) -> TokenStream {
    let graph = layout.graph;
    let krate = &graph.krate;
    let nodes = graph
        .nodes
        .iter()
        .map(|node| match node.as_ref().map(place) {
            Some(place) => quote!(::core::option::Option::Some(&#place)),
            None => quote!(::core::option::Option::None),
        });
    let deps = graph.deps.iter().map(numbers);
    let (order, count) = (numbers(&graph.order), number(graph.nodes.len()));
    let pools = graph.pools.iter().map(|pool| pool_item(pool, "POOL"));
    item(
        &[],
        "The graph, for `Supervisor::new`.",
        &Ident::new("GRAPH", Span::call_site()),
        quote!(#krate::Graph<#count>),
        quote! {
            #krate::Graph::new(&[#(#nodes),*], &[#(&#deps),*], #order, &[#(&#pools),*], &__CHANCERY_PLAN)
        },
    )
}
