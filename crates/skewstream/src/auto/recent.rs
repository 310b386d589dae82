//! How near a row lies to the latest rows of each class.
//!
//! This is how `auto` uses runs of one label: only as far as the row resembles the run. When labels come late, all
//! the stored rows lie far away, and the evidence fades by itself.

use serde::{Deserialize, Serialize};

use super::lane;
use crate::data::{Row, Width};
use crate::linear::Inputs;
use crate::math::entry;
use crate::math::vector::*;

/// Rows kept of each class.
const CAPACITY: usize = 256;
/// The nearest is sought among this many of the latest.
const REACHES: [usize; 3] = [4, 64, CAPACITY];
/// Squared distances below this count as the same.
const NEGLIGIBLE: f64 = 0.003;

/// Rows in a vector.
const TILE: usize = 16;
/// Tiles scanned together.
const GROUP: usize = 4;
/// Only this many features, the most relevant, count in a distance.
const FEATURES: usize = 16;

/// The latest rows of one class, as a ring with a column for each feature.
#[derive(Default, Serialize, Deserialize)]
struct Ring {
    columns: Vec<Vec<f32>>,
    stored: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Recent {
    classes: Vec<Ring>,
    width: Width,
    /// The features in the distance, numbered with the numeric ones first, and their weights.
    terms: Vec<(usize, f32)>,
    rows: u64,
}

impl Recent {
    #[inline(always)]
    fn value(&self, inputs: &Inputs, row: Row<'_>, feature: usize) -> f32 {
        match feature < self.width.numeric {
            true => flat(&inputs.numbers).get(feature).map_or(0.0, |&z| z as f32),
            false => {
                Some(row.by_number(feature, self.width)).filter(|code| !code.is_nan()).map_or(-1.0, |code| code as f32)
            }
        }
    }

    /// Writes, for each class, the inverse squared distances to the nearest of its rows within each reach.
    #[inline(always)]
    pub fn judge<S: Simd>(&self, simd: S, inputs: &Inputs, row: Row<'_>, evidence: &mut [Lanes]) {
        let mut query = [0.0; FEATURES];
        query.iter_mut().zip(&self.terms).for_each(|(value, &(feature, _))| *value = self.value(inputs, row, feature));
        let (places, far) = (f32x16::from_fn(simd, |place| place as f32), f32x16::splat(simd, 30.0));
        for (ring, evidence) in self.classes.iter().zip(evidence) {
            let (mut nearest, newest) = ([far; 3], ((ring.stored + CAPACITY - 1) % CAPACITY) as f32);
            for first in (0..ring.stored.min(CAPACITY)).step_by(GROUP * TILE) {
                let mut sums = [f32x16::splat(simd, 0.0); GROUP];
                for (&(feature, weight), &value) in self.terms.iter().zip(&query) {
                    let column = &ring.columns[feature][first..first + GROUP * TILE];
                    // Two categories differ by 1 however far apart their codes are.
                    let most = if feature < self.width.numeric { f32::MAX } else { 1.0 };
                    for (sum, stored) in sums.iter_mut().zip(column.as_chunks::<TILE>().0) {
                        let gap = f32x16::load_array_ref(simd, stored) - value;
                        *sum = (gap * gap).min(most).times_plus(f32x16::splat(simd, weight), *sum);
                    }
                }
                for (tile, sum) in sums.into_iter().enumerate() {
                    let age = -places + (newest - (first + tile * TILE) as f32);
                    let age = age.simd_lt(0.0).select(age + CAPACITY as f32, age);
                    for (nearest, reach) in nearest.iter_mut().zip(REACHES) {
                        *nearest = age.simd_lt(reach.min(ring.stored) as f32).select(nearest.min(sum), *nearest);
                    }
                }
            }
            for (lane, nearest) in [lane::NEAR_LATEST, lane::NEAR_RECENT, lane::NEAR_ANY].into_iter().zip(nearest) {
                evidence.0[lane] = 1.0 / (f64::from(nearest.reduce_min()) + NEGLIGIBLE);
            }
        }
    }

    #[inline(always)]
    pub fn learn(&mut self, inputs: &Inputs, row: Row<'_>, label: usize, relevance: Option<&[f64]>) {
        if row.width().union(self.width) != self.width {
            *self = Self { width: row.width().union(self.width), ..Self::default() };
        }
        let mut ring = std::mem::take(entry(&mut self.classes, label));
        ring.columns.resize_with(self.width.total(), || vec![0.0; CAPACITY]);
        for (feature, column) in ring.columns.iter_mut().enumerate() {
            column[ring.stored % CAPACITY] = self.value(inputs, row, feature);
        }
        ring.stored += 1;
        self.classes[label] = ring;
        if self.rows.is_multiple_of(128) {
            self.choose_terms(relevance.unwrap_or_default());
        }
        self.rows += 1;
    }

    fn choose_terms(&mut self, relevance: &[f64]) {
        let floor = 1e-9 + 0.05 * relevance.iter().sum::<f64>() / relevance.len().max(1) as f64;
        let weight = |feature: usize| (relevance.get(feature).unwrap_or(&0.0) + floor) as f32;
        self.terms = (0..self.width.total()).map(|feature| (feature, weight(feature))).collect();
        self.terms.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.terms.truncate(FEATURES);
        let total: f32 = self.terms.iter().map(|term| term.1).sum();
        self.terms.iter_mut().for_each(|term| term.1 /= total);
    }
}
