//! Rows in memory: row after row, each padded to whole vectors.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Kind, Schema};
use crate::Result;
use crate::math::vector::{LANES, Lanes, flat, flat_mut};

/// The label of a row that has none, and the prediction of a learner that has none.
pub const NO_CLASS: u32 = u32::MAX;

/// How many features of each kind a row has. It may grow along a stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Width {
    /// Numeric features.
    pub numeric: usize,
    /// Nominal features.
    pub nominal: usize,
}

impl Width {
    /// All features.
    pub fn total(self) -> usize {
        self.numeric + self.nominal
    }

    /// The width that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { numeric: self.numeric.max(other.numeric), nominal: self.nominal.max(other.nominal) }
    }

    /// Rows in a block that stays within a CPU's second-level cache.
    pub fn block_rows(self) -> usize {
        ((512 << 10) / (self.stride() * size_of::<Lanes>())).clamp(64, 4096)
    }

    /// Where a row keeps the `index`-th feature of a kind.
    #[inline(always)]
    pub fn slot(self, kind: Kind, index: usize) -> usize {
        match kind {
            Kind::Numeric => index,
            Kind::Nominal => self.numeric_vectors() * LANES + index,
        }
    }

    #[inline(always)]
    pub(crate) fn numeric_vectors(self) -> usize {
        self.numeric.div_ceil(LANES)
    }

    #[inline(always)]
    pub(crate) fn nominal_vectors(self) -> usize {
        self.nominal.div_ceil(LANES)
    }

    /// Vectors from one row to the next.
    #[inline(always)]
    pub(crate) fn stride(self) -> usize {
        (self.numeric_vectors() + self.nominal_vectors()).max(1)
    }
}

/// The features of one row. A missing value is NaN; a category is its code.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(crate) numeric_lanes: &'a [Lanes],
    pub(crate) nominal_lanes: &'a [Lanes],
    width: Width,
    names: Option<&'a Arc<Schema>>,
}

impl<'a> Row<'a> {
    #[inline(always)]
    fn new(lanes: &'a [Lanes], width: Width, names: Option<&'a Arc<Schema>>) -> Self {
        let (numeric_lanes, rest) = lanes.split_at(width.numeric_vectors());
        Self { numeric_lanes, nominal_lanes: &rest[..width.nominal_vectors()], width, names }
    }

    /// How many features there are.
    #[inline(always)]
    pub fn width(self) -> Width {
        self.width
    }

    /// The numeric features.
    #[inline(always)]
    pub fn numeric(self) -> &'a [f64] {
        &flat(self.numeric_lanes)[..self.width.numeric]
    }

    /// The codes of the nominal features.
    #[inline(always)]
    pub fn nominal(self) -> &'a [f64] {
        &flat(self.nominal_lanes)[..self.width.nominal]
    }

    /// Whether every feature is missing.
    pub fn is_blank(self) -> bool {
        self.numeric().iter().chain(self.nominal()).all(|value| value.is_nan())
    }

    /// The `index`-th feature of a kind; missing if the row has fewer.
    #[inline(always)]
    pub fn get(self, kind: Kind, index: usize) -> f64 {
        let lanes = if kind == Kind::Numeric { self.numeric_lanes } else { self.nominal_lanes };
        flat(lanes).get(index).copied().unwrap_or(f64::NAN)
    }

    /// A feature of a stream of the given width, numbered with the numeric ones first.
    #[inline(always)]
    pub(crate) fn by_number(self, feature: usize, width: Width) -> f64 {
        match feature.checked_sub(width.numeric) {
            None => self.get(Kind::Numeric, feature),
            Some(nominal) => self.get(Kind::Nominal, nominal),
        }
    }
}

/// A row being written. Every value starts out missing.
pub struct RowMut<'a> {
    /// The numeric features.
    pub numeric: &'a mut [f64],
    /// The codes of the nominal features.
    pub nominal: &'a mut [f64],
}

impl<'a> RowMut<'a> {
    #[inline(always)]
    pub(crate) fn new(lanes: &'a mut [Lanes], width: Width) -> Self {
        let (numeric, nominal) = flat_mut(lanes).split_at_mut(width.numeric_vectors() * LANES);
        Self { numeric: &mut numeric[..width.numeric], nominal: &mut nominal[..width.nominal] }
    }

    /// Sets the `index`-th feature of a kind.
    #[inline(always)]
    pub fn set(&mut self, kind: Kind, index: usize, value: f64) {
        match kind {
            Kind::Numeric => self.numeric[index] = value,
            Kind::Nominal => self.nominal[index] = value,
        }
    }

