//! Learners that ignore the features. Any other must beat them to be worth its cost.

use serde::{Deserialize, Serialize};

use crate::data::{Features, Row, Rows, Scores};
use crate::math::{derive_seed, entry};
use crate::spec::Entry;
use crate::{Learner, Result};

/// The names of the baselines.
pub const BASELINES: [&str; 3] = ["majority", "no_change", "random"];

pub(crate) fn entries() -> [Entry; 3] {
    [
        Entry::new("majority", "Predicts the class seen most so far.", |(), _| {
            Ok(Box::<Majority>::default() as Box<dyn Learner>)
        }),
        Entry::new("no_change", "Predicts the last label learned.", |(), _| {
            Ok(Box::<NoChange>::default() as Box<dyn Learner>)
        }),
        Entry::new("random", "Guesses uniformly among the classes seen so far.", |(), seed| {
            Ok(Box::new(Random { seed, learned: 0, classes: Vec::new() }) as Box<dyn Learner>)
        }),
    ]
}

/// A learner that is cheap enough to go row by row.
trait RowByRow {
    fn score(&self, row: Row<'_>, index: usize, scores: &mut Scores);
    fn note(&mut self, label: u32, weight: f64);
}

macro_rules! learner_by_rows {
    ($type:ty, $name:literal) => {
        #[typetag::serde(name = $name)]
        impl Learner for $type {
            fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
                scores.reset(rows.len(), 0);
                rows.iter().enumerate().for_each(|(index, row)| self.score(row, index, scores));
                scores.normalize();
                Ok(())
            }

            fn learn(&mut self, rows: Rows<'_>) -> Result<()> {
                rows.iter().for_each(|(_, label, weight)| self.note(label, weight));
                Ok(())
            }

            fn test_then_train(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<()> {
                scores.reset(rows.len(), 0);
                for (index, (row, label, weight)) in rows.iter().enumerate() {
                    self.score(row, index, scores);
                    self.note(label, weight);
                }
                scores.normalize();
                Ok(())
            }
        }
    };
}

#[derive(Default, Serialize, Deserialize)]
struct Majority {
    weights: Vec<f64>,
}

impl RowByRow for Majority {
    fn score(&self, _: Row<'_>, index: usize, scores: &mut Scores) {
        self.weights.iter().enumerate().for_each(|(class, &weight)| scores.add(index, class, weight));
    }

    fn note(&mut self, label: u32, weight: f64) {
        *entry(&mut self.weights, label as usize) += weight;
    }
}
learner_by_rows!(Majority, "majority");

#[derive(Default, Serialize, Deserialize)]
struct NoChange {
    last: Option<u32>,
}

impl RowByRow for NoChange {
    fn score(&self, _: Row<'_>, index: usize, scores: &mut Scores) {
        if let Some(last) = self.last {
            scores.add(index, last as usize, 1.0);
        }
    }

    fn note(&mut self, label: u32, _: f64) {
        self.last = Some(label);
    }
}
learner_by_rows!(NoChange, "no_change");

const HASHED_FEATURES: usize = 4;

#[derive(Serialize, Deserialize)]
struct Random {
    seed: u64,
    learned: u64,
    classes: Vec<u32>,
}

impl RowByRow for Random {
    // Predicting may not advance a generator, so the guess is a hash of the row and of how many came before.
    #[inline(always)]
    fn score(&self, row: Row<'_>, index: usize, scores: &mut Scores) {
        let first = row.numeric().iter().chain(row.nominal()).filter(|value| !value.is_nan()).take(HASHED_FEATURES);
        let hash =
            derive_seed(first.fold(self.seed, |hash, value| hash.rotate_left(17) ^ value.to_bits()), self.learned);
        if let Some(&class) = self.classes.get((((hash >> 32) * self.classes.len() as u64) >> 32) as usize) {
            scores.add(index, class as usize, 1.0);
        }
    }

    fn note(&mut self, label: u32, _: f64) {
        self.learned += 1;
        if !self.classes.iter().fold(false, |known, &class| known | (class == label)) {
            self.classes.push(label);
        }
    }
}
learner_by_rows!(Random, "random");
