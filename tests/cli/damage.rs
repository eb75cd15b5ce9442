//! Damaged files under `text`, `count`, `verify` and `recover`.

use std::fs::{read, read_to_string};

use hseq::seqfile::{Header, Layout, Writer};

use crate::support::{Scratch, assert_has, fixture, fixtures, int_text_file};

/// Hadoop's file of 60 pairs of ints, with a sync marker before every seventh, and what it printed.
fn synced(layout: &str) -> (Vec<u8>, String) {
    let path = |extension| fixture(&format!("seq/splits/{layout}.{extension}"));
    (
        read(path("seq")).unwrap(),
        read_to_string(path("txt")).unwrap(),
    )
}

#[test]
fn a_cut_file_gives_its_good_records_and_then_the_error() {
    let scratch = Scratch::new();
    for (layout, whole_records) in [("none", 59), ("record-default", 59), ("block-default", 56)] {
        let (file, text) = synced(layout);
        scratch.write("cut", &file[..file.len() - 3]);
        let printed = scratch.hseq(&["text", "cut"], 1);
        assert_eq!(
            printed.out,
            String::from_iter(text.split_inclusive('\n').take(whole_records))
        );
        assert_has(
            &printed.err,
            &["hseq: cut: ", "byte ", "ends", "hseq recover"],
        );
        assert_eq!(scratch.hseq(&["count", "cut"], 1).out, "");
        let skipping = scratch.hseq(&["count", "cut", "--skip-damaged"], 0);
        assert_eq!(skipping.out, format!("{whole_records}\n"));
    }
}

#[test]
fn a_cut_text_file_gives_what_it_can() {
    let (scratch, text) = (Scratch::new(), read(fixture("codec/lines.txt")).unwrap());
    let gzip = read(fixture("codec/lines.txt.gz")).unwrap();
    scratch.write("cut.gz", &gzip[..gzip.len() - 4]);
    scratch.write("whole.gz", &gzip);
    let printed = scratch.hseq(&["text", "cut.gz", "whole.gz"], 1);
    assert!(printed.bytes == text && printed.err.starts_with("hseq: cut.gz: "));
    let skipping = scratch.hseq(&["text", "cut.gz", "whole.gz", "--skip-damaged"], 0);
    assert!(skipping.bytes == text.repeat(2));
    assert_has(
        &scratch.hseq(&["verify", "cut.gz", "whole.gz"], 1).out,
        &["cut.gz: FAILED", "whole.gz: ok"],
    );
}

#[test]
fn each_lost_range_is_named_and_the_rest_recovered() {
    for layout in ["none", "record-default", "block-default"] {
        let ((mut file, text), scratch) = (synced(layout), Scratch::new());
        let marker = hseq::seqfile::Reader::new(std::io::Cursor::new(file.clone()))
            .unwrap()
            .header()
            .marker;
        // The header's marker comes first, and a block file has another before its first record.
        let first = usize::from(layout.starts_with("block"));
        let runs: Vec<_> = (16..file.len())
            .filter(|end| file[..*end].ends_with(&marker))
            .skip(first)
            .collect();
        for run in [2, 5] {
            file[runs[run]..][..8].fill(0x7f);
        }
        scratch.write("bad", &file);
        let lines = text.split_inclusive('\n').enumerate();
        let kept: String = lines
            .filter(|(n, _)| ![2, 5].contains(&(n / 7)))
            .map(|(_, line)| line)
            .collect();

        let verified = scratch.hseq(&["verify", "bad"], 1);
        assert_eq!(verified.out, "bad: FAILED, 2 faults, 46 readable records\n");
        let ends = [3, 6].map(|run| format!("to {} are lost", runs[run] - 20));
        assert_has(&verified.err, &[&ends[0], &ends[1]]);

        let skipping = scratch.hseq(&["text", "bad", "--skip-damaged"], 0);
        assert_eq!(skipping.out, kept);
        assert_has(
            &skipping.err,
            &[&ends[0], &ends[1], "skipped 2 damaged ranges"],
        );

        let recovered = scratch.hseq(&["recover", "bad", "good"], 0);
        assert_has(
            &recovered.err,
            &[&ends[0], &ends[1], "recovered 46 records"],
        );
        assert_eq!(scratch.hseq(&["text", "good"], 0).out, kept);
        assert_eq!(
            scratch.hseq(&["verify", "good"], 0).out,
            "good: ok, 46 records\n"
        );
    }
}