    /// Copies a row that is no wider.
    pub fn copy_from(&mut self, row: Row<'_>) {
        self.numeric[..row.width.numeric].copy_from_slice(row.numeric());
        self.nominal[..row.width.nominal].copy_from_slice(row.nominal());
    }
}

/// Consecutive rows without their labels: all that a prediction may see.
#[derive(Clone, Copy)]
pub struct Features<'a> {
    pub(crate) lanes: &'a [Lanes],
    width: Width,
    len: usize,
    names: Option<&'a Arc<Schema>>,
}

impl<'a> Features<'a> {
    /// The number of rows.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// How many features each row has.
    #[inline(always)]
    pub fn width(self) -> Width {
        self.width
    }

    /// The names of the features, categories and classes. They are attached only for learners that are foreign.
    pub fn names(self) -> Option<&'a Arc<Schema>> {
        self.names
    }

    /// One row.
    #[inline(always)]
    pub fn row(self, index: usize) -> Row<'a> {
        Row::new(&self.lanes[index * self.width.stride()..], self.width, self.names)
    }

    /// Every row in turn.
    pub fn iter(self) -> impl Iterator<Item = Row<'a>> + Clone {
        (0..self.len).map(move |index| self.row(index))
    }

    /// Some of the rows.
    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        let stride = self.width.stride();
        Self { lanes: &self.lanes[range.start * stride..range.end * stride], len: range.len(), ..self }
    }
}

/// Consecutive rows with their labels and weights.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// The features.
    pub features: Features<'a>,
    /// Each row's class, numbered by first appearance, or [`NO_CLASS`].
    pub labels: &'a [u32],
    /// Each row's weight; 0 where it has no label.
    pub weights: &'a [f64],
}

impl<'a> Rows<'a> {
    /// The number of rows.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.features.len
    }

    /// Whether there are no rows.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Some of the rows.
    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        Self {
            features: self.features.slice(range.clone()),
            labels: &self.labels[range.clone()],
            weights: &self.weights[range],
        }
    }

    /// The same rows with names attached.
    pub fn with_names(self, names: Option<&'a Arc<Schema>>) -> Self {
        Self { features: Features { names, ..self.features }, ..self }
    }

    /// The same rows with other weights.
    pub fn with_weights(self, weights: &'a [f64]) -> Self {
        Self { weights, ..self }
    }

    /// Each row with its class and weight.
    pub fn iter(self) -> impl Iterator<Item = (Row<'a>, u32, f64)> + Clone {
        let (width, lanes) = (self.features.width, self.features.lanes.chunks_exact(self.features.width.stride()));
        lanes
            .map(move |lanes| Row::new(lanes, width, self.features.names))
            .zip(self.labels)
            .zip(self.weights)
            .map(|((row, &label), &weight)| (row, label, weight))
    }

    /// One more than the highest class among the rows.
    #[inline(always)]
    pub fn classes(self) -> usize {
        self.labels.iter().map(|label| label.wrapping_add(1)).max().unwrap_or(0) as usize
    }
}

/// Rows that own their memory.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Block {
    width: Width,
    lanes: Vec<Lanes>,
    labels: Vec<u32>,
    weights: Vec<f64>,
    #[serde(skip)]
    names: Option<Arc<Schema>>,
}

impl Block {
    /// An empty block for rows of the given width.
    pub fn new(width: Width) -> Self {
        Self { width, ..Self::default() }
    }

    /// Empties the block, keeping its memory, for rows of the given width.
    pub fn reset(&mut self, width: Width) {
        self.width = width;
        self.truncate(0);
    }

