//! `hseq schema --rust` compiles, and reads and writes Java's bytes.
//!
//! `generated.rs` holds its code for each class. `UPDATE_GENERATED=1 cargo test` rewrites it.

use hseq::writable::Writable;

use crate::{jar, samples};

#[rustfmt::skip]
#[path = "generated.rs"]
mod generated;

/// Reads a record as `T`, and returns the class that `T` names and the bytes that it writes.
fn rewrite<'a, T: Writable<'a>>(bytes: &'a [u8]) -> (&'static str, Vec<u8>) {
    let mut written = Vec::new();
    T::from_bytes(bytes).unwrap().write(&mut written).unwrap();
    (T::CLASS, written)
}

#[test]
fn the_compiled_structs_are_what_is_generated_today() {
    let (jar, samples) = (jar("javac-new"), samples());
    let (mut modules, mut arms) = (String::new(), String::new());
    for samples in samples.chunk_by(|a, b| a.class == b.class) {
        let class = &samples[0].class;
        let name = class.trim_start_matches("com.example.");
        let module = name.to_lowercase();
        let source = jar.rust_source(class).unwrap();
        let code = source
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with("//"));
        modules += &format!(
            "pub mod {module} {{\n{}\n}}\n\n",
            Vec::from_iter(code).join("\n")
        );
        arms += &format!("        {class:?} => super::rewrite::<{module}::{name}>(bytes),\n");
    }
    let source = format!(
        "// Written by rust.rs.\n\n{modules}\
         pub fn rewrite(class: &str, bytes: &[u8]) -> (&'static str, Vec<u8>) {{\n    \
         match class {{\n{arms}        _ => panic!(\"no struct for {{class}}\"),\n    }}\n}}\n"
    );
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/migrate/generated.rs"),
            &source,
        )
        .unwrap();
    }
    assert!(
        source.lines().eq(include_str!("generated.rs").lines()),
        "generated.rs is stale"
    );
}

#[test]
fn each_struct_reads_and_writes_javas_bytes() {
    for sample in samples() {
        assert_eq!(
            generated::rewrite(&sample.class, &sample.bytes),
            (&*sample.class, sample.bytes)
        );
    }
}

#[test]
fn a_struct_holds_javas_values() {
    for sample in samples()
        .iter()
        .filter(|sample| sample.class == "com.example.Route")
    {
        let route = generated::route::Route::from_bytes(&sample.bytes).unwrap();
        let stops = route
            .stops
            .iter()
            .map(|stop| serde_json::json!({"x": stop.x, "y": stop.y}));
        let riders = route
            .riders
            .iter()
            .map(|key| serde_json::json!({"name": key.name.to_string(), "score": key.score}));
        let ours =
            serde_json::json!({"stops": Vec::from_iter(stops), "riders": Vec::from_iter(riders)});
        assert_eq!(ours, sample.fields);
    }
}
