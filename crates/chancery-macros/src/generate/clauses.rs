//! A node's settings and wiring, and the RAM that they need.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::layout::{Layout, Row, can_be_leased, has_shell, number, numbers};
use super::quantity::{self, ticks};
use crate::model::{Duration, Settings, Target};

/// The name of the `SlotPlan` for an index into [`Layout::gates`].
pub(super) fn gate_name(index: usize) -> Ident {
    format_ident!("__GATE_{index}")
}

pub(super) fn pool_state_name(pool: usize) -> Ident {
    format_ident!("__POOL_STATE_{pool}")
}

/// Every duration that the settings declare.
pub(super) fn durations(settings: &Settings) -> impl Iterator<Item = &Duration> {
    let backoff = settings
        .backoff
        .iter()
        .flat_map(|backoff| [&backoff.first, &backoff.longest]);
    [
        &settings.slot_timeout,
        &settings.start_timeout,
        &settings.ack_timeout,
        &settings.watchdog,
        &settings.linger,
    ]
    .into_iter()
    .flatten()
    .chain(backoff)
}

/// An expression of type `Clauses`. Two nodes can share one if their expressions are equal.
pub(super) fn clauses(layout: &Layout<'_>, row: &Row<'_>) -> TokenStream {
    let settings = &row.node.clauses.settings;
    let units = |duration: Option<&Duration>, default: TokenStream| {
        let ticks = duration.map_or(default, ticks);
        quote!(__CLOCK.units(#ticks))
    };
    let backoff = settings.backoff.as_ref();
    let slot_timeout = units(
        settings.slot_timeout.as_ref(),
        quote!(__chancery::Clock::SLOT_TIMEOUT),
    );
    let start_timeout = units(
        settings.start_timeout.as_ref(),
        quote!(__chancery::Clock::START_TIMEOUT),
    );
    let ack_timeout = units(
        settings.ack_timeout.as_ref(),
        quote!(__chancery::Clock::ACK_TIMEOUT),
    );
    let watchdog = units(settings.watchdog.as_ref(), quote!(0));
    let linger = units(settings.linger.as_ref(), quote!(0));
    let first_backoff = units(
        backoff.map(|it| &it.first),
        quote!(__chancery::Clock::FIRST_BACKOFF),
    );
    let longest_backoff = units(
        backoff.map(|it| &it.longest),
        quote!(__chancery::Clock::LONGEST_BACKOFF),
    );
    let max_restarts = settings
        .max_restarts
        .as_ref()
        .map_or(quote!(u16::MAX), |limit| {
            let limit = quantity::bounded(
                limit,
                0,
                quote!(65_534),
                "`max_restarts:` must be from 0 to 65,534",
            );
            quote!((#limit) as u16)
        });
    let members = row
        .node
        .member
        .map(|member| layout.ids_of(&[Target::Pool(member.pool)]));
    let members = members.unwrap_or_default();
    let [first, last] =
        [members.first(), members.last()].map(|id| number(id.copied().unwrap_or(0)));
    let (checks, wiring) = (checks(settings), wiring(layout, row));
    quote! {{
        #checks
        __chancery::Clauses {
            slot_timeout: #slot_timeout,
            start_timeout: #start_timeout,
            ack_timeout: #ack_timeout,
            watchdog: #watchdog,
            linger: #linger,
            first_backoff: #first_backoff,
            longest_backoff: #longest_backoff,
            max_restarts: #max_restarts,
            pool: (#first, #last),
            wiring: #wiring,
        }
    }}
}

/// What the checker could not know of const expressions.
fn checks(settings: &Settings) -> TokenStream {
    let positive = [
        (
            settings.start_timeout.as_ref(),
            "`start_timeout:` must not be 0",
        ),
        (settings.watchdog.as_ref(), "`watchdog:` must not be 0"),
        (
            settings.backoff.as_ref().map(|backoff| &backoff.first),
            "`backoff:` must not begin at 0",
        ),
    ];
    let positive = positive.into_iter().filter_map(|(duration, message)| {
        let value = ticks(duration?);
        Some(quantity::require(
            quote!((#value) != 0),
            quantity::span(duration?),
            message,
        ))
    });
    let ordered = settings.backoff.as_ref().map(|backoff| {
        let (first, longest) = (ticks(&backoff.first), ticks(&backoff.longest));
        let message = "`backoff:` must go from the shorter delay to the longer";
        quantity::require(
            quote!((#first) <= (#longest)),
            quantity::span(&backoff.longest),
            message,
        )
    });
    let pool_size = settings.pool_size.as_ref().map(|size| {
        let size = quantity::bounded(size, 1, quote!(u32::MAX), "`pool_size:` must be at least 1");
        quote!(let _ = #size;)
    });
    quote!(#(#positive)* #ordered #pool_size)
}

/// An expression of type `Option<&'static Wiring>`.
fn wiring(layout: &Layout<'_>, row: &Row<'_>) -> TokenStream {
    let id = row.id;
    let mut fields = Vec::new();
    for (field, ids) in [
        (quote!(follows), &row.follows),
        (quote!(followers), &row.followers),
    ] {
        let list = numbers(ids);
        fields.extend((!ids.is_empty()).then(|| quote!(#field: &#list)));
    }
    let gates = layout.gates_where(|gate| gate.consumers.contains(&id));
    let provides = layout.gates_where(|gate| gate.provided && gate.owners.contains(&id));
    for (field, gates) in [(quote!(gates), gates), (quote!(provides), provides)] {
        let names = gates.iter().copied().map(gate_name);
        fields.extend((!gates.is_empty()).then(|| quote!(#field: &[#(&#names),*])));
    }
    // Named for the node, so that no two nodes' expressions are equal and share the RAM.
    let own_ram = |kind: &str, ty: TokenStream| {
        let name = format_ident!("__{kind}_{id}");
        quote!({ static #name: #ty = <#ty>::new(); &#name })
    };
    let claimed = layout.gates_where(|gate| !gate.provided && gate.owners.contains(&id));
    if !claimed.is_empty() {
        let names = claimed.into_iter().map(gate_name);
        let claim = own_ram("CLAIM", quote!(__chancery::Claim));
        fields.push(quote!(claims: &[#((&#names, #claim)),*]));
    }
    if !has_shell(row.node) {
        let tether = own_ram("TETHER", quote!(__chancery::Tether));
        fields.push(quote!(tether: ::core::option::Option::Some(#tether)));
    }
    if can_be_leased(row.node) {
        let words = number(layout.rows.len().div_ceil(32));
        let leases = own_ram(
            "LEASES",
            quote!(__chancery::Leases<[__chancery::HolderBits; #words]>),
        );
        fields.push(quote!(leases: ::core::option::Option::Some(#leases)));
    }
    if let Some(member) = row.node.member {
        let state = pool_state_name(member.pool);
        fields.push(quote!(pool: ::core::option::Option::Some(&#state)));
    }
    match fields.is_empty() {
        true => quote!(::core::option::Option::None),
        false => quote! {
            ::core::option::Option::Some(&__chancery::Wiring { #(#fields,)* ..__chancery::Wiring::NONE })
        },
    }
}
