//! Telling SequenceFiles from text, as `hdfs dfs -text` does.

use std::io::Read;

use crate::codec::Codec;
use crate::error::error;
use crate::fs::InputFile;
use crate::seqfile::{LostRange, ScanOptions, SeqFile, foreign_format};
use crate::{Error, ErrorKind, Result, parallel};

const SNIFFED_BYTES: usize = 64;

/// An input whose kind is known.
#[derive(Clone)]
pub(crate) enum Source {
    Records(SeqFile),
    Text(InputFile, Option<Codec>),
    Empty,
}

impl Source {
    /// Goes by the first bytes, and then by the extension.
    pub fn open(file: &InputFile) -> Result<Self> {
        // Trying the likely case first saves opening it twice.
        if file.len().is_some()
            && let Ok(records) = SeqFile::open(file)
        {
            return Ok(Self::Records(records));
        }
        let head = file.peek(SNIFFED_BYTES)?;
        if let Some(format) = foreign_format(&head) {
            return Err(
                error!(Mismatch, "this is {format}, not a SequenceFile or text").in_file(file),
            );
        }
        let codec = match head[..] {
            [] => return Ok(Self::Empty),
            [_] => None,
            [0x1f, 0x8b, ..] => Some(Codec::Gzip),
            // A text may start with SEQUENCE, but not with a version's control character.
            [b'S', b'E', b'Q'] | [b'S', b'E', b'Q', ..b'\t', ..] => {
                return SeqFile::open(file).map(Self::Records);
            }
            _ => Codec::from_path(file.location().name()),
        };
        Ok(Self::Text(file.clone(), codec))
    }

    /// Accepts only a SequenceFile, or a file of no bytes.
    pub fn open_records(file: &InputFile) -> Result<Self> {
        let opened = SeqFile::open_all(std::slice::from_ref(file), 1)?.pop();
        Ok(opened.map_or(Self::Empty, Self::Records))
    }

    pub fn as_records(&self) -> Option<&SeqFile> {
        match self {
            Self::Records(file) => Some(file),
            _ => None,
        }
    }
}

/// A text file's bytes, decompressed.
pub(super) fn read_text(file: &InputFile, codec: Option<Codec>) -> Result<Box<dyn Read + Send>> {
    let stored = file.open(0..u64::MAX)?;
    match codec {
        Some(codec) => codec.reader(stored).map_err(|error| error.in_file(file)),
        None => Ok(stored),
    }
}

/// Opens many files at once. One that fails does not stop the others.
pub(crate) fn open_each<T: Send>(
    files: &[InputFile],
    threads: usize,
    open: impl Fn(&InputFile) -> Result<T> + Sync,
) -> Vec<Result<T>> {
    let threads = parallel::threads_for(files.iter().all(InputFile::is_local), threads);
    parallel::map(files.len(), threads, |index| Ok(open(&files[index])))
        .unwrap_or_else(|error| vec![Err(error)])
}

/// Opens many files at once. Where damage is skipped, one with a ruined header is reported and empty.
pub(super) fn open_unless_lost(
    files: &[InputFile],
    options: ScanOptions<'_>,
    open: fn(&InputFile) -> Result<Source>,
) -> Vec<Result<Source>> {
    let opened = open_each(files, options.threads, open)
        .into_iter()
        .enumerate();
    let or_lost = |index, error| lose_rest(&files[index], index, 0, error, options);
    opened
        .map(|(index, source)| {
            source.or_else(|error| or_lost(index, error).map(|()| Source::Empty))
        })
        .collect()
}

/// Reports a file as lost from `start` on, if damage is skipped and that is what `error` is.
pub(super) fn lose_rest(
    file: &InputFile,
    index: usize,
    start: u64,
    error: Error,
    options: ScanOptions<'_>,
) -> Result<()> {
    match (options.skip_damaged, error.kind()) {
        (Some(report), ErrorKind::Damaged | ErrorKind::Truncated) => {
            let range = start..file.len().unwrap_or(0).max(start);
            report(index, LostRange { range, error });
            Ok(())
        }
        _ => Err(error),
    }
}
