//! Learners that rebalance two classes with synthetic rows.

mod c_smote;
mod rebalance_stream;
mod synthesis;

use crate::spec::{Entry, Recipe, choice};
use crate::{Learner, params};

choice! {
    pub enum Monitor {
        Labels = "labels",
        LabelsAndErrors = "labels_and_errors",
    }
}

params! {
    pub struct SmoteParams {
        /// The learner that is trained on the rebalanced rows.
        base: Recipe<dyn Learner> = "hat";
        /// Neighbours from which a synthetic row is made.
        k: usize = "5", 1..=1000;
        /// Most real rows kept.
        window: usize = "10000", 10..=1e6;
        /// What is watched for change. Labels alone cannot show a drift that leaves the class shares as they are.
        monitor: Monitor = "labels";
    }
}

pub(crate) fn entries() -> [Entry; 2] {
    [c_smote::entry(), rebalance_stream::entry()]
}
