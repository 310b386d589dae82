//! SINE1 and SEA with a chosen minority share and the three kinds of drift.

use super::timing::Transition;
use super::{Drift, Generator, plain_schema};
use crate::data::{RowMut, Schema};
use crate::math::{Rng, unit};
use crate::spec::{Entry, choice};
use crate::{Result, params};

choice! {
    pub enum Change {
        None = "none",
        Prior = "prior",
        Virtual = "virtual",
        Real = "real",
    }
}

choice! {
    pub enum Speed {
        Sudden = "sudden",
        Gradual = "gradual",
    }
}

params! {
    pub struct BoundaryParams {
        /// What changes: the class shares P(y), where class 0 lies P(X|y), or the boundary P(y|X).
        drift: Change = "none";
        /// Whether the new concept takes over at once, or row by row with a rising chance.
        speed: Speed = "sudden";
        /// Share of class 1.
        minority: f64 = "0.1", 0..=1;
        /// Chance that a point's label is flipped before points are drawn by class, so the shares stay exact.
        noise: f64 = "0", 0..=0.5;
        ..transition: Transition;
    }
}

pub(super) fn entries() -> [Entry; 2] {
    let build = |shape| {
        move |mut params: BoundaryParams, seed| {
            if params.speed == Speed::Sudden {
                params.transition.interval.width = 0;
            }
            let pools = [const { Pool { points: [[0.0; 2]; POOL + 1], left: 0 } }; 8];
            Ok(Box::new(Boundary { shape, params, pools, rng: Rng::new(seed) }) as Box<dyn Generator>)
        }
    };
    [
        Entry::new(
            "sine1",
            "Two features on [0, 1], with class 1 below x2 = sin x1. Prior drift turns the share m into 1 - m. Virtual \
             drift moves class 0 from 90% to 10% left of x1 = 0.5. Real drift swaps the two regions.",
            build(Shape::Sine),
        ),
        Entry::new(
            "sea",
            "Three features on [0, 10], with class 1 where x1 + x2 is at most 7. Prior drift turns the share 0.5 into \
             m. Virtual drift moves class 0 from 90% to 10% left of x1 = 5. Real drift raises the 7 to 13.",
            build(Shape::Sea),
        ),
    ]
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Sine,
    Sea,
}

const POOL: usize = 64;

/// Points of one region of the unit square. Drawing many at a time keeps rejection from costing a branch each.
struct Pool {
    points: [[f64; 2]; POOL + 1],
    left: usize,
}

struct Boundary {
    shape: Shape,
    params: BoundaryParams,
    /// By concept, class and side.
    pools: [Pool; 8],
    rng: Rng,
}

/// The sine on [0, 1], to 2e-10, with the same bits everywhere.
#[inline(always)]
fn sine(x: f64) -> f64 {
    let series = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    x * series[1..].iter().fold(series[0], |sum, term| sum * (x * x) + term)
}

impl Boundary {
    #[inline(never)]
    fn refill(&mut self, pool: usize) {
        let (is_new, class, right_side) = (pool & 4 != 0, pool & 2 != 0, pool & 1 != 0);
        let moved = is_new && self.params.drift == Change::Real;
        let sided = !class && self.params.drift == Change::Virtual;
        let (start, span) = if sided { (if right_side { 0.5 } else { 0.0 }, 0.5) } else { (0.0, 1.0) };
        let (mut rng, points, mut found) = (self.rng.clone(), &mut self.pools[pool].points, 0);
        let flips = (self.params.noise * f64::from(1 << 24)) as u64;
        while found < POOL {
            let (first, second) = (rng.bits(), rng.bits());
            let [x, y] = [start + span * unit(first), unit(second)];
            let inside = match self.shape {
                Shape::Sine => (y < sine(x)) != moved,
                Shape::Sea => x + y <= if moved { 1.3 } else { 0.7 },
            };
            // The coordinates leave the twelve low bits of each draw unused.
            let flipped = (first & 0xFFF) << 12 | second & 0xFFF < flips;
            points[found] = [x, y];
            found += usize::from((inside != flipped) == class);
        }
        (self.rng, self.pools[pool].left) = (rng, POOL);
    }
}

impl Generator for Boundary {
    fn schema(&self) -> Schema {
        plain_schema(if self.shape == Shape::Sine { 2 } else { 3 }, 2)
    }

    #[inline(always)]
    fn draw(&mut self, time: u64, row: RowMut<'_>) -> Result<u32> {
        let BoundaryParams { drift, minority, .. } = self.params;
        let is_new = drift != Change::None && self.params.transition.is_new(time, &mut self.rng);
        let share = match (drift, self.shape, is_new) {
            (Change::Prior, Shape::Sine, true) => 1.0 - minority,
            (Change::Prior, Shape::Sea, false) => 0.5,
            _ => minority,
        };
        let class = self.rng.chance(share);
        let right_side = drift == Change::Virtual && self.rng.chance(if is_new { 0.9 } else { 0.1 });
        let index = usize::from(is_new) << 2 | usize::from(class) << 1 | usize::from(right_side);
        if self.pools[index].left == 0 {
            self.refill(index);
        }
        let pool = &mut self.pools[index];
        pool.left -= 1;
        let [x, y] = pool.points[pool.left];
        match self.shape {
            Shape::Sine => row.numeric.copy_from_slice(&[x, y]),
            Shape::Sea => row.numeric.copy_from_slice(&[10.0 * x, 10.0 * y, 10.0 * self.rng.unit()]),
        }
        Ok(u32::from(class))
    }

    fn drifts(&self) -> Vec<Drift> {
        Vec::from_iter((self.params.drift != Change::None).then(|| self.params.transition.interval.drift()))
    }

    fn minority(&self) -> Option<u32> {
        Some(1)
    }
}
