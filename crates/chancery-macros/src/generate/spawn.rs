//! How each node's task comes to be: its shell, and the function that spawns it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::arity;
use super::layout::{Layout, Row, has_shell, number, place};
use crate::model::{Body, Call, Node, SlotKind};

/// Members share their pool's.
fn shell_name(node: &Node) -> Ident {
    format_ident!("__shell_{}", node.ident, span = Span::call_site())
}

/// Functions that do nothing at run time, and steer the type checker.
///
/// `__worker` hides the future's type, so that a wrong one causes one error rather than a cascade.
/// The others carry a worker's return type past its `.await`. That would coerce a `!`, and leave the
/// type of the worker's error unknown until too late.
pub(super) fn exit_type_helpers() -> TokenStream {
    quote! {
        #[diagnostic::on_unimplemented(
            message = "`task:` takes a plain `async fn`, but this one returns `{Self}`",
            label = "this worker",
            note = "add `async`; or, if it has `#[embassy_executor::task]`, remove that or use `spawn:`"
        )]
        #[allow(dead_code)]
        trait __Run: ::core::future::Future<Output = Self::End> { type End; }
        #[diagnostic::do_not_recommend]
        impl<F: ::core::future::Future> __Run for F { type End = F::Output; }

        #[allow(dead_code)]
        #[inline(always)]
        fn __worker<F: __Run<End: __chancery::Exit>>(
            __future: F,
        ) -> impl ::core::future::Future<Output: __chancery::Exit<Error = <F::End as __chancery::Exit>::Error>> {
            __future
        }

        #[allow(dead_code)]
        #[inline(always)]
        fn __ending_in<F: __Run>(__future: F, _: ::core::marker::PhantomData<F::End>) -> F {
            __future
        }

        #[allow(dead_code)]
        #[inline(always)]
        fn __ran<T>(_: ::core::marker::PhantomData<T>, __exit: T) -> __chancery::Supplied<T> {
            __chancery::Supplied::Ran(__exit)
        }
    }
}

