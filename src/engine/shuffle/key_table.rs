//! The combiner's hash table: where each key's record lies in a chunk.
//!
//! A look-up is made for every record of map output, and nearly always finds its key in the first
//! slot. Open addressing gets there in a quarter of the instructions of a general map.

use super::memory::{prefetch, with_huge_pages};

/// Few keys then rarely collide.
const FIRST_SLOTS: usize = 4 << 10;

/// The most that a key costs: the table is at least a quarter full, and is copied to grow.
pub(super) const BYTES_PER_KEY: usize = 6 * size_of::<Slot>();

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub fingerprint: u64,
    /// One more than the key's length; 0 in an empty slot.
    pub size: u32,
    pub offset: u32,
}

pub(super) struct KeyTable {
    /// A power of two, and at most half full.
    slots: Vec<Slot>,
    len: usize,
    /// Random and odd, so that no input can be made to collide.
    multiplier: u64,
}

impl KeyTable {
    pub fn new() -> Self {
        Self {
            slots: vec![Slot::default(); FIRST_SLOTS],
            len: 0,
            multiplier: fastrand::u64(..) | 1,
        }
    }

    #[inline(always)]
    fn first_place(&self, fingerprint: u64) -> usize {
        // Folded twice: one product alone spreads evenly spaced keys badly for some multipliers.
        let fold = |word: u64, by: u64| {
            let product = u128::from(word) * u128::from(by);
            product as u64 ^ (product >> 64) as u64
        };
        let hash = fold(fold(fingerprint, self.multiplier), 0x9e37_79b9_7f4a_7c15);
        hash as usize & (self.slots.len() - 1)
    }

    #[inline(always)]
    pub fn prefetch(&self, fingerprint: u64) {
        prefetch(&self.slots, self.first_place(fingerprint));
    }

    /// The slot that `is_wanted` among those for `fingerprint`, or else an empty one.
    #[inline(always)]
    pub fn probe(&mut self, fingerprint: u64, is_wanted: impl Fn(&Slot) -> bool) -> &mut Slot {
        let (mut at, mask) = (self.first_place(fingerprint), self.slots.len() - 1);
        loop {
            let slot = &self.slots[at];
            if slot.fingerprint == fingerprint && is_wanted(slot) || slot.size == 0 {
                return &mut self.slots[at];
            }
            at = (at + 1) & mask;
        }
    }

    /// Adds a key that is not there.
    #[inline]
    pub fn insert(&mut self, slot: Slot) {
        if 2 * self.len == self.slots.len() {
            self.grow();
        }
        *self.probe(slot.fingerprint, |_| false) = slot;
        self.len += 1;
    }

    #[cold]
    fn grow(&mut self) {
        let mut grown = with_huge_pages(2 * self.slots.len());
        grown.resize(2 * self.slots.len(), Slot::default());
        for slot in std::mem::replace(&mut self.slots, grown)
            .into_iter()
            .filter(|slot| slot.size > 0)
        {
            *self.probe(slot.fingerprint, |_| false) = slot;
        }
    }

    pub fn offsets(&self) -> impl Iterator<Item = u32> {
        self.slots
            .iter()
            .filter(|slot| slot.size > 0)
            .map(|slot| slot.offset)
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.len) > 0 {
            self.slots.fill(Slot::default());
        }
    }
}
