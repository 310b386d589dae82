//! The one grammar that names a learner, detector, generator or evaluator: `oob(size=20, base=hat)`.

mod params;
mod parse;
mod registry;

use std::fmt;

pub(crate) use params::choice;
pub use params::{Param, ParamKind, ParamValue, Params};
pub use registry::{Component, Entry, Family, Recipe, entries, entry, register};
use serde::{Deserialize, Serialize};

/// A name with its arguments, as written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Spec {
    /// What is named.
    pub name: String,
    /// The parameters given, in order.
    pub args: Vec<(String, Value)>,
}

/// The value of a parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number.
    Number(f64),
    /// `true` or `false`.
    Flag(bool),
    /// A word, or another spec.
    Spec(Spec),
    /// `[a, b]`.
    List(Vec<Value>),
}

impl Spec {
    /// A name with no arguments.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), args: Vec::new() }
    }

    /// The value given for a parameter.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.args.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// Sets a parameter, replacing its value if it has one.
    pub fn set(&mut self, name: &str, value: Value) {
        match self.args.iter_mut().find(|(key, _)| key == name) {
            Some((_, old)) => *old = value,
            None => self.args.push((name.to_owned(), value)),
        }
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let args: Vec<String> = self.args.iter().map(|(name, value)| format!("{name}={value}")).collect();
        if args.is_empty() { f.pad(&self.name) } else { f.pad(&format!("{}({})", self.name, args.join(", "))) }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(x) if *x != 0.0 && !(1e-4..1e16).contains(&x.abs()) => write!(f, "{x:e}"),
            Self::Number(x) => write!(f, "{x}"),
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Spec(spec) => write!(f, "{spec}"),
            Self::List(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}

impl From<Spec> for String {
    fn from(spec: Spec) -> Self {
        spec.to_string()
    }
}

impl TryFrom<String> for Spec {
    type Error = crate::Error;

    fn try_from(text: String) -> crate::Result<Self> {
        text.parse()
    }
}
