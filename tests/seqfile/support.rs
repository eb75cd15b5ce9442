use std::io::Cursor;
use std::ops::Range;
use std::sync::mpsc::channel;

use hseq::codec::Codec;
use hseq::fs::{InputFile, Storage};
use hseq::seqfile::{Header, Layout, OwnedRecord, Reader, SeqFile, Writer};
use hseq::writable::{Schema, Text, Writable};
use hseq::{Error, Result};
use tempfile::TempDir;

/// The marker of every fixture.
pub const MARKER: [u8; 16] = *b"hseq sync marker";

pub fn path(name: &str) -> String {
    format!("{}/testdata/seq/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// The names of the `.seq` fixtures in a folder.
pub fn fixtures_in(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(path(folder)).unwrap();
    let names = entries.map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display()));
    let mut names: Vec<_> = names.filter(|name| name.ends_with(".seq")).collect();
    names.sort();
    assert!(!names.is_empty());
    names
}

pub fn input(path: &str) -> InputFile {
    Storage::default().input(path).unwrap()
}

pub fn save(folder: &TempDir, name: &str, bytes: &[u8]) -> InputFile {
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    input(path.to_str().unwrap())
}

pub fn save_and_open(folder: &TempDir, name: &str, bytes: &[u8]) -> SeqFile {
    SeqFile::open(&save(folder, name, bytes)).unwrap()
}

pub fn layouts() -> impl Iterator<Item = Layout> {
    let compressed = Codec::ALL.map(|codec| [Layout::Record(codec), Layout::Block(codec)]);
    [Layout::None]
        .into_iter()
        .chain(compressed.into_iter().flatten())
}

pub const THREE_LAYOUTS: [Layout; 3] = [
    Layout::None,
    Layout::Record(Codec::Snappy),
    Layout::Block(Codec::Snappy),
];

pub fn header(layout: Layout) -> Header {
    Header {
        layout,
        marker: MARKER,
        ..Header::of::<Text, Text>()
    }
}

pub fn text(payload: impl AsRef<[u8]>) -> Vec<u8> {
    let mut bytes = Vec::new();
    Text(payload.as_ref()).write(&mut bytes).unwrap();
    bytes
}

pub fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Text/Text records with rising keys, and values of noise up to `size` bytes long.
pub fn sample(count: usize, size: usize) -> Vec<OwnedRecord> {
    let record = |number: usize| OwnedRecord {
        key: text(format!("key-{number:07}")),
        value: text(noise(number as u64, number * 7919 % (size + 1))),
    };
    (0..count).map(record).collect()
}

pub fn write(header: Header, records: &[OwnedRecord]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), header).unwrap();
    for record in records {
        writer.append_raw(&record.key, &record.value).unwrap();
    }
    writer.finish().unwrap()
}

pub fn reader(bytes: &[u8]) -> Result<Reader> {
    Reader::new(Cursor::new(bytes.to_vec()))
}

/// The records that were read, and the error after them.
pub fn drain(reader: Result<Reader>) -> (Vec<OwnedRecord>, Option<Error>) {
    let mut records = Vec::new();
    let keep = |record: Result<_>| record.map(|record| records.push(record));
    let outcome = reader.and_then(|reader| reader.records().try_for_each(keep));
    (records, outcome.err())
}

pub fn read(bytes: &[u8]) -> Vec<OwnedRecord> {
    reader(bytes)
        .unwrap()
        .records()
        .map(Result::unwrap)
        .collect()
}

pub fn error_of(bytes: &[u8]) -> Error {
    drain(reader(bytes)).1.expect("an error")
}

/// The records that can be saved, and the ranges that are lost.
pub fn salvage(mut reader: Reader) -> (Vec<OwnedRecord>, Vec<Range<u64>>) {
    let (lose, lost) = channel();
    reader.skip_damaged(move |lost| lose.send(lost.range).unwrap());
    let records = reader.records().map(Result::unwrap).collect();
    (records, lost.iter().collect())
}

/// As `hdfs dfs -text` prints.
pub fn print(mut reader: Reader) -> Vec<u8> {
    let classes = [&reader.header().key_class, &reader.header().value_class];
    let [key, value] = classes.map(|class| Schema::for_class(class).unwrap());
    let mut out = Vec::new();
    while let Some(record) = reader.next_record().unwrap() {
        key.print(record.key, &mut out).unwrap();
        out.push(b'\t');
        value.print(record.value, &mut out).unwrap();
        out.push(b'\n');
    }
    out
}

/// Hadoop's `.crc` for these bytes.
pub fn checksums(file: &[u8]) -> Vec<u8> {
    let sums = file.chunks(512).map(crc32fast::hash);
    let words = [u32::from_be_bytes(*b"crc\0"), 512].into_iter().chain(sums);
    words.flat_map(u32::to_be_bytes).collect()
}

/// The offsets of a file's sync entries.
pub fn syncs(bytes: &[u8]) -> Vec<usize> {
    memchr::memmem::find_iter(bytes, &[&[0xff; 4], &MARKER[..]].concat()).collect()
}

/// A file with a sync entry between the groups, each of which fits one block.
pub fn write_groups<'a>(
    layout: Layout,
    groups: impl Iterator<Item = &'a [OwnedRecord]>,
) -> Vec<u8> {
    let mut file = write(header(layout), &[]);
    let header_len = file.len();
    for group in groups {
        if file.len() > header_len && !matches!(layout, Layout::Block(_)) {
            file.extend([0xff; 4].iter().chain(&MARKER));
        }
        file.extend(&write(header(layout), group)[header_len..]);
    }
    file
}
