//! Each row's prediction, as a line of JSON or CSV.

use std::io::Write;

use skewstream::data::{Dictionary, NO_CLASS, Scores};
use skewstream::{Error, Result};

use crate::Format;
use crate::write::{Field, FieldKind, Output, TableWriter};

enum Lines {
    Json(Box<Output>, Vec<u8>),
    /// With a column of probabilities for this many classes.
    Table(TableWriter, usize),
}

/// Writes predictions as they are made.
pub struct Answers {
    lines: Lines,
    /// Each class's name, plain and as JSON.
    classes: Vec<(String, String)>,
}

impl Answers {
    /// Starts the output. A table has a column of probabilities only for the `classes` known now; JSON has them all.
    pub fn new(output: Output, format: Format, classes: &Dictionary, has_ids: bool) -> Result<Self> {
        if format == Format::Jsonl {
            return Ok(Self { lines: Lines::Json(Box::new(output), Vec::new()), classes: Vec::new() });
        }
        let named = [
            ("row", FieldKind::Integer),
            ("id", FieldKind::Text),
            ("prediction", FieldKind::Text),
            ("probability", FieldKind::Number),
        ];
        let named =
            named.into_iter().filter(|(name, _)| has_ids || *name != "id").map(|(name, kind)| (name.to_owned(), kind));
        let columns: Vec<_> =
            named.chain(classes.names().into_iter().map(|class| (format!("p_{class}"), FieldKind::Number))).collect();
        Ok(Self {
            lines: Lines::Table(TableWriter::new(output, format, "predictions", &columns)?, classes.len()),
            classes: Vec::new(),
        })
    }

    /// Writes the scores of consecutive rows. `ids` is empty if they have none.
    ///
    /// The first `known` classes are those that the model knew before these rows, and `labels` teach it more.
    pub fn write(
        &mut self,
        first: u64,
        ids: &[Box<[u8]>],
        scores: &Scores,
        classes: &Dictionary,
        (mut known, labels): (usize, &[u32]),
    ) -> Result<()> {
        let new = (self.classes.len()..classes.len()).map(|code| classes.name(code as u32));
        self.classes.extend(new.map(|name| (name.clone(), serde_json::Value::from(name).to_string())));
        for row in 0..scores.rows() {
            let (number, id, decision) =
                (first + row as u64, ids.get(row).map(|id| Dictionary::show(id)), scores.decision(row));
            let predicted = self.classes.get(decision as usize);
            match &mut self.lines {
                Lines::Table(table, columns) => {
                    let probability = |class: usize| Field::from(predicted.map(|_| scores.get(row, class)));
                    let prediction = [
                        predicted.map_or(Field::Missing, |(name, _)| Field::Text(name)),
                        probability(decision as usize),
                    ];
                    let names = [Field::Number(number as f64)].into_iter().chain(id.as_deref().map(Field::Text));
                    table.row(names.chain(prediction).chain((0..*columns).map(probability)))?;
                }
                Lines::Json(_, line) => {
                    line.extend(b"{\"row\":");
                    serde_json::to_writer(&mut *line, &number).map_err(Error::io("a prediction"))?;
                    line.extend(
                        id.map(|id| format!(",\"id\":{}", serde_json::Value::from(id))).unwrap_or_default().as_bytes(),
                    );
                    [",\"prediction\":", predicted.map_or("null", |(_, quoted)| quoted), ",\"probabilities\":{"]
                        .iter()
                        .for_each(|part| line.extend(part.as_bytes()));
                    for (class, (_, quoted)) in
                        self.classes.iter().enumerate().take(if decision == NO_CLASS { 0 } else { known })
                    {
                        let mut buffer = zmij::Buffer::new();
                        [if class > 0 { "," } else { "" }, quoted, ":", buffer.format(scores.get(row, class))]
                            .iter()
                            .for_each(|part| line.extend(part.as_bytes()));
                    }
                    line.extend(b"}}\n");
                }
            }
            known = known.max(labels.get(row).map_or(0, |label| label.wrapping_add(1) as usize));
        }
        Ok(())
    }

    /// Sends the lines so far on their way.
    pub fn flush(&mut self) -> Result<()> {
        match &mut self.lines {
            Lines::Table(table, _) => table.flush(),
            Lines::Json(output, lines) => {
                output
                    .write_all(lines)
                    .and_then(|()| output.flush())
                    .map_err(|error| Error::io(output.name())(error))?;
                lines.clear();
                Ok(())
            }
        }
    }

    /// Ends the output.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        match self.lines {
            Lines::Table(table, _) => table.finish(),
            Lines::Json(output, _) => output.commit(),
        }
    }
}
