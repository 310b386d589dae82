//! Short decimal numbers, several at a time and without a branch per byte.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u8x64, u16x32, u32x16, u64x8};

use super::cells::Cell;
use crate::Decimal;

/// Cells parsed together.
pub(super) const ABREAST: usize = 8;
/// The word of a cell that is no short text.
pub(super) const NOT_SHORT: u64 = u64::MAX;
const ONES: u64 = u64::from_le_bytes([1; 8]);

/// A cell of one to eight bytes as digits. With the last on top, the bytes below the first read as leading zeros.
#[inline(always)]
pub(super) fn word(cell: Cell<'_>) -> u64 {
    match cell {
        Cell::Text { from, len: len @ 1..=8 } if let Some(bytes) = from.first_chunk() => {
            (u64::from_le_bytes(*bytes) ^ (ONES * u64::from(b'0'))) << (64 - 8 * len)
        }
        _ => NOT_SHORT,
    }
}

/// Each word's number, if it is digits with at most one decimal mark; else NaN.
#[inline(always)]
pub(super) fn parse<S: Simd>(simd: S, words: &[u64; ABREAST], decimal: Decimal) -> [f64; ABREAST] {
    let (words, zero) = (u64x8::load_array_ref(simd, words), u64x8::splat(simd, 0));
    let mark = b'0' ^ if decimal == Decimal::Point { b'.' } else { b',' };
    let is_mark = words.bitcast::<u8x64<S>>().simd_eq(mark);
    let marks: u64x8<S> = is_mark.select(u8x64::splat(simd, 1), u8x64::splat(simd, 0)).bitcast();
    let has_no_mark = marks.simd_eq(0);
    let through_mark = has_no_mark.select(zero, (marks ^ (marks - 1)) << 7 | 0x7F);
    let digits = words & !through_mark | words << 8 & through_mark;
    let is_number =
        (((digits + ONES * 0x76) | digits) & (ONES << 7)).simd_eq(0) & !words.simd_eq(u64::from(mark) << 56);
    // A 1 in the place of the mark spells the power of ten to divide by. Both are exact, so the quotient is rounded well.
    let quotient = value(digits) / has_no_mark.select(f64x8::splat(simd, 1.0), value(marks));
    is_number.select(quotient, f64x8::splat(simd, f64::NAN)).to_array()
}

/// The number that each lane's eight digits spell.
#[inline(always)]
fn value<S: Simd>(digits: u64x8<S>) -> f64x8<S> {
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    let pairs = (digits.bitcast::<u16x32<S>>() * (10 << 8 | 1)) >> 8;
    let fours: u64x8<S> = ((pairs.bitcast::<u32x16<S>>() * (100 << 16 | 1)) >> 16).bitcast();
    let first = f64x8::from_bits(fours & 0xFFFF | TWO_TO_52.to_bits()) - TWO_TO_52;
    first * 10_000.0 + (f64x8::from_bits(fours >> 32 | TWO_TO_52.to_bits()) - TWO_TO_52)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn short_numbers_equal_the_standard_parser() {
        let mut rng = skewstream::math::Rng::new(1);
        for _ in 0..200_000 {
            let bytes: [u8; 8] = std::array::from_fn(|_| b"0123456789012345678..-/e\x1f\xb9:"[rng.below(27)]);
            let (len, lane, mut words) = (1 + rng.below(8), rng.below(ABREAST), [NOT_SHORT; ABREAST]);
            words[lane] = word(Cell::Text { from: &bytes, len });
            let text = String::from_utf8_lossy(&bytes[..len]);
            let standard = text.parse::<f64>().ok().filter(|number| number.is_finite());
            assert_eq!(Cell::Text { from: &bytes, len }.plain_number(Decimal::Point), standard, "{text}");
            // A sign or an exponent is left to the full parser, and so is `0.`, which looks like a lone mark.
            let is_covered = !text.contains(['-', 'e']) && text.trim_start_matches('0') != ".";
            let expected = standard.filter(|_| is_covered);
            let numbers = dispatch!(Level::new(), simd => parse(simd, &words, Decimal::Point));
            assert_eq!(numbers.into_iter().find(|number| !number.is_nan()), expected, "{text}");
        }
    }
}
