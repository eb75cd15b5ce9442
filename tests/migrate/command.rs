//! `hseq schema` and `--jar`, as a user runs them.

use std::process::Command;

use crate::assembler::*;
use crate::fixture;

fn hseq(args: &[&str], status: i32) -> (String, String) {
    let done = Command::new(env!("CARGO_BIN_EXE_hseq"))
        .args(args)
        .output()
        .unwrap();
    let [out, err] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(done.status.code(), Some(status), "{err}");
    (out, err)
}

#[test]
fn schema_prints_a_layout_a_struct_or_the_reason_for_neither() {
    let jar = fixture("javac-8.jar");
    assert_eq!(
        hseq(&["schema", "--jar", &jar, "com.example.PairKey"], 0).0,
        "name:utf,score:int\n"
    );
    let (source, _) = hseq(
        &["schema", "--jar", &jar, "com.example.PairKey", "--rust"],
        0,
    );
    assert!(source.contains("pub struct PairKey<'a>") && source.contains("compareTo or hashCode"));
    let (out, err) = hseq(&["schema", "--jar", &jar, "com.example.UntilFalse"], 1);
    assert!(
        out.is_empty() && err.contains("fields found so far: id:long"),
        "{err}"
    );
    hseq(&["schema", "com.example.PairKey"], 2);
}

#[test]
fn cat_takes_both_layouts_from_the_jar() {
    let (out, err) = hseq(
        &[
            "cat",
            "--jar",
            &fixture("eclipse.jar"),
            &fixture("orders.seq"),
        ],
        0,
    );
    assert_eq!(err, "");
    let rows: Vec<serde_json::Value> = out
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let orders = crate::samples()
        .into_iter()
        .filter(|sample| sample.class == "com.example.Order");
    assert!(
        rows.iter()
            .map(|row| row["value"].clone())
            .eq(orders.map(|order| order.fields))
    );
    assert!(
        rows.iter()
            .all(|row| row["key"]["name"].is_string() && row["key"]["score"].is_i64())
    );
}

#[test]
fn a_name_does_not_drive_the_terminal() {
    let mut class = Class::new("Evil", "java/lang/Object");
    let store = class.member(0xb5, "Evil", "\u{1b}[2J", "I");
    let code = [vec![ALOAD_0], class.read("readInt"), store, vec![RETURN]].concat();
    class.method("readFields", &code);
    let scratch = folder(&[class.finish()]);
    let (out, _) = hseq(
        &["schema", "--jar", scratch.path().to_str().unwrap(), "Evil"],
        0,
    );
    assert_eq!(out, "`\\u{1b}[2J`:int\n");
}
