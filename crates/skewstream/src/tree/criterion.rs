//! The merit of splits, for sixteen candidates at a time.

use crate::math::vector::*;
use crate::spec::choice;

choice! {
    pub enum Criterion {
        InfoGain = "info_gain",
        Gini = "gini",
        Hellinger = "hellinger",
    }
}

/// Under information gain, a split needs two branches with more than this share of the weight.
const LEAST_SHARE: f32 = 0.01;

impl Criterion {
    /// How far apart two merits can be.
    pub(super) fn range(self, classes: usize) -> f64 {
        match self {
            Self::InfoGain => libm::log2(classes.max(2) as f64),
            Self::Gini => 1.0,
            Self::Hellinger => std::f64::consts::SQRT_2,
        }
    }

    /// The merit of leaving a leaf with these class weights as it is.
    pub(super) fn unsplit_merit(self, weights: impl Iterator<Item = f64> + Clone) -> f32 {
        let total: f64 = weights.clone().sum();
        match self {
            Self::InfoGain => f32::NEG_INFINITY,
            Self::Gini => weights.map(|weight| (weight / total).powi(2)).sum::<f64>() as f32,
            Self::Hellinger => 0.0,
        }
    }

    /// The merit of splits from the sums over their branches of [`Branches::parts`].
    ///
    /// Information gain leaves out the entropy before the split, which all candidates share.
    #[inline(always)]
    pub(super) fn merit<S: Simd>(self, (score, large_branches): (f32x16<S>, f32x16<S>)) -> f32x16<S> {
        let useless = f32x16::splat(score.simd, f32::NEG_INFINITY);
        let merit = match self {
            Self::InfoGain => large_branches.simd_ge(2.0).select(score, useless),
            Self::Gini => score,
            Self::Hellinger => score.max_precise(0.0).sqrt(),
        };
        merit.is_nan().select(useless, merit)
    }
}

/// Sixteen branches, filled class by class.
#[derive(Clone, Copy)]
pub(super) struct Branches<S: Simd> {
    criterion: Criterion,
    classes: f32,
    share: f32x16<S>,
    terms: f32x16<S>,
    roots: f32x16<S>,
}

impl<S: Simd> Branches<S> {
    #[inline(always)]
    pub fn new(simd: S, criterion: Criterion) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        Self { criterion, classes: 0.0, share: zero, terms: zero, roots: zero }
    }

    /// Adds a class that holds `class_share` of all the weight and sends the fraction `taken` of it to each branch.
    #[inline(always)]
    pub fn add(&mut self, class_share: f32, taken: f32x16<S>) {
        let share = taken * class_share;
        self.classes += 1.0;
        self.share += share;
        match self.criterion {
            Criterion::InfoGain => self.terms += share * ln16(share),
            Criterion::Gini => self.terms += share * share,
            Criterion::Hellinger => {
                self.terms += taken;
                self.roots += taken.sqrt();
            }
        }
    }

    /// What each branch adds to its split's score, and 1 where it is large enough to count as a branch.
    #[inline(always)]
    pub fn parts(self) -> (f32x16<S>, f32x16<S>) {
        let zero = f32x16::splat(self.share.simd, 0.0);
        let score = match self.criterion {
            Criterion::InfoGain => (self.terms - self.share * ln16(self.share)) * std::f32::consts::LOG2_E,
            Criterion::Gini => self.share.simd_gt(0.0).select(self.terms / self.share, zero),
            // The mean over pairs of classes of the squared difference of their roots.
            Criterion::Hellinger => {
                (self.terms - self.roots * self.roots / self.classes) * (2.0 / (self.classes - 1.0).max(1.0))
            }
        };
        (score, self.share.simd_gt(LEAST_SHARE).select(zero + 1.0, zero))
    }

    /// The merit of the splits into these branches and those.
    #[inline(always)]
    pub fn merit_with(self, other: Self) -> f32x16<S> {
        let (ours, theirs) = (self.parts(), other.parts());
        self.criterion.merit((ours.0 + theirs.0, ours.1 + theirs.1))
    }
}
