//! The derive macros of hseq, which re-exports them in `hseq::writable`.

mod key;
mod model;
mod writable;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

use model::Struct;

/// Gives a struct Java's wire form: its fields in order, with nothing between them.
///
/// | Attribute | On | Meaning |
/// |---|---|---|
/// | `#[writable(class = "com.example.X")]` | the struct | the class to name in a header; by default the struct's name |
/// | `#[writable(separator = ",")]` | the struct | what is printed between the fields; TAB by default |
/// | `#[writable(display)]` | the struct | print through `Display`, not field by field |
/// | `#[writable(layout = "list(vint,date)")]` | a field of type `Value` | any layout that `--value` takes |
#[proc_macro_derive(Writable, attributes(writable, key))]
pub fn derive_writable(input: TokenStream) -> TokenStream {
    derive(input, writable::expand)
}

/// Gives a `Writable` struct an order, field by field, and Java's usual hash, `31 * hash + field`.
///
/// | Attribute | On | Meaning |
/// |---|---|---|
/// | `#[key(desc)]` | a field | sort it in descending order |
/// | `#[key(group)]` | the leading fields | these alone decide a key's group, hash and part |
/// | `#[key(hash = path)]` | the struct | a `fn(&Self) -> i32` that matches a hand-written `hashCode`; it must give one hash for a whole group |
#[proc_macro_derive(Key, attributes(writable, key))]
pub fn derive_key(input: TokenStream) -> TokenStream {
    derive(input, key::expand)
}

fn derive(input: TokenStream, expand: fn(&Struct<'_>) -> proc_macro2::TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let expanded = Struct::parse(&input).map(|parsed| expand(&parsed));
    expanded
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
