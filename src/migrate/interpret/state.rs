//! One path through the code: its frame, its objects, and what it has read.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Id, Machine, Value};
use crate::Result;
use crate::migrate::classfile::Name;
use crate::migrate::int_set::IntSet;
use crate::migrate::trace::Item;

// Places past every instruction, so that paths meet at them as they do at any other.
/// The end of a round of the innermost loop.
pub(super) const AGAIN: usize = usize::MAX - 2;
/// The method has returned, and its result is the whole stack.
pub(super) const RETURNED: usize = usize::MAX - 1;
/// The path has thrown, or has left a loop and will be taken up after it.
pub(super) const ENDED: usize = usize::MAX;

/// The most slots on one method's stack. Compiled code uses a few dozen.
const MAX_STACK_SLOTS: usize = 1024;

pub(super) type Heap = BTreeMap<Id, Rc<Object>>;

#[derive(Clone, Default)]
pub(super) struct State {
    /// The next instruction.
    pub at: usize,
    pub locals: Vec<Value>,
    pub stack: Vec<Value>,
    /// The objects that this path has made or changed.
    pub heap: Heap,
    /// For a number read, the values that lead down this path.
    pub possible: BTreeMap<Id, IntSet>,
    /// What was read since the branch, loop or nested Writable began.
    pub trace: Vec<Item>,
    /// Grows with every read.
    pub reads: usize,
}

#[derive(Clone)]
pub(super) struct Object {
    pub class: Name,
    /// What is absent is not known.
    pub slots: BTreeMap<Slot, Value>,
    /// Every store into it was seen, so an absent reference is null in a new instance.
    pub fresh: bool,
}

/// The class given to every array.
pub(super) const ARRAY: &str = "[";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot {
    /// By its index in `Classes`.
    Field(usize),
    Length,
    Element(i64),
    /// What an element is until it is set.
    Unset,
    /// The latest store at an index that is not a constant.
    LastIndex,
    LastElement,
    /// What a `Text`, an `IntWritable` or their like holds.
    Content,
    /// The class that an `ArrayWritable` holds.
    ElementClass,
    Ordinal,
    EnumName,
}

impl Slot {
    /// Whether it stays as it was first set.
    fn is_fixed(self) -> bool {
        matches!(
            self,
            Self::Length | Self::ElementClass | Self::Ordinal | Self::EnumName
        )
    }
}

impl Machine<'_> {
    pub(super) fn push(&mut self, state: &mut State, value: Value, slots: usize) -> Result<()> {
        state
            .stack
            .extend([value, Value::Null].into_iter().take(slots));
        self.check_stack(state)
    }

    pub(super) fn check_stack(&self, state: &State) -> Result<()> {
        match state.stack.len() <= MAX_STACK_SLOTS {
            true => Ok(()),
            false => Err(self.exceeded(MAX_STACK_SLOTS, "values on the stack")),
        }
    }

    /// The top slots of the stack, lowest first.
    pub(super) fn pop_slots(&mut self, state: &mut State, slots: usize) -> Result<Vec<Value>> {
        let Some(start) = state.stack.len().checked_sub(slots) else {
            return Err(self.malformed());
        };
        let values = state.stack.split_off(start);
        Ok(values
            .into_iter()
            .map(|value| self.narrowed(state, value))
            .collect())
    }

    pub(super) fn pop(&mut self, state: &mut State, slots: usize) -> Result<Value> {
        Ok(self
            .pop_slots(state, slots)?
            .into_iter()
            .next()
            .unwrap_or(Value::Null))
    }

    pub(super) fn allocate(&mut self, state: &mut State, class: Name, fresh: bool) -> Id {
        let id = self.graph.add();
        state.heap.insert(
            id,
            Rc::new(Object {
                class,
                slots: BTreeMap::new(),
                fresh,
            }),
        );
        id
    }

    pub(super) fn object<'s>(&'s self, state: &'s State, id: Id) -> Option<&'s Rc<Object>> {
        state.heap.get(&id).or_else(|| self.constants.get(&id))
    }

    pub(super) fn slot(&self, state: &State, owner: &Value, slot: Slot) -> Option<Value> {
        let Value::Object(id) = *owner else {
            return None;
        };
        self.object(state, id)?.slots.get(&slot).cloned()
    }

    /// Changes this path's copy of an object. Any other `owner` is not followed.
    pub(super) fn change(
        &mut self,
        state: &mut State,
        owner: &Value,
        edit: impl FnOnce(&mut Object),
    ) {
        let Value::Object(id) = *owner else { return };
        if let Some(shared) = self.constants.get(&id) {
            state.heap.entry(id).or_insert_with(|| shared.clone());
        }
        if let Some(object) = state.heap.get_mut(&id) {
            if Rc::strong_count(object) > 1 {
                self.charge(object.slots.len() / 16);
            }
            edit(Rc::make_mut(object));
        }
    }

    pub(super) fn set_slot(&mut self, state: &mut State, owner: &Value, slot: Slot, value: Value) {
        self.change(state, owner, |object| {
            drop(object.slots.insert(slot, value))
        });
    }

    /// Forgets what an array or a class of Hadoop's holds.
    pub(super) fn forget_contents(&mut self, state: &mut State, owner: &Value) {
        self.change(state, owner, |object| {
            object
                .slots
                .retain(|slot, _| matches!(slot, Slot::Field(_)) || slot.is_fixed());
        });
    }

    /// Forgets all that code which was not followed could have changed through these values.
    pub(super) fn forget(&mut self, state: &mut State, values: &[Value]) {
        let mut pending = values.to_vec();
        let mut seen = std::collections::HashSet::new();
        while let Some(value) = pending.pop() {
            for value in value.alternatives() {
                let Value::Object(id) = *value else { continue };
                let Some(object) = state.heap.get_mut(&id).filter(|_| seen.insert(id)) else {
                    continue;
                };
                self.charge(object.slots.len());
                pending.extend(object.slots.values().cloned());
                let object = Rc::make_mut(object);
                object.fresh = false;
                object.slots.retain(|slot, _| match *slot {
                    Slot::Field(field) => self.classes.field_at(field).is_final,
                    other => other.is_fixed(),
                });
            }
        }
    }

    /// A copy of the path, with nothing read yet.
    pub(super) fn split(&mut self, state: &mut State) -> State {
        self.charge((state.heap.len() + state.locals.len()) / 8 + state.possible.len());
        let trace = std::mem::take(&mut state.trace);
        let copy = state.clone();
        state.trace = trace;
        copy
    }
}

impl State {
    /// Goes on as `other`, a copy that has run further.
    pub fn continue_as(&mut self, mut other: State) {
        self.trace.append(&mut other.trace);
        other.trace = std::mem::take(&mut self.trace);
        *self = other;
    }

    pub fn record(&mut self, item: Item) {
        self.trace.push(item);
        self.reads += 1;
    }
}
