//! Naive Bayes, alone and as the statistics of a tree's leaves.

mod categories;
mod gaussians;
mod naive_bayes;
mod observer;

pub(crate) use gaussians::Gaussian;
pub(crate) use naive_bayes::entry;
pub(crate) use observer::{Observer, Verdict};

/// The log-likelihood of a value that a class has never had a chance to show. It rules the class out.
const VETO: f64 = -1e6;
