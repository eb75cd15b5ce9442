//! Hashing and comparing sort bytes, with no call for the short ones that most keys have.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use foldhash::fast::RandomState;

/// Keys of one length up to this are equal if their fingerprints are.
pub(super) const EXACT_BYTES: usize = 8;

/// A short key itself, or the hash of a longer one. `word` is its start, as
/// [`load_word`](super::record::load_word) gives it.
#[inline(always)]
pub(super) fn fingerprint(key: &[u8], word: u128, hasher: &RandomState) -> u64 {
    match key.len() {
        len @ ..=16 => select_unpredictable(
            len <= EXACT_BYTES,
            (word >> 64) as u64,
            hasher.hash_one(word),
        ),
        _ => hasher.hash_one(key),
    }
}

/// `a == b`.
#[inline(always)]
pub(crate) fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            4..8 => ends::<4>(a) == ends(b),
            8..=16 => ends::<8>(a) == ends(b),
            _ => a == b,
        }
}

/// The first and the last `N` bytes, which may overlap.
#[inline(always)]
fn ends<const N: usize>(key: &[u8]) -> Option<[[u8; N]; 2]> {
    Some([*key.first_chunk()?, *key.last_chunk()?])
}
