//! The `hseq` command line: a file a command, which parses, calls the library and prints.

mod allocator;
mod context;
mod flags;
mod interrupt;
mod job;
mod job_flags;
mod output;
mod progress;
mod reading;

mod cat;
mod completions;
mod convert;
mod count;
mod diff;
mod get;
mod info;
mod man;
mod pack;
mod partitions;
mod recover;
mod run;
mod schema;
mod text;
mod unpack;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

pub use allocator::Allocator;
use context::{Context, GlobalArgs};
use interrupt::clean_up_on_interrupt;
pub use job::{JobCommand, run_job, run_job_with};
use output::note;

use crate::{ErrorKind, Result};

/// Read, write and process Hadoop SequenceFiles, with no JVM
#[derive(Parser)]
#[command(
    name = "hseq",
    version,
    max_term_width = 100,
    after_help = "\
A PATH is a file, a glob or a job's output folder: local, file://, hdfs:// or viewfs://.
`-` is standard input or output.

Examples:
  hseq text out/part-r-00000
  hseq run sort events.seq out --reducers 3
  hseq help cat"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalArgs,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one, for the whole run")]
enum Command {
    Text(text::Args),
    Cat(cat::Args),
    Info(info::Args),
    Count(count::Args),
    Verify(verify::Args),
    Recover(recover::Args),
    Convert(convert::Args),
    Pack(pack::Args),
    Unpack(unpack::Args),
    Get(get::Args),
    Partitions(partitions::Args),
    Run(run::Args),
    Schema(schema::Args),
    Diff(diff::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    fn stages_output(&self) -> bool {
        use Command::*;
        matches!(
            self,
            Recover(_) | Convert(_) | Pack(_) | Unpack(_) | Partitions(_) | Run(_)
        )
    }

    fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Text(args) => text::run(args, context),
            Self::Cat(args) => cat::run(args, context),
            Self::Info(args) => info::run(args, context),
            Self::Count(args) => count::run(args, context),
            Self::Verify(args) => verify::run(args, context),
            Self::Recover(args) => recover::run(args, context),
            Self::Convert(args) => convert::run(args, context),
            Self::Pack(args) => pack::run(args, context),
            Self::Unpack(args) => unpack::run(args, context),
            Self::Get(args) => get::run(args, context),
            Self::Partitions(args) => partitions::run(args, context),
            Self::Run(args) => run::run(args, context),
            Self::Schema(args) => schema::run(args, context),
            Self::Diff(args) => diff::run(args, context),
            Self::Completions(args) => completions::run(args, context),
            Self::Man(args) => man::run(args, context),
        }
    }
}

/// Runs `hseq` on this process's arguments.
pub fn main() -> ExitCode {
    let Cli {
        command,
        mut global,
    } = Cli::parse();
    if let Err(error) = global.check_none_dropped() {
        return finish(Err(error));
    }
    if let Command::Run(args) = &command {
        args.flags.imply(&mut global);
    }
    if command.stages_output() {
        clean_up_on_interrupt();
        // An append reads the very file that it replaces.
        if !matches!(&command, Command::Convert(args) if args.append) {
            crate::fs::spare_all_that_is_read();
        }
    }
    finish(global.context().run(|context| command.run(context)))
}

/// Prints a command's error, if any, and gives the exit status: 2 for bad usage, else 1.
///
/// A reader that has had enough, as `head` does, is no error.
fn finish(outcome: Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        if output::is_closed(&error) {
            return ExitCode::SUCCESS;
        }
        note!("{error}");
        match error.kind() {
            ErrorKind::Usage => ExitCode::from(2),
            _ => ExitCode::FAILURE,
        }
    })
}
