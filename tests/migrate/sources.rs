//! Where classes are found.

use crate::assembler::*;
use crate::{assert_says, fixture, jar, open};

const SEGMENT: &str = "from:(x:int,y:int),to:(x:int,y:int),owner:(name:utf,score:int)";

#[test]
fn a_class_may_need_several_jars_or_a_folder() {
    let (points, rest): (Vec<_>, Vec<_>) = unzip(&fixture("javac-8.jar"))
        .into_iter()
        .partition(|file| file.0.ends_with("/Point.class"));
    let under_classes = rest
        .iter()
        .map(|(name, bytes)| (format!("classes/{name}"), bytes.clone()));
    let job: Vec<_> = under_classes
        .chain([("lib/points.jar".into(), zip(&points))])
        .collect();
    let mut files = vec![
        ("lib/rest.jar".into(), zip(&rest)),
        ("lib/points.jar".into(), zip(&points)),
    ];
    files.push(("nutch.job".into(), zip(&job)));
    files.extend(
        points
            .into_iter()
            .map(|(name, bytes)| (format!("target/{name}"), bytes)),
    );
    let scratch = folder(&files);
    let schema = |paths: &[&str]| {
        let paths: Vec<_> = paths
            .iter()
            .map(|path| format!("{}/{path}", scratch.path().display()))
            .collect();
        open(&paths)?.schema("com.example.Segment")
    };

    for paths in [
        &["lib/rest.jar", "target"][..],
        &["lib/*.jar"],
        &["lib"],
        &["nutch.job"],
    ] {
        assert_eq!(schema(paths).unwrap().to_string(), SEGMENT, "{paths:?}");
    }
    let error = schema(&["lib/rest.jar"]).unwrap_err();
    assert_says(
        &error,
        "com.example.Point.read, and that class is in none of the given jars",
    );
    assert_says(
        &schema(&["target/com/example/Point.class"]).unwrap_err(),
        "one class file, not a jar",
    );
    assert_says(&schema(&["absent.jar"]).unwrap_err(), "absent.jar");
}

#[test]
fn a_nested_class_may_be_spelt_with_a_dot() {
    for name in ["com.example.Modern$Label", "com.example.Modern.Label"] {
        let source = jar("javac-new").rust_source(name).unwrap();
        assert!(source.contains(r#"class = "com.example.Modern$Label""#));
    }
}

#[test]
fn the_fixtures_span_java_8_to_25() {
    for (jar, version) in [("javac-8.jar", 8), ("javac-new.jar", 25)] {
        assert_eq!(unzip(&fixture(jar))[0].1[7] - 44, version);
    }
}

#[test]
fn another_kind_of_file_is_not_a_jar() {
    assert_says(
        &open(&[fixture("orders.seq")]).err().unwrap(),
        "orders.seq: not a readable jar",
    );
}
