//! The effect of one instruction.

use super::state::{ARRAY, ENDED, Slot, State};
use super::{Machine, Value};
use crate::Result;
use crate::migrate::classfile::{Arithmetic, Constant, Member, Op};
use crate::migrate::graph::Label;

impl Machine<'_> {
    /// Follows a path until it is at or past `until`.
    pub(super) fn run(&mut self, state: &mut State, until: usize) -> Result<()> {
        while state.at < until {
            self.check_steps()?;
            let frame = self.frame();
            let entered = frame
                .loops
                .last()
                .is_some_and(|inner| *inner.span.start() == state.at);
            match frame
                .code
                .instructions
                .get(state.at)
                .map(|next| next.loop_end)
            {
                Some(Some(end)) if !entered => self.run_loop(state, end)?,
                Some(_) => self.step(state)?,
                None => return Err(self.malformed()),
            }
        }
        Ok(())
    }

    pub(super) fn step(&mut self, state: &mut State) -> Result<()> {
        let (code, at) = (self.frame().code.clone(), state.at);
        let op = &code.instructions[at].op;
        self.frame_mut().at = at;
        // How far down the stack the object that it works on lies.
        let subject = match op {
            Op::GetField(_) | Op::ArrayLength => Some(0),
            Op::PutField(field) => Some(field.value_slots()),
            Op::ArrayLoad { .. } => Some(1),
            Op::ArrayStore { slots } => Some(slots + 1),
            _ => None,
        };
        if let Some(depth) = subject {
            if self.fork_on_operand(state, depth)? {
                return Ok(());
            }
            if state.stack.iter().nth_back(depth) == Some(&Value::Null) {
                return self.throw(state);
            }
        }
        match *op {
            Op::If {
                comparison,
                operands,
                target,
            } => self.branch_if(state, comparison, operands, target),
            Op::Switch { ref cases, default } => {
                let value = self.pop(state, 1)?;
                self.branch_switch(state, value, cases, default)
            }
            Op::Goto(target) => self.jump(state, target),
            Op::Return { slots } => self.return_with(state, slots),
            Op::Throw => self.throw(state),
            Op::Invoke(dispatch, ref method) => self.invoke(state, dispatch, method),
            _ => {
                self.compute(state, op)?;
                self.jump(state, at + 1)
            }
        }
    }

    /// Ends a path: data that leads here is not a valid record.
    pub(super) fn throw(&mut self, state: &mut State) -> Result<()> {
        self.check_uncaught()?;
        state.at = ENDED;
        Ok(())
    }

    /// Fails if an exception from here would not end the record.
    pub(super) fn check_uncaught(&self) -> Result<()> {
        match self.is_caught() {
            true => Err(self.beyond("an exception that is caught, after which the code goes on")),
            false => Ok(()),
        }
    }

    pub(super) fn is_caught(&self) -> bool {
        self.frames.iter().any(|frame| frame.instruction().caught)
    }

    fn local(&self, state: &State, local: usize) -> Result<Value> {
        state
            .locals
            .get(local)
            .cloned()
            .ok_or_else(|| self.malformed())
    }

    /// The instructions that lead to the next one.
    fn compute(&mut self, state: &mut State, op: &Op) -> Result<()> {
        let (result, slots) = match *op {
            Op::Push(ref constant) => match constant.clone() {
                Constant::Null => (Value::Null, 1),
                Constant::Int(value) => (Value::Int(value.into()), 1),
                Constant::Long(value) => (Value::Int(value), 2),
                Constant::String(text) => (Value::String(text), 1),
                Constant::Class(name) => (Value::Class(name), 1),
            },
            Op::Load { local, slots } => (self.local(state, local)?, slots),
            Op::Store {
                local,
                slots,
                ref name,
            } => {
                let value = self.pop(state, slots)?;
                if let Some(name) = name {
                    self.label(&value, Label::Variable(name.clone()));
                }
                if state.locals.len() <= local {
                    self.charge(local / 8);
                    state.locals.resize(local + 1, Value::Null);
                }
                state.locals[local] = value;
                return Ok(());
            }
            Op::Increment { local, by } => {
                let old = self.local(state, local)?;
                state.locals[local] =
                    self.arithmetic(state, Arithmetic::Add, false, [old, Value::Int(by)]);
                return Ok(());
            }
            Op::Pop(slots) => return self.pop_slots(state, slots).map(drop),
            Op::Duplicate { slots, under } => {
                let moved = self.pop_slots(state, slots + under)?;
                state
                    .stack
                    .extend(moved[under..].iter().chain(&moved).cloned());
                return self.check_stack(state);
            }
            Op::Swap => {
                let pair = self.pop_slots(state, 2)?;
                state.stack.extend(pair.into_iter().rev());
                return Ok(());
            }
            Op::Arithmetic { operator, slots } => {
                use Arithmetic::*;
                let shifts = matches!(operator, ShiftLeft | ShiftRight | ShiftRightUnsigned);
                let b = self.pop(state, if shifts { 1 } else { slots })?;
                let a = self.pop(state, slots)?;
                let result = self.arithmetic(state, operator, slots == 2, [a, b]);
                (result, if operator == Compare { 1 } else { slots })
            }
            Op::Narrow(cast) => (
                self.pop(state, 1)
                    .map(|value| self.cast(state, value, cast))?,
                1,
            ),
            Op::IntToLong => (self.pop(state, 1)?, 2),
            Op::LongToInt => match self.pop(state, 2)? {
                // A count that is written as a long still fits an int.
                value @ Value::Symbol(..) => (value, 1),
                value => (self.cast(state, value, |long| (long as i32).into()), 1),
            },
            Op::Opaque { pop, push } => (
                self.pop_slots(state, pop)
                    .map(|operands| self.unknown(&operands))?,
                push,
            ),
            Op::Lambda(slots) => {
                let captured = self.pop_slots(state, slots)?;
                if captured.iter().any(Value::may_be_input) {
                    return Err(self.beyond("the input is captured by a lambda"));
                }
                self.forget(state, &captured);
                (self.unknown(&captured), 1)
            }
            Op::GetStatic(ref field) => (self.get_static(state, field)?, field.value_slots()),
            Op::PutStatic(ref field) => {
                let value = self.pop_to_keep(state, field.value_slots())?;
                return self.put_static(state, field, value);
            }
            Op::GetField(ref field) => (self.get_field(state, field)?, field.value_slots()),
            Op::PutField(ref field) => return self.put_field(state, field),
            Op::New(ref class) => (Value::Object(self.allocate(state, class.clone(), true)), 1),
            Op::NewArray {
                dimensions,
                of_ints,
            } => {
                let length = self.pop(state, dimensions)?;
                let array = Value::Object(self.allocate(state, ARRAY.into(), true));
                self.set_slot(state, &array, Slot::Length, length);
                if of_ints {
                    self.set_slot(state, &array, Slot::Unset, Value::Int(0));
                }
                (array, 1)
            }
            Op::ArrayLength => (
                self.pop(state, 1)
                    .map(|array| self.array_length(state, array))?,
                1,
            ),
            Op::ArrayLoad { slots } => (self.load_element(state)?, slots),
            Op::ArrayStore { slots } => return self.store_element(state, slots),
            _ => {
                return Err(
                    self.beyond("a subroutine (jsr), which only compilers before Java 6 write")
                );
            }
        };
        self.push(state, result, slots)
    }

    /// Pops a value that is about to be stored where the interpreter may lose sight of it.
    pub(super) fn pop_to_keep(&mut self, state: &mut State, slots: usize) -> Result<Value> {
        match self.pop(state, slots)? {
            value if value.may_be_input() => {
                Err(self.beyond("the input is kept in a field or an array"))
            }
            value => Ok(value),
        }
    }

    fn cast(&mut self, state: &State, value: Value, cast: fn(i64) -> i64) -> Value {
        self.combine(state, [value, Value::Null], &|_, value, _| match *value {
            Value::Int(value) => Some(Value::Int(cast(value))),
            _ => None,
        })
    }

    fn get_field(&mut self, state: &mut State, member: &Member) -> Result<Value> {
        let owner = self.pop(state, 1)?;
        let field = self.classes.field(member)?;
        if let Some(value) = self.slot(state, &owner, Slot::Field(field)) {
            return Ok(value);
        }
        let value = self.unknown_field(&owner, field);
        if let (&Value::Object(id), &Value::Symbol(symbol, _)) = (&owner, &value)
            && member.is_reference()
            && self.object(state, id).is_some_and(|object| object.fresh)
        {
            self.graph.mark_unset(symbol);
        }
        Ok(value)
    }

    fn put_field(&mut self, state: &mut State, member: &Member) -> Result<()> {
        let value = self.pop_to_keep(state, member.value_slots())?;
        let owner = self.pop(state, 1)?;
        let slot = Slot::Field(self.classes.field(member)?);
        self.name_field(&value, &owner, member.name.clone());
        // `Foo foo = null;` in a class means no more than `Foo foo;`.
        match value == Value::Null && &*self.frame().method == "<init>" {
            true => self.change(state, &owner, |object| drop(object.slots.remove(&slot))),
            false => self.set_slot(state, &owner, slot, value),
        }
        Ok(())
    }
}
