//! The wire forms of integers, and of the lengths and counts made of them.

use std::ops::RangeInclusive;

use crate::Result;
use crate::error::error;
use crate::writable::{Key, Writable, vint, wire};

/// How an integer is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IntType {
    /// `byte`
    Byte,
    /// `ubyte`: `readUnsignedByte`.
    UByte,
    /// `short`
    Short,
    /// `ushort`: `readUnsignedShort`.
    UShort,
    /// `int`
    Int,
    /// `long`
    Long,
    /// `vint`: Hadoop's [`vint`].
    VInt,
    /// `vlong`
    VLong,
    /// `uvarint`: the 32 bits of an `int` in LEB128, as Mahout's `writeUnsignedVarInt`.
    UVarInt,
    /// `uvarlong`: the 64 bits of a `long` in LEB128.
    UVarLong,
    /// `svarint`: zigzag, then LEB128, as Mahout's `writeSignedVarInt`.
    SVarInt,
    /// `svarlong`
    SVarLong,
}

/// How the length of a string, or the number of items in a list, is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Count {
    /// From an integer that comes first.
    Prefix(IntType),
    /// It is always this.
    Fixed(usize),
    /// `rest`: the value runs to the end of the record.
    Rest,
}

impl IntType {
    pub(super) const ALL: [Self; 12] = {
        use IntType::*;
        [
            Byte, UByte, Short, UShort, Int, Long, VInt, VLong, UVarInt, UVarLong, SVarInt,
            SVarLong,
        ]
    };

    /// Its name in a layout.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Byte => "byte",
            Self::UByte => "ubyte",
            Self::Short => "short",
            Self::UShort => "ushort",
            Self::Int => "int",
            Self::Long => "long",
            Self::VInt => "vint",
            Self::VLong => "vlong",
            Self::UVarInt => "uvarint",
            Self::UVarLong => "uvarlong",
            Self::SVarInt => "svarint",
            Self::SVarLong => "svarlong",
        }
    }

    /// The values that it holds, as Java sees them.
    #[inline]
    pub fn range(self) -> RangeInclusive<i64> {
        match self {
            Self::Byte => i8::MIN.into()..=i8::MAX.into(),
            Self::UByte => 0..=u8::MAX.into(),
            Self::Short => i16::MIN.into()..=i16::MAX.into(),
            Self::UShort => 0..=u16::MAX.into(),
            Self::Int | Self::VInt | Self::UVarInt | Self::SVarInt => {
                i32::MIN.into()..=i32::MAX.into()
            }
            Self::Long | Self::VLong | Self::UVarLong | Self::SVarLong => i64::MIN..=i64::MAX,
        }
    }

    #[inline(always)]
    pub(crate) fn read(self, input: &mut &[u8]) -> Result<i64> {
        match self {
            Self::Int => i32::read(input).map(i64::from),
            Self::Long => i64::read(input),
            Self::VInt => vint::read_i32(input).map(i64::from),
            _ => self.read_uncommon(input),
        }
    }

    fn read_uncommon(self, input: &mut &[u8]) -> Result<i64> {
        let unzigzag = |bits: u64| (bits >> 1) as i64 ^ -((bits & 1) as i64);
        match self {
            Self::Int | Self::Long | Self::VInt => self.read(input),
            Self::Byte => i8::read(input).map(i64::from),
            Self::UByte => u8::read(input).map(i64::from),
            Self::Short => i16::read(input).map(i64::from),
            Self::UShort => u16::read(input).map(i64::from),
            Self::VLong => vint::read(input),
            Self::UVarInt => read_leb128(input, 32).map(|bits| i64::from(bits as i32)),
            Self::UVarLong => read_leb128(input, 64).map(u64::cast_signed),
            Self::SVarInt => read_leb128(input, 32).map(unzigzag),
            Self::SVarLong => read_leb128(input, 64).map(unzigzag),
        }
    }

    /// Whether `value`, read from `bytes`, was written longer than it needs to be.
    #[inline(always)]
    pub(super) fn is_padded(self, value: i64, bytes: &[u8]) -> bool {
        match self {
            Self::Byte | Self::UByte | Self::Short | Self::UShort | Self::Int | Self::Long => false,
            _ if bytes.len() == 1 => false,
            // Eight bytes of magnitude may overflow into the other sign.
            Self::VInt | Self::VLong => {
                bytes.len() != vint::len(value) || (value < 0) != (bytes[0] < 0x88)
            }
            _ => bytes.last() == Some(&0),
        }
    }

    #[inline]
    pub(crate) fn write(self, value: i64, out: &mut Vec<u8>) -> Result<()> {
        if !self.range().contains(&value) {
            return Err(error!(
                Mismatch,
                "{value} is out of range for {}",
                self.name()
            ));
        }
        match self {
            Self::Byte | Self::UByte => out.push(value as u8),
            Self::Short | Self::UShort => (value as i16).write(out)?,
            Self::Int => (value as i32).write(out)?,
            Self::Long => value.write(out)?,
            Self::VInt | Self::VLong => vint::write(value, out),
            Self::UVarInt => write_leb128((value as u32).into(), out),
            Self::UVarLong => write_leb128(value.cast_unsigned(), out),
            Self::SVarInt | Self::SVarLong => {
                write_leb128((value << 1 ^ value >> 63).cast_unsigned(), out)
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn write_sort_bytes(self, value: i64, out: &mut Vec<u8>) -> usize {
        match self {
            Self::Int | Self::VInt | Self::UVarInt | Self::SVarInt => {
                (value as i32).write_sort_bytes(out)
            }
            Self::Long | Self::VLong | Self::UVarLong | Self::SVarLong => {
                value.write_sort_bytes(out)
            }
            Self::Byte => (value as i8).write_sort_bytes(out),
            Self::UByte => (value as u8).write_sort_bytes(out),
            Self::Short => (value as i16).write_sort_bytes(out),
            Self::UShort => (value as u16).write_sort_bytes(out),
        }
    }
}

fn read_leb128(input: &mut &[u8], width: u32) -> Result<u64> {
    let mut bits = 0u128;
    for shift in (0..width).step_by(7) {
        let byte = u8::read(input)?;
        bits |= u128::from(byte & 0x7f) << shift;
        if byte < 0x80 && bits >> width == 0 {
            return Ok(bits as u64);
        }
    }
    Err(error!(Mismatch, "a varint has more than {width} bits"))
}

fn write_leb128(mut bits: u64, out: &mut Vec<u8>) {
    while bits >= 0x80 {
        out.push(bits as u8 | 0x80);
        bits >>= 7;
    }
    out.push(bits as u8);
}

impl Count {
    /// The count that Java's code has most often.
    pub const INT: Self = Self::Prefix(IntType::Int);

    #[inline]
    pub(crate) fn write(self, len: usize, out: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Prefix(prefix) if len as i64 > *prefix.range().end() => {
                Err(wire::too_long(len, *prefix.range().end()))
            }
            Self::Prefix(prefix) => prefix.write(len as i64, out),
            Self::Fixed(fixed) if fixed != len => {
                Err(error!(Mismatch, "the length must be {fixed}, not {len}"))
            }
            Self::Fixed(_) | Self::Rest => Ok(()),
        }
    }
}
