//! What a user may say about a stream. Each option replaces a guess.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use skewstream::{Error, Result};

use crate::Format;

/// The mark between the whole and the fractional part of a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    /// 1,234.5
    #[default]
    Point,
    /// 1.234,5
    Comma,
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err(Error::unknown("decimal mark", name, ["point", "comma"])),
        }
    }
}

/// What a user may say about a stream. Columns are named in any letter case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StreamOptions {
    /// The label column.
    pub label: Option<String>,
    /// The class of interest; the rarest if none is given.
    pub positive: Option<String>,
    /// Whether the positive class becomes 1 and all others 0.
    pub binary: bool,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to read as numbers.
    pub numeric: Vec<String>,
    /// Columns to read as categories.
    pub nominal: Vec<String>,
    /// A column of row weights.
    pub weight: Option<String>,
    /// A column that names each row, so that its label can come later.
    pub id: Option<String>,
    /// The most rows to read, or the rows to generate.
    pub rows: Option<u64>,
    /// The file's format.
    pub format: Option<Format>,
    /// The separator of a CSV file: one character, `tab` or `space`.
    pub delimiter: Option<String>,
    /// Whether a CSV file has a header.
    pub header: Option<bool>,
    /// Lines to skip at the top of a CSV file.
    pub skip: Option<usize>,
    /// Names for the columns of a CSV file that has no header.
    pub names: Vec<String>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The spellings of a missing value, in place of the usual ones. An empty cell is always missing.
    pub missing: Option<Vec<String>>,
}
