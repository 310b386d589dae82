//! Class weights and per-class feature statistics: all that naive Bayes and a split search need.

use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

use super::VETO;
use super::categories::{Ranges, Totals, numerators};
use super::gaussians::{Gaussian, Gaussians};
use crate::data::{NO_CLASS, Row, Scores, Width};
use crate::learner::rebuild_on_load;
use crate::math::entry;
use crate::math::vector::*;

#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
struct Class {
    weight: f64,
    #[serde(skip)]
    log_weight: f64,
    /// Whether a row of this class has been observed. Its weight may only be inherited.
    observed: bool,
    gaussians: Vec<Gaussians>,
    totals: Vec<Totals>,
    counts: Vec<f64>,
}
rebuild_on_load!(Class);

impl Default for Class {
    fn default() -> Self {
        Self::weighing(0.0)
    }
}

impl Class {
    fn weighing(weight: f64) -> Self {
        let (gaussians, totals, counts) = Default::default();
        let mut class = Self { weight, log_weight: 0.0, observed: false, gaussians, totals, counts };
        class.rebuild();
        class
    }

    fn rebuild(&mut self) {
        self.log_weight = if self.weight > 0.0 { ln(self.weight) } else { f64::NEG_INFINITY };
    }
}

/// What the two ways of answering would predict.
#[derive(Clone, Copy)]
pub(crate) struct Verdict {
    pub majority: u32,
    pub bayes: u32,
}

/// A verdict being reached, class by class.
struct Contest {
    verdict: Verdict,
    heaviest: f64,
    likeliest: f64,
    use_bayes: bool,
    index: usize,
}