/// The embassy task that hosts a `task:` worker. Nothing for any other node, or a later member.
pub(super) fn shell(layout: &Layout<'_>, row: &Row<'_>) -> Option<TokenStream> {
    let node = row.node;
    let Body::Worker(call) = &node.clauses.body else {
        return None;
    };
    let krate = &layout.graph.krate;
    let (parameter, own_node, copies) = match node.member {
        Some(member) if member.position > 0 => return None,
        Some(member) => {
            let copies = layout.graph.pools[member.pool].members.len();
            (
                quote!(__member: &'static #krate::TaskNode),
                quote!(__member),
                copies,
            )
        }
        None => {
            let ident = &node.ident;
            (quote!(), quote!(&#ident), 1)
        }
    };
    let (name, copies, run) = (shell_name(node), number(copies), run(layout, node, call));
    // Spanned, so that a worker of the wrong kind is what the error points at.
    let span = call.function.span().resolved_at(Span::call_site());
    let shell = quote_spanned! {span=>
        __chancery::shell::<__GRAPH_TRAITS, _, _, _>(move || #own_node, |__node| __worker(#run)).judged_by(
            |__node, __error| {
                #[allow(unused_imports)]
                use __chancery::probe::*;
                (&&&__chancery::Probe(__error)).log_error(__node);
                (&&__chancery::Probe(__error)).error_code()
            },
        )
    };
    let function = match node.clauses.executor {
        // Only the arguments of an `async fn` must be `Send`, so the worker may have any locals.
        Some(_) => quote_spanned!(span=> async fn #name(#parameter) { #shell.await }),
        None => {
            quote_spanned!(span=> fn #name(#parameter) -> impl ::core::future::Future<Output = ()> { #shell })
        }
    };
    Some(quote! {
        #[allow(non_snake_case)]
        #[__chancery::embassy_executor::task(embassy_executor = __chancery::embassy_executor, pool_size = #copies)]
        #function
    })
}

/// A constant for the traits that follow from the type of a worker's future.
pub(super) fn typed_run(layout: &Layout<'_>, node: &Node, call: &Call) -> TokenStream {
    let (span, run) = (
        call.function.span().resolved_at(Span::call_site()),
        run(layout, node, call),
    );
    // Through `__worker`, as in the shell: rustc prints two equal errors once.
    quote_spanned!(span=> __chancery::Traits::of_worker(&|__node| __worker(#run)))
}

/// An expression for the future of one run, given `__node`.
fn run(layout: &Layout<'_>, node: &Node, call: &Call) -> TokenStream {
    let (mut loans, mut checks, mut values, mut arguments) = (vec![], vec![], vec![], vec![]);
    let starved = quote!(else { return __chancery::Supplied::Starved });
    for (position, &slot) in node.clauses.resources.iter().enumerate() {
        let slot = &layout.graph.slots[slot];
        let ident = &slot.ident;
        let place = match slot.per_member {
            Some(_) => quote!(#ident[__node.pool_index().unwrap_or(0)]),
            None => quote!(#ident),
        };
        // A wrong parameter type is then reported at the resource.
        let at_type = slot.ty.span().resolved_at(Span::call_site());
        let value = format_ident!("__value_{position}", span = at_type);
        let loan = format_ident!("__loan_{position}", span = at_type);
        let some = quote!(::core::option::Option::Some(#value));
        match slot.kind {
            SlotKind::Lent => {
                loans.push(quote!(let mut #loan = __chancery::Loan::new(&#place);));
                checks.push(quote_spanned!(at_type=> let #some = &mut *#loan #starved;));
            }
            SlotKind::Shared => {
                checks.push(quote_spanned!(at_type=> let #some = #place.get() #starved;));
            }
            SlotKind::Consume => {
                checks.push(quote!(let #loan = __chancery::Loan::new(&#place); let true = #loan.is_some() #starved;));
                // Kept only once every resource is secured, so that a missing one loses no other.
                values.push(quote!(let #some = #loan.keep() #starved;));
            }
        }
        arguments.push(value);
    }
    let span = call.function.span().resolved_at(Span::call_site());
    let own_node = (!node.clauses.settings.cancel).then(|| quote_spanned!(span=> __node,));
    let extras = &call.extras;
    let passed = usize::from(own_node.is_some()) + arguments.len() + extras.len();
    let function = arity::checked(&call.function, passed);
    let future = quote_spanned!(span=> #function(#own_node #(#arguments,)* #(#extras),*));
    // Any other extra may borrow a temporary, which only an `async` block can keep.
    let plain = |extra: &Expr| matches!(extra, Expr::Lit(_) | Expr::Path(_));
    if arguments.is_empty() && extras.iter().all(plain) {
        return future;
    }
    let awaited = quote_spanned!(span=> __ending_in(#future, __exit).await);
    quote_spanned! {span=>
        async move {
            #(#loans)*
            let (#(#arguments,)*) = { #(#checks)* #(#values)* (#(#arguments,)*) };
            let __exit = ::core::marker::PhantomData;
            __ran(__exit, #awaited)
        }
    }
}

/// An expression of type `fn(Spawner) -> Result<(), SpawnError>`.
pub(super) fn spawn(layout: &Layout<'_>, row: &Row<'_>) -> TokenStream {
    let node = row.node;
    let own_node = place(node);
    let token = match &node.clauses.body {
        Body::External => return quote!(|_| ::core::result::Result::Ok(())),
        Body::SpawnClosure(closure) => return quote!(#closure),
        Body::Spawn(Call { function, extras }) => {
            let span = function.span().resolved_at(Span::call_site());
            let function = arity::checked(function, 1 + extras.len());
            quote_spanned!(span=> __chancery::adopted(&#own_node, true, #function(&#own_node, #(#extras),*)))
        }
        Body::Worker(_) => {
            let (name, member) = (shell_name(node), node.member.map(|_| quote!(&#own_node)));
            quote!(__chancery::adopted(&#own_node, false, #name(#member)))
        }
    };
    match node.clauses.executor {
        Some(executor) => {
            let slot = &layout.graph.executors[executor].ident;
            let spawn = quote!(#slot.spawn_with(|| #token));
            if has_shell(node) {
                return quote!(|_| #spawn);
            }
            quote! {|_| {
                #[__chancery::embassy_executor::task(embassy_executor = __chancery::embassy_executor)]
                async fn __first_pass() {
                    __chancery::report_first_pass(&#own_node).await
                }
                #spawn?;
                // Busy only while the last run's is just ending, so the executor is running.
                if #slot.spawn_with(|| __first_pass().inspect(__chancery::name_own_task)).is_err() {
                    __chancery::report_up(&#own_node);
                }
                ::core::result::Result::Ok(())
            }}
        }
        None => quote!(|__spawner| __chancery::spawn(#token, __spawner)),
    }
}
