//! A table as a stream.

use std::collections::VecDeque;
use std::path::Path;

use arrow_array::RecordBatchReader;
use skewstream::data::{Block, Schema, Source};
use skewstream::{Error, Result, bail};

use super::columns::{Encoded, Encoder, Encoding, Role, decide};
use super::formats::arff::Arff;
use super::formats::arrow::Arrow;
use super::formats::csv::Csv;
use super::formats::jsonl::JsonLines;
use super::formats::{Cells, Record, Table};
use super::input::{self, Input, Position};
use super::lines::Lines;
use crate::{Format, StreamOptions};

/// Columns are judged on the first rows: as many as hold these cells, within these bounds and bytes.
const SAMPLE_CELLS: usize = 100_000;
const SAMPLE_ROWS: (usize, usize) = (200, 4096);
const SAMPLE_BYTES: usize = 64 << 20;

/// How a table is read, beyond what the user says about it.
#[derive(Clone, Default)]
pub struct Reading {
    /// The encoding of a model that the table must fit.
    pub known: Option<Encoding>,
    /// Whether rows are handed on as soon as they come. Columns are then judged on the first row alone.
    pub live: bool,
    /// Whether the table may lack a label.
    pub label_optional: bool,
    /// Whether some of a model's columns may be absent, and then count as missing.
    pub features_optional: bool,
}

/// The part of a reader that depends on the format.
trait Rows: Send {
    fn fill(&mut self, state: &mut State, block: &mut Block, limit: usize) -> Result<()>;
}

struct State {
    name: String,
    encoder: Encoder,
    /// The role of a column that first appears along the way.
    if_new: Role,
    live: bool,
    ids: Vec<Box<[u8]>>,
    weights: Vec<f64>,
    /// An error that waits until the rows before it have been handed on.
    error: Option<Error>,
}

/// A table being read as a stream.
///
/// A bad row is an [`Error::Data`]. It comes after all the rows before it, and reading can then go on.
pub struct Reader {
    rows: Box<dyn Rows>,
    state: State,
    position: Position,
    layout: String,
}

