//! The last step of writing: places sync entries, keeps the position, and notes index entries.

use std::io::{self, IoSlice, Write};

use super::record::Lengths;
use super::{Batch, SYNC_BYTES, SyncEntry};
use crate::Result;

/// Hadoop 3's distance between sync entries.
pub(super) const SYNC_INTERVAL: u64 = 100 << 10;

/// Hadoop's `io.map.index.interval`.
const INDEX_INTERVAL: usize = 128;

pub(super) struct Output<W> {
    pub sink: W,
    pub position: u64,
    /// The first record at or after this offset gets a sync entry before it.
    pub sync_due: u64,
    pub sync: SyncEntry,
    pub index: Option<Index>,
}

/// Keys and offsets for a MapFile's index. They are noted here because only now are offsets known.
#[derive(Default)]
pub(super) struct Index {
    pub entries: Batch,
    /// The records still to pass before the next entry.
    wait: usize,
}

impl Index {
    /// Notes `records` records that start at `offset`.
    #[inline]
    fn note(&mut self, first_key: &[u8], records: usize, offset: u64) -> Result<()> {
        if self.wait == 0 {
            self.entries
                .push(first_key, &(offset as i64).to_be_bytes())?;
            self.wait = INDEX_INTERVAL;
        }
        self.wait = self.wait.saturating_sub(records);
        Ok(())
    }
}

impl<W: Write> Output<W> {
    /// For a sink that holds `position` bytes already.
    pub fn new(sink: W, position: u64, sync: SyncEntry) -> Self {
        Self {
            sink,
            position,
            // Hadoop counts the first interval from the start of the file.
            sync_due: SYNC_INTERVAL,
            sync,
            index: None,
        }
    }

    /// Accounts for a record, and says whether a sync entry goes before it.
    #[inline]
    fn admit(&mut self, key: &[u8], lengths: Lengths) -> Result<bool> {
        if let Some(index) = &mut self.index {
            index.note(key, 1, self.position)?;
        }
        let needs_sync = self.position >= self.sync_due;
        if needs_sync {
            self.position += SYNC_BYTES as u64;
            self.sync_due = self.position + SYNC_INTERVAL;
        }
        self.position += lengths.framed() as u64;
        Ok(needs_sync)
    }

    /// Writes framed records from where they lie.
    pub fn write_records(&mut self, framed: &[u8]) -> Result<()> {
        let sync = self.sync;
        let mut slices = Vec::new();
        let (mut run, mut at) = (0, 0);
        while let Some(lengths) = Lengths::read(&framed[at..]) {
            if self.admit(&framed[lengths.spans(at).key], lengths)? {
                slices.extend([&framed[run..at], &sync].map(IoSlice::new));
                run = at;
            }
            at += lengths.framed();
        }
        slices.push(IoSlice::new(&framed[run..]));
        Ok(write_all_slices(&mut self.sink, &mut slices)?)
    }

    /// Writes a record that is too large to be worth copying.
    pub fn write_record(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        let lengths = Lengths::new(key.len(), value.len())?;
        let sync = self.sync;
        let before: &[u8] = if self.admit(key, lengths)? {
            &sync
        } else {
            &[]
        };
        let parts = [before, &lengths.to_bytes(), key, value];
        Ok(write_all_slices(
            &mut self.sink,
            &mut parts.map(IoSlice::new),
        )?)
    }

    pub fn write_block(&mut self, block: &[u8], first_key: &[u8], records: usize) -> Result<()> {
        if let Some(index) = &mut self.index {
            index.note(first_key, records, self.position)?;
        }
        self.position += block.len() as u64;
        Ok(self.sink.write_all(block)?)
    }
}

/// Like the unstable `Write::write_all_vectored`.
pub(crate) fn write_all_slices(
    sink: &mut (impl Write + ?Sized),
    mut slices: &mut [IoSlice<'_>],
) -> io::Result<()> {
    IoSlice::advance_slices(&mut slices, 0);
    while !slices.is_empty() {
        match sink.write_vectored(slices) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(written) => IoSlice::advance_slices(&mut slices, written),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
