//! A job that is ready to run, and the order of its steps.

use std::io::Read;

use super::budget::Budget;
use super::map_phase::{InputPiece, plan_pieces};
use super::output::Destination;
use super::routing::Routing;
use super::sampling::sample_share;
use super::shuffle::{Longest, Run, RunStore};
use super::stages::{Stages, TypeInfo};
use super::{Counters, JobOutput, JobSettings, OutputFormat, Partitioning};
use crate::error::error;
use crate::fs::{InputFile, Location, StagedDir, StagedFile};
use crate::parallel;
use crate::partition::{PartitionFile, Sampler, SplitPoints};
use crate::{ErrorKind, Result};

/// What the HDFS client holds for an open reader, and for an open writer.
const REMOTE_READ_AHEAD: usize = 7 << 20;
const REMOTE_WRITE_BEHIND: usize = 14 << 20;

/// What a job did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct JobReport {
    /// The framework's counters and the job's own.
    pub counters: Counters,
    /// The number of part files. A sampled job has fewer than its reducers if its sample has too
    /// few distinct keys.
    pub parts: usize,
    /// The split points of a total order.
    pub split_points: Option<SplitPoints>,
}

/// A job with its input listed and its memory shared out.
pub(crate) struct Plan<'j> {
    pub stages: Stages<'j>,
    pub settings: JobSettings,
    /// The output folder; empty for a plan that is only sampled or loaded.
    pub output: String,
    pub format: OutputFormat,
    pub pieces: Vec<InputPiece>,
    pub budget: Budget,
}

/// A job's outputs while they are written.
pub(crate) struct Staged {
    pub folder: StagedDir,
    partition_file: Option<StagedFile>,
}

impl<'j> Plan<'j> {
    pub fn new(
        stages: Stages<'j>,
        settings: JobSettings,
        output: Option<JobOutput>,
    ) -> Result<Self> {
        let (output, format) =
            output.map_or((String::new(), None), |output| (output.path, output.format));
        let format = format.unwrap_or_else(|| stages.default_format.clone());
        let pieces = plan_pieces(&stages, &settings)?;
        let sample = match (&settings.partitioning, settings.reducers) {
            (Partitioning::Sampled(_), Some(parts @ 2..)) => sample_share(parts, settings.memory),
            _ => 0,
        };
        let memory = settings.memory.saturating_sub(stages.side_memory + sample);
        let is_remote = |path: &str| {
            settings
                .storage
                .locate(path)
                .map(|location| !location.is_local())
        };
        let reads_remote = pieces.iter().any(|input| !input.piece.file.is_local());
        let read_ahead = if reads_remote { REMOTE_READ_AHEAD } else { 0 };
        let write_behind = if !output.is_empty() && is_remote(&output)? {
            REMOTE_WRITE_BEHIND
        } else {
            0
        };
        let budget = Budget::new(
            memory,
            settings.threads,
            read_ahead,
            format.writer_memory() + write_behind,
        );
        let plan = Self {
            stages,
            settings,
            output,
            format,
            pieces,
            budget,
        };
        plan.check_partitioning()?;
        plan.check_classes()?;
        Ok(plan)
    }

    /// The types of the keys and the values in the parts.
    pub(super) fn output_types(&self) -> &[TypeInfo; 2] {
        let is_reduced = self.settings.reducers != Some(0);
        let reduced = self.stages.reduce_types.as_ref().filter(|_| is_reduced);
        reduced.unwrap_or(&self.stages.map_types)
    }

    fn check_classes(&self) -> Result<()> {
        let OutputFormat::Sequence(format) = &self.format else {
            return Ok(());
        };
        for (own, named) in self
            .output_types()
            .iter()
            .zip([&format.key_class, &format.value_class])
        {
            if let Some((schema, named)) = own.schema.as_ref().zip(named.as_ref()) {
                schema.check_fits_class(named)?;
            }
        }
        Ok(())
    }

    pub fn input_files(&self) -> impl Iterator<Item = &InputFile> {
        let firsts = self
            .pieces
            .iter()
            .filter(|input| input.piece.range.start == 0);
        firsts.map(|input| &input.piece.file)
    }

    /// `None` if some of the input is a stream.
    pub fn input_bytes(&self) -> Option<u64> {
        self.input_files().map(InputFile::len).sum()
    }

