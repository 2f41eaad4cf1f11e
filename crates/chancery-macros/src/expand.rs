use proc_macro2::TokenStream;

pub(crate) fn graph(input: TokenStream) -> syn::Result<TokenStream> {
    Err(syn::Error::new_spanned(input, "graphs are not parsed yet"))
}

pub(crate) fn graph_with_cfg(probe: TokenStream) -> syn::Result<TokenStream> {
    graph(probe)
}
