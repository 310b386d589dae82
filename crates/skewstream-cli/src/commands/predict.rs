//! `skewstream predict`.

use std::path::PathBuf;

use clap::Args;
use skewstream::data::{Block, Row, Scores, Source};
use skewstream::{Result, bail};
use skewstream_io::live::Answers;
use skewstream_io::read::Reading;
use skewstream_io::write::Output;
use skewstream_io::{Format, Origin, SavedModel, StreamOptions};

use super::learn::{columns, note_new_keys, read_or_report};
use crate::args::{StreamArgs, noted};

/// Predict rows with a model, which is never changed
#[derive(Args)]
#[command(before_help = "Examples:\n  skewstream predict today.csv --model fraud.model --id payment -o scores.csv")]
pub struct Predict {
    /// The model's file
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    /// A column that names each row, to repeat beside its prediction
    #[arg(long, value_name = "COL")]
    id: Option<String>,
    /// The file for the predictions, or `-` for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// jsonl, csv, tsv or parquet [default: by the file's name, else jsonl]
    #[arg(long, value_name = "FORMAT")]
    output_format: Option<Format>,
    #[command(flatten)]
    input: StreamArgs,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        let (SavedModel { model, encoding, .. }, origin) =
            (SavedModel::load(&self.model)?, Origin::find(&self.input.stream, "".as_ref())?);
        let (classes, options) =
            (encoding.schema.classes.clone(), StreamOptions { id: self.id, ..self.input.options() });
        let reading = Reading {
            known: Some(encoding.without_label()),
            live: origin.is_pipe(),
            label_optional: true,
            ..Reading::default()
        };
        let mut stream = noted(origin.open(&StreamOptions { label: None, ..options }, self.input.seed, reading)?);
        let output = Output::create(&self.output, stream.file().into_iter().chain([&*self.model]))?;
        let format = Format::for_output(&self.output, self.output_format, Format::Jsonl)?;
        let mut answers =
            Answers::new(output, format, &classes, stream.reader().is_some_and(|reader| reader.has_ids()))?;
        let (mut block, mut scores, mut rows) = (Block::default(), Scores::default(), 0);
        let known_columns = columns(&stream).len();
        let mut noted = known_columns;
        loop {
            match read_or_report(&mut stream, &mut block, usize::MAX, origin.is_pipe())? {
                None => continue,
                Some(0) => return answers.finish(),
                Some(_) => model.predict(block.rows().features, &mut scores)?,
            }
            note_new_keys(&stream, &mut noted, "unknown keys are left out");
            if rows == 0
                && noted > known_columns
                && !origin.is_pipe()
                && block.rows().features.iter().all(Row::is_blank)
            {
                let some: Vec<&str> = stream.schema().features().iter().take(5).map(|feature| &*feature.name).collect();
                bail!(Data, "{} has none of the model's features, such as {}", self.input.stream, some.join(", "));
            }
            answers.write(rows + 1, stream.ids(), &scores, &classes, (model.class_rows().len(), &[]))?;
            answers.flush()?;
            rows += block.len() as u64;
        }
    }
}
