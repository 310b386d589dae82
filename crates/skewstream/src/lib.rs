//! Classifying data streams that drift and whose important class is rare.
//!
//! A [`Model`] is built from a [spec](spec) and takes [rows](data) a block at a time. [`evaluate`] runs models over
//! a stream and scores them. This crate touches no files; `skewstream-io` reads and writes those.
//!
//! ```
//! use skewstream::Model;
//! use skewstream::data::{Block, Scores, Width};
//!
//! let mut rows = Block::new(Width { numeric: 1, nominal: 0 });
//! for step in 0..1000 {
//!     let class = u32::from(step % 10 == 9);
//!     rows.push(class, 1.0).numeric[0] = f64::from(class * 50 + step % 7);
//! }
//! let (mut model, mut scores) = (Model::new(&"oob(size=5)".parse()?, 1)?, Scores::default());
//! model.test_then_train(rows.rows(), &mut scores)?;
//! assert_eq!([scores.decision(998), scores.decision(999)], [0, 1]);
//! # Ok::<(), skewstream::Error>(())
//! ```

mod auto;
mod bagging;
mod baselines;
mod bayes;
mod builtin;
pub mod cost;
pub mod data;
pub mod drift;
mod elm;
mod ensemble;
mod error;
pub mod evaluate;
mod forest;
pub mod generate;
mod learner;
pub mod limits;
mod linear;
pub mod math;
pub mod metrics;
mod model;
mod neighbours;
pub mod profile;
mod smote;
pub mod spec;
pub mod tree;
mod weighted;

pub use baselines::BASELINES;
pub use error::{Error, Result};
pub use learner::{Description, Learner, Member};
pub use model::Model;

/// Rises whenever the same specs, seed and rows would give another result. Stored runs are reused only under their own.
pub const REVISION: u32 = 1;
