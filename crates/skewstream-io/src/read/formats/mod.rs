//! Each format as rows of cells.

pub(super) mod arff;
pub(super) mod arrow;
pub(super) mod csv;
mod dialect;
mod fields;
pub(super) mod jsonl;

use skewstream::Result;
use skewstream::data::Dictionary;

use super::cells::Cell;

/// What a format states about a column.
#[derive(Clone, Default)]
pub(super) enum Declared {
    #[default]
    Nothing,
    Numeric,
    /// With the only categories allowed, where the format lists them.
    Nominal(Option<Dictionary>),
    Date,
    /// A type that no learner can use, such as a list.
    Unusable,
}

#[derive(Clone)]
pub(super) struct Heading {
    pub name: String,
    pub declared: Declared,
}

/// One row of cells.
pub(super) trait Cells {
    /// A cell; missing past the end of the row.
    fn cell(&self, column: usize) -> Cell<'_>;

    /// The row's line in a text file, or its number in any other table.
    fn place(&self) -> u64;

    fn weight(&self) -> f64 {
        1.0
    }

    /// Whether its last cell may have been cut short by the end of the file.
    fn is_unfinished(&self) -> bool {
        false
    }
}

/// A table that stands on one row at a time.
pub(super) trait Table: Cells + Send + 'static {
    /// Whether it comes as lines, in which numbers are spelled out.
    const IS_TEXT: bool = true;

    /// The columns so far.
    fn headings(&self) -> &[Heading];

    /// Moves to the next row, if there is one. After a bad row it can go on.
    fn advance(&mut self) -> Result<bool>;

    /// Whether the next row can be had without waiting.
    fn is_ready(&self) -> bool {
        true
    }

    /// What stands between its values, if it is CSV.
    fn separator(&self) -> Option<u8> {
        None
    }

    /// Whether custom makes the last column the label.
    fn label_is_last(&self) -> bool {
        false
    }

    /// How the table is laid out, in words.
    fn layout(&self) -> String;
}

/// A row that owns its cells.
#[derive(Default)]
pub(super) struct Record {
    bytes: Vec<u8>,
    /// Each cell's start and length in `bytes`, or one of the two marks below in place of the length.
    spans: Vec<(u32, u32)>,
    pub place: u64,
    pub weight: f64,
    unfinished: bool,
}

const MISSING: u32 = u32::MAX;
const NUMBER: u32 = u32::MAX - 1;

impl Record {
    pub fn copy_of(row: &impl Cells, columns: usize) -> Self {
        let mut record = Self {
            bytes: Vec::with_capacity(4 * columns + 16),
            spans: Vec::with_capacity(columns),
            place: row.place(),
            weight: row.weight(),
            unfinished: row.is_unfinished(),
        };
        (0..columns).for_each(|column| record.set(column, row.cell(column)));
        record.bytes.extend([0; 16]);
        record
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn size(&self) -> usize {
        self.bytes.len() + size_of_val(&self.spans[..])
    }

    #[inline]
    pub fn set(&mut self, column: usize, cell: Cell<'_>) {
        let start = self.bytes.len() as u32;
        let len = match cell {
            Cell::Missing => MISSING,
            Cell::Number(number) => (self.bytes.extend(number.to_le_bytes()), NUMBER).1,
            Cell::Text { from, len } => (self.bytes.extend_from_slice(&from[..len]), len as u32).1,
        };
        if column < self.spans.len() {
            self.spans[column] = (start, len);
        } else {
            self.spans.resize(column, (0, MISSING));
            self.spans.push((start, len));
        }
    }
}

impl Cells for Record {
    #[inline(always)]
    fn cell(&self, column: usize) -> Cell<'_> {
        match self.spans.get(column) {
            None | Some(&(_, MISSING)) => Cell::Missing,
            Some(&(start, NUMBER)) => self.bytes[start as usize..]
                .first_chunk()
                .map_or(Cell::Missing, |bytes| Cell::Number(f64::from_le_bytes(*bytes))),
            Some(&(start, len)) => Cell::Text { from: &self.bytes[start as usize..], len: len as usize },
        }
    }

    fn place(&self) -> u64 {
        self.place
    }

    fn weight(&self) -> f64 {
        self.weight
    }

    fn is_unfinished(&self) -> bool {
        self.unfinished
    }
}
