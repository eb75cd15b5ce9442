//! Moving a Java job to Rust: its Writables' layouts from its jar, and proof that a port agrees.
//!
//! [`ClassPath`] reads class files, `interpret` follows a `readFields` to a trace of reads, `layout`
//! makes a [`Schema`] of that, and `rust` a struct.

mod class_path;
mod classfile;
pub mod diff;
mod graph;
mod int_set;
mod interpret;
mod jar;
mod layout;
mod rust;
mod trace;

pub use class_path::ClassPath;

use crate::Result;
use crate::error::error;
use crate::writable::Schema;

impl ClassPath {
    /// The layout of a Writable, from the bytecode of its `readFields`.
    ///
    /// Nothing is guessed. Where the code is beyond hseq, the error is
    /// [`Unsupported`](crate::ErrorKind::Unsupported), and names the method, the construct and the
    /// fields found so far. A class that is not there is a [`Mismatch`](crate::ErrorKind::Mismatch).
    pub fn schema(&self, class: &str) -> Result<Schema> {
        self.interpret(class)
            .map(|(_, schema)| layout::without_classes(schema))
    }

    /// Rust structs that read and write the same bytes as a Writable, ready to compile.
    pub fn rust_source(&self, class: &str) -> Result<String> {
        self.interpret(class)
            .map(|(class, schema)| rust::source(&class, &schema))
    }

    /// The class's exact name, and its layout with a `Schema::Class` round each class in it.
    fn interpret(&self, class: &str) -> Result<(String, Schema)> {
        if let Some(schema) = Schema::for_class(class) {
            return Ok((class.into(), schema));
        }
        // People write a nested class `Outer.Inner`, where its file says `Outer$Inner`.
        let mut name = class.to_owned();
        while self.load(&name)?.is_none() {
            let Some(dot) = name.rfind('.') else {
                return Err(
                    error!(Mismatch, "class {class} is in none of the given jars").with_hint(
                        "give its full name, with the package, and the jar that holds it",
                    ),
                );
            };
            name.replace_range(dot..=dot, "$");
        }
        interpret::schema(self, &name).map(|schema| (name, schema))
    }
}
