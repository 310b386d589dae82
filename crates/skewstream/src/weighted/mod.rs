//! Ensembles that weigh, add and drop experts by their recent predictions.

mod awe;
mod ddcw;
mod dwm;

use crate::data::{Features, NO_CLASS, Scores};
use crate::math::vector::vectorized;
use crate::spec::Entry;
use crate::{Member, Result};

pub(crate) fn entries() -> [Entry; 3] {
    [ddcw::entry(), dwm::entry(), awe::entry()]
}

/// Gives each row's predicted class the expert's whole weight for that class.
#[inline]
fn add_hard_votes(decisions: &[u32], weight: impl Fn(usize) -> f64, total: &mut Scores) {
    let classes = decisions.iter().map(|class| class.wrapping_add(1)).max().unwrap_or(0);
    if classes > 4 {
        let votes = decisions.iter().enumerate().filter(|(_, class)| **class != NO_CLASS);
        return votes.for_each(|(row, &class)| total.add(row, class as usize, weight(class as usize)));
    }
    // For a few classes, a pass over the rows for each is quicker, since it runs on vectors.
    vectorized!(_ => for class in 0..classes {
        let weight = weight(class as usize);
        for (sum, &decision) in total.class_mut(class as usize).iter_mut().zip(decisions) {
            *sum += if decision == class { weight } else { 0.0 };
        }
    });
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
