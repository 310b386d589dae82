//! One learner on one stream.

use serde::{Deserialize, Serialize};

use super::evaluator::{Evaluator, Phase};
use crate::cost::Meter;
use crate::data::{RowQueue, Rows, Scores};
use crate::math::mean;
use crate::metrics::{Metrics, Scorecard, Scorer, Scoring};
use crate::spec::Recipe;
use crate::{Error, Learner, Model, Result, bail, limits};

const FIRST_SPACING: u64 = 250;
const MOST_CHECKPOINTS: usize = 128;

/// How a learner is evaluated. The default is test-then-train with no curve.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Protocol {
    /// What the curve records, if one is wanted.
    pub evaluator: Option<Recipe<Evaluator>>,
    /// Rows that are predicted between a row's prediction and the arrival of its label.
    pub delay: usize,
    /// The settings of the metrics.
    pub scoring: Scoring,
}

impl Protocol {
    /// Checks the numbers.
    pub fn check(&self) -> Result<()> {
        let Scoring { beta, alert_share } = self.scoring;
        if self.delay > limits::DELAY {
            bail!(Usage, "a delay of {} rows is past the limit of {}", self.delay, limits::DELAY);
        } else if !(1e-3..=1e3).contains(&beta) {
            bail!(Usage, "beta is {beta}, but must be from 0.001 to 1000");
        } else if !(alert_share > 0.0 && alert_share <= 1.0) {
            bail!(Usage, "the alert share is {alert_share}, but must be above 0 and at most 1");
        }
        Ok(())
    }
}

/// A point of a curve.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    /// Rows of the stream so far.
    pub row: u64,
    /// The metrics of the rows that the evaluator covers here.
    pub metrics: Metrics,
    /// The learner's CPU time so far.
    pub cpu_seconds: f64,
    /// The learner's peak memory so far, where it can be known.
    pub peak_bytes: Option<u64>,
    /// The learner's own figures.
    pub gauges: Vec<(&'static str, f64)>,
}

/// The result of a run.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The end of the stream, with the metrics of all of it.
    pub whole: Checkpoint,
    /// The mean G-mean over consecutive blocks; see [`Scorer::window_scores`].
    pub window_gmean: Option<f64>,
    /// The mean kappa over the same blocks.
    pub window_kappa: Option<f64>,
    /// The checkpoints, the last at the end of the stream. Empty without an evaluator.
    pub curve: Vec<Checkpoint>,
}

impl Outcome {
    /// Each metric's mean over the checkpoints where it is defined.
    pub fn curve_mean(&self, positive: u32) -> Scorecard {
        let cards: Vec<Scorecard> = self.curve.iter().map(|point| point.metrics.scorecard(positive)).collect();
        std::array::from_fn(|metric| mean(cards.iter().filter_map(|card| card[metric])))
    }
}

/// A learner being evaluated. Feed it the blocks of a stream in order.
pub struct Run {
    model: Model,
    is_foreign: bool,
    meter: Meter,
    scorer: Scorer,
    evaluator: Option<Box<Evaluator>>,
    spacing: u64,
    curve: Vec<Checkpoint>,
    delay: usize,
    waiting: RowQueue,
    rows: u64,
    scores: Scores,
    /// The learner writes here, and its memory counts as the learner's.
    part: Scores,
    failure: Option<Error>,
}

impl Run {
    /// Starts an untrained learner.
    pub fn new(learner: &Recipe<dyn Learner>, seed: u64, protocol: &Protocol) -> Result<Self> {
        protocol.check()?;
        let evaluator = protocol.evaluator.as_ref().map(|recipe| recipe.build(0)).transpose()?;
        let scorer = Scorer::new(protocol.scoring, evaluator.as_ref().and_then(|evaluator| evaluator.averaging));
        let spacing = evaluator.as_ref().map_or(u64::MAX, |evaluator| evaluator.every.unwrap_or(FIRST_SPACING));
        let mut meter = Meter::default();
        let model = meter.measure(|| Model::new(learner, seed))?;
        let (curve, waiting, rows, scores, part, failure) = Default::default();
        Ok(Self {
            model,
            is_foreign: learner.is_foreign(),
            meter,
            scorer,
            evaluator,
            spacing,
            curve,
            delay: protocol.delay,
            waiting,
            rows,
            scores,
            part,
            failure,
        })
    }

