//! Online bagging and boosting, and the variants that resample by class.

mod bag;
mod boosting;
mod class_labels;
mod leveraging;
mod weob;

use crate::spec::Entry;

pub(crate) fn entries() -> Vec<Entry> {
    bag::entries().into_iter().chain(weob::entries()).chain([leveraging::entry()]).chain(boosting::entries()).collect()
}
