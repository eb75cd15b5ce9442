//! Where values come from and where they go, from which fields get their Java names.

use std::collections::{HashSet, VecDeque};

use super::classfile::Name;
use super::int_set::IntSet;

/// The most values visited in looking for one name.
const MAX_VISITS: usize = 256;
/// The most places of one value that are looked at.
const MAX_LABELS: usize = 8;

/// A read, an object, a loop or an unknown value. Later ones have higher numbers.
pub(super) type Id = usize;

/// A place that a value was put in.
#[derive(Clone, PartialEq)]
pub(super) enum Label {
    Field { name: Name, owner: Id },
    Variable(Name),
    MapKey,
    MapValue,
}

#[derive(Default)]
struct Node {
    /// What was computed from it, or holds it.
    flows_to: Vec<Id>,
    labels: Vec<Label>,
    /// For an unknown value, what it stems from, in words.
    origin: Option<Name>,
    /// For a number read, the values of its type.
    range: Option<IntSet>,
    /// The read on another path that this one was found to be.
    same_as: Option<Id>,
    /// For some bits of a number read, that number and the mask.
    bits_of: Option<(Id, i64)>,
    never_null: bool,
    unset: bool,
}

#[derive(Default)]
pub(super) struct Graph(Vec<Node>);

impl Graph {
    pub fn add(&mut self) -> Id {
        self.0.push(Node::default());
        self.0.len() - 1
    }

    pub fn add_read(&mut self, range: Option<IntSet>, never_null: bool) -> Id {
        let id = self.add();
        (self.0[id].range, self.0[id].never_null) = (range, never_null);
        id
    }

    /// Stands for `read & mask` as if that had been read, with these values.
    pub fn add_bits(&mut self, read: Id, mask: i64, range: IntSet) -> Id {
        let id = self.add_read(Some(range), true);
        self.0[id].bits_of = Some((read, mask));
        self.flow(read, id);
        id
    }

    /// The number that was really read, and the mask if this is only some of its bits.
    pub fn source(&self, id: Id) -> (Id, Option<i64>) {
        match self.0[id].bits_of {
            Some((read, mask)) => (self.canonical(read), Some(mask)),
            None => (self.canonical(id), None),
        }
    }

    pub fn flow(&mut self, from: Id, to: Id) {
        if from != to && self.0[from].flows_to.last() != Some(&to) {
            self.0[from].flows_to.push(to);
        }
    }

    pub fn label(&mut self, id: Id, label: Label) {
        self.0[id].labels.push(label);
    }

    pub fn origin(&self, id: Id) -> Option<Name> {
        self.0[id].origin.clone()
    }

    pub fn set_origin(&mut self, id: Id, origin: Option<Name>) {
        self.0[id].origin = origin;
    }

    pub fn range(&self, id: Id) -> Option<&IntSet> {
        self.0[id].range.as_ref()
    }

    pub fn is_never_null(&self, id: Id) -> bool {
        self.0[id].never_null
    }

    /// Whether it is a field that no constructor sets.
    pub fn is_unset(&self, id: Id) -> bool {
        self.0[id].unset
    }

    pub fn mark_unset(&mut self, id: Id) {
        self.0[id].unset = true;
    }

    pub fn unify(&mut self, kept: Id, other: Id) {
        let (kept, other) = (self.canonical(kept), self.canonical(other));
        if kept != other {
            self.0[other].same_as = Some(kept);
            self.flow(kept, other);
        }
    }

    pub fn canonical(&self, mut id: Id) -> Id {
        while let Some(same) = self.0[id].same_as {
            id = same;
        }
        id
    }

    /// Whether the value itself, and not only something made from it, is put in a field.
    pub fn is_stored(&self, id: Id) -> bool {
        self.0[id]
            .labels
            .iter()
            .any(|label| matches!(label, Label::Field { .. }))
    }

    /// The places that a value ends up in, nearest first, short of where `owner` is itself kept.
    pub fn labels(&self, id: Id, owner: Id) -> Vec<&Label> {
        let mut labels = Vec::new();
        let mut seen = HashSet::from([id, owner]);
        let mut pending = VecDeque::from([id]);
        while let Some(next) = pending.pop_front() {
            labels.extend(self.0[next].labels.iter().take(MAX_LABELS));
            let room = MAX_VISITS.saturating_sub(seen.len());
            pending.extend(
                self.0[next]
                    .flows_to
                    .iter()
                    .take(room)
                    .filter(|&&to| seen.insert(to)),
            );
        }
        labels
    }
}
