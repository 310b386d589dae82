//! A table in any format.

use std::borrow::Cow;
use std::io::Write;

use rayon::prelude::*;
use skewstream::{Error, Result};

use super::Output;
use super::parquet::ParquetRows;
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

/// Text that [`TableWriter::name`] has spelled once, to be written many times.
pub struct Name {
    pub(super) text: String,
    /// At least [`SHORT`] bytes, of which the first `len` count.
    spelled: Vec<u8>,
    len: usize,
}

/// Copying this many bytes and dropping the excess is quicker than copying just a few.
const SHORT: usize = 16;

impl From<Option<f64>> for Field<'_> {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::Missing, Self::Number)
    }
}

/// Text that a spreadsheet will not run as a formula: an apostrophe goes before any that it would.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let runs = text.trim_start().starts_with(['=', '+', '-', '@']) && text.len() > 1 && text.parse::<f64>().is_err();
    if runs { Cow::Owned(format!("'{text}")) } else { Cow::Borrowed(text) }
}

fn arff_text(text: &str) -> Cow<'_, str> {
    if !text.is_empty()
        && text != "?"
        && !text.contains(|c: char| c.is_whitespace() || c.is_control() || "'\"\\,{}%".contains(c))
    {
        return Cow::Borrowed(text);
    }
    let escapes = [("\\", "\\\\"), ("'", "\\'"), ("\n", "\\n"), ("\r", "\\r"), ("\t", "\\t")];
    Cow::Owned(format!(
        "'{}'",
        escapes.iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped))
    ))
}

/// Cells that one thread spells at a time.
const PIECE_CELLS: usize = 2048;

/// Whether no format quotes it.
#[inline]
fn is_plain(text: &str) -> bool {
    let mut bytes = text.bytes();
    bytes.next().is_some_and(|first| first.is_ascii_alphanumeric())
        && bytes.all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'))
}

/// How a row becomes a line of text.
struct Spelling {
    format: Format,
    /// What goes before each column's value: a separator, and in JSON its key.
    leads: Vec<Vec<u8>>,
    quoting: csv_core::Writer,
}

impl Spelling {
    #[inline(always)]
    fn field(&self, field: Field<'_>, lines: &mut Vec<u8>) {
        match field {
            Field::Number(number) if number.is_finite() => {
                let mut buffer = zmij::Buffer::new();
                let text = buffer.format_finite(number).as_bytes();
                lines.extend(text.strip_suffix(b".0").unwrap_or(text));
            }
            Field::Name(name) => {
                let end = lines.len() + name.len;
                match <&[u8; SHORT]>::try_from(&name.spelled[..]) {
                    Ok(short) => lines.extend_from_slice(short),
                    Err(_) => lines.extend_from_slice(&name.spelled),
                }
                lines.truncate(end);
            }
            Field::Text(text) => self.text(text, lines),
            _ if self.format == Format::Jsonl => lines.extend(b"null"),
            _ if self.format == Format::Arff => lines.push(b'?'),
            _ => {}
        }
    }

    fn text(&self, text: &str, lines: &mut Vec<u8>) {
        let spelled = match (self.format, is_plain(text)) {
            (Format::Jsonl, true) => {
                return [b"\"", text.as_bytes(), b"\""].into_iter().for_each(|part| lines.extend(part));
            }
            (Format::Jsonl, false) => Cow::Owned(serde_json::Value::from(text).to_string()),
            (_, true) => Cow::Borrowed(text),
            (Format::Arff, false) => arff_text(text),
            _ => match spreadsheet_text(text) {
                text if self.quoting.should_quote(text.as_bytes()) || text.contains([';', '\t']) => {
                    Cow::Owned(format!("\"{}\"", text.replace('"', "\"\"")))
                }
                text => text,
            },
        };
        lines.extend(spelled.as_bytes());
    }

