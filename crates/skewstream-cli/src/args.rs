//! Options that several commands share.

use std::num::NonZeroUsize;

use clap::Args;
use skewstream::Result;
use skewstream::evaluate::Protocol;
use skewstream::metrics::Scoring;
use skewstream_io::{Decimal, Format, Stream, StreamOptions};

use crate::show;

#[derive(Args)]
pub struct StreamArgs {
    /// A file, `-` for standard input, a generator such as 'sine1(drift=real)', or a named data set
    pub stream: String,
    /// The label column [default: the last of an ARFF or headerless file, else the one that looks like it]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// The class of interest [default: the rarest]
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    positive: Option<String>,
    /// Leave a column out; may be repeated
    #[arg(long, value_name = "COL")]
    ignore: Vec<String>,
    /// Stop after this many rows [default: all of a file, 100000 of a generator]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000_000_000_000))]
    rows: Option<u64>,
    /// The seed of the generator and the learners
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// A column of row weights
    #[arg(long, value_name = "COL", help_heading = READING)]
    weight: Option<String>,
    /// Turn the --positive class into 1 and all others into 0
    #[arg(long, help_heading = READING)]
    binary: bool,
    /// Read a column as numbers; may be repeated
    #[arg(long, value_name = "COL", help_heading = READING)]
    numeric: Vec<String>,
    /// Read a column as categories; may be repeated
    #[arg(long, value_name = "COL", help_heading = READING)]
    nominal: Vec<String>,
    /// The file's format: csv, tsv, arff, jsonl or parquet
    #[arg(long, help_heading = READING)]
    format: Option<Format>,
    /// The separator: one character, `tab` or `space`
    #[arg(long, value_name = "CHAR", help_heading = READING)]
    delimiter: Option<String>,
    /// Whether the first row names the columns
    #[arg(long, value_name = "true|false", help_heading = READING, hide_possible_values = true)]
    header: Option<bool>,
    /// Lines to skip above the header
    #[arg(long, value_name = "N", help_heading = READING)]
    skip: Option<usize>,
    /// Names for the columns of a file without a header, separated by commas
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', help_heading = READING)]
    names: Vec<String>,
    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK", help_heading = READING)]
    decimal: Option<Decimal>,
    /// A spelling of a missing value, in place of the usual ones; may be repeated
    #[arg(long, value_name = "TEXT", help_heading = READING, allow_negative_numbers = true)]
    missing: Option<Vec<String>>,
}

const READING: &str = "Reading a file (each replaces a guess)";

impl StreamArgs {
    pub fn options(&self) -> StreamOptions {
        StreamOptions {
            label: self.label.clone(),
            positive: self.positive.clone(),
            binary: self.binary,
            ignore: self.ignore.clone(),
            numeric: self.numeric.clone(),
            nominal: self.nominal.clone(),
            weight: self.weight.clone(),
            id: None,
            rows: self.rows,
            format: self.format,
            delimiter: self.delimiter.clone(),
            header: self.header,
            skip: self.skip,
            names: self.names.clone(),
            decimal: self.decimal,
            missing: self.missing.clone(),
        }
    }

    /// Opens the stream and shows its notes.
    pub fn open(&self) -> Result<Stream> {
        Stream::open(&self.stream, &self.options(), self.seed).map(noted)
    }
}

/// Shows a stream's notes.
pub fn noted(stream: Stream) -> Stream {
    stream.notes().into_iter().for_each(|note| show::note(format!("note: {note}")));
    stream
}

#[derive(Args)]
pub struct MemoryArgs {
    /// MiB of rows that may be held in memory
    #[arg(long, value_name = "MIB", default_value_t = 2048)]
    memory: usize,
}

impl MemoryArgs {
    pub fn bytes(&self) -> usize {
        self.memory.saturating_mul(1 << 20)
    }
}

#[derive(Args)]
pub struct ProtocolArgs {
    /// Rows that pass before a row's label arrives
    #[arg(long, value_name = "N", default_value_t = 0)]
    delay: usize,
    /// Record a curve: whole, window(size=1000), blocks(at=[...]), fading(factor=0.999) or holdout(train=, test=)
    #[arg(long, value_name = "SPEC")]
    evaluator: Option<String>,
    /// How many times as much recall counts as precision in F-beta
    #[arg(long, value_name = "X", default_value_t = Scoring::default().beta)]
    beta: f64,
    /// The share of rows on which alerts may be raised, for alert precision and recall
    #[arg(long, value_name = "SHARE", default_value_t = Scoring::default().alert_share)]
    alert_share: f64,
}

impl ProtocolArgs {
    pub fn protocol(&self) -> Result<Protocol> {
        let evaluator = self.evaluator.as_deref().map(str::parse).transpose()?;
        let protocol = Protocol {
            evaluator,
            delay: self.delay,
            scoring: Scoring { beta: self.beta, alert_share: self.alert_share },
        };
        protocol.check().map(|()| protocol)
    }
}

pub fn thread_count() -> clap::builder::RangedU64ValueParser<usize> {
    clap::builder::RangedU64ValueParser::new().range(1..=1024)
}

pub fn all_cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}
