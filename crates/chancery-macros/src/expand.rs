//! The stages of `supervisor_graph!`: parse, resolve `#[cfg]`, check, generate.

use proc_macro2::TokenStream;

use crate::{cfg, check, generate, model, parse};

/// Expands a graph, or hands it to rustc first if it has predicates to evaluate.
pub(crate) fn graph(input: TokenStream) -> syn::Result<TokenStream> {
    let mut written = parse::graph(input.clone())?;
    match cfg::probe(&mut written, &input) {
        Some(probe) => Ok(probe),
        None => Ok(generate::graph(&check::graph(&written)?)),
    }
}

/// Expands the graph inside a probe that rustc has evaluated.
pub(crate) fn graph_with_cfg(probe: TokenStream) -> syn::Result<TokenStream> {
    Ok(generate::graph(&model_with_cfg(probe)?))
}

pub(crate) fn model_with_cfg(probe: TokenStream) -> syn::Result<model::Graph> {
    let (input, verdicts) = cfg::read_probe(probe)?;
    let mut written = parse::graph(input)?;
    cfg::resolve(&mut written, &verdicts);
    check::graph(&written)
}
