//! What is in a stream: its columns, its class shares over time, and how hard its classes are to tell apart.

use serde::Serialize;

use crate::data::{Kind, NO_CLASS, Rows, Width};
use crate::math::entry;
use crate::neighbours::{Search, Window};

/// The stream is kept as between this many and twice as many equal periods.
const PERIODS: usize = 32;
/// A row's neighbours are sought within its stretch of this many rows, since rows far apart may be of other concepts.
const STRETCH: usize = 10_000;
/// Rows of each class examined per stretch; fewer for the largest class, which is seldom the one of interest.
const EXAMINED: usize = 250;
const EXAMINED_OF_LARGEST: usize = 25;
/// After each this many stretches examined, twice as many are skipped between two.
const STRETCHES_PER_PACE: u64 = 24;
const NEIGHBOURS: usize = 5;

/// The kinds of row, by how many of five neighbours share its class: 4 or 5, 2 or 3, 1, and none.
pub const ROW_TYPES: [&str; 4] = ["safe", "borderline", "rare", "outlier"];

/// One feature's values.
#[derive(Clone, Debug, Serialize)]
pub struct ColumnProfile {
    /// Rows with a value.
    pub present: u64,
    /// The smallest value.
    pub min: f64,
    /// The largest value.
    pub max: f64,
    /// The sum of the values.
    pub sum: f64,
}

impl Default for ColumnProfile {
    fn default() -> Self {
        Self { present: 0, min: f64::INFINITY, max: f64::NEG_INFINITY, sum: 0.0 }
    }
}

/// A labelled row whose neighbours were examined.
struct Examined {
    position: u64,
    class: u32,
    row_type: usize,
    stands_for: f64,
}

/// Gathers a stream's profile in one pass.
#[derive(Default)]
pub struct Profile {
    /// Rows seen.
    pub rows: u64,
    /// Rows of each class.
    pub class_rows: Vec<u64>,
    /// Rows of each class in each period of [`Self::period_rows`] rows.
    pub periods: Vec<Vec<u64>>,
    doublings: u32,
    columns: [Vec<ColumnProfile>; 2],
    previous: Option<u32>,
    repeats: u64,
    stretch: Window,
    positions: Vec<u64>,
    stretches_examined: u64,
    skip_until: u64,
    examined: Vec<Examined>,
}

impl Profile {
    /// Takes the next rows.
    pub fn add(&mut self, rows: Rows<'_>) {
        let Width { numeric, nominal } = rows.features.width();
        self.columns
            .iter_mut()
            .zip([numeric, nominal])
            .for_each(|(columns, len)| columns.resize(len, ColumnProfile::default()));
        for (row, label, _) in rows.iter() {
            for (columns, values) in self.columns.iter_mut().zip([row.numeric(), row.nominal()]) {
                for (column, &value) in columns.iter_mut().zip(values).filter(|(_, value)| !value.is_nan()) {
                    *column = ColumnProfile {
                        present: column.present + 1,
                        min: column.min.min(value),
                        max: column.max.max(value),
                        sum: column.sum + value,
                    };
                }
            }
            if label != NO_CLASS {
                self.count(label);
                if self.rows >= self.skip_until {
                    self.stretch.push(row, label, 1.0);
                    self.positions.push(self.rows);
                }
                if self.stretch.len() == STRETCH {
                    self.examine();
                }
            }
            self.rows += 1;
        }
    }

    fn count(&mut self, label: u32) {
        while self.rows >> self.doublings >= 2 * PERIODS as u64 {
            let join = |pair: &[Vec<u64>]| {
                (0..self.class_rows.len())
                    .map(|class| pair.iter().filter_map(|period| period.get(class)).sum())
                    .collect()
            };
            (self.periods, self.doublings) = (self.periods.chunks(2).map(join).collect(), self.doublings + 1);
        }
        *entry(entry(&mut self.periods, (self.rows >> self.doublings) as usize), label as usize) += 1;
        *entry(&mut self.class_rows, label as usize) += 1;
        self.repeats += u64::from(self.previous.replace(label) == Some(label));
    }

    /// Examines the rows that do not fill a last stretch. Call it at the end of the stream.
    pub fn finish(&mut self) {
        // In a short tail, every rare row would look isolated.
        if self.stretch.len() > NEIGHBOURS && (self.examined.is_empty() || self.stretch.len() >= STRETCH / 4) {
            self.examine();
        }
    }

    fn examine(&mut self) {
        let (stretch, positions) = (std::mem::take(&mut self.stretch), std::mem::take(&mut self.positions));
        let pace = 1 << (self.stretches_examined / STRETCHES_PER_PACE);
        (self.stretches_examined, self.skip_until) =
            (self.stretches_examined + 1, self.rows + (pace - 1) * STRETCH as u64);
        let (mut members, mut search) = (Vec::<Vec<usize>>::new(), Search::default());
        stretch.tags.iter().enumerate().for_each(|(row, (class, _))| entry(&mut members, *class as usize).push(row));
        let (all, classes): (u64, usize) = (self.class_rows.iter().sum(), members.len());
        for (class, rows) in (0..).zip(&members) {
            let wanted = if self.class_rows[class as usize] * 3 > all * 2 {
                EXAMINED_OF_LARGEST
            } else {
                (EXAMINED * 4 / classes.max(4)).max(1)
            };
            let count = rows.len().min(wanted);
            for row in (0..count).map(|rank| rows[rank * rows.len() / count]) {
                let neighbours = search.near_member(&stretch, row, NEIGHBOURS, 1000);
                let alike = neighbours.iter().filter(|(_, other)| stretch.tags[*other].0 == class).count();
                // Ties can bring more than five neighbours.
                let row_type = [3, 2, 1, 1, 0, 0][(2 * NEIGHBOURS * alike / neighbours.len().max(1)).div_ceil(2)];
                let stands_for = pace as f64 * rows.len() as f64 / count as f64;
                self.examined.push(Examined { position: positions[row], class, row_type, stands_for });
            }
        }
    }

    /// The rows in each of [`Self::periods`].
    pub fn period_rows(&self) -> u64 {
        1 << self.doublings
    }

    /// The `index`-th feature of a kind.
    pub fn column(&self, kind: Kind, index: usize) -> ColumnProfile {
        self.columns[usize::from(kind == Kind::Nominal)].get(index).cloned().unwrap_or_default()
    }

    /// The accuracy of repeating the last label.
    pub fn no_change_accuracy(&self) -> Option<f64> {
        self.previous.map(|_| self.repeats as f64 / self.class_rows.iter().sum::<u64>() as f64)
    }

    /// The shares of the [`ROW_TYPES`] among a class's rows within a range of the stream.
    pub fn row_types(&self, class: u32, rows: std::ops::Range<u64>) -> Option<[f64; 4]> {
        let mut weights = [0.0; 4];
        for examined in
            self.examined.iter().filter(|examined| examined.class == class && rows.contains(&examined.position))
        {
            weights[examined.row_type] += examined.stands_for;
        }
        let total: f64 = weights.iter().sum();
        (total > 0.0).then(|| weights.map(|weight| weight / total))
    }
}
