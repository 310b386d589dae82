//! Whether and how a leaf should split.

use super::TreeParams;
use super::criterion::{Branches, Criterion};
use super::nodes::Test;
use crate::bayes::{Gaussian, Observer};
use crate::math::vector::*;

/// Thresholds tried per numeric feature, evenly spaced within its range.
const THRESHOLDS: usize = 10;
const CANDIDATES: usize = 16;
const STEPS: [f32; CANDIDATES] = [1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15., 16.];

pub(super) enum Decision {
    Wait,
    /// No feature beats staying a leaf, so its statistics should start over.
    StartOver,
    /// A test, and the class weights that each of its branches inherits.
    Split(Test, Vec<Vec<f64>>),
}

#[derive(Clone, Copy)]
enum Candidate {
    None,
    Threshold { feature: usize, grid: Grid, step: usize },
    Category { feature: usize, code: usize },
    Multiway { feature: usize, codes: usize },
}

/// The best two merits so far. A later candidate wins a tie.
struct Ranking {
    best: Candidate,
    merit: f32,
    second: Option<f32>,
}

impl Ranking {
    #[inline(always)]
    fn enter(&mut self, candidate: Candidate, merit: f32) {
        if merit >= self.merit {
            *self = Self { best: candidate, merit, second: Some(self.merit) };
        } else if self.second.is_none_or(|second| merit > second) {
            self.second = Some(merit);
        }
    }
}

#[inline(never)]
pub(super) fn decide(observer: &Observer, params: &TreeParams) -> Decision {
    if observer.weights().filter(|&weight| weight > 0.0).count() < 2 {
        return Decision::Wait;
    }
    let criterion = params.criterion;
    let mut ranking =
        Ranking { best: Candidate::None, merit: criterion.unsplit_merit(observer.weights()), second: None };
    vectorized!(simd => {
        for feature in 0..observer.width().nominal {
            enter_nominal(simd, observer, feature, params, &mut ranking);
        }
        for feature in 0..observer.width().numeric {
            enter_numeric(simd, observer, feature, criterion, &mut ranking);
        }
    });
    let weight: f64 = observer.weights().sum();
    let bound = criterion.range(observer.classes()) * (-ln(params.confidence) / (2.0 * weight)).sqrt();
    let clear = ranking.second.is_none_or(|second| f64::from(ranking.merit - second) > bound);
    if clear || bound < params.tie_threshold { carry_out(observer, ranking.best) } else { Decision::Wait }
}

/// Evenly spaced thresholds: `low + step * spacing`, for steps from 1.
#[derive(Clone, Copy)]
struct Grid {
    low: f64,
    spacing: f64,
}

impl Grid {
    fn threshold(self, step: usize) -> f64 {
        self.low + (step + 1) as f64 * self.spacing
    }

    /// The fraction of a class at or below each threshold.
    #[inline(always)]
    fn below<S: Simd>(self, simd: S, class: &Gaussian) -> f32x16<S> {
        let steps = f32x16::load_array(simd, STEPS);
        let in_steps = |value: f64| ((value - self.low) / self.spacing) as f32;
        let per_step = (self.spacing * (2.0 * class.half_precision).sqrt()).min(1e30) as f32;
        let within = normal_cdf((steps - in_steps(class.mean)) * per_step);
        let beyond = steps.simd_ge(in_steps(class.max)).select(f32x16::splat(simd, 1.0), within);
        steps.simd_lt(in_steps(class.min)).select(f32x16::splat(simd, 0.0), beyond)
    }
}

/// The first of the first `count` lanes with the highest merit.
#[inline(always)]
fn best_lane<S: Simd>(merits: f32x16<S>, count: usize) -> (usize, f32) {
    let valid = f32x16::load_array(merits.simd, STEPS).simd_le(count as f32);
    let merits = valid.select(merits, f32x16::splat(merits.simd, f32::NEG_INFINITY));
    let best = merits.reduce_max();
    (merits.simd_eq(best).to_bitmask().trailing_zeros() as usize, best)
}

