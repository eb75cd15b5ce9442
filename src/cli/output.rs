//! Standard output for data, standard error for all else.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use super::Context;
use crate::error::Printable;
use crate::fs::{Existing, StagedFile};
use crate::{Error, ErrorKind, Result};

const STDOUT: &str = "-";

/// `note!("skipped {n} lines")` tells the user something, on standard error.
macro_rules! note {
    ($($message:tt)+) => {
        $crate::cli::output::write_note(&format!($($message)+))
    };
}
pub(super) use note;

pub(super) fn write_note(message: &str) {
    let eraser = super::progress::eraser();
    write_stderr(&format!("{eraser}hseq: {}\n", Printable(message)));
}

/// Unlike `eprint!`, this does not panic when nobody is listening.
pub(super) fn write_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Writes a command's short result to standard output, as it is.
pub(super) fn print(text: impl Display) -> Result<()> {
    print_bytes(text.to_string().as_bytes())
}

pub(super) fn print_bytes(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes)
        .and_then(|()| out.flush())
        .map_err(|error| Error::from(error).in_file(STDOUT))
}

/// Prints what a check found. Its outcome is the exit status, even if nobody reads to the end.
pub(super) fn verdict(findings: impl Display, passed: bool) -> Result<ExitCode> {
    match print(findings) {
        Err(error) if !is_closed(&error) => Err(error),
        _ if passed => Ok(ExitCode::SUCCESS),
        _ => Ok(ExitCode::FAILURE),
    }
}

/// Standard output with no buffer, for data that comes in large pieces.
pub(super) fn unbuffered(context: &Context) -> Result<StagedFile> {
    StagedFile::create(&context.storage.locate("-")?, Existing::Refuse, &[])
}

/// Whether the reader of standard output has gone. A cluster's broken socket is a failure.
pub(super) fn is_closed(error: &Error) -> bool {
    error.kind() == ErrorKind::Io(io::ErrorKind::BrokenPipe)
        && matches!(error.file(), None | Some(STDOUT | "/dev/stdout"))
}
