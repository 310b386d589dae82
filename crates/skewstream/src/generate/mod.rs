//! Generated streams. A spec and a seed give the same rows on every platform and at any block size.

mod agrawal;
mod clusters;
mod ddcw_streams;
mod imbalance;
mod moving;
mod random_tree;
mod renumbering;
mod source;
mod switch;
mod thesis_streams;
mod timing;

use serde::{Deserialize, Serialize};
pub use source::{DEFAULT_ROWS, Generated};

use crate::data::{Block, Kind, RowMut, Schema};
use crate::math::vector::vectorized;
use crate::math::{Rng, derive_seed};
use crate::spec::{Component, Entry, Family};
use crate::{Result, params};

/// The rows, counted from 0, over which a concept changes. A sudden drift starts and ends at its first new row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Drift {
    /// Where the change begins.
    pub start: u64,
    /// Where it is complete.
    pub end: u64,
}

/// A source of endless rows.
pub trait Generator: Send {
    /// The features, with every category and class that can occur. Rows use these codes.
    fn schema(&self) -> Schema;

    /// Writes a row as the stream is at `time` and returns its class. Time never runs back, but may stand still.
    fn draw(&mut self, time: u64, row: RowMut<'_>) -> Result<u32>;

    /// Where the concept changes, in order.
    fn drifts(&self) -> Vec<Drift> {
        Vec::new()
    }

    /// The class that is meant to be the rare one, if any is.
    fn minority(&self) -> Option<u32> {
        None
    }

    /// Draws every row of `block`, the first at `time`.
    fn fill(&mut self, time: u64, block: &mut Block) -> Result<()> {
        vectorized!(_ => block.write_rows(#[inline(always)] |index, row| self.draw(time + index as u64, row)))
    }
}

impl Component for dyn Generator {
    const FAMILY: Family = Family::Generator;
}

pub(crate) fn entries() -> Vec<Entry> {
    let mut entries = Vec::from(thesis_streams::entries());
    entries.push(clusters::entry());
    entries.extend(ddcw_streams::entries());
    entries.push(agrawal::entry());
    entries.extend(moving::entries());
    entries.extend([random_tree::entry(), imbalance::entry(), switch::entry()]);
    entries
}

params! {
    pub struct LayoutParams {
        /// Seed of the concept itself, so that it can recur. With none, it follows from the stream's seed.
        layout: Option<u64> = "none", 0..=1e15;
    }
}

impl LayoutParams {
    fn rng(&self, seed: u64) -> Rng {
        Rng::new(derive_seed(self.layout.unwrap_or(seed), 1))
    }
}

/// A schema with numeric features x1, x2, ... and classes 0, 1, ...
fn plain_schema(features: usize, classes: usize) -> Schema {
    let mut schema = Schema::new("class");
    schema.classes = (0..classes).map(|class| class.to_string()).collect();
    (1..=features).for_each(|feature| _ = schema.add(format!("x{feature}"), Kind::Numeric));
    schema
}

/// Adds a nominal feature. Its categories must not look like numbers, or a CSV file of it would read as numeric.
fn add_nominal<T: AsRef<[u8]>>(schema: &mut Schema, name: &str, categories: impl IntoIterator<Item = T>) {
    let position = schema.add(name, Kind::Nominal);
    *schema.categories_mut(position) = categories.into_iter().collect();
}
