//! Bending the stack's probabilities to match how often each class then came.
//!
//! A logistic model has the wrong shape where labels are noisy: it is too bold at the ends and too shy between.

use serde::{Deserialize, Serialize};

use crate::math::entry;

const KNOTS: usize = 16;
/// Expected rows of its class that a knot remembers, and that it starts with.
const MEMORY: f64 = 300.0;
const PRIOR: f64 = 3.0;

/// Fading counts near one probability.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Knot {
    came: f64,
    expected: f64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Calibration {
    classes: Vec<[Knot; KNOTS]>,
}

/// The two knots around a probability, each with its share. Knots lie closer where probabilities are small.
#[inline(always)]
fn around(probability: f64) -> [(usize, f64); 2] {
    let place = probability.sqrt().sqrt() * (KNOTS - 1) as f64;
    let below = (place as usize).min(KNOTS - 2);
    [(below, (below + 1) as f64 - place), (below + 1, place - below as f64)]
}

impl Calibration {
    #[inline(always)]
    pub fn apply(&self, probabilities: &[f64], calibrated: &mut Vec<f64>) {
        calibrated.clear();
        calibrated.extend_from_slice(probabilities);
        for (probability, knots) in calibrated.iter_mut().zip(&self.classes) {
            let ratio = |(at, share): (usize, f64)| share * (knots[at].came + PRIOR) / (knots[at].expected + PRIOR);
            *probability *= around(*probability).map(ratio).iter().sum::<f64>();
        }
        let scale = calibrated.iter().sum::<f64>().recip();
        calibrated.iter_mut().for_each(|probability| *probability *= scale);
    }

    #[inline(always)]
    pub fn learn(&mut self, probabilities: &[f64], label: usize) {
        for (class, &probability) in probabilities.iter().enumerate() {
            let knots = entry(&mut self.classes, class);
            for (at, share) in around(probability) {
                let (knot, kept) = (&mut knots[at], 1.0 - share * probability / MEMORY);
                knot.came = knot.came * kept + if class == label { share } else { 0.0 };
                knot.expected = knot.expected * kept + share * probability;
            }
        }
    }
}
