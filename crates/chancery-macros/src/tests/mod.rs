//! Tests of the stages before generation. The text and position of each error is pinned by the
//! `compile_fail` cases of the runtime crate.

mod cfg;
mod edges;
mod mutation;
mod rules;
mod syntax;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ItemEnum;

use crate::model::{Graph, Node};
use crate::{check, expand, parse};

const ALL_FEATURES: &str = r#""pool" "local-resources""#;

/// The clauses that every pool must have.
const POOL: &str = "task: w, policy: P::new(), min: 1, max: 1";

/// The macro's input, with the graph starting on line 2. `{POOL}` stands for [`POOL`].
fn input(features: &str, graph: &str) -> TokenStream {
    let graph = graph.replace("{POOL}", POOL);
    let text = format!("[::chancery] [{features}]\n{graph}");
    text.parse().expect("the test's graph is made of tokens")
}

/// Does to a probe what rustc does before it calls a derive: `#[cfg(off)]` variants are stripped.
fn evaluated(probe: TokenStream) -> TokenStream {
    let mut probe: ItemEnum = syn::parse2(probe).expect("a probe is an enum");
    probe.variants = (probe.variants.into_iter())
        .filter(|variant| !text(&variant.attrs[0]).contains("cfg(off"))
        .collect();
    probe.into_token_stream()
}

fn try_model(input: TokenStream) -> syn::Result<Graph> {
    let mut written = parse::graph(input.clone())?;
    match crate::cfg::probe(&mut written, &input) {
        Some(probe) => expand::model_with_cfg(evaluated(probe)),
        None => check::graph(&written),
    }
}

#[track_caller]
fn model(graph: &str) -> Graph {
    match try_model(input(ALL_FEATURES, graph)) {
        Ok(model) => model,
        Err(error) => panic!("refused `{graph}`: {error}"),
    }
}

/// Asserts that there is exactly one error, what it points at, and part of what it says.
#[track_caller]
fn assert_refused_with(features: &str, graph: &str, at: &str, saying: &str) {
    let Err(errors) = try_model(input(features, graph)) else {
        panic!("accepted `{graph}`");
    };
    let messages: Vec<String> = (&errors).into_iter().map(|e| e.to_string()).collect();
    assert!(
        matches!(&messages[..], [only] if only.contains(saying)),
        "`{graph}` gave {messages:?}"
    );
    assert_eq!(errors.span().source_text().as_deref(), Some(at), "{graph}");
}

#[track_caller]
fn assert_refused(graph: &str, at: &str, saying: &str) {
    assert_refused_with(ALL_FEATURES, graph, at, saying);
}

#[track_caller]
fn node(graph: &Graph, index: usize) -> &Node {
    graph.nodes[index].as_ref().expect("the node is present")
}

/// The tokens, with no white space.
fn text(syntax: &impl ToTokens) -> String {
    syntax.to_token_stream().to_string().replace(' ', "")
}
