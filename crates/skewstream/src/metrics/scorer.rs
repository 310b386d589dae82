//! Scoring a stream of predictions.

use serde::{Deserialize, Serialize};

use super::averaging::{Average, Averaging, Outcome, Sums};
use super::summary::Metrics;
use super::tally::Tally;
use crate::data::{NO_CLASS, Scores};
use crate::math::entry;

/// The settings of the metrics that have any.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scoring {
    /// How many times as much recall counts as precision in F-beta.
    pub beta: f64,
    /// The share of the rows on which alerts may be raised.
    pub alert_share: f64,
}

impl Default for Scoring {
    fn default() -> Self {
        Self { beta: 2.0, alert_share: 0.01 }
    }
}

/// A ranking block closes once it has this many rows, and [`OUTSIDE_ROWS`] outside its largest class.
const BLOCK_ROWS: u64 = 1000;
const OUTSIDE_ROWS: u64 = 20;

/// G-mean and kappa over consecutive blocks.
#[derive(Default)]
struct Blocks {
    open: Tally,
    class_rows: Vec<u64>,
    rows: u64,
    largest: u64,
    /// The last block to close, which leftover rows join.
    last: Tally,
    /// For G-mean and for kappa, the sum over the earlier blocks and their number.
    earlier: [(f64, u32); 2],
}

impl Blocks {
    #[inline(always)]
    fn add(&mut self, outcome: &Outcome) {
        self.open.add(outcome.label, outcome.prediction, outcome.weight);
        let own = entry(&mut self.class_rows, outcome.label as usize);
        *own += 1;
        (self.rows, self.largest) = (self.rows + 1, self.largest.max(*own));
        if self.rows >= BLOCK_ROWS && self.rows - self.largest >= OUTSIDE_ROWS {
            *self = Self { earlier: self.with(&self.last), last: std::mem::take(&mut self.open), ..Self::default() };
        }
    }

    fn with(&self, block: &Tally) -> [(f64, u32); 2] {
        let add = |(sum, count), score: Option<f64>| score.map_or((sum, count), |score| (sum + score, count + 1));
        [add(self.earlier[0], block.gmean()), add(self.earlier[1], block.kappa())]
    }
}

/// Turns predictions into metrics, in bounded memory.
pub struct Scorer {
    scoring: Scoring,
    whole: Sums,
    blocks: Blocks,
    recent: Option<(Averaging, Average)>,
    scored: u64,
    previous: u32,
    majority: u32,
    class_rows: Vec<u64>,
    decisions: Vec<u32>,
    outcomes: Vec<Outcome>,
}

impl Scorer {
    /// A scorer of the whole stream, and also of the recent predictions if `recent` is given.
    pub fn new(scoring: Scoring, recent: Option<Averaging>) -> Self {
        let (whole, blocks, scored, class_rows, decisions, outcomes) = Default::default();
        let recent = recent.map(|averaging| (averaging, Average::new(averaging)));
        Self {
            scoring,
            whole,
            blocks,
            recent,
            scored,
            previous: NO_CLASS,
            majority: NO_CLASS,
            class_rows,
            decisions,
            outcomes,
        }
    }

    /// A scorer with the same settings that has seen nothing.
    pub fn restarted(&self) -> Self {
        Self::new(self.scoring, self.recent.as_ref().map(|(averaging, _)| *averaging))
    }

    /// Scores the rows that have a label and a positive weight. A row without a prediction counts as wrong.
    pub fn add(&mut self, labels: &[u32], weights: &[f64], scores: &Scores) {
        scores.decide(&mut self.decisions);
        self.outcomes.clear();
        let mut most = self.class_rows.get(self.majority as usize).copied().unwrap_or(0);
        let rows = labels.iter().zip(weights).zip(&self.decisions);
        self.outcomes.extend(rows.map(|((&label, &weight), &prediction)| {
            let outcome =
                Outcome { label, prediction, weight, baselines: [label == self.previous, label == self.majority] };
            if weight > 0.0 {
                let own = entry(&mut self.class_rows, label as usize);
                *own += 1;
                (self.majority, most) =
                    std::hint::select_unpredictable(*own > most, (label, *own), (self.majority, most));
                (self.previous, self.scored) = (label, self.scored + 1);
                self.blocks.add(&outcome);
            }
            outcome
        }));
        self.whole.add(&self.outcomes, scores);
        if let Some((_, average)) = &mut self.recent {
            average.add(&self.outcomes, scores);
        }
    }

    /// How many rows have been scored.
    pub fn scored(&self) -> u64 {
        self.scored
    }

    /// The metrics of the whole stream.
    pub fn whole(&self) -> Metrics {
        self.whole.metrics(self.scoring)
    }

    /// The metrics of the recent predictions; of all, if no averaging was asked for.
    pub fn recent(&self) -> Metrics {
        self.recent.as_ref().map_or_else(|| self.whole(), |(_, average)| average.metrics(self.scoring))
    }

    /// Forgets the recent predictions.
    pub fn restart_recent(&mut self) {
        if let Some((averaging, average)) = &mut self.recent {
            *average = Average::new(*averaging);
        }
    }

    /// The means of G-mean and of kappa over consecutive blocks: the scores by which learners are ranked.
    ///
    /// A block closes once it has 1,000 rows and 20 outside its largest class. Leftover rows join the last block.
    pub fn window_scores(&self) -> [Option<f64>; 2] {
        let sums = self.blocks.with(&self.blocks.last.plus(&self.blocks.open, 1.0));
        sums.map(|(sum, count)| (count > 0).then(|| sum / f64::from(count)))
    }
}
