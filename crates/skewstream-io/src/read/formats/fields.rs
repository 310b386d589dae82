//! The fields of the current line of a CSV or ARFF file.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::{Cells, Record};
use crate::read::cells::Cell;
use crate::read::lines::{Lines, PADDING};

#[derive(Clone, Copy)]
pub(super) struct Syntax {
    pub delimiter: u8,
    pub quote: u8,
    /// Bytes that only a full parser can deal with.
    pub special: [u8; 4],
}

/// Most lines have no escapes, and their fields are read where they lie. Any other line is parsed into `record`.
pub(super) struct Fields {
    pub lines: Lines,
    /// Where each field of a plain line starts, and where one after the last would.
    starts: Vec<u32>,
    /// The number of fields of a plain line; 0 for any other.
    plain: usize,
    /// The quote around some of its fields.
    quote: Option<u8>,
    pub record: Record,
    level: Level,
}

impl Fields {
    pub fn new(lines: Lines) -> Self {
        Self { lines, starts: Vec::new(), plain: 0, quote: None, record: Record::default(), level: Level::new() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        if self.plain > 0 { self.plain } else { self.record.len() }
    }

    /// Splits a line at each delimiter outside quotes. If that is not all there is to it, clears the record and
    /// returns false.
    #[inline(always)]
    pub fn split_plain(&mut self, line: Range<usize>, syntax: Syntax) -> bool {
        if self.starts.len() < line.len() + PADDING {
            self.starts.resize(line.len() + PADDING, 0);
        }
        let (text, starts) = (&self.lines.buffer, &mut self.starts);
        (self.plain, self.quote) =
            dispatch!(self.level, simd => split(simd, text, line, syntax, starts)).unwrap_or_default();
        self.record.clear();
        self.plain > 0
    }

    /// Takes the fields from the record, whatever the line was.
    pub fn use_record(&mut self) {
        self.plain = 0;
    }

    /// Whether every field from `first` on is empty.
    #[inline(always)]
    pub fn is_blank_from(&self, first: usize) -> bool {
        for column in first..self.len() {
            match self.cell(column) {
                Cell::Text { from, len }
                    if !(len > 0 && from[0].is_ascii_alphanumeric()) && from[..len].trim_ascii().is_empty() => {}
                _ => return false,
            }
        }
        true
    }
}

/// The number of fields, and the quote if any field has it around it.
#[inline(always)]
fn split<S: Simd>(
    simd: S,
    text: &[u8],
    line: Range<usize>,
    syntax: Syntax,
    starts: &mut [u32],
) -> Option<(usize, Option<u8>)> {
    starts[0] = line.start as u32;
    // What the last byte of the vector before was: inside quotes (all bits), a field's edge, a closing quote.
    let (mut count, mut quoted, mut was_inside, mut was_edge, mut was_closing) = (1, false, 0, 1, 0);
    for first in line.clone().step_by(PADDING) {
        let bytes = u8x64::from_slice(simd, &text[first..first + PADDING]);
        let within = u64::MAX >> PADDING.saturating_sub(line.end - first);
        let [a, b, c, d] = syntax.special;
        if (bytes.simd_eq(a) | bytes.simd_eq(b) | bytes.simd_eq(c) | bytes.simd_eq(d)).to_bitmask() & within != 0 {
            return None;
        }
        let (mut found, quotes) =
            (bytes.simd_eq(syntax.delimiter).to_bitmask() & within, bytes.simd_eq(syntax.quote).to_bitmask() & within);
        if quotes | was_inside | was_closing != 0 {
            let inside =
                [1, 2, 4, 8, 16, 32].into_iter().fold(quotes, |parity, shift| parity ^ parity << shift) ^ was_inside;
            found &= !inside;
            let (opening, closing) = (quotes & inside, quotes & !inside);
            if opening & !(found << 1 | was_edge) != 0 || (closing << 1 | was_closing) & within & !found != 0 {
                return None;
            }
            (quoted, was_inside, was_closing) = (true, (inside as i64 >> 63) as u64, closing >> 63);
        }
        was_edge = found >> 63;
        let end = count + found.count_ones() as usize;
        // Writing eight at a time, some of them past the end, makes the loop easy to predict.
        while count < end {
            for start in &mut starts[count..count + 8] {
                *start = first as u32 + found.trailing_zeros() + 1;
                found &= found.wrapping_sub(1);
            }
            count += 8;
        }
        count = end;
    }
    starts[count] = line.end as u32 + 1;
    (was_inside == 0).then_some((count, quoted.then_some(syntax.quote)))
}

impl Cells for Fields {
    #[inline(always)]
    fn cell(&self, column: usize) -> Cell<'_> {
        if column >= self.plain {
            return self.record.cell(column);
        }
        let (start, next) = (self.starts[column] as usize, self.starts[column + 1] as usize);
        let edge = self.quote.map_or(0, |quote| usize::from(self.lines.buffer[start] == quote && next - start > 2));
        Cell::Text { from: &self.lines.buffer[start + edge..], len: next - start - 1 - 2 * edge }
    }

    fn place(&self) -> u64 {
        self.lines.number
    }
}
