//! Dividing files into splits, as Hadoop does, and splits into smaller pieces.

use super::Piece;
use crate::fs::InputFile;

/// A file's last split may be this much larger than the others.
const SLOP: f64 = 1.1;

/// The splits of `FileInputFormat`. An empty file has one too.
pub(crate) fn hadoop_splits(file: &InputFile, split_size: u64) -> Vec<Piece> {
    let (len, mut start) = (file.len().unwrap_or(0), 0);
    let mut ends = Vec::new();
    while (len - start) as f64 / split_size as f64 > SLOP {
        start += split_size;
        ends.push(start);
    }
    pieces(&Piece::whole(file), ends)
}

/// Equal pieces of at most `size` bytes.
pub(crate) fn subdivide(split: &Piece, size: u64) -> Vec<Piece> {
    let count = split.len().div_ceil(size);
    pieces(
        split,
        (1..count).map(|at| split.range.start + split.len() / count * at),
    )
}

fn pieces(whole: &Piece, inner_ends: impl IntoIterator<Item = u64>) -> Vec<Piece> {
    let mut start = whole.range.start;
    let piece = |end| Piece {
        range: std::mem::replace(&mut start, end)..end,
        ..whole.clone()
    };
    inner_ends
        .into_iter()
        .chain([whole.range.end])
        .map(piece)
        .collect()
}
