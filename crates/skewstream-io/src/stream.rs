//! Whatever a user names as a stream.

use std::path::{Path, PathBuf};

use skewstream::data::{Block, Dictionary, Schema, Source};
use skewstream::generate::{DEFAULT_ROWS, Drift, Generated, Generator};
use skewstream::spec::{self, Family, Recipe};
use skewstream::{Error, Result, bail};

use crate::StreamOptions;
use crate::datasets::{DATASETS, Dataset};
use crate::read::{Encoding, Reader, Reading, Role, same_class};

/// Where a stream's rows come from.
#[derive(Clone)]
pub enum Origin {
    /// A file, or standard input for `-`.
    File(PathBuf),
    /// A named data set.
    Dataset(&'static Dataset),
    /// A generator.
    Generator(Recipe<dyn Generator>),
}

impl Origin {
    /// What some text names: a file relative to `folder` if there is one, else a data set or a generator.
    pub fn find(text: &str, folder: &Path) -> Result<Self> {
        let path = if text == "-" { PathBuf::from(text) } else { folder.join(text) };
        if text == "-" || (path.exists() && !path.is_dir()) {
            return Ok(Self::File(path));
        } else if let Some(dataset) = DATASETS.iter().find(|dataset| dataset.name == text) {
            return Ok(Self::Dataset(dataset));
        }
        let name = text.split('(').next().unwrap_or(text).trim();
        if spec::entry(Some(Family::Generator), name).is_ok() {
            return text.parse().map(Self::Generator);
        } else if name.contains(['.', '/', '\\'])
            || Path::new(text)
                .extension()
                .is_some_and(|ending| ending.to_string_lossy().chars().all(char::is_alphabetic))
            || path.is_dir()
        {
            let reason = if path.is_dir() { "this is a folder; name a file in it" } else { "there is no such file" };
            return Err(Error::io(path.display())(std::io::Error::new(std::io::ErrorKind::NotFound, reason)));
        }
        let entries = spec::entries();
        let generators = entries.iter().filter(|entry| entry.family == Family::Generator).map(|entry| &*entry.name);
        Err(Error::unknown(
            "file, generator or data set",
            name,
            generators.chain(DATASETS.iter().map(|dataset| dataset.name)),
        ))
    }

    /// Whether it is standard input or another pipe, whose rows can be read only once.
    pub fn is_pipe(&self) -> bool {
        matches!(self, Self::File(path) if path == Path::new("-") || !path.is_file())
    }

    /// Opens the stream. Only a generator uses the seed.
    pub fn open(&self, options: &StreamOptions, seed: u64, reading: Reading) -> Result<Stream> {
        let (rows, file) = match self {
            Self::File(path) => (Rows::Table(Box::new(Reader::open(path, options, reading)?)), Some(path.clone())),
            Self::Dataset(dataset) => {
                let path = dataset.locate()?;
                (Rows::Table(Box::new(Reader::open(&path, &dataset.options(options), reading)?)), Some(path))
            }
            Self::Generator(recipe) => {
                let StreamOptions { positive, rows, label, .. } = options.clone();
                if *options
                    != (StreamOptions {
                        positive,
                        rows,
                        label: label.filter(|label| label == "class"),
                        ..StreamOptions::default()
                    })
                {
                    bail!(
                        Usage,
                        "`{recipe}` is generated, so the options for reading a file do not apply; write it to one with `generate` first"
                    );
                }
                let mut generated = Generated::new(recipe, seed, options.rows.unwrap_or(DEFAULT_ROWS))?;
                reading.known.iter().try_for_each(|known| generated.continue_from(&known.schema))?;
                (Rows::Generated(Box::new(generated)), None)
            }
        };
        let credit = if let Self::Dataset(dataset) = self { Some(dataset.credit) } else { None };
        Ok(Stream { file, credit, ..Stream::new(rows, options) })
    }
}

enum Rows {
    Table(Box<Reader>),
    Generated(Box<Generated>),
}

/// An open stream.
pub struct Stream {
    rows: Rows,
    limit: Option<u64>,
    taken: u64,
    positive: Option<String>,
    file: Option<PathBuf>,
    credit: Option<&'static str>,
}

impl Stream {
    /// Opens a file, standard input (`-`), a named data set or a generator.
    pub fn open(text: &str, options: &StreamOptions, seed: u64) -> Result<Self> {
        Origin::find(text, Path::new(""))?.open(options, seed, Reading::default())
    }

    /// The stream of a reader that was opened with these options.
    pub fn of_reader(reader: Reader, options: &StreamOptions) -> Self {
        Self::new(Rows::Table(Box::new(reader)), options)
    }

    fn new(rows: Rows, options: &StreamOptions) -> Self {
        let positive = if options.binary { Some("1".to_owned()) } else { options.positive.clone() };
        Self { rows, limit: options.rows, taken: 0, positive, file: None, credit: None }
    }

