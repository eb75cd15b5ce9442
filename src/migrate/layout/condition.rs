//! Fields that are there only for some values of an earlier one.

use std::collections::HashMap;

use super::Draft;
use crate::migrate::graph::Id;
use crate::migrate::int_set::IntSet;
use crate::writable::{Condition, Schema};

/// Lays the cases of a choice end to end, with a field that several have given once. Also tells
/// whether any field is left with a condition.
pub(super) fn merge(
    field: String,
    mask: Option<i64>,
    cases: Vec<(IntSet, Vec<Draft>)>,
    is_linked_to: impl Fn(Id) -> bool,
) -> (Vec<Draft>, bool) {
    let valid = IntSet::union(cases.iter().map(|case| &case.0));
    let mut merged: Vec<(IntSet, Draft)> = Vec::new();
    for (set, drafts) in cases {
        let mut next = 0;
        let mut unmatched = Vec::new();
        for draft in drafts {
            let is_same = |(_, other): &(IntSet, Draft)| {
                other.names.is_same_as(&draft.names)
                    && other.schema == draft.schema
                    && !is_linked_to(other.id)
                    && !is_linked_to(draft.id)
            };
            let Some(found) = merged[next..]
                .iter()
                .position(is_same)
                .map(|found| next + found)
            else {
                unmatched.push((set.clone(), draft));
                continue;
            };
            merged[found].0 = IntSet::union([&merged[found].0, &set]);
            next = found + unmatched.len() + 1;
            merged.splice(found..found, unmatched.drain(..));
        }
        merged.append(&mut unmatched);
    }

    let mut is_needed = false;
    let drafts = merged.into_iter().map(|(set, mut draft)| {
        // An inner test of the same field has narrowed this one's values already.
        let is_covered = matches!(&draft.schema, Schema::When(inner, _)
            if inner.field == field && inner.mask.is_none() && mask.is_none());
        if set != valid && !is_covered {
            is_needed = true;
            let (mask, set) = match mask {
                Some(_) => (mask, set),
                None => as_bits(&set, &valid).map_or((None, set), |(mask, set)| (Some(mask), set)),
            };
            let condition = Condition {
                field: field.clone(),
                mask,
                values: set.ranges().collect(),
            };
            draft.schema = Schema::When(condition, draft.schema.into());
        }
        draft
    });
    (drafts.collect(), is_needed)
}

/// The bits of a byte that tell `set` from the rest of `valid`, and their values in it, if that is
/// shorter to say.
fn as_bits(set: &IntSet, valid: &IntSet) -> Option<(i64, IntSet)> {
    if valid.len() > 256 {
        return None;
    }
    let members = |mask: i64| {
        let mut answers = HashMap::new();
        let mut members = Vec::new();
        for value in valid.values() {
            let is_member = set.overlaps(&IntSet::single(value));
            if *answers.entry(value & mask).or_insert(is_member) != is_member {
                return None;
            }
            members.extend(is_member.then(|| IntSet::single(value & mask)));
        }
        Some(IntSet::union(&members))
    };
    let fewer = |mask: i64, bit: u32| {
        Some(mask & !(1_i64 << bit))
            .filter(|&m| members(m).is_some())
            .unwrap_or(mask)
    };
    let mask = (0..8).fold(0xff, fewer);
    let bits = members(mask)?;
    (bits.ranges().count() < set.ranges().count()).then_some((mask, bits))
}
