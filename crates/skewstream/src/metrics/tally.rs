//! The weighted counts from which the metrics of hard predictions follow.

use serde::{Deserialize, Serialize};

use crate::math::{entry, geometric_mean};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct ClassTally {
    pub actual: f64,
    pub right: f64,
    pub predicted: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub classes: Vec<ClassTally>,
    /// The weight that repeating the last label, and predicting the majority so far, got right.
    pub baselines: [f64; 2],
}

pub(super) fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

/// The geometric mean of recalls, which needs two classes to mean anything.
pub(super) fn gmean(recalls: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    recalls.clone().nth(1).and_then(|_| geometric_mean(recalls))
}

impl Tally {
    #[inline(always)]
    pub fn add(&mut self, label: u32, prediction: u32, weight: f64) {
        let class = entry(&mut self.classes, label as usize);
        class.actual += weight;
        class.right += weight * f64::from(u8::from(label == prediction));
        if prediction != crate::data::NO_CLASS {
            entry(&mut self.classes, prediction as usize).predicted += weight;
        }
    }

    /// This tally plus `factor` times another.
    pub fn plus(&self, other: &Self, factor: f64) -> Self {
        let mut sum = self.clone();
        for (index, class) in other.classes.iter().enumerate() {
            let own = entry(&mut sum.classes, index);
            own.actual += factor * class.actual;
            own.right += factor * class.right;
            own.predicted += factor * class.predicted;
        }
        sum.baselines = [0, 1].map(|index| self.baselines[index] + factor * other.baselines[index]);
        sum
    }

    pub fn total(&self) -> f64 {
        self.classes.iter().map(|class| class.actual).sum()
    }

    pub fn accuracy(&self) -> Option<f64> {
        ratio(self.classes.iter().map(|class| class.right).sum(), self.total())
    }

    pub fn gmean(&self) -> Option<f64> {
        gmean(self.classes.iter().filter_map(|class| ratio(class.right, class.actual)))
    }

    pub fn kappa(&self) -> Option<f64> {
        self.kappa_against(self.classes.iter().map(|class| class.actual * class.predicted).sum::<f64>() / self.total())
    }

    /// The share of a baseline's errors that the predictions avoid, given the weight that it got right.
    pub fn kappa_against(&self, baseline_right: f64) -> Option<f64> {
        let baseline = ratio(baseline_right, self.total()).filter(|&accuracy| accuracy < 1.0 - 1e-12)?;
        Some((self.accuracy()? - baseline) / (1.0 - baseline))
    }
}
