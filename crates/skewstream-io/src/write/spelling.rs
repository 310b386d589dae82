//! How each text format spells a row.

use std::borrow::Cow;

use super::{Field, FieldKind};
use crate::Format;

/// Text that [`super::TableWriter::name`] has spelled once, to be written many times.
pub struct Name {
    pub(super) text: String,
    spelled: Padded,
}

impl Name {
    pub(super) fn new(text: String, spelling: Option<&Spelling>) -> Self {
        let spelled = spelling.map(|spelling| spelling.text(&text, &mut String::new()).to_owned());
        Self { spelled: Padded::new(spelled.unwrap_or_default()), text }
    }
}

/// Copying this many bytes and dropping the excess is quicker than copying just a few.
const SHORT: usize = 16;

/// The first `len` of some bytes.
#[derive(Clone, Copy, Default)]
struct Piece<'a> {
    bytes: &'a [u8],
    len: usize,
}

impl<'a> Piece<'a> {
    fn of(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), len: text.len() }
    }

    /// Writes it at `at`, and returns its end. Up to [`SHORT`] bytes after that may be overwritten.
    #[inline(always)]
    fn write(self, bytes: &mut [u8], at: usize) -> usize {
        match self.bytes.first_chunk::<SHORT>() {
            Some(first) if self.len <= 2 * SHORT => {
                bytes[at..at + SHORT].copy_from_slice(first);
                if let Some(last) = self.len.checked_sub(SHORT) {
                    bytes[at + last..][..SHORT].copy_from_slice(&self.bytes[last..][..SHORT]);
                }
            }
            _ => bytes[at..at + self.len].copy_from_slice(&self.bytes[..self.len]),
        }
        at + self.len
    }
}

/// Text with at least [`SHORT`] bytes to copy from.
struct Padded {
    bytes: Vec<u8>,
    len: usize,
}

impl Padded {
    fn new(text: String) -> Self {
        let (len, mut bytes) = (text.len(), text.into_bytes());
        bytes.resize(len.max(SHORT), 0);
        Self { bytes, len }
    }

    #[inline(always)]
    fn piece(&self) -> Piece<'_> {
        Piece { bytes: &self.bytes, len: self.len }
    }
}

/// Digits that have only just been written are slow to load, so this many fields are spelled before any is copied.
const AT_ONCE: usize = 12;

/// Room to spell one field.
#[derive(Default)]
struct Scratch {
    number: zmij::Buffer,
    integer: itoa::Buffer,
    text: String,
}

/// Spelled lines. Each has cache lines of its own, since threads write to neighbouring ones.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Lines {
    /// The lines, and room for more.
    bytes: Vec<u8>,
    len: usize,
    scratch: [Scratch; AT_ONCE],
}

impl Lines {
    pub fn len(&self) -> usize {
        self.len
    }

    /// The lines so far, after which there are none.
    pub fn take(&mut self) -> &[u8] {
        &self.bytes[..std::mem::take(&mut self.len)]
    }
}

/// Text that a spreadsheet will not run as a formula: an apostrophe goes before any that it would.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let runs = text.trim_start().starts_with(['=', '+', '-', '@']) && text.len() > 1 && text.parse::<f64>().is_err();
    if runs { Cow::Owned(format!("'{text}")) } else { Cow::Borrowed(text) }
}

pub(super) fn arff_text(text: &str) -> Cow<'_, str> {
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

/// Whether no format quotes it.
#[inline]
fn is_plain(text: &str) -> bool {
    let mut bytes = text.bytes();
    bytes.next().is_some_and(|first| first.is_ascii_alphanumeric())
        && bytes.all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'))
}

/// How a row becomes a line of text.
pub(super) struct Spelling {
    format: Format,
    start: Padded,
    /// What follows each column's value: a separator, and in JSON the next key, or the end of the line.
    ends: Vec<Padded>,
    missing: Padded,
    quoting: csv_core::Writer,
}

impl Spelling {
    pub fn new(format: Format, columns: &[(String, FieldKind)]) -> Self {
        let (start, separator, end, missing) = match format {
            Format::Jsonl => ("{", ",", "}\n", "null"),
            Format::Arff => ("", ",", "\n", "?"),
            Format::Tsv => ("", "\t", "\n", ""),
            _ => ("", ",", "\n", ""),
        };
        let lead = |(index, (name, _)): (usize, &(String, FieldKind))| {
            let key =
                if format == Format::Jsonl { format!("{}:", serde_json::Value::from(&**name)) } else { String::new() };
            format!("{}{key}", if index == 0 { start } else { separator })
        };
        let mut between: Vec<Padded> =
            columns.iter().enumerate().map(lead).chain([end.to_owned()]).map(Padded::new).collect();
        let (start, missing) = (between.remove(0), Padded::new(missing.to_owned()));
        Self { format, start, ends: between, missing, quoting: csv_core::Writer::new() }
    }

    pub fn columns(&self) -> usize {
        self.ends.len()
    }

    fn text<'a>(&self, text: &'a str, scratch: &'a mut String) -> &'a str {
        scratch.clear();
        match (self.format, is_plain(text)) {
            (Format::Jsonl, true) => scratch.extend(["\"", text, "\""]),
            (Format::Jsonl, false) => *scratch = serde_json::Value::from(text).to_string(),
            (_, true) => return text,
            (Format::Arff, false) => scratch.push_str(&arff_text(text)),
            _ => match spreadsheet_text(text) {
                text if self.quoting.should_quote(text.as_bytes()) || text.contains([';', '\t']) => {
                    scratch.extend(["\"", &text.replace('"', "\"\""), "\""]);
                }
                text => scratch.push_str(&text),
            },
        }
        scratch
    }

    #[inline(always)]
    fn spell<'a>(&'a self, field: Field<'a>, scratch: &'a mut Scratch) -> Piece<'a> {
        match field {
            Field::Number(number) if f64::from(number as i32).to_bits() == number.to_bits() => {
                Piece::of(scratch.integer.format(number as i32))
            }
            Field::Number(number) if number.is_finite() => {
                let digits = scratch.number.format_finite(number);
                // Other whole numbers were taken above, and a look at the digits would have to wait for them.
                let may_be_whole = number.abs() >= 1e9 || number == 0.0;
                Piece::of(if may_be_whole { digits.strip_suffix(".0").unwrap_or(digits) } else { digits })
            }
            Field::Number(_) | Field::Missing => self.missing.piece(),
            Field::Text(text) => Piece::of(self.text(text, &mut scratch.text)),
            Field::Name(name) => name.spelled.piece(),
        }
    }

    /// Adds a line. `field` is asked for each column in turn.
    #[inline(always)]
    pub fn line<'a>(&self, mut field: impl FnMut(usize) -> Field<'a>, lines: &mut Lines) {
        for (group, ends) in self.ends.chunks(AT_ONCE).enumerate() {
            let (mut pieces, mut room) = ([Piece::default(); AT_ONCE], lines.len + self.start.len + SHORT);
            for (index, scratch) in lines.scratch.iter_mut().enumerate().take(ends.len()) {
                pieces[index] = self.spell(field(group * AT_ONCE + index), scratch);
                room += pieces[index].len + ends[index].len;
            }
            if lines.bytes.len() < room {
                lines.bytes.resize(2 * room, 0);
            }
            let (bytes, mut at) = (&mut lines.bytes[..], lines.len);
            if group == 0 {
                at = self.start.piece().write(bytes, at);
            }
            for (piece, end) in pieces.iter().zip(ends) {
                at = piece.write(bytes, at);
                at = end.piece().write(bytes, at);
            }
            lines.len = at;
        }
    }
}