impl Reader {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, options: &StreamOptions, reading: Reading) -> Result<Self> {
        let name = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
        match input::open(path, &name)? {
            Input::Text(bytes, position) => {
                Self::of_text(Lines::new(bytes, &name), &name, Format::of_path(path), options, reading, position)
            }
            Input::Parquet(file) => {
                let table = Arrow::parquet(file, &name)?;
                let position = table.position.clone();
                Self::start(table, &name, options, reading, position)
            }
        }
    }

    /// Reads text that is neither compressed nor marked with its encoding.
    pub fn from_text(
        text: impl std::io::Read + Send + 'static,
        name: &str,
        options: &StreamOptions,
        reading: Reading,
    ) -> Result<Self> {
        Self::of_text(Lines::new(Box::new(text), name), name, None, options, reading, Position::default())
    }

    /// Reads Arrow record batches.
    pub fn from_arrow(
        batches: Box<dyn RecordBatchReader + Send>,
        name: &str,
        options: &StreamOptions,
        reading: Reading,
    ) -> Result<Self> {
        Self::start(Arrow::new(batches, name), name, options, reading, Position::default())
    }

    fn of_text(
        mut lines: Lines,
        name: &str,
        named: Option<Format>,
        options: &StreamOptions,
        reading: Reading,
        position: Position,
    ) -> Result<Self> {
        let start = if reading.live { lines.peek(1, 1)? } else { lines.peek(32 << 10, 1)? };
        let seen =
            Arff::recognises(start).then_some(Format::Arff).or(JsonLines::recognises(start).then_some(Format::Jsonl));
        match options.format.or(seen).or(named) {
            Some(Format::Arff) => Self::start(Arff::open(lines, name)?, name, options, reading, position),
            Some(Format::Jsonl) => Self::start(JsonLines::open(lines), name, options, reading, position),
            Some(Format::Parquet) => bail!(Data, "{name} is not a Parquet file"),
            _ => Self::start(
                Csv::open(lines, options, reading.live).map_err(|error| error.at(name))?,
                name,
                options,
                reading,
                position,
            ),
        }
    }

    fn start<T: Table>(
        table: T,
        name: &str,
        options: &StreamOptions,
        reading: Reading,
        position: Position,
    ) -> Result<Self> {
        let mut rows = Sampled { table, sample: VecDeque::new(), held: false };
        let separator = rows.table.separator();
        let wanted = |columns: usize| match (&reading.known, reading.live) {
            // With a model, the sample only shows the decimal marks.
            (Some(known), live) if separator.is_none() || (live && separator == known.separator) => 0,
            (_, true) => 1,
            _ => (SAMPLE_CELLS / columns.max(1)).clamp(SAMPLE_ROWS.0, SAMPLE_ROWS.1),
        };
        let (mut sample, mut errors, mut size) = (Vec::new(), Vec::new(), 0);
        while sample.len() < wanted(rows.table.headings().len()) && size < SAMPLE_BYTES && errors.len() < 100 {
            match rows.table.advance() {
                Ok(true) => sample.push(Record::copy_of(&rows.table, rows.table.headings().len())),
                Ok(false) => break,
                Err(error @ Error::Data(_)) => {
                    errors.push((sample.len(), located::<T>(error, name, rows.table.place())))
                }
                Err(error) => return Err(error),
            }
            size += sample.last().map_or(0, Record::size);
        }
        let (headings, is_known) = (rows.table.headings(), reading.known.is_some());
        let encoding = match reading.known {
            Some(known) => known.adjusted(options).map_err(|error| error.at(name))?,
            None if sample.is_empty() && errors.is_empty() => bail!(Data, "{name} has no rows"),
            None if sample.is_empty() => return Err(errors.remove(0).1),
            None => decide(headings, &sample, options, rows.table.label_is_last(), !reading.label_optional)
                .map_err(|error| error.at(name))?,
        };
        let known_columns = encoding.columns.len();
        let mut encoder = Encoder::new(encoding);
        // A model's features are fixed where the format fixes its columns; the keys of JSON Lines come and go.
        let fixed = is_known && !headings.is_empty();
        // Rows that are only predicted can make no use of a new key.
        let is_closed = fixed || (is_known && reading.label_optional);
        let if_new = if is_closed { Role::LeftOut("not in the model".to_owned()) } else { Role::Empty };
        encoder.connect(headings, &if_new);
        if is_known && options.decimal.is_none() {
            encoder.adopt_decimals(&sample, separator).map_err(|error| error.at(name))?;
        }
        encoder.encoding.separator = separator;
        let absent = encoder.unmatched_features();
        // An unknown column beside an absent one is likely to be that one under another name.
        let some_will_do = reading.features_optional
            && encoder.encoding.columns.len() == known_columns
            && absent.len() < encoder.encoding.schema.features().len();
        if fixed && !absent.is_empty() && !some_will_do {
            bail!(
                Data,
                "{name} lacks {} of the model's columns: {}",
                absent.len(),
                absent[..absent.len().min(10)].join(", ")
            );
        } else if is_known && encoder.encoding.schema.label.is_empty() && !reading.label_optional {
            bail!(Usage, "the model was given its labels apart from its rows; name their column with --label");
        } else if fixed && !encoder.has_label() && !reading.label_optional {
            bail!(Data, "{name} lacks the model's label column `{}`", encoder.encoding.schema.label);
        }
        if fixed
            && encoder.id.is_none()
            && let Some(id) = &options.id
        {
            return Err(Error::unknown("column", id, headings.iter().map(|heading| &*heading.name)).at(name));
        }
        encoder.expects_ids = encoder.id.is_some() || (!fixed && encoder.encoding.has_ids());
        rows.sample = sample.into_iter().map(Ok).collect();
        errors.into_iter().rev().for_each(|(before, error)| rows.sample.insert(before, Err(error)));
        let state = State {
            name: name.to_owned(),
            encoder,
            if_new,
            live: reading.live,
            ids: Vec::new(),
            weights: Vec::new(),
            error: None,
        };
        Ok(Self { layout: rows.table.layout(), rows: Box::new(rows), state, position })
    }

    /// The columns, features and classes so far.
    pub fn encoding(&self) -> &Encoding {
        &self.state.encoder.encoding
    }

    /// The code of a class, which is added if no row has had it yet.
    pub(crate) fn class_code(&mut self, name: &str) -> Result<u32> {
        self.state.encoder.encoding.class_code(name.as_bytes())
    }

    /// The format and what was decided about it, in words.
    pub fn layout(&self) -> &str {
        &self.layout
    }

    /// Whether its rows have names.
    pub fn has_ids(&self) -> bool {
        self.state.encoder.expects_ids
    }

    pub(crate) fn row_weights(&self) -> &[f64] {
        &self.state.weights
    }

    /// The names of the rows last read, if the table has a column for them.
    pub fn ids(&self) -> &[Box<[u8]>] {
        &self.state.ids
    }
}

