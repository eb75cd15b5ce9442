//! Class files and jars made to hurt end at a stated limit, or as damaged.

use hseq::writable::Schema;
use hseq::{ErrorKind, Result};

use crate::assembler::*;
use crate::{assert_says, fixture};

const OBJECT: &str = "java/lang/Object";

fn schema_of(build: impl FnOnce(&mut Class)) -> Result<Schema> {
    let mut class = Class::new("Evil", OBJECT);
    build(&mut class);
    open_folder(&folder(&[class.finish()]))?.schema("Evil")
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.err().expect("an error");
    assert_eq!(error.kind(), kind, "{error}");
    assert_says(&error, words);
}

#[test]
fn an_endless_loop_is_not_followed() {
    let result = schema_of(|class| class.method("readFields", &[0xa7, 0, 0]));
    assert_fails(result, ErrorKind::Unsupported, "never returns");
}

/// `readFields` calls the first of `depth` methods, and each calls the next `times` times.
fn chain(depth: usize, times: usize, last: impl FnOnce(&mut Class) -> Vec<u8>) -> Result<Schema> {
    schema_of(|class| {
        let name = |level| {
            if level == 0 {
                "readFields".into()
            } else {
                format!("m{level}")
            }
        };
        for level in 0..depth {
            let call = class.call(&name(level + 1));
            class.method(&name(level), &[call.repeat(times), vec![RETURN]].concat());
        }
        let code = [last(class), vec![RETURN]].concat();
        class.method(&name(depth), &code);
    })
}

#[test]
fn calls_that_multiply_or_nest_reach_a_limit() {
    let read = |class: &mut Class| [class.read("readInt"), vec![POP]].concat();
    assert_eq!(
        chain(2, 2, read).unwrap().to_string(),
        "value:int,value2:int,value3:int,value4:int"
    );
    assert_fails(
        chain(60, 2, |_| Vec::new()),
        ErrorKind::Limit,
        "more than 2000000 steps",
    );
    assert_fails(
        chain(14, 2, read),
        ErrorKind::Limit,
        "more than 10000 fields",
    );
    assert_fails(
        chain(600, 1, read),
        ErrorKind::Limit,
        "more than 512 nested calls",
    );
}

/// `if (in.readBoolean() && in.readBoolean()) return;` leaves two ways to the next statement.
fn early_returns(statements: usize, tests: usize) -> Result<Schema> {
    schema_of(|class| {
        let read = class.read("readBoolean");
        let test = |left: usize| [&read[..], &[0x99, 0, 4 + 7 * left as u8]].concat();
        let statement: Vec<_> = (0..tests).rev().flat_map(test).chain([RETURN]).collect();
        class.method(
            "readFields",
            &[statement.repeat(statements), vec![RETURN]].concat(),
        );
    })
}

#[test]
fn branches_that_multiply_reach_a_limit() {
    assert!(early_returns(3, 2).is_ok());
    assert_fails(
        early_returns(60, 2),
        ErrorKind::Limit,
        "more than 2000000 steps",
    );
}

#[test]
fn a_layout_nests_no_deeper_than_a_typed_one() {
    assert_fails(
        early_returns(200, 1),
        ErrorKind::Limit,
        "nests more than 64 deep",
    );
}

#[test]
fn invalid_bytecode_is_damage() {
    let huge_switch = [
        &[0x03, 0xaa, 0, 0][..],
        &[0; 4],
        &i32::MIN.to_be_bytes(),
        &i32::MAX.to_be_bytes(),
    ];
    for (code, kind, words) in [
        (huge_switch.concat(), ErrorKind::Truncated, "ends too soon"),
        (
            vec![0xc8, 0x7f, 0xff, 0xff, 0xff],
            ErrorKind::Damaged,
            "a jump leads to no instruction",
        ),
        (vec![0x00], ErrorKind::Damaged, "runs past its end"),
        (vec![POP, RETURN], ErrorKind::Damaged, "not valid"),
        (vec![0xfe], ErrorKind::Damaged, "unknown opcode"),
        (
            [vec![ALOAD_1; 2000], vec![RETURN]].concat(),
            ErrorKind::Limit,
            "1024 values on the stack",
        ),
    ] {
        assert_fails(
            schema_of(|class| class.method("readFields", &code)),
            kind,
            words,
        );
    }
}

