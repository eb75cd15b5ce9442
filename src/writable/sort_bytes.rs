//! The order-preserving encoding of strings.

use super::byte_tests::needs_no_escape;
use super::{Padded, wire};
use crate::Result;

/// Marks each item of a list, and a value that is present.
pub(super) const MORE: u8 = 1;
/// Ends a string or a list, and stands for an absent value.
pub(super) const END: u8 = 0;

/// Appends `bytes` with 00 and 01 escaped as 01 01 and 01 02, then 00. Returns the length.
#[inline]
pub(super) fn write_string(bytes: &[u8], out: &mut Vec<u8>) -> usize {
    match needs_no_escape(bytes) {
        true => write_plain(bytes.into(), out),
        false => write_escaped(bytes, out),
    }
}

/// As [`write_string`], for bytes known to need no escape.
#[inline(always)]
pub(super) fn write_plain(text: Padded<'_>, out: &mut Vec<u8>) -> usize {
    text.append_to(out);
    out.push(END);
    text.len + 1
}

/// Undoes [`write_plain`] at the front of `sort`.
#[inline]
pub(super) fn take_plain<'a>(sort: &mut &'a [u8]) -> Result<Padded<'a>> {
    let (tail, len) = (*sort, memchr::memchr(END, sort).unwrap_or(sort.len()));
    wire::take(sort, len + 1).map(|_| Padded { tail, len })
}

/// Binary keys hold big-endian numbers, so escapes come in runs: this loop has no branch on them.
fn write_escaped(bytes: &[u8], out: &mut Vec<u8>) -> usize {
    let start = out.len();
    for chunk in bytes.chunks(32) {
        let mut escaped = [0; 128];
        let mut len = 0;
        for &byte in chunk {
            escaped[len & 63] = byte.max(1);
            escaped[(len & 63) + 1] = byte.wrapping_add(1);
            len += 1 + usize::from(byte < 2);
        }
        out.extend_from_slice(&escaped[..len]);
    }
    out.push(END);
    out.len() - start
}

/// Turns ascending sort bytes into descending ones.
#[inline]
pub(super) fn invert(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = !*byte);
}
