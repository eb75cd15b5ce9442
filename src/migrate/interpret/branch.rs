//! Branches: every way is followed, and the paths are merged where they meet.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::state::{ENDED, Object, State};
use super::{Id, Machine, Value};
use crate::Result;
use crate::migrate::classfile::{Comparison, Operands};
use crate::migrate::int_set::{IntSet, group};
use crate::migrate::trace::{Item, same_reads};

/// What decides between paths.
pub(super) enum Cause {
    /// A number that was read.
    Tag(Id),
    /// Whether a field that no constructor sets is null. In a new object it is, on the first path.
    Unset(Value),
    /// Something that the record does not tell.
    Unknown(Value),
}

impl Machine<'_> {
    pub(super) fn branch_if(
        &mut self,
        state: &mut State,
        test: Comparison,
        operands: Operands,
        target: usize,
    ) -> Result<()> {
        let slots = if operands == Operands::Longs { 2 } else { 1 };
        let b = match operands {
            Operands::IntWithZero => Value::Int(0),
            Operands::ReferenceWithNull => Value::Null,
            _ => self.pop(state, slots)?,
        };
        let a = self.pop(state, slots)?;
        // Where to go if the condition is 0, and if it is 1.
        let mut targets = [state.at + 1, target];
        let condition = match operands {
            Operands::ReferenceWithNull | Operands::References => {
                if test == Comparison::NotEqual {
                    targets.reverse();
                }
                if b == Value::Null && matches!(a, Value::Symbol(id, _) if self.graph.is_unset(id))
                {
                    let ways = [targets[1], targets[0]].map(|target| (IntSet::all(), target));
                    return self.branch(state, Cause::Unset(a), ways.into());
                }
                self.identical(state, [a, b])
            }
            _ if self.loop_test(state, test, [&a, &b], targets)? => return Ok(()),
            _ => self.compare(state, test, [a, b]),
        };
        self.branch_switch(state, condition, &[(0, targets[0])], targets[1])
    }

    pub(super) fn branch_switch(
        &mut self,
        state: &mut State,
        value: Value,
        cases: &[(i32, usize)],
        default: usize,
    ) -> Result<()> {
        self.charge(cases.len() * cases.len() / 64);
        let target = |value: &Value| match *value {
            Value::Int(n) => Some(
                cases
                    .iter()
                    .find(|c| n == i64::from(c.0))
                    .map_or(default, |c| c.1),
            ),
            _ => None,
        };
        if let Some(target) = target(&value) {
            return self.jump(state, target);
        }
        if let Value::Either(either) = &value
            && let Some(tag) = either.tag
            && let ways = either
                .cases
                .iter()
                .map(|(set, v)| Some((set.clone(), target(v)?)))
            && let Some(ways) = ways.collect()
        {
            return self.branch(state, Cause::Tag(tag), ways);
        }
        if let Some((tag, 0)) = self.as_read(&value) {
            let mut ways: Vec<_> = cases
                .iter()
                .map(|c| (IntSet::single(c.0.into()), c.1))
                .collect();
            ways.push((
                IntSet::union(ways.iter().map(|way| &way.0)).complement(),
                default,
            ));
            let possible = self.possible(state, tag);
            ways.iter_mut()
                .for_each(|way| way.0 = way.0.intersection(&possible));
            return self.branch(state, Cause::Tag(tag), ways);
        }
        let targets = cases.iter().map(|case| case.1).chain([default]);
        self.branch(
            state,
            Cause::Unknown(value),
            targets.map(|t| (IntSet::all(), t)).collect(),
        )
    }

    fn branch(
        &mut self,
        state: &mut State,
        cause: Cause,
        ways: Vec<(IntSet, usize)>,
    ) -> Result<()> {
        self.fork(state, cause, group(ways), Self::jump)
    }

    /// Runs the next instruction once for each case of an operand, if that has cases.
    pub(super) fn fork_on_operand(&mut self, state: &mut State, depth: usize) -> Result<bool> {
        let Some(index) = state.stack.len().checked_sub(depth + 1) else {
            return Ok(false);
        };
        let value = self.narrowed(state, state.stack[index].clone());
        state.stack[index] = value.clone();
        let Value::Either(either) = &value else {
            return Ok(false);
        };
        let cause = either.tag.map_or(Cause::Unknown(value.clone()), Cause::Tag);
        self.fork(state, cause, either.cases.clone(), |machine, path, case| {
            path.stack[index] = case;
            machine.step(path)
        })?;
        Ok(true)
    }

    /// Starts a path for each way, and leaves `state` as their merger.
    pub(super) fn fork<T>(
        &mut self,
        state: &mut State,
        cause: Cause,
        ways: Vec<(IntSet, T)>,
        mut start: impl FnMut(&mut Self, &mut State, T) -> Result<()>,
    ) -> Result<()> {
        self.descend(|machine| {
            let mut paths = Vec::new();
            for (set, way) in ways {
                machine.check_steps()?;
                let mut path = machine.split(state);
                if let Cause::Tag(tag) = cause {
                    path.possible.insert(tag, set.clone());
                }
                start(machine, &mut path, way)?;
                paths.push((set, path));
            }
            machine.converge(state, &cause, paths)
        })
    }

    /// Control only moves forward, since a loop is one step. So running whichever paths are behind
    /// brings them all to the first instruction that they share.
    fn converge(
        &mut self,
        state: &mut State,
        cause: &Cause,
        mut paths: Vec<(IntSet, State)>,
    ) -> Result<()> {
        let forked = paths.len();
        loop {
            paths.retain(|path| path.1.at != ENDED);
            let Some(furthest) = paths.iter().map(|path| path.1.at).max() else {
                state.at = ENDED;
                return Ok(());
            };
            if paths.iter().all(|path| path.1.at == furthest) {
                break;
            }
            for (_, path) in &mut paths {
                self.run(path, furthest)?;
            }
        }
        let merged = match cause {
            _ if paths.len() == 1 => paths.remove(0).1,
            Cause::Tag(tag) => {
                let cases: Vec<_> = paths
                    .iter_mut()
                    .map(|(set, path)| (set.clone(), std::mem::take(&mut path.trace)))
                    .collect();
                if cases.iter().any(|case| !case.1.is_empty()) {
                    state.trace.push(Item::Choice { tag: *tag, cases });
                }
                self.merge(Some(*tag), paths)
            }
            Cause::Unset(value) | Cause::Unknown(value) => {
                let trace = std::mem::take(&mut paths[0].1.trace);
                for (_, other) in &paths[1..] {
                    if !same_reads(&trace, &other.trace, &mut self.graph) {
                        let source = self.describe(value);
                        return Err(self.beyond(format_args!("what is read depends on {source}")));
                    }
                }
                state.trace.extend(trace);
                match cause {
                    Cause::Unset(_) if paths.len() == forked => paths.remove(0).1,
                    _ => self.merge(None, paths),
                }
            }
        };
        state.continue_as(merged);
        Ok(())
    }

    /// One state that stands for all of these, which are at the same instruction. Its trace is empty.
    fn merge(&mut self, tag: Option<Id>, paths: Vec<(IntSet, State)>) -> State {
        let mut merged = State {
            at: paths[0].1.at,
            ..State::default()
        };
        merged.reads = paths.iter().map(|path| path.1.reads).max().unwrap_or(0);
        merged.locals = self.merge_slots(tag, &paths, |state| &state.locals);
        merged.stack = self.merge_slots(tag, &paths, |state| &state.stack);

        self.charge(2 * paths.len() * paths[0].1.possible.len());
        for read in paths[0].1.possible.keys() {
            let sets: Option<Vec<_>> = paths.iter().map(|path| path.1.possible.get(read)).collect();
            merged
                .possible
                .extend(sets.map(|sets| (*read, IntSet::union(sets))));
        }

        let ids: BTreeSet<Id> = paths
            .iter()
            .flat_map(|path| path.1.heap.keys())
            .copied()
            .collect();
        self.charge(ids.len() * paths.len() / 8);
        for id in ids {
            let copies: Vec<_> = paths
                .iter()
                .filter_map(|(set, path)| Some((set, self.object(path, id)?.clone())))
                .collect();
            merged.heap.insert(id, self.merge_objects(tag, &copies));
        }
        merged
    }

    fn merge_slots(
        &mut self,
        tag: Option<Id>,
        paths: &[(IntSet, State)],
        slots: fn(&State) -> &Vec<Value>,
    ) -> Vec<Value> {
        let shared = paths
            .iter()
            .map(|path| slots(&path.1).len())
            .min()
            .unwrap_or(0);
        self.charge(shared * paths.len() / 8);
        let cases = |i: usize| {
            paths
                .iter()
                .map(|p| (p.0.clone(), slots(&p.1)[i].clone()))
                .collect()
        };
        (0..shared)
            .map(|index| self.either(tag, cases(index)))
            .collect()
    }

    fn merge_objects(&mut self, tag: Option<Id>, copies: &[(&IntSet, Rc<Object>)]) -> Rc<Object> {
        let first = &copies[0].1;
        if copies.iter().all(|copy| Rc::ptr_eq(&copy.1, first)) {
            return first.clone();
        }
        let all: BTreeSet<_> = copies.iter().flat_map(|copy| copy.1.slots.keys()).collect();
        self.charge(all.len() * copies.len() / 8);
        let mut slots = BTreeMap::new();
        for slot in all {
            let known = first.slots.get(slot);
            let value = match known {
                Some(value) if copies.iter().all(|c| c.1.slots.get(slot) == known) => value.clone(),
                _ => {
                    let unknown = self.unknown(&[]);
                    let case = |(set, copy): &(&IntSet, Rc<Object>)| {
                        (
                            (*set).clone(),
                            copy.slots.get(slot).unwrap_or(&unknown).clone(),
                        )
                    };
                    self.either(tag, copies.iter().map(case).collect())
                }
            };
            slots.insert(*slot, value);
        }
        let fresh = copies.iter().all(|copy| copy.1.fresh);
        Rc::new(Object {
            class: first.class.clone(),
            slots,
            fresh,
        })
    }
}
