//! The bits that say which of the runtime's rules each node, and so the graph, needs.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::layout::{Layout, Row, has_shell};
use super::statics::pool_item;
use crate::model::{Body, Mode, Restart};

/// Each node's traits, by id.
pub(super) fn table(layout: &Layout<'_>) -> TokenStream {
    let rows = layout.rows.iter().map(|row| of_node(layout, row));
    quote!([#(#rows),*])
}

/// The graph's traits, given `__CLOCK`.
pub(super) fn of_graph(layout: &Layout<'_>) -> TokenStream {
    let own = union(&[
        ("LEASES", layout.has_leases()),
        ("PROFILES", !layout.graph.profiles.is_empty()),
        ("FOLLOWS", layout.has_followers()),
        ("EVENTS", layout.graph.on_event.is_some()),
        ("CRASH_RECORD", layout.graph.crash_record.is_some()),
    ]);
    let fallible = fallibility(layout);
    quote!(__chancery::Traits::of_graph(&__NODE_TRAITS, __CLOCK) | #own | #fallible)
}

/// Only rustc knows whether a worker returns a `Result`. Asking has it check each call twice, so a
/// graph that needs the rules for failures anyway does not ask.
fn fallibility(layout: &Layout<'_>) -> TokenStream {
    let ask = |row: &Row<'_>| {
        let (node, clauses) = (row.node, &row.node.clauses);
        let simple = node.member.is_none()
            && clauses.resources.is_empty()
            && clauses.settings.restart.is_none();
        let Body::Worker(call) = &clauses.body else {
            return None;
        };
        simple.then(|| super::spawn::typed_run(layout, node, call))
    };
    match layout.rows.iter().map(ask).collect::<Option<Vec<_>>>() {
        Some(answers) => quote!(__chancery::Traits::of_graph(&[#(#answers),*], __CLOCK)),
        None => union(&[("FALLIBLE", true)]),
    }
}

fn of_node(layout: &Layout<'_>, row: &Row<'_>) -> TokenStream {
    let node = row.node;
    let (clauses, settings) = (&node.clauses, &node.clauses.settings);
    let on_demand = node.mode == Mode::OnDemand;
    let kill = settings.kill || settings.restart.is_some() || settings.watchdog.is_some();
    let fixed = union(&[
        ("PAUSE", node.mode == Mode::Pause),
        ("ON_DEMAND", on_demand && node.member.is_none()),
        ("TETHERED", !has_shell(node)),
        ("EXTERNAL", matches!(clauses.body, Body::External)),
        ("DISABLED", settings.disabled),
        ("MEMBER", node.member.is_some()),
        ("CANCEL", settings.cancel),
        ("KILL", kill && has_shell(node)),
        ("OPTIONAL", settings.optional),
        ("REPORTS_READY", settings.reports_ready),
        ("RESTART", settings.restart.is_some()),
        ("RESTART_ALWAYS", settings.restart == Some(Restart::Always)),
        (
            "OWNS_SLOTS",
            layout
                .gates
                .iter()
                .any(|gate| gate.owners.contains(&row.id)),
        ),
        (
            "GATED",
            clauses.executor.is_some() || !clauses.resources.is_empty(),
        ),
        ("WATCHDOG", settings.watchdog.is_some()),
    ]);
    let Some(member) = node.member else {
        return fixed;
    };
    let min = pool_item(&layout.graph.pools[member.pool], "MIN");
    let (position, spare) = (
        member.position,
        union(&[("SPARE", true), ("ON_DEMAND", on_demand)]),
    );
    quote!(#fixed | if #position.saturating_add(1) > #min { #spare } else { 0 })
}

fn union(traits: &[(&str, bool)]) -> TokenStream {
    let names = traits
        .iter()
        .filter(|(_, present)| *present)
        .map(|(name, _)| format_ident!("{name}"));
    quote!(__chancery::Traits::empty() #(.union(__chancery::Traits::#names))* .bits())
}
