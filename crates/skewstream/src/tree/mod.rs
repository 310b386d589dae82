//! Hoeffding trees, plain and adaptive. Every forest is built on these.

mod adapt;
mod criterion;
mod hoeffding;
mod leaf;
mod memory;
mod nodes;
mod split;
mod view;

pub(crate) use hoeffding::{Subspace, SubspaceSize, Tree};
pub use nodes::Test;
pub use view::{Branch, TreeView};

use crate::spec::{Entry, choice};
use crate::{Learner, params};

choice! {
    pub enum LeafPrediction {
        Majority = "majority",
        NaiveBayes = "naive_bayes",
        Adaptive = "adaptive",
    }
}

params! {
    pub struct TreeParams {
        /// Weight that a leaf learns between two tries to split.
        grace_period: usize = "200", 1..=1e9;
        /// Allowed chance of splitting on a feature that is not the best.
        confidence: f64 = "1e-7", 1e-300..=1;
        /// Hoeffding bound below which a tie between features is broken.
        tie_threshold: f64 = "0.05", 0..=1;
        /// How splits are scored. Hellinger distance ignores the class shares.
        criterion: criterion::Criterion = "info_gain";
        /// How a leaf answers; adaptive uses whichever of the other two has been right more often there.
        leaf: LeafPrediction = "adaptive";
        /// Whether nominal features split only into one category against the rest.
        binary_splits: bool = "false";
        /// Memory limit in MiB. Past it, the least promising leaves stop gathering statistics.
        max_memory: f64 = "32", 0.01..=1e6;
    }
}

pub(crate) fn entries() -> [Entry; 2] {
    [
        Entry::new(
            "hoeffding_tree",
            "A decision tree that splits a leaf once the Hoeffding bound shows which feature is best (Domingos and \
             Hulten 2000). It grows by MOA's rules: a leaf inherits its branch's class weights, and they count \
             towards the bound. A row that lacks a tested feature stops at that split, is predicted from the class \
             weights there and is not learned.",
            |params, seed| Ok(Box::new(Tree::new(params, Subspace::All, seed)) as Box<dyn Learner>),
        ),
        Entry::new(
            "hat",
            "The Hoeffding adaptive tree, which regrows a branch whose error rises (Bifet and Gavaldà 2009). An ADWIN \
             watches every split. As in MOA, each alarm starts a fresh alternate leaf, which takes over when it is \
             significantly better or as soon as it splits, and leaves weigh each row by max(1, Poisson(1)).",
            |params, seed| Ok(Box::new(Tree::adaptive(params, seed)) as Box<dyn Learner>),
        ),
    ]
}
