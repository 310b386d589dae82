//! ARFF, as Weka defines it and MOA writes it.

use skewstream::data::Dictionary;
use skewstream::{Error, Result, bail, limits};

use super::fields::{Fields, Syntax};
use super::{Cells, Declared, Heading, Record, Table};
use crate::read::cells::{Cell, trim};
use crate::read::lines::Lines;

/// The words and marks of one line.
struct Tokens<'a> {
    rest: &'a [u8],
    word: &'a mut Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Bare,
    Quoted,
    Mark(u8),
    End,
}

impl Tokens<'_> {
    /// The next token. A word's text is left in `self.word`; a bare one runs on over spaces if `spaces` allows.
    fn next(&mut self, spaces: bool) -> Result<Token> {
        self.rest = self.rest.trim_ascii_start();
        self.word.clear();
        match *self.rest {
            [] | [b'%', ..] => Ok(Token::End),
            [mark @ (b',' | b'{' | b'}'), ..] => {
                self.rest = &self.rest[1..];
                Ok(Token::Mark(mark))
            }
            [quote @ (b'\'' | b'"'), ..] => self.quoted(quote),
            _ => {
                let ends = |byte: &u8| b",{}%".contains(byte) || (!spaces && byte.is_ascii_whitespace());
                let (word, rest) = self.rest.split_at(self.rest.iter().position(ends).unwrap_or(self.rest.len()));
                self.word.extend(word.trim_ascii());
                self.rest = rest;
                Ok(Token::Bare)
            }
        }
    }

    fn quoted(&mut self, quote: u8) -> Result<Token> {
        let mut bytes = self.rest[1..].iter();
        while let Some(&byte) = bytes.next() {
            if byte == quote {
                self.rest = bytes.as_slice();
                return Ok(Token::Quoted);
            }
            self.word.push(match (byte, if byte == b'\\' { bytes.next() } else { None }) {
                (_, Some(b'n')) => b'\n',
                (_, Some(b'r')) => b'\r',
                (_, Some(b't')) => b'\t',
                (_, Some(&escaped)) => escaped,
                (plain, None) => plain,
            });
        }
        bail!(Data, "a quote is never closed")
    }

    fn text(&self) -> String {
        Dictionary::show(self.word)
    }

    fn attribute(&mut self) -> Result<Heading> {
        let (Token::Bare | Token::Quoted) = self.next(false)? else { bail!(Data, "the attribute has no name") };
        let name = self.text();
        let declared = match (self.next(false)?, &*self.text().to_lowercase()) {
            (Token::Mark(b'{'), _) => {
                Declared::Nominal(Some(self.categories().map_err(|error| error.at(format!("attribute `{name}`")))?))
            }
            (Token::Bare, kind) if ["numeric", "real", "integer"].iter().any(|known| kind.starts_with(known)) => {
                Declared::Numeric
            }
            (Token::Bare, "string") => Declared::Nothing,
            (Token::Bare, "date") => Declared::Date,
            (Token::Bare, "relational") => {
                bail!(Data, "attribute `{name}` is relational; flatten its bags into rows first")
            }
            (_, kind) => {
                bail!(Data, "attribute `{name}` has the type `{kind}`; use numeric, string, date or a list in braces")
            }
        };
        Ok(Heading { name, declared })
    }

    fn categories(&mut self) -> Result<Dictionary> {
        let (spaces, mut names) = (self.rest.contains(&b','), Vec::new());
        loop {
            match self.next(spaces)? {
                Token::Bare | Token::Quoted => names.push(trim(self.word).to_vec()),
                Token::Mark(b',') => {}
                Token::Mark(b'}') => return Ok(names.into_iter().collect()),
                _ => bail!(Data, "the list of categories lacks its closing brace"),
            }
        }
    }

    fn cell(&self, token: Token) -> Cell<'_> {
        if token == Token::Bare && self.word[..] == *b"?" { Cell::Missing } else { Cell::text(self.word) }
    }

    /// Reads a row into an empty record.
    fn row(&mut self, headings: &[Heading], record: &mut Record) -> Result<()> {
        // Weka also takes white space between values, so a line without commas is split there.
        let spaces = self.rest.contains(&b',') && !self.rest.contains(&b'\t');
        let mut token = self.next(spaces)?;
        if token == Token::Mark(b'{') {
            self.sparse_values(headings, record)?;
            token = self.next(false)?;
        }
        let mut after_comma = false;
        loop {
            match token {
                Token::End => return Ok(()),
                Token::Bare | Token::Quoted => record.set(record.len(), self.cell(token)),
                Token::Mark(b',') if (after_comma || record.len() == 0) && record.len() < headings.len() => {
                    record.set(record.len(), Cell::Missing)
                }
                Token::Mark(b',') => {}
                Token::Mark(b'{') if record.len() == headings.len() => record.weight = self.weight()?,
                Token::Mark(mark) => bail!(
                    Data,
                    "column {}: unexpected `{}`; put the value in quotes",
                    record.len() + 1,
                    char::from(mark)
                ),
            }
            after_comma = token == Token::Mark(b',');
            token = self.next(spaces).map_err(|error| error.at(format!("column {}", record.len() + 1)))?;
        }
    }

    fn weight(&mut self) -> Result<f64> {
        self.next(false)?;
        match (fast_float2::parse(&*self.word), self.next(false)?) {
            (Ok(weight), Token::Mark(b'}')) => Ok(weight),
            _ => bail!(Data, "the row's weight must be a number in braces"),
        }
    }

    /// A value that a sparse row leaves out is 0, or the first category.
    fn sparse_values(&mut self, headings: &[Heading], record: &mut Record) -> Result<()> {
        for (column, heading) in headings.iter().enumerate() {
            match &heading.declared {
                Declared::Numeric => record.set(column, Cell::Number(0.0)),
                Declared::Nominal(Some(categories)) => {
                    record.set(column, categories.bytes(0).map_or(Cell::Missing, Cell::text))
                }
                _ => record.set(column, Cell::Missing),
            }
        }
        loop {
            match self.next(false)? {
                Token::Mark(b'}') => return Ok(()),
                Token::Mark(b',') => continue,
                Token::Bare => {}
                _ => bail!(Data, "a sparse row must be pairs of an index and a value, in braces"),
            }
            let Some(column) = self.text().parse().ok().filter(|&column: &usize| column < headings.len()) else {
                bail!(Data, "`{}` is no attribute's index; they run from 0 to {}", self.text(), headings.len() - 1);
            };
            let token @ (Token::Bare | Token::Quoted) = self.next(true)? else {
                bail!(Data, "column {}: the index has no value", column + 1)
            };
            record.set(column, self.cell(token));
        }
    }
}

