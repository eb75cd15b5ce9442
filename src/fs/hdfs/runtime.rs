//! The one Tokio runtime that serves every cluster, started when the first is used.

use std::sync::Mutex;

use tokio::runtime::{Builder, Handle, Runtime};

use crate::parallel::{available_threads, lock};

static RUNTIME: Mutex<Option<Runtime>> = Mutex::new(None);

/// Its threads only move packets and check their sums.
const MAX_IO_THREADS: usize = 8;

pub(super) fn handle() -> Handle {
    let start = || {
        #[cfg(target_os = "linux")]
        #[allow(unsafe_code, reason = "std has no exit handlers")]
        // SAFETY: `stop` takes no arguments and cannot unwind.
        let _ = unsafe { libc::atexit(stop) };
        Builder::new_multi_thread()
            .worker_threads(available_threads().min(MAX_IO_THREADS))
            .thread_name("hseq-hdfs")
            .enable_all()
            .build()
            .expect("the system has threads to spare")
    };
    lock(&RUNTIME).get_or_insert_with(start).handle().clone()
}

/// Blocks on a future. Unlike Tokio's own `block_on`, this may be called from async code.
pub(super) fn wait<T>(future: impl Future<Output = T>) -> T {
    let _context = handle().enter();
    // Inside another runtime's task, that task's budget would run out and never be refilled.
    futures::executor::block_on(tokio::task::unconstrained(future))
}

/// Ends the runtime's threads, and with them every connection, as the process exits.
///
/// Kerberos's library is torn down after such handlers. It would abort the process if a connection
/// then closed in the background.
#[cfg(target_os = "linux")]
extern "C" fn stop() {
    let Some(runtime) = lock(&RUNTIME).take() else {
        return;
    };
    // On a thread of its own, since the caller may be a task of another runtime.
    let stop = move || runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    if let Ok(stopping) = std::thread::Builder::new().spawn(stop) {
        let _ = stopping.join();
    }
}
