//! Weighing the evidence into probabilities: a logistic model whose few weights a Kalman filter tracks.
//!
//! The filter needs no step size, and takes large steps only while it is unsure or the weights have had time to drift.

use serde::{Deserialize, Serialize};

use super::lane;
use crate::math::entry;
use crate::math::vector::*;

/// The variance of a weight at the start, which is also about its largest.
const FIRST_VARIANCE: f64 = 0.05;
/// The variance that a weight or a bias gains at each row, and that a weight gains on top at each miss.
const DRIFT: f64 = 1e-6;
const DRIFT_PER_MISS: f64 = 1e-4;

#[derive(Clone, Serialize, Deserialize)]
struct Bias {
    value: f64,
    variance: f64,
}

impl Default for Bias {
    fn default() -> Self {
        Self { value: f64::NEG_INFINITY, variance: 0.5 }
    }
}

/// All classes share the weights, so a new class is judged well from its first rows.
#[derive(Serialize, Deserialize)]
pub(super) struct Stack {
    weights: Lanes,
    covariance: [Lanes; LANES],
    biases: Vec<Bias>,
}

impl Stack {
    pub fn new() -> Self {
        let mut weights = Lanes::all(0.2);
        (weights.0[lane::QUICK_SHARE], weights.0[lane::SLOW_SHARE]) = (0.0, 0.6);
        let covariance = std::array::from_fn(|row| {
            Lanes(std::array::from_fn(|column| if row == column { FIRST_VARIANCE } else { 0.0 }))
        });
        Self { weights, covariance, biases: Vec::new() }
    }

    #[inline(always)]
    pub fn probabilities<S: Simd>(&self, simd: S, evidence: &[Lanes], probabilities: &mut Vec<f64>) {
        probabilities.clear();
        for (evidence, bias) in evidence.iter().zip(&self.biases) {
            probabilities.push((evidence.load(simd) * self.weights.load(simd)).reduce_sum() + bias.value);
        }
        softmax(simd, probabilities);
    }

    /// One update, on the true class against all the others.
    #[inline(always)]
    pub fn learn<S: Simd>(&mut self, simd: S, evidence: &[Lanes], probabilities: &[f64], label: usize) {
        if !entry(&mut self.biases, label).value.is_finite() {
            self.biases[label].value = 0.0;
            return;
        }
        let (mut rivals, mut miss) = (f64x8::splat(simd, 0.0), 1e-200);
        for (class, (evidence, &probability)) in evidence.iter().zip(probabilities).enumerate() {
            let probability = if class == label { 0.0 } else { probability };
            (rivals, miss) = (rivals + evidence.load(simd) * probability, miss + probability);
        }
        let mut direction = Lanes::default();
        direction.store(evidence[label].load(simd) - rivals / miss);
        let mut gain = Lanes::default();
        let mut sum = f64x8::splat(simd, 0.0);
        for (row, &component) in self.covariance.iter().zip(&direction.0) {
            sum += row.load(simd) * component;
        }
        gain.store(sum);
        // A confident mistake says more than its own curvature admits, and must not cause a wild step.
        let curvature = miss * (1.0 - miss).max(0.25 * miss);
        let damping = 1.0 / (1.0 + curvature * (sum * direction.load(simd)).reduce_sum());
        self.weights.store(self.weights.load(simd) + sum * (miss * damping));
        for (index, row) in self.covariance.iter_mut().enumerate() {
            row.store(row.load(simd) - sum * gain.0[index] * (curvature * damping));
            row.0[index] += if row.0[index] < FIRST_VARIANCE { DRIFT + DRIFT_PER_MISS * miss } else { 0.0 };
        }
        for (class, (bias, &probability)) in self.biases.iter_mut().zip(probabilities).enumerate() {
            bias.variance =
                (bias.variance / (1.0 + bias.variance * probability * (1.0 - probability)) + DRIFT).min(0.5);
            bias.value += bias.variance * damping * (f64::from(u8::from(class == label)) - probability);
        }
    }
}
