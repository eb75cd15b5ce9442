//! JSON loses nothing, and what is not the type's JSON is refused.

use crate::complex::{FILES, values};
use crate::vectors::vectors;
use crate::{appended, hex, json, output, schema};

#[test]
fn awkward_values_have_a_form() {
    for (layout, wire, expected) in [
        ("text", "02 61 ff", r#"{"base64":"Yf8="}"#),
        ("bytes", "00000002 00 0a", r#""\u0000\n""#),
        ("utf", "0002 c080", r#""\u0000""#),
        ("utf", "0003 eda0bd", r#"{"base64":"7aC9"}"#),
        ("raw", "ff", r#"{"base64":"/w=="}"#),
        ("long", "8000000000000000", "-9223372036854775808"),
        ("float", "ff800000", r#""-Infinity""#),
        ("double", "8000000000000000", "-0.0"),
        (
            "map(byte,text,bool)",
            "01 01 61 01",
            r#"[{"key":"a","value":true}]"#,
        ),
        (
            "union(byte,-1=none:(),7=some:short)",
            "07 0001",
            r#"{"some":1}"#,
        ),
        ("`a\"b`:byte", "01", r#"{"a\"b":1}"#),
        ("date", "0000000000000001", r#""1970-01-01 00:00:00.001""#),
        (
            "float",
            "7fc00001",
            r#"{"@value":"NaN","@serialized":"f8AAAQ=="}"#,
        ),
        ("vint", "8f 05", r#"{"@value":5,"@serialized":"jwU="}"#),
        ("uvarint", "85 00", r#"{"@value":5,"@serialized":"hQA="}"#),
        (
            "negnull(text)",
            "fe",
            r#"{"@value":null,"@serialized":"/g=="}"#,
        ),
        (
            "optional(optional(int))",
            "01 00",
            r#"{"@value":null,"@serialized":"AQA="}"#,
        ),
    ] {
        let (schema, wire) = (schema(layout), hex(wire));
        assert_eq!(json(&schema, &wire), expected);
        assert_eq!(
            output(|out| schema.read_json(expected, out)),
            wire,
            "{expected}"
        );
    }
}

#[test]
fn json_as_people_write_it_is_read() {
    for (layout, json, wire) in [
        (
            "a:byte,b:optional(byte),c:byte",
            " { \"c\" : 3 ,\r\n \"\\u0061\": 1 } ",
            "01 00 03",
        ),
        ("double", "1", "3ff0000000000000"),
        ("utf", r#""\ud83d\ude00""#, "0006 eda0bd edb880"),
        (
            "timestamp",
            r#""1970-01-01T00:00:01Z""#,
            "00000000000003e8 00000000",
        ),
        ("mapwritable", r#"{"entries":[]}"#, "00 00000000"),
        // An edited value wins over the bytes that were stored beside it.
        ("vint", r#"{"@value":6,"@serialized":"jwU="}"#, "06"),
    ] {
        assert_eq!(
            output(|out| schema(layout).read_json(json, out)),
            hex(wire),
            "{json}"
        );
    }
}

#[test]
fn wrong_json_is_refused_and_writes_nothing() {
    let deep = format!("{}{}", r#"{"[X":["#.repeat(500), "]}".repeat(500));
    for (layout, json, message) in [
        ("int", "2147483648", "out of range for int"),
        ("int", "1.5", "1.5 is not a value of type int"),
        ("int", "null", "null is not a value of type int"),
        ("float", "1e39", "not a value of type float"),
        ("text", "5", "5 is not a value of type text"),
        ("text", r#""\ud83d""#, "not valid JSON"),
        ("bytes", r#"{"base64":"!"}"#, "not base64"),
        ("bytes(2)", r#""abc""#, "must be 2, not 3"),
        ("date", r#""2021-02-29""#, "not a value of type date"),
        ("a:int,b:int", r#"{"a":1}"#, "field b is missing"),
        ("a:int,b:int", r#"{"a":1,"b":2,"c":3}"#, r#"no field "c""#),
        ("a:int,b:int", r#"{"a":1,"a":2}"#, "given twice"),
        (
            "a:int,b:(c:int)",
            r#"{"a":1,"b":{"c":"x"}}"#,
            "field b: field c: ",
        ),
        ("list(int)", "{}", "not an array"),
        (
            "union(byte,a:int)",
            r#"{"b":1}"#,
            r#"no alternative is named "b""#,
        ),
        ("int", r#"{"@serialized":"AA=="}"#, "needs 4 bytes"),
        ("object", &deep, "MAX_DEPTH"),
    ] {
        let (written, result) = appended(|out| schema(layout).read_json(json, out));
        let error = result.expect_err(json).to_string();
        assert!(
            error.contains(message) && written.is_empty(),
            "{json}: {error}"
        );
    }
}

/// Whatever bytes `check` lets pass, everything else must take, and JSON must give back.
#[test]
fn damaged_values_are_refused_or_kept_exactly() {
    let simple = [
        "vlong",
        "float",
        "text",
        "utf",
        "utf8",
        "decimal",
        "timestamp",
    ]
    .map(|name| {
        (
            schema(name),
            vectors(name)
                .into_iter()
                .map(|vector| vector.wire)
                .collect(),
        )
    });
    let layouts = [
        ("a:svarlong,b:uvarint,c:list(rest,char)", "ffff03 8001 0061"),
        (
            "v:byte,n:vint,f:bool,a:if(v&2=2,counted(n,list(if(f=1,optional(byte))))),\
             b:counted(n,bytes)",
            "03 02 01 0107 00 6162",
        ),
        (
            "a:date,b:time,c:enum(vint,X,Y)",
            "0000000000000000 0000000000000000 01",
        ),
        (
            "list(vint,negnull(map(byte,ubyte,optional(null))))",
            "02 ff 01 07 00",
        ),
    ]
    .map(|(layout, wire)| (schema(layout), vec![hex(wire)]));
    let mut random = fastrand::Rng::with_seed(4);
    let (mut kept, mut refused) = (0, 0);
    for (schema, seeds) in FILES
        .map(|(name, _)| values(name))
        .into_iter()
        .chain(simple)
        .chain(layouts)
    {
        for _ in 0..2000 {
            let mut wire = random.choice(&seeds).unwrap().clone();
            for _ in 0..random.usize(1..3) {
                let at = random.usize(..wire.len());
                let byte = [0, 1, b'/', 0x80, 0x8f, 0xc0, 0xff, random.u8(..)][random.usize(..8)];
                match random.u8(..6) {
                    0 => wire.insert(at, byte),
                    1 if wire.len() > 1 => drop(wire.remove(at)),
                    _ => wire[at] = byte,
                }
            }
            let is_sound = schema.check(&wire).is_ok();
            let (printed, result) = appended(|out| schema.print(&wire, out));
            assert_eq!(result.is_ok(), is_sound, "{schema}: {wire:02x?}");
            if schema.check_orderable().is_ok() {
                assert_eq!(
                    schema.write_sort_bytes(&wire, &mut Vec::new()).is_ok(),
                    is_sound
                );
                assert_eq!(schema.hash_code(&wire).is_ok(), is_sound);
            }
            if !is_sound {
                assert!(printed.is_empty() && schema.write_json(&wire, &mut Vec::new()).is_err());
                refused += 1;
                continue;
            }
            let json = json(&schema, &wire);
            serde_json::from_str::<&serde_json::value::RawValue>(&json).expect(&json);
            let (back, result) = appended(|out| schema.read_json(&json, out));
            assert!(
                result.is_ok() && back == wire,
                "{schema}: {wire:02x?}: {json}: {result:?}"
            );
            // A derived struct's `Value` field relies on this.
            if let Ok(value) = schema.decode(&wire) {
                let encoded = schema.encode(&value, &mut Vec::new());
                assert!(encoded.is_ok(), "{schema}: {wire:02x?}: {encoded:?}");
            }
            kept += 1;
        }
    }
    assert!(kept > 5000 && refused > 5000, "{kept} and {refused}");
}
