//! Whether two outputs hold the same records, whatever their codecs and layouts.
//!
//! ```
//! use hseq::fs::Storage;
//! use hseq::migrate::diff::{Options, Order, compare};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let [java, rust] = ["java", "rust"].map(|name| format!("{}/{name}", scratch.path().display()));
//! std::fs::write(&java, "fruit\tpear\nfruit\tapple\n")?;
//! std::fs::write(&rust, "fruit\tapple\nfruit\tpear\n")?;
//! let storage = Storage::default();
//! let (a, b) = (storage.inputs(&[java])?, storage.inputs(&[rust])?);
//!
//! assert!(!compare(&a, &b, &Options::default())?.is_equal());
//! let any_values = Options { order: Order::AnyValues, ..Options::default() };
//! assert!(compare(&a, &b, &any_values)?.is_equal());
//! # Ok::<(), hseq::Error>(())
//! ```

mod cursor;
mod report;
mod show;
mod tally;
mod walk;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::thread;

use cursor::{Cursor, Feed, Framing};
pub use report::Report;
use report::{Findings, Summary};
use show::Presenter;
use walk::Walk;

use crate::fs::InputFile;
use crate::inspect::{self, Format, Schemas, Source};
use crate::seqfile::{Header, ScanOptions};
use crate::writable::Schema;
use crate::{Result, parallel};

/// How much of the order must agree.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Order {
    /// The same records in the same order.
    #[default]
    Exact,
    /// The same keys in the same order, and each key's values as a multiset.
    AnyValues,
    /// All the records as one multiset.
    Any,
}

/// How to [`compare`].
#[derive(Debug, Clone)]
pub struct Options {
    /// How much of the order must agree.
    pub order: Order,
    /// How many differences to show.
    pub shown: usize,
    /// Threads to work on.
    pub threads: usize,
    /// The most bytes to hold records in while their matches are awaited.
    pub memory: usize,
    /// Where such records go when memory is full.
    pub tmp_dir: PathBuf,
    /// Grows by the bytes read from the files.
    pub progress: Option<Arc<AtomicU64>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            order: Order::Exact,
            shown: 10,
            threads: parallel::available_threads(),
            memory: 256 << 20,
            tmp_dir: std::env::temp_dir(),
            progress: None,
        }
    }
}

/// Compares the parts of output A with those of output B.
///
/// Equal numbers of parts are compared pair by pair, others as if laid end to end. SequenceFiles
/// are compared by their serialized bytes and their classes; if any part is text, all are compared
/// as lines, whose keys run to the first TAB.
pub fn compare(a: &[InputFile], b: &[InputFile], options: &Options) -> Result<Report> {
    compare_with(a, b, options, &inspect::built_in_schemas)
}

/// Like [`compare`], with the layouts to show custom classes by.
pub fn compare_with(
    a: &[InputFile],
    b: &[InputFile],
    options: &Options,
    schemas: &Schemas,
) -> Result<Report> {
    let sides = [
        Side::open(a, options.threads, schemas)?,
        Side::open(b, options.threads, schemas)?,
    ];
    let framing = match sides.iter().any(|side| side.summary.has_text) {
        true => Framing::Lines,
        false => Framing::Raw,
    };
    let presenter = Presenter {
        framing,
        schemas: sides.each_ref().map(|side| &side.schemas),
    };
    let in_pairs = options.order != Order::Any && a.len() == b.len() && a.len() > 1;
    let walks = if in_pairs { a.len() } else { 1 };
    let at_once = options.threads.clamp(1, walks);
    let share = Options {
        threads: (options.threads / at_once).max(1),
        memory: options.memory / at_once,
        ..options.clone()
    };
    let walk = |number: usize| {
        thread::scope(|scope| {
            let [first, second] = sides.each_ref().map(|side| {
                let parts = match in_pairs {
                    true => &side.parts[number..=number],
                    false => &side.parts[..],
                };
                let share = &share;
                Cursor::start(scope, framing, move |feed| {
                    side.read(parts, framing, share, feed)
                })
            });
            let walk = Walk {
                sides: [first?, second?],
                presenter: &presenter,
                place: match in_pairs {
                    true => format!("{} and {}, ", a[number], b[number]),
                    false => String::new(),
                },
                options: &share,
                findings: Findings::default(),
            };
            walk.run()
        })
    };
    let mut findings = Findings::default();
    for later in parallel::map(walks, at_once, walk)? {
        findings.merge(later, options.shown);
    }
    Ok(Report {
        order: options.order,
        sides: sides.map(|side| side.summary),
        findings,
    })
}

struct Side {
    parts: Vec<Source>,
    schemas: (Schema, Schema),
    summary: Summary,
}

impl Side {
    fn open(files: &[InputFile], threads: usize, schemas: &Schemas) -> Result<Self> {
        let parts: Vec<_> = inspect::open_each(files, threads, Source::open)
            .into_iter()
            .collect::<Result<_>>()?;
        let header = crate::seqfile::same_classes(parts.iter().filter_map(Source::as_records))
            .map_err(|error| error.with_hint("compare one job's output at a time"))?;
        Ok(Self {
            schemas: header.map_or(Ok((Schema::Raw, Schema::Raw)), schemas)?,
            summary: Summary {
                parts: parts.len(),
                classes: header
                    .map(|header| [header.key_class.clone(), header.value_class.clone()]),
                has_text: parts.iter().any(|part| matches!(part, Source::Text(..))),
            },
            parts,
        })
    }

    fn read(
        &self,
        parts: &[Source],
        framing: Framing,
        share: &Options,
        feed: &mut Feed,
    ) -> Result<()> {
        let options = ScanOptions {
            // The other side is read at the same time.
            threads: share.threads.div_ceil(2),
            keys_only: false,
            check_syncs: false,
            limit: None,
            skip_damaged: None,
            progress: share.progress.as_deref(),
        };
        let schemas = |_: &Header| Ok(self.schemas.clone());
        let print = |parts: &[Source], format, feed: &mut Feed| {
            let parts = parts.iter().cloned().map(Ok).collect();
            inspect::print_sources(parts, format, &schemas, options, feed).map(drop)
        };
        match framing {
            Framing::Raw => print(parts, Format::Raw, feed),
            Framing::Lines => parts.chunks(1).try_for_each(|part| {
                print(part, Format::Text, feed)?;
                feed.end_line()
            }),
        }
    }
}
