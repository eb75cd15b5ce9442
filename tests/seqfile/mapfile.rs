//! MapFiles and their kin, against those that Hadoop wrote.

use hseq::codec::Codec;
use hseq::fs::Storage;
use hseq::seqfile::{Header, Layout, MapFileReader, MapFileWriter, OwnedRecord};
use hseq::writable::{Schema, Text, Writable};
use hseq::{ErrorKind, Result};

use crate::support::*;

fn open(folder: &str, key_class: &str) -> Result<MapFileReader> {
    let key = Schema::for_class(key_class).unwrap();
    MapFileReader::open(&Storage::default(), &input(folder), &key)
}

fn write_map(header: Header, records: &[OwnedRecord]) -> Result<(Vec<u8>, Vec<u8>)> {
    let order = Schema::for_class(&header.key_class);
    let mut writer = MapFileWriter::new(Vec::new(), Vec::new(), header, order)?.threads(2);
    records
        .iter()
        .try_for_each(|record| writer.append_raw(&record.key, &record.value))?;
    writer.finish()
}

fn save_and_open_map((data, index): (Vec<u8>, Vec<u8>)) -> (Result<MapFileReader>, impl Sized) {
    let folder = tempfile::tempdir().unwrap();
    save(&folder, "data", &data);
    save(&folder, "index", &index);
    (open(folder.path().to_str().unwrap(), Text::CLASS), folder)
}

#[test]
fn every_key_of_hadoops_is_found_and_no_other() {
    for name in ["map-none", "map-record", "map-block", "bloom", "set"] {
        let mut map = open(&path(&format!("maps/{name}")), Text::CLASS).unwrap();
        for number in 0..602_i32 {
            let value = if name == "set" {
                Vec::new()
            } else {
                (number / 2).to_be_bytes().to_vec()
            };
            let expected = (number % 2 == 0 && number < 600).then_some(value);
            assert_eq!(
                map.get(&text(format!("key-{number:04}"))).unwrap(),
                expected,
                "{name}"
            );
        }
        assert_eq!(map.get(&text("")).unwrap(), None);
    }
    let mut array = open(&path("maps/array"), i64::CLASS).unwrap();
    for number in -1..=300_i64 {
        let expected = (0..300)
            .contains(&number)
            .then(|| (number as i32).to_be_bytes().to_vec());
        assert_eq!(array.get(&number.to_be_bytes()).unwrap(), expected);
    }
}

#[test]
fn data_and_index_equal_hadoops() {
    for name in ["map-none", "set"] {
        let [data, index] = ["data", "index"].map(|part| fixture(&format!("maps/{name}/{part}")));
        let ours = write_map(reader(&data).unwrap().header().clone(), &read(&data)).unwrap();
        assert_eq!(ours.0, data);
        assert_eq!(read(&ours.1), read(&index));
        assert_eq!(
            reader(&ours.1).unwrap().header(),
            reader(&index).unwrap().header()
        );
    }
}

#[test]
fn keys_are_found_across_sync_entries_and_blocks() {
    let records = sample(3000, 2000);
    for layout in THREE_LAYOUTS {
        let files = write_map(header(layout), &records).unwrap();
        let entries = if layout == Layout::Block(Codec::Snappy) {
            syncs(&files.0).len()
        } else {
            24
        };
        assert_eq!(read(&files.1).len(), entries);
        let (map, _folder) = save_and_open_map(files);
        let mut map = map.unwrap();
        for record in records
            .iter()
            .step_by(64)
            .chain(records.last())
            .chain(records[..9].iter().rev())
        {
            assert_eq!(map.get(&record.key).unwrap().as_ref(), Some(&record.value));
        }
    }
}

#[test]
fn a_repeated_key_gives_its_first_value_or_all() {
    let mut records = sample(500, 20);
    records[100..400]
        .iter_mut()
        .for_each(|record| record.key = text("key-0000100"));
    let (map, _folder) = save_and_open_map(write_map(header(Layout::None), &records).unwrap());
    let (mut map, key) = (map.unwrap(), &records[100].key);
    let values = Vec::from_iter(records[100..400].iter().map(|record| record.value.clone()));
    assert_eq!(map.get(key).unwrap().as_ref(), values.first());
    assert_eq!(map.get_all(key).unwrap(), values);
}

#[test]
fn a_falling_key_is_refused() {
    let mut records = sample(3, 9);
    records.swap(1, 2);
    let error = write_map(header(Layout::None), &records).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("`key-0000001` comes after a greater one"),
        "{error}"
    );
}

#[test]
fn a_cut_index_still_finds_keys_and_cut_data_is_an_error() {
    let [data, index] = ["data", "index"].map(|part| fixture(&format!("maps/map-none/{part}")));
    let (map, _folder) = save_and_open_map((data.clone(), index[..index.len() - 5].to_vec()));
    assert_eq!(
        map.unwrap().get(&text("key-0598")).unwrap(),
        Some(vec![0, 0, 1, 43])
    );
    let (map, _folder) = save_and_open_map((data[..1000].to_vec(), index));
    assert_eq!(map.err().unwrap().kind(), ErrorKind::Damaged);
}
