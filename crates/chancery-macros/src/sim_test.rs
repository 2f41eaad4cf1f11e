//! `#[chancery_sim::test]`.

use proc_macro2::TokenStream;

pub(crate) fn expand(_arguments: TokenStream, function: TokenStream) -> syn::Result<TokenStream> {
    Ok(function)
}
