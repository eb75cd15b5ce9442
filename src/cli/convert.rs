//! `hseq convert`

use std::process::ExitCode;

use super::flags::{TypeArgs, WriteArgs};
use super::job_flags::TextArgs;
use super::progress::Progress;
use super::{Context, note};
use crate::Result;
use crate::convert::{Columns, Conversion, Format, LineOptions, Side};
use crate::engine::JobSettings;
use crate::error::error;
use crate::writable::Schema;
use crate::yarn::quote;

/// Merge, recompress or append SequenceFiles; go to and from JSON Lines and Parquet, or from TSV and CSV
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hseq convert out/ all.seq --codec zstd
  hseq convert data.seq data.parquet
  hseq convert scores.csv scores.seq --key text --value int --skip-lines 1
  hseq convert warehouse/users users.parquet --columns id:bigint,name,score:double")]
pub(super) struct Args {
    /// Files, globs or folders, all of one format
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<String>,

    /// The file to write
    out: String,

    /// seq, mapfile, jsonl or parquet [default: as OUT's extension says, else seq]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,

    /// seq, jsonl, parquet, tsv or csv [default: as IN's first bytes or extension say]
    #[arg(long, value_name = "FORMAT")]
    from: Option<Format>,

    /// Add to the SequenceFile at OUT, if there is one
    #[arg(long, conflicts_with = "overwrite")]
    pub append: bool,

    #[command(flatten)]
    types: TypeArgs,

    #[command(flatten)]
    write: WriteArgs,

    #[command(flatten)]
    text: TextArgs,

    /// Take the first row of TSV or CSV as data, even if it looks like a header
    #[arg(long)]
    no_header: bool,

    /// Split each value, a row of Hive's, into columns such as `id:bigint,name,score:double`
    #[arg(long, value_name = "LIST")]
    columns: Option<Columns>,

    /// The field that stands for null in such a row [default: \N]
    #[arg(long, value_name = "STRING", requires = "columns")]
    null: Option<String>,

    /// The column of the keys: in Parquet that is read, or one to add to --columns
    #[arg(long, value_name = "NAME")]
    key_column: Option<String>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let storage = &context.storage;
    let (inputs, output) = (storage.inputs(&args.inputs)?, storage.locate(&args.out)?);
    let mut conversion = Conversion::new(&inputs, args.from, &output, args.to)?;
    conversion.existing = args.write.existing();
    if args.append {
        conversion.append(storage)?;
    }
    conversion.layout = args.write.layout_from(conversion.layout)?;
    conversion.key = Side {
        class: args.write.key_class,
        schema: args.types.key.clone(),
    };
    conversion.value = Side {
        class: args.write.value_class,
        schema: args.types.value.clone(),
    };
    if args.types.class_path(context)?.is_some() {
        let from_jar = |class: Option<&str>| {
            class
                .map(|class| args.types.schema(&None, class, context))
                .transpose()
        };
        let [key, value] = conversion.unknown_classes().map(from_jar);
        conversion.key.schema = key?.or(args.types.key);
        conversion.value.schema = value?.or(args.types.value);
    }
    check_text_flags(&args.text, conversion.formats().0, args.columns.is_some())?;
    conversion.columns = args.columns.map(|mut columns| {
        columns.delimiter = args.text.delimiter.unwrap_or(columns.delimiter);
        columns.null = args.null.map_or(columns.null, String::into_bytes);
        columns
    });
    let mut settings = JobSettings::default();
    args.text.apply(&mut settings);
    conversion.lines = LineOptions {
        format: settings.text,
        skip_bad_lines: settings.skip_bad_lines,
        no_header: args.no_header,
    };
    conversion.key_column = args.key_column;
    conversion.threads = context.threads;

    let progress = Progress::reading("convert", &inputs);
    conversion.progress = progress.counter();
    let summary = conversion.run()?;
    drop(progress);

    summary.notes.iter().for_each(|note| note!("{note}"));
    if conversion.formats().1 == Format::Jsonl && conversion.columns.is_none() {
        let (key, value) = (flags("key", &summary.key), flags("value", &summary.value));
        note!("JSON does not hold the types; to convert it back, pass {key} {value}");
    }
    Ok(ExitCode::SUCCESS)
}

/// A flag that would have no effect means that the input is not what the user thinks.
fn check_text_flags(text: &TextArgs, from: Format, has_columns: bool) -> Result<()> {
    let has_fields = matches!(from, Format::Tsv | Format::Csv);
    let has_lines = has_fields || from == Format::Jsonl;
    let flags = [
        (
            "--delimiter",
            text.delimiter.is_some(),
            has_fields || has_columns,
        ),
        ("--quotes", text.quotes.is_some(), has_fields),
        ("--skip-lines", text.skip_lines.is_some(), has_lines),
        ("--encoding", text.encoding.is_some(), has_lines),
        ("--skip-bad-lines", text.skip_bad_lines, has_lines),
    ];
    match flags
        .iter()
        .find(|(_, is_given, applies)| *is_given && !applies)
    {
        Some((flag, ..)) => Err(error!(
            Usage,
            "{flag} does not apply to the input, which is {from}"
        )),
        None => Ok(()),
    }
}

/// The flags that name this type, ready for a shell.
fn flags(name: &str, side: &Side) -> String {
    let schema = side.schema.as_ref().unwrap_or(&Schema::Raw);
    let of_schema = format!("--{name} {}", quote(&schema.to_string()));
    let Some(class) = side
        .class
        .as_deref()
        .filter(|&class| Some(class) != schema.class_name())
    else {
        return of_schema;
    };
    format!("{of_schema} --{name}-class {}", quote(class))
}
