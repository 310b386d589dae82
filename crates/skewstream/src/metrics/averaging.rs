//! Which predictions a point of a curve covers.

use std::collections::VecDeque;

use super::ranking::Histogram;
use super::scorer::Scoring;
use super::summary::Metrics;
use super::tally::{Tally, ratio};
use crate::data::{NO_CLASS, Scores};
use crate::math::entry;

/// Ranking metrics are kept for this many classes, the first to appear.
const RANKED_CLASSES: usize = 32;

/// How recent predictions are averaged.
#[derive(Clone, Copy, Debug)]
pub enum Averaging {
    /// All since the last restart.
    Cumulative,
    /// The last so many.
    Window(usize),
    /// All, each fading by this factor per row. A class's recall and precision fade only on the rows that they cover.
    Fading(f64),
}

/// One scored row, apart from its scores.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub label: u32,
    pub prediction: u32,
    /// 0 for a row that is not scored.
    pub weight: f64,
    /// Whether the last label, and the majority so far, were right.
    pub baselines: [bool; 2],
}

/// Plain sums over some rows.
#[derive(Clone, Default)]
pub(super) struct Sums {
    pub tally: Tally,
    histograms: Vec<Histogram>,
}

impl Sums {
    pub fn add(&mut self, outcomes: &[Outcome], scores: &Scores) {
        let (before, mut baselines) = (self.tally.total(), self.tally.baselines);
        for outcome in outcomes.iter().filter(|outcome| outcome.weight > 0.0) {
            self.tally.add(outcome.label, outcome.prediction, outcome.weight);
            baselines =
                [0, 1].map(|index| baselines[index] + outcome.weight * f64::from(u8::from(outcome.baselines[index])));
        }
        self.tally.baselines = baselines;
        let ranked = self.tally.classes.len().max(scores.classes()).min(RANKED_CLASSES);
        self.histograms.resize_with(ranked.max(self.histograms.len()), || Histogram::after(before));
        for (class, histogram) in self.histograms.iter_mut().enumerate() {
            for (row, outcome) in outcomes.iter().enumerate() {
                histogram.add(scores.get(row, class), outcome.label as usize == class, outcome.weight);
            }
        }
    }

    pub fn metrics(&self, scoring: Scoring) -> Metrics {
        let rates = |class: usize| {
            let class = self.tally.classes[class];
            [ratio(class.right, class.actual), ratio(class.right, class.predicted)]
        };
        Metrics::new(&self.tally, rates, &self.histograms, scoring)
    }
}

pub(super) enum Average {
    Cumulative(Sums),
    /// Each row's outcome, and each class's scores of the rows since that class appeared.
    Window {
        size: usize,
        outcomes: VecDeque<Outcome>,
        scores: Vec<VecDeque<f64>>,
    },
    Fading(Fading),
}

impl Average {
    pub fn new(averaging: Averaging) -> Self {
        match averaging {
            Averaging::Cumulative => Self::Cumulative(Sums::default()),
            Averaging::Window(size) => Self::Window { size, outcomes: VecDeque::new(), scores: Vec::new() },
            Averaging::Fading(factor) => {
                Self::Fading(Fading { factor, boost: 1.0, sums: Sums::default(), rates: Vec::new() })
            }
        }
    }

    pub fn add(&mut self, new: &[Outcome], new_scores: &Scores) {
        match self {
            Self::Cumulative(sums) => sums.add(new, new_scores),
            Self::Fading(fading) => fading.add(new, new_scores),
            Self::Window { size, outcomes, scores } => {
                outcomes.extend(new);
                outcomes.drain(..outcomes.len().saturating_sub(*size));
                scores.resize(scores.len().max(new_scores.classes().min(RANKED_CLASSES)), VecDeque::new());
                for (class, scores) in scores.iter_mut().enumerate() {
                    scores.extend((0..new.len()).map(|row| new_scores.get(row, class)));
                    scores.drain(..scores.len().saturating_sub(*size));
                }
            }
        }
    }

    pub fn metrics(&self, scoring: Scoring) -> Metrics {
        match self {
            Self::Cumulative(sums) => sums.metrics(scoring),
            Self::Fading(Fading { sums, rates, .. }) => {
                let rates = |class: usize| {
                    rates.get(class).map_or([None; 2], |rates| rates.map(|[right, all]| ratio(right, all)))
                };
                Metrics::new(&sums.tally, rates, &sums.histograms, scoring)
            }
            Self::Window { outcomes, scores, .. } => {
                let (mut sums, mut all) = (Sums::default(), Scores::default());
                all.reset(outcomes.len(), 0);
                for (class, scores) in scores.iter().enumerate() {
                    all.class_mut(class)
                        .iter_mut()
                        .rev()
                        .zip(scores.iter().rev())
                        .for_each(|(place, score)| *place = *score);
                }
                sums.add(&Vec::from(outcomes.clone()), &all);
                sums.metrics(scoring)
            }
        }
    }
}

/// Instead of fading all old sums at each row, each new row weighs more.
pub(super) struct Fading {
    factor: f64,
    boost: f64,
    sums: Sums,
    /// For each class's recall and precision, the faded weight that was right and the faded weight in all.
    rates: Vec<[[f64; 2]; 2]>,
}

impl Fading {
    fn add(&mut self, outcomes: &[Outcome], scores: &Scores) {
        let (mut boosted, mut part) = (Vec::with_capacity(outcomes.len()), Scores::default());
        for (row, outcome) in outcomes.iter().enumerate() {
            if outcome.weight > 0.0 {
                self.boost /= self.factor;
                let right = f64::from(u8::from(outcome.label == outcome.prediction));
                for (rate, class) in
                    [outcome.label, outcome.prediction].into_iter().enumerate().filter(|(_, class)| *class != NO_CLASS)
                {
                    let sums = &mut entry(&mut self.rates, class as usize)[rate];
                    *sums = [sums[0] * self.factor + right * outcome.weight, sums[1] * self.factor + outcome.weight];
                }
            }
            boosted.push(Outcome { weight: outcome.weight * self.boost, ..*outcome });
            if self.boost > 1e100 || row + 1 == outcomes.len() {
                part.copy_rows(scores, row + 1 - boosted.len()..row + 1);
                self.sums.add(&boosted, &part);
                boosted.clear();
            }
            if self.boost > 1e100 {
                self.sums.tally = Tally::default().plus(&self.sums.tally, 1.0 / self.boost);
                self.sums.histograms.iter_mut().for_each(|histogram| histogram.scale(1.0 / self.boost));
                self.boost = 1.0;
            }
        }
    }
}
