//! Every record of many files, on all cores, with the output in order.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use super::{IO_BYTES, Layout, LostRange, Reader, Record, SeqFile};
use crate::Result;
use crate::codec::Codec;
use crate::parallel::{self, Turn, Turns, available_threads};

/// A worker hands over its output after this many bytes of records, while that is still in cache.
const HAND_OVER_BYTES: usize = IO_BYTES / 2;

/// A worker whose turn has not come waits once it holds the output of this many bytes of records.
const HELD_BYTES: usize = 12 << 20;

/// On HDFS each piece opens a stream, so pieces, and what a worker may hold, are this much larger.
const REMOTE_FACTOR: usize = 4;

/// What opening a file is taken to cost, in bytes of a piece, when small files share a task.
const OPENING_BYTES: u64 = 32 << 10;

/// How [`scan`] and [`count`] read.
#[derive(Clone, Copy)]
pub struct ScanOptions<'a> {
    /// The most threads to use, the caller's among them. Default: one a core.
    pub threads: usize,
    /// Leaves values empty, as [`Reader::keys_only`] does.
    pub keys_only: bool,
    /// Refuses any record that runs over a sync marker, which takes a search of every byte.
    /// Skipping damage implies it.
    pub check_syncs: bool,
    /// Stops a scan after this many records, and reads nothing beyond them.
    pub limit: Option<u64>,
    /// Carries on past damage, and is told of each loss, in order, with the index of its file.
    pub skip_damaged: Option<&'a (dyn Fn(usize, LostRange) + Sync)>,
    /// Is increased by the bytes of the files as they are read.
    pub progress: Option<&'a AtomicU64>,
}

impl Default for ScanOptions<'_> {
    fn default() -> Self {
        Self {
            threads: available_threads(),
            keys_only: false,
            check_syncs: false,
            limit: None,
            skip_damaged: None,
            progress: None,
        }
    }
}

