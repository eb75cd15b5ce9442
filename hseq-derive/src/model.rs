//! A struct and its attributes, checked for misuse.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, DeriveInput, Error, GenericParam, Ident, Lifetime, LitStr, Member, Path,
    Result, Type,
};

pub struct Struct<'a> {
    pub name: &'a Ident,
    /// The struct's own lifetime, or a new one for the trait.
    pub lifetime: Lifetime,
    borrows: bool,
    pub class: Option<LitStr>,
    pub display: bool,
    pub separator: Option<LitStr>,
    pub hash: Option<Path>,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub member: Member,
    /// The name in a schema and in messages.
    pub name: String,
    pub ty: &'a Type,
    pub layout: Option<LitStr>,
    pub group: bool,
    pub desc: bool,
}

impl<'a> Struct<'a> {
    pub fn parse(input: &'a DeriveInput) -> Result<Self> {
        let Data::Struct(data) = &input.data else {
            let message = "only a struct can derive this; for alternatives, give a struct a field \
                           `#[writable(layout = \"union(byte,…)\")] field: Value`";
            return Err(Error::new_spanned(&input.ident, message));
        };
        let own_lifetime = sole_lifetime(input)?;
        let fields = data.fields.iter().zip(data.fields.members());
        let mut parsed = Self {
            name: &input.ident,
            borrows: own_lifetime.is_some(),
            lifetime: own_lifetime.unwrap_or_else(|| Lifetime::new("'record", Span::call_site())),
            class: None,
            display: false,
            separator: None,
            hash: None,
            fields: fields.map(Field::parse).collect::<Result<_>>()?,
        };
        parsed.parse_options(&input.attrs)?;
        parsed.check_fields()?;
        Ok(parsed)
    }

    /// The struct's type, borrowing for `lifetime` if it borrows.
    pub fn type_at(&self, lifetime: &Lifetime) -> TokenStream {
        let name = self.name;
        if self.borrows {
            quote!(#name<#lifetime>)
        } else {
            quote!(#name)
        }
    }

    fn parse_options(&mut self, attributes: &[Attribute]) -> Result<()> {
        for_each_option(attributes, "writable", |name, option| {
            match name {
            "class" => set_once(
                &mut self.class,
                java_class(option.value()?.parse()?)?,
                option,
            ),
            "display" => set_flag(&mut self.display, option),
            "separator" => set_once(&mut self.separator, option.value()?.parse()?, option),
            _ => Err(option.error(
                "a struct's `#[writable(…)]` takes `class = \"…\"`, `separator = \"…\"` or `display`",
            )),
        }
        })?;
        for_each_option(attributes, "key", |name, option| match name {
            "hash" => set_once(&mut self.hash, option.value()?.parse()?, option),
            _ => Err(option.error(
                "a struct takes `#[key(hash = function)]`; `group` and `desc` go on fields",
            )),
        })
    }

    fn check_fields(&self) -> Result<()> {
        if let Some(separator) = self.separator.as_ref().filter(|_| self.display) {
            let message = "`display` prints the whole struct, so no separator is used";
            return Err(Error::new_spanned(separator, message));
        }
        if let Some([other, group]) = self
            .fields
            .windows(2)
            .find(|pair| pair[1].group && !pair[0].group)
        {
            let message = format!(
                "grouping fields must come first, so that a group's keys sort together: \
                 move `{}` before `{}`, or mark both `#[key(group)]`",
                group.name, other.name
            );
            return Err(Error::new_spanned(group.ty, message));
        }
        match self
            .fields
            .iter()
            .find(|field| mentions(field.ty.to_token_stream(), self.name))
        {
            Some(field) => Err(Error::new_spanned(
                field.ty,
                "a Writable cannot hold itself, since a damaged record could then nest without end",
            )),
            None => Ok(()),
        }
    }
}

impl<'a> Field<'a> {
    fn parse((field, member): (&'a syn::Field, Member)) -> Result<Self> {
        let name = match &member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(position) => format!("_{}", position.index + 1),
        };
        let (mut layout, mut group, mut desc) = (None, false, false);
        for_each_option(&field.attrs, "writable", |name, option| match name {
            "layout" => set_once(&mut layout, option.value()?.parse()?, option),
            _ => Err(option.error("a field takes `#[writable(layout = \"…\")]`")),
        })?;
        for_each_option(&field.attrs, "key", |name, option| match name {
            "group" => set_flag(&mut group, option),
            "desc" => set_flag(&mut desc, option),
            _ => Err(option
                .error("a field takes `#[key(group)]`, `#[key(desc)]` or `#[key(group, desc)]`")),
        })?;
        Ok(Self {
            member,
            name,
            ty: &field.ty,
            layout,
            group,
            desc,
        })
    }

    /// What comes before a method's name: the field's layout, which is parsed once, or its type as
    /// the trait `owner`. That has the type's span, so that the compiler points at a type that lacks it.
    pub fn method_prefix(&self, owner: &str, lifetime: &Lifetime) -> TokenStream {
        let (ty, owner) = (self.ty, Ident::new(owner, self.ty.span()));
        match &self.layout {
            Some(text) => quote!(({
                static LAYOUT: ::hseq::writable::derived::Layout = ::hseq::writable::derived::Layout::new(#text);
                &LAYOUT
            }).),
            None => quote_spanned!(ty.span()=> <#ty as ::hseq::writable::#owner<#lifetime>>::),
        }
    }
}

fn sole_lifetime(input: &DeriveInput) -> Result<Option<Lifetime>> {
    let mut found = None;
    for parameter in &input.generics.params {
        let message = match parameter {
            GenericParam::Lifetime(own) if found.is_none() => {
                found = Some(own.lifetime.clone());
                continue;
            }
            GenericParam::Lifetime(_) => {
                "a Writable borrows from one record, so it takes one lifetime"
            }
            _ => "a Writable stands for one Java class, so it takes no type or const parameters",
        };
        return Err(Error::new_spanned(parameter, message));
    }
    Ok(found)
}

fn java_class(name: LitStr) -> Result<LitStr> {
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_alphanumeric() || c == '_' || c == '$')
    };
    match name.value().split('.').all(is_word) {
        true => Ok(name),
        false => Err(Error::new_spanned(
            name,
            "expected a Java class, such as \"com.example.Job$Key\"",
        )),
    }
}

/// Whether a type mentions the struct itself. `other::Name` is some other type.
fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    let mut in_path = false;
    tokens.into_iter().any(|token| {
        let follows_colon = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':');
        let is_qualified = std::mem::replace(&mut in_path, follows_colon);
        match token {
            TokenTree::Ident(ident) => !is_qualified && (ident == *name || ident == "Self"),
            TokenTree::Group(group) => mentions(group.stream(), name),
            _ => false,
        }
    })
}

