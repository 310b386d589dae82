//! The file formats.

use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use skewstream::{Error, Result, bail};

/// A format for tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Separated values; written with commas.
    Csv,
    /// Values separated by tabs.
    Tsv,
    /// The format of Weka and MOA.
    Arff,
    /// A JSON object per line.
    Jsonl,
    /// Apache Parquet.
    Parquet,
}

const NAMES: [(&str, Format); 6] = [
    ("csv", Format::Csv),
    ("tsv", Format::Tsv),
    ("arff", Format::Arff),
    ("jsonl", Format::Jsonl),
    ("ndjson", Format::Jsonl),
    ("parquet", Format::Parquet),
];

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, format)| *format).ok_or_else(|| Error::unknown("format", name, NAMES.map(|(known, _)| known)))
    }
}

/// Endings that promise another program a kind of file, or of archive, that is not written here.
const OTHER_FORMATS: [&str; 11] = ["xlsx", "xls", "ods", "json", "xml", "html", "feather", "arrow", "orc", "db", "pkl"];
const OTHER_ARCHIVES: [&str; 4] = ["zip", "xz", "bz2", "7z"];

impl Format {
    /// The format to write to a file: the one asked for, else the one that its name states, else the usual one.
    pub fn for_output(path: &Path, asked: Option<Self>, usual: Self) -> Result<Self> {
        let name = path.to_string_lossy().to_lowercase();
        let ending = name
            .rsplit('.')
            .take(name.matches('.').count())
            .find(|ending| !["gz", "zst"].contains(ending))
            .unwrap_or_default();
        if OTHER_ARCHIVES.contains(&ending) || (asked.is_none() && OTHER_FORMATS.contains(&ending)) {
            bail!(
                Usage,
                "{}: .{ending} files cannot be written; end the name in .csv, .tsv, .arff, .jsonl or .parquet, and then in .gz or .zst to compress it",
                path.display()
            );
        }
        Ok(asked.or(Self::of_path(path)).unwrap_or(usual))
    }

    /// The format that a file's name states, before any ending for its compression.
    pub fn of_path(path: &Path) -> Option<Self> {
        path.file_name()?
            .to_str()?
            .split('.')
            .skip(1)
            .collect::<Vec<_>>()
            .iter()
            .rev()
            .take(2)
            .find_map(|ending| ending.parse().ok())
    }
}
