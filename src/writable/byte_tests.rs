//! Tests of all the bytes of a string, a word at a time.

use wide::u8x32;

const ONES: u64 = u64::MAX / 0xff;
const HIGH_BITS: u64 = ONES * 0x80;

/// Whether no byte is 00 or 01, which sort bytes escape.
#[inline]
pub(super) fn needs_no_escape(bytes: &[u8]) -> bool {
    !any_byte(bytes, |word| word.wrapping_sub(2 * ONES) & !word)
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
