//! Raw LZO1X.
//!
//! The fast libraries are under the GPL. lzokay's compressor searches as hard as `lzop -9`, and its
//! decoder copies a byte at a time, so it serves only to test the greedy coder that is here.

mod decode;

use self::decode::{Failure, decode};
use super::Buffer;
use super::blocks::Chunks;
use crate::Result;
use crate::error::error;

const MAX_DISTANCE: usize = 0xbfff;
const MAX_HASH_BITS: u32 = 14;
const END: [u8; 3] = [0x11, 0, 0];

#[derive(Default)]
pub(super) struct Lzo {
    /// Where each hash of four bytes was last seen.
    seen: Vec<u32>,
}

impl Chunks for Lzo {
    /// Fits a buffer of 64 KiB, the default of aircompressor and of older hadoop-lzo.
    const PLAIN_BYTES: usize = 61_373;

    fn compress(&mut self, plain: &[u8], out: &mut Buffer) -> Result<()> {
        let bits = (plain.len() | 16).ilog2().min(MAX_HASH_BITS);
        self.seen.clear();
        self.seen.resize(1 << bits, 0);
        let mut code = Code {
            out: out.spare(plain.len() + plain.len() / 16 + 67)?,
            len: 0,
        };
        let (mut literals, mut at) = (0, 1);
        while let Some(word) = plain.get(at..).and_then(<[u8]>::first_chunk::<4>) {
            let hash = u32::from_le_bytes(*word).wrapping_mul(0x9e37_79b1) >> (32 - bits);
            let earlier = std::mem::replace(&mut self.seen[hash as usize], at as u32) as usize;
            if at - earlier > MAX_DISTANCE || !plain[earlier..].starts_with(word) {
                // Strides lengthen over data that does not compress.
                at += 1 + ((at - literals) >> 5);
                continue;
            }
            let length = 4 + common_length(&plain[at + 4..], &plain[earlier + 4..]);
            code.literals(&plain[literals..at]);
            code.copy(at - earlier, length);
            at += length;
            literals = at;
        }
        code.literals(&plain[literals..]);
        code.push(&END);
        let written = code.len;
        out.advance(written);
        Ok(())
    }

    fn decompress(chunk: &[u8], out: &mut [u8]) -> Result<Option<usize>> {
        match decode(chunk, out) {
            Ok(size) => Ok(Some(size)),
            Err(Failure::NoRoom) => Ok(None),
            Err(Failure::Damaged) => Err(error!(Damaged, "LZO data is damaged")),
        }
    }
}

/// How many bytes `later` and the longer `earlier` start with alike, compared a word at a time.
#[inline]
fn common_length(later: &[u8], earlier: &[u8]) -> usize {
    let mut length = 0;
    for (a, b) in later.as_chunks().0.iter().zip(earlier.as_chunks().0) {
        match u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b) {
            0 => length += 8,
            differing => return length + differing.trailing_zeros() as usize / 8,
        }
    }
    let pairs = later[length..].iter().zip(&earlier[length..]);
    length + pairs.take_while(|(a, b)| a == b).count()
}

/// Writes LZO1X's instructions.
struct Code<'a> {
    out: &'a mut [u8],
    len: usize,
}

impl Code<'_> {
    #[inline]
    fn push(&mut self, bytes: &[u8]) {
        self.out[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    /// A count of at most `short` shares the opcode's byte; a longer one follows in steps of 255.
    #[inline]
    fn opcode(&mut self, opcode: u8, count: usize, short: usize) {
        if count <= short {
            return self.push(&[opcode | count as u8]);
        }
        self.push(&[opcode]);
        let rest = count - short - 1;
        (0..rest / 255).for_each(|_| self.push(&[0]));
        self.push(&[(rest % 255 + 1) as u8]);
    }

    #[inline]
    fn literals(&mut self, bytes: &[u8]) {
        match bytes.len() {
            0 => return,
            count @ ..=238 if self.len == 0 => self.push(&[17 + count as u8]),
            // Every copy leaves two bits for so few.
            count @ ..=3 => self.out[self.len - 2] |= count as u8,
            count => self.opcode(0, count - 3, 15),
        }
        self.push(bytes);
    }

    #[inline]
    fn copy(&mut self, distance: usize, length: usize) {
        if distance <= 0x800 && length <= 8 {
            let back = distance - 1;
            return self.push(&[
                ((length - 1) << 5 | (back & 7) << 2) as u8,
                (back >> 3) as u8,
            ]);
        }
        let back = if distance <= 0x4000 {
            self.opcode(0x20, length - 2, 31);
            distance - 1
        } else {
            let back = distance - 0x4000;
            self.opcode(0x10 | (back >> 11) as u8 & 8, length - 2, 7);
            back
        };
        self.push(&((back << 2) as u16).to_le_bytes());
    }
}
