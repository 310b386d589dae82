//! RebalanceStream.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::synthesis::Mix;
use super::{Monitor, SmoteParams};
use crate::data::{Features, RowQueue, Rows, Scores};
use crate::drift::BitAdwin;
use crate::ensemble::Nursery;
use crate::learner::{Stepwise, learn_by_steps, require_two_classes};
use crate::metrics::Tally;
use crate::neighbours::Window;
use crate::spec::Entry;
use crate::{Description, Learner, Member, Result, params};

params! {
    pub struct RebalanceParams {
        /// Whether the challengers learn only the reset batch, which leaves out the costly one that learns the whole batch.
        reset_batch_only: bool = "false";
        ..smote: SmoteParams;
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "rebalance_stream",
        "After a change, lets three new models challenge the current one on kappa (Bernardo, Della Valle and Bifet \
         2020). They learn the batch since the last change balanced by SMOTE, the reset batch since the warning, and \
         that balanced. All four are scored test-then-train on the real rows of the reset batch. Two classes only.",
        |params: RebalanceParams, seed| {
            let mut nursery = Nursery::new(params.smote.base.clone(), seed);
            let (learner, watches) = (nursery.member()?, Watch::all(params.smote.monitor));
            let (batch, predictions, contests, replacements) = Default::default();
            Ok(Box::new(Rebalance { params, nursery, learner, batch, predictions, watches, contests, replacements })
                as Box<dyn Learner>)
        },
    )
}

/// A warning that no change confirms within this many rows lapses.
const PATIENCE: usize = 1000;

/// A warning level and a change level on one series.
#[derive(Serialize, Deserialize)]
struct Watch {
    on_errors: bool,
    warning: BitAdwin,
    change: BitAdwin,
    since_warning: Option<usize>,
}

impl Watch {
    fn all(monitor: Monitor) -> Vec<Self> {
        let watch = |on_errors| Self {
            on_errors,
            warning: BitAdwin::new(0.01),
            change: BitAdwin::new(0.002),
            since_warning: None,
        };
        [watch(false)].into_iter().chain((monitor == Monitor::LabelsAndErrors).then(|| watch(true))).collect()
    }

    /// After a change, the length of the reset batch.
    fn update(&mut self, label: u32, prediction: u32) -> Option<usize> {
        let on_errors = self.on_errors;
        let fires = |adwin: &mut BitAdwin| {
            if on_errors { adwin.alarms(label != prediction) } else { adwin.update(label == 1).is_some() }
        };
        self.since_warning = self.since_warning.map(|rows| rows + 1).filter(|&rows| rows <= PATIENCE);
        if fires(&mut self.warning) {
            self.since_warning.get_or_insert(1);
        }
        fires(&mut self.change).then(|| self.change.width().max(self.since_warning.unwrap_or(0)))
    }
}

#[derive(Serialize, Deserialize)]
struct Rebalance {
    params: RebalanceParams,
    nursery: Nursery,
    learner: Member,
    batch: RowQueue,
    /// What the current model predicted for each row of the batch.
    predictions: VecDeque<u32>,
    watches: Vec<Watch>,
    contests: u64,
    replacements: u64,
}

/// Kappa on the last `count` rows; 0 where it is undefined.
fn kappa_of_last(count: usize, labels: &[u32], predictions: impl DoubleEndedIterator<Item = u32>) -> f64 {
    let mut tally = Tally::default();
    labels
        .iter()
        .rev()
        .zip(predictions.rev())
        .take(count)
        .for_each(|(&label, prediction)| tally.add(label, prediction, 1.0));
    tally.kappa().unwrap_or(0.0)
}

impl Rebalance {
    /// Trains a challenger on `rows` and returns it with its predictions.
    fn challenger(&mut self, rows: Rows<'_>, balanced: bool) -> Result<(Member, Vec<u32>)> {
        let ones = rows.labels.iter().filter(|&&label| label == 1).count();
        let (minority, lacking) = (u32::from(2 * ones < rows.len()), rows.len().abs_diff(2 * ones));
        let (mut mix, mut seen, mut made) = (Mix::default(), Window::default(), 0);
        for (index, (row, label, weight)) in rows.iter().enumerate() {
            mix.add_real((row, label, weight));
            if balanced && label == minority {
                seen.push(row, label, weight);
            }
            // Synthetic rows come only from earlier rows, or a challenger would be scored on what it has seen.
            while seen.len() >= 2 && made < lacking * (index + 1) / rows.len() {
                let rng = &mut self.nursery.rng;
                mix.add_synthetic(&seen, rng.below(seen.len()), self.params.smote.k, rng);
                made += 1;
            }
        }
        let (mut learner, mut scores, mut predictions) = (self.nursery.member()?, Scores::default(), Vec::new());
        mix.teach(&mut learner, &mut scores)?;
        scores.decide(&mut predictions);
        Ok((learner, predictions))
    }

    fn contest(&mut self, reset_rows: usize) -> Result<()> {
        let (batch, predictions) = (std::mem::take(&mut self.batch), std::mem::take(&mut self.predictions));
        let batch = batch.rows();
        let reset = batch.slice(batch.len().saturating_sub(reset_rows)..batch.len());
        let (mut best, mut winner) = (kappa_of_last(reset.len(), reset.labels, predictions.into_iter()), None);
        for (rows, balanced) in
            [(batch, true), (reset, false), (reset, true)].into_iter().skip(usize::from(self.params.reset_batch_only))
        {
            let (challenger, predictions) = self.challenger(rows, balanced)?;
            let kappa = kappa_of_last(reset.len(), reset.labels, predictions.into_iter());
            if kappa > best {
                (best, winner) = (kappa, Some(challenger));
            }
        }
        if let Some(winner) = winner {
            (self.learner, self.replacements) = (winner, self.replacements + 1);
        }
        (self.watches, self.contests) = (Watch::all(self.params.smote.monitor), self.contests + 1);
        Ok(())
    }
}

impl Stepwise for Rebalance {
    fn step(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<usize> {
        let rows = rows.slice(0..rows.len().min(self.watches[0].change.until_check()));
        require_two_classes("rebalance_stream", rows)?;
        self.learner.test_then_train(rows, scores)?;
        let mut reset_rows = None;
        for (row, &label) in rows.labels.iter().enumerate() {
            let prediction = scores.decision(row);
            self.predictions.push_back(prediction);
            reset_rows = self.watches.iter_mut().filter_map(|watch| watch.update(label, prediction)).max();
        }
        self.batch.extend(rows);
        self.batch.keep_last(self.params.smote.window);
        self.predictions.drain(..self.predictions.len() - self.batch.len());
        if let Some(reset_rows) = reset_rows {
            self.contest(reset_rows)?;
        }
        Ok(rows.len())
    }
}

#[typetag::serde(name = "rebalance_stream")]
impl Learner for Rebalance {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        self.learner.predict(rows, scores)
    }

    learn_by_steps!();

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        description.add("contests", self.contests as f64);
        description.add("restarts", self.replacements as f64);
        self.learner.describe(description);
    }
}
