//! One class's normal distributions over a vector of numeric features.

use serde::{Deserialize, Serialize};

use super::VETO;
use crate::learner::rebuild_on_load;
use crate::math::vector::*;

/// Stands for the precision of a constant feature: any other value is vetoed.
const CONSTANT: f64 = 1e300;

#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub(super) struct Gaussians {
    mean: Lanes,
    /// 1 / (2 variance).
    #[serde(skip)]
    half_precision: Lanes,
    /// The log-density at the mean.
    #[serde(skip)]
    log_peak: Lanes,
    weight: Lanes,
    squares: Lanes,
    min: Lanes,
    max: Lanes,
}
rebuild_on_load!(Gaussians);

/// One class's distribution of one feature.
pub(crate) struct Gaussian {
    pub weight: f64,
    pub mean: f64,
    /// 1 / (2 variance).
    pub half_precision: f64,
    pub min: f64,
    pub max: f64,
}

impl Gaussians {
    pub const EMPTY: Self = Self {
        mean: Lanes::all(0.0),
        half_precision: Lanes::all(CONSTANT),
        log_peak: Lanes::all(VETO),
        weight: Lanes::all(0.0),
        squares: Lanes::all(0.0),
        min: Lanes::all(f64::INFINITY),
        max: Lanes::all(f64::NEG_INFINITY),
    };

    /// Each value's log-density; 0 for a missing one.
    #[inline(always)]
    pub fn log_density<S: Simd>(&self, x: f64x8<S>) -> f64x8<S> {
        let simd = x.simd;
        let distance = x - self.mean.load(simd);
        let log = (-distance * distance).times_plus(self.half_precision.load(simd), self.log_peak.load(simd));
        only(present(x), log.simd_gt(VETO).select(log, f64x8::splat(simd, VETO)))
    }

    /// Welford's update, weighted.
    #[inline(always)]
    pub fn learn<S: Simd, const HALF: bool>(&mut self, x: f64x8<S>, weight: f64) {
        let simd = x.simd;
        let (known, weight) = (present(x), f64x8::splat(simd, weight));
        let old_total = self.weight.load(simd);
        let total = old_total + only(known, weight);
        let old_mean = self.mean.load(simd);
        // Choosing between the old and the new value would compile to a masked store, which is slow on AMD's CPUs.
        let (distance, share) = (only(known, x - old_mean), only(known, weight / total));
        let mean = distance.times_plus(share, old_mean);
        let squares = (distance * distance * old_total).times_plus(share, self.squares.load(simd));
        self.weight.store_part::<S, HALF>(total);
        self.mean.store_part::<S, HALF>(mean);
        self.squares.store_part::<S, HALF>(squares);
        let (min, max) = (self.min.load(simd), self.max.load(simd));
        self.min.store_part::<S, HALF>(known.select(x, f64x8::splat(simd, f64::INFINITY)).min(min));
        self.max.store_part::<S, HALF>(known.select(x, f64x8::splat(simd, f64::NEG_INFINITY)).max(max));
        self.refresh::<S, HALF>(total, squares);
    }

    #[inline(always)]
    fn refresh<S: Simd, const HALF: bool>(&mut self, weight: f64x8<S>, squares: f64x8<S>) {
        const HALF_LN_PI: f64 = 0.572_364_942_924_700_1;
        let simd = weight.simd;
        let half_precision = (weight - 1.0) / (squares + squares);
        let varies = weight.simd_gt(1.0) & half_precision.simd_lt(CONSTANT);
        self.half_precision.store_part::<S, HALF>(varies.select(half_precision, f64x8::splat(simd, CONSTANT)));
        let constant = only(weight.simd_eq(0.0), f64x8::splat(simd, VETO));
        self.log_peak.store_part::<S, HALF>(
            varies.select(ln8(half_precision).times_plus(weight.constant(0.5), weight.constant(-HALF_LN_PI)), constant),
        );
    }

    fn rebuild(&mut self) {
        vectorized!(simd => self.refresh::<_, false>(self.weight.load(simd), self.squares.load(simd)));
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Gaussian {
        Gaussian {
            weight: self.weight.0[lane],
            mean: self.mean.0[lane],
            half_precision: self.half_precision.0[lane],
            min: self.min.0[lane],
            max: self.max.0[lane],
        }
    }
}
