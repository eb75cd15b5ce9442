//! The same job on a Hadoop cluster, with its own binary as Hadoop Streaming's child.
//!
//! The submitting process plans the job and stages its output as a local run does. Hadoop starts
//! the binary again for each task, with the same arguments, so each task arrives here with the same
//! plan and runs its share. Hadoop does the scheduling, the shuffle and the retries.

mod bundle;
mod client;
mod frames;
mod protocol;
mod script;
mod submit;
mod task;

pub(crate) use client::cancel;
pub(crate) use script::quote;
pub(crate) use task::report_failure;

use std::sync::atomic::{AtomicBool, Ordering};

use crate::Result;
use crate::engine::{JobReport, Plan};
use crate::error::error;

/// Runs the job on the cluster, telling `progress` how it goes.
///
/// In one of that job's tasks, it runs the task instead, and on success ends the process.
pub(crate) fn run(plan: &mut Plan<'_>, progress: &dyn Fn(&str)) -> Result<JobReport> {
    if let Some(role) = task::role() {
        task::run(plan, role)?;
        std::process::exit(0);
    }
    // A task of a second job would take the first for its own.
    static HAS_RUN: AtomicBool = AtomicBool::new(false);
    if HAS_RUN.swap(true, Ordering::Relaxed) {
        return Err(
            error!(Usage, "a program can run only one job on the cluster")
                .with_hint("start it once for each job"),
        );
    }
    submit::run(plan, progress)
}

/// The command that [`run`] would submit. Nothing is written to the cluster.
pub(crate) fn dry_run(plan: &Plan<'_>) -> Result<String> {
    submit::dry_run(plan)
}
