//! Loops. The body is followed once, with everything that it changes made unknown.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::branch::Cause;
use super::state::{AGAIN, ENDED, RETURNED, Slot, State};
use super::{Id, Machine, Value};
use crate::Result;
use crate::migrate::classfile::{Comparison, Op};
use crate::migrate::int_set::IntSet;
use crate::migrate::trace::{Count, Item};

/// A loop whose body is being followed.
pub(super) struct Loop {
    pub span: RangeInclusive<usize>,
    /// The symbol that stands for each local variable that the loop sets.
    variables: BTreeMap<Id, usize>,
    /// `Machine::depth` and `State::reads` as a round begins.
    start: (usize, usize),
    test: Option<Test>,
    /// The paths that left, each at the instruction that it goes on with.
    exits: Vec<State>,
}

/// The loop goes on while `variable + offset <comparison> bound`, tested before anything is read.
struct Test {
    variable: Id,
    offset: i64,
    comparison: Comparison,
    bound: Value,
}

impl Machine<'_> {
    /// Moves a path to an instruction or to `RETURNED`, minding the loop that it is in.
    pub(super) fn jump(&mut self, state: &mut State, target: usize) -> Result<()> {
        let frame = self.frame();
        if frame
            .code
            .instructions
            .get(target)
            .is_some_and(|next| next.doomed)
        {
            return self.throw(state);
        }
        let backward = target <= state.at;
        state.at = target;
        match self.frame_mut().loops.last_mut() {
            Some(inner) if target == *inner.span.start() => state.at = AGAIN,
            Some(inner) if !inner.span.contains(&target) => {
                inner.exits.push(std::mem::take(state));
                state.at = ENDED;
            }
            _ if backward => return Err(self.beyond("a jump into the middle of a loop")),
            _ => {}
        }
        Ok(())
    }

    /// Takes this comparison as the test of the innermost loop, if it is that.
    pub(super) fn loop_test(
        &mut self,
        state: &mut State,
        comparison: Comparison,
        [a, b]: [&Value; 2],
        [next, target]: [usize; 2],
    ) -> Result<bool> {
        let Some(inner) = self.frame().loops.last() else {
            return Ok(false);
        };
        if inner.test.is_some()
            || inner.start != (self.depth, state.reads)
            || inner.span.contains(&target)
            || !inner.span.contains(&next)
        {
            return Ok(false);
        }
        let stays = comparison.negated();
        let test = [(a, stays, b), (b, stays.mirrored(), a)]
            .into_iter()
            .find_map(|side| match side {
                (&Value::Symbol(variable, offset), comparison, bound)
                    if inner.variables.contains_key(&variable) =>
                {
                    Some(Test {
                        variable,
                        offset,
                        comparison,
                        bound: bound.clone(),
                    })
                }
                _ => None,
            });
        if test.is_none() {
            return Ok(false);
        }
        let mut exit = self.split(state);
        exit.at = target;
        if let Some(inner) = self.frame_mut().loops.last_mut() {
            inner.test = test;
            inner.exits.push(exit);
        }
        self.jump(state, next).map(|()| true)
    }

    pub(super) fn run_loop(&mut self, state: &mut State, end: usize) -> Result<()> {
        let id = self.graph.add();
        let span = state.at..=end;
        let mut entry = self.split(state);
        let variables = self.forget_variables(&mut entry, span.clone())?;

        let (mut round, done) = loop {
            let mut round = self.split(&mut entry);
            let (span, variables) = (span.clone(), variables.clone());
            let start = (self.depth + 1, round.reads);
            self.frame_mut().loops.push(Loop {
                span,
                variables,
                start,
                test: None,
                exits: Vec::new(),
            });
            let result = self.descend(|machine| machine.run(&mut round, AGAIN));
            let done = self.frame_mut().loops.pop();
            result?;
            if round.at == ENDED || !self.forget_changes(&mut entry, &round, id) {
                break (round, done.ok_or_else(|| self.malformed())?);
            }
        };

        if done.exits.iter().any(|exit| exit.reads > entry.reads) {
            return Err(self.beyond("a loop that ends on what it reads, not at a count"));
        }
        if round.at != ENDED && round.reads > entry.reads {
            let count = match (&done.test, &done.exits[..]) {
                (Some(test), [_]) => self.rounds(test, variables[&test.variable], state, &round),
                _ => None,
            };
            let count = count.ok_or_else(|| self.uncounted(&done))?;
            state.record(Item::Repeat {
                id,
                count,
                body: std::mem::take(&mut round.trace),
            });
        }
        let ways = done
            .exits
            .into_iter()
            .map(|exit| (IntSet::all(), exit))
            .collect();
        let cause = Cause::Unknown(self.unknown_from(&[], "how a loop ends".into()));
        self.fork(state, cause, ways, |machine, path, exit| {
            let target = exit.at;
            *path = State {
                at: *span.start(),
                reads: path.reads,
                ..exit
            };
            machine.jump(path, target)
        })
    }

    /// Gives a symbol to each local variable that the loop sets.
    fn forget_variables(
        &mut self,
        entry: &mut State,
        span: RangeInclusive<usize>,
    ) -> Result<BTreeMap<Id, usize>> {
        let code = self.frame().code.clone();
        self.charge(span.clone().count());
        let mut symbols = BTreeMap::new();
        for instruction in &code.instructions[span] {
            if let Op::Store { local, .. } | Op::Increment { local, .. } = instruction.op
                && local < entry.locals.len()
            {
                symbols.entry(local).or_insert_with(|| self.graph.add());
            }
        }
        for (&local, &symbol) in &symbols {
            if entry.locals[local].may_be_input() {
                return Err(self.beyond("a loop that replaces the input"));
            }
            entry.locals[local] = Value::Symbol(symbol, 0);
        }
        Ok(symbols
            .into_iter()
            .map(|(local, symbol)| (symbol, local))
            .collect())
    }

    /// Makes unknown in `entry` what a round changed in older objects. False once there is no more.
    fn forget_changes(&mut self, entry: &mut State, round: &State, loop_id: Id) -> bool {
        let mut changed = false;
        for (&id, after) in &round.heap {
            let Some(before) = self.object(entry, id).cloned() else {
                continue;
            };
            self.charge(1 + before.slots.len() / 8);
            let owner = Value::Object(id);
            for slot in before.slots.keys().chain(after.slots.keys()) {
                let old = self.slot(entry, &owner, *slot);
                let forgotten = matches!(old, Some(Value::Symbol(symbol, _)) if symbol > loop_id);
                if !forgotten && old.as_ref() != after.slots.get(slot) {
                    let unknown = match *slot {
                        Slot::Field(field) => self.unknown_field(&owner, field),
                        _ => self.unknown(&[]),
                    };
                    self.set_slot(entry, &owner, *slot, unknown);
                    changed = true;
                }
            }
        }
        changed
    }

    /// How often the loop runs, if its variable steps by one between a constant and a count.
    fn rounds(&self, test: &Test, local: usize, before: &State, after: &State) -> Option<Count> {
        use Comparison::*;
        let Value::Symbol(variable, step) = *after.locals.get(local)? else {
            return None;
        };
        let linear = |value: &Value| match *value {
            Value::Int(constant) => Some((None, i128::from(constant))),
            _ => self
                .as_read(value)
                .map(|(read, offset)| (Some(read), offset.into())),
        };
        let (mut first, bound) = (linear(before.locals.get(local)?)?, linear(&test.bound)?);
        first.1 += i128::from(test.offset);
        let (low, high, extra) = match (variable == test.variable, step, test.comparison) {
            (true, 1, Less | NotEqual) => (first, bound, 0),
            (true, 1, AtMost) => (first, bound, 1),
            (true, -1, Greater | NotEqual) => (bound, first, 0),
            (true, -1, AtLeast) => (bound, first, 1),
            _ => return None,
        };
        match (low.0, high.0, high.1 - low.1 + extra) {
            (None, None, rounds) => rounds.max(0).try_into().ok().map(Count::Fixed),
            (None, Some(read), 0) => Some(Count::Read(read)),
            _ => None,
        }
    }

    fn uncounted(&self, done: &Loop) -> crate::Error {
        let bound = done.test.as_ref().filter(|_| done.exits.len() == 1);
        match bound.and_then(|test| self.origin(&test.bound)) {
            Some(source) => self.beyond(format_args!("a loop whose count depends on {source}")),
            None => self.beyond("a loop that does not run for a constant or a count just read"),
        }
    }

    pub(super) fn return_with(&mut self, state: &mut State, slots: usize) -> Result<()> {
        state.stack = self.pop_slots(state, slots)?;
        state.locals.clear();
        self.jump(state, RETURNED)
    }
}
