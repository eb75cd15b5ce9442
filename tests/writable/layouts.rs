//! The syntax of `--key`, and what a layout makes of bytes that it does not fit.

use hseq::ErrorKind;
use hseq::writable::{MAX_DEPTH, Schema, Writable};

use crate::{hex, output, schema, text};

#[test]
fn a_layout_prints_as_it_is_written() {
    for layout in [
        "int",
        "long:desc",
        "()",
        "name:utf:group,score:int:desc",
        "int:text,desc:int,group:long:desc",
        "only:(inner:(a:char,名$:md5))",
        "`a b`:bytes(4),```:`:string(ushort),c:rest",
        "a:list(int),b:list(vint,long),c:list(3,double),d:list(rest,text)",
        "a:map(int,text),b:map(vint,int,text),c:map(rest,int,null)",
        "v:byte,old:if(v=1,rest),new:if(v=2,int)",
        "a:optional(date),b:nullable(time),c:negnull(gzip(string(rest))),d:zlib(raw)",
        "v:version(-2),e:enum(text,A,B),u:union(short,-1=none:null,2=pair:(a:int,b:int))",
        "list(5000000000,int)",
        "generic(0=int,1=other:(a:utf8))",
        "a:array(text),b:array2d(float),c:primitives,d:enumset,e:object",
        "mapwritable(class(com.example.A$B,(x:svarlong)))",
        "org.apache.hadoop.hive.ql.io.HiveKey",
        "v:byte,n:vint,a:if(v=-1|2..7,counted(n,bytes)),b:list((c:if(v&4=4,counted(n,list(int)))))",
    ] {
        assert_eq!(schema(layout).to_string(), layout);
    }
}

