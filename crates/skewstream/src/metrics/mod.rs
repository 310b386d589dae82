//! How good predictions are. Every metric is a fraction, and `None` where it is undefined.

mod averaging;
mod ranking;
mod scorer;
mod summary;
mod tally;

pub use averaging::Averaging;
pub use scorer::{Scorer, Scoring};
pub use summary::{ClassMetrics, METRICS, Metrics, Scorecard};
pub(crate) use tally::Tally;
