//! Running standardisation of numbers, and one-hot positions for categories.

use serde::{Deserialize, Serialize};

use crate::data::Row;
use crate::learner::rebuild_on_load;
use crate::math::entry;
use crate::math::vector::*;

/// Values are held within this, so that their squares stay finite.
const HUGE: f64 = 1e150;

/// A scaled row.
#[derive(Default)]
pub(crate) struct Inputs {
    /// Standard scores; 0 where a value is missing or its feature has been constant.
    pub numbers: Vec<Lanes>,
    /// The one-hot position of each category that has been learned.
    pub categories: Vec<usize>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(remote = "Self")]
struct Moments {
    count: Lanes,
    mean: Lanes,
    variance: Lanes,
    #[serde(skip)]
    inverse_deviation: Lanes,
}
rebuild_on_load!(Moments);

impl Moments {
    #[inline(always)]
    fn refresh<S: Simd>(&mut self, variance: f64x8<S>) {
        self.inverse_deviation.store(only(variance.simd_gt(0.0), f64x8::splat(variance.simd, 1.0) / variance.sqrt()));
    }

    fn rebuild(&mut self) {
        vectorized!(simd => self.refresh(self.variance.load(simd)));
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Scaler {
    moments: Vec<Moments>,
    /// For each nominal feature and code, its one-hot position.
    positions: Vec<Vec<Option<u32>>>,
    /// One-hot positions given out.
    pub categories: usize,
    /// Numeric features seen.
    pub numbers: usize,
}

impl Scaler {
    #[inline(always)]
    pub fn learn<S: Simd>(&mut self, simd: S, row: Row<'_>) {
        self.numbers = self.numbers.max(row.width().numeric);
        for (vector, values) in row.numeric_lanes.iter().enumerate() {
            let (moments, known) = (entry(&mut self.moments, vector), present(values.load(simd)));
            let (mean, variance) = (moments.mean.load(simd), moments.variance.load(simd));
            let x = values.load(simd).clamp(-HUGE, HUGE);
            let count = moments.count.load(simd) + only(known, f64x8::splat(simd, 1.0));
            let share = f64x8::splat(simd, 1.0) / count;
            let new_mean = mean + only(known, (x - mean) * share);
            let variance = variance + only(known, ((x - mean) * (x - new_mean) - variance) * share);
            moments.count.store(count);
            moments.mean.store(new_mean);
            moments.variance.store(variance);
            moments.refresh(variance);
        }
        for (feature, &code) in row.nominal().iter().enumerate() {
            if !code.is_nan() {
                entry(entry(&mut self.positions, feature), code as u32 as usize).get_or_insert_with(|| {
                    self.categories += 1;
                    self.categories as u32 - 1
                });
            }
        }
    }

    /// Scales a row, holding each standard score within `limit`.
    #[inline(always)]
    pub fn scale<S: Simd>(&self, simd: S, row: Row<'_>, limit: f64, inputs: &mut Inputs) {
        inputs.numbers.resize(self.moments.len().min(row.numeric_lanes.len()), Lanes::default());
        for ((scaled, moments), values) in inputs.numbers.iter_mut().zip(&self.moments).zip(row.numeric_lanes) {
            let z = (values.load(simd) - moments.mean.load(simd)) * moments.inverse_deviation.load(simd);
            scaled.store(only(present(z), z.clamp(-limit, limit)));
        }
        inputs.categories.clear();
        for (positions, &code) in self.positions.iter().zip(row.nominal()) {
            if let (false, Some(&Some(position))) = (code.is_nan(), positions.get(code as u32 as usize)) {
                inputs.categories.push(position as usize);
            }
        }
    }
}
