//! Submitting a job, and committing what its tasks wrote.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use super::bundle::{Bundle, FOLDER, SCRIPT};
use super::client::{Outcome, Submission};
use super::protocol::{
    self, ERRORS, PARTITION_FILE, REPORT, Report, Role, Routes, SPLITS, Split, TASKS, read_file,
};
use crate::engine::tasks::{MapCounts, Routing};
use crate::engine::{Counters, JobReport, Plan};
use crate::error::error;
use crate::fs::{Location, StagedDir, Storage};
use crate::parallel::{self, lock};
use crate::seqfile::{Header, Writer};
use crate::writable::{Bytes, Writable};
use crate::{Error, Result};

/// Gathering a task's files is all waiting for the NameNode.
const GATHERING_THREADS: usize = 16;

pub(super) fn run(plan: &Plan<'_>, progress: &dyn Fn(&str)) -> Result<JobReport> {
    let storage = &plan.settings.storage;
    let location = check(plan)?;
    let staged = plan.stage()?;
    // Staged like an output, so that it is hidden and goes on any exit, but never committed.
    let scratch = StagedDir::create(&location, plan.settings.existing, &[])?;
    let splits = protocol::splits(plan);
    write_splits(&scratch, &splits)?;
    let routing = plan.routing()?;
    let reducers = reducers(&routing);
    write_partition_file(&scratch, reducers)?;
    let (submission, _bundle) = prepare(plan, &routing, scratch.staged_location())?;

    let outcome = submission.run(progress)?;
    if !outcome.status.success() {
        return Err(explain(
            &outcome,
            storage,
            scratch.staged_location(),
            progress,
        ));
    }
    let tasks = scratch.staged_location().join(TASKS);
    let counters = gather(plan, &splits, reducers, &tasks, &staged.folder)?;
    let parts = if reducers == 0 {
        splits.len()
    } else {
        reducers
    };
    plan.commit(staged, routing, parts, counters)
}

pub(super) fn dry_run(plan: &Plan<'_>) -> Result<String> {
    let output = check(plan)?;
    let scratch = output
        .parent()
        .join(&format!(".{}.hseq-SCRATCH.tmp", output.name()));
    Ok(prepare(plan, &plan.routing()?, &scratch)?.0.shown())
}

/// Refuses what cannot run on a cluster, and gives the output's location.
fn check(plan: &Plan<'_>) -> Result<Location> {
    let output = plan.settings.storage.locate(&plan.output)?;
    if output.is_local() {
        return Err(
            error!(Usage, "the cluster's tasks cannot write to this machine")
                .in_file(output)
                .with_hint(
                    "give an output on HDFS, and set HADOOP_CONF_DIR to the cluster's settings",
                ),
        );
    }
    if output.uri().contains("${") {
        return Err(
            error!(Usage, "Hadoop would take `${{` in this path for a variable").in_file(output),
        );
    }
    let mut inputs = plan.input_files().chain(&plan.stages.side_files);
    if let Some(stream) = inputs.find(|file| file.len().is_none()) {
        return Err(error!(Usage, "the cluster's tasks cannot read a stream")
            .in_file(stream)
            .with_hint("save it to a file first"));
    }
    if plan.stages.finale.is_some() {
        return Err(error!(
            Unsupported,
            "a step after all the inputs needs every mapper in one process"
        )
        .with_hint("for a join, use --strategy reduce"));
    }
    Ok(output)
}

