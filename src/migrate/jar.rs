//! Jars, read within limits on their size and expansion.

use std::io::{Cursor, Read};

use bytes::Bytes;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::error::error;
use crate::fs::InputFile;
use crate::{Error, Result};

/// The largest jar. A jar is held in memory.
const MAX_JAR_BYTES: u64 = 2 << 30;
/// How many times its own size a jar's classes and inner jars may take unpacked. Real ones take 2 to 5.
const MAX_JAR_EXPANSION: u64 = 100;
/// The largest class file.
const MAX_CLASS_BYTES: u64 = 16 << 20;

pub(super) struct Jar {
    /// Its path; for an inner one, `outer.jar!/lib/inner.jar`.
    name: String,
    archive: ZipArchive<Cursor<Bytes>>,
}

impl Jar {
    /// The jar in a file, then those in its `lib/`.
    pub fn open(file: &InputFile) -> Result<Vec<Self>> {
        let bytes = Content::Jar.read_file(file)?;
        let mut allowance = bytes.len() as u64 * MAX_JAR_EXPANSION;
        let outer = Self::new(file.to_string(), bytes, &mut allowance)?;
        let mut jars = Vec::new();
        for (index, path) in outer.paths().iter().enumerate() {
            if is_library(path) {
                let (name, bytes) = outer.entry(index, path, Content::Jar)?;
                jars.push(Self::new(name, bytes, &mut allowance)?);
            }
        }
        jars.insert(0, outer);
        Ok(jars)
    }

    /// Takes what the jar unpacks to from `allowance`.
    fn new(name: String, bytes: Vec<u8>, allowance: &mut u64) -> Result<Self> {
        if bytes.starts_with(b"\xca\xfe\xba\xbe") {
            return Err(error!(Mismatch, "this is one class file, not a jar")
                .in_file(name)
                .with_hint("give the folder in which its package's folders lie"));
        }
        let archive = ZipArchive::new(Cursor::new(Bytes::from(bytes)))
            .map_err(|error| damaged(error).in_file(&name))?;
        let mut jar = Self { name, archive };
        jar.charge(allowance)
            .map_err(|error| error.in_file(&jar.name))?;
        Ok(jar)
    }

    fn charge(&mut self, allowance: &mut u64) -> Result<()> {
        for (index, path) in self.paths().iter().enumerate() {
            if is_library(path) || path.ends_with(".class") {
                let size = self.archive.by_index_raw(index).map_err(damaged)?.size();
                *allowance = allowance.checked_sub(size).ok_or_else(|| {
                    error!(
                        Limit,
                        "the jar unpacks to more than {MAX_JAR_EXPANSION} times its size"
                    )
                })?;
            }
        }
        Ok(())
    }

    /// Of its entries, in the order of their indexes.
    pub fn paths(&self) -> Vec<String> {
        let names = self.archive.file_names();
        names
            .map(|name| name.map(String::from).unwrap_or_default())
            .collect()
    }

    /// The full name and the bytes of the class file at `path`, or at that under `classes/`.
    pub fn class_file(&self, path: &str) -> Result<Option<(String, Vec<u8>)>> {
        [path, &format!("classes/{path}")]
            .into_iter()
            .find_map(|path| {
                Some(self.entry(self.archive.index_for_name(path)?, path, Content::Class))
            })
            .transpose()
    }

    fn entry(&self, index: usize, path: &str, content: Content) -> Result<(String, Vec<u8>)> {
        let name = format!("{}!/{path}", self.name);
        let bytes = self
            .unpack(index, content)
            .map_err(|error| error.in_file(&name))?;
        Ok((name, bytes))
    }

    fn unpack(&self, index: usize, content: Content) -> Result<Vec<u8>> {
        // A clone shares the bytes and the directory, and has a position of its own.
        let mut archive = self.archive.clone();
        let entry = archive.by_index(index).map_err(damaged)?;
        let size = entry.size();
        content.check_size(size)?;
        let mut bytes = Vec::new();
        entry
            .take(size + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| damaged(error.into()))?;
        match bytes.len() as u64 == size {
            true => Ok(bytes),
            false => Err(error!(
                Damaged,
                "the entry is not of the size that the jar states"
            )),
        }
    }
}

/// What a file or an entry holds, which decides how large it may be.
#[derive(Clone, Copy)]
pub(super) enum Content {
    Jar,
    Class,
}

impl Content {
    pub fn read_file(self, file: &InputFile) -> Result<Vec<u8>> {
        let check = |size| self.check_size(size).map_err(|error| error.in_file(file));
        check(file.len().unwrap_or(0))?;
        let mut bytes = Vec::new();
        let (_, limit) = self.name_and_limit();
        file.open(0..u64::MAX)?
            .take(limit + 1)
            .read_to_end(&mut bytes)?;
        check(bytes.len() as u64).map(|()| bytes)
    }

    fn check_size(self, size: u64) -> Result<()> {
        let (name, limit) = self.name_and_limit();
        match size <= limit {
            true => Ok(()),
            false => Err(error!(
                Limit,
                "the {name} is larger than {} MiB",
                limit >> 20
            )),
        }
    }

    fn name_and_limit(self) -> (&'static str, u64) {
        match self {
            Self::Jar => ("jar", MAX_JAR_BYTES),
            Self::Class => ("class file", MAX_CLASS_BYTES),
        }
    }
}

fn is_library(path: &str) -> bool {
    path.starts_with("lib/") && path.ends_with(".jar")
}

fn damaged(error: ZipError) -> Error {
    error!(Damaged, "not a readable jar: {error}")
}
