//! A layout as Rust structs with this crate's derives.

use std::collections::BTreeSet;

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::layout::{Taken, simple_name, without_classes};
use crate::writable::{Count, Field, IntType, Presence, Schema};

/// Names that the generated code itself may use.
const USED_TYPES: [&str; 16] = [
    "Bytes",
    "Clone",
    "Counted",
    "Debug",
    "JavaStr",
    "Key",
    "Nullable",
    "Option",
    "PartialEq",
    "Self",
    "Text",
    "VInt",
    "VLong",
    "Value",
    "Vec",
    "Writable",
];
const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return self static struct super trait true try type typeof unsafe unsized use virtual where while yield";

/// The source of a struct for this class, and of one for each class or group of fields in it.
pub(super) fn source(class: &str, schema: &Schema) -> String {
    let mut generator = Generator::default();
    USED_TYPES
        .iter()
        .for_each(|name| drop(generator.names.distinct(name)));
    generator.imports.insert("Writable");
    let whole = match schema.plain() {
        Schema::Struct(_) | Schema::Linked(_) => schema.plain().clone(),
        _ => Schema::Struct(vec![Field::new("value", schema.clone())]),
    };
    generator.structure(Some(class), simple_name(class), &whole);

    let imports: Vec<_> = generator.imports.into_iter().collect();
    let mut source = match &imports[..] {
        [only] => format!("use hseq::writable::{only};\n"),
        _ => format!("use hseq::writable::{{{}}};\n", imports.join(", ")),
    };
    source += "\n// A layout tells nothing of compareTo or hashCode: check both against the Java class.\n";
    if imports.contains(&"Key") {
        source += "// `Key` orders by each field in turn, ascending, and hashes as `31 * hash + field`.\n\
            // Change that with #[key(desc)], #[key(group)] and #[key(hash = function)].\n";
    }
    generator
        .structs
        .iter()
        .rev()
        .fold(source, |source, made| source + "\n" + &made.source)
}

#[derive(Default)]
struct Generator {
    imports: BTreeSet<&'static str>,
    names: Taken,
    structs: Vec<Generated>,
}

struct Generated {
    class: Option<String>,
    schema: Schema,
    /// With its lifetime, if it has one.
    name: String,
    source: String,
}

impl Generator {
    fn structure(&mut self, class: Option<&str>, name: &str, schema: &Schema) -> String {
        let is_same = |made: &&Generated| {
            class.is_some() && made.class.as_deref() == class && made.schema == *schema
        };
        if let Some(made) = self.structs.iter().find(is_same) {
            return made.name.clone();
        }
        let mut name = self.names.distinct(&type_name(name));
        let mut body = String::new();
        let mut taken = Taken::default();
        let mut borrows = false;
        for (field, is_gathered) in separable_fields(schema) {
            let native = if is_gathered {
                None
            } else {
                self.native(&field.schema, &field.name)
            };
            if native.is_none() {
                let layout = without_classes(field.schema).to_string();
                body += &format!("    #[writable(layout = {layout:?})]\n");
            }
            let rust_type = native.unwrap_or_else(|| self.import("Value").into());
            borrows |= rust_type.contains("'a");
            body += &format!(
                "    pub {}: {rust_type},\n",
                taken.distinct(&field_name(&field.name))
            );
        }
        if borrows {
            name += "<'a>";
        }
        let key = if schema.check_orderable().is_ok() {
            format!(", {}", self.import("Key"))
        } else {
            String::new()
        };
        let mut source = format!("#[derive(Debug, Clone, PartialEq, Writable{key})]\n");
        if let Some(class) = class {
            source += &format!("#[writable(class = {class:?})]\n");
        }
        source += &format!("pub struct {name} {{\n{body}}}\n");
        let class = class.map(String::from);
        self.structs.push(Generated {
            class,
            schema: schema.clone(),
            name: name.clone(),
            source,
        });
        name
    }