fn write_splits(scratch: &StagedDir, splits: &[Split<'_>]) -> Result<()> {
    let line = |(task, split): (usize, &Split<'_>)| format!("{task}\t{}\n", split.description);
    let mut file = scratch.create_file(SPLITS)?;
    file.write_all(String::from_iter(splits.iter().enumerate().map(line)).as_bytes())?;
    file.finish()
}

/// A par.lst of 1 to R-1, which sends a key that starts with a part's number to that reducer.
fn write_partition_file(scratch: &StagedDir, reducers: usize) -> Result<()> {
    let header = Header::new(Bytes::CLASS, <()>::CLASS);
    let mut writer = Writer::new(scratch.create_file(PARTITION_FILE)?, header)?;
    for part in 1..reducers as u32 {
        writer.append(&Bytes(&part.to_be_bytes()), &())?;
    }
    writer.finish()?.finish()
}

fn reducers(routing: &Routing) -> usize {
    match routing {
        Routing::MapOnly => 0,
        _ => routing.bounds().len() + 1,
    }
}

/// The command, and the local files that it needs while it runs.
fn prepare(plan: &Plan<'_>, routing: &Routing, scratch: &Location) -> Result<(Submission, Bundle)> {
    const LIBRARY: &str = "org.apache.hadoop.mapred.lib";
    let (storage, reducers) = (&plan.settings.storage, reducers(routing));
    let routes = Routes {
        numbered_parts: routing.numbered_parts(),
        bounds: routing.bounds(),
    };
    let bundle = Bundle::create(storage, &routes.to_json(), scratch)?;

    let mut options = Vec::new();
    let mut add = |option: &str, value: &str| options.extend([option.to_owned(), value.to_owned()]);
    // The last setting of a name wins, so the user's can replace only those before them.
    add("-D", &format!("mapreduce.job.name={}", job_name()));
    if let Some(stores) = other_stores(plan, scratch) {
        add("-D", &format!("mapreduce.job.hdfs-servers={stores}"));
    }
    for (name, value) in &storage.settings().properties {
        storage.property(name)?; // So that it is not reported as having had no effect.
        add("-D", &format!("{name}={value}"));
    }
    add("-D", "mapreduce.input.lineinputformat.linespermap=1");
    let points = scratch.join(PARTITION_FILE).uri();
    add(
        "-D",
        &format!("mapreduce.totalorderpartitioner.path={points}"),
    );
    add("-D", "mapreduce.totalorderpartitioner.naturalorder=false");
    add("-files", &bundle.files());
    add("-io", "rawbytes");
    add("-input", &as_input(&scratch.join(SPLITS).uri()));
    add("-inputformat", &format!("{LIBRARY}.NLineInputFormat"));
    add("-output", &scratch.join(TASKS).uri());
    add("-outputformat", &format!("{LIBRARY}.NullOutputFormat"));
    add("-partitioner", &format!("{LIBRARY}.TotalOrderPartitioner"));
    for (option, role) in [("-mapper", Role::Map), ("-reducer", Role::Reduce)] {
        add(
            option,
            &format!("/bin/sh {FOLDER}/{SCRIPT} {}", role.name()),
        );
    }
    add("-numReduceTasks", &reducers.to_string());
    Ok((Submission::new(options), bundle))
}

/// The stores that the job reads besides its output's. Hadoop sees none of our inputs, so it must be
/// told where to fetch delegation tokens.
fn other_stores(plan: &Plan<'_>, output: &Location) -> Option<String> {
    let root = |location: &Location| Some(location.uri().strip_suffix(location.path())?.to_owned());
    let inputs = plan
        .input_files()
        .chain(&plan.stages.side_files)
        .filter(|file| !file.is_local());
    let mut stores: BTreeSet<_> = inputs.filter_map(|file| root(file.location())).collect();
    stores.remove(&root(output)?);
    (!stores.is_empty()).then(|| Vec::from_iter(stores).join(","))
}

/// Hadoop takes an input as a list of globs, with no way to escape a comma. The scratch folder's
/// name is random, so wildcards in place of such characters still match it alone.
fn as_input(uri: &str) -> String {
    uri.replace([',', '{', '}', '[', ']', '*', '\\'], "?")
}

/// The program's name, and the job's if it is a built-in one.
fn job_name() -> String {
    let words: Vec<_> = std::env::args_os()
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let program = words.first().and_then(|path| Path::new(path).file_stem());
    let program = program.unwrap_or_default().to_string_lossy();
    match words.get(1..3) {
        Some([run, job]) if run == "run" && !job.starts_with('-') => format!("{program} {job}"),
        _ => program.into_owned(),
    }
}

/// Moves the parts into the output, and adds up the counters. A task with no report is an error.
fn gather(
    plan: &Plan<'_>,
    splits: &[Split<'_>],
    reducers: usize,
    tasks: &Location,
    output: &StagedDir,
) -> Result<Counters> {
    let reports = parallel::map(splits.len() + reducers, GATHERING_THREADS, |task| {
        let folder = tasks.join(&match task.checked_sub(splits.len()) {
            None => Role::Map.folder(task),
            Some(part) => Role::Reduce.folder(part),
        });
        let report = read_file(&plan.settings.storage, folder.join(REPORT))
            .map_err(|error| error.context("Hadoop reports success, but a task left no report"))?;
        for (part, _) in folder
            .list()?
            .iter()
            .filter(|(entry, _)| entry.name() != REPORT)
        {
            output.adopt(part)?;
        }
        Report::from_json(&report)
    })?;

    let counts = MapCounts::new(plan);
    for (split, report) in splits.iter().zip(&reports) {
        lock(&counts).inputs[split.pieces[0].input] += report.read;
    }
    // Only the sum shows whether all of an input was skipped.
    lock(&counts).finish(plan)?;
    let mut counters = Counters::default();
    reports
        .iter()
        .for_each(|report| counters.add_all(&report.counters));
    Ok(counters)
}

/// Why the job failed: in a task's own words, if one left any, else in Hadoop's.
fn explain(
    outcome: &Outcome,
    storage: &Storage,
    scratch: &Location,
    progress: &dyn Fn(&str),
) -> Error {
    let errors = scratch.join(ERRORS).list().unwrap_or_default();
    // The task that ended the job is one that used up its attempts.
    let attempt = |location: &Location| location.name().rsplit('_').next()?.parse::<u32>().ok();
    let last = errors
        .into_iter()
        .map(|(location, _)| location)
        .rev()
        .max_by_key(attempt);
    let message =
        last.and_then(|last| Some((last.name().to_owned(), read_file(storage, last).ok()?)));
    if let Some((attempt, message)) = message {
        return error!(
            Job,
            "{attempt} failed: {}",
            String::from_utf8_lossy(&message)
        );
    }
    outcome.log.iter().for_each(|line| progress(line));
    match &outcome.job {
        Some(job) => error!(Job, "{job} failed, or was killed").with_hint(format!(
            "`yarn logs -applicationId {}` shows why, such as a binary that the nodes cannot run",
            job.replacen("job", "application", 1)
        )),
        None => error!(Job, "Hadoop's command failed ({})", outcome.status),
    }
}
