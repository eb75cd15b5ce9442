//! From a trace of reads to a `Schema`: counts join their lists, flags join their fields.

mod condition;
mod names;

use std::collections::HashMap;

use super::classfile::Name;
use super::graph::{Graph, Id};
use super::int_set::IntSet;
use super::trace::{self, Container, Item};
use crate::Result;
use crate::error::error;
use crate::writable::{Count, Field, MAX_DEPTH, Presence, Schema, Variant};
use names::{Names, Scope};
pub(super) use names::{Taken, simple_name};

/// The most values in one layout, at every depth together.
const MAX_FIELDS: usize = 10_000;

/// The layout of an object that was read, with each interpreted class named by a `Schema::Class`.
pub(super) fn schema(item: &Item, graph: &Graph) -> Result<Schema> {
    let mut builder = Builder {
        graph,
        uses: HashMap::new(),
        fields: 0,
    };
    builder.count_uses(std::slice::from_ref(item))?;
    let mut schema = builder.single(item, Scope::default())?;
    check(&mut schema, 1)?;
    Ok(schema)
}

/// Fails for a type that `--key` could not take.
fn check(schema: &mut Schema, depth: usize) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(error!(Limit, "the layout nests more than {MAX_DEPTH} deep"));
    }
    if schema
        .link_mut()
        .is_some_and(|link| names::is_unresolved(link))
    {
        return Err(error!(
            Unsupported,
            "a count or a flag inside one nested class decides what is read outside it"
        ));
    }
    schema
        .children_mut()
        .into_iter()
        .try_for_each(|child| check(child, depth + 1))
}

/// The same layout as a user would type it.
pub(super) fn without_classes(mut schema: Schema) -> Schema {
    fn strip(schema: &mut Schema) {
        if let Schema::Class(class, inner) = schema
            && Schema::for_class(class).is_none()
        {
            *schema = std::mem::replace(inner, Schema::Null);
        }
        schema.children_mut().into_iter().for_each(strip);
    }
    strip(&mut schema);
    schema
}

/// A field whose name is not settled.
struct Draft {
    id: Id,
    names: Names,
    schema: Schema,
}

struct Builder<'a> {
    graph: &'a Graph,
    /// For each number read, how many counts and choices that are still apart from it depend on it.
    uses: HashMap<Id, usize>,
    fields: usize,
}

