//! A leaf: its statistics and its choice of how to answer.

use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

use super::{LeafPrediction, TreeParams};
use crate::bayes::{Observer, Verdict};
use crate::data::{Row, Scores};
use crate::math::vector::Simd;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Leaf {
    pub observer: Observer,
    /// The weight that the majority class got right, less the weight that naive Bayes got right.
    majority_lead: f64,
    weight_since_try: f64,
    /// A dormant leaf counts classes only, to save memory.
    pub dormant: bool,
}

impl Leaf {
    pub fn inheriting(mut weights: Vec<f64>) -> Self {
        weights.truncate(weights.iter().rposition(|&weight| weight > 0.0).map_or(0, |last| last + 1));
        Self { observer: Observer::inheriting(weights), ..Self::default() }
    }

    /// Keeps the class weights only.
    pub fn start_over(&mut self) {
        self.observer.forget_features();
        (self.majority_lead, self.weight_since_try) = (0.0, 0.0);
    }

    /// The class that the leaf predicts, and the verdict behind it. Log-scores go to row `index` of `scores`.
    #[inline(always)]
    pub fn answer<S: Simd>(
        &self,
        simd: S,
        row: Row<'_>,
        params: &TreeParams,
        scores: Option<&mut Scores>,
        index: usize,
    ) -> (u32, Verdict) {
        let use_bayes = match params.leaf {
            LeafPrediction::Majority => false,
            LeafPrediction::NaiveBayes => true,
            LeafPrediction::Adaptive => self.majority_lead <= 0.0,
        };
        let verdict = self.observer.judge(simd, row, use_bayes, scores, index);
        (select_unpredictable(use_bayes, verdict.bayes, verdict.majority), verdict)
    }

    /// Learns a row that it has just answered, and says whether it is time to try a split.
    #[inline(always)]
    pub fn learn<S: Simd>(
        &mut self,
        simd: S,
        row: Row<'_>,
        label: u32,
        weight: f64,
        verdict: Verdict,
        params: &TreeParams,
    ) -> bool {
        if self.dormant {
            self.observer.count(label, weight);
            return false;
        }
        self.majority_lead +=
            weight * f64::from(i32::from(verdict.majority == label) - i32::from(verdict.bayes == label));
        self.observer.learn(simd, row, label, weight);
        self.weight_since_try += weight;
        let due = self.weight_since_try >= params.grace_period as u32 as f64;
        if due {
            self.weight_since_try = 0.0;
        }
        due
    }

    /// The weight that a split could at best set right.
    pub fn promise(&self) -> f64 {
        self.observer.weights().sum::<f64>() - self.observer.weights().fold(0.0, f64::max)
    }
}
