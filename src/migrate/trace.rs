//! What a `readFields` reads, in order: the interpreter's result, before it becomes a `Schema`.

use super::classfile::Name;
use super::graph::{Graph, Id};
use super::int_set::IntSet;
use crate::writable::Schema;

#[derive(Clone)]
pub(super) enum Item {
    /// One value of a known type.
    Read {
        id: Id,
        schema: Schema,
    },
    Bytes {
        id: Id,
        count: Count,
    },
    /// A loop. Objects with a higher id than its own are made anew in each round.
    Repeat {
        id: Id,
        count: Count,
        body: Vec<Item>,
    },
    /// What is read for each set of values of an earlier number.
    Choice {
        tag: Id,
        cases: Vec<(IntSet, Vec<Item>)>,
    },
    /// The `readFields` of a class that was interpreted.
    Object {
        id: Id,
        object: Id,
        class: Name,
        body: Vec<Item>,
    },
    /// One of Hadoop's containers, with a class name and an item for each type that it holds.
    Container {
        id: Id,
        kind: Container,
        types: Vec<(Name, Item)>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Count {
    Fixed(usize),
    Read(Id),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    Array,
    Array2d,
    Generic,
}

impl Item {
    pub fn id(&self) -> Option<Id> {
        match *self {
            Self::Choice { .. } => None,
            Self::Read { id, .. }
            | Self::Bytes { id, .. }
            | Self::Repeat { id, .. }
            | Self::Object { id, .. }
            | Self::Container { id, .. } => Some(id),
        }
    }

    /// The earlier number that it takes as its count or its tag.
    pub fn depends_on(&self) -> Option<Id> {
        match *self {
            Self::Bytes {
                count: Count::Read(read),
                ..
            }
            | Self::Repeat {
                count: Count::Read(read),
                ..
            }
            | Self::Choice { tag: read, .. } => Some(read),
            _ => None,
        }
    }

    /// The traces inside it.
    pub fn parts(&self) -> Vec<&[Item]> {
        match self {
            Self::Read { .. } | Self::Bytes { .. } => Vec::new(),
            Self::Repeat { body, .. } | Self::Object { body, .. } => vec![body],
            Self::Choice { cases, .. } => cases.iter().map(|case| &case.1[..]).collect(),
            Self::Container { types, .. } => {
                types.iter().map(|t| std::slice::from_ref(&t.1)).collect()
            }
        }
    }
}

/// Whether two paths read alike. If so, `graph` takes each pair of their reads for one.
pub(super) fn same_reads(a: &[Item], b: &[Item], graph: &mut Graph) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_item(a, b, graph))
}

fn same_item(a: &Item, b: &Item, graph: &mut Graph) -> bool {
    use Item::*;
    let same_count = |graph: &Graph, a: Count, b: Count| match (a, b) {
        (Count::Read(a), Count::Read(b)) => graph.canonical(a) == graph.canonical(b),
        _ => a == b,
    };
    match (a, b) {
        (
            Read { id, schema },
            Read {
                id: other,
                schema: theirs,
            },
        ) => {
            graph.unify(*id, *other);
            schema == theirs
        }
        (Bytes { count, .. }, Bytes { count: theirs, .. }) => same_count(graph, *count, *theirs),
        (
            Repeat { count, body, .. },
            Repeat {
                count: their_count,
                body: theirs,
                ..
            },
        ) => same_count(graph, *count, *their_count) && same_reads(body, theirs, graph),
        (
            Choice { tag, cases },
            Choice {
                tag: their_tag,
                cases: theirs,
            },
        ) => {
            graph.canonical(*tag) == graph.canonical(*their_tag)
                && cases.len() == theirs.len()
                && cases
                    .iter()
                    .zip(theirs)
                    .all(|(a, b)| a.0 == b.0 && same_reads(&a.1, &b.1, graph))
        }
        (Object { body, .. }, Object { body: theirs, .. }) => same_reads(body, theirs, graph),
        (
            Container { kind, types, .. },
            Container {
                kind: their_kind,
                types: theirs,
                ..
            },
        ) => {
            kind == their_kind
                && types.len() == theirs.len()
                && types
                    .iter()
                    .zip(theirs)
                    .all(|(a, b)| same_item(&a.1, &b.1, graph))
        }
        _ => false,
    }
}
