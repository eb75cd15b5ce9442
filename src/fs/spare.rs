//! `--overwrite` never replaces an input, or a folder that holds one, by any name.
//!
//! The inputs are those that an output is created with. In a command they are also all the other
//! files that it reads, such as jars: each is checked when it or the output comes, whichever is later.

use std::collections::HashSet;
use std::io::ErrorKind::{AlreadyExists, NotFound};
use std::sync::{Arc, Mutex, Weak};

use super::file_system::{FileKind, Status};
use super::input::InputFile;
use super::location::Location;
use crate::parallel::lock;
use crate::{ErrorKind, Result};

/// `None` unless [`spare_all_that_is_read`] was called.
static COMMAND: Mutex<Option<Command>> = Mutex::new(None);

#[derive(Default)]
struct Command {
    /// What was read while no output was staged. `pack` reads too many files later to keep them.
    read: Vec<(Location, Status)>,
    outputs: Vec<Weak<Output>>,
}

/// A staged output, against which reads are checked for as long as this lives.
pub(super) struct Output {
    replaces: Option<Location>,
}

/// From now on, every file that this process reads is an input of each of its outputs.
#[cfg(feature = "cli")]
pub(crate) fn spare_all_that_is_read() {
    lock(&COMMAND).get_or_insert_default();
}

/// Fails if what a new output `replaces` is or holds an input.
pub(super) fn check_output(
    replaces: Option<Location>,
    inputs: &[InputFile],
) -> Result<Arc<Output>> {
    let output = Arc::new(Output { replaces });
    let mut command = lock(&COMMAND);
    let read = command.iter().flat_map(|command| &command.read);
    let inputs = inputs.iter().map(|file| (file.location(), file.status()));
    output.check(inputs.chain(read.map(|(location, status)| (location, *status))))?;
    if let Some(command) = &mut *command {
        command.outputs.push(Arc::downgrade(&output));
    }
    Ok(output)
}

/// Fails if a staged output will replace one of these files, which are about to be read.
pub(super) fn check_read(files: &[(Location, Status)]) -> Result<()> {
    let mut outputs = Vec::new();
    if let Some(command) = &mut *lock(&COMMAND) {
        outputs.extend(command.outputs.iter().filter_map(Weak::upgrade));
        if outputs.is_empty() {
            command.read.extend_from_slice(files);
        }
    }
    let files = || files.iter().map(|(location, status)| (location, *status));
    outputs.iter().try_for_each(|output| output.check(files()))
}

impl Output {
    fn check<'a>(&self, inputs: impl Iterator<Item = (&'a Location, Status)>) -> Result<()> {
        let Some(target) = &self.replaces else {
            return Ok(());
        };
        let real_target = target.named(target.fs.real_path(&target.path))?;
        let mut seen = HashSet::new();
        for (input, status) in inputs {
            if status.kind != FileKind::File || input.is_local() != target.is_local() {
                continue;
            }
            // The input may be a link that leads into the target, or one that lies in it.
            for (place, is_file) in [(input.clone(), true), (input.parent(), false)] {
                if !seen.insert((input.fs.root_uri(), place.path.clone())) {
                    continue;
                }
                let real = match place.fs.real_path(&place.path) {
                    Err(error) if error.kind() == ErrorKind::Io(NotFound) => continue,
                    real => place.named(real)?,
                };
                let Some(rest) = (real.strip_prefix(&real_target))
                    .filter(|rest| rest.is_empty() || rest.starts_with(|c| target.is_separator(c)))
                else {
                    continue;
                };
                // Two clusters can have the same path, and one cluster can have two names.
                let from_target = format!("{}{rest}", target.path);
                if place.fs.root_uri() == target.fs.root_uri()
                    || (is_file && target.named(target.fs.status(&from_target))? == Some(status))
                {
                    let verb = match is_file && rest.is_empty() {
                        true => "is also",
                        false => "holds",
                    };
                    let cause =
                        format!("{verb} the input {input}, which --overwrite never replaces");
                    return Err(
                        (target.error(AlreadyExists, &cause)).with_hint("name another output")
                    );
                }
            }
        }
        Ok(())
    }
}
