//! A table in any format.

use std::io::Write;

use rayon::prelude::*;
use skewstream::{Error, Result};

use super::Output;
use super::parquet::ParquetRows;
use super::spelling::{Lines, Name, Spelling, arff_text};
use crate::Format;

/// What a column holds.
#[derive(Clone)]
pub enum FieldKind {
    /// Numbers.
    Number,
    /// Whole numbers.
    Integer,
    /// Any text.
    Text,
    /// One of these names.
    Category(Vec<String>),
}

/// One value to write.
#[derive(Clone, Copy)]
pub enum Field<'a> {
    /// No value.
    Missing,
    /// A number; NaN and the infinities are written as missing.
    Number(f64),
    /// Text.
    Text(&'a str),
    /// Text that comes often.
    Name(&'a Name),
}

impl From<Option<f64>> for Field<'_> {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::Missing, Self::Number)
    }
}

/// Cells that one thread spells at a time.
const PIECE_CELLS: usize = 2048;

/// Rows as lines of text.
struct TextRows {
    output: Output,
    spelling: Spelling,
    lines: Lines,
    pieces: Vec<Lines>,
}

impl TextRows {
    #[inline]
    fn row<'a>(&mut self, fields: impl IntoIterator<Item = Field<'a>>) -> std::io::Result<()> {
        let mut fields = fields.into_iter();
        self.spelling.line(|_| fields.next().unwrap_or(Field::Missing), &mut self.lines);
        if self.lines.len() >= 1 << 16 { self.drain() } else { Ok(()) }
    }

    fn rows<'a, F: Fn(usize) -> Field<'a>>(
        &mut self,
        count: usize,
        row: impl Fn(usize) -> F + Sync,
    ) -> std::io::Result<()> {
        self.drain()?;
        let (spelling, stride) = (&self.spelling, PIECE_CELLS.div_ceil(self.spelling.columns()));
        self.pieces.resize_with(count.div_ceil(stride), Lines::default);
        self.pieces.par_iter_mut().enumerate().for_each(|(piece, lines)| {
            for index in piece * stride..count.min((piece + 1) * stride) {
                spelling.line(row(index), lines);
            }
        });
        self.pieces.iter_mut().try_for_each(|lines| self.output.write_all(lines.take()))
    }

    fn drain(&mut self) -> std::io::Result<()> {
        self.output.write_all(self.lines.take())
    }

    fn start(output: Output, format: Format, title: &str, columns: &[(String, FieldKind)]) -> std::io::Result<Self> {
        let spelling = Spelling::new(format, columns);
        let mut rows = Self { output, spelling, lines: Lines::default(), pieces: Vec::new() };
        match format {
            Format::Jsonl => {}
            Format::Arff => {
                writeln!(rows.output, "@relation {}\n", arff_text(title))?;
                for (name, kind) in columns {
                    let kind = match kind {
                        FieldKind::Number | FieldKind::Integer => "numeric".to_owned(),
                        FieldKind::Text => "string".to_owned(),
                        FieldKind::Category(names) => {
                            format!("{{{}}}", names.iter().map(|name| arff_text(name)).collect::<Vec<_>>().join(","))
                        }
                    };
                    writeln!(rows.output, "@attribute {} {kind}", arff_text(name))?;
                }
                writeln!(rows.output, "\n@data")?;
            }
            _ => rows.row(columns.iter().map(|(name, _)| Field::Text(name)))?,
        }
        Ok(rows)
    }
}

enum Rows {
    Text(Box<TextRows>),
    Parquet(Box<ParquetRows>),
}

/// A table being written.
pub struct TableWriter {
    name: String,
    rows: Rows,
}

impl TableWriter {
    /// Starts a table with these columns. Only ARFF keeps the title.
    pub fn new(output: Output, format: Format, title: &str, columns: &[(String, FieldKind)]) -> Result<Self> {
        let name = output.name().to_owned();
        let rows = match format {
            Format::Parquet => ParquetRows::start(output, columns).map(|rows| Rows::Parquet(Box::new(rows))),
            _ => TextRows::start(output, format, title, columns).map(|rows| Rows::Text(Box::new(rows))),
        };
        Ok(Self { rows: rows.map_err(Error::io(&name))?, name })
    }

    /// Prepares text that will be written to this table many times.
    pub fn name(&self, text: String) -> Name {
        Name::new(text, if let Rows::Text(rows) = &self.rows { Some(&rows.spelling) } else { None })
    }

    /// Writes a row, with a field for each column.
    #[inline]
    pub fn row<'a>(&mut self, fields: impl IntoIterator<Item = Field<'a>>) -> Result<()> {
        match &mut self.rows {
            Rows::Text(rows) => rows.row(fields),
            Rows::Parquet(rows) => rows.row(fields),
        }
        .map_err(|error| Error::io(&self.name)(error))
    }

    /// Writes `count` rows, each a function from a column to its field, which all cores turn into text.
    pub fn rows<'a, F: Fn(usize) -> Field<'a>>(&mut self, count: usize, row: impl Fn(usize) -> F + Sync) -> Result<()> {
        match &mut self.rows {
            Rows::Text(rows) => rows.rows(count, row),
            Rows::Parquet(rows) => (0..count).try_for_each(|index| rows.row((0..rows.columns()).map(row(index)))),
        }
        .map_err(|error| Error::io(&self.name)(error))
    }

    /// Sends the rows so far on their way, where the format allows it.
    pub fn flush(&mut self) -> Result<()> {
        let Rows::Text(rows) = &mut self.rows else { return Ok(()) };
        rows.drain().and_then(|()| rows.output.flush()).map_err(|error| Error::io(&self.name)(error))
    }

    /// Ends the table and puts its file in place.
    pub fn finish(self) -> Result<()> {
        let output = match self.rows {
            Rows::Text(mut rows) => rows.drain().map(|()| rows.output),
            Rows::Parquet(rows) => rows.finish(),
        };
        output.map_err(Error::io(self.name))?.commit()
    }
}
