//! Seeded randomness.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng as _, SeedableRng};
use serde::{Deserialize, Serialize};

/// A random generator whose values are the same on every platform.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rng(Xoshiro256PlusPlus);

/// An independent seed for the `index`-th user of `seed` (a SplitMix64 step).
#[inline(always)]
pub fn derive_seed(seed: u64, index: u64) -> u64 {
    let mut z = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

/// Random bits as a number in [0, 1).
#[inline(always)]
pub(crate) fn unit(bits: u64) -> f64 {
    f64::from_bits(bits >> 12 | 1f64.to_bits()) - 1.0
}

impl Rng {
    /// A generator fixed by `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// 64 random bits, also good as another generator's seed.
    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform on [0, 1).
    #[inline(always)]
    pub fn unit(&mut self) -> f64 {
        unit(self.bits())
    }

    /// Uniform on [low, high).
    #[inline(always)]
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    /// Uniform on 0..count.
    #[inline(always)]
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// True with the given probability.
    #[inline(always)]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    /// Two independent standard normal values (Marsaglia's polar method).
    #[inline]
    pub fn normal_pair(&mut self) -> [f64; 2] {
        loop {
            let (a, b) = (self.between(-1.0, 1.0), self.between(-1.0, 1.0));
            let radius = a * a + b * b;
            if radius < 1.0 && radius > 0.0 {
                let scale = (-2.0 * libm::log(radius) / radius).sqrt();
                return [a * scale, b * scale];
            }
        }
    }

    /// Standard normal.
    pub fn normal(&mut self) -> f64 {
        self.normal_pair()[0]
    }

    /// An index drawn in proportion to its weight.
    #[inline]
    pub fn weighted(&mut self, weights: impl Iterator<Item = f64> + Clone) -> usize {
        let mut rest = self.unit() * weights.clone().sum::<f64>();
        let mut last = 0;
        for (index, weight) in weights.enumerate().filter(|(_, weight)| *weight > 0.0) {
            last = index;
            rest -= weight;
            if rest < 0.0 {
                break;
            }
        }
        last
    }

    /// Up to `count` different numbers from 0..population, in random order.
    pub fn distinct(&mut self, population: usize, count: usize) -> Vec<usize> {
        let count = count.min(population);
        let mut chosen = Vec::with_capacity(count);
        // For a few, drawing again on a repeat is cheaper than listing the population.
        while count * count < population && chosen.len() < count {
            let number = self.below(population);
            if !chosen.contains(&number) {
                chosen.push(number);
            }
        }
        if chosen.len() < count {
            chosen.extend(0..population);
            (0..count).for_each(|index| chosen.swap(index, index + self.below(population - index)));
            chosen.truncate(count);
        }
        chosen
    }
}
