//! `#[derive(Writable)]`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Lifetime, LitStr};

use crate::model::{Field, Struct};

pub fn expand(input: &Struct<'_>) -> TokenStream {
    let Struct {
        lifetime, fields, ..
    } = input;
    let other = Lifetime::new("'other_record", Span::call_site());
    let (this, this_at_other) = (input.type_at(lifetime), input.type_at(&other));
    let own_name = LitStr::new(&input.name.to_string(), input.name.span());
    let class = input.class.as_ref().unwrap_or(&own_name);

    let members = fields.iter().map(|field| &field.member);
    let names: Vec<_> = fields.iter().map(|field| &field.name).collect();
    let owners: Vec<_> = fields
        .iter()
        .map(|field| field.method_prefix("Writable", lifetime))
        .collect();
    let values: Vec<_> = members
        .clone()
        .map(|member| quote!(&self.#member))
        .collect();
    let print = if input.display {
        quote!(::hseq::writable::derived::print_display(self, out);)
    } else {
        let prints = owners
            .iter()
            .zip(&values)
            .map(|(owner, value)| quote!(#owner print(#value, out);));
        let separator = input.separator.as_ref().map_or("\t".into(), LitStr::value);
        let between = quote!(out.extend_from_slice(#separator.as_bytes()););
        let prints = prints.reduce(|before, next| quote!(#before #between #next));
        prints.unwrap_or_default()
    };
    let schema = schema(input);

    quote! {
        #[automatically_derived]
        #[allow(unused_variables)]
        impl<#lifetime> ::hseq::writable::Writable<#lifetime> for #this {
            type At<#other> = #this_at_other;
            const CLASS: &'static str = #class;
            const IS_FIELD_BY_FIELD: bool = true;

            #[inline(always)]
            fn write(&self, out: &mut ::std::vec::Vec<u8>) -> ::hseq::Result<()> {
                #(#owners write(#values, out)
                    .map_err(|error| ::hseq::writable::derived::in_field(error, #names))?;)*
                ::std::result::Result::Ok(())
            }

            #[inline(always)]
            fn read(input: &mut &#lifetime [u8]) -> ::hseq::Result<Self> {
                ::std::result::Result::Ok(Self {
                    #(#members: #owners read(input)
                        .map_err(|error| ::hseq::writable::derived::in_field(error, #names))?,)*
                })
            }

            #[inline(always)]
            fn print(&self, out: &mut ::std::vec::Vec<u8>) {
                #print
            }

            fn schema() -> ::std::option::Option<::hseq::writable::Schema> {
                ::std::option::Option::Some(#schema)
            }
        }
    }
}

fn schema(input: &Struct<'_>) -> TokenStream {
    let fields = input.fields.iter().map(|field| {
        let Field { name, group, .. } = field;
        let owner = field.method_prefix("Writable", &input.lifetime);
        let mut schema = quote!(#owner schema()?);
        if field.desc {
            schema = quote!(::hseq::writable::Schema::Descending(#schema.into()));
        }
        quote!(::hseq::writable::Field { name: #name.into(), schema: #schema, group: #group })
    });
    let schema = quote!(::hseq::writable::Schema::Struct(::std::vec![#(#fields),*]));
    match &input.class {
        Some(class) => quote!(::hseq::writable::Schema::Class(#class.into(), #schema.into())),
        None => schema,
    }
}
