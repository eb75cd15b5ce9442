//! Hadoop's framing for codecs that have none: a block is its plain size, then chunks, each its
//! compressed size and its bytes.

use std::io::BufRead;
use std::marker::PhantomData;

use super::coder::{check_present, read_length, too_large, with_bytes};
use super::{Buffer, Compressor, Decompressor};
use crate::Result;
use crate::error::error;

/// Hadoop's default buffer, which bounds the chunks of nearly every file.
const JAVA_BUFFER_BYTES: usize = 256 << 10;

/// The first bytes of formats that share a name and an extension with these codecs.
const LOOKALIKES: [(usize, &str); 3] = [
    (0xff06_0000, "Snappy's own framing format"),
    (0x0422_4d18, "the frame format of the lz4 program"),
    (0x894c_5a4f, "the format of the lzop program"),
];

/// A codec that works on one chunk at a time.
pub(super) trait Chunks: Default + Send {
    /// The most plain bytes in a chunk, which must fit the buffer of Java's reader even if they grow.
    const PLAIN_BYTES: usize;

    /// Appends a chunk of at most `PLAIN_BYTES`, compressed.
    fn compress(&mut self, plain: &[u8], out: &mut Buffer) -> Result<()>;

    /// The plain size, or `None` if `out` is too small for it.
    fn decompress(chunk: &[u8], out: &mut [u8]) -> Result<Option<usize>>;
}

/// Fills `span` by repeating its first `filled` bytes, of which there is at least one. This is a copy
/// from that far back, which may overlap its own output.
#[inline]
pub(super) fn repeat(span: &mut [u8], mut filled: usize) {
    while filled < span.len() {
        let count = filled.min(span.len() - filled);
        span.copy_within(..count, filled);
        filled += count;
    }
}

/// Appends a chunk that claims at most `most` plain bytes, and returns their number. Room is taken
/// only as the chunk proves to need it.
pub(super) fn decompress_chunk<C: Chunks>(
    chunk: &[u8],
    most: usize,
    out: &mut Buffer,
    limit: usize,
) -> Result<usize> {
    // None of these codecs expands further.
    let most = most.min(chunk.len().saturating_mul(256));
    let allowed = limit.saturating_sub(out.len());
    let mut room = JAVA_BUFFER_BYTES.min(most);
    loop {
        let spare = out.spare(room)?;
        room = spare.len().min(most);
        if let Some(size) = C::decompress(chunk, &mut spare[..room])? {
            out.advance(size);
            return Ok(size);
        } else if room == most {
            return Err(error!(Damaged, "a compressed chunk overruns its block"));
        } else if room >= allowed {
            return Err(too_large(limit));
        }
        room = room.saturating_mul(2).min(most).min(allowed);
    }
}

#[derive(Default)]
pub(super) struct BlockCompressor<C>(C);

impl<C: Chunks> BlockCompressor<C> {
    fn block(&mut self, input: &[u8], out: &mut Buffer) -> Result<()> {
        out.push(&(input.len() as u32).to_be_bytes())?;
        for plain in input.chunks(C::PLAIN_BYTES) {
            let at = out.len();
            out.push(&[0; 4])?;
            self.0.compress(plain, out)?;
            out.set_length(at, out.len() - at - 4);
        }
        Ok(())
    }
}

impl<C: Chunks> Compressor for BlockCompressor<C> {
    fn compress(&mut self, input: &[u8], out: &mut Buffer) -> Result<()> {
        self.block(input, out)?;
        if input.len() > C::PLAIN_BYTES {
            // Hadoop ends a stream with an empty block if its last one had several chunks.
            self.block(&[], out)?;
        }
        Ok(())
    }

    fn compress_value(&mut self, mut input: &[u8], prefix: usize, out: &mut Buffer) -> Result<()> {
        if input.len() > C::PLAIN_BYTES && prefix > 0 {
            self.block(&input[..prefix], out)?;
            input = &input[prefix..];
        }
        self.compress(input, out)
    }

    /// No empty block inside a file: Hadoop would stop reading there.
    fn compress_part(&mut self, input: &[u8], out: &mut Buffer) -> Result<()> {
        let mut blocks = input.chunks(C::PLAIN_BYTES);
        blocks.try_for_each(|plain| self.block(plain, out))
    }
}

#[derive(Default)]
pub(super) struct BlockDecompressor<C> {
    /// The plain bytes still to come in this block.
    left: usize,
    scratch: Buffer,
    codec: PhantomData<C>,
}

impl<C: Chunks> Decompressor for BlockDecompressor<C> {
    fn start(&mut self, input: &[u8]) -> Result<()> {
        self.left = 0;
        check_present(input)
    }

    fn step(&mut self, input: &mut dyn BufRead, out: &mut Buffer, limit: usize) -> Result<bool> {
        while self.left == 0 {
            if input.fill_buf()?.is_empty() {
                return Ok(false);
            }
            self.left = read_length(input)?;
            if let Some((_, name)) = LOOKALIKES.iter().find(|(magic, _)| *magic == self.left) {
                return Err(error!(
                    Damaged,
                    "the data is in {name}, not in Hadoop's blocks"
                ));
            }
        }
        let (left, stored) = (self.left, read_length(input)?);
        if left > i32::MAX as usize || stored == 0 || stored / 2 > left + 32 {
            return Err(error!(
                Damaged,
                "a compressed chunk of {stored} bytes cannot belong to a block of {left}"
            ));
        } else if stored > limit {
            return Err(too_large(limit));
        }
        self.left -= with_bytes(input, stored, &mut self.scratch, |chunk| {
            decompress_chunk::<C>(chunk, left, out, limit)
        })?;
        Ok(true)
    }
}
