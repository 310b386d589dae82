//! A learner's pass over a whole table.

use skewstream::data::{Block, Scores, Source};
use skewstream::evaluate::with_threads;
use skewstream::{Result, bail};
use skewstream_io::SavedModel;
use skewstream_io::read::Reader;

#[derive(Default)]
struct Answers {
    decisions: Vec<u8>,
    scores: Vec<u8>,
}

/// What to do with the rows of a table.
pub struct Pass {
    pub labels: Option<Vec<u32>>,
    pub weights: Option<Vec<f64>>,
    pub predicts: bool,
}

impl Pass {
    /// Returns the bytes of each row's decision and of its scores.
    pub fn run(
        &self,
        saved: &mut SavedModel,
        mut reader: Reader,
        report: &(dyn Fn(f64) -> Result<()> + Sync),
    ) -> Result<(Vec<u8>, Vec<u8>)> {
        let (mut block, mut next, mut answers, mut done) = (Block::default(), Block::default(), Answers::default(), 0);
        let (limit, is_foreign) = (2 * reader.schema().width().block_rows(), saved.model.recipe().is_foreign());
        reader.read(&mut block, limit)?;
        // Threads would only slow a small table, or learners that take turns at the GIL.
        let is_alone = is_foreign || block.len() < limit;
        let threads = if is_alone { 1 } else { std::thread::available_parallelism().map_or(1, usize::from) };
        with_threads(threads, || {
            while !block.is_empty() {
                if is_foreign {
                    block.attach_names(reader.schema());
                }
                if self.labels.is_some() && saved.encoding.schema.size() != reader.schema().size() {
                    saved.encoding.schema = reader.schema().clone();
                }
                let mut take = || self.take(saved, &mut block, done, &mut answers);
                let mut read = || reader.read(&mut next, limit);
                let (taken, read) = if threads > 1 { rayon::join(take, read) } else { (take(), read()) };
                taken.and(read)?;
                done += block.len();
                std::mem::swap(&mut block, &mut next);
                report(0.0)?;
            }
            Ok(())
        })?;
        if let Some(labels) = self.labels.as_ref().filter(|labels| labels.len() > done) {
            bail!(Usage, "the table has {done} rows, but {} labels", labels.len());
        }
        Ok((answers.decisions, answers.scores))
    }

    /// Predicts or learns a block, whose first row is row `first` of the table.
    fn take(&self, saved: &mut SavedModel, block: &mut Block, first: usize, answers: &mut Answers) -> Result<()> {
        if let Some(labels) = &self.labels {
            let Some(labels) = labels.get(first..first + block.len()) else {
                bail!(Usage, "the table has more rows than its {} labels", labels.len())
            };
            labels.iter().enumerate().for_each(|(row, &label)| {
                block.set_label(row, label, self.weights.as_ref().map_or(1.0, |weights| weights[first + row]))
            });
            saved.counts.rows += block.len() as u64;
        }
        let (mut scores, mut decisions) = (Scores::default(), Vec::new());
        match (&self.labels, self.predicts) {
            (None, _) => saved.model.predict(block.rows().features, &mut scores)?,
            (_, true) => saved.model.test_then_train(block.rows(), &mut scores)?,
            (_, false) => return saved.model.learn(block.rows()),
        }
        scores.decide(&mut decisions);
        answers.decisions.extend(decisions.iter().flat_map(|decision| decision.to_ne_bytes()));
        for row in 0..block.len() {
            let classes = 0..saved.encoding.schema.classes.len();
            classes.for_each(|class| answers.scores.extend(scores.get(row, class).to_ne_bytes()));
        }
        Ok(())
    }
}
