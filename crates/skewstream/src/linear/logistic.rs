//! Logistic regression by stochastic gradient descent.

use serde::{Deserialize, Serialize};

use super::{Inputs, Scaler};
use crate::data::{Features, Rows, Scores};
use crate::math::vector::*;
use crate::spec::Entry;
use crate::{Learner, Result, params};

params! {
    pub struct LogisticParams {
        /// Size of each gradient step.
        learning_rate: f64 = "0.01", 1e-9..=100;
    }
}

pub(crate) fn entry() -> Entry {
    Entry::new(
        "logistic",
        "Logistic regression by gradient steps, on features standardised as they come. Categories are one-hot, and \
         more than two classes share a softmax.",
        |LogisticParams { learning_rate }, _| {
            Ok(Box::new(Logistic { learning_rate, scaler: Scaler::default(), model: Softmax::default() })
                as Box<dyn Learner>)
        },
    )
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Class {
    seen: bool,
    bias: f64,
    numbers: Vec<Lanes>,
    categories: Vec<f64>,
}

/// A linear score for each class. That of class 0 stays 0, so two classes give plain logistic regression.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Softmax {
    classes: Vec<Class>,
}

impl Softmax {
    /// Replaces `logs` with each class's logit; minus infinity for one not yet seen.
    #[inline(always)]
    pub fn logits<S: Simd>(&self, simd: S, inputs: &Inputs, logs: &mut Vec<f64>) {
        logs.clear();
        for class in &self.classes {
            let mut sum = f64x8::splat(simd, 0.0);
            for (weights, values) in class.numbers.iter().zip(&inputs.numbers) {
                sum += weights.load(simd) * values.load(simd);
            }
            let categories: f64 = inputs.categories.iter().filter_map(|&position| class.categories.get(position)).sum();
            logs.push(if class.seen { sum.reduce_sum() + categories + class.bias } else { f64::NEG_INFINITY });
        }
    }

    /// Takes one gradient step. `logs` is working space.
    #[inline(always)]
    pub fn learn<S: Simd>(&mut self, simd: S, inputs: &Inputs, label: u32, step: f64, logs: &mut Vec<f64>) {
        crate::math::entry(&mut self.classes, label as usize).seen = true;
        self.logits(simd, inputs, logs);
        softmax(simd, logs);
        for (code, (class, probability)) in self.classes.iter_mut().zip(logs.iter()).enumerate().skip(1) {
            let change = step * (f64::from(u8::from(code == label as usize)) - probability);
            class.bias += change;
            for (vector, values) in inputs.numbers.iter().enumerate() {
                let weights = crate::math::entry(&mut class.numbers, vector);
                weights.store(weights.load(simd) + values.load(simd) * change);
            }
            inputs
                .categories
                .iter()
                .for_each(|&position| *crate::math::entry(&mut class.categories, position) += change);
        }
    }
}

/// Far enough out to change nothing on sane data, and near enough to keep every sum finite.
const SCORE_LIMIT: f64 = 1e6;

#[derive(Serialize, Deserialize)]
struct Logistic {
    learning_rate: f64,
    scaler: Scaler,
    model: Softmax,
}

impl Logistic {
    #[inline(always)]
    fn pass<S: Simd>(&mut self, simd: S, rows: Rows<'_>, mut scores: Option<&mut Scores>) {
        let (mut inputs, mut logs) = Default::default();
        for index in 0..rows.len() {
            let row = rows.features.row(index);
            if let Some(scores) = &mut scores {
                self.score(simd, rows.features, index, (&mut inputs, &mut logs), scores);
            }
            self.scaler.learn(simd, row);
            self.scaler.scale(simd, row, SCORE_LIMIT, &mut inputs);
            self.model.learn(simd, &inputs, rows.labels[index], self.learning_rate * rows.weights[index], &mut logs);
        }
    }

    #[inline(always)]
    fn score<S: Simd>(
        &self,
        simd: S,
        rows: Features<'_>,
        index: usize,
        (inputs, logs): (&mut Inputs, &mut Vec<f64>),
        scores: &mut Scores,
    ) {
        self.scaler.scale(simd, rows.row(index), SCORE_LIMIT, inputs);
        self.model.logits(simd, inputs, logs);
        logs.iter().enumerate().for_each(|(class, &log)| scores.set(index, class, log));
    }
}

#[typetag::serde(name = "logistic")]
impl Learner for Logistic {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        scores.reset_to(rows.len(), self.model.classes.len(), f64::NEG_INFINITY);
        let (mut inputs, mut logs) = Default::default();
        vectorized!(simd => {
            for index in 0..rows.len() {
                self.score(simd, rows, index, (&mut inputs, &mut logs), scores);
            }
            scores.softmax(simd);
        });
        Ok(())
    }

    fn learn(&mut self, rows: Rows<'_>) -> Result<()> {
        vectorized!(simd => self.pass(simd, rows, None));
        Ok(())
    }

    fn test_then_train(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<()> {
        scores.reset_to(rows.len(), self.model.classes.len().max(rows.classes()), f64::NEG_INFINITY);
        vectorized!(simd => {
            self.pass(simd, rows, Some(scores));
            scores.softmax(simd);
        });
        Ok(())
    }
}
