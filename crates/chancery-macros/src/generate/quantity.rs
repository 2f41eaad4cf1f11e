//! Durations and counts, with the checks that only rustc can make of a const expression.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use crate::model::{Duration, Number};

/// A `usize` from `least` to `most`.
pub(super) fn bounded(number: &Number, least: u8, most: TokenStream, message: &str) -> TokenStream {
    let (value, span) = match number {
        Number::Literal { value, span } => (quote!(#value), *span),
        Number::Const(expression) => (integer(expression), expression.span()),
    };
    let check = require(
        quote!(__count >= #least as i128 && __count <= #most as i128),
        span,
        message,
    );
    quote! {{
        let __count = (#value) as i128;
        #check
        __count as usize
    }}
}

/// The expression, if it is an integer. A cast alone would also take a fraction or a `bool`.
fn integer(expression: &Expr) -> TokenStream {
    let span = expression.span().resolved_at(Span::call_site());
    let checked = quote_spanned!(span=> __integer(#expression));
    let types = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize".split(' ');
    let types = types.map(|name| format_ident!("{name}"));
    quote! {{
        #[diagnostic::on_unimplemented(message = "a count is an integer, not `{Self}`", label = "this count")]
        trait __Count {}
        #(#[diagnostic::do_not_recommend] impl __Count for #types {})*
        const fn __integer<T: __Count>(__count: T) -> T {
            __count
        }
        #checked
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

/// A `parts` for the types that `Span` has none for. rustc finds it last, and then fails on its
/// bound, which can carry a message where a missing method cannot.
///
/// Emit it once for all of [`ticks`]: rustc prints equal errors once only if they name one trait.
pub(super) fn refuse_other_durations() -> TokenStream {
    quote! {
        #[diagnostic::on_unimplemented(
            message = "a duration is an integer of milliseconds or an `embassy_time::Duration`, not `{Self}`",
            label = "this duration"
        )]
        #[allow(dead_code)]
        trait __Duration {}
        // Without one, rustc advises the user to implement the trait.
        #[diagnostic::do_not_recommend]
        impl __Duration for u64 {}
        #[allow(dead_code)]
        trait __Refused<T>: ::core::marker::Sized {
            fn parts(self) -> (u64, bool) where T: __Duration {
                ::core::unreachable!()
            }
        }
        impl<T> __Refused<T> for __chancery::Span<T> {}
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
