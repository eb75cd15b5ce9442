//! The local disk.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind::*, IoSlice, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

#[cfg(unix)]
use super::file_system::Claim;
use super::file_system::{FileKind, FileSystem, Sink, Source, Status};
use super::location::Location;
use crate::Result;
use crate::error::error;

/// Hadoop's `fs.local.block.size`.
pub(super) const BLOCK_SIZE: u64 = 32 << 20;

/// A writer hands its bytes to the disk after this many, so that the final sync is short.
const WRITE_BACK_BYTES: u64 = 4 << 20;

/// How much of a file's end stays in the page cache while it is written.
#[cfg(target_os = "linux")]
const CACHED_BYTES: u64 = 24 << 20;

/// Syncs that wait together share a journal commit and a flush of the disk's cache.
const SYNC_THREADS: usize = 16;

/// From this many files on, one sync of their whole file system is quicker than one each.
#[cfg(target_os = "linux")]
const SYNC_ALL_FROM: usize = 2048;

pub(super) struct Local;

impl FileSystem for Local {
    fn root_uri(&self) -> Option<&str> {
        None
    }

    fn status(&self, path: &str) -> Result<Option<Status>> {
        Ok(status(Path::new(path))?)
    }

    fn list(&self, path: &str, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<(String, Status)>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            let name = entry.file_name();
            if wanted(&name.to_string_lossy()) {
                let name = utf8(name)?;
                entries.extend(status(&entry.path())?.map(|status| (name, status)));
            }
        }
        Ok(entries)
    }

    fn real_path(&self, path: &str) -> Result<String> {
        utf8(fs::canonicalize(path)?.into_os_string())
    }

    fn sources(&self, files: &[(Location, Status)]) -> Result<Vec<Arc<dyn Source>>> {
        let source = |(location, status): &(Location, Status)| {
            Arc::new(LocalFile {
                location: location.clone(),
                len: status.len,
            }) as _
        };
        Ok(files.iter().map(source).collect())
    }

    fn create(&self, path: &str) -> Result<Box<dyn Sink>> {
        Ok(Box::new(LocalSink {
            file: File::create_new(path)?,
            written: 0,
            written_back: 0,
        }))
    }

    fn create_dir(&self, path: &str, with_parents: bool) -> Result<()> {
        match fs::DirBuilder::new().recursive(with_parents).create(path) {
            Err(error) if error.kind() == AlreadyExists => match Path::new(path).is_dir() {
                true => Ok(()),
                false => Err(io::Error::new(NotADirectory, "a file is in the way").into()),
            },
            result => Ok(result?),
        }
    }

    fn copy_permissions(&self, from: &str, to: &str) -> Result<()> {
        // All that Windows has here is a read-only flag, which would stop the sync.
        if cfg!(unix) {
            fs::set_permissions(to, fs::metadata(from)?.permissions())?;
        }
        Ok(())
    }

    fn sync(&self, paths: &[String]) -> Result<()> {
        #[cfg(target_os = "linux")]
        if paths.len() >= SYNC_ALL_FROM {
            return Ok(rustix::fs::syncfs(File::open(&paths[0])?).map_err(io::Error::from)?);
        }
        let sync_each = |paths: &[String]| paths.iter().try_for_each(|path| sync(path));
        let mut shares = paths.chunks(paths.len().div_ceil(SYNC_THREADS).max(2));
        let own = shares.next().unwrap_or_default();
        std::thread::scope(|scope| {
            let spawn =
                |share| std::thread::Builder::new().spawn_scoped(scope, move || sync_each(share));
            let others = shares.map(spawn).collect::<io::Result<Vec<_>>>()?;
            sync_each(own)?;
            others
                .into_iter()
                .try_for_each(|other| Ok(other.join().expect("a sync does not panic")?))
        })
    }

    fn rename(&self, from: &str, to: &str) -> Result<()> {
        #[cfg(any(target_os = "linux", target_os = "macos"))]
        if rename_with(from, to, rustix::fs::RenameFlags::NOREPLACE)? {
            return Ok(());
        }
        // A link refuses an existing name too, and a folder never replaces one that holds files.
        match fs::hard_link(from, to) {
            Ok(()) => Ok(fs::remove_file(from)?),
            Err(_) if fs::symlink_metadata(to).is_ok() => {
                Err(io::Error::from(AlreadyExists).into())
            }
            Err(_) => Ok(fs::rename(from, to)?),
        }
    }

    #[cfg(any(target_os = "linux", target_os = "macos"))]
    fn exchange(&self, a: &str, b: &str) -> Result<bool> {
        Ok(rename_with(a, b, rustix::fs::RenameFlags::EXCHANGE)?)
    }

    fn remove(&self, path: &str) -> Result<()> {
        match fs::symlink_metadata(path)?.is_dir() {
            true => Ok(fs::remove_dir_all(path)?),
            false => Ok(fs::remove_file(path)?),
        }
    }

    // Windows' locks would shut out our own writer.
    #[cfg(unix)]
    fn try_claim(&self, path: &str) -> Claim {
        let outcome = File::open(path).map(|file| (file.try_lock(), file));
        match outcome {
            _ if !Path::new(path).exists() => Claim::Taken,
            Ok((Ok(()), file)) => Claim::Held { _lock: file },
            Ok((Err(fs::TryLockError::WouldBlock), _)) => Claim::Taken,
            _ => Claim::Unknown,
        }
    }
}

