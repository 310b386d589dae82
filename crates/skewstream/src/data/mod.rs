//! Rows, their schema and the scores that learners give them.

mod block;
mod queue;
mod schema;
mod scores;

pub use block::{Block, Features, NO_CLASS, Row, RowMut, Rows, Width};
pub use queue::RowQueue;
pub use schema::{Dictionary, Feature, Kind, Schema};
pub use scores::Scores;

use crate::Result;

/// A stream of rows, read a block at a time.
pub trait Source: Send {
    /// The features, and the categories and classes met so far.
    fn schema(&self) -> &Schema;

    /// Replaces the rows of `block` with the next ones, at most `limit`. An empty block means the end.
    fn read(&mut self, block: &mut Block, limit: usize) -> Result<()>;

    /// The share of the stream read so far, where its length is known.
    fn progress(&self) -> Option<f64> {
        None
    }
}
