//! A first-in, first-out window of rows that stays readable as one slice.

use serde::{Deserialize, Serialize};

use super::{Block, Row, Rows};

/// Rows that leave in the order in which they came.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RowQueue {
    block: Block,
    dropped: usize,
}

impl RowQueue {
    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.block.len() - self.dropped
    }

    /// The rows, oldest first.
    pub fn rows(&self) -> Rows<'_> {
        self.block.rows().slice(self.dropped..self.block.len())
    }

    /// Adds a copy of a row.
    pub fn push(&mut self, row: Row<'_>, label: u32, weight: f64) {
        self.block.push_row(row, label, weight);
    }

    /// Adds copies of rows.
    pub fn extend(&mut self, rows: Rows<'_>) {
        self.block.extend(rows);
    }

    /// Drops the oldest rows until at most `len` remain.
    pub fn keep_last(&mut self, len: usize) {
        self.dropped += self.len().saturating_sub(len);
        // Moving the rest down only now and then keeps the cost per row constant.
        if self.dropped > self.len() / 4 {
            self.block.drop_front(std::mem::take(&mut self.dropped));
        }
    }
}
