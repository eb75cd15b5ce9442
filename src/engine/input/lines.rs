//! Finds the lines of a stream: they end at LF, CR or CRLF, and the last needs no end.

use std::io::Read;

use wide::u8x32;

use crate::Result;
use crate::error::error;

/// The longest line of text. It holds 500 MiB in base64, and is reached within 1 GB of memory.
const MAX_LINE_BYTES: usize = 700 << 20;

const FIRST_BUFFER: usize = 8 << 10;
const FULL_BUFFER: usize = 128 << 10;
const BLOCK: usize = 64;
const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

/// Where in a file a stream starts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    /// A line starts at this offset.
    AtLine(u64),
    /// The first line that starts after this offset is wanted.
    After(u64),
}

/// Calls `each` with every line that starts at or before `end`, until it returns `false`. It gets
/// the buffer from the line on, so that it may load whole words, the line's length and its offset.
#[inline(always)]
pub(super) fn scan(
    stream: &mut dyn Read,
    start: Start,
    end: u64,
    mut each: impl FnMut(&[u8], usize, u64) -> Result<bool>,
) -> Result<()> {
    let mut window = Window::new(stream, start);
    let mut is_wanted = matches!(start, Start::AtLine(_));
    // Where the current line starts, and how far it has been searched.
    let (mut line, mut searched) = (0, 0);
    loop {
        let kept_from = if is_wanted { line } else { searched };
        if window.offset + kept_from as u64 > end || !window.refill(kept_from)? {
            return Ok(());
        }
        (line, searched) = (0, searched - kept_from);
        let (bytes, limit) = (&window.bytes[..], window.searchable());
        while searched < limit {
            let block = bytes[searched..]
                .first_chunk()
                .expect("the buffer is padded");
            let mut ends = line_ends(block) & u64::MAX >> (BLOCK - (limit - searched).min(BLOCK));
            while ends != 0 {
                let at = searched + ends.trailing_zeros() as usize;
                ends &= ends - 1;
                if at < line {
                    continue; // the LF of a CRLF
                }
                let offset = window.offset + line as u64;
                if is_wanted && (offset > end || !each(&bytes[line..], at - line, offset)?) {
                    return Ok(());
                }
                is_wanted = true;
                line = at + 1 + usize::from(bytes[at..at + 2] == *b"\r\n");
            }
            searched += BLOCK;
        }
        searched = limit.max(line);
    }
}

/// A bit for each CR or LF.
#[inline(always)]
fn line_ends(block: &[u8; BLOCK]) -> u64 {
    let (halves, _) = block.as_chunks();
    halves.iter().rev().fold(0, |bits, half| {
        let is = |byte| u8x32::from_array(*half).simd_eq(u8x32::splat(byte));
        bits << 32 | u64::from((is(b'\n') | is(b'\r')).to_bitmask())
    })
}

/// The part of the stream that is in memory, with a block of padding after it.
struct Window<'a> {
    stream: &'a mut dyn Read,
    bytes: Vec<u8>,
    filled: usize,
    /// The file offset of the first byte.
    offset: u64,
    ended: bool,
}

impl<'a> Window<'a> {
    fn new(
        stream: &'a mut dyn Read,
        (Start::AtLine(offset) | Start::After(offset)): Start,
    ) -> Self {
        Self {
            stream,
            bytes: vec![0; FIRST_BUFFER + BLOCK],
            filled: 0,
            offset,
            ended: false,
        }
    }

    /// A last CR waits for the next read, which may bring its LF.
    fn searchable(&self) -> usize {
        self.filled - usize::from(!self.ended && self.bytes[..self.filled].ends_with(b"\r"))
    }

    /// Drops the bytes before `from` and reads more; `false` if there are none left.
    fn refill(&mut self, from: usize) -> Result<bool> {
        if self.ended {
            return Ok(false);
        }
        let capacity = self.bytes.len() - BLOCK;
        let was_full = self.filled == capacity;
        if from > 0 {
            self.bytes.copy_within(from..self.filled, 0);
        }
        self.filled -= from;
        self.offset += from as u64;
        if self.filled > MAX_LINE_BYTES {
            return Err(error!(Limit, "a line is over the limit of 700 MiB")
                .at_byte(self.offset)
                .with_hint("check that the file is text"));
        }
        if was_full && (capacity < FULL_BUFFER || self.filled > capacity / 2) {
            let grown = (2 * capacity).clamp(FULL_BUFFER, MAX_LINE_BYTES + FULL_BUFFER) + BLOCK;
            self.bytes.reserve_exact(grown - self.bytes.len());
            self.bytes.resize(grown, 0);
        }
        let capacity = self.bytes.len() - BLOCK;
        let read = self.stream.read(&mut self.bytes[self.filled..capacity])?;
        self.filled += read;
        self.ended = read == 0;
        let only_bom = self.offset == 0 && self.bytes[..self.filled] == *UTF8_BOM;
        if self.ended && self.filled > 0 && !only_bom {
            // Ends the last line, or completes a waiting CR.
            self.bytes[self.filled] = b'\n';
            self.filled += 1;
        }
        Ok(true)
    }
}

/// The first line of a file without its byte order mark.
pub(super) fn without_bom(tail: &[u8], len: usize) -> (&[u8], usize) {
    match tail[..len].starts_with(UTF8_BOM) {
        true => (&tail[UTF8_BOM.len()..], len - UTF8_BOM.len()),
        false => (tail, len),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives one byte a read, so that every line end falls on the edge of a read.
    struct Trickle<'a>(&'a [u8]);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }

    fn lines(stream: &mut dyn Read, start: Start, end: u64) -> Vec<(u64, String)> {
        let mut lines = Vec::new();
        scan(stream, start, end, |tail, len, offset| {
            lines.push((offset, String::from_utf8(tail[..len].into()).unwrap()));
            Ok(true)
        })
        .unwrap();
        lines
    }

    #[test]
    fn two_splits_share_the_lines_at_every_boundary() {
        let long = "x".repeat(130);
        for last in ["", "\n", "\r", "\r\n"] {
            let text = format!("a\r\nbb\n\n\rc\r\r\n{long}\nend{last}");
            let expected = [
                (0, "a"),
                (3, "bb"),
                (6, ""),
                (7, ""),
                (8, "c"),
                (10, ""),
                (12, &long),
                (143, "end"),
            ];
            let expected = expected.map(|(offset, line)| (offset, line.to_owned()));
            for cut in 0..text.len() {
                let (bytes, at) = (text.as_bytes(), cut as u64);
                let mut found = lines(&mut Trickle(bytes), Start::AtLine(0), at);
                assert!(found.iter().all(|(offset, _)| *offset <= at));
                let second = lines(&mut &bytes[cut..], Start::After(at), u64::MAX);
                assert_eq!(
                    lines(&mut Trickle(&bytes[cut..]), Start::After(at), u64::MAX),
                    second
                );
                found.extend(second);
                assert_eq!(found, expected, "cut at {cut} with {last:?}");
            }
        }
    }
}
