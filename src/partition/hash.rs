//! Hadoop's `HashPartitioner`.

/// The part that Hadoop's `HashPartitioner` gives a key with this `hashCode`.
///
/// # Panics
///
/// If `parts` is 0.
#[inline]
pub fn hash_part(hash_code: i32, parts: usize) -> usize {
    HashParts::new(parts).of(hash_code)
}

/// A number of parts, with the reciprocal that turns each key's division into two products.
#[derive(Clone, Copy)]
pub(crate) struct HashParts {
    parts: u32,
    /// 2^64 / `parts`, rounded up, which is exact enough for every 32-bit hash.
    reciprocal: u64,
}

impl HashParts {
    #[inline]
    pub fn new(parts: usize) -> Self {
        let parts = parts as u32;
        Self {
            parts,
            reciprocal: (u64::MAX / u64::from(parts)).wrapping_add(1),
        }
    }

    #[inline(always)]
    pub fn of(self, hash_code: i32) -> usize {
        let fraction = self.reciprocal.wrapping_mul((hash_code & i32::MAX) as u64);
        ((u128::from(fraction) * u128::from(self.parts)) >> 64) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_part_is_javas_remainder() {
        let mut random = fastrand::Rng::with_seed(1);
        for parts in (1..=100_000).chain([i32::MAX]) {
            let last_multiple = i32::MAX / parts * parts;
            for hash in [
                0,
                -1,
                i32::MIN,
                last_multiple,
                last_multiple - 1,
                random.i32(..),
            ] {
                let expected = (hash & i32::MAX) % parts;
                assert_eq!(hash_part(hash, parts as usize), expected as usize);
            }
        }
    }
}
