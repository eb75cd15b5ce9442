//! What the submitter and its tasks tell each other.
//!
//! They share a hidden scratch folder beside the job's output:
//!
//! ```text
//! splits                 a line for each map task; the input of Hadoop's job
//! par.lst                the split points of Hadoop's partitioner
//! tasks/r-00002/         what a task wrote, once Hadoop has committed its attempt
//!     part-r-00002
//!     _report
//! errors/<attempt id>    why an attempt failed
//! ```

use std::collections::BTreeMap;
use std::io::Read;

use crate::Result;
use crate::engine::tasks::{InputPiece, ReadCounts};
use crate::engine::{Counters, Plan};
use crate::error::error;
use crate::fs::{Location, Storage};

pub(super) const SPLITS: &str = "splits";
pub(super) const PARTITION_FILE: &str = "par.lst";
pub(super) const TASKS: &str = "tasks";
pub(super) const REPORT: &str = "_report";
pub(super) const ERRORS: &str = "errors";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Map,
    Reduce,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Map => "map",
            Self::Reduce => "reduce",
        }
    }

    /// The name of a task's folder.
    pub fn folder(self, task: usize) -> String {
        format!("{}-{task:05}", &self.name()[..1])
    }
}

/// A map task's input, and words for it that mean the same in every process.
pub(super) struct Split<'p> {
    pub pieces: &'p [InputPiece],
    pub description: String,
}

/// The map tasks: in input order, or in the order of their parts if the job has no reducers.
pub(super) fn splits<'p>(plan: &'p Plan<'_>) -> Vec<Split<'p>> {
    let splits = match plan.settings.reducers {
        Some(0) => plan.map_only_parts(),
        _ => plan.splits().collect(),
    };
    let mut local_splits = 0..;
    let describe = |pieces: &'p [InputPiece]| {
        let InputPiece { input, piece, .. } = &pieces[0];
        // A local file has another path in each task.
        let file = match piece.file.is_local() {
            true => format!("local split {}", local_splits.next().unwrap_or(0)),
            false => piece.file.location().uri().escape_debug().to_string(),
        };
        let len: u64 = pieces.iter().map(|input| input.piece.len()).sum();
        let description = format!("{file}:{}+{len} of input {input}", piece.range.start);
        Split {
            pieces,
            description,
        }
    };
    splits.into_iter().map(describe).collect()
}

/// Where map output goes. The submitter works it out, so that it samples once for all tasks.
pub(super) struct Routes {
    /// As `Routing::numbered_parts`.
    pub numbered_parts: usize,
    /// As `Routing::bounds`.
    pub bounds: Vec<Vec<u8>>,
}

impl Routes {
    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(&(self.numbered_parts, &self.bounds)).expect("numbers serialize")
    }

    pub fn from_json(json: &[u8]) -> Result<Self> {
        let (numbered_parts, bounds) = serde_json::from_slice(json).map_err(foreign)?;
        Ok(Self {
            numbered_parts,
            bounds,
        })
    }
}

/// What a task counted. Hadoop's own counters would not do: it caps their number, mangles their
/// names, and drops those of a reducer that had no input.
#[derive(Default)]
pub(super) struct Report {
    pub counters: Counters,
    pub read: ReadCounts,
}

impl Report {
    pub fn to_json(&self) -> Vec<u8> {
        let counters =
            BTreeMap::from_iter(self.counters.iter().map(|(_, name, count)| (name, count)));
        let read = numbers(&mut { self.read }).map(|number| *number);
        serde_json::to_vec(&(counters, read)).expect("names and numbers serialize")
    }

    pub fn from_json(json: &[u8]) -> Result<Self> {
        let (counters, read): (BTreeMap<String, u64>, [u64; 5]) =
            serde_json::from_slice(json).map_err(foreign)?;
        let mut report = Self::default();
        for (name, count) in counters {
            report.counters.add(&name, count);
        }
        for (number, sent) in numbers(&mut report.read).into_iter().zip(read) {
            *number = sent;
        }
        Ok(report)
    }
}

/// In the order in which they are sent.
fn numbers(read: &mut ReadCounts) -> [&mut u64; 5] {
    let ReadCounts {
        records,
        blank_lines,
        bad_lines,
        damaged_ranges,
        damaged_bytes,
    } = read;
    [
        records,
        blank_lines,
        bad_lines,
        damaged_ranges,
        damaged_bytes,
    ]
}

fn foreign(cause: serde_json::Error) -> crate::Error {
    error!(
        Mismatch,
        "the tasks and the submitter do not understand each other: {cause}"
    )
    .with_hint("build both from the same source")
}

/// The whole of a small file.
pub(super) fn read_file(storage: &Storage, location: Location) -> Result<Vec<u8>> {
    let (status, mut bytes) = (location.status()?, Vec::new());
    storage
        .file(location, status)?
        .open(0..u64::MAX)?
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
