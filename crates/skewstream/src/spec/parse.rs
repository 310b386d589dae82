//! Reading a spec from text.

use std::str::FromStr;

use super::{Spec, Value};
use crate::{Error, Result, bail, limits};

impl FromStr for Value {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.len() > limits::SPEC_BYTES {
            bail!(Usage, "a spec of {} bytes is past the limit of {}", text.len(), limits::SPEC_BYTES);
        }
        let mut parser = Parser { text, rest: text };
        let value = parser.value(0)?;
        parser.skip_spaces();
        if parser.rest.is_empty() { Ok(value) } else { Err(parser.expected("the end")) }
    }
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.parse()? {
            Value::Spec(spec) => Ok(spec),
            other => bail!(Usage, "`{other}` is not a spec; one looks like `hat` or `oob(size=20)`"),
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn value(&mut self, depth: usize) -> Result<Value> {
        if depth > limits::SPEC_DEPTH {
            bail!(Usage, "the spec nests deeper than the limit of {} levels", limits::SPEC_DEPTH);
        }
        if self.eat("[") {
            return Ok(Value::List(self.items("]", |parser| parser.value(depth + 1))?));
        }
        // Quotes mean nothing, but Python users write them around words.
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) {
            let value = self.value(depth + 1)?;
            return if self.eat(quote) { Ok(value) } else { Err(self.expected("a closing quote")) };
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
            return self.number();
        }
        Ok(match self.word("a name, a number or a list")? {
            "true" | "True" => Value::Flag(true),
            "false" | "False" => Value::Flag(false),
            "None" => Value::Spec(Spec::named("none")),
            name => Value::Spec(Spec { name: name.to_owned(), args: self.args(depth)? }),
        })
    }

    fn args(&mut self, depth: usize) -> Result<Vec<(String, Value)>> {
        if !self.eat("(") {
            return Ok(Vec::new());
        }
        self.items(")", |parser| {
            let name = parser.word("a parameter, as in `size=20`")?;
            if !parser.eat("=") {
                return Err(parser.expected("`=`: parameters are given by name, as in `base=hat`"));
            }
            Ok((name.to_owned(), parser.value(depth + 1)?))
        })
    }

    fn items<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.rest.starts_with(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    fn number(&mut self) -> Result<Value> {
        let (digits, rest) = self.split(|c| c.is_ascii_alphanumeric() || "+-._".contains(c));
        let number = digits.replace('_', "").parse().ok().filter(|number: &f64| number.is_finite());
        let number = number.ok_or_else(|| self.expected("a finite number"))?;
        self.rest = rest;
        Ok(Value::Number(number))
    }

    fn word(&mut self, expected: &str) -> Result<&'a str> {
        self.skip_spaces();
        let (word, rest) = self.split(|c| c.is_alphanumeric() || c == '_');
        if !word.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Err(self.expected(expected));
        }
        self.rest = rest;
        Ok(word)
    }

    fn split(&self, keep: impl Fn(char) -> bool) -> (&'a str, &'a str) {
        self.rest.split_at(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()))
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start();
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_spaces();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> Error {
        let position = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        let shown: String = self.text.chars().take(200).collect();
        Error::Usage(format!("in `{shown}` at character {position}: expected {what}"))
    }
}
