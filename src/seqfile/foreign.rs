//! Names the files that people take for SequenceFiles.

use crate::Error;
use crate::error::error;

const RCFILE: &str = "a Hive RCFile";

/// RCFiles before Hive 0.10 have a SequenceFile's header, with this key class. Its length leads.
const RCFILE_KEY_CLASS: &[u8] = b"\x2dorg.apache.hadoop.hive.ql.io.RCFile$KeyBuffer";

const TABLES: [(&[u8], &str); 5] = [
    (b"RCF\x01", RCFILE),
    (b"Obj\x01", "an Avro data file"),
    (b"Obj\x00", "an Avro data file"),
    (b"PAR1", "a Parquet file"),
    (b"PARE", "an encrypted Parquet file"),
];

const OTHERS: [(&[u8], &str); 7] = [
    (b"\x1f\x8b", "a gzip file"),
    (b"BZh", "a bzip2 file"),
    (b"\x28\xb5\x2f\xfd", "a zstd file"),
    (b"\x89LZO", "an lzop file"),
    (b"PK\x03\x04", "a zip or jar file"),
    (b"crc\0", "one of Hadoop's .crc files"),
    (b"\xca\xfe\xba\xbe", "a Java class file"),
];

/// Names an RCFile, Avro, ORC or Parquet file, such as "an ORC file", by its first 64 bytes or more.
pub(crate) fn foreign_format(head: &[u8]) -> Option<&'static str> {
    // Text can start with ORC or PARE too, but goes on as text.
    let is_binary = head
        .iter()
        .any(|byte| *byte < b'\t' || (0x0e..0x1b).contains(byte));
    if head.starts_with(b"SEQ") && head.get(4..)?.starts_with(RCFILE_KEY_CLASS) {
        Some(RCFILE)
    } else if head.starts_with(b"ORC") && is_binary {
        Some("an ORC file")
    } else {
        find(&TABLES, head).filter(|_| is_binary)
    }
}

fn find(formats: &[(&[u8], &'static str)], head: &[u8]) -> Option<&'static str> {
    let found = formats.iter().find(|(magic, _)| head.starts_with(magic));
    found.map(|(_, name)| *name)
}

pub(super) fn not_a_sequence_file(head: &[u8]) -> Error {
    match foreign_format(head).or_else(|| find(&OTHERS, head)) {
        Some(format) => error!(Mismatch, "this is {format}, not a SequenceFile"),
        None => error!(
            Mismatch,
            "this is not a SequenceFile: it starts with \"{}\"",
            head[..head.len().min(16)].escape_ascii()
        ),
    }
}
