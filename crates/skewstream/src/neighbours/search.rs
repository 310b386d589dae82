//! Finding the rows of a window that lie nearest to a query.
//!
//! Distance is Euclidean, as in MOA: numbers are scaled by their range in the window, categories differ by 0 or 1,
//! and a missing value is as far away as it could be.

use super::window::{Column, TILE, TILE_VECTORS, Window};
use crate::data::Row;
use crate::math::vector::*;

/// One feature of the query.
#[derive(Clone, Copy)]
struct Term {
    feature: usize,
    value: f64,
    min: f64,
    scale: f64,
}

/// Working space, kept from one search to the next.
#[derive(Default)]
pub(crate) struct Search {
    complete: Vec<Term>,
    with_gaps: Vec<Term>,
    nominal: Vec<Term>,
    distances: Vec<Column>,
    found: Vec<(f64, usize)>,
}

impl Search {
    /// The `k` nearest rows and all that tie with the last, oldest first, each with its squared distance.
    pub fn near_row(&mut self, window: &Window, row: Row<'_>, k: usize, scaled: bool) -> &[(f64, usize)] {
        self.prepare(window, scaled, |feature| row.by_number(feature, window.width));
        vectorized!(simd => self.run(simd, window, k, None, usize::MAX));
        &self.found
    }

    /// As [`Self::near_row`] for a row of the window, which is not its own neighbour. Once it has about `ties` rows
    /// at the last distance, it may pass over more of them.
    pub fn near_member(&mut self, window: &Window, row: usize, k: usize, ties: usize) -> &[(f64, usize)] {
        self.prepare(window, true, |feature| window.value(row, feature));
        vectorized!(simd => self.run(simd, window, k, Some(row), ties.max(k)));
        &self.found
    }

    fn prepare(&mut self, window: &Window, scaled: bool, query: impl Fn(usize) -> f64) {
        [&mut self.complete, &mut self.with_gaps, &mut self.nominal].into_iter().for_each(Vec::clear);
        for (feature, extent) in window.extents.iter().enumerate() {
            let (value, range) = (query(feature), extent.max - extent.min);
            // A feature that is the same in every row cannot change the order.
            if extent.missing == window.len() || (range == 0.0 && extent.missing == 0) {
                continue;
            }
            let scale = if !scaled { 1.0 } else { Some(1.0 / range).filter(|scale| scale.is_finite()).unwrap_or(0.0) };
            let terms = match feature < window.width.numeric {
                true if extent.missing == 0 && !value.is_nan() => &mut self.complete,
                true => &mut self.with_gaps,
                false => &mut self.nominal,
            };
            terms.push(Term { feature, value, min: extent.min, scale });
        }
    }

    #[inline(always)]
    fn tile_distances<S: Simd>(&self, simd: S, tile: &[Column]) -> [f64x8<S>; TILE_VECTORS] {
        let mut sums = [f64x8::splat(simd, 0.0); TILE_VECTORS];
        for term in &self.complete {
            for (sum, values) in sums.iter_mut().zip(&tile[term.feature]) {
                let gap = (values.load(simd) - term.value) * term.scale;
                *sum += gap * gap;
            }
        }
        for term in &self.with_gaps {
            let own = (term.value - term.min) * term.scale;
            let farthest = f64x8::splat(simd, if own.is_nan() { 1.0 } else { own.max(1.0 - own) });
            for (sum, values) in sums.iter_mut().zip(&tile[term.feature]) {
                let other = (values.load(simd) - term.min) * term.scale;
                let gap = if own.is_nan() { (other - 0.5).abs() + 0.5 } else { other - own };
                let gap = present(other).select(gap, farthest);
                *sum += gap * gap;
            }
        }
        for term in &self.nominal {
            for (sum, codes) in sums.iter_mut().zip(&tile[term.feature]) {
                *sum = codes.load(simd).simd_eq(term.value).select(*sum, *sum + 1.0);
            }
        }
        sums
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, window: &Window, k: usize, excluded: Option<usize>, ties: usize) {
        self.distances.resize(window.tiles.len(), [Lanes::default(); TILE_VECTORS]);
        for (index, tile) in window.tiles.iter().enumerate() {
            let sums = self.tile_distances(simd, tile);
            for (stored, sum) in self.distances[index].iter_mut().zip(sums) {
                stored.store(sum);
            }
        }
        let places = flat_mut(self.distances.as_flattened_mut());
        places[..window.gone].fill(f64::NAN);
        places[window.gone + window.len()..].fill(f64::NAN);
        if let Some(row) = excluded {
            places[window.gone + row] = f64::NAN;
        }
        // The k-th smallest of the minima down each place of a tile is at least the k-th distance, and close to it.
        let mut minima = [f64x8::splat(simd, f64::INFINITY); TILE_VECTORS];
        for tile in &self.distances {
            for (least, distances) in minima.iter_mut().zip(tile) {
                *least = distances.load(simd).simd_lt(*least).select(distances.load(simd), *least);
            }
        }
        let bound = if k <= TILE { kth_smallest(minima, k) } else { f64::INFINITY };
        let (mut wanted, mut tied) = (bound, 0);
        self.found.clear();
        for (index, tile) in self.distances.iter().enumerate() {
            let mut close = 0;
            for (vector, distances) in tile.iter().enumerate() {
                close |= distances.load(simd).simd_le(wanted).to_bitmask() << (vector * LANES);
            }
            while close != 0 {
                let place = close.trailing_zeros() as usize;
                self.found.push((flat(tile)[place], index * TILE + place - window.gone));
                tied += usize::from(flat(tile)[place] == bound);
                close &= close - 1;
            }
            if tied >= ties {
                wanted = bound.next_down();
            }
        }
        let nearer = self.found.iter().filter(|(distance, _)| *distance < bound).count();
        if nearer >= k {
            let last = self.kth_found(simd, k);
            self.found.retain(|(distance, _)| *distance <= last);
        }
    }

