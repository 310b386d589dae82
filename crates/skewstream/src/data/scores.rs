//! Class scores for a block of rows, stored class by class so that votes add up as vectors.

use super::NO_CLASS;
use crate::math::vector::*;

/// A score for each row and class. A row's scores sum to 1, or are all 0 when there is no prediction.
#[derive(Clone, Debug, Default)]
pub struct Scores {
    rows: usize,
    classes: usize,
    stride: usize,
    values: Vec<f64>,
    /// Decisions that a learner made itself. A row with none here goes to its best score.
    chosen: Vec<u32>,
}

impl Scores {
    /// Starts over with `rows` rows of zeros.
    #[inline]
    pub fn reset(&mut self, rows: usize, classes: usize) {
        self.reset_to(rows, classes, 0.0);
    }

    #[inline]
    pub(crate) fn reset_to(&mut self, rows: usize, classes: usize, value: f64) {
        (self.rows, self.classes, self.stride) = (rows, classes, rows.next_multiple_of(LANES));
        self.chosen.clear();
        self.values.clear();
        self.values.resize(self.stride * classes, value);
    }

    /// Starts over with some rows of `other`.
    pub(crate) fn copy_rows(&mut self, other: &Self, rows: std::ops::Range<usize>) {
        self.reset(rows.len(), other.classes);
        (0..other.classes).for_each(|class| self.class_mut(class).copy_from_slice(&other.class(class)[rows.clone()]));
    }

    /// Keeps the first `rows` rows.
    pub(crate) fn truncate(&mut self, rows: usize) {
        self.rows = rows;
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of classes with a score. All later ones score 0.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// One score.
    #[inline(always)]
    pub fn get(&self, row: usize, class: usize) -> f64 {
        self.values.get(class * self.stride + row).copied().unwrap_or(0.0)
    }

    /// Adds to one score.
    #[inline(always)]
    pub fn add(&mut self, row: usize, class: usize, score: f64) {
        self.hold(class + 1);
        self.values[class * self.stride + row] += score;
    }

    /// Sets one score of a class already held.
    #[inline(always)]
    pub(crate) fn set(&mut self, row: usize, class: usize, score: f64) {
        self.values[class * self.stride + row] = score;
    }

    /// The scores of one row, class by class.
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> + Clone {
        (0..self.classes).map(move |class| self.get(row, class))
    }

    /// Every row's score for a class below [`Self::classes`].
    #[inline]
    pub fn class(&self, class: usize) -> &[f64] {
        &self.values[class * self.stride..][..self.rows]
    }

    #[inline]
    pub(crate) fn class_mut(&mut self, class: usize) -> &mut [f64] {
        self.hold(class + 1);
        &mut self.values[class * self.stride..][..self.rows]
    }

    #[inline(always)]
    fn hold(&mut self, classes: usize) {
        if classes > self.classes {
            self.classes = classes;
            self.values.resize(self.stride * classes, 0.0);
        }
    }

    /// Predicts a class for a row whatever its scores are, as a learner does that aims at another metric than accuracy.
    #[inline]
    pub fn set_decision(&mut self, row: usize, class: u32) {
        self.chosen.resize(self.rows, NO_CLASS);
        self.chosen[row] = class;
    }

    /// Copies the scores and decisions of `other` to the rows from `first` on, which must still be blank.
    pub fn paste(&mut self, first: usize, other: &Self) {
        (0..other.classes)
            .for_each(|class| self.class_mut(class)[first..][..other.rows].copy_from_slice(other.class(class)));
        (first..first + other.rows).zip(&other.chosen).for_each(|(row, &class)| self.set_decision(row, class));
    }

    /// The predicted class of a row: the one set, else the best, the lowest on ties, and [`NO_CLASS`] if all score 0.
    #[inline]
    pub fn decision(&self, row: usize) -> u32 {
        if let Some(&class) = self.chosen.get(row).filter(|&&class| class != NO_CLASS) {
            return class;
        }
        let (mut best, mut top) = (NO_CLASS, 0.0);
        for (class, score) in (0..).zip(self.row(row)) {
            (best, top) = std::hint::select_unpredictable(score > top, (class, score), (best, top));
        }
        best
    }

    /// Replaces `decisions` with every row's [`Self::decision`].
    pub fn decide(&self, decisions: &mut Vec<u32>) {
        decisions.resize(self.stride, NO_CLASS);
        vectorized!(simd => {
            for (chunk, decisions) in decisions.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let mut top = f64x8::splat(simd, 0.0);
                let mut best = fearless_simd::u64x8::splat(simd, u64::from(NO_CLASS));
                for class in 0..self.classes {
                    let score = self.load(simd, chunk * LANES, class);
                    let better = score.simd_gt(top);
                    best = better.select(fearless_simd::u64x8::splat(simd, class as u64), best);
                    top = better.select(score, top);
                }
                for (decision, best) in decisions.iter_mut().zip(best.to_array()) {
                    *decision = best as u32;
                }
            }
        });
        decisions.truncate(self.rows);
        decisions
            .iter_mut()
            .zip(&self.chosen)
            .filter(|(_, class)| **class != NO_CLASS)
            .for_each(|(decision, class)| *decision = *class);
    }

