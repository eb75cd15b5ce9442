//! Reads from the `DataInput`.

use super::state::{Slot, State};
use super::{Machine, Value};
use crate::Result;
use crate::migrate::classfile::{Arithmetic, Constant, Member, Op};
use crate::migrate::int_set::IntSet;
use crate::migrate::trace::{Count, Item};
use crate::writable::{IntType, Presence, Schema};

impl Machine<'_> {
    /// Notes a read, and returns the symbol for what it gives.
    pub(super) fn read(&mut self, state: &mut State, schema: Schema) -> Result<Value> {
        let range = match &schema {
            Schema::Bool => Some(0..=1),
            Schema::Integer(integer) => Some(integer.range()),
            Schema::Enum(_, names) => Some(0..=names.len() as i64 - 1),
            _ => None,
        };
        let may_be_null = matches!(
            schema,
            Schema::Optional(Presence::NegativeCount, _) | Schema::Object(_)
        );
        let id = self.graph.add_read(
            range.map(|r| IntSet::range(*r.start(), *r.end())),
            !may_be_null,
        );
        self.graph.set_origin(
            id,
            Some(format!("a value read as {schema}, in a way that is not followed").into()),
        );
        self.record(state, Item::Read { id, schema })?;
        Ok(Value::Symbol(id, 0))
    }

    pub(super) fn read_bytes(&mut self, state: &mut State, length: &Value) -> Result<Value> {
        let count = match (length, self.as_read(length)) {
            (&Value::Int(length @ 0..), _) => Count::Fixed(length as usize),
            (_, Some((read, 0))) => Count::Read(read),
            _ => {
                let source = self.describe(length);
                return Err(self.beyond(format_args!(
                    "a run of bytes whose length depends on {source}"
                )));
            }
        };
        let id = self.graph.add();
        self.record(state, Item::Bytes { id, count })?;
        Ok(Value::Symbol(id, 0))
    }

    fn record(&self, state: &mut State, item: Item) -> Result<()> {
        if self
            .frames
            .iter()
            .any(|frame| frame.instruction().catches_end)
        {
            return Err(self.beyond("a read that may be missing, since EOFException is caught"));
        }
        state.record(item);
        Ok(())
    }

    /// A call of a method of the input itself.
    pub(super) fn call_input(
        &mut self,
        state: &mut State,
        member: &Member,
        arguments: &[Value],
    ) -> Result<Value> {
        let schema = match (&*member.name, &arguments[1..]) {
            ("readBoolean", []) => Schema::Bool,
            ("readByte", []) if !self.is_masked_with(0xff) => Schema::Integer(IntType::Byte),
            ("readShort", []) if !self.is_masked_with(0xffff) => Schema::Integer(IntType::Short),
            ("readByte" | "readUnsignedByte", []) => Schema::Integer(IntType::UByte),
            ("readShort" | "readUnsignedShort", []) => Schema::Integer(IntType::UShort),
            ("readChar", []) => Schema::Char,
            ("readInt", []) => Schema::INT,
            ("readLong", []) => Schema::LONG,
            ("readFloat", []) => Schema::Float,
            ("readDouble", []) => Schema::Double,
            ("readUTF", []) => Schema::Utf,
            ("skipBytes", [length]) => {
                return self.read_bytes(state, length).map(|_| length.clone());
            }
            ("readFully", [array, range @ ..]) => {
                let length = match range {
                    [_, length] => length.clone(),
                    _ => {
                        let length = |machine: &mut Self, array: &Value, _: &Value| {
                            machine.slot(state, array, Slot::Length)
                        };
                        self.combine(state, [array.clone(), Value::Null], &length)
                    }
                };
                let bytes = self.read_bytes(state, &length)?;
                self.flow(&bytes, array);
                array
                    .alternatives()
                    .for_each(|array| self.forget_contents(state, array));
                return Ok(Value::Null);
            }
            (name, _) => return Err(self.beyond(format_args!("a call of {name} on the input"))),
        };
        let is_unsigned = member.name.contains("Unsigned");
        let masked =
            !is_unsigned && matches!(schema, Schema::Integer(IntType::UByte | IntType::UShort));
        let value = self.read(state, schema)?;
        // The mask is part of the read, so its two instructions are passed over.
        state.at += if masked { 2 } else { 0 };
        Ok(value)
    }

    /// Whether the call being made is followed by `& mask`, Java's way to an unsigned number.
    fn is_masked_with(&self, mask: i32) -> bool {
        let frame = self.frame();
        matches!(
            frame.code.instructions.get(frame.at + 1..frame.at + 4),
            Some([push, and, _]) if matches!(push.op, Op::Push(Constant::Int(n)) if n == mask)
                && matches!(and.op, Op::Arithmetic { operator: Arithmetic::And, slots: 1 })
        )
    }
}
