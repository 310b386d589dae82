//! One network.
//!
//! It keeps the sums of the normal equations and solves them afresh after each chunk. That gives the weights of the
//! sequential update, without the rounding errors that an updated inverse gathers.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::solvers::Solve;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};
use serde::{Deserialize, Serialize};

use super::NetworkParams;
use crate::linear::{Inputs, Scaler};
use crate::math::vector::*;
use crate::math::{Rng, entry};

/// The sums over one group of rows: all rows, or those of one class.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Group {
    /// The weighted sum of the activations' outer products. Only the lower triangle is kept up.
    products: Vec<f64>,
    /// Activations not yet added to it, each times the root of its weight.
    pending: Vec<f64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Class {
    weight: f64,
    activations: Vec<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Network {
    params: NetworkParams,
    /// Whether every class weighs the same in the fit, as in the weighted ELM.
    balanced: bool,
    rng: Rng,
    biases: Vec<Lanes>,
    /// A vector of weights to the hidden units for each input.
    from_numbers: Vec<Lanes>,
    from_categories: Vec<Lanes>,
    groups: Vec<Group>,
    classes: Vec<Class>,
    unsolved: usize,
    outputs: Vec<Vec<Lanes>>,
}

impl Network {
    pub fn new(params: &NetworkParams, balanced: bool, seed: u64) -> Self {
        let (biases, from_numbers, from_categories, groups, classes, unsolved, outputs) = Default::default();
        let (params, rng) = (params.clone(), Rng::new(seed));
        let mut network =
            Self { params, balanced, rng, biases, from_numbers, from_categories, groups, classes, unsolved, outputs };
        draw_up_to(&mut network.biases, network.params.hidden.div_ceil(LANES), &mut network.rng);
        network
    }

    pub fn is_solved(&self) -> bool {
        !self.outputs.is_empty()
    }

    /// Draws weights for the inputs that the scaler has met since last time.
    #[inline(always)]
    pub fn connect(&mut self, scaler: &Scaler) {
        draw_up_to(&mut self.from_numbers, scaler.numbers * self.biases.len(), &mut self.rng);
        draw_up_to(&mut self.from_categories, scaler.categories * self.biases.len(), &mut self.rng);
    }

    /// Replaces `hidden` with the activations of the hidden units.
    #[inline(always)]
    pub fn activate<S: Simd>(&self, simd: S, inputs: &Inputs, hidden: &mut Vec<Lanes>) {
        let vectors = self.biases.len();
        hidden.clone_from(&self.biases);
        for (weights, &value) in self.from_numbers.chunks_exact(vectors).zip(flat(&inputs.numbers)) {
            for (sum, weights) in hidden.iter_mut().zip(weights) {
                sum.store(sum.load(simd) + weights.load(simd) * value);
            }
        }
        for &position in &inputs.categories {
            for (sum, weights) in hidden.iter_mut().zip(self.from_categories.iter().skip(position * vectors)) {
                sum.store(sum.load(simd) + weights.load(simd));
            }
        }
        for sum in hidden {
            sum.store(f64x8::splat(simd, 1.0) / (exp8((-sum.load(simd)).min(700.0)) + 1.0));
        }
    }

    /// A class's raw score: about 1 for the right class and 0 for the others.
    #[inline(always)]
    pub fn score<S: Simd>(&self, simd: S, hidden: &[Lanes], class: usize) -> f64 {
        let mut sum = f64x8::splat(simd, 0.0);
        for (weights, activations) in self.outputs.get(class).into_iter().flatten().zip(hidden) {
            sum += weights.load(simd) * activations.load(simd);
        }
        sum.reduce_sum()
    }

    pub fn classes(&self) -> usize {
        self.outputs.len()
    }

    /// Adds a row to the sums without solving.
    #[inline(always)]
    pub fn gather(&mut self, hidden: &[Lanes], label: u32, weight: f64) {
        let (hidden, root) = (&flat(hidden)[..self.params.hidden], weight.sqrt());
        let class = entry(&mut self.classes, label as usize);
        class.weight += weight;
        class.activations.resize(hidden.len(), 0.0);
        class.activations.iter_mut().zip(hidden).for_each(|(sum, activation)| *sum += weight * activation);
        let group = entry(&mut self.groups, if self.balanced { label as usize } else { 0 });
        group.pending.extend(hidden.iter().map(|activation| root * activation));
        if group.pending.len() >= hidden.len() * self.params.chunk.min(256) {
            group.flush(hidden.len());
        }
    }

    #[inline(always)]
    pub fn learn(&mut self, hidden: &[Lanes], label: u32, weight: f64) {
        self.gather(hidden, label, weight);
        self.unsolved += 1;
        if self.unsolved >= self.params.chunk {
            self.solve();
        }
    }

    /// Moves in the sums of a network with the same hidden layer, which is left without any.
    pub fn absorb(&mut self, other: &mut Self) {
        fn add(sums: &mut Vec<f64>, more: &[f64]) {
            sums.resize(sums.len().max(more.len()), 0.0);
            sums.iter_mut().zip(more).for_each(|(sum, value)| *sum += value);
        }
        for (index, mut group) in other.groups.drain(..).enumerate() {
            group.flush(self.params.hidden);
            add(&mut entry(&mut self.groups, index).products, &group.products);
        }
        for (index, class) in other.classes.drain(..).enumerate() {
            let own = entry(&mut self.classes, index);
            own.weight += class.weight;
            add(&mut own.activations, &class.activations);
        }
        self.rng = other.rng.clone();
        self.from_numbers.clone_from(&other.from_numbers);
        self.from_categories.clone_from(&other.from_categories);
    }

    /// Whether it has gathered rows of at least two classes.
    pub fn can_tell_apart(&self) -> bool {
        self.classes.iter().filter(|class| class.weight > 0.0).count() >= 2
    }

    pub fn solve(&mut self) {
        self.unsolved = 0;
        let units = self.params.hidden;
        // Balanced classes each weigh as much as the mean class, so that the ridge keeps its meaning.
        let mean = crate::math::mean(self.classes.iter().map(|class| class.weight).filter(|&weight| weight > 0.0))
            .unwrap_or(0.0);
        let scale = |class: &Class| if self.balanced && class.weight > 0.0 { mean / class.weight } else { 1.0 };
        let mut products = vec![0.0; units * units];
        for (group, class) in self.groups.iter_mut().zip(&self.classes) {
            group.flush(units);
            let scale = scale(class);
            vectorized!(_ => products.iter_mut().zip(&group.products).for_each(|(sum, product)| *sum += scale * product));
        }
        // However many rows come, the penalty stays above the rounding error of the sums.
        let ridge = self.params.ridge.max(1e-13 * products.iter().step_by(units + 1).sum::<f64>());
        products.iter_mut().step_by(units + 1).for_each(|diagonal| *diagonal += ridge);
        let Ok(factor) = MatRef::from_column_major_slice(&products, units, units).llt(Side::Lower) else { return };
        let target = |unit: usize, class: usize| {
            self.classes[class].activations.get(unit).map_or(0.0, |sum| scale(&self.classes[class]) * sum)
        };
        let solution = factor.solve(Mat::from_fn(units, self.classes.len(), target));
        self.outputs = vec![vec![Lanes::default(); self.biases.len()]; self.classes.len()];
        for (class, outputs) in self.outputs.iter_mut().enumerate() {
            flat_mut(outputs)[..units].copy_from_slice(solution.col_as_slice(class));
        }
    }
}

impl Group {
    fn flush(&mut self, units: usize) {
        if self.pending.is_empty() {
            return;
        }
        self.products.resize(units * units, 0.0);
        let rows = MatRef::from_column_major_slice(&self.pending, units, self.pending.len() / units);
        let (sums, whole) =
            (MatMut::from_column_major_slice_mut(&mut self.products, units, units), BlockStructure::Rectangular);
        matmul(sums, BlockStructure::TriangularLower, Accum::Add, rows, whole, rows.transpose(), whole, 1.0, Par::Seq);
        self.pending.clear();
    }
}

#[inline(always)]
fn draw_up_to(weights: &mut Vec<Lanes>, len: usize, rng: &mut Rng) {
    while weights.len() < len {
        weights.push(Lanes(std::array::from_fn(|_| rng.between(-1.0, 1.0))));
    }
}
