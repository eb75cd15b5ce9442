//! The first key of a group, which is what a split point holds.

use super::order::unordered;
use super::time::Instant;
use super::{Count, Field, Schema, links, whole_or_nothing};
use crate::Result;
use crate::error::error;
use crate::writable::Value;

/// The most that a split point may take. No input backs the fields that are filled in.
const MAX_POINT_BYTES: usize = 64 << 20;
/// No string is the highest. One of this many of the highest character stands for it.
const HIGHEST_STRING_LEN: usize = 8;

impl Schema {
    /// As [`Key::write_group_start`](crate::writable::Key::write_group_start).
    pub fn write_group_start(&self, bytes: &[u8], out: &mut Vec<u8>) -> Result<()> {
        self.check(bytes)?;
        whole_or_nothing(out, |out| write_group_start(self, false, bytes, out))
    }

    /// Appends the wire form of the value that sorts first.
    pub(crate) fn write_lowest(&self, out: &mut Vec<u8>) -> Result<()> {
        write_extreme(self, false, out)
    }
}

fn write_group_start(
    schema: &Schema,
    reversed: bool,
    mut key: &[u8],
    out: &mut Vec<u8>,
) -> Result<()> {
    match schema {
        Schema::Class(_, inner) => return write_group_start(inner, reversed, key, out),
        Schema::Descending(inner) => return write_group_start(inner, !reversed, key, out),
        Schema::Struct(fields) if fields.first().is_some_and(|field| field.group) => {
            let mut others = Vec::new();
            for Field { schema, group, .. } in fields {
                match group {
                    true => out.extend_from_slice(schema.split_front(&mut key)?),
                    false => write_extreme(schema, reversed, &mut others)?,
                }
            }
            out.append(&mut others);
        }
        _ => out.extend_from_slice(key),
    }
    Ok(())
}

/// Appends the value that sorts first, or last.
fn write_extreme(schema: &Schema, last: bool, out: &mut Vec<u8>) -> Result<()> {
    use Schema::*;
    match schema {
        Class(_, inner) => write_extreme(inner, last, out),
        Descending(inner) => write_extreme(inner, !last, out),
        Optional(presence, inner) if last => {
            presence.write(true, inner, out)?;
            write_extreme(inner, last, out)
        }
        Struct(fields) | Linked(fields) => links::write(fields, out, |_, schema, out| {
            write_extreme(schema, last, out)
        }),
        Union(form, variants)
            if let Some(variant) = variants
                .iter()
                .min_by_key(|v| if last { !v.tag } else { v.tag }) =>
        {
            form.write(variant.tag, out)?;
            write_extreme(&variant.schema, last, out)
        }
        List(Count::Fixed(0), _) => Ok(()),
        List(Count::Fixed(len), item) => {
            let mut one = Vec::new();
            write_extreme(item, last, &mut one)?;
            repeat(&one, *len, out)
        }
        List(count, item) if last => {
            count.write(1, out)?;
            write_extreme(item, last, out)
        }
        _ if let Some(Count::Fixed(len)) = schema.length() => {
            repeat(&[extreme_byte(last)], len, out)
        }
        _ => schema.write_value(&extreme(schema, last)?, out),
    }
}

fn repeat(bytes: &[u8], times: usize, out: &mut Vec<u8>) -> Result<()> {
    if bytes.len().saturating_mul(times) > MAX_POINT_BYTES.saturating_sub(out.len()) {
        return Err(error!(
            Limit,
            "a split point would take more than {MAX_POINT_BYTES} bytes (MAX_POINT_BYTES)"
        ));
    }
    out.extend(bytes.repeat(times));
    Ok(())
}

fn extreme_byte(last: bool) -> u8 {
    if last { 0xff } else { 0 }
}

/// The first or last value of a type, where that holds no other values.
fn extreme(schema: &Schema, last: bool) -> Result<Value> {
    use Schema::*;
    let pick = |lowest: i64, highest: i64| if last { highest } else { lowest };
    let len = HIGHEST_STRING_LEN * usize::from(last);
    Ok(match schema {
        Null | Optional(..) => Value::Null,
        List(..) => Value::List(Vec::new()),
        Bool => Value::Bool(last),
        Integer(form) => Value::Int(pick(*form.range().start(), *form.range().end())),
        Version(version) => Value::Int((*version).into()),
        Char => Value::Bytes(vec![extreme_byte(last); 2]),
        Float => Value::Float(if last { f32::NAN } else { f32::NEG_INFINITY }),
        Double => Value::Double(if last { f64::NAN } else { f64::NEG_INFINITY }),
        Utf | LegacyUtf8 => Value::String("\u{ffff}".repeat(len)),
        Text | String(_) => Value::String("\u{10ffff}".repeat(len)),
        Bytes | Binary(_) | Raw => Value::Bytes(vec![0xff; len]),
        Date | Time | Timestamp => {
            let Instant { seconds, mut nanos } = Instant::from_millis(pick(i64::MIN, i64::MAX));
            if last && *schema == Timestamp {
                nanos += 999_999;
            }
            Value::Timestamp { seconds, nanos }
        }
        Enum(_, names) if let Some(name) = if last { names.last() } else { names.first() } => {
            Value::String(name.clone())
        }
        _ => return Err(unordered(schema)),
    })
}