impl Contest {
    #[inline(always)]
    fn enter(&mut self, code: usize, class: &Class, log_likelihood: f64, scores: &mut Option<&mut Scores>) {
        let (log, verdict) = (class.log_weight + log_likelihood, &mut self.verdict);
        verdict.majority = select_unpredictable(class.weight > self.heaviest, code as u32, verdict.majority);
        verdict.bayes = select_unpredictable(log > self.likeliest, code as u32, verdict.bayes);
        self.heaviest = if class.weight > self.heaviest { class.weight } else { self.heaviest };
        self.likeliest = if log > self.likeliest { log } else { self.likeliest };
        if let Some(scores) = scores {
            let bits = select_unpredictable(self.use_bayes, log.to_bits(), class.log_weight.to_bits());
            scores.set(self.index, code, f64::from_bits(bits));
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Observer {
    classes: Vec<Class>,
    width: Width,
    ranges: Vec<Ranges>,
    /// Added to a row: NaN hides a feature. Empty when all are used.
    numeric_mask: Vec<Lanes>,
    nominal_mask: Vec<Lanes>,
}

#[inline(always)]
fn masked<S: Simd>(simd: S, values: &Lanes, mask: Option<&Lanes>) -> f64x8<S> {
    match mask {
        Some(mask) => values.load(simd) + mask.load(simd),
        None => values.load(simd),
    }
}

impl Observer {
    /// An observer that has seen no row but starts with these class weights.
    pub fn inheriting(weights: impl IntoIterator<Item = f64>) -> Self {
        Self { classes: weights.into_iter().map(Class::weighing).collect(), ..Self::default() }
    }

    pub fn weights(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.classes.iter().map(|class| class.weight)
    }

    pub fn classes(&self) -> usize {
        self.classes.len()
    }

    pub fn width(&self) -> Width {
        self.width
    }

    /// Drops all but the class weights.
    pub fn forget_features(&mut self) {
        *self = Self::inheriting(self.weights());
    }

    pub fn heap_bytes(&self) -> usize {
        let statistics = |class: &Class| {
            size_of_val(&class.gaussians[..]) + size_of_val(&class.totals[..]) + size_of_val(&class.counts[..])
        };
        let masks = size_of_val(&self.numeric_mask[..]) + size_of_val(&self.nominal_mask[..]);
        size_of_val(&self.classes[..])
            + size_of_val(&self.ranges[..])
            + masks
            + self.classes.iter().map(statistics).sum::<usize>()
    }

    /// Uses only the listed features, numbered with the numeric ones first.
    pub fn restrict(&mut self, width: Width, features: &[usize]) {
        self.numeric_mask = vec![Lanes::MISSING; width.numeric_vectors()];
        self.nominal_mask = vec![Lanes::MISSING; width.nominal_vectors()];
        for &feature in features {
            match feature.checked_sub(width.numeric) {
                None => flat_mut(&mut self.numeric_mask)[feature] = 0.0,
                Some(nominal) => flat_mut(&mut self.nominal_mask)[nominal] = 0.0,
            }
        }
    }

    /// Judges a row both ways, and writes the log-scores of the way that `use_bayes` picks to row `index`.
    ///
    /// When the features rule out every class, naive Bayes answers as the majority does.
    #[inline(always)]
    pub fn judge<S: Simd>(
        &self,
        simd: S,
        row: Row<'_>,
        use_bayes: bool,
        mut scores: Option<&mut Scores>,
        index: usize,
    ) -> Verdict {
        let verdict = Verdict { majority: NO_CLASS, bayes: NO_CLASS };
        let mut contest = Contest { verdict, heaviest: 0.0, likeliest: VETO / 2.0, use_bayes, index };
        match &self.classes[..] {
            // Two classes, the usual case, share one pass over the row.
            [first, second] if first.observed & second.observed => {
                let logs = self.log_likelihoods(simd, [first, second], row);
                contest.enter(0, first, logs[0], &mut scores);
                contest.enter(1, second, logs[1], &mut scores);
            }
            classes => {
                for (code, class) in classes.iter().enumerate() {
                    let [log] =
                        if class.observed { self.log_likelihoods(simd, [class], row) } else { [f64::NEG_INFINITY] };
                    contest.enter(code, class, log, &mut scores);
                }
            }
        }
        let mut verdict = contest.verdict;
        if verdict.bayes == NO_CLASS {
            verdict.bayes = verdict.majority;
            if let Some(scores) = scores {
                self.classes.iter().enumerate().for_each(|(code, class)| scores.set(index, code, class.log_weight));
            }
        }
        verdict
    }

    #[inline(always)]
    fn log_likelihoods<S: Simd, const N: usize>(&self, simd: S, classes: [&Class; N], row: Row<'_>) -> [f64; N] {
        let (mut lanes, mut logs) = ([f64x8::splat(simd, 0.0); N], [0.0; N]);
        for (vector, values) in row.numeric_lanes.iter().enumerate().take(classes[0].gaussians.len()) {
            let values = masked(simd, values, self.numeric_mask.get(vector));
            by_half!(simd, row.width().numeric - vector * LANES, HALF => for class in 0..N {
                lanes[class] = add_part::<S, HALF>(lanes[class], classes[class].gaussians[vector].log_density(values));
            });
        }
        if !self.ranges.is_empty() {
            let mut products = [1.0; N];
            for (vector, (ranges, codes)) in self.ranges.iter().zip(row.nominal_lanes).enumerate() {
                let codes = masked(simd, codes, self.nominal_mask.get(vector));
                let (slots, features) = (ranges.slots(codes), row.width().nominal - vector * LANES);
                for class in 0..N {
                    lanes[class] += classes[class].totals[vector].log_inverses(codes);
                    if products[class] > 1e100 {
                        logs[class] += ln(std::mem::replace(&mut products[class], 1.0));
                    }
                    products[class] *= numerators(&classes[class].counts, &slots, features);
                }
            }
            for class in 0..N {
                logs[class] += ln(products[class]);
            }
        }
        for class in 0..N {
            logs[class] += lanes[class].reduce_sum();
        }
        logs
    }

    /// Counts a row's class and nothing else.
    #[inline(always)]
    pub fn count(&mut self, label: u32, weight: f64) {
        let class = entry(&mut self.classes, label as usize);
        class.weight += weight;
        class.log_weight = ln(class.weight);
    }

    #[inline(always)]
    pub fn learn<S: Simd>(&mut self, simd: S, row: Row<'_>, label: u32, weight: f64) {
        self.count(label, weight);
        let mut fits = self.classes[label as usize].observed & (row.width() == self.width);
        for (vector, (ranges, codes)) in self.ranges.iter().zip(row.nominal_lanes).enumerate() {
            fits &= ranges.hold(masked(simd, codes, self.nominal_mask.get(vector)));
        }
        if !fits {
            self.make_room(row, label);
        }
        let class = &mut self.classes[label as usize];
        for (vector, (gaussians, values)) in class.gaussians.iter_mut().zip(row.numeric_lanes).enumerate() {
            let values = masked(simd, values, self.numeric_mask.get(vector));
            by_half!(simd, row.width().numeric - vector * LANES, HALF => gaussians.learn::<S, HALF>(values, weight));
        }
        for (vector, ((totals, ranges), codes)) in
            class.totals.iter_mut().zip(&self.ranges).zip(row.nominal_lanes).enumerate()
        {
            let codes = masked(simd, codes, self.nominal_mask.get(vector));
            let features = row.width().nominal - vector * LANES;
            by_half!(simd, features, HALF => totals.learn::<S, HALF>(codes, features, ranges, &mut class.counts, weight));
        }
    }

    #[cold]
    fn make_room(&mut self, row: Row<'_>, label: u32) {
        self.width = self.width.union(row.width());
        let (ranges, slots) = Ranges::grown(&self.ranges, row.nominal());
        for (code, class) in self.classes.iter_mut().enumerate() {
            let old_ranges = if class.observed { &self.ranges[..] } else { &[] };
            class.observed |= code == label as usize;
            if class.observed {
                class.gaussians.reserve_exact(self.width.numeric_vectors() - class.gaussians.len());
                class.gaussians.resize(self.width.numeric_vectors(), Gaussians::EMPTY);
                class.totals.reserve_exact(ranges.len() - class.totals.len());
                class.totals.resize(ranges.len(), Totals::EMPTY);
                if !ranges.is_empty() {
                    class.counts = Ranges::relocate(&class.counts, old_ranges, &ranges, slots);
                }
            }
        }
        self.ranges = ranges;
    }

    /// A class's distribution of a numeric feature, if it has seen a value.
    #[inline(always)]
    pub fn gaussian(&self, class: usize, feature: usize) -> Option<Gaussian> {
        let gaussian = self.classes[class].gaussians.get(feature / LANES)?.lane(feature % LANES);
        (gaussian.weight > 0.0).then_some(gaussian)
    }

    /// A class's total weight for a nominal feature and 1 more than its weight for each code up to its highest, if it has any.
    #[inline(always)]
    pub fn categories(&self, class: usize, feature: usize) -> Option<(f64, &[f64])> {
        let (class, vector, lane) = (&self.classes[class], feature / LANES, feature % LANES);
        let (weight, span) = class.totals.get(vector)?.lane(lane);
        (span > 0).then_some((weight, &class.counts[self.ranges[vector].of(lane)][..span]))
    }
}
