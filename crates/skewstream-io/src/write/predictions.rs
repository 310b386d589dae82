//! Every prediction of a comparison, as a table.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use skewstream::data::Scores;
use skewstream::{Error, Result};

use super::{Field, FieldKind, Output, TableWriter};
use crate::{Format, Stream};

/// A column is needed for each class, and the last row may bring a new one. So rows wait in temporary files.
pub struct Predictions {
    output: Output,
    format: Format,
    /// Each learner's name, and for each row its label, its prediction, its number of scores, and those.
    learners: Vec<(String, BufWriter<File>)>,
}

fn read_array<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}

impl Predictions {
    /// Starts the table of these learners on a stream, in the format that the file's name states, or else CSV.
    pub fn start(path: &Path, stream: &Stream, learners: impl IntoIterator<Item = String>) -> Result<Self> {
        let (output, format) = (Output::create(path, stream.file())?, Format::for_output(path, None, Format::Csv)?);
        let learners = learners.into_iter().map(|name| Ok((name, BufWriter::new(tempfile::tempfile()?))));
        Ok(Self {
            learners: learners.collect::<io::Result<_>>().map_err(Error::io("a temporary file"))?,
            output,
            format,
        })
    }

    /// Adds a learner's scores of its next rows.
    pub fn add(&mut self, learner: usize, labels: &[u32], scores: &Scores) -> Result<()> {
        let mut bytes = Vec::new();
        for (row, label) in labels.iter().enumerate() {
            bytes.extend(
                [*label, scores.decision(row), scores.classes() as u32].iter().flat_map(|word| word.to_le_bytes()),
            );
            bytes.extend(scores.row(row).flat_map(f64::to_le_bytes));
        }
        self.learners[learner].1.write_all(&bytes).map_err(Error::io("a temporary file"))
    }

    /// Writes the table, learner by learner. A row without a prediction has no probabilities either.
    pub fn finish(self, classes: &[String]) -> Result<()> {
        let named = [
            ("learner", FieldKind::Text),
            ("row", FieldKind::Integer),
            ("label", FieldKind::Text),
            ("prediction", FieldKind::Text),
        ];
        let probabilities = classes.iter().map(|class| (format!("p_{class}"), FieldKind::Number));
        let columns: Vec<_> =
            named.into_iter().map(|(name, kind)| (name.to_owned(), kind)).chain(probabilities).collect();
        let mut table = TableWriter::new(self.output, self.format, "predictions", &columns)?;
        let class = |code: u32| classes.get(code as usize).map_or(Field::Missing, |name| Field::Text(name));
        for (learner, file) in self.learners {
            let mut file = BufReader::new(file.into_inner().map_err(Error::io("a temporary file"))?);
            file.rewind().map_err(Error::io("a temporary file"))?;
            let mut next = |scores: &mut Vec<f64>| -> io::Result<Option<[u32; 2]>> {
                if file.fill_buf()?.is_empty() {
                    return Ok(None);
                }
                let [label, prediction, count] =
                    [read_array(&mut file)?, read_array(&mut file)?, read_array(&mut file)?].map(u32::from_le_bytes);
                scores.clear();
                (0..count)
                    .try_for_each(|_| read_array(&mut file).map(|bytes| scores.push(f64::from_le_bytes(bytes))))?;
                scores.resize(classes.len(), 0.0);
                Ok(Some([label, prediction]))
            };
            let (mut scores, mut row) = (Vec::new(), 0.0);
            while let Some([label, prediction]) = next(&mut scores).map_err(Error::io("a temporary file"))? {
                row += 1.0;
                let probabilities =
                    scores.iter().map(|&score| Field::from(classes.get(prediction as usize).map(|_| score)));
                table.row(
                    [Field::Text(&learner), Field::Number(row), class(label), class(prediction)]
                        .into_iter()
                        .chain(probabilities),
                )?;
            }
        }
        table.finish()
    }
}
