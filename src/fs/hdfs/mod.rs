//! `hdfs://` and `viewfs://`, through `hdfs-native`. None of its types leaves this module.

mod cluster;
mod faults;
mod messages;
mod mounts;
mod namenode;
mod open_file;
mod prefetch;
mod reader;
mod runtime;
mod trash;
mod writer;

use std::io::ErrorKind::{AlreadyExists, PermissionDenied};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use hdfs_native::{HdfsError, client::FileStatus};

use self::cluster::Cluster;
use self::faults::{fault, is_unanswered};
pub(super) use self::mounts::Clusters;
use self::mounts::Mounts;
use self::reader::RemoteFile;
use super::config::Config;
use super::file_system::{FileKind, FileSystem, Sink, Source, Status};
use super::location::Location;
use super::uri;
use crate::{ErrorKind, Result};

/// A folder of a mount table, which no cluster holds.
const MOUNT_FOLDER: Status = Status {
    kind: FileKind::Folder,
    len: 0,
    block_size: 0,
    modified: SystemTime::UNIX_EPOCH,
};

pub(super) struct Hdfs {
    root: String,
    mounts: Mounts,
}

impl Hdfs {
    /// The location of a path, which if relative is in the user's home folder. No NameNode is asked.
    pub(super) fn locate(
        (scheme, authority, path): (&str, &str, &str),
        shown: Option<&str>,
        config: Arc<Config>,
        clusters: Arc<Clusters>,
    ) -> Result<Location> {
        let mut path = path.to_owned();
        if !path.starts_with(std::path::is_separator) {
            let homes = match scheme {
                "viewfs" => config.get(&format!(
                    "{}homedir",
                    mounts::table_prefix(authority, &config)?
                ))?,
                _ => config.get("dfs.user.home.dir.prefix")?,
            };
            path = format!(
                "{}/{}/{path}",
                homes.as_deref().unwrap_or("/user"),
                cluster::user_name(&config)?
            );
        }
        let (root, path) = (format!("{scheme}://{authority}"), uri::normalize(&path));
        let shown = shown.map_or_else(|| format!("{root}{path}"), str::to_owned);
        let mounts = Mounts::new(scheme, authority, config, clusters)?;
        Ok(Location::new(
            Arc::new(Self { root, mounts }),
            &path,
            &shown,
        ))
    }

    fn resolve(&self, path: &str) -> Result<(Arc<Cluster>, String)> {
        let unmounted = || {
            fault(
                PermissionDenied,
                "is under no mount point, where a mount table is read-only",
            )
        };
        self.mounts.resolve(path)?.ok_or_else(unmounted)
    }
}

impl FileSystem for Hdfs {
    fn root_uri(&self) -> Option<&str> {
        Some(&self.root)
    }

    fn status(&self, path: &str) -> Result<Option<Status>> {
        let mut status = None;
        if let Some((cluster, path)) = self.mounts.resolve(path)? {
            status = match cluster.run(cluster.client.get_file_info(&path)) {
                Ok(status) => Some(describe(&status)),
                Err(error) if is_absent(&error) => None,
                Err(error) => return Err(error),
            };
        }
        Ok(status.or_else(|| (!self.mounts.names_in(path).is_empty()).then_some(MOUNT_FOLDER)))
    }

