//! The fields of the current line of a CSV or ARFF file.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::{Cells, Record};
use crate::read::cells::Cell;
use crate::read::lines::{Lines, PADDING};

/// Most lines have no quotes, and their fields are read where they lie. Any other line is parsed into `record`.
pub(super) struct Fields {
    pub lines: Lines,
    /// Where each field of a plain line starts, and where one after the last would.
    starts: Vec<u32>,
    /// The number of fields of a plain line; 0 for any other.
    plain: usize,
    pub record: Record,
}

impl Fields {
    pub fn new(lines: Lines) -> Self {
        Self { lines, starts: Vec::new(), plain: 0, record: Record::default() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        if self.plain > 0 { self.plain } else { self.record.len() }
    }

    /// Splits a line at each `delimiter`. If it holds one of the `special` bytes, clears the record and returns false.
    #[inline]
    pub fn split_plain(&mut self, line: Range<usize>, delimiter: u8, special: [u8; 4]) -> bool {
        if self.starts.len() < line.len() + PADDING {
            self.starts.resize(line.len() + PADDING, 0);
        }
        let (text, starts) = (&self.lines.buffer, &mut self.starts);
        self.plain = dispatch!(Level::new(), simd => split(simd, text, line, delimiter, special, starts));
        self.record.clear();
        self.plain > 0
    }

    /// Takes the fields from the record, whatever the line was.
    pub fn use_record(&mut self) {
        self.plain = 0;
    }

    /// Whether every field from `first` on is empty.
    #[inline]
    pub fn is_blank_from(&self, first: usize) -> bool {
        (first..self.len()).all(|column| match self.cell(column) {
            Cell::Text { from, len } => {
                !(len > 0 && from[0].is_ascii_alphanumeric()) && from[..len].trim_ascii().is_empty()
            }
            _ => false,
        })
    }
}

#[inline(always)]
fn split<S: Simd>(
    simd: S,
    text: &[u8],
    line: Range<usize>,
    delimiter: u8,
    special: [u8; 4],
    starts: &mut [u32],
) -> usize {
    starts[0] = line.start as u32;
    let mut count = 1;
    for first in line.clone().step_by(PADDING) {
        let bytes = u8x64::from_slice(simd, &text[first..first + PADDING]);
        let within = u64::MAX >> PADDING.saturating_sub(line.end - first);
        let odd = bytes.simd_eq(special[0])
            | bytes.simd_eq(special[1])
            | bytes.simd_eq(special[2])
            | bytes.simd_eq(special[3]);
        if odd.to_bitmask() & within != 0 {
            return 0;
        }
        let mut found = bytes.simd_eq(delimiter).to_bitmask() & within;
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
    count
}

impl Cells for Fields {
    #[inline(always)]
    fn cell(&self, column: usize) -> Cell<'_> {
        if column >= self.plain {
            return self.record.cell(column);
        }
        let (start, next) = (self.starts[column] as usize, self.starts[column + 1] as usize);
        Cell::Text { from: &self.lines.buffer[start..], len: next - start - 1 }
    }

    fn place(&self) -> u64 {
        self.lines.number
    }
}
