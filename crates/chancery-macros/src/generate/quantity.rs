//! Durations and counts, with the checks that only rustc can make of a const expression.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use crate::model::{Duration, Number};

/// A `usize` from `least` to `most`.
pub(super) fn bounded(number: &Number, least: u8, most: TokenStream, message: &str) -> TokenStream {
    let (value, span) = match number {
        Number::Literal { value, span } => (quote!(#value), *span),
        Number::Const(expression) => (quote!(#expression), expression.span()),
    };
    let check = require(
        quote!(__count >= #least as i128 && __count <= #most as i128),
        span,
        message,
    );
    // A cast alone would also take a fraction or a `bool`.
    let integer = quote_spanned!(span.resolved_at(Span::call_site())=> (#value) >> 0);
    quote! {{
        let __count = (#integer) as i128;
        #check
        __count as usize
    }}
}

/// A `u64` of ticks. Needs `__chancery` in scope.
pub(super) fn ticks(duration: &Duration) -> TokenStream {
    match duration {
        Duration::Literal { millis, .. } => {
            let millis = u64::from(*millis);
            quote!(__chancery::Clock::millis(#millis))
        }
        Duration::Const(expression) => {
            let span = expression.span().resolved_at(Span::call_site());
            let parts = quote_spanned!(span=> __chancery::Span(#expression).parts());
            quote_spanned! {span=> {
                let (__number, __in_millis) = #parts;
                __chancery::Span::ticks(__number as i128, __in_millis)
            }}
        }
    }
}

pub(super) fn span(duration: &Duration) -> Span {
    match duration {
        Duration::Literal { span, .. } => *span,
        Duration::Const(expression) => expression.span(),
    }
}

/// A statement for a const context, which fails the build at `span`.
pub(super) fn require(condition: TokenStream, span: Span, message: &str) -> TokenStream {
    let fail = quote_spanned!(span=> ::core::panic!(#message));
    quote!(if !(#condition) { #fail })
}
