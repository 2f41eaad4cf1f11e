//! The macros behind `chancery` and `chancery-sim`. Use them through those crates.

mod sim_test;

use proc_macro::TokenStream;

/// Runs an `async fn(Sim)` as a test, in virtual time and in a process of its own.
#[proc_macro_attribute]
pub fn sim_test(arguments: TokenStream, function: TokenStream) -> TokenStream {
    sim_test::expand(arguments.into(), function.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
