//! The type of a pool's lent or consumed resource, which is a slot for each member.

use proc_macro2::TokenStream;
use quote::quote;

use super::layout::number;
use crate::model::{Graph, Slot};

/// The `ResourceSlot` within a slot's static, in a form that a constant can use.
pub(super) fn resource_slot(slot: &Slot, member: Option<usize>) -> TokenStream {
    let ident = &slot.ident;
    let element = member.map(number).map(|position| quote!(.slots[#position]));
    let inner = slot.local.then(|| quote!(.0));
    quote!(#ident #element #inner)
}

/// A bare array would serve, but to a user who forgot `shared` rustc would say only that arrays
/// have no `provide`.
pub(super) fn wrapper(graph: &Graph) -> Option<TokenStream> {
    let needed = graph.slots.iter().any(|slot| slot.per_member.is_some());
    needed.then(|| {
        quote! {
            /// A slot for each member of a pool. Use it as an array.
            #[allow(unreachable_pub)]
            #[repr(transparent)]
            pub struct __ChanceryMemberSlots<S, const N: usize> {
                slots: [S; N],
            }

            const _: () = {
                #[diagnostic::on_unimplemented(
                    message = "this resource of a pool is not `shared`, so it has a slot for each member",
                    label = "this value has no one slot to go to",
                    note = "write `shared` before its type in `resources:` to give every member a copy",
                    note = "or fill each member's slot, with `SLOT[index].provide(..)`"
                )]
                #[allow(unreachable_pub)]
                pub trait __ForAllMembers {}
                // Without one, rustc advises the user to implement the trait.
                #[diagnostic::do_not_recommend]
                impl __ForAllMembers for ::core::convert::Infallible {}

                impl<S, const N: usize> __ChanceryMemberSlots<S, N> {
                    #[doc(hidden)]
                    #[allow(dead_code, unreachable_pub)]
                    pub fn provide<T: __ForAllMembers>(&self, _: T) {}
                }

                impl<S, const N: usize> ::core::ops::Deref for __ChanceryMemberSlots<S, N> {
                    type Target = [S; N];

                    #[inline(always)]
                    fn deref(&self) -> &[S; N] {
                        &self.slots
                    }
                }

                impl<'a, S, const N: usize> ::core::iter::IntoIterator for &'a __ChanceryMemberSlots<S, N> {
                    type Item = &'a S;
                    type IntoIter = ::core::slice::Iter<'a, S>;

                    fn into_iter(self) -> Self::IntoIter {
                        self.slots.iter()
                    }
                }
            };
        }
    })
}
