//! The error for a function that has more or fewer parameters than the graph passes.
//!
//! rustc's own does not mention `resources:`, and suggests an edit to a call that nobody wrote.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ExprPath;
use syn::spanned::Spanned;

use super::layout::number;

/// A function with more gets rustc's error.
const MOST_PARAMETERS: usize = 12;

/// An expression to call in place of `function`, with `passed` arguments.
///
/// It is a reference to the function itself, so arguments are coerced and inferred as in a plain
/// call.
pub(super) fn checked(function: &ExprPath, passed: usize) -> TokenStream {
    let (span, passed) = (
        function.span().resolved_at(Span::call_site()),
        number(passed),
    );
    // The `let` ends the temporaries, which would otherwise be stored in the worker's future.
    quote_spanned! {span=>
        ({ let __function = (&&&__Callee::<_, #passed>(&#function)).__checked(); __function })
    }
}

/// What [`checked`] needs in scope. Of the three `__checked`, the first that applies is chosen.
pub(super) fn helpers() -> TokenStream {
    let arities = (0..=MOST_PARAMETERS).map(|count| {
        let types: Vec<_> = (0..count).map(|it| format_ident!("__P{it}")).collect();
        let count = number(count);
        quote! {
            impl<F: ::core::ops::Fn(#(#types),*) -> R, R, #(#types),*> __Takes<#count, (#(#types,)*)> for F {}
        }
    });
    quote! {
        #[allow(dead_code)]
        struct __Callee<'a, F, const __PASSED: usize>(&'a F);

        #[allow(dead_code)]
        trait __Takes<const __COUNT: usize, P> {}
        #(#arities)*

        #[allow(dead_code)]
        trait __Fits<'a, F, P> { fn __checked(&self) -> &'a F; }
        impl<'a, F: __Takes<__PASSED, P>, P, const __PASSED: usize> __Fits<'a, F, P> for &&__Callee<'a, F, __PASSED> {
            #[inline(always)]
            fn __checked(&self) -> &'a F { self.0 }
        }

        #[diagnostic::on_unimplemented(
            message = "wrong number of parameters: this function has {__COUNT}, and the graph passes {__PASSED}",
            label = "its parameters must be the node, then those in `resources: [NAME: Type]`, then any given here",
            note = "`task: f(a, b)` passes the node (unless it has `cancel`), each of its `resources:`, then `a, b`",
            note = "`spawn: f(a, b)` passes the node, then `a, b`"
        )]
        #[allow(dead_code)]
        trait __Callable<const __COUNT: usize, const __PASSED: usize> { type Unknown; }
        // Without one, rustc advises the user to implement the trait.
        #[diagnostic::do_not_recommend]
        impl __Callable<0, 0> for ::core::convert::Infallible { type Unknown = (); }

        #[allow(dead_code)]
        trait __Misfits<F, P, const __COUNT: usize, const __PASSED: usize> {
            // rustc says nothing more about a call to something of unknown type.
            fn __checked(&self) -> F::Unknown where F: __Callable<__COUNT, __PASSED> {
                ::core::unreachable!()
            }
        }
        impl<F: __Takes<__COUNT, P>, P, const __COUNT: usize, const __PASSED: usize>
            __Misfits<F, P, __COUNT, __PASSED> for &__Callee<'_, F, __PASSED> {}

        // Not all that can be called is `Fn`.
        #[allow(dead_code)]
        trait __Uncounted<'a, F> { fn __checked(&self) -> &'a F; }
        impl<'a, F, const __PASSED: usize> __Uncounted<'a, F> for __Callee<'a, F, __PASSED> {
            #[inline(always)]
            fn __checked(&self) -> &'a F { self.0 }
        }
    }
}
