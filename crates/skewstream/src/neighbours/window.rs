//! A sliding window of rows, laid out so that a vector holds one feature of several rows.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::data::{Row, RowMut, Width};
use crate::math::vector::*;

pub(super) const TILE_VECTORS: usize = 4;
/// Rows stored together.
pub(super) const TILE: usize = TILE_VECTORS * LANES;
/// One feature of a tile's rows. A place without a row holds NaN.
pub(super) type Column = [Lanes; TILE_VECTORS];

/// A feature's values in the window, in summary.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Extent {
    pub min: f64,
    pub max: f64,
    /// How often the two occur, which tells when they have left.
    copies: [u32; 2],
    pub missing: usize,
}

impl Extent {
    fn empty(missing: usize) -> Self {
        Self { min: f64::INFINITY, max: f64::NEG_INFINITY, copies: [0; 2], missing }
    }

    #[inline(always)]
    fn add(&mut self, value: f64) {
        if value < self.min {
            (self.min, self.copies[0]) = (value, 0);
        }
        if value > self.max {
            (self.max, self.copies[1]) = (value, 0);
        }
        self.copies = [self.copies[0] + u32::from(value == self.min), self.copies[1] + u32::from(value == self.max)];
        self.missing += usize::from(value.is_nan());
    }

    #[inline(always)]
    fn remove(&mut self, value: f64) {
        self.copies = [self.copies[0] - u32::from(value == self.min), self.copies[1] - u32::from(value == self.max)];
        self.missing -= usize::from(value.is_nan());
    }
}

/// Features are numbered with the numeric ones first, and rows from the oldest.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Window {
    pub(super) width: Width,
    /// For each tile, a column per feature.
    pub(super) tiles: VecDeque<Vec<Column>>,
    /// Places in the first tile whose rows have left.
    pub(super) gone: usize,
    pub(super) extents: Vec<Extent>,
    /// Each row's class and weight.
    pub tags: VecDeque<(u32, f64)>,
}

impl Window {
    pub fn len(&self) -> usize {
        self.tags.len()
    }

    pub fn width(&self) -> Width {
        self.width
    }

    #[inline(always)]
    pub fn value(&self, row: usize, feature: usize) -> f64 {
        let place = self.gone + row;
        flat(&self.tiles[place / TILE][feature])[place % TILE]
    }

    /// Writes a stored row to one that is at least as wide.
    pub fn copy_row(&self, row: usize, target: &mut RowMut<'_>) {
        let values = target.numeric[..self.width.numeric].iter_mut().chain(&mut target.nominal[..self.width.nominal]);
        values.enumerate().for_each(|(feature, value)| *value = self.value(row, feature));
    }

    pub fn push(&mut self, row: Row<'_>, label: u32, weight: f64) {
        if row.width().union(self.width) != self.width {
            self.widen(row.width().union(self.width));
        }
        let place = self.gone + self.len();
        if place / TILE == self.tiles.len() {
            self.tiles.push_back(vec![[Lanes::MISSING; TILE_VECTORS]; self.width.total()]);
        }
        let columns = self.tiles[place / TILE].iter_mut().zip(&mut self.extents);
        for (feature, (column, extent)) in columns.enumerate() {
            let value = row.by_number(feature, self.width);
            flat_mut(column)[place % TILE] = value;
            extent.add(value);
        }
        self.tags.push_back((label, weight));
    }

    #[cold]
    fn widen(&mut self, width: Width) {
        fn insert<T: Clone>(items: &mut Vec<T>, old: Width, new: Width, blank: T) {
            items.splice(old.numeric..old.numeric, vec![blank.clone(); new.numeric - old.numeric]);
            items.resize(new.total(), blank);
        }
        self.tiles.iter_mut().for_each(|tile| insert(tile, self.width, width, [Lanes::MISSING; TILE_VECTORS]));
        insert(&mut self.extents, self.width, width, Extent::empty(self.tags.len()));
        self.width = width;
    }

    /// Drops the oldest rows until at most `len` remain.
    pub fn keep_last(&mut self, len: usize) {
        if self.len() <= len {
            return;
        }
        while self.len() > len {
            for (column, extent) in self.tiles[0].iter_mut().zip(&mut self.extents) {
                extent.remove(std::mem::replace(&mut flat_mut(column)[self.gone], f64::NAN));
            }
            self.tags.pop_front();
            self.gone = (self.gone + 1) % TILE;
            if self.gone == 0 {
                self.tiles.pop_front();
            }
        }
        for feature in 0..self.extents.len() {
            let extent = &self.extents[feature];
            if extent.copies.contains(&0) && extent.min <= extent.max {
                vectorized!(simd => self.measure(simd, feature));
            }
        }
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, feature: usize) {
        let (mut low, mut high) = (f64x8::splat(simd, f64::INFINITY), f64x8::splat(simd, f64::NEG_INFINITY));
        for tile in &self.tiles {
            for values in &tile[feature] {
                let values = values.load(simd);
                (low, high) = (values.simd_lt(low).select(values, low), values.simd_gt(high).select(values, high));
            }
        }
        let extent = &mut self.extents[feature];
        (extent.min, extent.max, extent.copies) = (low.reduce_min(), high.reduce_max(), [0; 2]);
        for tile in &self.tiles {
            for values in &tile[feature] {
                extent.copies[0] += values.load(simd).simd_eq(extent.min).to_bitmask().count_ones();
                extent.copies[1] += values.load(simd).simd_eq(extent.max).to_bitmask().count_ones();
            }
        }
    }
}
