//! Text a line at a time, in one buffer of bounded size.

use std::io::{ErrorKind, Read};
use std::ops::Range;

use skewstream::{Error, Result, bail, limits};

use super::input::Bytes;

const FIRST_BUFFER: usize = 128 << 10;
/// Bytes that always follow the text, so that a vector may be loaded at any place in it.
pub(super) const PADDING: usize = 64;

pub(super) struct Lines {
    input: Bytes,
    name: String,
    pub buffer: Vec<u8>,
    /// The text read and not yet returned.
    rest: Range<usize>,
    ended: bool,
    /// Whether the last line ended in a carriage return, so that a line feed next belongs to it.
    after_return: bool,
    /// Whether the rest of an overlong line is being dropped.
    dropping: bool,
    /// The number of the last line returned.
    pub number: u64,
    /// Whether that line met the end of the text before a line ending or a closing quote.
    pub unfinished: bool,
}

impl Lines {
    pub fn new(input: Bytes, name: &str) -> Self {
        let (buffer, name) = (vec![0; FIRST_BUFFER + PADDING], name.to_owned());
        let (rest, ended, after_return, dropping, number, unfinished) = Default::default();
        Self { input, name, buffer, rest, ended, after_return, dropping, number, unfinished }
    }

    /// Reads once more, making room first if there is none.
    fn fill(&mut self) -> Result<()> {
        self.buffer.copy_within(self.rest.clone(), 0);
        self.rest = 0..self.rest.len();
        if self.rest.end + PADDING == self.buffer.len() {
            self.buffer.resize(2 * self.rest.end + PADDING, 0);
        }
        let room = self.rest.end..self.buffer.len() - PADDING;
        match self.input.read(&mut self.buffer[room]) {
            Ok(count) => (self.rest.end, self.ended) = (self.rest.end + count, count == 0),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(Error::io(format!("{}, after line {}", self.name, self.number))(error)),
        }
        Ok(())
    }

    /// The coming text in whole lines: at least `bytes` and `lines` of it, unless it ends or a line is too long.
    pub fn peek(&mut self, bytes: usize, lines: usize) -> Result<&[u8]> {
        let breaks = |text: &[u8]| memchr::memchr2_iter(b'\n', b'\r', text.trim_ascii_start()).take(lines).count();
        while !self.ended
            && self.rest.len() < limits::LINE_BYTES
            && (self.rest.len() < bytes || breaks(&self.buffer[self.rest.clone()]) < lines)
        {
            self.fill()?;
        }
        let text = &self.buffer[self.rest.clone()];
        Ok(memchr::memrchr2(b'\n', b'\r', text).filter(|_| !self.ended).map_or(text, |last| &text[..=last]))
    }

    /// Whether a line with something in it can be had without waiting.
    pub fn has_line(&self) -> bool {
        self.ended || memchr::memchr2(b'\n', b'\r', self.buffer[self.rest.clone()].trim_ascii_start()).is_some()
    }

    /// The place in [`Self::buffer`] of the next line, without its ending.
    #[inline]
    pub fn next(&mut self) -> Result<Option<Range<usize>>> {
        let mut searched = 0;
        loop {
            if !self.rest.is_empty() && std::mem::take(&mut self.after_return) && self.buffer[self.rest.start] == b'\n'
            {
                self.rest.start += 1;
            }
            let found = memchr::memchr2(b'\n', b'\r', &self.buffer[self.rest.start + searched..self.rest.end]);
            if found.is_some() || (self.ended && !self.rest.is_empty()) {
                let line = self.rest.start..found.map_or(self.rest.end, |at| self.rest.start + searched + at);
                self.after_return = found.is_some() && self.buffer[line.end] == b'\r';
                (self.rest.start, searched) = (self.rest.end.min(line.end + 1), 0);
                if std::mem::take(&mut self.dropping) {
                    continue;
                }
                self.number += 1;
                self.unfinished = found.is_none() && !self.buffer[line.clone()].ends_with(b"\"");
                return Ok(Some(line));
            } else if self.ended {
                return Ok(None);
            } else if self.rest.len() >= limits::LINE_BYTES {
                self.rest = 0..0;
                if !std::mem::replace(&mut self.dropping, true) {
                    self.number += 1;
                    bail!(Data, "the line is longer than the limit of {} MiB", limits::LINE_BYTES >> 20);
                }
            }
            searched = self.rest.len();
            self.fill()?;
        }
    }
}
