//! The first byte picks a codec. The rest is decompressed, and also compressed and read back.
#![no_main]

use std::io::{self, Read, Write};

use hseq::codec::{Codec, CompressWriter};
use hseq_fuzz::{fixtures, seed};

libfuzzer_sys::fuzz_target!(init: seed("codecs", seeds()), |input: &[u8]| check(input));

/// A whole file is a stream, and may be of any length.
const MOST_BYTES: u64 = 4 << 20;

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    fixtures("codec").into_iter().filter_map(|path| {
        let codec = Codec::from_path(path.to_str()?)?;
        let index = Codec::ALL.iter().position(|other| *other == codec)?;
        Some([vec![index as u8], std::fs::read(path).ok()?].concat())
    })
}

fn decompress(codec: Codec, source: impl Read + Send) -> io::Result<Vec<u8>> {
    let mut plain = Vec::new();
    codec
        .reader(source)?
        .take(MOST_BYTES)
        .read_to_end(&mut plain)?;
    Ok(plain)
}

fn check(input: &[u8]) {
    let [choice, data @ ..] = input else { return };
    let codec = Codec::ALL[usize::from(*choice) % Codec::ALL.len()];
    if *choice < 0xc0 {
        if codec == Codec::Snappy {
            // From where a file's first chunk would start, so that the seeds serve.
            check_snappy_chunk(data.get(8..).unwrap_or_default());
        }
        // How the bytes arrive makes no difference.
        let (front, back) = data.split_at(data.len() / 2);
        let (whole, halves) = (
            decompress(codec, data),
            decompress(codec, front.chain(back)),
        );
        return assert!(whole.ok() == halves.ok(), "{codec}");
    }
    let mut writer = CompressWriter::new(codec, Vec::new(), 1);
    writer.write_all(data).unwrap();
    assert!(
        decompress(codec, &writer.finish().unwrap()[..]).unwrap() == data,
        "{codec}"
    );
}

/// hseq's decoder gives what snap's does, or both refuse.
fn check_snappy_chunk(chunk: &[u8]) {
    let Ok(size @ 1..=0x10_0000) = snap::raw::decompress_len(chunk) else {
        return;
    };
    let sizes = [size, chunk.len()].map(|size| (size as u32).to_be_bytes());
    let ours = decompress(Codec::Snappy, sizes.as_flattened().chain(chunk));
    // Hadoop's framing has a bound of its own on how far a chunk may grow.
    if chunk.len() / 2 <= size + 32 {
        assert!(ours.ok() == snap::raw::Decoder::new().decompress_vec(chunk).ok());
    }
}
