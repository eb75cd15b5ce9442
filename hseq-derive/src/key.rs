//! `#[derive(Key)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Lifetime;
use syn::spanned::Spanned;

use crate::model::{Field, Struct};

pub fn expand(input: &Struct<'_>) -> TokenStream {
    let Struct {
        lifetime, fields, ..
    } = input;
    let this = input.type_at(lifetime);
    // With no field marked, the whole key is the group.
    let (grouping, others) = match fields.iter().filter(|field| field.group).count() {
        0 => (&fields[..], &[][..]),
        marked => fields.split_at(marked),
    };
    let sort_grouping = grouping
        .iter()
        .map(|field| write_sort_bytes(field, lifetime));
    let sort_others = others.iter().map(|field| write_sort_bytes(field, lifetime));
    let hash = match &input.hash {
        Some(function) => quote_spanned!(function.span()=> #function(self)),
        None => grouping.iter().fold(quote!(0), |hash, field| {
            let (owner, member) = (field.method_prefix("Key", lifetime), &field.member);
            quote!(::hseq::writable::derived::mix_hash(#hash, #owner hash_code(&self.#member)))
        }),
    };
    let recovery = recovery(input);

    quote! {
        #[automatically_derived]
        impl<#lifetime> ::hseq::writable::Key<#lifetime> for #this {
            #[inline(always)]
            fn write_sort_bytes(&self, out: &mut ::std::vec::Vec<u8>) -> usize {
                let start = out.len();
                #(#sort_grouping;)*
                let group_len = out.len() - start;
                #(#sort_others;)*
                group_len
            }

            #[inline(always)]
            fn hash_code(&self) -> i32 {
                #hash
            }

            fn write_group_start(&self, out: &mut ::std::vec::Vec<u8>) -> ::hseq::Result<()> {
                ::hseq::writable::derived::write_group_start(self, out)
            }

            #recovery
        }
    }
}

/// The methods that turn sort bytes back into the key, where each field's own can do that.
fn recovery(input: &Struct<'_>) -> Option<TokenStream> {
    let Struct {
        lifetime, fields, ..
    } = input;
    if fields
        .iter()
        .any(|field| field.desc || field.layout.is_some())
    {
        return None;
    }
    let members = fields.iter().map(|field| &field.member);
    let owners: Vec<_> = fields
        .iter()
        .map(|field| field.method_prefix("Key", lifetime))
        .collect();
    let is_derived = quote!(<Self as ::hseq::writable::Writable<#lifetime>>::IS_FIELD_BY_FIELD);
    Some(quote! {
        #[inline(always)]
        fn recoverable_len(&self) -> ::std::option::Option<usize> {
            #is_derived.then_some(0 #(+ #owners recoverable_len(&self.#members)?)*)
        }

        #[inline]
        #[allow(unused_variables)]
        fn write_from_sort_bytes(sort: &mut &[u8], out: &mut ::std::vec::Vec<u8>) -> ::hseq::Result<()> {
            if #is_derived {
                #(#owners write_from_sort_bytes(sort, out)?;)*
            }
            ::std::result::Result::Ok(())
        }
    })
}

fn write_sort_bytes(field: &Field<'_>, lifetime: &Lifetime) -> TokenStream {
    let (owner, member) = (field.method_prefix("Key", lifetime), &field.member);
    let write = quote!(#owner write_sort_bytes(&self.#member, out));
    match field.desc {
        true => quote!(::hseq::writable::derived::write_descending(out, |out| #write)),
        false => write,
    }
}
