//! Predicting and learning the rows of one run.

use skewstream::Result;
use skewstream::data::{Block, Dictionary, NO_CLASS, Rows, Scores, Source};

use super::waiting::Predicted;
use super::{Answers, Monitor};
use crate::{ModelWriter, SavedModel, Stream};

/// A model at work. Between two calls it is always fit to be saved.
pub struct Session {
    /// The model and all that is saved with it.
    pub saved: SavedModel,
    writer: ModelWriter,
    answers: Option<Answers>,
    monitor: Option<Monitor>,
    scores: Scores,
    unsaved: bool,
    /// Whether a block failed halfway, after which the model no longer matches its counts.
    torn: bool,
}

impl Session {
    /// Starts a run that writes its predictions to `answers` and its status to `monitor`.
    pub fn new(saved: SavedModel, writer: ModelWriter, answers: Option<Answers>, monitor: Option<Monitor>) -> Self {
        Self { saved, writer, answers, monitor, scores: Scores::default(), unsaved: false, torn: false }
    }

    /// Predicts and learns a block that was just read from `stream`, and sends out the answers.
    ///
    /// `complain` is told of each line that is passed over.
    pub fn take(&mut self, block: &Block, stream: &mut Stream, complain: impl Fn(String)) -> Result<()> {
        let expired_label = self
            .saved
            .waiting
            .expired_label
            .as_ref()
            .filter(|_| !stream.ids().is_empty())
            .map(|name| stream.class_code(name))
            .transpose()?;
        if stream.schema().size() != self.saved.encoding.schema.size() {
            self.saved.encoding = stream.encoding();
        }
        let (rows, ids) = (block.rows(), stream.ids());
        (self.unsaved, self.torn) = (true, true);
        if ids.is_empty() {
            self.test_then_train(rows, ids)?;
        }
        for (index, weight) in stream.row_weights().iter().enumerate() {
            if self.is_misnamed_label(rows.slice(index..index + 1), &ids[index]) {
                let (id, label) = (Dictionary::show(&ids[index]), &self.saved.encoding.schema.label);
                complain(format!(
                    "the line for `{id}` has neither a label in `{label}` nor any feature of that row, which goes on waiting"
                ));
                self.count_bad_row();
                continue;
            }
            self.take_named(rows.slice(index..index + 1), &ids[index..=index], *weight)?;
            while let Some(expired) = self.saved.waiting.take_expired(self.saved.counts.rows) {
                self.saved.counts.expired += 1;
                expired_label.map_or(Ok(()), |label| self.learn_late(expired, label))?;
            }
        }
        self.saved.bookmark.iter_mut().for_each(|bookmark| bookmark.advance(rows));
        self.answers.as_mut().map_or(Ok(()), Answers::flush)?;
        self.torn = false;
        Ok(())
    }

    fn test_then_train(&mut self, rows: Rows<'_>, ids: &[Box<[u8]>]) -> Result<()> {
        let SavedModel { model, encoding, counts, .. } = &mut self.saved;
        let (first, known) = (counts.rows + 1, model.class_rows().len());
        model.test_then_train(rows, &mut self.scores)?;
        counts.rows += rows.len() as u64;
        self.answers.iter_mut().try_for_each(|answers| {
            answers.write(first, ids, &self.scores, &encoding.schema.classes, (known, rows.labels))
        })?;
        self.monitor.iter_mut().try_for_each(|monitor| monitor.observe(first, rows.labels, rows.weights, &self.scores))
    }

    /// Whether a line names a waiting row, but is neither its label nor the row again.
    fn is_misnamed_label(&mut self, row: Rows<'_>, id: &[u8]) -> bool {
        row.labels[0] == NO_CLASS
            && self.saved.waiting.get(id).is_some_and(|earlier| !earlier.overlaps(row.features.row(0)))
    }

    /// Takes one row with an id: a row to predict, or the label of one that waits.
    fn take_named(&mut self, row: Rows<'_>, ids: &[Box<[u8]>], weight: f64) -> Result<()> {
        let (id, label, features) = (&*ids[0], row.labels[0], row.features.row(0));
        let earlier = self.saved.waiting.take(id);
        if label == NO_CLASS {
            // A row sent twice takes its own place, and waits anew.
            self.saved.counts.repeated += u64::from(earlier.is_some());
            self.test_then_train(row, ids)?;
            if !id.is_empty() {
                self.saved.waiting.add(self.saved.counts.rows, Predicted::new(id, row, weight, &self.scores));
            }
        } else if let Some(earlier) = earlier {
            self.saved.counts.late_labels += 1;
            self.learn_late(earlier, label)?;
        } else if features.is_blank() {
            self.saved.counts.unmatched_labels += 1;
        } else {
            self.test_then_train(row, ids)?;
        }
        Ok(())
    }

    fn learn_late(&mut self, mut earlier: Predicted, label: u32) -> Result<()> {
        earlier.row.set_label(0, label, earlier.weight);
        let row = earlier.row.rows();
        self.saved.model.learn(row)?;
        self.monitor
            .iter_mut()
            .try_for_each(|monitor| monitor.observe(self.saved.counts.rows, row.labels, row.weights, &earlier.scores()))
    }

    /// Counts a row that could not be read.
    pub fn count_bad_row(&mut self) {
        (self.saved.counts.bad_rows, self.unsaved) = (self.saved.counts.bad_rows + 1, true);
    }

    /// Writes a status line, if there is a monitor.
    pub fn report(&mut self) -> Result<()> {
        self.monitor.iter_mut().try_for_each(|monitor| monitor.report(&self.saved))
    }

    /// Saves the model if it has changed. After a block has failed, the last checkpoint stays instead.
    pub fn checkpoint(&mut self) -> Result<()> {
        if self.unsaved && !self.torn {
            self.writer.save(&self.saved)?;
            self.unsaved = false;
        }
        Ok(())
    }

    /// Ends the answers, and saves the model.
    pub fn finish(&mut self) -> Result<()> {
        self.answers.take().map_or(Ok(()), Answers::finish)?;
        self.checkpoint()
    }
}
