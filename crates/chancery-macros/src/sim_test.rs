//! `#[chancery_sim::test]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Error, ItemFn, ReturnType, Signature};

/// Wraps the function in a plain `#[test]` of the same name. That one takes the attributes, so the
/// test harness itself handles `#[ignore]` and `#[should_panic]`.
pub(crate) fn expand(arguments: TokenStream, function: TokenStream) -> syn::Result<TokenStream> {
    if !arguments.is_empty() {
        let message = "this attribute takes no arguments: call the methods of `Sim` in the body";
        return Err(Error::new_spanned(arguments, message));
    }
    let mut body: ItemFn = syn::parse2(function)?;
    let attributes: Vec<Attribute> = std::mem::take(&mut body.attrs);
    let should_panic: bool = attributes
        .iter()
        .any(|attribute| attribute.path().is_ident("should_panic"));
    check_signature(&body.sig, should_panic)?;

    let name = &body.sig.ident;
    let run = quote_spanned! {body.sig.inputs.span()=>
        ::chancery_sim::__run_test(
            ::core::concat!(::core::module_path!(), "::", ::core::stringify!(#name)),
            #should_panic,
            #name,
        )
    };
    Ok(quote! {
        #[::core::prelude::v1::test]
        #(#attributes)*
        fn #name() {
            #body
            #run
        }
    })
}

fn check_signature(signature: &Signature, should_panic: bool) -> syn::Result<()> {
    if signature.asyncness.is_none() {
        let message = "a simulated test must be an `async fn`";
        return Err(Error::new_spanned(signature.fn_token, message));
    }
    if !signature.generics.params.is_empty() {
        let message = "a simulated test cannot be generic";
        return Err(Error::new_spanned(&signature.generics, message));
    }
    if signature.inputs.len() != 1 || signature.receiver().is_some() {
        let message = "a simulated test takes one argument: `sim: Sim`";
        return Err(Error::new(signature.paren_token.span.join(), message));
    }
    if should_panic && !matches!(signature.output, ReturnType::Default) {
        let message = "a `#[should_panic]` test cannot have a return type";
        return Err(Error::new_spanned(&signature.output, message));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_misuse_is_named() {
        let cases: [(&str, &str, &str); 6] = [
            ("seed = 1", "async fn t(sim: Sim) {}", "no arguments"),
            ("", "fn t(sim: Sim) {}", "`async fn`"),
            ("", "async fn t<T>(sim: Sim) {}", "generic"),
            ("", "async fn t() {}", "one argument"),
            ("", "async fn t(self) {}", "one argument"),
            ("", "#[should_panic] async fn t(s: Sim) -> R {}", "return"),
        ];
        for (arguments, function, expected) in cases {
            let error = expand(arguments.parse().unwrap(), function.parse().unwrap()).unwrap_err();
            assert!(error.to_string().contains(expected), "{function}: {error}");
        }
    }
}
