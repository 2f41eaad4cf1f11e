//! Turns a checked graph into items.

use proc_macro2::TokenStream;

use crate::model;

pub(crate) fn graph(_graph: &model::Graph) -> TokenStream {
    TokenStream::new()
}
