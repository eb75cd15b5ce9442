//! A byte buffer that lends its unused end as a slice.

use std::cell::Cell;
use std::ops::Deref;

use crate::Result;
use crate::error::error;
use crate::parallel::Claim;

static ZEROS: [u8; 4096] = [0; 4096];

thread_local! {
    static IS_GROWING: Cell<bool> = const { Cell::new(false) };
}

/// Whether an allocation that fails now is a buffer's, which makes an error of it.
#[cfg(feature = "cli")]
pub(crate) fn is_growing() -> bool {
    IS_GROWING.get()
}

/// Like a `Vec<u8>`, but its spare room stays initialised, so readers and codecs can fill it again
/// and again with no zeroing. Running out of memory is an error, not an abort.
#[derive(Default)]
pub(crate) struct Buffer {
    bytes: Vec<u8>,
    len: usize,
    /// Asked before the buffer grows.
    pub claim: Claim,
}

impl Buffer {
    /// All the unused room, which is at least `needed` bytes.
    #[inline]
    pub fn spare(&mut self, needed: usize) -> Result<&mut [u8]> {
        if self.bytes.len() - self.len < needed {
            self.grow(needed)?;
        }
        Ok(&mut self.bytes[self.len..])
    }

    #[cold]
    fn grow(&mut self, needed: usize) -> Result<()> {
        let size = self.len.saturating_add(needed);
        self.claim.wait_for_room(size);
        if size > self.bytes.capacity() {
            // By an eighth, since doubling a 500 MB value would waste as much address space.
            let capacity = size.max(self.bytes.len() + self.bytes.len() / 8);
            IS_GROWING.set(true);
            let reserved = self.bytes.try_reserve_exact(capacity - self.bytes.len());
            IS_GROWING.set(false);
            reserved.map_err(|_| error!(Limit, "out of memory for a buffer of {size} bytes"))?;
        }
        // `resize` would take seconds over a large value in a debug build.
        while self.bytes.len() < size {
            let count = (size - self.bytes.len()).min(ZEROS.len());
            self.bytes.extend_from_slice(&ZEROS[..count]);
        }
        Ok(())
    }

    /// Takes in the first `count` bytes of the spare room.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.len += count;
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        self.spare(bytes.len())?[..bytes.len()].copy_from_slice(bytes);
        self.advance(bytes.len());
        Ok(())
    }

    /// Overwrites four bytes with a length that was not known when they were pushed.
    #[inline]
    pub fn set_length(&mut self, at: usize, length: usize) {
        self.bytes[at..at + 4].copy_from_slice(&(length as u32).to_be_bytes());
    }

    pub fn insert(&mut self, at: usize, bytes: &[u8]) -> Result<()> {
        let end = self.len;
        self.push(bytes)?;
        self.bytes.copy_within(at..end, at + bytes.len());
        self.bytes[at..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    /// Drops the first `count` bytes and moves the rest to the front.
    pub fn drop_front(&mut self, count: usize) {
        self.bytes.copy_within(count..self.len, 0);
        self.len -= count;
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}
