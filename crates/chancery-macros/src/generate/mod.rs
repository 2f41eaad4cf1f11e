//! Turns a checked graph into items.
//!
//! Besides the statics that users name, it emits three private items. Everything else is nested in
//! the initialiser of one, where the runtime's internals are imported as `__chancery`.

mod arity;
mod clauses;
mod extras;
mod layout;
mod member_slots;
mod metadata;
mod plan;
mod quantity;
mod spawn;
mod statics;
mod traits;

use proc_macro2::TokenStream;
use quote::quote;

use self::layout::Layout;
use crate::model;

pub(crate) fn graph(graph: &model::Graph) -> TokenStream {
    let layout = Layout::new(graph);
    let statics = statics::all(&layout);
    let plan = plan::plan(&layout);
    let member_slots = member_slots::wrapper(graph);
    quote! { #statics #member_slots #plan }
}
