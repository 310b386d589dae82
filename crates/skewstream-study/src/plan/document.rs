//! A plan's TOML, taken apart key by key so that every error can name its line.

use std::ops::Range;

use serde::de::{DeserializeOwned, IntoDeserializer};
use skewstream::{Error, Result, bail};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub text: &'a str,
    pub name: &'a str,
}

impl Text<'_> {
    fn place(self, offset: usize) -> String {
        format!("{}, line {}", self.name, 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count())
    }

    fn error(self, error: &toml::de::Error, near: usize) -> Error {
        Error::Usage(format!("{}: {}", self.place(error.span().map_or(near, |span| span.start)), error.message()))
    }
}

/// A table of the plan.
pub(super) struct Section<'a> {
    source: Text<'a>,
    table: DeTable<'a>,
    span: Range<usize>,
    asked: Vec<&'static str>,
}

impl<'a> Section<'a> {
    pub fn parse(source: Text<'a>) -> Result<Self> {
        let table = DeTable::parse(source.text).map_err(|error| source.error(&error, 0))?;
        Ok(Self { source, span: table.span(), table: table.into_inner(), asked: Vec::new() })
    }

    pub fn place(&self) -> String {
        self.source.place(self.span.start)
    }

    pub fn take<T: DeserializeOwned>(&mut self, key: &'static str) -> Result<Option<T>> {
        self.take_with(key, Ok)
    }

    /// Removes a key and converts its value.
    pub fn take_with<T: DeserializeOwned, U>(
        &mut self,
        key: &'static str,
        convert: impl FnOnce(T) -> Result<U>,
    ) -> Result<Option<U>> {
        self.asked.push(key);
        let Some(value) = self.table.remove(key) else { return Ok(None) };
        let start = value.span().start;
        let value = T::deserialize(value.into_deserializer()).map_err(|error| self.source.error(&error, start))?;
        convert(value).map(Some).map_err(|error| error.at(self.source.place(start)))
    }

    pub fn require<T: DeserializeOwned, U>(
        &mut self,
        key: &'static str,
        convert: impl FnOnce(T) -> Result<U>,
    ) -> Result<U> {
        self.take_with(key, convert)?.ok_or_else(|| Error::Usage(format!("{}: `{key}` is missing", self.place())))
    }

    /// Removes a list of tables. A string in it stands for a table with just the key `main`.
    pub fn sections(&mut self, key: &'static str, main: &'static str) -> Result<Vec<Self>> {
        self.asked.push(key);
        let Some(list) = self.table.remove(key) else { return Ok(Vec::new()) };
        let (source, start) = (self.source, list.span().start);
        let DeValue::Array(items) = list.into_inner() else {
            bail!(Usage, "{}: `{key}` must be a list", source.place(start))
        };
        let section = |item: Spanned<DeValue<'a>>| {
            let span = item.span();
            let table = match item.into_inner() {
                DeValue::Table(table) => table,
                value => {
                    DeTable::from_iter([(Spanned::new(span.clone(), main.into()), Spanned::new(span.clone(), value))])
                }
            };
            Self { source, table, span, asked: Vec::new() }
        };
        Ok(items.into_iter().map(section).collect())
    }

    /// Reads all the keys that are left.
    pub fn rest<T: DeserializeOwned>(self) -> Result<T> {
        let table = Spanned::new(self.span.clone(), DeValue::Table(self.table));
        T::deserialize(table.into_deserializer()).map_err(|error| match self.source.error(&error, self.span.start) {
            Error::Usage(message) if message.contains("unknown field") => {
                Error::Usage(format!("{message}, `{}`", self.asked.join("`, `")))
            }
            error => error,
        })
    }

    /// Refuses any key that is left.
    pub fn finish(self) -> Result<()> {
        let unknown = |key: &Spanned<_>| {
            Error::unknown("key", key.get_ref() as &std::borrow::Cow<'_, str>, self.asked.iter().copied())
                .at(self.source.place(key.span().start))
        };
        self.table.keys().next().map_or(Ok(()), |key| Err(unknown(key)))
    }
}
