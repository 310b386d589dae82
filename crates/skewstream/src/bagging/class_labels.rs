//! How native OOB and UOB decide which classes are minorities and majorities.

use serde::{Deserialize, Serialize};

use super::bag::Sampling;
use crate::ensemble::ClassSizes;
use crate::math::argmax;
use crate::params;

params! {
    pub struct LabelParams {
        /// How far a class's size must fall behind the largest for it to be a minority.
        size_gap: f64 = "0.6", 0..=1;
        /// How far its recall must fall behind too.
        recall_gap: f64 = "0.4", 0..=1;
        /// Whether labels stay for good, as in the authors' code, or are decided anew at each row, as in their paper.
        latch: bool = "true";
    }
}

impl Default for LabelParams {
    fn default() -> Self {
        Self { size_gap: 0.6, recall_gap: 0.4, latch: true }
    }
}

/// In rising order of precedence: a latched minority never becomes a majority.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Label {
    #[default]
    Normal,
    Majority,
    Minority,
}

#[derive(Clone, Serialize, Deserialize)]
struct Class {
    label: Label,
    /// The lowest and highest that the recall can be. They differ only while looking ahead.
    recall: [f64; 2],
}

impl Default for Class {
    fn default() -> Self {
        Self { label: Label::Normal, recall: [1.0; 2] }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ClassLabels {
    params: LabelParams,
    decay: f64,
    sizes: ClassSizes,
    classes: Vec<Class>,
}

impl ClassLabels {
    pub fn new(params: LabelParams, decay: f64) -> Self {
        Self { params, decay, sizes: ClassSizes::new(decay), classes: Vec::new() }
    }

    /// The rates of as many of the next rows as do not depend on how the ensemble will vote on them.
    pub fn certain_rates(&self, sampling: Sampling, labels: &[u32]) -> Vec<f64> {
        let mut ahead = self.clone();
        labels
            .iter()
            .map_while(|&label| ahead.advance(label, [0.0, 1.0]).then(|| ahead.rate(sampling, label)))
            .collect()
    }

    /// The rate of the next row, given the vote on it.
    pub fn rate_given(&self, sampling: Sampling, label: u32, decision: u32) -> f64 {
        let mut ahead = self.clone();
        ahead.update(label, decision);
        ahead.rate(sampling, label)
    }

    #[inline(always)]
    pub fn update(&mut self, label: u32, decision: u32) {
        self.advance(label, [f64::from(u8::from(label == decision)); 2]);
    }

    /// Takes a row whose vote scores between the two `outcomes`. False if that leaves the labels in doubt.
    #[inline(always)]
    fn advance(&mut self, label: u32, outcomes: [f64; 2]) -> bool {
        self.sizes.update(label);
        let own = crate::math::entry(&mut self.classes, label as usize);
        // The floor keeps a recall that fades for ever clear of slow subnormal numbers.
        own.recall = [0, 1].map(|side| self.decay * own.recall[side] + (1.0 - self.decay) * outcomes[side] + 1e-300);
        if !self.params.latch {
            self.classes.iter_mut().for_each(|class| class.label = Label::Normal);
        }
        let (sizes, top) = (&self.sizes.sizes, self.sizes.largest());
        let settled = |class: &Class, size: f64| {
            (class.label == Label::Minority) & (size < top) | (class.label != Label::Normal) & (size == top)
        };
        if self.classes.iter().zip(sizes).fold(true, |all, (class, &size)| all & settled(class, size)) {
            return true;
        }
        for class in 0..sizes.len() {
            if top - sizes[class] <= self.params.size_gap {
                continue;
            }
            let largest = argmax(sizes.iter().copied());
            let (behind, ahead) = (&self.classes[class], &self.classes[largest]);
            if ahead.recall[0] - behind.recall[1] > self.params.recall_gap {
                self.classes[largest].label = ahead.label.max(Label::Majority);
                self.classes[class].label = Label::Minority;
            } else if ahead.recall[1] - behind.recall[0] > self.params.recall_gap
                && (behind.label != Label::Minority || ahead.label == Label::Normal)
            {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn rate(&self, sampling: Sampling, label: u32) -> f64 {
        let (size, label) = (self.sizes.sizes[label as usize], self.classes[label as usize].label);
        let (resampled, rate) = match sampling {
            Sampling::Over => (label == Label::Minority, 1.0 / size),
            Sampling::Under => (label == Label::Majority, (1.0 - size).max(0.0)),
        };
        f64::from_bits(std::hint::select_unpredictable(resampled, rate.to_bits(), 1f64.to_bits()))
    }
}
