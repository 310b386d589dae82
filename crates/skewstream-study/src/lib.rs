//! Comparing learners: on one stream, or in a study of many streams and seeds.
//!
//! ```
//! use skewstream_study::{Plan, Results, Study};
//!
//! let plan = Plan::parse("learners = ['hat', 'oob']\n[[streams]]\nsource = 'sine1'\nrows = 5000", "plan", "".as_ref())?;
//! let folder = tempfile::tempdir().unwrap();
//! Study::open(&plan, folder.path(), None)?.run(2, 1 << 30, |_| Ok(()))?;
//! let ranking = Results::load(&[folder.path()])?.ranking("window_gmean")?;
//! assert_eq!(ranking.standings[0].learner, "oob");
//! # Ok::<(), skewstream::Error>(())
//! ```

mod comparison;
mod export;
mod loaded;
mod plan;
mod ranking;
mod result;
mod results;
mod runner;
pub mod stats;
mod store;
mod study;
mod tune;

pub use comparison::{Comparison, Contender, LINE_UP, Settings};
pub use export::{Table, export};
pub use plan::{Factors, PRESETS, Plan, PlannedLearner, PlannedStream};
pub use ranking::{Ranking, Standing, Tests};
pub use result::{Point, RunResult, Scores, options_as_keys, score_names};
pub use results::{Entry, Results};
pub use runner::{Task, run_tasks};
pub use study::{Shard, Study};
pub use tune::{Search, Tuned, tune};
