//! Telling what a file of text is, and opening a piece of it as UTF-8.

use std::io::{Cursor, Read};

use super::encoding::{self, Decoded, SNIFFED_BYTES};
use super::lines::{self, Start};
use super::{Piece, TextFormat};
use crate::Result;
use crate::codec::Codec;
use crate::error::error;
use crate::fs::InputFile;
use crate::seqfile::foreign_format;

/// Whether the file starts as no text does, in any encoding, and has no codec's extension.
pub fn is_binary(file: &InputFile) -> Result<bool> {
    let head = file.peek(SNIFFED_BYTES)?;
    // One NUL may be the padding of a field; the lengths in a binary file bring other control codes.
    let is_control = |byte: &u8| (2..=8).contains(byte) || (0x0e..0x1a).contains(byte);
    Ok(head.contains(&0)
        && (head.iter().any(is_control) || head.iter().all(|&byte| byte == 0))
        && codec_of(file).is_none()
        && encoding::utf16(&head).is_none())
}

/// Whether the file starts as a SequenceFile does, whatever its name.
pub fn is_sequence_file(file: &InputFile) -> Result<bool> {
    Ok(starts_sequence_file(&file.peek(4)?))
}

/// A line of text can start with `SEQ`, but hardly with a version byte after that.
pub(super) fn starts_sequence_file(head: &[u8]) -> bool {
    matches!(head, [b'S', b'E', b'Q', 0..=8, ..])
}

pub(super) fn codec_of(file: &InputFile) -> Option<Codec> {
    Codec::from_path(file.location().name())
}

/// The piece as UTF-8, and where that starts.
pub(super) fn open(
    piece: &Piece,
    peeked: Option<Vec<u8>>,
    format: &TextFormat,
    head: &[u8],
) -> Result<(Box<dyn Read + Send>, Start)> {
    let Piece { file, range, .. } = piece;
    let codec = codec_of(file);
    if codec.is_none() {
        if let Some(extension) = compressed_as(head) {
            let cause = "this is compressed data, but jobs choose a codec by extension";
            return Err(
                error!(Mismatch, "{cause}").with_hint(format!("add {extension} to its name"))
            );
        }
        if head.starts_with(b"PK\x03\x04") {
            return Err(
                error!(Mismatch, "this is a zip file or a workbook, not text")
                    .with_hint("unpack it, or save it as CSV"),
            );
        }
        if let Some(name) = foreign_format(head) {
            return Err(error!(Mismatch, "this is {name}, not text"));
        }
    }
    let mut start = if range.start == 0 {
        Start::AtLine(0)
    } else {
        Start::After(range.start)
    };
    if range.start > 0 && format.skip_lines > 0 {
        let (lines, offset) = count_lines(file, u64::MAX, format.skip_lines + 1)?;
        if lines <= format.skip_lines {
            return Ok((Box::new(std::io::empty()), start));
        } else if offset > range.start {
            start = Start::AtLine(offset);
        }
    }
    let (Start::AtLine(offset) | Start::After(offset)) = start;
    let mut stream = match peeked {
        Some(bytes) => Box::new(Cursor::new(bytes)),
        None => file.open(offset..range.end.max(offset))?,
    };
    let mut head = head.to_vec();
    if let Some(codec) = codec.filter(|_| !head.is_empty()) {
        stream = codec.reader(stream)?;
        head.clear();
        let mut start = stream.by_ref().take(SNIFFED_BYTES as u64);
        start.read_to_end(&mut head)?;
        stream = Box::new(Cursor::new(head.clone()).chain(stream));
    }
    let decoder = format.decoder()?;
    // Whoever says that it is UTF-8 is believed, unless a byte order mark says otherwise.
    if decoder.is_some() || format.encoding.is_none() || encoding::has_bom(&head) {
        encoding::check(&head, decoder)?;
    }
    if let Some(encoding) = decoder {
        stream = Box::new(Decoded::new(stream, encoding));
    }
    Ok((stream, start))
}

/// The extension of the codec whose magic number starts the file.
fn compressed_as(head: &[u8]) -> Option<&'static str> {
    let codec = match head {
        [0x1f, 0x8b, ..] => Codec::Gzip,
        [b'B', b'Z', b'h', _, rest @ ..] if rest.starts_with(b"1AY&SY") => Codec::Bzip2,
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Codec::Zstd,
        [0x89, b'L', b'Z', b'O', ..] => Codec::Lzop,
        _ => return None,
    };
    Some(codec.extension())
}

/// Counts the lines of a plain file that start up to `end`, or `most` of them, and gives the
/// offset of the last.
pub(super) fn count_lines(file: &InputFile, end: u64, most: u64) -> Result<(u64, u64)> {
    let (mut count, mut last) = (0, 0);
    lines::scan(
        &mut file.open(0..end.min(1 << 20))?,
        Start::AtLine(0),
        end,
        &Default::default(),
        &mut |lines| {
            for (&span, _) in lines.spans.iter().zip(count..most) {
                (count, last) = (count + 1, lines.offset_of(span));
            }
            Ok(count < most)
        },
    )?;
    Ok((count, last))
}
