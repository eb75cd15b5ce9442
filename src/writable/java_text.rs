//! Numbers and bytes as Java's `toString` gives them.

use std::io::Write;
use std::num::FpCategory;

use super::byte_tests::is_ascii;

const EIGHT_DIGITS: u64 = 100_000_000;

/// Appends a number in decimal.
#[inline(always)]
pub(super) fn print_integer(value: i64, out: &mut Vec<u8>) {
    if value < 0 {
        out.push(b'-');
    }
    match value.unsigned_abs() {
        small @ ..EIGHT_DIGITS => print_leading_digits(small, out),
        large => print_large(large, out),
    }
}

fn print_large(value: u64, out: &mut Vec<u8>) {
    match value / EIGHT_DIGITS {
        high @ ..EIGHT_DIGITS => print_leading_digits(high, out),
        high => print_large(high, out),
    }
    out.extend_from_slice(&eight_digits(value % EIGHT_DIGITS).to_le_bytes());
}

/// Stores a whole word and cuts back, so neither a branch nor a call depends on the length.
#[inline(always)]
fn print_leading_digits(value: u64, out: &mut Vec<u8>) {
    let digits = eight_digits(value);
    let zeros = 8 - digit_count(value);
    let end = out.len() + 8 - zeros;
    out.extend_from_slice(&(digits >> (8 * zeros)).to_le_bytes());
    out.truncate(end);
}

/// For a number below 10^8. It is known long before the digits are, and all that is printed next
/// waits for it.
#[inline(always)]
fn digit_count(value: u64) -> usize {
    const POWERS: [u64; 8] = [0, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000];
    // The count, or one less: 1233 / 4096 is just under log10(2).
    let guess = ((((value | 1).ilog2() + 1) * 1233) >> 12).min(7) as usize;
    guess + usize::from(value >= POWERS[guess])
}

/// The digits of a number below 10^8, the first in the lowest byte. Three look-ups that do not
/// wait for each other take less than half the time of splitting it by arithmetic alone.
#[inline(always)]
fn eight_digits(value: u64) -> u64 {
    static THREE_DIGITS: [u32; 1024] = {
        let (mut table, mut n) = ([0; _], 0);
        while n < 1000 {
            let digits = [(n / 100) as u8, (n / 10 % 10) as u8, (n % 10) as u8, 0];
            table[n] = u32::from_le_bytes(digits) | 0x30_3030;
            n += 1;
        }
        table
    };
    let three = |n: u32| u64::from(THREE_DIGITS[n as usize % 1024]);
    let value = value as u32;
    let (millions, thousands) = (value / 1_000_000, value / 1000);
    three(millions) >> 8
        | three(thousands - 1000 * millions) << 16
        | three(value - 1000 * thousands) << 40
}

macro_rules! float_printer {
    ($name:ident, $float:ty) => {
        /// Appends the shortest digits that read back the same, as JDK 19 and later do.
        pub(super) fn $name(value: $float, out: &mut Vec<u8>) {
            let mut buffer = ryu::Buffer::new();
            if value == 0.0 || (1e-3..1e7).contains(&value.abs()) {
                return out.extend_from_slice(buffer.format_finite(value).as_bytes());
            }
            match value.classify() {
                FpCategory::Nan => out.extend_from_slice(b"NaN"),
                FpCategory::Infinite if value > 0.0 => out.extend_from_slice(b"Infinity"),
                FpCategory::Infinite => out.extend_from_slice(b"-Infinity"),
                category => match buffer.format_finite(value) {
                    // Java picks the nearest two digits where one would do: 4.9E-324, not 5.0E-324.
                    digits if category == FpCategory::Subnormal && !digits.contains('.') => {
                        print_formatted(format_args!("{value:.1E}"), out)
                    }
                    digits => print_scientific(digits, out),
                },
            }
        }
    };
}
float_printer!(print_float, f32);
float_printer!(print_double, f64);

