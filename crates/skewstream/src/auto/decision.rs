//! From probabilities to the decision that suits a metric.
//!
//! Each rule picks the class that raises the metric most in expectation, given where the metric stands now.

use serde::{Deserialize, Serialize};

use crate::data::NO_CLASS;
use crate::math::{argmax, entry};
use crate::spec::choice;

/// Rows that the means remember: of a class's probability, of the counts, and a class's own for its recall.
const PROBABILITY_MEMORY: f64 = 500.0;
const COUNT_MEMORY: f64 = 2000.0;
const RECALL_MEMORY: f64 = 50.0;
/// In a run of one class, kappa would gain from any hunch. This keeps the odds for leaving it above 3 in 100.
const MOST_SHORTFALL: f64 = 0.94;

choice! {
    pub enum Goal {
        Gmean = "gmean",
        Kappa = "kappa",
        F1 = "f1",
    }
}

/// Recent means over all rows, except for the recall.
#[derive(Clone, Serialize, Deserialize)]
struct Class {
    probability: f64,
    actual: f64,
    predicted: f64,
    right: f64,
    /// Over the class's own recent rows.
    recall: f64,
}

impl Default for Class {
    fn default() -> Self {
        Self { probability: 0.0, actual: 0.0, predicted: 0.0, right: 0.0, recall: 0.8 }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Decider {
    goal: Goal,
    classes: Vec<Class>,
    rows: f64,
}

impl Decider {
    pub fn new(goal: Goal) -> Self {
        Self { goal, classes: Vec::new(), rows: 0.0 }
    }

    #[inline(always)]
    pub fn decide(&self, probabilities: &[f64]) -> u32 {
        if probabilities.is_empty() {
            return NO_CLASS;
        }
        let unknown = Class::default();
        let classes = probabilities
            .iter()
            .enumerate()
            .map(|(code, &probability)| (probability, self.classes.get(code).unwrap_or(&unknown)));
        let seen = |probability: f64, gain: f64| if probability > 0.0 { gain } else { f64::NEG_INFINITY };
        let f1 = |class: &Class| 2.0 * class.right / (class.actual + class.predicted + 1e-9);
        (match (self.goal, probabilities, &self.classes[..]) {
            (Goal::Gmean, ..) => {
                argmax(classes.map(|(p, class)| seen(p, p / ((class.probability + 0.001) * (class.recall + 0.02)))))
            }
            (Goal::Kappa, ..) => {
                let (right, chance) = self.classes.iter().fold((0.0, 0.0), |(right, chance), class| {
                    (right + class.right, chance + class.actual * class.predicted)
                });
                let shortfall = ((1.0 - right) / (1.0 - chance + 0.002)).clamp(0.0, MOST_SHORTFALL);
                argmax(classes.map(|(p, class)| seen(p, p - shortfall * class.probability)))
            }
            (Goal::F1, &[p0, p1], [first, second]) => {
                let (rarer, class, probability) =
                    if second.actual <= first.actual { (1, second, p1) } else { (0, first, p0) };
                if probability > (f1(class) / 2.0).max(class.probability / 2.0) { rarer } else { 1 - rarer }
            }
            (Goal::F1, ..) => argmax(
                classes.map(|(p, class)| seen(p, (p - f1(class) / 2.0) / (class.actual + class.predicted + 0.001))),
            ),
        }) as u32
    }

    #[inline(always)]
    pub fn learn(&mut self, probabilities: &[f64], label: usize, decision: usize) {
        let is = |truth: bool| f64::from(u8::from(truth));
        entry(&mut self.classes, label.max(probabilities.len() - 1));
        self.classes[label].recall += (is(label == decision) + 1e-30 - self.classes[label].recall) / RECALL_MEMORY;
        self.rows += 1.0;
        let (rate, own_rate) = (1.0 / self.rows.min(COUNT_MEMORY), 1.0 / self.rows.min(PROBABILITY_MEMORY));
        for (code, class) in self.classes.iter_mut().enumerate() {
            // The floor keeps a mean that fades for ever clear of slow subnormal numbers.
            let follow = |mean: &mut f64, value: f64, rate: f64| *mean += (value + 1e-30 - *mean) * rate;
            follow(&mut class.probability, probabilities.get(code).copied().unwrap_or(0.0), own_rate);
            follow(&mut class.actual, is(code == label), rate);
            follow(&mut class.predicted, is(code == decision), rate);
            follow(&mut class.right, is(code == label && code == decision), rate);
        }
    }
}
