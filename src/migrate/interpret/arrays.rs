//! Arrays. A short one is followed element by element; of another, only the latest store.

use super::state::{Slot, State};
use super::value::MAX_CASES;
use super::{Machine, Value};
use crate::Result;
use crate::migrate::int_set::IntSet;

impl Machine<'_> {
    pub(super) fn copy_array(&mut self, state: &mut State, array: &Value) -> Option<Value> {
        let Value::Object(original) = *array else {
            return None;
        };
        let (copy, contents) = (self.graph.add(), self.object(state, original)?.clone());
        self.graph.flow(original, copy);
        state.heap.insert(copy, contents);
        Some(Value::Object(copy))
    }

    pub(super) fn array_length(&mut self, state: &State, array: Value) -> Value {
        self.slot(state, &array, Slot::Length)
            .unwrap_or_else(|| self.unknown(&[array]))
    }

    pub(super) fn load_element(&mut self, state: &mut State) -> Result<Value> {
        let index = self.pop(state, 1)?;
        let array = self.pop(state, 1)?;
        if self.slot(state, &array, Slot::LastIndex).as_ref() == Some(&index)
            && let Some(element) = self.slot(state, &array, Slot::LastElement)
        {
            return Ok(element);
        }
        // `Kind.values()[in.readInt()]` throws outside the array, which leaves few values to follow.
        if let Some((read, 0)) = self.as_read(&index)
            && let Some(length) = self.short_length(state, &array)
            && !self.is_caught()
        {
            let inside = self
                .possible(state, read)
                .intersection(&IntSet::range(0, length - 1));
            state.possible.insert(read, inside);
            self.name_ordinals(state, &index, &array);
        }
        Ok(self.element(state, &array, index))
    }

    /// The length of an array that is not empty, and small enough to follow element by element.
    pub(super) fn short_length(&self, state: &State, array: &Value) -> Option<i64> {
        match self.slot(state, array, Slot::Length)? {
            Value::Int(length @ 1..) if length <= MAX_CASES as i64 => Some(length),
            _ => None,
        }
    }

    pub(super) fn element(&mut self, state: &State, array: &Value, index: Value) -> Value {
        let element = self.combine(state, [array.clone(), index], &|machine, array, index| {
            let Value::Int(index) = *index else {
                return None;
            };
            let element = machine.slot(state, array, Slot::Element(index));
            element.or_else(|| machine.slot(state, array, Slot::Unset))
        });
        if let Value::Symbol(..) = element {
            self.flow(&element, array);
        }
        element
    }

    pub(super) fn store_element(&mut self, state: &mut State, slots: usize) -> Result<()> {
        let value = self.pop_to_keep(state, slots)?;
        let index = self.pop(state, 1)?;
        let array = self.pop(state, 1)?;
        self.flow(&value, &array);
        if let Value::Int(index) = index {
            self.change(state, &array, |array| {
                array.slots.remove(&Slot::LastIndex);
                array.slots.insert(Slot::Element(index), value);
            });
        } else {
            self.forget_contents(state, &array);
            self.set_slot(state, &array, Slot::LastIndex, index);
            self.set_slot(state, &array, Slot::LastElement, value);
        }
        Ok(())
    }
}