    /// The first row from `start` on that has no prediction.
    pub(crate) fn next_unscored(&self, start: usize) -> Option<usize> {
        vectorized!(simd => {
            for first in (start / LANES * LANES..self.stride).step_by(LANES) {
                let mut sum = f64x8::splat(simd, 0.0);
                for class in 0..self.classes {
                    sum += self.load(simd, first, class);
                }
                let skipped = start.saturating_sub(first);
                let empty = sum.simd_eq(0.0).to_bitmask() >> skipped << skipped;
                if empty != 0 {
                    return Some(first + empty.trailing_zeros() as usize).filter(|&row| row < self.rows);
                }
            }
            None
        })
    }

    /// Adds another learner's scores, times `weight`, to the rows from `first` on.
    pub fn accumulate(&mut self, first: usize, other: &Self, weight: f64) {
        vectorized!(_ => for class in 0..other.classes {
            for (sum, score) in self.class_mut(class)[first..].iter_mut().zip(other.class(class)) {
                *sum += weight * score;
            }
        });
    }

    /// Multiplies each row's scores by its weight.
    pub(crate) fn scale_rows(&mut self, weights: &[f64]) {
        vectorized!(_ => for class in 0..self.classes {
            for (score, weight) in self.class_mut(class).iter_mut().zip(weights) {
                *score *= weight;
            }
        });
    }

    /// Scales each row to sum to 1. Negative scores count as 0, and a row without a finite positive sum becomes 0.
    pub fn normalize(&mut self) {
        vectorized!(simd => for first in (0..self.stride).step_by(LANES) {
            let mut sum = f64x8::splat(simd, 0.0);
            for class in 0..self.classes {
                let score = self.load(simd, first, class);
                let score = only(score.simd_gt(0.0), score);
                self.store(first, class, score);
                sum += score;
            }
            self.divide(first, sum);
        });
    }

    /// Turns logarithms of scores into scores that sum to 1.
    #[inline(always)]
    pub(crate) fn softmax<S: Simd>(&mut self, simd: S) {
        for first in (0..self.stride).step_by(LANES) {
            let mut top = f64x8::splat(simd, f64::MIN);
            for class in 0..self.classes {
                let log = self.load(simd, first, class);
                top = log.simd_gt(top).select(log, top);
            }
            let mut sum = f64x8::splat(simd, 0.0);
            for class in 0..self.classes {
                let score = exp8(self.load(simd, first, class) - top);
                self.store(first, class, score);
                sum += score;
            }
            self.divide(first, sum);
        }
    }

    #[inline(always)]
    fn divide<S: Simd>(&mut self, first: usize, sum: f64x8<S>) {
        let usable = sum.simd_gt(0.0) & sum.is_finite();
        for class in 0..self.classes {
            self.store(first, class, only(usable, self.load(sum.simd, first, class) / sum));
        }
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, first: usize, class: usize) -> f64x8<S> {
        f64x8::from_slice(simd, &self.values[class * self.stride + first..][..LANES])
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, first: usize, class: usize, scores: f64x8<S>) {
        scores.store_slice(&mut self.values[class * self.stride + first..][..LANES]);
    }
}
