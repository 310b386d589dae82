//! Rolling gradient boosting: every so often the oldest tree goes, and a new one is fitted to what the rest get wrong.
//!
//! The trees learn from a buffer that keeps all recent rows of the rare classes and a sample of the others, so that
//! every class covers the same stretch of time.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::grower::{DEPTH, LEAVES, PENALTY, Questions, Sampled, grow};
use crate::Description;
use crate::data::{Kind, Row, RowQueue};
use crate::drift::BitAdwin;
use crate::math::vector::*;
use crate::math::{Rng, argmax, entry};

const TREES: usize = 32;
const STEP: f32 = 0.1;
const BUFFER_ROWS: usize = 4000;
/// A tree is replaced each time this fraction of the buffer is new, so the cost per row does not depend on its size.
const TREES_PER_BUFFER: usize = 40;
const LEAST_FRESH_ROWS: usize = 12;
/// The buffer takes about this many rows of a large class for each of a lesser one, and at least this share of them.
const IMBALANCE: f64 = 2.0;
const LEAST_SHARE: f64 = 0.06;
/// About how many rows a tree's tests are chosen on.
const SAMPLE_ROWS: f32 = 1600.0;
/// A tree sees at least this many random features, and as many drawn by their relevance.
const FEATURES: usize = 6;

/// Trees whose paths are followed side by side.
const ABREAST: usize = 8;

#[derive(Serialize, Deserialize)]
struct Tree {
    questions: Questions,
    /// For each class, each leaf's share of its logit.
    values: Vec<[f32; LEAVES]>,
}

#[derive(Serialize, Deserialize)]
struct Class {
    /// The logit of each row of the buffer.
    logits: Vec<f64>,
    errors: BitAdwin,
}

impl Default for Class {
    fn default() -> Self {
        Self { logits: Vec::new(), errors: BitAdwin::new(1e-5) }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Boosting {
    buffer: RowQueue,
    classes: Vec<Class>,
    trees: VecDeque<Tree>,
    /// The recent gain of each feature, numbered with the numeric ones first.
    relevance: Vec<f64>,
    /// Rows that have joined the buffer since the last tree.
    fresh: usize,
    alarms: u64,
    rng: Rng,
}

/// The leaves that some pairs of a tree and a row lead to.
#[inline(always)]
fn descend<'a, const N: usize>(pair: impl Fn(usize) -> (&'a Questions, Row<'a>)) -> [usize; N] {
    let mut nodes = [1; N];
    for _ in 0..DEPTH {
        for (index, node) in nodes.iter_mut().enumerate() {
            let (questions, row) = pair(index);
            *node = 2 * *node + usize::from(questions[*node % LEAVES].goes_right(row));
        }
    }
    nodes.map(|node| node % LEAVES)
}

impl Boosting {
    pub fn new(seed: u64) -> Self {
        let (buffer, classes, trees, relevance, fresh, alarms) = Default::default();
        Self { buffer, classes, trees, relevance, fresh, alarms, rng: Rng::new(seed) }
    }

    pub fn relevance(&self) -> &[f64] {
        &self.relevance
    }

    /// Fills an empty `logits` with each class's.
    #[inline(always)]
    pub fn logits(&self, row: Row<'_>, logits: &mut Vec<f64>) {
        logits.resize(self.classes.len(), 0.0);
        for first in (0..self.trees.len()).step_by(ABREAST) {
            let trees: [&Tree; ABREAST] =
                std::array::from_fn(|index| &self.trees[(first + index).min(self.trees.len() - 1)]);
            let leaves = descend::<ABREAST>(|index| (&trees[index].questions, row));
            for (tree, leaf) in trees.into_iter().zip(leaves).take(self.trees.len() - first) {
                logits.iter_mut().zip(&tree.values).for_each(|(logit, values)| *logit += f64::from(values[leaf]));
            }
        }
    }

