//! The evaluation loop: rows go to learners, and their predictions to metrics.

mod compare;
mod evaluator;
mod run;

pub use compare::{Step, compare, feed_all, with_threads};
pub use evaluator::Evaluator;
pub(crate) use evaluator::entries;
pub use run::{Checkpoint, Outcome, Protocol, Run};