    /// Keeps the first `len` rows.
    pub fn truncate(&mut self, len: usize) {
        self.lanes.truncate(len * self.width.stride());
        self.labels.truncate(len);
        self.weights.truncate(len);
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The memory that the rows take.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.lanes[..]) + size_of_val(&self.labels[..]) + size_of_val(&self.weights[..])
    }

    /// Adds `count` rows with no values and no label.
    #[inline]
    pub fn add_rows(&mut self, count: usize) {
        let len = self.len() + count;
        self.lanes.resize(len * self.width.stride(), Lanes::MISSING);
        self.labels.resize(len, NO_CLASS);
        self.weights.resize(len, 0.0);
    }

    /// A row to write to.
    #[inline(always)]
    pub fn row_mut(&mut self, index: usize) -> RowMut<'_> {
        RowMut::new(&mut self.lanes[index * self.width.stride()..], self.width)
    }

    /// All the values of a row, to be addressed by [`Width::slot`].
    #[inline(always)]
    pub fn slots(&self, index: usize) -> &[f64] {
        let stride = self.width.stride();
        flat(&self.lanes[index * stride..][..stride])
    }

    /// As [`Self::slots`], to write to.
    #[inline(always)]
    pub fn slots_mut(&mut self, index: usize) -> &mut [f64] {
        let stride = self.width.stride();
        flat_mut(&mut self.lanes[index * stride..][..stride])
    }

    /// Sets a row's label and weight.
    #[inline(always)]
    pub fn set_label(&mut self, index: usize, label: u32, weight: f64) {
        self.labels[index] = label;
        self.weights[index] = if label == NO_CLASS { 0.0 } else { weight };
    }

    /// Adds a row and returns it for its values to be written.
    #[inline]
    pub fn push(&mut self, label: u32, weight: f64) -> RowMut<'_> {
        let index = self.len();
        self.add_rows(1);
        self.set_label(index, label, weight);
        self.row_mut(index)
    }

    /// Adds a copy of a row, widening the block if it has more features.
    pub fn push_row(&mut self, row: Row<'_>, label: u32, weight: f64) {
        self.widen(row.width);
        self.inherit_names(row.names);
        self.push(label, weight).copy_from(row);
    }

    /// Adds copies of rows, widening the block if they have more features.
    pub fn extend(&mut self, rows: Rows<'_>) {
        self.inherit_names(rows.features.names);
        if rows.features.width == self.width {
            if self.is_empty() {
                self.lanes.reserve_exact(rows.features.lanes.len());
            }
            self.lanes.extend_from_slice(rows.features.lanes);
            self.labels.extend_from_slice(rows.labels);
            self.weights.extend_from_slice(rows.weights);
        } else {
            rows.iter().for_each(|(row, label, weight)| self.push_row(row, label, weight));
        }
    }

    /// Attaches names to the rows, which copies of them keep.
    pub fn attach_names(&mut self, schema: &Schema) {
        if self.names.as_ref().is_none_or(|names| names.size() != schema.size()) {
            self.names = Some(Arc::new(schema.clone()));
        }
    }

    #[inline]
    fn inherit_names(&mut self, names: Option<&Arc<Schema>>) {
        if names.is_some() {
            self.names = names.cloned();
        }
    }

    /// Makes room for more features, which are missing in the rows already there.
    pub fn widen(&mut self, width: Width) {
        let width = width.union(self.width);
        if width != self.width {
            let narrow = std::mem::replace(self, Self::new(width));
            self.extend(narrow.rows());
        }
    }

    /// The rows, to read.
    #[inline]
    pub fn rows(&self) -> Rows<'_> {
        let features = Features { lanes: &self.lanes, width: self.width, len: self.len(), names: self.names.as_ref() };
        Rows { features, labels: &self.labels, weights: &self.weights }
    }

    /// Holds `len` rows of any content, all of which the caller will write.
    pub(crate) fn reuse(&mut self, width: Width, len: usize) {
        if width != self.width {
            self.reset(width);
        }
        self.truncate(len);
        self.add_rows(len - self.len());
    }

    /// Has `write` fill in each row and return its class. All get the weight 1.
    #[inline(always)]
    pub(crate) fn write_rows(&mut self, mut write: impl FnMut(usize, RowMut<'_>) -> Result<u32>) -> Result<()> {
        self.weights.fill(1.0);
        let width = self.width;
        for (index, (lanes, label)) in self.lanes.chunks_exact_mut(width.stride()).zip(&mut self.labels).enumerate() {
            *label = write(index, RowMut::new(lanes, width))?;
        }
        Ok(())
    }

    /// One vector of nominal features of each row, to write to.
    #[inline(always)]
    pub(crate) fn nominal_vector_mut(&mut self, vector: usize) -> impl Iterator<Item = &mut Lanes> {
        let place = self.width.numeric_vectors() + vector;
        self.lanes.chunks_exact_mut(self.width.stride()).map(move |lanes| &mut lanes[place])
    }

    pub(crate) fn labels_mut(&mut self) -> &mut [u32] {
        &mut self.labels
    }

    /// Removes the first `count` rows.
    pub(crate) fn drop_front(&mut self, count: usize) {
        self.lanes.drain(..count * self.width.stride());
        self.labels.drain(..count);
        self.weights.drain(..count);
    }
}
