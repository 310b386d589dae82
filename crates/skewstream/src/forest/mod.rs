//! Forests whose trees are replaced when their error rises.

mod random_forest;
mod record;
mod rose;
mod watched_tree;

use crate::spec::Entry;

pub(crate) fn entries() -> Vec<Entry> {
    random_forest::entries().into_iter().chain([rose::entry()]).collect()
}
