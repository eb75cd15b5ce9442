//! Unknown values, and notes on where values go.

use super::state::{Slot, State};
use super::{Id, Machine, Value};
use crate::migrate::classfile::Name;
use crate::migrate::graph::Label;

impl Machine<'_> {
    /// The nodes of the graph that a value carries.
    fn nodes(&self, value: &Value) -> Vec<Id> {
        let mut nodes: Vec<_> = value
            .alternatives()
            .filter_map(|value| match *value {
                Value::Symbol(id, _) => Some(id),
                Value::Object(id) if !self.constants.contains_key(&id) => Some(id),
                _ => None,
            })
            .collect();
        // A choice among constants, such as an enum's, is the tag in another form.
        if let (Value::Either(either), true) = (value, nodes.is_empty()) {
            nodes.extend(either.tag);
        }
        nodes
    }

    /// A value of which nothing is known but that it was computed from these.
    pub(super) fn unknown(&mut self, sources: &[Value]) -> Value {
        let id = self.graph.add();
        let origin = sources.iter().find_map(|source| self.origin(source));
        self.graph.set_origin(id, origin);
        for source in sources {
            self.nodes(source)
                .into_iter()
                .for_each(|from| self.graph.flow(from, id));
        }
        Value::Symbol(id, 0)
    }

    /// The same, with words for an error that it may cause.
    pub(super) fn unknown_from(&mut self, sources: &[Value], origin: Name) -> Value {
        let value = self.unknown(sources);
        if let Value::Symbol(id, _) = value {
            self.graph.set_origin(id, Some(origin));
        }
        value
    }

    /// The unknown content of a field.
    pub(super) fn unknown_field(&mut self, owner: &Value, field: usize) -> Value {
        let name = self.classes.field_at(field).name.clone();
        let value = self.unknown_from(&[], format!("the field {name}").into());
        self.name_field(&value, owner, name);
        value
    }

    pub(super) fn origin(&self, value: &Value) -> Option<Name> {
        self.nodes(value)
            .into_iter()
            .find_map(|id| self.graph.origin(id))
    }

    /// What a value stems from, for an error.
    pub(super) fn describe(&self, value: &Value) -> Name {
        self.origin(value).unwrap_or("a computed value".into())
    }

    /// What a `Text` or its like holds now, since one object often serves for several reads.
    pub(super) fn content(&self, state: &State, value: &Value) -> Value {
        match self.slot(state, value, Slot::Content) {
            Some(read @ Value::Symbol(..)) => read,
            _ => value.clone(),
        }
    }

    /// Notes that `holder` now holds `value`.
    pub(super) fn flow(&mut self, value: &Value, holder: &Value) {
        for to in self.nodes(holder) {
            self.nodes(value)
                .into_iter()
                .for_each(|from| self.graph.flow(from, to));
        }
    }

    pub(super) fn label(&mut self, value: &Value, label: Label) {
        self.nodes(value)
            .into_iter()
            .for_each(|id| self.graph.label(id, label.clone()));
    }

    pub(super) fn name_field(&mut self, value: &Value, owner: &Value, name: Name) {
        if let Value::Object(owner) | Value::Symbol(owner, _) = *owner {
            self.label(value, Label::Field { name, owner });
        }
        self.flow(value, owner);
    }
}
