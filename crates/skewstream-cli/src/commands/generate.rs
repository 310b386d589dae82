//! `skewstream generate`.

use std::path::PathBuf;

use clap::Args;
use skewstream::Result;
use skewstream::data::Source;
use skewstream::generate::{DEFAULT_ROWS, Generated};
use skewstream_io::Format;
use skewstream_io::write::{Output, write_stream};

use crate::progress::Progress;

/// Write a generated stream to a file or a pipe
#[derive(Args)]
#[command(before_help = "\
Examples:
  skewstream generate 'clusters(drift=movement, minority=0.05)' -o clusters.csv
  skewstream generate 'imbalance(base=agrawal, minority=0.001)' --rows 1000000 -o loans.arff.gz")]
pub struct Generate {
    /// A generator's spec; `skewstream list` shows them
    #[arg(value_name = "SPEC")]
    generator: String,
    /// Rows to write
    #[arg(long, value_name = "N", default_value_t = DEFAULT_ROWS, value_parser = clap::value_parser!(u64).range(..=1_000_000_000_000_000))]
    rows: u64,
    /// The generator's seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The file, or `-` for standard output; .gz or .zst at its end compresses it
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// csv, tsv, arff, jsonl or parquet [default: by the file's name, else csv]
    #[arg(long)]
    format: Option<Format>,
}

impl Generate {
    pub fn run(self) -> Result<()> {
        let recipe = self.generator.parse()?;
        let mut stream = Generated::new(&recipe, self.seed, self.rows)?;
        let progress = (self.output.as_os_str() != "-").then(Progress::new);
        let (format, output) =
            (Format::for_output(&self.output, self.format, Format::Csv)?, Output::create(&self.output, [])?);
        write_stream(&mut stream, output, format, &recipe.to_string(), |stream| {
            progress.iter().for_each(|progress| progress.set(stream.progress(), String::new));
            Ok(())
        })
    }
}