    #[inline(always)]
    fn kth_found<S: Simd>(&self, simd: S, k: usize) -> f64 {
        if self.found.len() > TILE {
            let mut distances: Vec<f64> = self.found.iter().map(|(distance, _)| *distance).collect();
            return *distances.select_nth_unstable_by(k - 1, f64::total_cmp).1;
        }
        let mut few = [Lanes::all(f64::INFINITY); TILE_VECTORS];
        flat_mut(&mut few).iter_mut().zip(&self.found).for_each(|(place, (distance, _))| *place = *distance);
        kth_smallest([few[0].load(simd), few[1].load(simd), few[2].load(simd), few[3].load(simd)], k)
    }
}

/// The largest value that has fewer than `k` below it.
#[inline(always)]
fn kth_smallest<S: Simd>(values: [f64x8<S>; TILE_VECTORS], k: usize) -> f64 {
    let zero = f64x8::splat(values[0].simd, 0.0);
    let mut below = [zero; TILE_VECTORS];
    for vector in values {
        for value in vector.to_array() {
            for (count, values) in below.iter_mut().zip(values) {
                *count = values.simd_gt(value).select(*count + 1.0, *count);
            }
        }
    }
    let mut largest = zero;
    for (count, values) in below.into_iter().zip(values) {
        largest = largest.max(only(count.simd_lt(k as f64), values));
    }
    largest.reduce_max()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Block, Width};
    use crate::math::Rng;

    #[test]
    fn finds_what_a_plain_scan_finds() {
        let (mut rng, mut block) = (Rng::new(3), Block::new(Width { numeric: 3, nominal: 1 }));
        for t in 0..600 {
            let row = block.push(0, 1.0);
            row.numeric.copy_from_slice(&[
                rng.unit(),
                1.7e9 + f64::from(t),
                if rng.chance(0.2) { f64::NAN } else { rng.normal() },
            ]);
            row.nominal[0] = rng.below(3) as f64;
        }
        let rows: Vec<Row<'_>> = block.rows().features.iter().collect();
        let (mut window, mut search) = (Window::default(), Search::default());
        for (t, &query) in rows.iter().enumerate() {
            let stored = &rows[t.saturating_sub(150)..t];
            let distance = |other: &Row<'_>| {
                let gap = |feature: usize| {
                    let values = stored.iter().map(|row| row.numeric()[feature]);
                    let (min, max) = (values.clone().fold(f64::NAN, f64::min), values.fold(f64::NAN, f64::max));
                    match [query, *other].map(|row| (row.numeric()[feature] - min) / (max - min)) {
                        [a, b] if a.is_nan() && b.is_nan() => 1.0,
                        [a, b] | [b, a] if a.is_nan() => b.max(1.0 - b),
                        [a, b] => a - b,
                    }
                };
                (0..3).map(|feature| gap(feature).powi(2)).sum::<f64>()
                    + f64::from(u8::from(query.nominal() != other.nominal()))
            };
            for k in [1, 5, 40].into_iter().filter(|_| t > 10) {
                let mut expected: Vec<usize> = (0..stored.len()).collect();
                expected.sort_by_cached_key(|&row| distance(&stored[row]).to_bits());
                expected.truncate(k);
                expected.sort();
                let found: Vec<usize> = search.near_row(&window, query, k, true).iter().map(|(_, row)| *row).collect();
                assert_eq!(found, expected, "row {t}, k {k}");
            }
            window.push(query, 0, 1.0);
            window.keep_last(150);
        }
    }
}