    /// Takes a row with its logits. `rarity` is the usual share of a lesser class over the share of the row's.
    #[inline(always)]
    pub fn learn(&mut self, (row, label, weight): (Row<'_>, u32, f64), logits: &[f64], rarity: f64) {
        entry(&mut self.classes, label as usize);
        if !self.rng.chance((IMBALANCE * rarity).max(LEAST_SHARE)) {
            return;
        }
        self.buffer.push(row, label, weight);
        for (code, class) in self.classes.iter_mut().enumerate() {
            class.logits.resize(self.buffer.len() - 1, 0.0);
            class.logits.push(logits.get(code).copied().unwrap_or(0.0));
        }
        self.fresh += 1;
        if self.classes[label as usize].errors.alarms(argmax(logits.iter().copied()) != label as usize) {
            self.forget_before_change(label);
        }
        if self.fresh >= (self.buffer.len() / TREES_PER_BUFFER).max(LEAST_FRESH_ROWS) {
            self.keep_last(BUFFER_ROWS);
            self.replace_tree();
            self.fresh = 0;
        }
    }

    /// Drops the rows from before the window over which a class's error has been high.
    #[cold]
    fn forget_before_change(&mut self, label: u32) {
        let labels = self.buffer.rows().labels.iter().rev().enumerate();
        let first_kept = labels.filter(|(_, own)| **own == label).nth(self.classes[label as usize].errors.width());
        self.keep_last(first_kept.map_or(usize::MAX, |(age, _)| age).max(LEAST_FRESH_ROWS));
        self.alarms += 1;
    }

    fn keep_last(&mut self, len: usize) {
        self.buffer.keep_last(len);
        self.classes.iter_mut().for_each(|class| drop(class.logits.drain(..class.logits.len().saturating_sub(len))));
    }

    #[inline(never)]
    fn replace_tree(&mut self) {
        vectorized!(simd => {
            if self.trees.len() >= TREES && let Some(oldest) = self.trees.pop_front() {
                self.shift_logits(&oldest, &self.route(&oldest.questions), -1.0);
            }
            self.add_tree(simd);
        });
    }

    #[inline(always)]
    fn route(&self, questions: &Questions) -> Vec<u8> {
        let rows = self.buffer.rows().features;
        let mut leaves = Vec::with_capacity(rows.len() + ABREAST);
        for first in (0..rows.len()).step_by(ABREAST) {
            let some: [Row<'_>; ABREAST] = std::array::from_fn(|index| rows.row((first + index).min(rows.len() - 1)));
            leaves.extend(descend::<ABREAST>(|index| (questions, some[index])).map(|leaf| leaf as u8));
        }
        leaves
    }

    #[inline(always)]
    fn shift_logits(&mut self, tree: &Tree, leaves: &[u8], sign: f64) {
        for (class, values) in self.classes.iter_mut().zip(&tree.values) {
            for (logit, &leaf) in class.logits.iter_mut().zip(leaves) {
                *logit += sign * f64::from(values[usize::from(leaf) % LEAVES]);
            }
        }
    }

    /// For each class and row, the two derivatives of the loss, with the classes weighed about equally.
    #[inline(always)]
    fn slopes<S: Simd>(&self, simd: S) -> Vec<Vec<[f32; 2]>> {
        let (rows, mut probabilities) = (self.buffer.rows(), crate::data::Scores::default());
        probabilities.reset(rows.len(), self.classes.len());
        for (code, class) in self.classes.iter().enumerate() {
            probabilities.class_mut(code).copy_from_slice(&class.logits);
        }
        probabilities.softmax(simd);
        let mut counts = vec![0.0; self.classes.len()];
        rows.labels.iter().for_each(|&label| counts[label as usize] += 1.0);
        let mean_count = rows.len() as f64 / counts.iter().filter(|&&count| count > 0.0).count() as f64;
        let mean_weight = rows.weights.iter().sum::<f64>() / rows.len() as f64;
        let balance: Vec<f64> = counts.iter().map(|count| (mean_count / count).min(10.0) / mean_weight).collect();
        let weights: Vec<f32> = rows
            .labels
            .iter()
            .zip(rows.weights)
            .map(|(&label, weight)| (weight * balance[label as usize]) as f32)
            .collect();
        let mut slopes = Vec::with_capacity(self.classes.len());
        for code in 0..self.classes.len() {
            let rows = probabilities.class(code).iter().zip(rows.labels).zip(&weights);
            slopes.push(
                rows.map(|((&p, &label), weight)| {
                    [weight * (f32::from(label as usize == code) - p as f32), weight * (p * (1.0 - p)) as f32]
                })
                .collect(),
            );
        }
        slopes
    }

    #[inline(always)]
    fn add_tree<S: Simd>(&mut self, simd: S) {
        let (slopes, rows) = (self.slopes(simd), self.buffer.rows().features);
        // The tests are chosen for one class, likelier the worse it fits, on rows drawn by how badly they fit.
        let misfits: Vec<f32> = slopes.iter().map(|slopes| slopes.iter().map(|slope| slope[0].abs()).sum()).collect();
        let target = self.rng.weighted(misfits.iter().map(|&misfit| f64::from(misfit)));
        let (scale, mut sample, mut count) =
            (SAMPLE_ROWS / misfits[target], vec![Sampled { row: 0, slope: [0.0; 2] }; rows.len()], 0);
        for (row, &[slope, curve]) in slopes[target].iter().enumerate() {
            let chance = (slope.abs() * scale).min(1.0);
            sample[count] = Sampled { row, slope: [slope / chance, curve / chance] };
            count += usize::from(self.rng.chance(f64::from(chance)));
        }
        let total = rows.width().total();
        self.relevance.resize(total, 0.0);
        self.relevance.iter_mut().for_each(|gain| *gain = *gain * 0.98 + 1e-30);
        let mut features = self.rng.distinct(total, (total / 4).max(FEATURES));
        for _ in 0..FEATURES {
            let known = self.rng.weighted(self.relevance.iter().copied());
            features.extend((known < total && !features.contains(&known)).then_some(known));
        }
        let questions = grow(simd, rows, &sample[..count], &features, &mut self.relevance, &mut self.rng);
        let (leaves, mut tree) = (self.route(&questions), Tree { questions, values: Vec::new() });
        for slopes in &slopes {
            let mut sums = [[0.0; 2]; LEAVES];
            for (slope, &leaf) in slopes.iter().zip(&leaves) {
                let sums = &mut sums[usize::from(leaf) % LEAVES];
                *sums = [sums[0] + slope[0], sums[1] + slope[1]];
            }
            tree.values.push(sums.map(|[slope, curve]| STEP * (slope / (curve + PENALTY)).clamp(-3.0, 3.0)));
        }
        self.shift_logits(&tree, &leaves, 1.0);
        self.trees.push_back(tree);
    }

    pub fn describe(&self, description: &mut Description<'_>) {
        description.add("stored_rows", self.buffer.len() as f64);
        description.add("alarms", self.alarms as f64);
        let numeric = self.buffer.rows().features.width().numeric;
        let feature =
            |number: usize| number.checked_sub(numeric).map_or((Kind::Numeric, number), |index| (Kind::Nominal, index));
        description
            .importances
            .extend(self.relevance.iter().enumerate().map(|(number, &gain)| (feature(number), gain)));
    }
}
