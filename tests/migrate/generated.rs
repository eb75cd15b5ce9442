// Written by rust.rs.

pub mod pairkey {
use hseq::writable::{JavaStr, Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.PairKey")]
pub struct PairKey<'a> {
    pub name: JavaStr<'a>,
    pub score: i32,
}
}

pub mod primitives {
use hseq::writable::{JavaStr, Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Primitives")]
pub struct Primitives<'a> {
    pub flag: bool,
    pub tiny: i8,
    pub small: i16,
    pub letter: u16,
    pub count: i32,
    pub total: i64,
    pub ratio: f32,
    pub mean: f64,
    pub label: JavaStr<'a>,
}
}

pub mod unsigned {
use hseq::writable::{Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Unsigned")]
pub struct Unsigned {
    pub red: u8,
    pub green: u8,
    pub port: u16,
    pub mask: u16,
}
}

pub mod utilities {
use hseq::writable::{Key, Text, VInt, VLong, Value, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Utilities")]
pub struct Utilities<'a> {
    pub id: VInt,
    pub offset: VLong,
    pub title: Text<'a>,
    #[writable(layout = "negnull(string(int))")]
    pub note: Value,
    #[writable(layout = "negnull(list(negnull(string(int))))")]
    pub tags: Value,
    #[writable(layout = "colour:enum(text,RED,GREEN,BLUE),warmth:if(colour=0,int)")]
    pub fields: Value,
}
}

pub mod composed {
use hseq::writable::{Bytes, Key, Text, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Composed")]
pub struct Composed<'a> {
    pub count: i32,
    pub word: Text<'a>,
    pub weight: f64,
    pub payload: Bytes<'a>,
}
}

pub mod point {
use hseq::writable::{Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Point")]
pub struct Point {
    pub x: i32,
    pub y: i32,
}
}

pub mod segment {
use hseq::writable::{JavaStr, Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Segment")]
pub struct Segment<'a> {
    pub from: Point,
    pub to: Point,
    pub owner: PairKey<'a>,
}
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.PairKey")]
pub struct PairKey<'a> {
    pub name: JavaStr<'a>,
    pub score: i32,
}
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Point")]
pub struct Point {
    pub x: i32,
    pub y: i32,
}
}

pub mod person {
use hseq::writable::{JavaStr, Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Person")]
pub struct Person<'a> {
    pub id: i64,
    pub name: JavaStr<'a>,
}
}

pub mod employee {
use hseq::writable::{JavaStr, Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Employee")]
pub struct Employee<'a> {
    pub id: i64,
    pub name: JavaStr<'a>,
    pub salary: f64,
}
}

pub mod bean {
use hseq::writable::{JavaStr, Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Bean")]
pub struct Bean<'a> {
    pub up_flow: i64,
    pub down_flow: i32,
    pub phone: JavaStr<'a>,
}
}

pub mod scratch {
use hseq::writable::{Key, Text, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Scratch")]
pub struct Scratch<'a> {
    pub first: Text<'a>,
    pub last: Text<'a>,
}
}

pub mod tick {
use hseq::writable::{Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Tick")]
pub struct Tick {
    pub millis: i64,
}
}

pub mod awkward {
use hseq::writable::{Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Awkward")]
pub struct Awkward {
    pub type_: i32,
    pub self_: i32,
    pub gr_e: i32,
    pub a_b: i32,
    pub http_url: i32,
    pub http_url2: i32,
}
}

pub mod histogram {
use hseq::writable::{Counted, Key, VInt, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Histogram")]
pub struct Histogram {
    pub buckets: Vec<i64>,
    pub weights: Counted<VInt, f64>,
}
}

pub mod counting {
use hseq::writable::{Counted, JavaStr, Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Counting")]
pub struct Counting<'a> {
    pub down: Counted<i16, JavaStr<'a>>,
    pub from_one: Counted<u8, i32>,
    pub wide: Counted<i64, i64>,
    pub backwards: Vec<i16>,
}
}

pub mod route {
use hseq::writable::{JavaStr, Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Route")]
pub struct Route<'a> {
    pub stops: Vec<Point>,
    pub riders: Vec<PairKey<'a>>,
}
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.PairKey")]
pub struct PairKey<'a> {
    pub name: JavaStr<'a>,
    pub score: i32,
}
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Point")]
pub struct Point {
    pub x: i32,
    pub y: i32,
}
}

pub mod index {
use hseq::writable::{Counted, JavaStr, Text, VInt, VLong, Writable};
#[derive(Debug, Clone, PartialEq, Writable)]
#[writable(class = "com.example.Index")]
pub struct Index<'a> {
    pub counts: Vec<(JavaStr<'a>, i32)>,
    pub postings: Counted<VInt, (Text<'a>, Counted<VInt, VLong>)>,
}
}

pub mod jagged {
use hseq::writable::{Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Jagged")]
pub struct Jagged {
    pub rows: Vec<Vec<i32>>,
}
}

pub mod matrix {
use hseq::writable::{Key, Value, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Matrix")]
pub struct Matrix {
    #[writable(layout = "height:int,width:int,cells:counted(height,list(counted(width,list(float))))")]
    pub fields: Value,
}
}

pub mod blob {
use hseq::writable::{Key, Value, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Blob")]
pub struct Blob {
    pub digest: [u8; 4],
    #[writable(layout = "bytes(vint)")]
    pub body: Value,
    #[writable(layout = "negnull(bytes)")]
    pub thumbnail: Value,
    #[writable(layout = "list(3,double)")]
    pub position: Value,
}
}

pub mod readings {
use hseq::writable::{Key, Value, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Readings")]
pub struct Readings {
    #[writable(layout = "negnull(list(optional(double)))")]
    pub samples: Value,
}
}

pub mod order {
use hseq::writable::{Key, Nullable, Text, Value, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Order")]
pub struct Order<'a> {
    pub id: Nullable<i32>,
    pub customer: Nullable<Text<'a>>,
    #[writable(layout = "nullable(timestamp)")]
    pub placed: Value,
}
}

pub mod profile {
use hseq::writable::{JavaStr, Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Profile")]
pub struct Profile<'a> {
    pub email: Option<JavaStr<'a>>,
    pub born: Option<i64>,
    pub home: Option<Point>,
}
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Point")]
pub struct Point {
    pub x: i32,
    pub y: i32,
}
}

pub mod checked {
use hseq::writable::{Key, Text, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Checked")]
pub struct Checked<'a> {
    pub version: i8,
    pub url: Text<'a>,
}
}

pub mod evolved {
use hseq::writable::{Key, Value, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Evolved")]
pub struct Evolved {
    #[writable(layout = "version:byte,oldScore:if(version=1,float),score:if(version=2..3,double),name:utf,modified:if(version=3,long)")]
    pub fields: Value,
}
}

pub mod flagged {
use hseq::writable::{Key, Value, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Flagged")]
pub struct Flagged {
    #[writable(layout = "number:byte,number2:int,title:if(number&1=1,utf),year:if(number&4=4,int),views:if(number2&65536=65536,long)")]
    pub fields: Value,
}
}

pub mod paint {
use hseq::writable::{Key, Value, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Paint")]
pub struct Paint {
    #[writable(layout = "colour:enum(int,RED,GREEN,BLUE),warmth:if(colour=0,int),shade:if(colour=2,utf)")]
    pub fields: Value,
}
}

pub mod tagged {
use hseq::writable::{Key, Value, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Tagged")]
pub struct Tagged {
    #[writable(layout = "union(byte,1=Point:(x:int,y:int),2=PairKey:(name:utf,score:int))")]
    pub row: Value,
}
}

pub mod words {
use hseq::writable::{Text, Writable};
#[derive(Debug, Clone, PartialEq, Writable)]
#[writable(class = "com.example.Words")]
pub struct Words<'a> {
    pub value: Vec<Text<'a>>,
}
}

pub mod polygon {
use hseq::writable::{Key, Writable};
#[derive(Debug, Clone, PartialEq, Writable)]
#[writable(class = "com.example.Polygon")]
pub struct Polygon {
    pub value: Vec<Point>,
}
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Point")]
pub struct Point {
    pub x: i32,
    pub y: i32,
}
}

pub mod either {
use hseq::writable::{Value, Writable};
#[derive(Debug, Clone, PartialEq, Writable)]
#[writable(class = "com.example.Either")]
pub struct Either {
    #[writable(layout = "generic(0=int,1=com.example.PairKey:(name:utf,score:int))")]
    pub value: Value,
}
}

pub mod document {
use hseq::writable::{Key, Text, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Document")]
pub struct Document<'a> {
    pub version: i8,
    pub body: Text<'a>,
}
}

pub mod url {
use hseq::writable::{Key, Text, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Url")]
pub struct Url<'a> {
    pub value: Text<'a>,
}
}

pub mod modern {
use hseq::writable::{JavaStr, Key, Value, Writable};
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Modern")]
pub struct Modern<'a> {
    pub spans: Vec<SpansItem>,
    pub label: Label<'a>,
    #[writable(layout = "colour:enum(byte,RED,GREEN,BLUE),depth:if(colour=2,long)")]
    pub fields: Value,
}
#[derive(Debug, Clone, PartialEq, Writable, Key)]
#[writable(class = "com.example.Modern$Label")]
pub struct Label<'a> {
    pub text: JavaStr<'a>,
}
#[derive(Debug, Clone, PartialEq, Writable, Key)]
pub struct SpansItem {
    pub start: i32,
    pub end: i32,
}
}

pub fn rewrite(class: &str, bytes: &[u8]) -> (&'static str, Vec<u8>) {
    match class {
        "com.example.PairKey" => super::rewrite::<pairkey::PairKey>(bytes),
        "com.example.Primitives" => super::rewrite::<primitives::Primitives>(bytes),
        "com.example.Unsigned" => super::rewrite::<unsigned::Unsigned>(bytes),
        "com.example.Utilities" => super::rewrite::<utilities::Utilities>(bytes),
        "com.example.Composed" => super::rewrite::<composed::Composed>(bytes),
        "com.example.Point" => super::rewrite::<point::Point>(bytes),
        "com.example.Segment" => super::rewrite::<segment::Segment>(bytes),
        "com.example.Person" => super::rewrite::<person::Person>(bytes),
        "com.example.Employee" => super::rewrite::<employee::Employee>(bytes),
        "com.example.Bean" => super::rewrite::<bean::Bean>(bytes),
        "com.example.Scratch" => super::rewrite::<scratch::Scratch>(bytes),
        "com.example.Tick" => super::rewrite::<tick::Tick>(bytes),
        "com.example.Awkward" => super::rewrite::<awkward::Awkward>(bytes),
        "com.example.Histogram" => super::rewrite::<histogram::Histogram>(bytes),
        "com.example.Counting" => super::rewrite::<counting::Counting>(bytes),
        "com.example.Route" => super::rewrite::<route::Route>(bytes),
        "com.example.Index" => super::rewrite::<index::Index>(bytes),
        "com.example.Jagged" => super::rewrite::<jagged::Jagged>(bytes),
        "com.example.Matrix" => super::rewrite::<matrix::Matrix>(bytes),
        "com.example.Blob" => super::rewrite::<blob::Blob>(bytes),
        "com.example.Readings" => super::rewrite::<readings::Readings>(bytes),
        "com.example.Order" => super::rewrite::<order::Order>(bytes),
        "com.example.Profile" => super::rewrite::<profile::Profile>(bytes),
        "com.example.Checked" => super::rewrite::<checked::Checked>(bytes),
        "com.example.Evolved" => super::rewrite::<evolved::Evolved>(bytes),
        "com.example.Flagged" => super::rewrite::<flagged::Flagged>(bytes),
        "com.example.Paint" => super::rewrite::<paint::Paint>(bytes),
        "com.example.Tagged" => super::rewrite::<tagged::Tagged>(bytes),
        "com.example.Words" => super::rewrite::<words::Words>(bytes),
        "com.example.Polygon" => super::rewrite::<polygon::Polygon>(bytes),
        "com.example.Either" => super::rewrite::<either::Either>(bytes),
        "com.example.Document" => super::rewrite::<document::Document>(bytes),
        "com.example.Url" => super::rewrite::<url::Url>(bytes),
        "com.example.Modern" => super::rewrite::<modern::Modern>(bytes),
        _ => panic!("no struct for {class}"),
    }
}