fn for_each_option(
    attributes: &[Attribute],
    attribute: &str,
    mut take: impl FnMut(&str, &ParseNestedMeta<'_>) -> Result<()>,
) -> Result<()> {
    attributes
        .iter()
        .filter(|found| found.path().is_ident(attribute))
        .try_for_each(|found| {
            found.parse_nested_meta(|option| {
                take(&option.path.to_token_stream().to_string(), &option)
            })
        })
}

fn set_once<T>(slot: &mut Option<T>, value: T, option: &ParseNestedMeta<'_>) -> Result<()> {
    set_flag(&mut slot.replace(value).is_some(), option)
}

fn set_flag(flag: &mut bool, option: &ParseNestedMeta<'_>) -> Result<()> {
    match std::mem::replace(flag, true) {
        true => Err(option.error("this is given twice")),
        false => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::Struct;

    #[test]
    fn misuse_is_explained() {
        for (source, message) in [
            ("enum E { A }", "only a struct"),
            ("struct S<T> { a: T }", "no type or const parameters"),
            (
                "struct S<'a, 'b> { a: Text<'a>, b: Text<'b> }",
                "one lifetime",
            ),
            (
                "struct S { a: i32, #[key(group)] b: i32 }",
                "move `b` before `a`",
            ),
            ("struct S { #[key(descending)] a: i32 }", "`#[key(desc)]`"),
            ("struct S { #[key(desc, desc)] a: i32 }", "given twice"),
            ("#[key(group)] struct S { a: i32 }", "go on fields"),
            ("#[writable(name = \"X\")] struct S;", "class = "),
            (
                "#[writable(class = \"com/example/X\")] struct S;",
                "expected a Java class",
            ),
            (
                "struct S { #[writable(class = \"X\")] a: i32 }",
                "layout = ",
            ),
            ("struct S { children: Vec<(i32, S)> }", "cannot hold itself"),
        ] {
            let input = syn::parse_str(source).unwrap();
            let error = Struct::parse(&input).err().expect(source).to_string();
            assert!(error.contains(message), "{source}: {error}");
        }
    }

    #[test]
    fn a_namesake_in_another_module_is_not_recursion() {
        let input = syn::parse_str("struct S { inner: old::S }").unwrap();
        assert!(Struct::parse(&input).is_ok());
    }
}
