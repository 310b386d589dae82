//! Ensembles that weigh, add and drop experts by their recent predictions.

mod awe;
mod ddcw;
mod dwm;

use crate::data::{Features, NO_CLASS, Scores};
use crate::spec::Entry;
use crate::{Member, Result};

pub(crate) fn entries() -> [Entry; 3] {
    [ddcw::entry(), dwm::entry(), awe::entry()]
}

/// Gives each row's predicted class the expert's whole weight for that class.
#[inline]
fn add_hard_votes(decisions: &[u32], weight: impl Fn(usize) -> f64, total: &mut Scores) {
    for (row, &class) in decisions.iter().enumerate().filter(|(_, class)| **class != NO_CLASS) {
        total.add(row, class as usize, weight(class as usize));
    }
}

/// Resets `total` to the normalised hard votes of experts, each given with its weight for a class.
fn hard_vote<'a, W: Fn(usize) -> f64>(
    experts: impl IntoIterator<Item = (&'a Member, W)>,
    rows: Features<'_>,
    total: &mut Scores,
) -> Result<()> {
    total.reset(rows.len(), 0);
    let (mut scores, mut decisions) = Default::default();
    for (expert, weight) in experts {
        expert.predict(rows, &mut scores)?;
        scores.decide(&mut decisions);
        add_hard_votes(&decisions, weight, total);
    }
    total.normalize();
    Ok(())
}
