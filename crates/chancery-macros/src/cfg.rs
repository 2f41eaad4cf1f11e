//! Resolves `#[cfg]`, which a function-like macro cannot evaluate by itself.
//!
//! A derive macro sees its input with false `#[cfg]`s already stripped. So the graph is wrapped in
//! a probe: an enum with a variant for each distinct predicate. The variants that reach the derive
//! are the predicates that hold. One step serves any number of them, and spans survive it.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Ident, ItemEnum};

use crate::ast::{Gate, Graph, Item};
use crate::spelling::spelling;

/// The variants of a probe that rustc has kept.
pub(crate) struct Verdicts(HashSet<Ident>);

/// The probe for `graph`, which was parsed from `input`; `None` if it has no `#[cfg]`.
pub(crate) fn probe(graph: &mut Graph, input: &TokenStream) -> Option<TokenStream> {
    let mut names = VariantNames::default();
    let mut variants: Vec<TokenStream> = Vec::new();
    for_each_gate(graph, |gate| {
        for cfg in &gate.cfgs {
            let name = names.of(cfg);
            if names.0.len() > variants.len() {
                variants.push(quote!(#cfg #name));
            }
        }
    });
    let krate = &graph.krate;
    // The leading underscores keep the dead-code lint quiet with no `allow`, which a crate may forbid.
    (!variants.is_empty()).then(|| {
        quote! {
            #[derive(#krate::__private::GraphWithCfg)]
            #[chancery_graph(#input)]
            enum __ChanceryCfg { #(#variants,)* }
        }
    })
}

/// Takes an evaluated probe apart into the macro's original input and rustc's verdicts.
pub(crate) fn read_probe(probe: TokenStream) -> syn::Result<(TokenStream, Verdicts)> {
    let probe: ItemEnum = syn::parse2(probe)?;
    let mut attributes = probe.attrs.iter();
    let Some(graph) = attributes.find(|attribute| attribute.path().is_ident("chancery_graph"))
    else {
        let message = "this derive is internal; use `supervisor_graph!`";
        return Err(syn::Error::new(probe.ident.span(), message));
    };
    let input = graph.meta.require_list()?.tokens.clone();
    let kept = probe.variants.into_iter().map(|variant| variant.ident);
    Ok((input, Verdicts(kept.collect())))
}

/// Marks as absent whatever has a predicate that does not hold.
pub(crate) fn resolve(graph: &mut Graph, verdicts: &Verdicts) {
    let mut names = VariantNames::default();
    for_each_gate(graph, |gate| {
        // No early exit: the names must be handed out in the same order as for the probe.
        for cfg in &gate.cfgs {
            gate.present &= verdicts.0.contains(&names.of(cfg));
        }
    });
}

/// Numbers the distinct predicates in order of appearance.
#[derive(Default)]
struct VariantNames(HashMap<String, usize>);

impl VariantNames {
    fn of(&mut self, cfg: &Attribute) -> Ident {
        let next = self.0.len();
        let number = *self.0.entry(spelling(cfg)).or_insert(next);
        format_ident!("_{number}")
    }
}

fn for_each_gate(graph: &mut Graph, mut visit: impl FnMut(&mut Gate)) {
    for item in &mut graph.items {
        visit(&mut item.gate);
        match &mut item.value {
            Item::Hook { .. } | Item::Executor(_) => {}
            Item::Profile { entries, .. } => {
                entries.iter_mut().for_each(|entry| visit(&mut entry.gate));
            }
            Item::Unit(unit) => {
                let clauses = &mut unit.clauses;
                for list in [&mut clauses.deps, &mut clauses.after, &mut clauses.provides] {
                    list.iter_mut().for_each(|entry| visit(&mut entry.gate));
                }
                for resource in clauses.resources.iter_mut().chain(&mut clauses.declares) {
                    visit(&mut resource.gate);
                }
            }
        }
    }
}
