//! Numeric building blocks. All give the same bits on every CPU.

pub(crate) mod poisson;
mod rng;
pub(crate) mod vector;

pub(crate) use rng::unit;
pub use rng::{Rng, derive_seed};

/// The index of the largest value, the lowest on ties; 0 if there are none.
pub(crate) fn argmax(values: impl IntoIterator<Item = f64>) -> usize {
    let (mut best, mut top) = (0, f64::NEG_INFINITY);
    for (index, value) in values.into_iter().enumerate() {
        if value > top {
            (best, top) = (index, value);
        }
    }
    best
}

/// The index of the smallest value, the lowest on ties; 0 if there are none.
pub(crate) fn argmin(values: impl IntoIterator<Item = f64>) -> usize {
    argmax(values.into_iter().map(|value| -value))
}

/// The entry at `index`, after growing `values` with defaults to hold it.
#[inline(always)]
pub(crate) fn entry<T: Default>(values: &mut Vec<T>, index: usize) -> &mut T {
    if index >= values.len() {
        grow(values, index + 1);
    }
    &mut values[index]
}

#[cold]
fn grow<T: Default>(values: &mut Vec<T>, len: usize) {
    values.reserve_exact(len - values.len());
    values.resize_with(len, T::default);
}

/// The mean of the values, undefined if there are none.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0u32), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// The geometric mean of the values, undefined if there are none.
pub(crate) fn geometric_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (mut product, mut logs, mut count) = (1.0, 0.0, 0);
    for value in values {
        product *= value;
        count += 1;
        if product < 1e-200 && product > 0.0 {
            logs += libm::log(product);
            product = 1.0;
        }
    }
    match count {
        0 => None,
        2 if logs == 0.0 => Some(product.sqrt()),
        _ if product == 0.0 => Some(0.0),
        _ => Some(libm::exp((logs + libm::log(product)) / f64::from(count))),
    }
}
