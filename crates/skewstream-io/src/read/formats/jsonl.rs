//! JSON Lines: an object per line. A nested object's keys are joined to their parent's with a dot.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexSet;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use skewstream::{Error, Result, bail, limits};

use super::{Cells, Declared, Heading, Record, Table};
use crate::read::cells::Cell;
use crate::read::lines::Lines;

const NESTING: usize = 16;

/// Text that is borrowed from the line unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Hands an object's entries to the columns, with the values unparsed.
struct Entries<'a> {
    columns: &'a mut Columns,
    parent: &'a str,
    depth: usize,
}

impl<'de> Visitor<'de> for Entries<'_> {
    type Value = Result<()>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Result<()>, M::Error> {
        let mut taken = Ok(());
        while let Some((Text(key), value)) = map.next_entry::<_, &RawValue>()? {
            let name = if self.depth == 0 { key } else { Cow::Owned(format!("{}.{key}", self.parent)) };
            taken = taken.and_then(|()| self.columns.take_value(&name, value.get(), self.depth));
        }
        Ok(taken)
    }
}

fn refusal(error: serde_json::Error) -> Error {
    let reason = error.to_string();
    let reason = reason.split(" at line ").next().unwrap_or_default();
    Error::Data(format!("character {}: {reason}; each line must be one JSON object", error.column()))
}

/// Python's `json` writes NaN and the infinities as bare words, which JSON lacks. They are missing values.
fn with_nulls(mut rest: &[u8]) -> Vec<u8> {
    let (mut line, mut in_string) = (Vec::new(), false);
    while let Some(&byte) = rest.first() {
        let word = ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| rest.starts_with(word.as_bytes()));
        if let (Some(word), false) = (word, in_string) {
            line.extend(b"null");
            rest = &rest[word.len()..];
            continue;
        }
        in_string ^= byte == b'"';
        let (taken, after) = rest.split_at(if byte == b'\\' { rest.len().min(2) } else { 1 });
        line.extend(taken);
        rest = after;
    }
    line
}

#[derive(Default)]
struct Columns {
    names: IndexSet<String, foldhash::fast::RandomState>,
    headings: Vec<Heading>,
    /// The column that is likely to come next, since most lines list their keys in one order.
    next: usize,
    record: Record,
}

impl Columns {
    fn take_line(&mut self, line: &[u8]) -> Result<()> {
        self.record.clear();
        self.next = 0;
        match std::str::from_utf8(line) {
            Ok(line) => self.take(line, "", 0),
            Err(error) => bail!(Data, "character {}: this is not UTF-8, which JSON must be", error.valid_up_to() + 1),
        }
    }

    fn take(&mut self, object: &str, parent: &str, depth: usize) -> Result<()> {
        let mut parser = serde_json::Deserializer::from_str(object);
        let taken = parser.deserialize_map(Entries { columns: self, parent, depth }).map_err(refusal)?;
        taken.and(parser.end().map_err(refusal))
    }

    #[inline]
    fn take_value(&mut self, name: &str, value: &str, depth: usize) -> Result<()> {
        match value.as_bytes() {
            [b'{', ..] if depth < NESTING => self.take(value, name, depth + 1),
            [b'{', ..] => bail!(Data, "`{name}` nests deeper than the limit of {NESTING} levels"),
            [b'n', ..] => self.set(name, Cell::Missing),
            [b'"', text @ .., b'"'] if !text.contains(&b'\\') => self.set(name, Cell::text(text)),
            [b'"', ..] => {
                self.set(name, Cell::text(serde_json::from_str::<String>(value).map_err(refusal)?.as_bytes()))
            }
            text @ [b'-' | b'0'..=b'9', ..] if text.contains(&b'.') => {
                self.set(name, fast_float2::parse(text).map_or(Cell::Missing, Cell::Number))
            }
            // Whole numbers stay text, as a long one may be a name that a float would round.
            text => self.set(name, Cell::text(text)),
        }
    }

    fn set(&mut self, name: &str, cell: Cell<'_>) -> Result<()> {
        let expected = self.names.get_index(self.next).filter(|known| *known == name).map(|_| self.next);
        let column = match expected.or_else(|| self.names.get_index_of(name)) {
            Some(column) => column,
            None if self.names.len() == limits::COLUMNS => {
                bail!(Data, "more than {} keys, which is the limit", limits::COLUMNS)
            }
            None => {
                self.headings.push(Heading { name: name.to_owned(), declared: Declared::Nothing });
                self.names.insert_full(name.to_owned()).0
            }
        };
        self.record.set(column, cell);
        self.next = column + 1;
        Ok(())
    }
}

pub(in crate::read) struct JsonLines {
    lines: Lines,
    columns: Columns,
}

impl JsonLines {
    pub fn recognises(text: &[u8]) -> bool {
        match text.trim_ascii_start() {
            [b'{', rest @ ..] => matches!(rest.trim_ascii_start(), [b'"' | b'}', ..] | []),
            [b'[', rest @ ..] => rest.trim_ascii_start().starts_with(b"{"),
            _ => false,
        }
    }

    pub fn open(lines: Lines) -> Self {
        Self { lines, columns: Columns::default() }
    }
}

impl Cells for JsonLines {
    #[inline(always)]
    fn cell(&self, column: usize) -> Cell<'_> {
        self.columns.record.cell(column)
    }

    fn place(&self) -> u64 {
        self.lines.number
    }
}

impl Table for JsonLines {
    fn headings(&self) -> &[Heading] {
        &self.columns.headings
    }

    fn advance(&mut self) -> Result<bool> {
        while let Some(line) = self.lines.next()? {
            let line = self.lines.buffer[line].trim_ascii_end();
            if !line.is_empty() {
                let taken = self.columns.take_line(line).or_else(|_| self.columns.take_line(&with_nulls(line)));
                return taken.map(|()| true);
            }
        }
        Ok(false)
    }

    fn is_ready(&self) -> bool {
        self.lines.has_line()
    }

    fn layout(&self) -> String {
        "JSON Lines".to_owned()
    }
}
