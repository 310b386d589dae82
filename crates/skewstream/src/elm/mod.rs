//! Extreme learning machines: a fixed random hidden layer, and output weights solved by least squares.

mod esos;
mod network;
mod single;

use crate::params;
use crate::spec::Entry;

/// Standard scores are held within this, so that an outlier cannot saturate the units.
const INPUT_LIMIT: f64 = 5.0;

params! {
    pub struct NetworkParams {
        /// Logistic units in the hidden layer.
        hidden: usize = "100", 1..=2000;
        /// Penalty on the squared output weights.
        ridge: f64 = "0.01", 1e-9..=1e9;
        /// Rows that a network learns between two solutions.
        chunk: usize = "100", 1..=100_000;
    }
}

pub(crate) fn entries() -> Vec<Entry> {
    single::entries().into_iter().chain([esos::entry()]).collect()
}