    /// Runs the job on this machine.
    pub fn run(&self) -> Result<JobReport> {
        let staged = self.stage()?;
        let mut destination = Destination::new(self, &staged.folder);
        let (mut counters, routing, parts);
        if self.settings.reducers == Some(0) {
            (counters, parts) = self.map_only(&destination)?;
            routing = Routing::MapOnly;
        } else {
            let runs;
            (runs, routing, counters) = self.map_and_sort()?;
            let bounds = routing.bounds();
            destination.limit_codec_threads(self.budget.threads_holding(Longest::of(&runs).record));
            counters.add_all(&self.reduce_all(&runs, &bounds, &destination)?);
            parts = bounds.len() + 1;
            parallel::drop_all(runs, self.budget.reduce_threads);
        }
        destination.count(&mut counters);
        self.stages
            .tally
            .iter()
            .for_each(|tally| tally(&mut counters));
        self.commit(staged, routing, parts, counters)
    }

    /// The sorted map output, with its routing and counters.
    pub(super) fn map_and_sort(&self) -> Result<(Vec<Run>, Routing, Counters)> {
        let store = RunStore::new(self.budget, &self.settings.tmp_dir);
        let drain = |task, chunk: &mut _| store.add(task, chunk);
        // Ranges are not needed until the merge, so the default sampler costs no pass of its own.
        let (routing, mut counters) = match self.samples_while_mapping() {
            true => {
                let sample = self.new_sample(Sampler::Whole);
                let counters = self.map_all(1, Some(&sample), &drain)?;
                (Routing::Ranges(self.points_from(&sample)?), counters)
            }
            false => {
                let routing = self.routing()?;
                let counters = self.map_all(routing.numbered_parts(), None, &drain)?;
                (routing, counters)
            }
        };
        let (runs, spilled) = store.finish()?;
        counters.add(Counters::SPILLED_RECORDS, spilled);
        Ok((runs, routing, counters))
    }

    /// Checks that the outputs may be written, and starts them under hidden names.
    pub fn stage(&self) -> Result<Staged> {
        let JobSettings {
            storage, existing, ..
        } = &self.settings;
        let mut inputs: Vec<InputFile> = self
            .input_files()
            .chain(&self.stages.side_files)
            .cloned()
            .collect();
        if let Partitioning::File(path) = &self.settings.partitioning {
            inputs.push(storage.input(path)?);
        }
        let output = storage.locate(&self.output)?;
        let saved = self
            .settings
            .save_partition_file
            .as_ref()
            .map(|path| storage.locate(path))
            .transpose()?;
        let is_inside = |inner: String| {
            inner
                .strip_prefix(&output.uri())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        if let Some(saved) = saved.as_ref().filter(|saved| is_inside(saved.uri())) {
            return Err(error!(
                Usage,
                "an output folder holds only parts, and no partition file"
            )
            .in_file(saved));
        }
        let folder = StagedDir::create(&output, *existing, &inputs)?;
        let mut partition_file = None;
        if let Some(saved) = saved {
            match StagedFile::create(&saved, *existing, &inputs) {
                // A job that was stopped between its two commits must be able to run again.
                Err(error)
                    if error.kind() == ErrorKind::Io(std::io::ErrorKind::AlreadyExists)
                        && self.has_saved(&saved).unwrap_or(false) => {}
                created => partition_file = Some(created?),
            }
        }
        Ok(Staged {
            folder,
            partition_file,
        })
    }

    /// Whether `saved` is the very partition file that this job would write.
    fn has_saved(&self, saved: &Location) -> Result<bool> {
        let file = self.settings.storage.file(saved.clone(), saved.status()?)?;
        let Routing::Ranges(points) = self.routing()? else {
            return Ok(false);
        };
        let own = PartitionFile::new(self.key_class(), points.keys().to_vec()).write(Vec::new())?;
        let mut found = Vec::new();
        if file.len() == Some(own.len() as u64) {
            file.open(0..u64::MAX)?.read_to_end(&mut found)?;
        }
        Ok(found == own)
    }

    /// Commits the partition file, if one is saved, and then the output.
    pub fn commit(
        &self,
        staged: Staged,
        routing: Routing,
        parts: usize,
        counters: Counters,
    ) -> Result<JobReport> {
        let split_points = match routing {
            Routing::Ranges(points) => Some(points),
            _ => None,
        };
        if let Some((file, points)) = staged.partition_file.zip(split_points.as_ref()) {
            PartitionFile::new(self.key_class(), points.keys().to_vec())
                .write(file)?
                .commit()?;
        }
        staged.folder.commit_job()?;
        Ok(JobReport {
            counters,
            parts,
            split_points,
        })
    }
}