    /// The learner as it stands.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Whether the learner needs [names](crate::data::Block::attach_names) on its rows.
    pub fn needs_names(&self) -> bool {
        self.is_foreign
    }

    /// What the learner has cost so far.
    pub fn meter(&self) -> &Meter {
        &self.meter
    }

    /// The scores of the rows last fed. Rows that were only learned have none.
    pub fn scores(&self) -> &Scores {
        &self.scores
    }

    /// The result so far, without its curve.
    pub fn outcome(&self) -> Result<Outcome, &Error> {
        self.failure.as_ref().map_or_else(|| Ok(self.summary()), Err)
    }

    fn summary(&self) -> Outcome {
        let [window_gmean, window_kappa] = self.scorer.window_scores();
        Outcome { whole: self.point(self.scorer.whole()), window_gmean, window_kappa, curve: Vec::new() }
    }

    /// Forgets the predictions so far, so that the result covers only those to come.
    pub fn restart_scoring(&mut self) {
        self.scorer = self.scorer.restarted();
    }

    /// Why the learner stopped, if it has.
    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    /// Takes the next rows. After a failure it takes no more, and [`Self::finish`] gives the reason.
    pub fn feed(&mut self, rows: Rows<'_>) {
        self.scores.reset(rows.len(), 0);
        let mut done = 0;
        while done < rows.len() && self.failure.is_none() {
            let (phase, lasts) =
                self.evaluator.as_ref().map_or((Phase::TestThenTrain, u64::MAX), |e| e.phase_after(self.rows));
            let count = lasts.min(self.spacing - self.rows % self.spacing).min((rows.len() - done) as u64);
            let part = rows.slice(done..done + count as usize);
            self.failure = self.take(part, phase).err();
            if phase != Phase::Train && self.failure.is_none() {
                self.scorer.add(part.labels, part.weights, &self.part);
                self.scores.paste(done, &self.part);
            }
            (done, self.rows) = (done + part.len(), self.rows + count);
            if self.rows.is_multiple_of(self.spacing) {
                self.add_checkpoint();
            }
            if self.evaluator.as_ref().is_some_and(|evaluator| evaluator.restarts_after(self.rows)) {
                self.add_checkpoint();
                self.scorer.restart_recent();
            }
        }
    }

    fn take(&mut self, rows: Rows<'_>, phase: Phase) -> Result<()> {
        let (model, scores) = (&mut self.model, &mut self.part);
        if self.delay == 0 || phase == Phase::Test {
            return self.meter.measure(|| match phase {
                Phase::TestThenTrain => model.test_then_train(rows, scores),
                Phase::Train => model.learn(rows),
                Phase::Test => model.predict(rows.features, scores),
            });
        }
        // These first rows are predicted before any waiting label is due.
        let early = rows.len().min(self.delay - self.waiting.len());
        self.waiting.extend(rows);
        let due = self.waiting.rows().slice(0..rows.len() - early);
        self.meter.measure(|| match phase {
            Phase::Train => model.learn(due),
            _ => model.test_and_catch_up(rows.features, due, scores),
        })?;
        self.waiting.keep_last(self.delay);
        Ok(())
    }

    fn point(&self, metrics: Metrics) -> Checkpoint {
        let description = self.model.describe();
        let peak_bytes = self.meter.peak_bytes().filter(|_| !self.is_foreign);
        Checkpoint {
            row: self.rows,
            metrics,
            cpu_seconds: self.meter.cpu_seconds(),
            peak_bytes,
            gauges: description.gauges,
        }
    }

    fn add_checkpoint(&mut self) {
        let Some(evaluator) = &self.evaluator else { return };
        if self.curve.last().map_or(0, |last| last.row) < self.rows {
            self.curve.push(self.point(self.scorer.recent()));
        }
        if evaluator.every.is_none() && self.rows / self.spacing > MOST_CHECKPOINTS as u64 {
            self.spacing *= 2;
            self.curve.retain(|point| point.row.is_multiple_of(self.spacing) || evaluator.restarts_after(point.row));
        }
    }

    /// Ends the run.
    pub fn finish(mut self) -> Result<Outcome> {
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        if let Some(evaluator) = &mut self.evaluator {
            // The last point stays, wherever it falls.
            evaluator.every = Some(self.spacing);
        }
        self.add_checkpoint();
        let summary = self.summary();
        Ok(Outcome { curve: self.curve, ..summary })
    }
}