#[test]
fn a_cut_class_file_is_not_taken_for_a_missing_one() {
    let (path, bytes) = Class::new("A", OBJECT).finish();
    // The last two bytes count the class's own attributes, which are not read.
    for end in 0..bytes.len() - 2 {
        let files = folder(&[(path.clone(), bytes[..end].into())]);
        let result = open_folder(&files).unwrap().schema("A");
        assert_fails(
            result,
            ErrorKind::Truncated,
            "A.class: the class file ends too soon",
        );
    }
}

#[test]
fn a_class_may_not_extend_itself() {
    let files = folder(&[Class::new("A", "B").finish(), Class::new("B", "A").finish()]);
    assert_fails(
        open_folder(&files).unwrap().schema("A"),
        ErrorKind::Limit,
        "128 superclasses",
    );
}

#[test]
fn a_class_name_does_not_lead_out_of_its_folder() {
    let files = folder(&[
        ("inside/x".into(), vec![]),
        ("Secret.class".into(), b"junk".into()),
    ]);
    let classes = crate::open(&[files.path().join("inside").to_str().unwrap()]).unwrap();
    let absolute = files.path().join("Secret");
    for name in ["../Secret", "...Secret", absolute.to_str().unwrap()] {
        assert_fails(
            classes.schema(name),
            ErrorKind::Mismatch,
            "in none of the given jars",
        );
    }
}

#[test]
fn a_bomb_is_refused_unopened() {
    let bomb = zip(&[("A.class".into(), vec![0; 1 << 20])]);
    let nested = zip(&[("lib/bomb.jar".into(), bomb.clone())]);
    for jar in [bomb.clone(), nested] {
        let result = open_folder(&folder(&[("job.jar".into(), jar)]));
        assert_fails(result, ErrorKind::Limit, "more than 100 times its size");
    }
    // The same, with a directory that understates the size.
    let size = (1u32 << 20).to_le_bytes();
    let mut liar = bomb;
    while let Some(at) = liar.windows(4).position(|window| window == size) {
        liar[at..at + 4].copy_from_slice(&100u32.to_le_bytes());
    }
    let classes = open_folder(&folder(&[("job.jar".into(), liar)])).unwrap();
    assert_fails(classes.schema("A"), ErrorKind::Damaged, "job.jar!/A.class");

    let large = folder(&[("A.class".into(), vec![0; (16 << 20) + 1])]);
    assert_fails(
        open_folder(&large).unwrap().schema("A"),
        ErrorKind::Limit,
        "larger than 16 MiB",
    );
}

#[test]
fn names_stay_text() {
    const NAME: &str = "x\"]\n} fn main() {} /* \u{1b}[2J\u{202e}`:int,";
    let mut class = Class::new("Evil\"\u{1b}", OBJECT);
    let store = class.member(0xb5, "Evil", NAME, "I");
    let code = [vec![ALOAD_0], class.read("readInt"), store, vec![RETURN]].concat();
    class.method("readFields", &code);
    let classes = open_folder(&folder(&[("a.jar".into(), zip(&[class.finish()]))])).unwrap();

    let schema = classes.schema("Evil\"\u{1b}").unwrap();
    assert_eq!(schema.to_string().parse::<Schema>().unwrap(), schema);
    let source = classes.rust_source("Evil\"\u{1b}").unwrap();
    let expected = "#[writable(class = \"Evil\\\"\\u{1b}\")]\npub struct Evil {\n    pub x_fn_main_2j_int: i32,\n}\n";
    assert!(source.ends_with(expected), "{source}");
}

#[test]
fn no_damage_to_a_real_class_panics() {
    let files = unzip(&fixture("eclipse.jar"));
    let scratch = folder(&files);
    let mut random = fastrand::Rng::with_seed(1);
    let mut outcomes = [0; 2];
    for (path, bytes) in &files {
        let class = path.trim_end_matches(".class").replace('/', ".");
        for round in 0..25 {
            let mut damaged = bytes.clone();
            match round {
                0 => damaged.truncate(random.usize(..bytes.len())),
                // The code lies in the second half, and damage to it is the harder to notice.
                _ => {
                    damaged[random.usize(bytes.len() / 2 * (round % 4).min(1)..bytes.len())] =
                        random.u8(..)
                }
            }
            std::fs::write(scratch.path().join(path), damaged).unwrap();
            outcomes[usize::from(open_folder(&scratch).unwrap().rust_source(&class).is_ok())] += 1;
        }
        std::fs::write(scratch.path().join(path), bytes).unwrap();
    }
    assert!(outcomes.iter().all(|&count| count > 200), "{outcomes:?}");
}
