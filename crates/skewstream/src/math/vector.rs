//! Vector types and functions. Widths are fixed, and a multiply-add is fused on every instruction set or on none,
//! so all of them agree to the bit.

use std::ops::Mul;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;
pub(crate) use fearless_simd::prelude::*;
pub(crate) use fearless_simd::{f32x16, f64x8};
use serde::{Deserialize, Serialize};

/// Values in one vector.
pub(crate) const LANES: usize = 8;

/// One vector's worth of values, on one cache line.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub [f64; LANES]);

impl Lanes {
    pub const MISSING: Self = Self::all(f64::NAN);

    pub const fn all(value: f64) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: f64x8<S>) {
        value.store_array(&mut self.0);
    }

    /// Stores all the lanes, or with `HALF` just the lower four. See [`by_half`].
    #[inline(always)]
    pub fn store_part<S: Simd, const HALF: bool>(&mut self, value: f64x8<S>) {
        if HALF { value.split().0.store_slice(&mut self.0[..LANES / 2]) } else { self.store(value) }
    }
}

#[inline(always)]
pub(crate) fn flat(lanes: &[Lanes]) -> &[f64] {
    bytemuck::cast_slice(lanes)
}

#[inline(always)]
pub(crate) fn flat_mut(lanes: &mut [Lanes]) -> &mut [f64] {
    bytemuck::cast_slice_mut(lanes)
}

/// The instruction set in use: the CPU's best, or the lower one that `SKEWSTREAM_SIMD` names.
#[inline]
pub(crate) fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("SKEWSTREAM_SIMD").as_deref() {
        Ok("baseline") => Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        Ok("avx2") => Level::new().as_avx2().map_or(Level::new(), Level::Avx2),
        _ => Level::new(),
    });
    *LEVEL
}

/// Runs an expression compiled for the instruction set in use. What it calls must be `#[inline(always)]`.
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!($crate::math::vector::level(), $simd => $body)
    };
}
pub(crate) use vectorized;

/// Runs an expression with a constant that says whether the lower half of a vector holds all its `features`.
///
/// Where a vector takes two registers, the compiler drops all the work on a half whose result is not used.
macro_rules! by_half {
    ($simd:expr, $features:expr, $half:ident => $body:expr) => {
        if $features <= LANES / 2 && is_two_registers($simd) {
            const $half: bool = true;
            $body
        } else {
            const $half: bool = false;
            $body
        }
    };
}
pub(crate) use by_half;

#[inline(always)]
pub(crate) fn is_two_registers<S: Simd>(_: S) -> bool {
    size_of::<S::f64s>() < size_of::<Lanes>()
}

/// `sum + value`, or with `HALF` just in the lower four lanes.
#[inline(always)]
pub(crate) fn add_part<S: Simd, const HALF: bool>(sum: f64x8<S>, value: f64x8<S>) -> f64x8<S> {
    if HALF { (sum.split().0 + value.split().0).combine(sum.split().1) } else { sum + value }
}

/// A number, or a vector of them, with a multiply-add that rounds once.
pub(crate) trait Fused: Copy + Mul<Output = Self> {
    fn times_plus(self, factor: Self, addend: Self) -> Self;
    /// A constant of the same type.
    fn constant(self, value: f64) -> Self;
}

impl Fused for f64 {
    #[inline(always)]
    fn times_plus(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        value
    }
}

macro_rules! fused_vectors {
    ($($vector:ident),*) => {$(
        impl<S: Simd> Fused for $vector<S> {
            #[inline(always)]
            fn times_plus(self, factor: Self, addend: Self) -> Self {
                self.mul_add_precise(factor, addend)
            }

            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                Self::splat(self.simd, value as _)
            }
        }
    )*};
}
fused_vectors!(f64x8, f32x16);

/// A polynomial with an even number of coefficients, from the highest power down. Pairs of them are independent,
/// which halves the chain of operations that wait for each other.
#[inline(always)]
pub(crate) fn polynomial<T: Fused, const N: usize>(x: T, coefficients: [f64; N]) -> T {
    let (square, mut value) = (x * x, x.times_plus(x.constant(coefficients[0]), x.constant(coefficients[1])));
    for &[high, low] in &coefficients.as_chunks().0[1..] {
        value = value.times_plus(square, x.times_plus(x.constant(high), x.constant(low)));
    }
    value
}

/// The logarithm of (1 + t) times 2 to the exponent, for t from 0 to 1.
#[inline(always)]
fn ln_of_parts<T: Fused>(t: T, exponent: T) -> T {
    t.times_plus(polynomial(t, LN), exponent * t.constant(std::f64::consts::LN_2))
}

/// ln(1 + t) / t on [0, 1], fitted so that the logarithm is within 2e-6 and exact at both ends.
const LN: [f64; 6] = [
    -0.017526577214222502,
    0.0832471562003392,
    -0.19128710446488068,
    0.3164496987194455,
    -0.4976197046157387,
    0.9998837119350024,
];
const MANTISSA: u64 = (1 << 52) - 1;
const TWO_TO_52: f64 = (1u64 << 52) as f64;

