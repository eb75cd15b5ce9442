//! The order-preserving encoding of strings, and the word-at-a-time tests that keep it fast.

use wide::u8x32;

use super::{Padded, wire};
use crate::Result;

const ONES: u64 = u64::MAX / 0xff;
const HIGH_BITS: u64 = ONES * 0x80;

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

/// Whether [`write_string`] would escape none of the bytes.
#[inline]
pub(super) fn needs_no_escape(bytes: &[u8]) -> bool {
    !any_byte(bytes, |word| word.wrapping_sub(2 * ONES) & !word)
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

/// Whether every byte is in 02..=7f, which all our string forms write as it is.
#[inline]
pub(super) fn is_plain_ascii(bytes: &[u8]) -> bool {
    !any_byte(bytes, |word| word.wrapping_sub(2 * ONES) | word)
}

/// Whether every byte is ASCII.
#[inline]
pub(super) fn is_ascii(bytes: &[u8]) -> bool {
    // In wide steps, lines of like length take the same turns, which the processor then predicts.
    let Some(&last) = bytes.last_chunk::<32>() else {
        return !any_byte(bytes, |word| word);
    };
    let either = |all: u8x32, chunk: &[u8; 32]| all | u8x32::from_array(*chunk);
    let chunks = bytes.as_chunks().0.iter();
    chunks.fold(u8x32::from_array(last), either).to_bitmask() == 0
}

/// Whether the bytes are ASCII that a JSON string holds with no escape.
#[inline]
pub(super) fn is_plain_json(bytes: &[u8]) -> bool {
    let equal = |word: u64, byte: u8| (word ^ (ONES * u64::from(byte))).wrapping_sub(ONES);
    !any_byte(bytes, |word| {
        word | word.wrapping_sub(0x20 * ONES) | equal(word, b'"') | equal(word, b'\\')
    })
}

/// Whether `test` sets the high bit of a byte in any word of `bytes`. Words may overlap, so that
/// short strings need no loop.
#[inline(always)]
fn any_byte(bytes: &[u8], test: impl Fn(u64) -> u64) -> bool {
    let found = if let Some(&last) = bytes.last_chunk() {
        let words = bytes.as_chunks().0.iter();
        words.fold(test(u64::from_le_bytes(last)), |found, &word| {
            found | test(u64::from_le_bytes(word))
        })
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        test(u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last)))
    } else if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
        let middle = bytes[bytes.len() / 2];
        test(u64::from_le_bytes([
            first, middle, last, b'a', b'a', b'a', b'a', b'a',
        ]))
    } else {
        0
    };
    found & HIGH_BITS != 0
}