struct LocalFile {
    location: Location,
    len: u64,
}

impl Source for LocalFile {
    fn len(&self) -> u64 {
        self.len
    }

    fn open(&self, range: Range<u64>) -> Result<Box<dyn Read + Send>> {
        match self.location.is_stdio() {
            true => Ok(Box::new(io::stdin())),
            false => Ok(Box::new(open_at(&self.location.path, range.start)?)),
        }
    }
}

pub(super) fn open_at(path: &str, offset: u64) -> io::Result<File> {
    let mut file = File::open(path)?;
    if offset > 0 {
        file.seek(SeekFrom::Start(offset))?;
    }
    Ok(file)
}

fn utf8(name: std::ffi::OsString) -> Result<String> {
    name.into_string().map_err(|name| {
        error!(Unsupported, "the name {name:?} is not UTF-8").with_hint("rename it")
    })
}

fn status(path: &Path) -> io::Result<Option<Status>> {
    let describe = |metadata: Metadata, other| Status {
        kind: match metadata.file_type() {
            kind if kind.is_file() => FileKind::File,
            kind if kind.is_dir() => FileKind::Folder,
            _ => other,
        },
        len: metadata.len(),
        block_size: BLOCK_SIZE,
        modified: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
    };
    match fs::metadata(path) {
        Ok(metadata) => Ok(Some(describe(metadata, FileKind::Stream))),
        // A long glob is no valid name, nor is one with `*` on Windows.
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | InvalidFilename) => {
            let link = fs::symlink_metadata(path).ok();
            Ok(link.map(|link| describe(link, FileKind::BrokenLink)))
        }
        Err(error) => Err(error),
    }
}

fn sync(path: &str) -> io::Result<()> {
    // Windows syncs only what is open for writing, and so no folder.
    if cfg!(windows) && Path::new(path).is_dir() {
        return Ok(());
    }
    match File::options()
        .read(true)
        .write(cfg!(windows))
        .open(path)?
        .sync_all()
    {
        // Some network and FUSE file systems have no sync for folders.
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported) => Ok(()),
        result => result,
    }
}

/// `false` if the file system does not know the flag, as NFS does not.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn rename_with(from: &str, to: &str, flags: rustix::fs::RenameFlags) -> io::Result<bool> {
    use rustix::{fs::CWD, io::Errno};
    match rustix::fs::renameat_with(CWD, from, CWD, to, flags) {
        Ok(()) => Ok(true),
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

struct LocalSink {
    file: File,
    written: u64,
    written_back: u64,
}

impl LocalSink {
    fn count(&mut self, bytes: usize) -> usize {
        self.written += bytes as u64;
        if self.written - self.written_back >= WRITE_BACK_BYTES {
            // A page that is still being filled would be written twice.
            self.start_write_back(self.written - self.written % (64 << 10));
        }
        bytes
    }

    /// Asks the kernel to write up to `end`, and does not wait. A failure shows in the sync.
    fn start_write_back(&mut self, end: u64) {
        #[cfg(target_os = "linux")]
        #[allow(unsafe_code)]
        if end > self.written_back {
            let fd = std::os::fd::AsRawFd::as_raw_fd(&self.file);
            let (start, len) = (self.written_back, end - self.written_back);
            // SAFETY: the call takes an open descriptor and touches none of our memory. The safe
            // alternative, `fadvise`, would drop the pages of small outputs too.
            unsafe { libc::sync_file_range(fd, start as _, len as _, libc::SYNC_FILE_RANGE_WRITE) };
        }
        self.written_back = end;
        // Pages that are dropped are used again for the next bytes. Fresh ones cost a fault each,
        // and would push other programs' data out of the cache.
        #[cfg(target_os = "linux")]
        if let Some(old) = end.checked_sub(CACHED_BYTES) {
            // Not from the start, since the kernel walks over every page that it has dropped.
            let from = old.saturating_sub(CACHED_BYTES);
            if let len @ Some(_) = std::num::NonZero::new(old - from) {
                let _ = rustix::fs::fadvise(&self.file, from, len, rustix::fs::Advice::DontNeed);
            }
        }
    }
}

impl Write for LocalSink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map(|n| self.count(n))
    }

    fn write_vectored(&mut self, slices: &[IoSlice<'_>]) -> io::Result<usize> {
        self.file.write_vectored(slices).map(|n| self.count(n))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Sink for LocalSink {
    fn finish(mut self: Box<Self>) -> Result<()> {
        self.start_write_back(self.written);
        Ok(())
    }
}
