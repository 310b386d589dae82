//! Poisson weights for online bagging.

use serde::{Deserialize, Serialize};

use super::rng::{Rng, derive_seed, unit};
use super::vector::*;

/// From this rate on, the normal approximation is used.
const LARGE_RATE: f64 = 100.0;

/// One draw per row, fixed by the seed and the row's number, so that blocks of any size draw the same.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Poisson {
    seed: u64,
    drawn: u64,
}

impl Poisson {
    pub fn new(seed: u64) -> Self {
        Self { seed, drawn: 0 }
    }

    /// Replaces `draws` with one draw for each rate.
    pub fn draw(&mut self, rates: &[f64], draws: &mut Vec<f64>) {
        draws.resize(rates.len().next_multiple_of(LANES), 0.0);
        vectorized!(simd => self.invert(simd, rates, draws));
        draws.truncate(rates.len());
        self.drawn += rates.len() as u64;
    }

    #[inline(always)]
    fn invert<S: Simd>(&self, simd: S, rates: &[f64], draws: &mut [f64]) {
        for (row, draw) in (self.drawn..).zip(draws.iter_mut()) {
            *draw = unit(derive_seed(self.seed, row));
        }
        let (whole, rest) = rates.as_chunks::<LANES>();
        let mut last = [0.0; LANES];
        last[..rest.len()].copy_from_slice(rest);
        for (chunk, draws) in draws.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let rates = whole.get(chunk).unwrap_or(&last);
            let rate = f64x8::load_array_ref(simd, rates);
            let small = rate.simd_lt(LARGE_RATE);
            count_steps(f64x8::load_array_ref(simd, draws), only(small, rate)).store_array(draws);
            if small.any_false() {
                self.approximate_large(chunk * LANES, rates, draws);
            }
        }
    }

    #[cold]
    fn approximate_large(&self, first: usize, rates: &[f64], draws: &mut [f64]) {
        for (row, (&rate, draw)) in (self.drawn + first as u64..).zip(rates.iter().zip(draws)) {
            if rate >= LARGE_RATE {
                let z = Rng::new(derive_seed(self.seed, row)).normal();
                *draw = (rate + z * rate.sqrt()).floor().max(0.0);
            }
        }
    }
}

/// How many steps of the distribution function lie at or below `uniform`.
#[inline(always)]
fn count_steps<S: Simd>(uniform: f64x8<S>, rate: f64x8<S>) -> f64x8<S> {
    const STEPS: usize = 200;
    const RECIPROCALS: [f64; STEPS] = {
        let mut values = [0.0; STEPS];
        let mut k = 0;
        while k < STEPS {
            values[k] = 1.0 / (k + 1) as f64;
            k += 1;
        }
        values
    };
    let mut mass = exp8(-rate);
    // The exponential's rounding must not leave the far tail unreachable.
    let mut rest = uniform * (1.0 - 1e-7) - mass;
    let mut count = f64x8::splat(rate.simd, 0.0);
    // Testing once in four steps makes the loop's end easier to predict.
    for reciprocals in RECIPROCALS.as_chunks::<4>().0 {
        for &reciprocal in reciprocals {
            count = rest.simd_ge(0.0).select(count + 1.0, count);
            mass *= rate * reciprocal;
            rest -= mass;
        }
        if rest.simd_ge(0.0).all_false() {
            break;
        }
    }
    count
}

/// The larger of 1 and a Poisson(1) draw, from random bits.
#[inline(always)]
pub(crate) fn at_least_one(bits: u64) -> f64 {
    // P(k <= 1), P(k <= 2), ... in units of 1/65536.
    const STEPS: [u16; 7] = [48219, 60273, 64292, 65296, 65497, 65531, 65535];
    let uniform = (bits >> 48) as u16;
    f64::from(STEPS.iter().fold(1u16, |count, &step| count + u16::from(uniform >= step)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mean_and_variance_equal_the_rate() {
        for rate in [0.0, 0.1, 1.0, 6.0, 80.0, 900.0] {
            let mut draws = Vec::new();
            Poisson::new(7).draw(&vec![rate; 100_001], &mut draws);
            let mean = crate::math::mean(draws.iter().copied()).unwrap();
            let variance = crate::math::mean(draws.iter().map(|k| (k - mean).powi(2))).unwrap();
            assert!((mean - rate).abs() <= 0.02 * rate.sqrt(), "mean {mean} at {rate}");
            assert!((variance - rate).abs() <= 0.04 * rate, "variance {variance} at {rate}");
        }
    }

    #[test]
    fn leaf_weights_average_one_plus_one_over_e() {
        let mean = crate::math::mean((0..65536).map(|bits| at_least_one(bits << 48))).unwrap();
        assert!((mean - 1.0 - (-1f64).exp()).abs() < 1e-4);
    }
}
