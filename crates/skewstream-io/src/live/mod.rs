//! Running one model on rows as they come, with labels that may come later.

mod answers;
mod bookmark;
mod monitor;
mod session;
mod waiting;

pub use answers::Answers;
pub use bookmark::Bookmark;
pub use monitor::Monitor;
use serde::{Deserialize, Serialize};
pub use session::Session;
pub use waiting::Waiting;

/// What a model has been given, over all its runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    /// Rows predicted.
    pub rows: u64,
    /// Labels that came after their rows.
    pub late_labels: u64,
    /// Rows that waited for a label in vain.
    pub expired: u64,
    /// Labels for which no row was waiting.
    pub unmatched_labels: u64,
    /// Rows that took the place of a waiting one with the same id.
    pub repeated: u64,
    /// Rows on a pipe that could not be read, and lines with a waiting id but neither its features nor a label.
    pub bad_rows: u64,
}
