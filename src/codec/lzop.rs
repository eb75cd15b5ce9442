//! The container of the `lzop` program: a header, LZO1X blocks with checksums, and a zero.
//!
//! Inside a SequenceFile, Java's codecs lose the header and the zero and leave bare blocks with no
//! checksums. Those are read too.

use std::io::BufRead;

use adler32furious::adler32;

use super::blocks::{Chunks, decompress_chunk};
use super::coder::{Envelope, read_array, read_length, too_large, with_bytes};
use super::lzo::Lzo;
use super::{Buffer, Compressor, Decompressor};
use crate::Result;
use crate::error::error;

const MAGIC: [u8; 9] = *b"\x89LZO\0\r\n\x1a\n";

/// From this version on, the header has three more fields.
const LONG_HEADER_VERSION: u16 = 0x0940;

const PLAIN_ADLER: u32 = 0x1;
const STORED_ADLER: u32 = 0x2;
const EXTRA_FIELD: u32 = 0x40;
const PLAIN_CRC: u32 = 0x100;
const STORED_CRC: u32 = 0x200;
const MULTIPART: u32 = 0x400;
const FILTER: u32 = 0x800;
const HEADER_CRC: u32 = 0x1000;

/// lzop's own bound on a block.
const MAX_BLOCK_BYTES: usize = 64 << 20;

/// Versions of lzop, its library and the oldest reader; method and level; flags; file mode; time;
/// an empty name.
const FIELDS: &[u8] = b"\x10\x10\x20\x60\x09\x40\x01\x05\0\0\0\x01\0\0\x81\xa4\0\0\0\0\0\0\0\0\0";

#[derive(Default)]
pub(super) struct LzopCompressor {
    lzo: Lzo,
    chunk: Buffer,
}

impl Compressor for LzopCompressor {
    fn compress(&mut self, input: &[u8], out: &mut Buffer) -> Result<()> {
        with_header(|parts| parts.iter().try_for_each(|part| out.push(part)))?;
        self.compress_part(input, out)?;
        out.push(&[0; 4])
    }

    fn compress_part(&mut self, input: &[u8], out: &mut Buffer) -> Result<()> {
        for plain in input.chunks(Lzo::PLAIN_BYTES) {
            self.chunk.clear();
            self.lzo.compress(plain, &mut self.chunk)?;
            let stored = std::cmp::min_by_key(plain, &self.chunk, |bytes| bytes.len());
            let check = adler32(plain);
            let fields = [plain.len() as u32, stored.len() as u32, check];
            out.push(fields.map(u32::to_be_bytes).as_flattened())?;
            out.push(stored)?;
        }
        Ok(())
    }

    fn envelope(&self) -> Option<Box<dyn Envelope>> {
        Some(Box::new(Container))
    }
}

fn with_header<T>(take: impl FnOnce([&[u8]; 3]) -> T) -> T {
    take([&MAGIC, FIELDS, &adler32(FIELDS).to_be_bytes()])
}

struct Container;

impl Envelope for Container {
    fn head(&self) -> Vec<u8> {
        with_header(|parts| parts.concat())
    }

    fn tail(&self) -> Vec<u8> {
        vec![0; 4]
    }
}

#[derive(Default)]
pub(super) struct LzopDecompressor {
    /// The flags of the header, once it is read.
    flags: Option<u32>,
    is_bare: bool,
    scratch: Buffer,
}

impl Decompressor for LzopDecompressor {
    fn start(&mut self, input: &[u8]) -> Result<()> {
        self.is_bare = !input.starts_with(&MAGIC[..1]);
        self.flags = self.is_bare.then_some(0);
        Ok(())
    }

    fn step(&mut self, input: &mut dyn BufRead, out: &mut Buffer, limit: usize) -> Result<bool> {
        if (self.is_bare || self.flags.is_none()) && input.fill_buf()?.is_empty() {
            return Ok(false);
        }
        let flags = match self.flags {
            Some(flags) => flags,
            None => *self.flags.insert(read_header(input, &mut self.scratch)?),
        };
        let plain = read_length(input)?;
        if plain == 0 {
            self.flags = None;
            return Ok(true);
        }
        let stored = read_length(input)?;
        if plain > MAX_BLOCK_BYTES || stored > plain {
            return Err(error!(
                Damaged,
                "an lzop block stores {plain} bytes in {stored}"
            ));
        } else if out.len() + plain > limit {
            return Err(too_large(limit));
        }
        let plain_sums = Checksums::read(input, flags & (PLAIN_ADLER | PLAIN_CRC))?;
        let stored_sums = match stored < plain {
            true => Checksums::read(input, flags & (STORED_ADLER | STORED_CRC))?,
            false => Checksums::default(),
        };
        let start = out.len();
        let outcome = with_bytes(input, stored, &mut self.scratch, |chunk| {
            stored_sums.check(chunk)?;
            if stored == plain {
                out.push(chunk)?;
            } else if decompress_chunk::<Lzo>(chunk, plain, out, limit)? < plain {
                return Err(error!(Damaged, "an lzop block is shorter than it says"));
            }
            plain_sums.check(&out[start..])
        });
        outcome.inspect_err(|_| out.truncate(start)).map(|()| true)
    }
}

#[derive(Default)]
struct Checksums {
    adler: Option<u32>,
    crc: Option<u32>,
}

impl Checksums {
    fn read(input: &mut dyn BufRead, flags: u32) -> Result<Self> {
        let mut read_if = |mask: u32| {
            let sum = (flags & mask != 0).then(|| read_array(input).map(u32::from_be_bytes));
            sum.transpose()
        };
        Ok(Self {
            adler: read_if(PLAIN_ADLER | STORED_ADLER)?,
            crc: read_if(PLAIN_CRC | STORED_CRC)?,
        })
    }

    fn check(&self, bytes: &[u8]) -> Result<()> {
        let holds = self.adler.is_none_or(|sum| sum == adler32(bytes))
            && self.crc.is_none_or(|sum| sum == crc32fast::hash(bytes));
        match holds {
            true => Ok(()),
            false => Err(error!(Damaged, "lzop data fails its checksum")),
        }
    }
}

/// Returns the flags. `fields` gathers the bytes that the header's checksum covers.
fn read_header(input: &mut dyn BufRead, fields: &mut Buffer) -> Result<u32> {
    if read_array(input)? != MAGIC {
        return Err(error!(Damaged, "the data is not lzop"));
    }
    fields.clear();
    let mut number = |bytes: u32| {
        (0..bytes).try_fold(0, |number: u32, _| -> Result<u32> {
            let byte = read_array::<1>(input)?;
            fields.push(&byte)?;
            Ok(number << 8 | u32::from(byte[0]))
        })
    };
    let long = u32::from(number(2)? >= u32::from(LONG_HEADER_VERSION));
    let _library_versions = number(2 + 2 * long)?;
    let method = number(1)?;
    let _level = number(long)?;
    let flags = number(4)?;
    if !(1..=3).contains(&method) || flags & (EXTRA_FIELD | MULTIPART | FILTER) != 0 {
        return Err(error!(
            Damaged,
            "unknown lzop method {method} or flags {flags:#x}"
        ));
    }
    let _mode_and_time = number(8 + 4 * long)?;
    let name_length = number(1)?;
    let _name = number(name_length)?;
    let kind = if flags & HEADER_CRC == 0 {
        PLAIN_ADLER
    } else {
        PLAIN_CRC
    };
    Checksums::read(input, kind)?.check(fields)?;
    Ok(flags)
}