#[test]
fn a_field_agrees_with_the_one_that_it_depends_on() {
    // The inner n hides the outer one.
    let layout = schema("n:byte,a:(n:byte,b:counted(n,bytes)),c:if(n=2,counted(n,list(byte)))");
    let encode = |json: &str| {
        let mut wire = Vec::new();
        layout.read_json(json, &mut wire).map(|()| wire)
    };
    let two = encode(r#"{"n":2,"a":{"n":1,"b":"x"},"c":[7,8]}"#).unwrap();
    let three = encode(r#"{"n":3,"a":{"n":0,"b":""}}"#).unwrap();
    assert_eq!(
        (&two[..], &three[..]),
        (&[2, 1, b'x', 7, 8][..], &[3, 0][..])
    );
    let [mut low, mut high] = [Vec::new(), Vec::new()];
    layout.write_sort_bytes(&two, &mut low).unwrap();
    layout.write_sort_bytes(&three, &mut high).unwrap();
    assert!(low < high);
    for wrong in [
        r#"{"n":2,"a":{"n":0,"b":""},"c":[7]}"#,
        r#"{"n":2,"a":{"n":0,"b":""},"c":null}"#,
        r#"{"n":3,"a":{"n":0,"b":""},"c":[7,8,9]}"#,
    ] {
        assert!(
            encode(wrong).unwrap_err().to_string().contains("field c"),
            "{wrong}"
        );
    }
}

#[test]
fn there_are_other_spellings() {
    for (other, usual) in [
        (
            " name : UTF : desc : group ,\r\n n : Int:asc ",
            "name:utf:desc:group,n:int",
        ),
        ("utf:group:desc,int", "_1:utf:desc:group,_2:int"),
        ("list<{a:boolean}>", "list((a:bool))"),
        ("list(int,text)", "list(text)"),
        ("union(byte,a:int,b:text)", "union(byte,0=a:int,1=b:text)"),
        ("LongWritable,org.apache.hadoop.io.Text", "_1:long,_2:text"),
    ] {
        assert_eq!(schema(other).to_string(), usual);
    }
}

#[test]
fn a_wrong_layout_says_what_is_wrong() {
    let deep = "list(".repeat(100_000);
    for (layout, message) in [
        ("", "expected a type at the end"),
        ("a:integer", "`integer` is not a type; types are int"),
        ("a:string", "utf for writeUTF"),
        ("a:int b:int", "expected a comma at character 7"),
        ("a:int,", "expected a type"),
        ("a:int:descending", "expected `desc` or `group`"),
        ("a:int:desc:group:desc", "once each"),
        ("enum(bytes(1),A,BC)", "BC cannot be written as bytes(1)"),
        ("enum(utf,`😀`)", "cannot be written as utf"),
        ("a:(b:int,c:optional(raw)),d:int", "field a takes the rest"),
        ("list(bytes(rest))", "an item of list(rest) takes the rest"),
        ("a:int,a:long", "field a is given twice"),
        ("a:int,b:int:group", "grouping fields must come first"),
        ("list(int", "expected `)`"),
        ("map(text)", "the map's values"),
        ("bytes(-1)", "expected an integer type, a number or `rest`"),
        (
            "negnull(utf)",
            "does not start with a count that can be negative",
        ),
        ("union(byte,1=a:int,b:int)", "tag 1 is given twice"),
        ("union(byte,200=a:int)", "out of range for byte"),
        ("enum(float,A)", "not as float"),
        ("mapwritable(int)", "class(NAME,TYPE)"),
        ("a:if(b=1,int),b:int", "no earlier field named b"),
        ("a:text,b:counted(a,bytes)", "not an integer, bool or enum"),
        (
            "a:int,b:counted(a,int)",
            "only a list, a map, text or bytes",
        ),
        ("a:int,b:if(a=3..2,int)", "a range such as 2..7"),
        ("a:int:group,b:if(a=1,int)", ":group does not go with"),
        (&deep, "MAX_DEPTH"),
    ] {
        let error = layout.parse::<Schema>().expect_err(layout).to_string();
        assert!(error.contains(message), "{layout}: {error}");
    }
}

#[test]
fn bytes_that_do_not_fit_name_their_field() {
    for (layout, wire, message) in [
        (
            "a:int,b:long",
            "00000001 00",
            "field b: needs 8 bytes, but the record has 1 left",
        ),
        (
            "a:byte,b:byte",
            "01 02 03 04",
            "2 bytes left over after field b",
        ),
        (
            "short",
            "00000001",
            "2 bytes left over after a value of type short",
        ),
        (
            "a:list(byte,(b:bool))",
            "02 01 07",
            "field a: item 2: field b: byte 07 is not a boolean",
        ),
        (
            "a:byte,b:if(a=1,byte)",
            "01 02 03",
            "1 byte left over after field b",
        ),
        (
            "timestamp",
            "7fffffffffffffff 3b9ac9ff",
            "the instant is too far off for a timestamp",
        ),
        ("a:bytes", "ffffffff", "field a: negative length -1"),
        (
            "a:utf",
            "0001 ff",
            "field a: a string is not in the modified UTF-8 of writeUTF",
        ),
        ("a:version(1)", "02", "field a: version 2 where 1 is due"),
        (
            "a:enum(byte,X)",
            "01",
            "field a: the enum has no constant 1",
        ),
        (
            "a:union(byte,x:null)",
            "01",
            "field a: no alternative has the tag 1",
        ),
        (
            "a:uvarint",
            "ffffffff1f",
            "field a: a varint has more than 32 bits",
        ),
    ] {
        assert_eq!(
            schema(layout).check(&hex(wire)).unwrap_err().to_string(),
            message
        );
    }
}

#[test]
fn varints_follow_protobuf() {
    for (layout, number, wire) in [
        ("uvarint", "300", "ac02"),
        ("uvarint", "-1", "ffffffff0f"),
        ("uvarlong", "-1", "ffffffffffffffffff01"),
        ("svarint", "-1", "01"),
        ("svarint", "2147483647", "feffffff0f"),
        ("svarlong", "-9223372036854775808", "ffffffffffffffffff01"),
    ] {
        assert_eq!(text(|out| schema(layout).print(&hex(wire), out)), number);
        assert_eq!(
            output(|out| schema(layout).parse_text(number, out)),
            hex(wire)
        );
    }
}

#[test]
fn a_count_that_no_bytes_back_is_refused() {
    let huge = hex("7fffffff");
    for layout in [
        "list(null)",
        "list(rest,())",
        "map(null,null)",
        "list(list(60000,null))",
    ] {
        assert_eq!(
            schema(layout).decode(&huge).unwrap_err().kind(),
            ErrorKind::Limit,
            "{layout}"
        );
    }
    for layout in [
        "list(long)",
        "array2d(int)",
        "bytes",
        "enumset",
        "gzip(text)",
    ] {
        assert_eq!(
            schema(layout).decode(&huge).unwrap_err().kind(),
            ErrorKind::Mismatch,
            "{layout}"
        );
    }
    assert_eq!(
        Vec::<()>::from_bytes(&huge).unwrap_err().kind(),
        ErrorKind::Limit
    );
    assert_eq!(
        Vec::<i64>::from_bytes(&huge).unwrap_err().kind(),
        ErrorKind::Mismatch
    );
}

#[test]
fn maps_nest_only_so_deep() {
    // Each level is a map of one entry, from null to the next map.
    let nested = |depth: usize| hex(&("00 00000001 89 87".repeat(depth) + "00 00000000"));
    let (schema, deepest) = (schema("mapwritable"), nested(MAX_DEPTH));
    assert_eq!(
        output(|out| schema.read_json(&crate::json(&schema, &deepest), out)),
        deepest
    );
    assert!(text(|out| schema.print(&deepest, out)).starts_with("{(null)={(null)="));
    assert_eq!(
        schema.check(&nested(100_000)).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn typed_values_are_parsed() {
    for (layout, typed, wire) in [
        ("int", " 2003 ", "000007d3"),
        ("text", " a,b", "04 20612c62"),
        ("a:utf,b:byte", "x,1", "000178 01"),
        (
            "a:utf,b:(c:byte,d:bool)",
            "x,y\t1\tTRUE",
            "0003782c79 01 01",
        ),
        ("a:utf,b:byte", r#"{"b":1,"a":"x"}"#, "000178 01"),
        (
            "a:nullable(byte),b:nullable(text),c:negnull(text)",
            r",,\N",
            "01 0000 ff",
        ),
        ("list(byte,byte)", "[1, 2]", "02 01 02"),
    ] {
        assert_eq!(
            output(|out| schema(layout).parse_text(typed, out)),
            hex(wire),
            "{typed}"
        );
    }
    for (layout, typed, message) in [
        ("int", "year", r#""year" is not a value of type int"#),
        ("byte", "128", "128 is out of range for byte"),
        ("a:utf,b:int", "x", "2 fields are due, but the text has 1"),
    ] {
        assert_eq!(
            schema(layout)
                .parse_text(typed, &mut Vec::new())
                .unwrap_err()
                .to_string(),
            message
        );
    }
}

#[test]
fn a_group_starts_with_its_other_fields_at_their_lowest() {
    for (other, typed, lowest) in [
        ("int", "5", "-2147483648"),
        ("vlong:desc", "5", "9223372036854775807"),
        ("utf", "x", ""),
        ("double", "5", "-Infinity"),
        ("float:desc", "5", "NaN"),
        ("bytes(2):desc", "ab", "ff ff"),
        ("optional(int)", "5", "null"),
        ("enum(text,B,A):desc", "B", "A"),
        ("list(2,optional(byte)):desc", "[1,2]", "[127, 127]"),
        (
            "union(byte,a:bool,b:list(bool)):desc",
            r#"{"a":true}"#,
            "[true]",
        ),
        (
            "(n:ubyte,a:if(n=0,byte),b:counted(n,text))",
            r#"{"n":1,"b":"x"}"#,
            "0\t-128\t",
        ),
        ("(x:bool,y:ubyte:desc)", "true\t5", "false\t255"),
        (
            "timestamp:desc",
            "2020-01-01",
            "292278994-08-17 07:12:55.807999999",
        ),
    ] {
        let schema = schema(&format!("name:text:group,other:{other}"));
        let key = output(|out| schema.parse_text(&format!("ann\t{typed}"), out));
        let start = output(|out| schema.write_group_start(&key, out));
        assert_eq!(
            text(|out| schema.print(&start, out)),
            format!("ann\t{lowest}")
        );
    }
}

#[test]
fn a_group_start_that_no_bytes_back_is_refused() {
    for other in [
        "optional(bytes(2000000000))",
        "optional(list(60000,list(60000,long)))",
        "(n:int,a:counted(n,bytes))",
    ] {
        let schema = schema(&format!("name:null:group,other:{other}:desc"));
        let key = schema.split_front(&mut &[0; 4][..]).unwrap();
        let error = schema.write_group_start(key, &mut Vec::new()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{other}: {error}");
    }
}

#[test]
fn some_types_have_no_order() {
    for layout in [
        "raw",
        "mapwritable",
        "array(int)",
        "a:int,b:list(map(int,int))",
    ] {
        let error = schema(layout).check_orderable().unwrap_err().to_string();
        assert!(error.contains("cannot be ordered"), "{error}");
    }
}