    fn import(&mut self, name: &'static str) -> &'static str {
        self.imports.insert(name);
        name
    }

    /// The Rust type with this wire form, if there is one. A struct with no class is named for its field.
    fn native(&mut self, schema: &Schema, field: &str) -> Option<String> {
        let before = (self.imports.clone(), self.structs.len());
        let native = self.try_native(schema, field);
        if native.is_none() {
            self.imports = before.0;
            self.structs.truncate(before.1);
        }
        native
    }

    fn try_native(&mut self, schema: &Schema, field: &str) -> Option<String> {
        Some(match schema {
            Schema::Class(class, inner)
                if matches!(**inner, Schema::Struct(_) | Schema::Linked(_)) =>
            {
                self.structure(Some(class), simple_name(class), inner)
            }
            Schema::Class(_, inner) => self.try_native(inner, field)?,
            Schema::Struct(_) | Schema::Linked(_) => {
                self.structure(None, &format!("{field}_item"), schema)
            }
            Schema::Null => "()".into(),
            Schema::Bool => "bool".into(),
            Schema::Integer(form) => self.integer(*form)?.into(),
            Schema::Version(_) => "i8".into(),
            Schema::Char => "u16".into(),
            Schema::Float => "f32".into(),
            Schema::Double => "f64".into(),
            Schema::Text => format!("{}<'a>", self.import("Text")),
            Schema::Utf => format!("{}<'a>", self.import("JavaStr")),
            Schema::Bytes => format!("{}<'a>", self.import("Bytes")),
            Schema::Binary(Count::Fixed(length)) => format!("[u8; {length}]"),
            Schema::Array(item) => format!("Vec<{}>", self.try_native(item, field)?),
            Schema::List(count, item) => {
                let item = self.try_native(item, field)?;
                self.list(*count, item)?
            }
            Schema::Map(count, key, value) => {
                let entry = format!(
                    "({}, {})",
                    self.try_native(key, field)?,
                    self.try_native(value, field)?
                );
                self.list(*count, entry)?
            }
            Schema::Optional(Presence::IfTrue, inner) => {
                format!("Option<{}>", self.try_native(inner, field)?)
            }
            Schema::Optional(Presence::IfFalse, inner) => {
                format!(
                    "{}<{}>",
                    self.import("Nullable"),
                    self.try_native(inner, field)?
                )
            }
            _ => return None,
        })
    }

    fn integer(&mut self, form: IntType) -> Option<&'static str> {
        Some(match form {
            IntType::Byte => "i8",
            IntType::UByte => "u8",
            IntType::Short => "i16",
            IntType::UShort => "u16",
            IntType::Int => "i32",
            IntType::Long => "i64",
            IntType::VInt => self.import("VInt"),
            IntType::VLong => self.import("VLong"),
            _ => return None,
        })
    }

    fn list(&mut self, count: Count, item: String) -> Option<String> {
        match count {
            Count::Prefix(IntType::Int) => Some(format!("Vec<{item}>")),
            Count::Prefix(form) => Some(format!(
                "{}<{}, {item}>",
                self.import("Counted"),
                self.integer(form)?
            )),
            _ => None,
        }
    }
}

/// A struct's fields, with those that depend on each other gathered into one, marked true.
fn separable_fields(schema: &Schema) -> Vec<(Field, bool)> {
    let (Schema::Struct(fields) | Schema::Linked(fields)) = schema else {
        return Vec::new();
    };
    let alone = |field: &Field| (field.clone(), false);
    let depends = |field: &Field| field.schema.outside_link().is_some();
    let (Some(first), Some(last)) = (
        fields.iter().position(depends),
        fields.iter().rposition(depends),
    ) else {
        return fields.iter().map(alone).collect();
    };
    let group = |start: usize| Schema::structure(fields[start..=last].to_vec());
    let starts: Vec<_> = (0..=first).collect();
    let start = starts
        .partition_point(|&start| group(start).outside_link().is_none())
        .saturating_sub(1);
    let gathered = (Field::new("fields", group(start)), true);
    fields[..start]
        .iter()
        .map(alone)
        .chain([gathered])
        .chain(fields[last + 1..].iter().map(alone))
        .collect()
}

/// The name with a space for each character that is not an ASCII letter or digit.
fn words(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), " ")
}

fn field_name(name: &str) -> String {
    let name = words(name).to_snake_case();
    match name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        true if KEYWORDS.split_whitespace().any(|keyword| keyword == name) => name + "_",
        true => name,
        false => format!("field{name}"),
    }
}

fn type_name(name: &str) -> String {
    let name = words(name).to_upper_camel_case();
    match name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        true => name,
        false => format!("Class{name}"),
    }
}