/// Renders every record of `files` into buffers on several threads, and writes those in order.
///
/// `render` gets the index of the record's file. If it fails it should leave nothing of that record
/// in the buffer. `write` must empty the buffer, which may hold records of several files. What came
/// before a failure is written, and the error then names the file, the record and its offset.
///
/// ```no_run
/// use std::io::Write;
/// use hseq::seqfile::{ScanOptions, SeqFile, scan};
///
/// let inputs = hseq::fs::Storage::default().inputs(&["out"])?;
/// scan(
///     &SeqFile::open_all(&inputs, 4)?,
///     ScanOptions::default(),
///     std::io::stdout(),
///     |_, record, sizes: &mut Vec<u8>| Ok(writeln!(sizes, "{}", record.value.len())?),
///     |stdout, sizes| Ok(stdout.write_all(sizes).map(|()| sizes.clear())?),
/// )?;
/// # Ok::<(), hseq::Error>(())
/// ```
pub fn scan<W: Send, B: Default>(
    files: &[SeqFile],
    mut options: ScanOptions<'_>,
    sink: W,
    render: impl Fn(usize, Record<'_>, &mut B) -> Result<()> + Sync,
    write: impl Fn(&mut W, &mut B) -> Result<()> + Sync,
) -> Result<W> {
    if options.limit.is_some() {
        options.threads = 1;
    }
    let tasks = plan(files, options.threads);
    let turns = Turns::new(Shared {
        sink,
        file: 0,
        records: 0,
    });
    let new_worker = || Worker {
        source: Source::new(files, options),
        buffer: B::default(),
        held: Vec::new(),
        held_bytes: 0,
        allowed: options.limit.unwrap_or(u64::MAX),
    };
    parallel::for_each(tasks.len(), options.threads, new_worker, |worker, task| {
        let turn = turns.turn(task);
        let hand_over = |worker: &mut Worker<'_, B>| worker.hand_over(&turn, &write);
        for piece in &tasks[task] {
            if let Err(error) = worker.render(piece, &turn, &render, &hand_over)? {
                let before = hand_over(worker)?;
                return Err(error.at_record(before + 1));
            }
        }
        hand_over(worker)?;
        turn.pass();
        Ok(())
    })?;
    Ok(turns.into_inner().sink)
}

/// The number of records in each file, found as [`Reader::count`] finds it.
pub fn count(files: &[SeqFile], options: ScanOptions<'_>) -> Result<Vec<u64>> {
    let tasks = plan(files, options.threads);
    let counts: Vec<_> = files.iter().map(|_| AtomicU64::new(0)).collect();
    // Turns are only for reporting losses in order.
    let turns = options.skip_damaged.map(|_| Turns::new(()));
    let new_source = || Source::new(files, options);
    parallel::for_each(tasks.len(), options.threads, new_source, |source, task| {
        let turn = turns.as_ref().map(|turns| turns.turn(task));
        for piece in &tasks[task] {
            let mut reader = source.open(piece)?;
            counts[piece.file].fetch_add(reader.count()?, Ordering::Relaxed);
            source.close(piece, reader);
        }
        if let Some(turn) = turn {
            turn.write(|()| {
                source.report_losses();
                Ok(())
            })?;
            turn.pass();
        }
        Ok(())
    })?;
    Ok(counts.into_iter().map(AtomicU64::into_inner).collect())
}

struct Piece {
    file: usize,
    range: Range<u64>,
}

fn factor(file: &SeqFile) -> usize {
    if file.file().is_local() {
        1
    } else {
        REMOTE_FACTOR
    }
}

/// Cuts large files into pieces, and gathers small ones, into tasks of like size.
fn plan(files: &[SeqFile], threads: usize) -> Vec<Vec<Piece>> {
    let mut tasks: Vec<Vec<Piece>> = Vec::new();
    let mut room: u64 = 0;
    for (index, file) in files.iter().enumerate() {
        // Sized so that a piece, decompressed, usually fits in what a worker may hold.
        let size = factor(file) as u64
            * match file.header().layout {
                Layout::None => 2 << 20,
                Layout::Record(Codec::Bzip2) | Layout::Block(Codec::Bzip2) => 256 << 10,
                _ => 1 << 20,
            };
        let len = file.file().len().unwrap_or(size);
        let can_split = threads > 1 && file.header().has_marker();
        let count = if can_split {
            len.div_ceil(size).max(1)
        } else {
            1
        };
        let step = len.div_ceil(count);
        // Opening a remote file takes long enough to be a task by itself.
        let cost = step
            + if file.file().is_local() {
                OPENING_BYTES
            } else {
                size
            };
        for number in 0..count {
            let end = if number + 1 == count {
                u64::MAX
            } else {
                (number + 1) * step
            };
            let piece = Piece {
                file: index,
                range: number * step..end,
            };
            match tasks.last_mut() {
                Some(task) if cost <= room => task.push(piece),
                _ => {
                    tasks.push(vec![piece]);
                    room = size;
                }
            }
            room = room.saturating_sub(cost);
        }
    }
    tasks
}

/// Opens one thread's pieces, one at a time.
struct Source<'a> {
    files: &'a [SeqFile],
    options: ScanOptions<'a>,
    spent: Option<Reader>,
    /// The offset up to which the piece at hand is counted as progress.
    counted: u64,
    lose: Sender<(usize, LostRange)>,
    lost: Receiver<(usize, LostRange)>,
}

impl<'a> Source<'a> {
    fn new(files: &'a [SeqFile], options: ScanOptions<'a>) -> Self {
        let (lose, lost) = channel();
        Self {
            files,
            options,
            spent: None,
            counted: 0,
            lose,
            lost,
        }
    }

    fn open(&mut self, piece: &Piece) -> Result<Reader> {
        let file = piece.file;
        let mut reader = self.files[file].split_reusing(piece.range.clone(), self.spent.take())?;
        if self.options.keys_only {
            reader.keys_only();
        }
        if self.options.check_syncs {
            reader.check_syncs();
        }
        if self.options.skip_damaged.is_some() {
            let lose = self.lose.clone();
            // Cannot fail: `self.lost` outlives the reader.
            reader.skip_damaged(move |range| drop(lose.send((file, range))));
        }
        self.counted = piece.range.start;
        Ok(reader)
    }

