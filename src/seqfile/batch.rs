//! Records framed ahead of time, so that the thread that writes them has little left to do.

use super::record::{Lengths, Record};
use crate::Result;

/// Records framed as in an uncompressed file, for [`Writer::append_batch`](super::Writer::append_batch).
#[derive(Debug, Clone, Default)]
pub struct Batch {
    bytes: Vec<u8>,
}

impl Batch {
    /// Adds a serialized key and value. Fails only past [`MAX_RECORD_BYTES`](super::MAX_RECORD_BYTES).
    #[inline]
    pub fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        let lengths = Lengths::new(key.len(), value.len())?;
        self.bytes.reserve(lengths.framed());
        self.bytes.extend_from_slice(&lengths.to_bytes());
        self.bytes.extend_from_slice(key);
        self.bytes.extend_from_slice(value);
        Ok(())
    }

    /// Adds a record that two functions append in place. If either fails, nothing is added.
    #[inline]
    pub fn push_with(
        &mut self,
        key: impl FnOnce(&mut Vec<u8>) -> Result<()>,
        value: impl FnOnce(&mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let bytes = &mut self.bytes;
        let head = bytes.len();
        let start = head + Lengths::BYTES;
        bytes.extend_from_slice(&[0; Lengths::BYTES]);
        let lengths = key(bytes).and_then(|()| {
            let middle = bytes.len();
            value(bytes)?;
            Lengths::new(middle - start, bytes.len() - middle)
        });
        let lengths = lengths.inspect_err(|_| bytes.truncate(head))?;
        bytes[head..start].copy_from_slice(&lengths.to_bytes());
        Ok(())
    }

    /// The size of the records, with eight bytes of lengths for each.
    #[inline]
    pub fn len_bytes(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn capacity(&self) -> usize {
        self.bytes.capacity()
    }

    /// Whether it holds no record.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Removes the records and keeps the memory.
    #[inline]
    pub fn clear(&mut self) {
        self.bytes.clear();
    }

    /// The records, in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Record<'_>> {
        let mut rest = &self.bytes[..];
        std::iter::from_fn(move || {
            let lengths = Lengths::read(rest)?;
            let record = lengths.spans(0).of(rest, rest);
            rest = &rest[lengths.framed()..];
            Some(record)
        })
    }

    pub(super) fn framed(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn extend(&mut self, other: &Batch) {
        self.bytes.extend_from_slice(&other.bytes);
    }
}