pub(in crate::read) struct Arff {
    fields: Fields,
    headings: Vec<Heading>,
    word: Vec<u8>,
}

impl Arff {
    /// Whether text begins as an ARFF file does.
    pub fn recognises(text: &[u8]) -> bool {
        let lines = text
            .split(|byte| b"\r\n".contains(byte))
            .map(<[u8]>::trim_ascii)
            .filter(|line| !line.is_empty() && line[0] != b'%');
        let begins = |line: &[u8], word: &str| {
            line.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
        };
        lines.take(3).any(|line| begins(line, "@relation") || begins(line, "@attribute"))
    }

    pub fn open(mut lines: Lines, name: &str) -> Result<Self> {
        let (mut headings, mut word) = (Vec::new(), Vec::new());
        let mut read_header = || {
            while let Some(line) = lines.next()? {
                let mut tokens = Tokens { rest: &lines.buffer[line], word: &mut word };
                // Like MOA, pass over whatever stands before the attributes, even a damaged first line.
                match (tokens.next(false).unwrap_or(Token::Quoted), &*tokens.text().to_lowercase()) {
                    (Token::Bare, "@attribute") if headings.len() < limits::COLUMNS => {
                        headings.push(tokens.attribute()?)
                    }
                    (Token::Bare, "@attribute") => {
                        bail!(Data, "more than {} columns, which is the limit", limits::COLUMNS)
                    }
                    (Token::Bare, "@data") if !headings.is_empty() => return Ok(()),
                    (Token::Bare, "@data") => break,
                    (token, text)
                        if token == Token::End || headings.is_empty() || text == "@inputs" || text == "@outputs" => {}
                    (_, text) => bail!(Data, "expected @attribute or @data, but found `{text}`"),
                }
            }
            bail!(Data, "an ARFF file needs its @attribute lines and then @data")
        };
        read_header().map_err(|error: Error| error.at(format!("{name}, line {}", lines.number.max(1))))?;
        Ok(Self { fields: Fields::new(lines), headings, word })
    }
}

impl Cells for Arff {
    #[inline(always)]
    fn cell(&self, column: usize) -> Cell<'_> {
        self.fields.cell(column)
    }

    fn place(&self) -> u64 {
        self.fields.place()
    }

    fn weight(&self) -> f64 {
        self.fields.record.weight
    }

    fn is_unfinished(&self) -> bool {
        self.fields.lines.unfinished
    }
}

impl Table for Arff {
    fn headings(&self) -> &[Heading] {
        &self.headings
    }

    #[inline]
    fn advance(&mut self) -> Result<bool> {
        let expected = self.headings.len();
        while let Some(line) = self.fields.lines.next()? {
            self.fields.record.weight = 1.0;
            let plain =
                self.fields.split_plain(line.clone(), Syntax { delimiter: b',', quote: b'\'', special: *b"\\\"{%" });
            if plain
                && self.fields.len() >= expected
                && self.fields.is_blank_from(expected)
                && !self.fields.is_blank_from(expected - 1)
            {
                return Ok(true);
            }
            self.fields.use_record();
            Tokens { rest: &self.fields.lines.buffer[line], word: &mut self.word }
                .row(&self.headings, &mut self.fields.record)?;
            match self.fields.len() {
                0 => {}
                found if found == expected => return Ok(true),
                found if found < expected => {
                    bail!(
                        Data,
                        "the row has {found} of {expected} values, and ends before column {} (`{}`); write ? for a missing value",
                        found + 1,
                        self.headings[found].name
                    )
                }
                found => bail!(
                    Data,
                    "the row has {found} values, but there are only {expected} attributes, so column {} has no name",
                    expected + 1
                ),
            }
        }
        Ok(false)
    }

    fn is_ready(&self) -> bool {
        self.fields.lines.has_line()
    }

    fn label_is_last(&self) -> bool {
        true
    }

    fn layout(&self) -> String {
        "ARFF".to_owned()
    }
}