    #[inline(always)]
    fn line<'a>(&self, fields: impl IntoIterator<Item = Field<'a>>, lines: &mut Vec<u8>) {
        let mut leads = self.leads.iter();
        fields.into_iter().for_each(
            #[inline(always)]
            |field| {
                match leads.next().map_or(&[][..], Vec::as_slice) {
                    [] => {}
                    &[separator] => lines.push(separator),
                    lead => lines.extend(lead),
                }
                self.field(field, lines);
            },
        );
        if self.format == Format::Jsonl {
            lines.push(b'}');
        }
        lines.push(b'\n');
    }
}

/// Rows as lines of text.
struct TextRows {
    output: Output,
    spelling: Spelling,
    lines: Vec<u8>,
    pieces: Vec<Vec<u8>>,
}

impl TextRows {
    #[inline]
    fn row<'a>(&mut self, fields: impl IntoIterator<Item = Field<'a>>) -> std::io::Result<()> {
        self.spelling.line(fields, &mut self.lines);
        if self.lines.len() >= 1 << 16 { self.drain() } else { Ok(()) }
    }

    fn rows<'a, F: IntoIterator<Item = Field<'a>>>(
        &mut self,
        count: usize,
        row: impl Fn(usize) -> F + Sync,
    ) -> std::io::Result<()> {
        self.drain()?;
        let (spelling, stride) = (&self.spelling, PIECE_CELLS.div_ceil(self.spelling.leads.len()));
        self.pieces.resize_with(count.div_ceil(stride), Vec::new);
        self.pieces.par_iter_mut().enumerate().for_each(|(piece, kept)| {
            // Neighbouring vectors share a cache line, which two threads must not both write to.
            let mut lines = std::mem::take(kept);
            lines.clear();
            (piece * stride..count.min((piece + 1) * stride)).for_each(|index| spelling.line(row(index), &mut lines));
            *kept = lines;
        });
        self.pieces.iter().try_for_each(|lines| self.output.write_all(lines))
    }

    fn drain(&mut self) -> std::io::Result<()> {
        self.output.write_all(&self.lines)?;
        self.lines.clear();
        Ok(())
    }

    fn start(output: Output, format: Format, title: &str, columns: &[(String, FieldKind)]) -> std::io::Result<Self> {
        let lead = |(index, (name, _)): (usize, &(String, FieldKind))| match (format, index) {
            (Format::Jsonl, _) => {
                format!("{}{}:", if index == 0 { '{' } else { ',' }, serde_json::Value::from(&**name)).into_bytes()
            }
            (_, 0) => Vec::new(),
            (Format::Tsv, _) => vec![b'\t'],
            _ => vec![b','],
        };
        let leads = columns.iter().enumerate().map(lead).collect();
        let spelling = Spelling { format, leads, quoting: csv_core::Writer::new() };
        let mut rows = Self { output, spelling, lines: Vec::new(), pieces: Vec::new() };
        match format {
            Format::Jsonl => {}
            Format::Arff => {
                writeln!(rows.lines, "@relation {}\n", arff_text(title))?;
                for (name, kind) in columns {
                    let kind = match kind {
                        FieldKind::Number | FieldKind::Integer => "numeric".to_owned(),
                        FieldKind::Text => "string".to_owned(),
                        FieldKind::Category(names) => {
                            format!("{{{}}}", names.iter().map(|name| arff_text(name)).collect::<Vec<_>>().join(","))
                        }
                    };
                    writeln!(rows.lines, "@attribute {} {kind}", arff_text(name))?;
                }
                writeln!(rows.lines, "\n@data")?;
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
        let mut spelled = Vec::new();
        if let Rows::Text(rows) = &self.rows {
            rows.spelling.text(&text, &mut spelled);
        }
        let len = spelled.len();
        spelled.resize(len.max(SHORT), 0);
        Name { text, spelled, len }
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

    /// Writes `count` rows, which all cores turn into text.
    pub fn rows<'a, F: IntoIterator<Item = Field<'a>>>(
        &mut self,
        count: usize,
        row: impl Fn(usize) -> F + Sync,
    ) -> Result<()> {
        match &mut self.rows {
            Rows::Text(rows) => rows.rows(count, row).map_err(|error| Error::io(&self.name)(error)),
            Rows::Parquet(_) => (0..count).try_for_each(|index| self.row(row(index))),
        }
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
