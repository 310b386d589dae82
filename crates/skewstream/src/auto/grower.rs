//! One boosted tree: growing it from gradients on a sample, and routing rows through it.

use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

use crate::data::{Features, Row};
use crate::math::Rng;
use crate::math::vector::*;

/// Added to the second derivatives of a node, which shrinks the values of small ones.
pub(super) const PENALTY: f32 = 3.0;
const LEAST_GAIN: f32 = 2.0;

pub(super) const DEPTH: usize = 5;
pub(super) const LEAVES: usize = 1 << DEPTH;
const BINS: usize = 16;
/// The last bin holds the missing values.
const CUTS: usize = BINS - 2;

/// A test. The default sends every row left.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Question {
    /// The feature within its kind.
    feature: u32,
    nominal: bool,
    /// Of categories, the bins that go right. Of numbers, bit 0 is for values above the threshold.
    right: u16,
    threshold: f64,
}

#[inline(always)]
fn category_bin(code: f64) -> u32 {
    // The first categories to appear are mostly the frequent ones, and the later ones share their bins.
    code as u32 % (BINS as u32 - 1)
}

impl Question {
    #[inline(always)]
    pub fn goes_right(&self, row: Row<'_>) -> bool {
        let values = flat(select_unpredictable(self.nominal, row.nominal_lanes, row.numeric_lanes));
        let value = values.get(self.feature as usize).copied().unwrap_or(f64::NAN);
        let bin = select_unpredictable(self.nominal, category_bin(value), u32::from(value <= self.threshold));
        self.right >> select_unpredictable(value.is_nan(), BINS as u32 - 1, bin) & 1 == 1
    }
}

/// A complete tree's tests. The root is at 1, and the children of `n` at `2n` and `2n + 1`.
pub(super) type Questions = [Question; LEAVES];

/// A row of the sample, with the first and second derivative of its loss.
#[derive(Clone, Copy)]
pub(super) struct Sampled {
    pub row: usize,
    pub slope: [f32; 2],
}

/// One feature of the sample, in bins.
struct Binned {
    feature: usize,
    /// Rising, for a numeric feature.
    cuts: Option<[f64; CUTS]>,
    bins: Vec<u8>,
}

/// For each bin, the sums of the two derivatives.
type Histogram = [[f32; 2]; BINS];

impl Binned {
    #[inline(always)]
    fn new<S: Simd>(simd: S, rows: Features<'_>, sample: &[Sampled], feature: usize, rng: &mut Rng) -> Option<Self> {
        let (width, all) = (rows.width(), flat(rows.lanes));
        let slot =
            if feature < width.numeric { feature } else { width.numeric_vectors() * LANES + feature - width.numeric };
        let mut values: Vec<f64> =
            sample.iter().map(|sampled| all[sampled.row * width.stride() * LANES + slot]).collect();
        if values.iter().all(|value| value.to_bits() == values[0].to_bits()) {
            return None;
        } else if feature >= width.numeric {
            let bins = values.iter().map(|&code| if code.is_nan() { BINS as u8 - 1 } else { category_bin(code) as u8 });
            return Some(Self { feature, cuts: None, bins: bins.collect() });
        }
        // Every tree draws its own cuts, and the sample leans to the hard rows, so together they trace a fine boundary.
        let mut cuts: [f64; CUTS] = std::array::from_fn(|_| values[rng.below(values.len())].min(f64::MAX));
        cuts.sort_by(f64::total_cmp);
        values.resize(values.len().next_multiple_of(LANES), 0.0);
        let mut bins = vec![0; values.len()];
        for (bins, values) in bins.as_chunks_mut::<LANES>().0.iter_mut().zip(values.as_chunks::<LANES>().0) {
            let (values, mut above) = (f64x8::load_array_ref(simd, values), fearless_simd::u64x8::splat(simd, 0));
            for cut in cuts {
                above = values.simd_gt(cut).select(above + 1, above);
            }
            let found = present(values).select(above, fearless_simd::u64x8::splat(simd, BINS as u64 - 1));
            bins.iter_mut().zip(found.to_array()).for_each(|(bin, found)| *bin = found as u8);
        }
        Some(Self { feature, cuts: Some(cuts), bins })
    }

