//! Everything that the registry starts with, in the order in which it is listed.

use crate::spec::Entry;
use crate::*;

pub(crate) fn entries() -> Vec<Entry> {
    let mut entries = vec![auto::entry()];
    entries.extend(baselines::entries());
    entries.extend([bayes::entry(), neighbours::entry(), linear::entry()]);
    entries.extend(tree::entries());
    entries.extend(bagging::entries());
    entries.extend(smote::entries());
    entries.extend(elm::entries());
    entries.extend(weighted::entries());
    entries.extend(forest::entries());
    entries.extend(drift::entries());
    entries.extend(generate::entries());
    entries.extend(evaluate::entries());
    entries
}
