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
        check_first_chunk(codec, data);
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

/// The decoders that hseq has of its own give what another author's do, or both refuse.
fn check_first_chunk(codec: Codec, file: &[u8]) {
    let Some((&[0, a, b, c, ..], chunk)) = file.split_first_chunk::<8>() else {
        return;
    };
    let mut plain = vec![0; u32::from_be_bytes([0, a & 3, b, c]) as usize];
    let written = match codec {
        Codec::Snappy => snap::raw::Decoder::new().decompress(chunk, &mut plain).ok(),
        Codec::Lzo => lzokay::decompress::decompress(chunk, &mut plain).ok(),
        _ => return,
    };
    // Hadoop's framing has bounds of its own on a chunk's size.
    if !plain.is_empty() && chunk.len() / 2 <= plain.len() + 32 {
        let sizes = [plain.len(), chunk.len()].map(|size| (size as u32).to_be_bytes());
        let ours = decompress(codec, sizes.as_flattened().chain(chunk));
        assert!(
            ours.ok() == (written == Some(plain.len())).then_some(plain),
            "{codec}"
        );
    }
}