impl Builder<'_> {
    fn count_uses(&mut self, items: &[Item]) -> Result<()> {
        self.fields += items.len();
        if self.fields > MAX_FIELDS {
            return Err(error!(Limit, "more than {MAX_FIELDS} fields"));
        }
        for item in items {
            if let Some(read) = item.depends_on() {
                *self.uses.entry(self.graph.source(read).0).or_default() += 1;
            }
            item.parts()
                .into_iter()
                .try_for_each(|part| self.count_uses(part))?;
        }
        Ok(())
    }

    fn uses(&self, read: Id) -> usize {
        self.uses
            .get(&self.graph.canonical(read))
            .copied()
            .unwrap_or(0)
    }

    fn single(&mut self, item: &Item, scope: Scope) -> Result<Schema> {
        let mut drafts = self.drafts(std::slice::from_ref(item), scope)?;
        Ok(drafts.pop().map_or(Schema::Null, |draft| draft.schema))
    }

    fn drafts(&mut self, items: &[Item], scope: Scope) -> Result<Vec<Draft>> {
        let mut drafts = Vec::new();
        items
            .iter()
            .try_for_each(|item| self.add(item, scope, &mut drafts))?;
        Ok(drafts)
    }

    fn add(&mut self, item: &Item, scope: Scope, drafts: &mut Vec<Draft>) -> Result<()> {
        let (id, schema) = match *item {
            Item::Choice { tag, ref cases } => return self.add_choice(tag, cases, scope, drafts),
            Item::Read { id, ref schema } => (id, schema.clone()),
            Item::Bytes { id, count } => (id, self.counted(count, drafts, Schema::Binary)),
            Item::Repeat {
                id,
                count,
                ref body,
            } => {
                let mut parts = self.drafts(
                    body,
                    Scope {
                        round: Some(id),
                        ..scope
                    },
                )?;
                let schema = match &mut parts[..] {
                    [key, value]
                        if key.names.is_map_key
                            && value.names.is_map_value
                            && self.uses(key.id) == 0 =>
                    {
                        let [key, value] = [key, value].map(|part| Box::new(part.schema.clone()));
                        self.counted(count, drafts, |count| Schema::Map(count, key, value))
                    }
                    _ => {
                        let element = Box::new(self.value_of(parts));
                        self.counted(count, drafts, |count| Schema::List(count, element))
                    }
                };
                (id, schema)
            }
            Item::Object {
                id,
                object,
                ref class,
                ref body,
            } => {
                let mut fields = self.drafts(
                    body,
                    Scope {
                        object,
                        round: None,
                    },
                )?;
                let schema = match &fields[..] {
                    [] => return Ok(()),
                    // A subclass of `Text` or the like that adds nothing.
                    [only]
                        if only.names.is_empty() && !matches!(only.schema, Schema::Integer(_)) =>
                    {
                        fields.remove(0).schema
                    }
                    _ => Schema::Class(class.to_string(), Box::new(self.structure(fields))),
                };
                (id, schema)
            }
            Item::Container {
                id,
                kind,
                ref types,
            } => (id, self.container(kind, types)?),
        };
        drafts.push(Draft {
            id: self.graph.canonical(id),
            names: Names::of(item, scope, self.graph),
            schema,
        });
        Ok(())
    }

    fn container(&mut self, kind: Container, types: &[(Name, Item)]) -> Result<Schema> {
        let mut variants = Vec::new();
        for (tag, (class, item)) in (0..).zip(types) {
            let schema = self.single(item, Scope::default())?;
            variants.push(Variant {
                tag,
                name: class.to_string(),
                schema,
            });
        }
        let first = variants
            .first()
            .ok_or_else(|| error!(Unsupported, "a GenericWritable of no types"))?;
        Ok(match kind {
            Container::Array => Schema::Array(first.schema.clone().into()),
            Container::Array2d => Schema::Array2d(first.schema.clone().into()),
            Container::Generic => Schema::Generic(names::distinct_variants(variants)),
        })
    }

    /// The one value that a list's round or an optional part holds.
    fn value_of(&self, mut drafts: Vec<Draft>) -> Schema {
        match drafts.len() {
            1 => drafts.remove(0).schema,
            _ => self.structure(drafts),
        }
    }

    fn structure(&self, mut drafts: Vec<Draft>) -> Schema {
        let names = names::settle(&drafts, |draft| self.uses(draft.id) > 0);
        let links: HashMap<_, _> = drafts
            .iter()
            .zip(&names)
            .map(|(draft, name)| (names::link(draft.id), name.clone()))
            .collect();
        drafts
            .iter_mut()
            .for_each(|draft| names::resolve_links(&mut draft.schema, &links));
        Schema::structure(
            names
                .iter()
                .zip(drafts)
                .map(|(name, draft)| Field::new(name, draft.schema))
                .collect(),
        )
    }

    /// The field just before, if it is this number and `uses` things alone depend on it.
    fn adjacent<'d>(&self, read: Id, uses: usize, drafts: &'d [Draft]) -> Option<&'d Schema> {
        let last = drafts
            .last()
            .filter(|last| last.id == self.graph.canonical(read))?;
        (self.uses(read) == uses).then_some(&last.schema)
    }

    /// A list or run of bytes, which takes over its count where that stands just before it.
    fn counted(
        &self,
        count: trace::Count,
        drafts: &mut Vec<Draft>,
        make: impl FnOnce(Count) -> Schema,
    ) -> Schema {
        let read = match count {
            trace::Count::Fixed(count) => return make(Count::Fixed(count)),
            trace::Count::Read(read) => read,
        };
        if let Some(&Schema::Integer(prefix)) = self.adjacent(read, 1, drafts) {
            drafts.pop();
            return match make(Count::Prefix(prefix)) {
                Schema::Binary(Count::INT) => Schema::Bytes,
                schema => schema,
            };
        }
        let link = names::link(self.graph.canonical(read));
        Schema::CountedBy(link, Box::new(make(Count::INT)))
    }

    fn add_choice(
        &mut self,
        tag: Id,
        cases: &[(IntSet, Vec<Item>)],
        scope: Scope,
        drafts: &mut Vec<Draft>,
    ) -> Result<()> {
        let reading: Vec<_> = cases.iter().filter(|case| !case.1.is_empty()).collect();
        let skipped = IntSet::union(
            cases
                .iter()
                .filter(|case| case.1.is_empty())
                .map(|case| &case.0),
        );

        // `if (n > 0)` or `if (n != -1)` round what n counts.
        if let [(_, items)] = reading[..]
            && let [item @ (Item::Bytes { .. } | Item::Repeat { .. })] = &items[..]
            && item.depends_on().map(|read| self.graph.canonical(read))
                == Some(self.graph.canonical(tag))
            && matches!(self.adjacent(tag, 2, drafts), Some(Schema::Integer(_)))
            && !skipped.overlaps(&IntSet::range(1, i64::MAX))
        {
            self.uses.insert(self.graph.canonical(tag), 1);
            self.add(item, scope, drafts)?;
            if let Some(list) = drafts
                .last_mut()
                .filter(|_| skipped.overlaps(&IntSet::single(-1)))
            {
                list.schema = Schema::Optional(Presence::NegativeCount, list.schema.clone().into());
            }
            return Ok(());
        }

        let mut parts = Vec::new();
        for (set, items) in cases {
            parts.push((set.clone(), self.drafts(items, scope)?));
        }
        // In the order of their tags, whichever way round the compiler put the branches.
        parts.sort_by_key(|part| part.0.values().next());
        let (filled, empty): (Vec<_>, Vec<_>) = parts.iter().partition(|part| !part.1.is_empty());
        let has_one_name = filled
            .iter()
            .flat_map(|part| &part.1)
            .all(|d| d.names.shares_field_with(&filled[0].1[0].names));
        let merged = match (self.adjacent(tag, 1, drafts), &filled[..], &empty[..]) {
            (Some(Schema::Bool), [(set, fields)], [_]) if fields.len() == 1 || has_one_name => {
                let presence = if *set == IntSet::single(1) {
                    Presence::IfTrue
                } else {
                    Presence::IfFalse
                };
                let names = fields[0].names.clone();
                let fields = parts.into_iter().flat_map(|part| part.1).collect();
                (
                    names,
                    Schema::Optional(presence, self.value_of(fields).into()),
                )
            }
            // One field that is of another class for each value of the tag.
            (Some(&Schema::Integer(form)), [first, _, ..], _)
                if has_one_name
                    && parts
                        .iter()
                        .all(|part| part.0.len() == 1 && part.1.len() <= 1) =>
            {
                (
                    first.1[0].names.clone(),
                    Schema::Union(form, variants(parts)),
                )
            }
            _ => {
                let (read, mask) = self.graph.source(tag);
                let (merged, is_needed) =
                    condition::merge(names::link(read), mask, parts, |id| self.uses(id) > 0);
                self.uses
                    .entry(read)
                    .and_modify(|uses| *uses -= usize::from(!is_needed));
                drafts.extend(merged);
                return Ok(());
            }
        };
        // It takes the place of its tag.
        if let Some(last) = drafts.last_mut() {
            self.uses.remove(&last.id);
            (last.names, last.schema) = merged;
        }
        Ok(())
    }
}

fn type_word(schema: &Schema) -> String {
    let word = schema
        .to_string()
        .split(|c: char| !c.is_alphanumeric())
        .next()
        .map(String::from);
    word.filter(|word| !word.is_empty())
        .unwrap_or("value".into())
}

fn variants(cases: Vec<(IntSet, Vec<Draft>)>) -> Vec<Variant> {
    let mut variants = Vec::new();
    for (set, mut drafts) in cases {
        let schema = drafts.pop().map_or(Schema::Null, |draft| draft.schema);
        let name = match &schema {
            Schema::Class(class, _) => simple_name(class).to_owned(),
            Schema::Optional(Presence::NegativeCount, inner) => type_word(inner),
            schema => type_word(schema),
        };
        variants.extend(set.values().next().map(|tag| Variant { tag, name, schema }));
    }
    names::distinct_variants(variants)
}
