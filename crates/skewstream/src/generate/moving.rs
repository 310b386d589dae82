//! Concepts that can move a little at every row: a hyperplane and radial basis functions.

use super::{Drift, Generator, LayoutParams, plain_schema};
use crate::data::{RowMut, Schema};
use crate::math::Rng;
use crate::spec::Entry;
use crate::{Result, params};

params! {
    pub struct Motion {
        /// Number of features, each on [0, 1].
        features: usize = "10", 1..=10_000;
        /// Distance moved at each row.
        step: f64 = "0", 0..=1;
        /// Row at which the motion starts.
        start: u64 = "0", 0..=1e15;
        /// Row at which it ends, if it does.
        end: Option<u64> = "none", 0..=1e15;
        ..layout: LayoutParams;
    }
}

params! {
    pub struct HyperplaneParams {
        /// How many of the weights move.
        moving: usize = "2", 0..=10_000;
        /// Chance at each row that a weight turns round.
        reversal: f64 = "0.1", 0..=1;
        /// Chance that a label is flipped.
        noise: f64 = "0.05", 0..=1;
        ..motion: Motion;
    }
}

params! {
    pub struct RbfParams {
        /// Number of centres.
        centres: usize = "50", 1..=1000;
        /// Number of classes.
        classes: usize = "2", 2..=1000;
        /// How many of the centres move; with none, all.
        moving: Option<usize> = "none", 0..=1000;
        ..motion: Motion;
    }
}

pub(super) fn entries() -> [Entry; 2] {
    [
        Entry::new(
            "hyperplane",
            "Class 1 on one side of a hyperplane through the centre of the unit cube, which may turn (Hulten, Spencer \
             and Domingos 2001).",
            |params: HyperplaneParams, seed| {
                let mut layout_rng = params.motion.layout.rng(seed);
                let weights = (0..params.motion.features).map(|_| layout_rng.unit()).collect();
                let directions = vec![params.motion.step; params.moving.min(params.motion.features)];
                Ok(Box::new(Hyperplane { params, weights, directions, time: 0, layout_rng, rng: Rng::new(seed) })
                    as Box<dyn Generator>)
            },
        ),
        Entry::new(
            "random_rbf",
            "Normal clouds around random centres, each of one class, which may move.",
            |params, seed| Ok(Box::new(Rbf::new(params, seed)) as Box<dyn Generator>),
        ),
    ]
}

impl Motion {
    fn drift(&self) -> Option<Drift> {
        Some(Drift { start: self.start, end: self.end.unwrap_or(u64::MAX) })
            .filter(|drift| self.step > 0.0 && drift.start < drift.end)
    }

    /// Moves `clock` on to `time` and returns how many steps that takes.
    #[inline(always)]
    fn steps(&self, clock: &mut u64, time: u64) -> u64 {
        let before = std::mem::replace(clock, time);
        self.drift().map_or(0, |drift| time.min(drift.end).saturating_sub(before.max(drift.start)))
    }
}

struct Hyperplane {
    params: HyperplaneParams,
    weights: Vec<f64>,
    directions: Vec<f64>,
    time: u64,
    layout_rng: Rng,
    rng: Rng,
}

impl Generator for Hyperplane {
    fn schema(&self) -> Schema {
        plain_schema(self.weights.len(), 2)
    }

    #[inline(always)]
    fn draw(&mut self, time: u64, row: RowMut<'_>) -> Result<u32> {
        for _ in 0..self.params.motion.steps(&mut self.time, time) {
            for (weight, direction) in self.weights.iter_mut().zip(&mut self.directions) {
                *weight += *direction;
                *direction *= 1.0 - 2.0 * f64::from(u8::from(self.layout_rng.chance(self.params.reversal)));
            }
        }
        // A copy can stay in registers.
        let (mut rng, mut side) = (self.rng.clone(), 0.0);
        for (value, weight) in row.numeric.iter_mut().zip(&self.weights) {
            *value = rng.unit();
            side += weight * (*value - 0.5);
        }
        let flipped = rng.chance(self.params.noise);
        self.rng = rng;
        Ok(u32::from((side >= 0.0) != flipped))
    }

    fn drifts(&self) -> Vec<Drift> {
        Vec::from_iter(self.params.motion.drift().filter(|_| !self.directions.is_empty()))
    }
}

struct Centre {
    place: Vec<f64>,
    velocity: Vec<f64>,
    class: u32,
    spread: f64,
}

struct Rbf {
    params: RbfParams,
    centres: Vec<Centre>,
    /// The running sum of the centres' weights.
    reach: Vec<f64>,
    spare_normal: Option<f64>,
    time: u64,
    rng: Rng,
}

/// Scales a vector to the given length.
#[inline(always)]
fn stretch(vector: &mut [f64], length: f64) {
    let scale = length / vector.iter().map(|x| x * x).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    vector.iter_mut().for_each(|x| *x *= scale);
}

impl Rbf {
    fn new(params: RbfParams, seed: u64) -> Self {
        let (mut rng, mut sum) = (params.motion.layout.rng(seed), 0.0);
        let centre = |_| {
            let [place, mut velocity] =
                [(); 2].map(|()| (0..params.motion.features).map(|_| rng.unit()).collect::<Vec<_>>());
            stretch(&mut velocity, params.motion.step);
            sum += rng.unit();
            (Centre { place, velocity, class: rng.below(params.classes) as u32, spread: rng.unit() }, sum)
        };
        let (centres, reach) = (0..params.centres).map(centre).unzip();
        Self { params, centres, reach, spare_normal: None, time: 0, rng: Rng::new(seed) }
    }
}

impl Generator for Rbf {
    fn schema(&self) -> Schema {
        plain_schema(self.params.motion.features, self.params.classes)
    }

    #[inline(always)]
    fn draw(&mut self, time: u64, row: RowMut<'_>) -> Result<u32> {
        for _ in 0..self.params.motion.steps(&mut self.time, time) {
            for centre in self.centres.iter_mut().take(self.params.moving.unwrap_or(usize::MAX)) {
                for (x, velocity) in centre.place.iter_mut().zip(&mut centre.velocity) {
                    let moved = *x + *velocity;
                    *x = moved.clamp(0.0, 1.0);
                    *velocity = if *x == moved { *velocity } else { -*velocity };
                }
            }
        }
        let mut rng = self.rng.clone();
        let pick = rng.unit() * self.reach[self.reach.len() - 1];
        let centre = &self.centres[self.reach.partition_point(|&reach| reach < pick)];
        let distance = self.spare_normal.take().unwrap_or_else(|| {
            let [normal, spare] = rng.normal_pair();
            self.spare_normal = Some(spare);
            normal
        });
        row.numeric.iter_mut().for_each(|x| *x = rng.between(-1.0, 1.0));
        self.rng = rng;
        stretch(row.numeric, distance * centre.spread);
        row.numeric.iter_mut().zip(&centre.place).for_each(|(x, place)| *x += place);
        Ok(centre.class)
    }

    fn drifts(&self) -> Vec<Drift> {
        Vec::from_iter(self.params.motion.drift().filter(|_| self.params.moving != Some(0)))
    }
}
