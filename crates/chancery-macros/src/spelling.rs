//! Comparing pieces of syntax by how they are spelled.

use proc_macro2::{Delimiter, TokenTree};
use quote::ToTokens;

/// Text that is equal for equal tokens. Printing the stream would also reflect its spacing and the
/// invisible groups that `macro_rules!` puts around a fragment.
pub(crate) fn spelling(syntax: &impl ToTokens) -> String {
    syntax
        .to_token_stream()
        .into_iter()
        .map(|token| match token {
            TokenTree::Group(group) => match group.delimiter() {
                Delimiter::None => spelling(&group.stream()),
                visible => format!("{visible:?}({})", spelling(&group.stream())),
            },
            other => format!("{other} "),
        })
        .collect()
}
