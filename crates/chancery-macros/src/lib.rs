//! The macros behind `chancery` and `chancery-sim`. Use them through those crates.

mod ast;
mod cfg;
mod check;
mod diagnostic;
mod expand;
mod generate;
mod keyword;
mod model;
mod parse;
mod sim_test;
mod spelling;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;

/// The body of `supervisor_graph!`. Takes `[runtime path] ["feature" ..]`, then the graph.
#[proc_macro]
pub fn graph(input: TokenStream) -> TokenStream {
    expand::graph(input.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// The second step of `supervisor_graph!` for a graph that uses `#[cfg]`.
#[proc_macro_derive(GraphWithCfg, attributes(chancery_graph))]
pub fn graph_with_cfg(probe: TokenStream) -> TokenStream {
    expand::graph_with_cfg(probe.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Runs an `async fn(Sim)` as a test, in virtual time and in a process of its own.
#[proc_macro_attribute]
pub fn sim_test(arguments: TokenStream, function: TokenStream) -> TokenStream {
    sim_test::expand(arguments.into(), function.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