    fn list(&self, path: &str, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<(String, Status)>> {
        let mounted = self.mounts.names_in(path);
        let mut entries = Vec::new();
        for name in mounted.iter().filter(|name| wanted(name)) {
            let status = self.status(&uri::normalize(&format!("{path}/{name}")))?;
            entries.extend(status.map(|status| (name.to_string(), status)));
        }
        if let Some((cluster, path)) = self.mounts.resolve(path)? {
            let listed = cluster.run(async {
                let listing = cluster.client.list_status_iter(&path, false);
                while let Some(status) = listing.next().await.transpose()? {
                    let name = status.path.rsplit('/').next().unwrap_or_default();
                    if wanted(name) && !mounted.contains(name) {
                        entries.push((name.to_owned(), describe(&status)));
                    }
                }
                Ok(())
            });
            listed.or_else(|error| {
                if is_absent(&error) && !mounted.is_empty() {
                    Ok(())
                } else {
                    Err(error)
                }
            })?;
        }
        Ok(entries)
    }

    fn real_path(&self, path: &str) -> Result<String> {
        Ok(self
            .mounts
            .resolve(path)?
            .map_or_else(|| path.to_owned(), |(_, path)| path))
    }

    fn sources(&self, files: &[(Location, Status)]) -> Result<Vec<Arc<dyn Source>>> {
        let remote = files.iter().map(|(location, status)| {
            let (cluster, path) = location.named(self.resolve(&location.path))?;
            Ok((location, RemoteFile::new(cluster, path, status)))
        });
        prefetch::examine(remote.collect::<Result<_>>()?)
    }

    fn create(&self, path: &str) -> Result<Box<dyn Sink>> {
        let (cluster, path) = self.resolve(path)?;
        Ok(Box::new(writer::RemoteWriter::create(cluster, path)?))
    }

    fn create_dir(&self, path: &str, with_parents: bool) -> Result<()> {
        let (cluster, path) = self.resolve(path)?;
        // The client applies the cluster's umask.
        let create = || cluster.client.mkdirs(&path, 0o777, with_parents);
        cluster.run(async {
            match create().await {
                Err(error) if is_unanswered(&error) => create().await,
                result => result,
            }
        })
    }

    fn copy_permissions(&self, from: &str, to: &str) -> Result<()> {
        let ((cluster, from), (_, to)) = (self.resolve(from)?, self.resolve(to)?);
        cluster.run(async {
            let mode = cluster.client.get_file_info(&from).await?.permission;
            cluster
                .client
                .set_permission(&to, u32::from(mode) & 0o777)
                .await
        })
    }

    /// A closed file is on its DataNodes, which is as far as Hadoop's own jobs take it.
    fn sync(&self, _paths: &[String]) -> Result<()> {
        Ok(())
    }

    fn rename(&self, from: &str, to: &str) -> Result<()> {
        let ((cluster, from), (other, to)) = (self.resolve(from)?, self.resolve(to)?);
        if !Arc::ptr_eq(&cluster, &other) {
            return Err(fault(AlreadyExists, "is a mount point"));
        }
        let rename = || cluster.client.rename(&from, &to, false);
        cluster.run(async {
            match rename().await {
                Err(error) if is_unanswered(&error) => match rename().await {
                    // The first one took effect before its NameNode went.
                    Err(HdfsError::FileNotFound(_)) => {
                        cluster.client.get_file_info(&to).await.map(drop)
                    }
                    result => result,
                },
                result => result,
            }
        })
    }

    fn remove(&self, path: &str) -> Result<()> {
        let (cluster, path) = self.resolve(path)?;
        cluster.run(cluster.client.delete(&path, true)).map(drop)
    }

    fn discard(&self, path: &str, original: &str) -> Result<()> {
        let ((cluster, path), (_, original)) = (self.resolve(path)?, self.resolve(original)?);
        cluster.run(trash::discard(&cluster, &path, &original))
    }
}

fn is_absent(error: &crate::Error) -> bool {
    use std::io::ErrorKind::{NotADirectory, NotFound};
    matches!(error.kind(), ErrorKind::Io(NotFound | NotADirectory))
}

fn describe(status: &FileStatus) -> Status {
    Status {
        kind: if status.isdir {
            FileKind::Folder
        } else {
            FileKind::File
        },
        len: status.length as u64,
        block_size: status.blocksize.unwrap_or_default(),
        modified: SystemTime::UNIX_EPOCH + Duration::from_millis(status.modification_time),
    }
}
