//! Names for fields: Java's own wherever a value ends up in a field or a variable.

use std::collections::{HashMap, HashSet};

use super::Draft;
use crate::migrate::classfile::Name;
use crate::migrate::graph::{Graph, Id, Label};
use crate::migrate::trace::Item;
use crate::writable::{Schema, Variant};

/// How many of the reads inside a list or a class are asked where they go.
const MAX_READS_ASKED: usize = 8;

#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    /// The object being read into.
    pub object: Id,
    /// The loop that the fields are one round of.
    pub round: Option<Id>,
}

/// The places that a value goes to.
#[derive(Clone, Default)]
pub(super) struct Names {
    /// A field of the object being read.
    own: Option<Name>,
    /// The first field of any object: `x` in `this.point = new Point(in.readInt(), …)`.
    near: Option<Name>,
    variable: Option<Name>,
    /// It is only a source of several fields, as a byte of flags or a buffer is.
    is_spread: bool,
    in_round: bool,
    pub is_map_key: bool,
    pub is_map_value: bool,
}

impl Names {
    pub fn of(item: &Item, scope: Scope, graph: &Graph) -> Self {
        let mut names = Self {
            in_round: scope.round.is_some(),
            ..Self::default()
        };
        let mut ids = Vec::new();
        match item {
            // What several fields of a class go to says nothing of the class.
            Item::Object { id, body, .. } if body.len() > 1 => ids.push(*id),
            _ => collect_ids(item, &mut ids),
        }
        // A list is named by what holds its items, and a class by what holds it, not by their parts.
        let is_outside = |owner: Id| match *item {
            Item::Repeat { id, .. } => owner < id,
            Item::Object { object, .. } => owner != object,
            _ => true,
        };
        for (index, id) in ids.into_iter().enumerate() {
            for label in graph.labels(id, scope.object) {
                match label {
                    Label::Field { name, owner } if is_outside(*owner) => {
                        if *owner == scope.object {
                            let own = names.own.get_or_insert(name.clone());
                            names.is_spread |= own != name && index == 0 && !graph.is_stored(id);
                        }
                        if scope.round.is_none_or(|round| *owner > round) {
                            names.near.get_or_insert(name.clone());
                        }
                    }
                    Label::Variable(name) if index == 0 => {
                        names.variable.get_or_insert(name.clone());
                    }
                    // A list's items are told apart by the nearest map, and the list itself by the last.
                    Label::MapKey | Label::MapValue
                        if matches!(item, Item::Repeat { .. })
                            || !(names.is_map_key || names.is_map_value) =>
                    {
                        names.is_map_key = *label == Label::MapKey;
                        names.is_map_value = *label == Label::MapValue;
                    }
                    _ => {}
                }
            }
        }
        names
    }

    pub fn is_empty(&self) -> bool {
        self.near.is_none() && self.variable.is_none()
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.own, &self.near) == (&other.own, &other.near)
            && (self.near.is_some() || self.variable == other.variable)
    }

    /// Whether both values end up under one field of the object being read.
    pub fn shares_field_with(&self, other: &Self) -> bool {
        self.own == other.own
    }

    /// The best first.
    fn candidates(&self) -> Vec<&str> {
        let order = match self.in_round {
            true => [&self.near, &self.variable, &self.own],
            false if self.is_spread => [&self.variable, &self.own, &self.near],
            false => [&self.own, &self.near, &self.variable],
        };
        order
            .into_iter()
            .filter_map(|name| name.as_deref())
            .collect()
    }
}

fn collect_ids(item: &Item, ids: &mut Vec<Id>) {
    ids.extend(item.id());
    for inner in item.parts().into_iter().flatten() {
        if ids.len() < MAX_READS_ASKED {
            collect_ids(inner, ids);
        }
    }
}

/// A different name for each field. A count or a flag gives way to the fields that depend on it.
pub(super) fn settle(drafts: &[Draft], is_linked_to: impl Fn(&Draft) -> bool) -> Vec<String> {
    let mut claims: HashMap<&str, usize> = HashMap::new();
    for draft in drafts.iter().filter(|draft| !is_linked_to(draft)) {
        let names: HashSet<_> = draft.names.candidates().into_iter().collect();
        names
            .into_iter()
            .for_each(|name| *claims.entry(name).or_default() += 1);
    }
    let mut taken = Taken::default();
    let names = drafts.iter().map(|draft| {
        let candidates = draft.names.candidates();
        let name = match is_linked_to(draft) {
            true => {
                let stand_in = if draft.schema == Schema::Bool {
                    "flag"
                } else {
                    "number"
                };
                candidates
                    .iter()
                    .find(|name| !claims.contains_key(*name))
                    .copied()
                    .unwrap_or(stand_in)
            }
            false => {
                let unshared = candidates.iter().find(|name| claims[*name] == 1);
                unshared.or(candidates.first()).copied().unwrap_or(
                    if matches!(draft.schema, Schema::Version(_)) {
                        "version"
                    } else {
                        "value"
                    },
                )
            }
        };
        taken.distinct(name)
    });
    names.collect()
}

/// For each name given out, the next number to try after it.
#[derive(Default)]
pub(in crate::migrate) struct Taken(HashMap<String, usize>);

impl Taken {
    /// The name, or the first of `name2`, `name3` and so on that is free.
    pub fn distinct(&mut self, name: &str) -> String {
        let mut candidate = name.to_owned();
        while self.0.contains_key(&candidate) {
            let next = self.0.entry(name.to_owned()).or_insert(2);
            candidate = format!("{name}{next}");
            *next += 1;
        }
        self.0.insert(candidate.clone(), 2);
        candidate
    }
}

pub(super) fn distinct_variants(mut variants: Vec<Variant>) -> Vec<Variant> {
    let mut taken = Taken::default();
    variants
        .iter_mut()
        .for_each(|variant| variant.name = taken.distinct(&variant.name));
    variants
}

/// A class's name without its package or outer classes.
pub(in crate::migrate) fn simple_name(class: &str) -> &str {
    class
        .rsplit(['.', '$'])
        .find(|part| !part.is_empty())
        .unwrap_or(class)
}

/// Stands for a field until that has a name. No Java name holds a semicolon.
pub(super) fn link(read: Id) -> String {
    format!(";{read}")
}

pub(super) fn is_unresolved(link: &str) -> bool {
    link.starts_with(';')
}

/// Puts names in place of the links to one struct's fields. A link stays where an inner field
/// would hide the one that it means.
pub(super) fn resolve_links(schema: &mut Schema, links: &HashMap<String, String>) {
    fn visit(schema: &mut Schema, links: &HashMap<String, String>, hidden: &mut Vec<String>) {
        if let Some(link) = schema.link_mut()
            && let Some(name) = links.get(link).filter(|name| !hidden.contains(name))
        {
            link.clone_from(name);
        }
        let outer = hidden.len();
        if let Schema::Struct(fields) | Schema::Linked(fields) = schema {
            hidden.extend(fields.iter().map(|field| field.name.clone()));
        }
        schema
            .children_mut()
            .into_iter()
            .for_each(|child| visit(child, links, hidden));
        hidden.truncate(outer);
    }
    visit(schema, links, &mut Vec::new());
}
