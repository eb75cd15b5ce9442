//! Hadoop's variable-length integer, which is neither LEB128 nor zigzag.
//!
//! -112 to 127 take one byte. Other numbers take a byte for sign and length, then their magnitude,
//! big-endian.
//!
//! ```
//! let mut wire = Vec::new();
//! hseq::writable::vint::write(128, &mut wire);
//! assert_eq!(wire, [0x8f, 0x80]);
//! assert_eq!(hseq::writable::vint::read(&mut &wire[..])?, 128);
//! # Ok::<(), hseq::Error>(())
//! ```

use super::wire;
use crate::Result;
use crate::error::error;

/// Appends `value`, as `WritableUtils.writeVLong` and `writeVInt` do.
#[inline]
pub fn write(value: i64, out: &mut Vec<u8>) {
    match len(value) {
        1 => out.push(value as u8),
        len => write_long(value, len - 1, out),
    }
}

fn write_long(value: i64, width: usize, out: &mut Vec<u8>) {
    let (base, magnitude) = if value < 0 {
        (-120, !value)
    } else {
        (-112, value)
    };
    // Copying a fixed nine bytes and cutting back avoids a call to memcpy.
    let mut bytes = [(base - width as i32) as u8; 9];
    bytes[1..].copy_from_slice(&(magnitude << (64 - 8 * width)).to_be_bytes());
    let end = out.len() + 1 + width;
    out.extend_from_slice(&bytes);
    out.truncate(end);
}

/// How many bytes [`write()`] appends for `value`.
#[inline]
pub fn len(value: i64) -> usize {
    match value {
        -112..=127 => 1,
        _ => 9 - (value ^ (value >> 63)).leading_zeros() as usize / 8,
    }
}

/// How many bytes there are in a number that starts with `first`.
#[inline]
pub fn len_from_first(first: u8) -> usize {
    match first as i8 {
        -112.. => 1,
        lead @ -120.. => (-111 - lead) as usize,
        lead => (-119 - lead) as usize,
    }
}

/// Reads a number from the front of `input`, and advances past it.
#[inline]
pub fn read(input: &mut &[u8]) -> Result<i64> {
    let &[first] = wire::take_array(input)?;
    let lead = first as i8;
    if lead >= -112 {
        return Ok(lead.into());
    }
    let bytes = wire::take(input, len_from_first(first) - 1)?;
    let magnitude = bytes
        .iter()
        .fold(0, |high, &byte| high << 8 | i64::from(byte));
    Ok(if lead < -120 { !magnitude } else { magnitude })
}

/// As [`read`], for a number that must fit an `int`.
#[inline]
pub fn read_i32(input: &mut &[u8]) -> Result<i32> {
    let value = read(input)?;
    i32::try_from(value).map_err(|_| error!(Mismatch, "{value} is too large for a vint"))
}