/// Rewrites a decimal other than zero, with or without an exponent, as `d.dddEn`.
fn print_scientific(decimal: &str, out: &mut Vec<u8>) {
    let (mantissa, exponent) = decimal.split_once('e').unwrap_or((decimal, "0"));
    if mantissa.starts_with('-') {
        out.push(b'-');
    }
    let point = mantissa.find('.').unwrap_or(mantissa.len()) as i64;
    let significant = mantissa.trim_start_matches(['-', '0', '.']);
    let first = (mantissa.len() - significant.len()) as i64;
    let (lead, rest) = significant.trim_end_matches(['0', '.']).split_at(1);
    out.extend_from_slice(lead.as_bytes());
    out.push(b'.');
    match rest {
        "" => out.push(b'0'),
        _ => out.extend(rest.bytes().filter(|&byte| byte != b'.')),
    }
    out.push(b'E');
    let shift = point - first - i64::from(first < point);
    print_integer(exponent.parse().unwrap_or(0) + shift, out);
}

/// Appends formatted text, which is slower than the printers above.
pub(super) fn print_formatted(text: std::fmt::Arguments<'_>, out: &mut Vec<u8>) {
    out.write_fmt(text).expect("a Vec takes every write");
}

/// Each byte's two hex digits.
static HEX: [[u8; 2]; 256] = {
    let digits = b"0123456789abcdef";
    let mut table = [[0; 2]; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = [digits[byte >> 4], digits[byte & 15]];
        byte += 1;
    }
    table
};

/// Appends `00 ab 7f`.
pub(super) fn print_hex(bytes: &[u8], out: &mut Vec<u8>) {
    if bytes.is_empty() {
        return;
    }
    let start = out.len();
    out.resize(start + 3 * bytes.len(), b' ');
    for (cell, &byte) in out[start..].as_chunks_mut::<3>().0.iter_mut().zip(bytes) {
        cell[..2].copy_from_slice(&HEX[usize::from(byte)]);
    }
    out.pop();
}

/// Appends `00ab7f`.
pub(super) fn print_packed_hex(bytes: &[u8], out: &mut Vec<u8>) {
    bytes
        .iter()
        .for_each(|&byte| out.extend_from_slice(&HEX[usize::from(byte)]));
}

/// Appends UTF-8, with U+FFFD for each invalid sequence as Java's decoder counts them.
#[inline]
pub(super) fn print_lossy(bytes: &[u8], out: &mut Vec<u8>) {
    match is_ascii(bytes) || simdutf8::basic::from_utf8(bytes).is_ok() {
        true => out.extend_from_slice(bytes),
        false => print_replacing(bytes, out),
    }
}

#[cold]
fn print_replacing(mut bytes: &[u8], out: &mut Vec<u8>) {
    while let Some(chunk) = bytes.utf8_chunks().next() {
        out.extend_from_slice(chunk.valid().as_bytes());
        bytes = &bytes[chunk.valid().len()..];
        // Java replaces an encoded surrogate once, where Rust would for each of its bytes.
        let invalid = match bytes {
            [] => return,
            [0xed, 0xa0..=0xbf, 0x80..=0xbf, ..] => 3,
            [0xed, 0xa0..=0xbf, ..] => 2,
            _ => chunk.invalid().len(),
        };
        out.extend_from_slice("\u{fffd}".as_bytes());
        bytes = &bytes[invalid..];
    }
}

/// What `print` appends, as a string.
pub(super) fn printed(print: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut out = Vec::new();
    print(&mut out);
    String::from_utf8(out).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_count_of_digits_and_of_bits_prints_whole() {
        let edges = (0..19).map(|n| 10i64.pow(n)).chain((0..63).map(|n| 1 << n));
        for value in edges
            .flat_map(|n| [n - 1, n, -n])
            .chain([i64::MIN, i64::MAX])
        {
            assert_eq!(printed(|out| print_integer(value, out)), value.to_string());
        }
    }
}