#[test]
fn skipping_everything_is_a_failure() {
    let (scratch, file) = (Scratch::new(), int_text_file(Layout::None, [(1, "one")]));
    scratch.write("body", &file[..file.len() - 1]);
    scratch.write("header", &file[..20]);
    for command in ["text", "cat", "count"] {
        let printed = scratch.hseq(&[command, "header", "body", "--skip-damaged"], 1);
        assert_has(
            &printed.err,
            &["header: ", "body: ", "nothing could be read"],
        );
    }
    scratch.hseq(&["recover", "body", "out"], 1);
    assert_eq!(scratch.names(), ["body", "header"]);
}

#[test]
fn recover_keeps_the_header_and_replaces_only_when_told() {
    let scratch = Scratch::new();
    let file = read(fixture("seq/metadata.seq")).unwrap();
    scratch.write("in", &file);
    scratch.write("out", "precious");
    scratch.hseq(&["recover", "in", "out"], 1);
    assert_eq!(read(scratch.path("out")).unwrap(), b"precious");
    assert_has(
        &scratch
            .hseq(&["recover", "in", "out", "--overwrite"], 0)
            .err,
        &["lost nothing"],
    );
    assert_eq!(read(scratch.path("out")).unwrap(), file);
    scratch.hseq(&["recover", "in", "in", "--overwrite"], 1);
}

#[test]
fn records_that_do_not_fit_their_type_are_numbered_and_left_out() {
    let mut writer = Writer::new(
        Vec::new(),
        Header::new("a.Key", "org.apache.hadoop.io.NullWritable"),
    )
    .unwrap();
    for n in 0..100_000 {
        let length = if n % 10_000 == 9999 { 3 } else { 4 };
        writer.append_raw(&[0; 4][..length], &[]).unwrap();
    }
    let scratch = Scratch::new();
    scratch.write("in", writer.finish().unwrap());
    assert_has(
        &scratch.hseq(&["verify", "in"], 0).out,
        &["not decoded: a.Key"],
    );
    let verified = scratch.hseq(&["verify", "in", "--key", "int"], 1);
    assert_has(
        &verified.err,
        &[
            "in: record 10000: key",
            "in: record 50000: key",
            "and 5 more faults",
        ],
    );
    let recovered = scratch.hseq(&["recover", "in", "out", "--key", "int"], 0);
    assert_has(
        &recovered.err,
        &["recovered 99990 records; lost 10 undecodable records"],
    );
    scratch.hseq(&["verify", "out", "--key", "int"], 0);
}

#[test]
fn a_stale_crc_is_named_and_can_be_ignored() {
    let scratch = Scratch::new();
    scratch.write("f.seq", read(fixture("seq/checksummed.seq")).unwrap());
    scratch.write(
        ".f.seq.crc",
        read(fixture("seq/.checksummed.seq.crc")).unwrap(),
    );
    scratch.hseq(&["verify", "f.seq"], 0);
    scratch.write(
        "f.seq",
        read(fixture("seq/layouts/record-gzip.seq")).unwrap(),
    );
    let verified = scratch.hseq(&["verify", "f.seq"], 1);
    assert_has(&verified.err, &[".f.seq.crc"]);
    assert_has(&verified.out, &["100 readable records"]);
    assert_has(
        &scratch.hseq(&["text", "f.seq"], 1).err,
        &[".f.seq.crc", "--ignore-crc"],
    );
    scratch.hseq(&["text", "f.seq", "--ignore-crc"], 0);
}

#[test]
fn verify_passes_hadoops_files_and_no_ruined_header_or_index() {
    let scratch = Scratch::new();
    for file in fixtures("seq/layouts", |name| name.ends_with(".seq")) {
        assert_eq!(
            scratch.hseq(&["verify", &file], 0).out,
            format!("{file}: ok, 100 records\n")
        );
    }
    let [data, index] =
        ["data", "index"].map(|name| read(fixture(&format!("seq/maps/map-none/{name}"))).unwrap());
    scratch.write("map/data", &data);
    scratch.write("map/index", &index[..index.len() - 1]);
    assert_has(
        &scratch.hseq(&["verify", "map"], 1).out,
        &["map/data: ok", "map/index: FAILED"],
    );
    scratch.write("ruined", [b"X", &data[1..]].concat());
    assert_has(
        &scratch.hseq(&["verify", "ruined"], 1).err,
        &["not a SequenceFile"],
    );
}