fn located<T: Table>(error: Error, name: &str, place: u64) -> Error {
    let unit = if T::IS_TEXT { "line" } else { "row" };
    match error {
        Error::Data(message) if message.starts_with("column ") || message.starts_with("character ") => {
            Error::Data(format!("{name}, {unit} {place}, {message}"))
        }
        error => error.at(format!("{name}, {unit} {place}")),
    }
}

impl Source for Reader {
    fn schema(&self) -> &Schema {
        &self.encoding().schema
    }

    fn read(&mut self, block: &mut Block, limit: usize) -> Result<()> {
        self.state.ids.clear();
        self.state.weights.clear();
        block.reset(self.schema().width());
        self.state.error.take().map_or_else(|| self.rows.fill(&mut self.state, block, limit), Err)
    }

    fn progress(&self) -> Option<f64> {
        self.position.share()
    }
}

/// A table whose first rows have been taken out as a sample.
struct Sampled<T> {
    table: T,
    sample: VecDeque<Result<Record>>,
    /// Whether the table's current row has yet to be handed on.
    held: bool,
}

impl State {
    /// Writes a row to place `index`. False if it must open a block of its own, because it brings a new feature.
    #[inline(always)]
    fn put<T: Table>(&mut self, row: &impl Cells, block: &mut Block, index: usize) -> Result<bool> {
        let weight = loop {
            if index == block.len() {
                block.add_rows(if self.live { 1 } else { 16 });
            }
            match self
                .encoder
                .encode(row, T::IS_TEXT, block, index)
                .map_err(|error| located::<T>(error, &self.name, row.place()))?
            {
                Encoded::Row(weight) => break weight,
                Encoded::NeedsFeatures if index > 0 => return Ok(false),
                Encoded::NeedsFeatures => {
                    self.encoder.add_features(row);
                    block.reset(self.encoder.encoding.schema.width());
                }
            }
        };
        if self.encoder.expects_ids {
            self.ids.push(self.encoder.id.map(|column| row.cell(column).spelled().into()).unwrap_or_default());
            self.weights.push(weight);
        }
        Ok(true)
    }
}

impl<T: Table> Sampled<T> {
    /// Hands on the next row. False at the end of the table or of the block.
    #[inline(always)]
    fn next(&mut self, state: &mut State, block: &mut Block, index: usize) -> Result<bool> {
        if let Some(record) = self.sample.pop_front() {
            let record = record?;
            let taken = state.put::<T>(&record, block, index)?;
            if !taken {
                self.sample.push_front(Ok(record));
            }
            return Ok(taken);
        }
        if !std::mem::take(&mut self.held) {
            let would_wait = state.live && index > 0 && !self.table.is_ready();
            if would_wait
                || !self.table.advance().map_err(|error| located::<T>(error, &state.name, self.table.place()))?
            {
                return Ok(false);
            } else if self.table.headings().len() != state.encoder.columns() {
                state.encoder.connect(self.table.headings(), &state.if_new);
            }
        }
        self.held = !state.put::<T>(&self.table, block, index)?;
        Ok(!self.held)
    }
}

impl<T: Table> Rows for Sampled<T> {
    fn fill(&mut self, state: &mut State, block: &mut Block, limit: usize) -> Result<()> {
        let mut count = 0;
        while count < limit {
            match self.next(state, block, count) {
                Ok(true) => count += 1,
                Ok(false) => break,
                Err(error) => {
                    state.error = Some(error);
                    break;
                }
            }
        }
        block.truncate(count);
        state.error.take_if(|_| count == 0).map_or(Ok(()), Err)
    }
}