    /// The gain of the best split of a node, and the bins that it sends right.
    #[inline(always)]
    fn best_split<S: Simd>(&self, simd: S, histogram: &Histogram) -> (f32, u16) {
        let mut order: [usize; BINS] = std::array::from_fn(|bin| bin);
        let mut sums = *histogram;
        if self.cuts.is_none() {
            let leans = f32x16::from_fn(simd, |bin| histogram[bin][0] / (histogram[bin][1] + PENALTY));
            for bin in 0..BINS {
                let rank = (leans.simd_lt(leans[bin]).to_bitmask()
                    | leans.simd_eq(leans[bin]).to_bitmask() & ((1 << bin) - 1))
                    .count_ones() as usize
                    % BINS;
                (order[rank], sums[rank]) = (bin, histogram[bin]);
            }
        }
        for bin in 1..BINS {
            sums[bin] = [sums[bin][0] + sums[bin - 1][0], sums[bin][1] + sums[bin - 1][1]];
        }
        let (slopes, curves) = (f32x16::from_fn(simd, |bin| sums[bin][0]), f32x16::from_fn(simd, |bin| sums[bin][1]));
        let ([slope, curve], [missing_slope, missing_curve]) = (sums[BINS - 1], histogram[BINS - 1]);
        let mut best = (0.0, 0);
        for missing_left in 0..=u16::from(self.cuts.is_some() && missing_curve > 0.0) {
            let (slopes, curves) =
                (slopes + missing_slope * f32::from(missing_left), curves + missing_curve * f32::from(missing_left));
            let (other_slopes, other_curves) = (-slopes + slope, -curves + curve);
            let gains = slopes * slopes / (curves + PENALTY) + other_slopes * other_slopes / (other_curves + PENALTY)
                - slope * slope / (curve + PENALTY);
            let gains = (curves.simd_gt(1e-3) & other_curves.simd_gt(1e-3)).select(gains, f32x16::splat(simd, 0.0));
            let gain = gains.reduce_max();
            if gain > best.0 {
                let last_left = gains.simd_eq(gain).to_bitmask().trailing_zeros() as usize;
                best = (
                    gain,
                    order.iter().skip(last_left + 1).fold(0, |right, bin| right | 1 << bin)
                        & !(missing_left << (BINS - 1)),
                );
            }
        }
        best
    }

    fn question(&self, right: u16, numeric: usize) -> Question {
        match self.cuts {
            None => Question { feature: (self.feature - numeric) as u32, nominal: true, right, threshold: 0.0 },
            Some(cuts) => {
                let threshold =
                    cuts.get((right.trailing_zeros() as usize).wrapping_sub(1)).copied().unwrap_or(f64::INFINITY);
                Question { feature: self.feature as u32, nominal: false, right: right & 1 << (BINS - 1) | 1, threshold }
            }
        }
    }
}

/// Grows a tree level by level on some features, and adds each split's gain to its feature's `relevance`.
#[inline(always)]
pub(super) fn grow<S: Simd>(
    simd: S,
    rows: Features<'_>,
    sample: &[Sampled],
    features: &[usize],
    relevance: &mut [f64],
    rng: &mut Rng,
) -> Questions {
    let mut columns = Vec::with_capacity(features.len());
    for &feature in features {
        columns.extend(Binned::new(simd, rows, sample, feature, rng));
    }
    let (mut questions, mut nodes) = ([Question::default(); LEAVES], vec![1u8; sample.len()]);
    for level in (0..DEPTH).map(|depth| 1 << depth..2 << depth) {
        let mut best = [(LEAST_GAIN, 0, None); LEAVES];
        for column in &columns {
            let mut histograms = [[[0.0; 2]; BINS]; LEAVES];
            for ((sampled, &node), &bin) in sample.iter().zip(&nodes).zip(&column.bins) {
                let sums = &mut histograms[usize::from(node) % LEAVES][usize::from(bin) % BINS];
                *sums = [sums[0] + sampled.slope[0], sums[1] + sampled.slope[1]];
            }
            for node in level.clone() {
                let (gain, right) = column.best_split(simd, &histograms[node]);
                if gain > best[node].0 {
                    best[node] = (gain, right, Some(column));
                }
            }
        }
        for (node, &(gain, right, column)) in best.iter().enumerate() {
            if let Some(column) = column {
                questions[node] = column.question(right, rows.width().numeric);
                relevance[column.feature] += f64::from(gain - LEAST_GAIN);
            }
        }
        if best.iter().all(|(.., column)| column.is_none()) {
            break;
        }
        for (index, node) in nodes.iter_mut().enumerate() {
            let (_, right, column) = best[usize::from(*node) % LEAVES];
            *node = 2 * *node + (right >> column.unwrap_or(&columns[0]).bins[index] & 1) as u8;
        }
    }
    questions
}
