//! One class's category counts for the nominal features.
//!
//! All of a class's counts are one table, and start at 1. Each
//! feature owns a range of it, which grows as higher codes appear.

use serde::{Deserialize, Serialize};

use super::VETO;
use crate::learner::rebuild_on_load;
use crate::math::vector::*;

/// The slot for missing values and for codes past a feature's range. It is never counted in.
const UNCOUNTED: usize = 0;

/// Where the counts of a vector of features lie, in every class's table.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Ranges {
    start: Lanes,
    len: Lanes,
}

impl Ranges {
    #[inline(always)]
    pub fn slots<S: Simd>(&self, codes: f64x8<S>) -> [u64; LANES] {
        let slots = only(codes.simd_lt(self.len.load(codes.simd)), self.start.load(codes.simd) + codes);
        to_whole(slots).to_array()
    }

    #[inline(always)]
    pub fn hold<S: Simd>(&self, codes: f64x8<S>) -> bool {
        codes.simd_ge(self.len.load(codes.simd)).all_false()
    }

    #[inline(always)]
    pub fn of(&self, lane: usize) -> std::ops::Range<usize> {
        self.start.0[lane] as usize..(self.start.0[lane] + self.len.0[lane]) as usize
    }

    /// Ranges that hold `codes` as well as all that `old` held, and the length of a table for them.
    pub fn grown(old: &[Self], codes: &[f64]) -> (Vec<Self>, usize) {
        let mut ranges = old.to_vec();
        ranges.resize(old.len().max(codes.len().div_ceil(LANES)), Self::default());
        let mut end = UNCOUNTED + 1;
        for feature in 0..ranges.len() * LANES {
            let needed = codes.get(feature).filter(|code| !code.is_nan());
            let needed = needed.map_or(0, |&code| (code as usize + 1).next_power_of_two().max(2));
            let (vector, lane) = (&mut ranges[feature / LANES], feature % LANES);
            let len = needed.max(vector.len.0[lane] as usize);
            (vector.start.0[lane], vector.len.0[lane]) = (end as f64, len as f64);
            end += len;
        }
        (ranges, end)
    }

    /// A table laid out by `old`, laid out by `new`.
    pub fn relocate(table: &[f64], old: &[Self], new: &[Self], len: usize) -> Vec<f64> {
        let mut moved = vec![1.0; len];
        for (old, new) in old.iter().zip(new) {
            for lane in 0..LANES {
                moved[new.of(lane)][..old.of(lane).len()].copy_from_slice(&table[old.of(lane)]);
            }
        }
        moved
    }
}

/// The product of the numerators of Laplace's estimate. Lanes past `features` hold none.
#[inline(always)]
pub(super) fn numerators(table: &[f64], slots: &[u64; LANES], features: usize) -> f64 {
    let at = |lane: usize| table[slots[lane] as usize];
    let lower = (at(0) * at(1)) * (at(2) * at(3));
    if features <= LANES / 2 { lower } else { lower * ((at(4) * at(5)) * (at(6) * at(7))) }
}

/// The denominators of Laplace's estimate for a vector of features.
#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub(super) struct Totals {
    #[serde(skip)]
    log_inverse: Lanes,
    weight: Lanes,
    /// One more than the highest code seen.
    span: Lanes,
}
rebuild_on_load!(Totals);

impl Totals {
    pub const EMPTY: Self = Self { log_inverse: Lanes::all(VETO), weight: Lanes::all(0.0), span: Lanes::all(0.0) };

    /// The logarithms of the inverse denominators; 0 for a missing value.
    #[inline(always)]
    pub fn log_inverses<S: Simd>(&self, codes: f64x8<S>) -> f64x8<S> {
        only(present(codes), self.log_inverse.load(codes.simd))
    }

    /// Counts the first `features` codes.
    #[inline(always)]
    pub fn learn<S: Simd, const HALF: bool>(
        &mut self,
        codes: f64x8<S>,
        features: usize,
        ranges: &Ranges,
        table: &mut [f64],
        weight: f64,
    ) {
        let simd = codes.simd;
        for &slot in &ranges.slots(codes)[..features.min(LANES)] {
            table[slot as usize] += weight;
        }
        table[UNCOUNTED] = 1.0;
        let total = self.weight.load(simd) + only(present(codes), f64x8::splat(simd, weight));
        let span = only(present(codes), codes + 1.0).max(self.span.load(simd));
        self.weight.store_part::<S, HALF>(total);
        self.span.store_part::<S, HALF>(span);
        self.refresh::<S, HALF>(total, span);
    }

    #[inline(always)]
    fn refresh<S: Simd, const HALF: bool>(&mut self, weight: f64x8<S>, span: f64x8<S>) {
        self.log_inverse
            .store_part::<S, HALF>(span.simd_gt(0.0).select(-ln8(weight + span), f64x8::splat(span.simd, VETO)));
    }

    fn rebuild(&mut self) {
        vectorized!(simd => self.refresh::<_, false>(self.weight.load(simd), self.span.load(simd)));
    }

    /// A feature's weight, and one more than its highest code.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> (f64, usize) {
        (self.weight.0[lane], self.span.0[lane] as usize)
    }
}