    fn count_progress(&mut self, piece: &Piece, reader: &Reader) {
        let reached = reader.offset().clamp(self.counted, piece.range.end);
        if let Some(progress) = self.options.progress {
            progress.fetch_add(reached - self.counted, Ordering::Relaxed);
        }
        self.counted = reached;
    }

    fn close(&mut self, piece: &Piece, reader: Reader) {
        self.count_progress(piece, &reader);
        self.spent = Some(reader);
    }

    fn report_losses(&self) {
        if let Some(report) = self.options.skip_damaged {
            self.lost
                .try_iter()
                .for_each(|(file, range)| report(file, range));
        }
    }
}

/// The sink, and how many records of which file it got last, to number a record that fails.
struct Shared<W> {
    sink: W,
    file: usize,
    records: u64,
}

struct Worker<'a, B> {
    source: Source<'a>,
    buffer: B,
    /// The files whose records are in the buffer, and how many of each.
    held: Vec<(usize, u64)>,
    held_bytes: usize,
    /// What is left of the limit.
    allowed: u64,
}

impl<B> Worker<'_, B> {
    /// The outer error is the sink's. The inner one is a record's, and leaves output to hand over.
    fn render<W>(
        &mut self,
        piece: &Piece,
        turn: &Turn<'_, Shared<W>>,
        render: &impl Fn(usize, Record<'_>, &mut B) -> Result<()>,
        hand_over: &impl Fn(&mut Self) -> Result<u64>,
    ) -> Result<Result<()>> {
        if self.allowed == 0 {
            return Ok(Ok(()));
        }
        let most = HELD_BYTES * factor(&self.source.files[piece.file]);
        let mut reader = match self.source.open(piece) {
            Ok(reader) => reader,
            Err(error) => return hand_over(self).and(Err(error)),
        };
        loop {
            let more = self.render_some(piece.file, &mut reader, render);
            if !matches!(more, Ok(true)) {
                let outcome = more.map(drop).map_err(|error| reader.placed(error));
                self.source.close(piece, reader);
                // Small files of one task may together expand a long way.
                if outcome.is_ok() && self.held_bytes >= most {
                    hand_over(self)?;
                }
                return Ok(outcome);
            }
            self.source.count_progress(piece, &reader);
            if turn.is_up() || self.held_bytes >= most {
                hand_over(self)?;
            }
        }
    }

    /// Renders about [`HAND_OVER_BYTES`] of records, and says whether there may be more.
    #[inline(never)]
    fn render_some(
        &mut self,
        file: usize,
        reader: &mut Reader,
        render: &impl Fn(usize, Record<'_>, &mut B) -> Result<()>,
    ) -> Result<bool> {
        let (mut records, mut bytes) = (0, 0);
        let (allowed, buffer) = (self.allowed, &mut self.buffer);
        let more = loop {
            if records == allowed || bytes >= HAND_OVER_BYTES {
                break Ok(records < allowed);
            }
            let record = match reader.next_record() {
                Ok(Some(record)) => record,
                other => break other.map(|_| false),
            };
            if let Err(error) = render(file, record, buffer) {
                break Err(error);
            }
            records += 1;
            bytes += 8 + record.key.len() + record.value.len();
        };
        self.held.push((file, records));
        self.held_bytes += bytes;
        self.allowed -= records;
        more
    }

    /// Writes the buffer in its turn. Returns how many records of the latest file are now written.
    fn hand_over<W>(
        &mut self,
        turn: &Turn<'_, Shared<W>>,
        write: &impl Fn(&mut W, &mut B) -> Result<()>,
    ) -> Result<u64> {
        turn.write(|shared| {
            if std::mem::take(&mut self.held_bytes) > 0 {
                write(&mut shared.sink, &mut self.buffer)?;
            }
            self.source.report_losses();
            for (file, records) in self.held.drain(..) {
                let before = if file == shared.file {
                    shared.records
                } else {
                    0
                };
                (shared.file, shared.records) = (file, before + records);
            }
            Ok(shared.records)
        })
    }
}