    /// The file being read, if there is one.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The reader, unless the stream is generated.
    pub fn reader(&self) -> Option<&Reader> {
        if let Rows::Table(reader) = &self.rows { Some(reader) } else { None }
    }

    /// The generator, if the stream is generated.
    pub fn generated(&self) -> Option<&Generated> {
        if let Rows::Generated(generated) = &self.rows { Some(generated) } else { None }
    }

    /// The columns, features and classes so far.
    pub fn encoding(&self) -> Encoding {
        self.reader().map_or_else(|| Encoding::of_schema(self.schema().clone()), |reader| reader.encoding().clone())
    }

    /// The names of the rows last read; empty unless a column holds them.
    pub fn ids(&self) -> &[Box<[u8]>] {
        self.reader().map_or(&[], Reader::ids)
    }

    /// The weights of the rows that have [`Self::ids`]. A block keeps none for a row without a label.
    pub(crate) fn row_weights(&self) -> &[f64] {
        self.reader().map_or(&[], Reader::row_weights)
    }

    /// The code of a class of a table, which is added if no row has had it yet.
    pub(crate) fn class_code(&mut self, name: &str) -> Result<u32> {
        let Rows::Table(reader) = &mut self.rows else { bail!(Usage, "a generator's classes are fixed") };
        reader.class_code(name)
    }

    /// The drifts that are known to be in it.
    pub fn drifts(&self) -> Vec<Drift> {
        self.generated().map(Generated::drifts).unwrap_or_default()
    }

    /// What its user should know: its credit, the columns that were left out unasked, and doubtful spellings.
    pub fn notes(&self) -> Vec<String> {
        let columns = self.reader().into_iter().flat_map(|reader| &reader.encoding().columns);
        let left_out = columns.filter_map(|column| match &column.role {
            Role::LeftOut(reason) if reason != crate::read::ASKED => {
                Some(format!("column `{}` is left out: it is {reason}", column.name))
            }
            _ => None,
        });
        self.credit.map(str::to_owned).into_iter().chain(left_out).chain(self.spelling_notes()).collect()
    }

    /// The columns read so far whose categories may be one thing spelled in two ways. Only their user can tell.
    pub fn spelling_notes(&self) -> impl Iterator<Item = String> {
        self.schema().features().iter().filter_map(|feature| {
            let mut met = std::collections::HashMap::new();
            let (first, second) =
                feature.categories.names().into_iter().find_map(|name| {
                    Some((met.insert(name.trim_end_matches('.').to_lowercase(), name.clone())?, name))
                })?;
            Some(format!("column `{}` has both `{first}` and `{second}`, which count as two categories", feature.name))
        })
    }

    /// The positive class once the stream has been read: the one asked for, else a generator's minority, else `rarest`.
    pub fn positive(&self, rarest: u32) -> Result<u32> {
        let classes: &Dictionary = &self.schema().classes;
        let Some(name) = &self.positive else {
            return Ok(self
                .generated()
                .and_then(Generated::minority)
                .and_then(|name| classes.find(name.as_bytes()))
                .unwrap_or(rarest));
        };
        same_class(classes, name.as_bytes()).ok_or_else(|| self.encoding().unknown_positive(name))
    }
}

impl Source for Stream {
    fn schema(&self) -> &Schema {
        match &self.rows {
            Rows::Table(reader) => reader.schema(),
            Rows::Generated(generated) => generated.schema(),
        }
    }

    fn read(&mut self, block: &mut Block, limit: usize) -> Result<()> {
        match (&mut self.rows, self.limit.map_or(limit, |rows| (rows - self.taken).min(limit as u64) as usize)) {
            (_, 0) => block.truncate(0),
            (Rows::Table(reader), limit) => reader.read(block, limit)?,
            (Rows::Generated(generated), limit) => generated.read(block, limit)?,
        }
        self.taken += block.len() as u64;
        Ok(())
    }

    fn progress(&self) -> Option<f64> {
        let own = self.reader().map_or_else(|| self.generated()?.progress(), Reader::progress);
        self.limit.map(|rows| self.taken as f64 / rows.max(1) as f64).into_iter().chain(own).reduce(f64::max)
    }
}

/// A hash of a file's bytes, by which results and models know the file that they came from.
pub fn content_hash(path: &Path) -> Result<String> {
    hash_of_start(path, u64::MAX)
}

pub(crate) fn hash_of_start(path: &Path, bytes: u64) -> Result<String> {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    let read = std::fs::File::open(path).and_then(|file| {
        std::io::copy(&mut std::io::BufReader::with_capacity(1 << 18, std::io::Read::take(file, bytes)), &mut hasher)
    });
    read.map(|_| format!("{:032x}", hasher.digest128())).map_err(Error::io(path.display()))
}