#[inline(always)]
fn enter_numeric<S: Simd>(simd: S, observer: &Observer, feature: usize, criterion: Criterion, ranking: &mut Ranking) {
    let (mut low, mut high, mut total) = (f64::INFINITY, f64::NEG_INFINITY, 0.0);
    for class in 0..observer.classes() {
        if let Some(class) = observer.gaussian(class, feature) {
            (low, high, total) = (low.min(class.min), high.max(class.max), total + class.weight);
        }
    }
    let grid = Grid { low, spacing: (high - low) / (THRESHOLDS + 1) as f64 };
    if !(grid.spacing > 0.0 && grid.spacing.is_finite()) {
        return;
    }
    let [mut left, mut right] = [Branches::new(simd, criterion); 2];
    for class in 0..observer.classes() {
        if let Some(class) = observer.gaussian(class, feature) {
            let (share, below) = ((class.weight / total) as f32, grid.below(simd, &class));
            left.add(share, below);
            right.add(share, -below + 1.0);
        }
    }
    let (step, merit) = best_lane(left.merit_with(right), THRESHOLDS);
    if grid.threshold(step) < high {
        ranking.enter(Candidate::Threshold { feature, grid, step }, merit);
    }
}

#[inline(always)]
fn enter_nominal<S: Simd>(simd: S, observer: &Observer, feature: usize, params: &TreeParams, ranking: &mut Ranking) {
    let (mut codes, mut total) = (0, 0.0);
    for class in 0..observer.classes() {
        if let Some((weight, counts)) = observer.categories(class, feature) {
            (codes, total) = (codes.max(counts.len()), total + weight);
        }
    }
    if codes == 0 {
        return;
    }
    // With two codes, one against the rest is the multiway split again.
    let one_against_rest = params.binary_splits || codes > 2;
    let (mut best_code, mut best_merit) = (0, f32::NEG_INFINITY);
    let [mut scores, mut large_branches] = [f32x16::splat(simd, 0.0); 2];
    for first in (0..codes).step_by(CANDIDATES) {
        let [mut own, mut rest] = [Branches::new(simd, params.criterion); 2];
        for class in 0..observer.classes() {
            let Some((weight, counts)) = observer.categories(class, feature) else { continue };
            let mut taken = f32x16::splat(simd, 0.0);
            let steps = f32x16::load_array(simd, STEPS);
            for (&count, step) in counts.iter().skip(first).zip(STEPS) {
                taken = steps.simd_eq(step).select(f32x16::splat(simd, (count - 1.0) as f32), taken);
            }
            taken /= weight as f32;
            own.add((weight / total) as f32, taken);
            if one_against_rest {
                rest.add((weight / total) as f32, -taken + 1.0);
            }
        }
        let (score, large) = own.parts();
        (scores, large_branches) = (scores + score, large_branches + large);
        if one_against_rest {
            let (lane, merit) = best_lane(own.merit_with(rest), codes - first);
            if merit > best_merit {
                (best_code, best_merit) = (first + lane, merit);
            }
        }
    }
    let sums = (f32x16::splat(simd, scores.reduce_sum()), f32x16::splat(simd, large_branches.reduce_sum()));
    let multiway = params.criterion.merit(sums)[0];
    // Rounding must not decide between two forms of the same partition.
    if params.binary_splits || best_merit > multiway + 1e-6 {
        ranking.enter(Candidate::Category { feature, code: best_code }, best_merit);
    } else {
        ranking.enter(Candidate::Multiway { feature, codes }, multiway);
    }
}

fn carry_out(observer: &Observer, candidate: Candidate) -> Decision {
    let classes = 0..observer.classes();
    let count = |class, feature, code: usize| {
        observer
            .categories(class, feature)
            .map_or((0.0, 0.0), |(all, counts)| (counts.get(code).map_or(0.0, |count| count - 1.0), all))
    };
    let two_ways = |parts: Vec<(f64, f64)>| {
        vec![
            parts.iter().map(|(part, _)| *part).collect(),
            parts.iter().map(|(part, all)| (all - part).max(0.0)).collect(),
        ]
    };
    match candidate {
        Candidate::None => Decision::StartOver,
        Candidate::Threshold { feature, grid, step } => {
            let below = |class: Gaussian| {
                (class.weight * f64::from(vectorized!(s => grid.below(s, &class)[step])), class.weight)
            };
            let parts = classes.map(|class| observer.gaussian(class, feature).map_or((0.0, 0.0), below));
            Decision::Split(Test::AtMost { feature, threshold: grid.threshold(step) }, two_ways(parts.collect()))
        }
        Candidate::Category { feature, code } => {
            let parts = classes.map(|class| count(class, feature, code));
            Decision::Split(Test::Is { feature, code: code as u32 }, two_ways(parts.collect()))
        }
        Candidate::Multiway { feature, codes } => {
            let branch = |code| classes.clone().map(|class| count(class, feature, code).0).collect();
            Decision::Split(Test::Multiway { feature }, (0..codes).map(branch).collect())
        }
    }
}
