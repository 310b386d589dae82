//! The naive Bayes learner.

use serde::{Deserialize, Serialize};

use super::Observer;
use crate::data::{Features, Rows, Scores};
use crate::math::vector::*;
use crate::spec::Entry;
use crate::{Learner, Result};

pub(crate) fn entry() -> Entry {
    Entry::new(
        "naive_bayes",
        "Naive Bayes with a normal distribution per numeric feature and Laplace's estimate per nominal one. As in \
         MOA there is no variance floor: a value that a class has never varied from rules that class out.",
        |(), _| Ok(Box::<NaiveBayes>::default() as Box<dyn Learner>),
    )
}

#[derive(Default, Serialize, Deserialize)]
struct NaiveBayes {
    observer: Observer,
}

#[typetag::serde(name = "naive_bayes")]
impl Learner for NaiveBayes {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        scores.reset_to(rows.len(), self.observer.classes(), f64::NEG_INFINITY);
        vectorized!(simd => {
            for index in 0..rows.len() {
                self.observer.judge(simd, rows.row(index), true, Some(scores), index);
            }
            scores.softmax(simd);
        });
        Ok(())
    }

    fn learn(&mut self, rows: Rows<'_>) -> Result<()> {
        vectorized!(simd => for index in 0..rows.len() {
            if rows.weights[index] > 0.0 {
                self.observer.learn(simd, rows.features.row(index), rows.labels[index], rows.weights[index]);
            }
        });
        Ok(())
    }

    fn test_then_train(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<()> {
        vectorized!(simd => {
            // A copy of its own can stay in registers.
            let rows = { rows };
            scores.reset_to(rows.len(), self.observer.classes().max(rows.classes()), f64::NEG_INFINITY);
            for index in 0..rows.len() {
                let row = rows.features.row(index);
                self.observer.judge(simd, row, true, Some(scores), index);
                if rows.weights[index] > 0.0 {
                    self.observer.learn(simd, row, rows.labels[index], rows.weights[index]);
                }
            }
            scores.softmax(simd);
        });
        Ok(())
    }

    fn takes_idle_rows(&self) -> bool {
        true
    }
}
