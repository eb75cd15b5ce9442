//! Writes class files and jars that no compiler would.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub const READER: &str = "(Ljava/io/DataInput;)V";
pub const ALOAD_0: u8 = 0x2a;
pub const ALOAD_1: u8 = 0x2b;
pub const POP: u8 = 0x57;
pub const RETURN: u8 = 0xb1;

pub struct Class {
    name: String,
    parent: String,
    pool: Vec<u8>,
    constants: u16,
    methods: Vec<Vec<u8>>,
}

impl Class {
    pub fn new(name: &str, parent: &str) -> Self {
        Self {
            name: name.into(),
            parent: parent.into(),
            pool: Vec::new(),
            constants: 0,
            methods: Vec::new(),
        }
    }

    fn constant(&mut self, parts: &[&[u8]]) -> [u8; 2] {
        self.pool.extend(parts.concat());
        self.constants += 1;
        self.constants.to_be_bytes()
    }

    fn text(&mut self, text: &str) -> [u8; 2] {
        self.constant(&[&[1], &(text.len() as u16).to_be_bytes(), text.as_bytes()])
    }

    fn class(&mut self, name: &str) -> [u8; 2] {
        let name = self.text(name);
        self.constant(&[&[7], &name])
    }

    /// An instruction that names a field or a method.
    pub fn member(&mut self, opcode: u8, class: &str, name: &str, descriptor: &str) -> Vec<u8> {
        let (class, name, descriptor) = (self.class(class), self.text(name), self.text(descriptor));
        let name_and_type = self.constant(&[&[12], &name, &descriptor]);
        [
            &[opcode][..],
            &self.constant(&[&[10], &class, &name_and_type]),
        ]
        .concat()
    }

    /// `in.method()`, for a method that returns an int or a boolean.
    pub fn read(&mut self, method: &str) -> Vec<u8> {
        [
            vec![ALOAD_1],
            self.member(0xb6, "java/io/DataInput", method, "()I"),
        ]
        .concat()
    }

    /// `this.method(in)`
    pub fn call(&mut self, method: &str) -> Vec<u8> {
        [
            vec![ALOAD_0, ALOAD_1],
            self.member(0xb6, &self.name.clone(), method, READER),
        ]
        .concat()
    }

    pub fn method(&mut self, name: &str, code: &[u8]) {
        let (name, descriptor, attribute) = (self.text(name), self.text(READER), self.text("Code"));
        let body = [
            &[0xff; 4][..],
            &(code.len() as u32).to_be_bytes(),
            code,
            &[0; 4],
        ]
        .concat();
        let length = (body.len() as u32).to_be_bytes();
        self.methods.push(
            [
                &[0, 1][..],
                &name,
                &descriptor,
                &[0, 1],
                &attribute,
                &length,
                &body,
            ]
            .concat(),
        );
    }

    /// Its path in a jar, and its bytes.
    pub fn finish(mut self) -> (String, Vec<u8>) {
        let (this, parent) = (
            self.class(&self.name.clone()),
            self.class(&self.parent.clone()),
        );
        let parts: [&[u8]; 10] = [
            b"\xca\xfe\xba\xbe\0\0\0\x34",
            &(self.constants + 1).to_be_bytes(),
            &self.pool,
            &[0, 0x21],
            &this,
            &parent,
            &[0; 4],
            &(self.methods.len() as u16).to_be_bytes(),
            &self.methods.concat(),
            &[0; 2],
        ];
        (format!("{}.class", self.name), parts.concat())
    }
}

pub fn zip(entries: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn unzip(path: &str) -> Vec<(String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap();
    let entries = (0..archive.len()).map(|index| {
        let (mut entry, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        std::io::copy(&mut entry, &mut bytes).unwrap();
        (entry.name().unwrap().to_string(), bytes)
    });
    entries
        .filter(|(name, _)| name.ends_with(".class"))
        .collect()
}

/// A scratch folder that holds these files.
pub fn folder(files: &[(String, Vec<u8>)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

/// The classes of a scratch folder, and of the jars in it.
pub fn open_folder(folder: &tempfile::TempDir) -> hseq::Result<hseq::migrate::ClassPath> {
    crate::open(&[folder.path().to_str().unwrap()])
}
