//! `verify` on files large enough for threads to share.

use hseq::inspect::{Findings, built_in_schemas, verify};
use hseq::seqfile::{Header, Layout, OwnedRecord, ScanOptions};

use crate::support::*;

/// On one thread and on three.
fn findings(file: &[u8], crc: &[u8]) -> [Findings; 2] {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(".f.crc"), crc).unwrap();
    let files = [save(&folder, "f", file)];
    [1, 3].map(|threads| {
        let options = ScanOptions {
            threads,
            ..ScanOptions::default()
        };
        verify(&files, &built_in_schemas, options)
            .unwrap()
            .remove(0)
    })
}

#[test]
fn a_wrong_checksum_is_found_wherever_it_is_and_costs_no_record() {
    let file = write(header(Layout::None), &sample(1000, 10_000));
    let sound = checksums(&file);
    let changed = [8, sound.len() / 3, sound.len() / 2, sound.len() - 1].map(|at| {
        let mut crc = sound.clone();
        crc[at] ^= 1;
        crc
    });
    let resized = [
        sound[..sound.len() - 4].to_vec(),
        [&sound[..], &[0; 4]].concat(),
    ];
    for crc in changed.iter().chain(&resized).chain([&sound]) {
        for found in findings(&file, crc) {
            assert_eq!(found.fault_count, u64::from(*crc != sound), "{found:?}");
            assert_eq!(found.records, Some(1000));
        }
    }
}

#[test]
fn a_record_that_swallows_a_sync_entry_is_a_fault_even_if_the_framing_holds() {
    let record = OwnedRecord {
        key: vec![1],
        value: vec![2; 91],
    };
    let unknown_classes = Header {
        marker: MARKER,
        ..Header::new("a.Key", "a.Value")
    };
    let sound = write(unknown_classes, &vec![record; 50_000]);
    for sync in syncs(&sound).into_iter().step_by(7) {
        let mut file = sound.clone();
        file[sync - 100 + 3] += 20;
        for found in findings(&file, &[]) {
            assert_eq!((found.fault_count, found.records), (1, Some(49_999)));
            assert!(found.faults[0].contains("runs over the sync marker"));
        }
    }
}