/// The natural logarithm of a positive number, within 2e-6. Finite for any input.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    let bits = x.to_bits();
    let t = f64::from_bits(bits & MANTISSA | 1f64.to_bits()) - 1.0;
    ln_of_parts(t, ((bits >> 52) as i64 - 1023) as f64)
}

/// [`ln`] of each lane.
#[inline(always)]
pub(crate) fn ln8<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let bits = x.to_bits();
    let t = f64x8::from_bits(bits & MANTISSA | 1f64.to_bits()) - 1.0;
    let exponent = f64x8::from_bits(bits >> 52 | TWO_TO_52.to_bits()) - (TWO_TO_52 + 1023.0);
    ln_of_parts(t, exponent)
}

/// [`ln`] of each lane, in single precision.
#[inline(always)]
pub(crate) fn ln16<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    const TWO_TO_23: f32 = (1 << 23) as f32;
    let bits = x.to_bits();
    let t = f32x16::from_bits(bits & ((1 << 23) - 1) | 1f32.to_bits()) - 1.0;
    let exponent = f32x16::from_bits(bits >> 23 | TWO_TO_23.to_bits()) - (TWO_TO_23 + 127.0);
    ln_of_parts(t, exponent)
}

/// e to the power of each lane, for lanes up to 700, within a factor of 1e-8. Below -700, and for NaN, it is 0.
#[inline(always)]
pub(crate) fn exp8<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    // Adding this rounds to a whole number and leaves the biased exponent in the low bits.
    const ROUNDER: f64 = 1.5 * TWO_TO_52 + 1023.0;
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * std::f64::consts::LN_2;
    let series = polynomial(rest, [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    x.simd_gt(-700.0).select(series * f64x8::from_bits(rounded.to_bits() << 52), f64x8::splat(x.simd, 0.0))
}

/// Turns one row's logarithms of scores, not all minus infinity, into scores that sum to 1.
#[inline(always)]
pub(crate) fn softmax<S: Simd>(simd: S, logs: &mut [f64]) {
    let top = logs.iter().fold(f64::MIN, |top, &log| if log > top { log } else { top });
    let mut sum = 0.0;
    for log in logs.iter_mut() {
        *log = exp8(f64x8::splat(simd, *log - top))[0];
        sum += *log;
    }
    logs.iter_mut().for_each(|score| *score /= sum);
}

/// The standard normal distribution function, within 2e-6 (Abramowitz and Stegun, 26.2.19).
#[inline(always)]
pub(crate) fn normal_cdf<S: Simd>(z: f32x16<S>) -> f32x16<S> {
    let distance = z.abs().min_precise(8.0);
    let series = [5.383e-6, 4.88906e-5, 3.80036e-5, 0.0032776263, 0.0211410061, 0.049867347];
    let mut power = distance.times_plus(polynomial(distance, series), distance.constant(1.0));
    for _ in 0..4 {
        power *= power;
    }
    let tail = f32x16::splat(z.simd, 0.5) / power;
    z.simd_lt(0.0).select(tail, -tail + 1.0)
}

/// Whole numbers below 2^52 as floats.
#[inline(always)]
pub(crate) fn to_float<S: Simd>(x: fearless_simd::u64x8<S>) -> f64x8<S> {
    f64x8::from_bits(x | TWO_TO_52.to_bits()) - TWO_TO_52
}

/// The inverse of [`to_float`].
#[inline(always)]
pub(crate) fn to_whole<S: Simd>(x: f64x8<S>) -> fearless_simd::u64x8<S> {
    (x + TWO_TO_52).to_bits() ^ TWO_TO_52.to_bits()
}

/// A float that holds a whole number below 2^32 as that number, without the checks of a cast.
#[inline(always)]
pub(crate) fn whole(x: f64) -> u32 {
    (x + TWO_TO_52).to_bits() as u32
}

/// `value` where `mask` is set, else 0.
#[inline(always)]
pub(crate) fn only<S: Simd>(mask: fearless_simd::mask64x8<S>, value: f64x8<S>) -> f64x8<S> {
    mask.select(value, f64x8::splat(value.simd, 0.0))
}

/// Which lanes hold a value and not the NaN that stands for a missing one.
#[inline(always)]
pub(crate) fn present<S: Simd>(value: f64x8<S>) -> fearless_simd::mask64x8<S> {
    value.simd_eq(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn approximations_keep_their_stated_error() {
        for step in -3000..3000 {
            let power = f64::from(step) * 0.23;
            let x = power.exp();
            let (log, exp) = vectorized!(s => (ln8(f64x8::splat(s, x))[0], exp8(f64x8::splat(s, power))[0]));
            assert_eq!(log, ln(x));
            assert!((log - power).abs() < 2e-6, "ln {x}");
            assert!((exp / x - 1.0).abs() < 1e-8, "exp {power}");
            let z = f64::from(step) / 300.0;
            let cdf = vectorized!(s => normal_cdf(f32x16::splat(s, z as f32))[0]);
            assert!((f64::from(cdf) - 0.5 * libm::erfc(-z / 2f64.sqrt())).abs() < 2e-6, "cdf {z}");
        }
    }
}
