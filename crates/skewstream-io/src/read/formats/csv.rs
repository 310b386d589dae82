//! Separated values.

use std::ops::Range;

use csv_core::ReadRecordResult;
use skewstream::{Result, bail, limits};

use super::dialect::Dialect;
use super::fields::{Fields, Syntax};
use super::{Cells, Declared, Heading, Table};
use crate::StreamOptions;
use crate::read::cells::Cell;
use crate::read::lines::Lines;

pub(in crate::read) struct Csv {
    fields: Fields,
    dialect: Dialect,
    headings: Vec<Heading>,
    parser: csv_core::Reader,
    unquoted: Vec<u8>,
    ends: Vec<usize>,
    first_line: u64,
    /// On a live pipe a stray quote must not swallow the rows after it.
    live: bool,
}

impl Csv {
    pub fn open(mut lines: Lines, options: &StreamOptions, live: bool) -> Result<Self> {
        for _ in 0..options.skip.unwrap_or(0) {
            if lines.next()?.is_none() {
                break;
            }
        }
        let dialect = Dialect::of(if live { lines.peek(1, 1)? } else { lines.peek(32 << 10, 12)? }, options)?;
        let headings =
            dialect.names.iter().map(|name| Heading { name: name.clone(), declared: Declared::Nothing }).collect();
        let parser = csv_core::ReaderBuilder::new().delimiter(dialect.delimiter).build();
        let mut csv = Self {
            fields: Fields::new(lines),
            dialect,
            headings,
            parser,
            unquoted: Vec::new(),
            ends: Vec::new(),
            first_line: 0,
            live,
        };
        for _ in 0..csv.dialect.title_rows + usize::from(csv.dialect.has_header) {
            csv.next_filled()?;
        }
        Ok(csv)
    }

    #[inline]
    fn next_filled(&mut self) -> Result<bool> {
        // Runs of spaces are one separator, which only the full parser below handles.
        let delimiter = self.dialect.delimiter;
        let syntax = Syntax { delimiter, quote: b'"', special: [if delimiter == b' ' { b' ' } else { b'\n' }; 4] };
        loop {
            self.first_line = self.fields.lines.number + 1;
            let Some(line) = self.fields.lines.next()? else { return Ok(false) };
            if !self.fields.split_plain(line.clone(), syntax) {
                self.parse_quoted(line)?;
            }
            if !self.fields.is_blank_from(0) {
                return Ok(true);
            }
        }
    }

    fn parse_quoted(&mut self, mut line: Range<usize>) -> Result<()> {
        let (mut written, mut ended) = (0, 0);
        'record: loop {
            self.unquoted.resize(self.unquoted.len().max(written + line.len() + 2), 0);
            self.ends.resize(self.ends.len().max(ended + line.len() + 2), 0);
            for input in [&self.fields.lines.buffer[line], b"\n"].into_iter().filter(|input| !input.is_empty()) {
                let (result, _, bytes, fields) =
                    self.parser.read_record(input, &mut self.unquoted[written..], &mut self.ends[ended..]);
                (written, ended) = (written + bytes, ended + fields);
                if result == ReadRecordResult::Record {
                    break 'record;
                }
            }
            let next = if self.live || written > limits::LINE_BYTES { None } else { self.fields.lines.next()? };
            let Some(next) = next else {
                self.parser.reset();
                bail!(Data, "the quote that opens in column {} is never closed", ended + 1);
            };
            line = next;
        }
        let mut start = 0;
        for &end in &self.ends[..ended] {
            if end > start || self.dialect.delimiter != b' ' {
                self.fields.record.set(self.fields.record.len(), Cell::text(&self.unquoted[start..end]));
            }
            start = end;
        }
        Ok(())
    }

    /// Files joined end to end repeat their header.
    #[inline]
    fn repeats_header(&self) -> bool {
        let is_name = |column: usize| *self.cell(column).spelled() == *self.headings[column].name.as_bytes();
        let last = self.headings.len() - 1;
        let may_be = matches!(self.cell(last), Cell::Text { len, .. } if len >= self.headings[last].name.len());
        may_be
            && self.dialect.has_header
            && (0..=last).rev().all(is_name)
            && self.headings.iter().any(|heading| heading.name.parse::<f64>().is_err())
    }
}

impl Cells for Csv {
    #[inline(always)]
    fn cell(&self, column: usize) -> Cell<'_> {
        self.fields.cell(column)
    }

    fn place(&self) -> u64 {
        self.first_line
    }

    fn is_unfinished(&self) -> bool {
        self.fields.lines.unfinished
    }
}

impl Table for Csv {
    fn headings(&self) -> &[Heading] {
        &self.headings
    }

    #[inline]
    fn advance(&mut self) -> Result<bool> {
        while self.next_filled()? {
            let (found, expected) = (self.fields.len(), self.headings.len());
            if found < expected && self.cell(0).spelled().starts_with(b"#") {
                continue;
            } else if let Some(absent) = self.headings.get(found) {
                bail!(
                    Data,
                    "the row has {found} of {expected} values, and ends before column {} (`{}`); add an empty cell for each missing value",
                    found + 1,
                    absent.name
                );
            } else if !self.fields.is_blank_from(expected) {
                let delimiter = char::from(self.dialect.delimiter);
                bail!(
                    Data,
                    "the row has {found} values, but there are only {expected} columns, so column {} has no name; put quotes around a value that holds {delimiter:?}",
                    expected + 1
                );
            } else if !self.repeats_header() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_ready(&self) -> bool {
        self.fields.lines.has_line()
    }

    fn separator(&self) -> Option<u8> {
        Some(self.dialect.delimiter)
    }

    fn label_is_last(&self) -> bool {
        !self.dialect.has_header
    }

    fn layout(&self) -> String {
        let Dialect { delimiter, title_rows, has_header, .. } = self.dialect;
        let title = if title_rows > 0 { format!(", {title_rows} title row(s) skipped") } else { String::new() };
        format!(
            "CSV separated by {:?}, {}{title}",
            char::from(delimiter),
            if has_header { "with a header" } else { "with no header" }
        )
    }
}
