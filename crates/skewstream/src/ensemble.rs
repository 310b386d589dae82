//! What ensembles share: taking a block through one member at a time, and adding up the votes.

use serde::{Deserialize, Serialize};

use crate::cost::{spread, threads};
use crate::data::{Features, Rows, Scores};
use crate::math::Rng;
use crate::math::poisson::Poisson;
use crate::spec::Recipe;
use crate::{Learner, Member, Result, params};

params! {
    pub struct EnsembleParams {
        /// Number of members.
        size: usize = "10", 1..=10_000;
        /// The learner that each member is.
        base: Recipe<dyn Learner> = "hat";
    }
}

/// A member's working space for one block.
#[derive(Default)]
pub(crate) struct Ballot {
    pub scores: Scores,
    pub weights: Vec<f64>,
    pub before: Vec<u32>,
    pub after: Vec<u32>,
}

/// Below this many rows times members, handing work to other threads costs more than it saves.
const WORTH_SPREADING: usize = 2048;

/// Resets `total` to the normalised sum of the scores that `vote` leaves in each member's ballot.
///
/// Votes are added in member order, so the number of threads does not change a bit.
pub(crate) fn poll<T: Send>(
    members: &mut [T],
    rows: usize,
    total: &mut Scores,
    vote: impl Fn(&mut T, &mut Ballot) -> Result<()> + Sync,
) -> Result<()> {
    total.reset(rows, 0);
    if rows * members.len() >= WORTH_SPREADING && threads() > 1 {
        let cast = |member: &mut T| {
            let mut ballot = Ballot::default();
            vote(member, &mut ballot).map(|()| ballot.scores)
        };
        for group in members.chunks_mut(16 * threads()) {
            for scores in spread(group, cast) {
                total.accumulate(0, &scores?, 1.0);
            }
        }
    } else {
        let mut ballot = Ballot::default();
        for member in members {
            vote(member, &mut ballot)?;
            total.accumulate(0, &ballot.scores, 1.0);
        }
    }
    total.normalize();
    Ok(())
}

/// Resets `total` to the normalised sum of the members' predictions, each times its weight.
pub(crate) fn weighted_vote<'a>(
    members: impl IntoIterator<Item = (&'a Member, f64)>,
    rows: Features<'_>,
    total: &mut Scores,
) -> Result<()> {
    total.reset(rows.len(), 0);
    let mut scores = Scores::default();
    for (member, weight) in members {
        member.predict(rows, &mut scores)?;
        total.accumulate(0, &scores, weight);
    }
    total.normalize();
    Ok(())
}

/// Makes untrained members, each with a seed of its own.
#[derive(Serialize, Deserialize)]
pub(crate) struct Nursery {
    base: Recipe<dyn Learner>,
    pub rng: Rng,
}

impl Nursery {
    pub fn new(base: Recipe<dyn Learner>, seed: u64) -> Self {
        Self { base, rng: Rng::new(seed) }
    }

    pub fn member(&mut self) -> Result<Member> {
        Member::new(&self.base, self.rng.bits())
    }

    pub fn resampler(&mut self) -> Result<Resampler> {
        Ok(Resampler { member: self.member()?, poisson: Poisson::new(self.rng.bits()) })
    }
}

/// A member that learns each row with a Poisson weight.
#[derive(Serialize, Deserialize)]
pub(crate) struct Resampler {
    pub member: Member,
    poisson: Poisson,
}

impl Resampler {
    /// The rows with their weights multiplied by a draw at each one's rate.
    pub fn resample<'a>(&mut self, rows: Rows<'a>, rates: &[f64], weights: &'a mut Vec<f64>) -> Rows<'a> {
        self.poisson.draw(rates, weights);
        weights.iter_mut().zip(rows.weights).for_each(|(draw, weight)| *draw *= weight);
        rows.with_weights(weights)
    }
}

/// Each class's share of the recent rows.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ClassSizes {
    decay: f64,
    /// 0 for a class not yet seen.
    pub sizes: Vec<f64>,
    /// The size with which a class joins: it starts at one half and fades like the others.
    unseen: f64,
}

impl ClassSizes {
    /// Keeps a vanished class apart from an unseen one, and clear of slow subnormal numbers.
    const FLOOR: f64 = 1e-30;

    pub fn new(decay: f64) -> Self {
        Self { decay, sizes: Vec::new(), unseen: 0.5 }
    }

    /// Counts a row and returns its class's size.
    #[inline(always)]
    pub fn update(&mut self, label: u32) -> f64 {
        let own = crate::math::entry(&mut self.sizes, label as usize);
        if *own == 0.0 {
            *own = self.unseen;
        }
        let fade = |size: f64| if size > Self::FLOOR { size * self.decay } else { size };
        self.unseen = fade(self.unseen);
        for (class, size) in (0..).zip(&mut self.sizes) {
            *size = fade(*size) + f64::from(u8::from(class == label)) * (1.0 - self.decay);
        }
        self.sizes[label as usize]
    }

    #[inline(always)]
    pub fn largest(&self) -> f64 {
        self.sizes.iter().fold(0.0, |top, &size| if size > top { size } else { top })
    }

    #[inline(always)]
    pub fn smallest(&self) -> f64 {
        self.sizes.iter().fold(f64::MAX, |low, &size| if size < low && size > 0.0 { size } else { low })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_class_has_faded_from_one_half() {
        let mut sizes = ClassSizes::new(0.9);
        (0..10).for_each(|_| _ = sizes.update(0));
        assert!((sizes.unseen - 0.1743).abs() < 1e-4);
        assert!((sizes.update(1) - (0.174339 * 0.9 + 0.1)).abs() < 1e-6);
    }
}
