//! Leveraging bagging, and its rule of resetting the worst member.

use serde::{Deserialize, Serialize};

use crate::data::{Features, Rows, Scores};
use crate::drift::BitAdwin;
use crate::ensemble::{Ballot, EnsembleParams, Nursery, Resampler, poll, weighted_vote};
use crate::learner::{Stepwise, learn_by_steps};
use crate::math::argmax;
use crate::spec::Entry;
use crate::{Description, Learner, Result, params};

params! {
    pub struct LeveragingParams {
        /// Poisson rate of the training weights.
        rate: f64 = "6", 0.01..=100;
        /// Confidence of the ADWIN on each member's errors.
        drift_confidence: f64 = "0.002", 1e-300..=1;
        ..ensemble: EnsembleParams;
    }
}

pub(super) fn entry() -> Entry {
    let about = "Online bagging with heavier weights, which resets its worst member whenever any member's error \
                 rises (Bifet, Holmes and Pfahringer 2010).";
    Entry::new("leveraging_bag", about, |params: LeveragingParams, seed| {
        let mut nursery = Nursery::new(params.ensemble.base, seed);
        let members = Watched::many(params.ensemble.size, params.drift_confidence, &mut nursery)?;
        Ok(Box::new(Leveraging { members, nursery, rate: params.rate, resets: 0 }) as Box<dyn Learner>)
    })
    .with_default("base", "hoeffding_tree")
}

/// A resampling member with an ADWIN on the errors that it makes just after learning.
#[derive(Serialize, Deserialize)]
pub(super) struct Watched {
    pub seat: Resampler,
    errors: BitAdwin,
    #[serde(skip)]
    alarmed: bool,
}

impl Watched {
    pub fn many(count: usize, confidence: f64, nursery: &mut Nursery) -> Result<Vec<Self>> {
        (0..count)
            .map(|_| Ok(Self { seat: nursery.resampler()?, errors: BitAdwin::new(confidence), alarmed: false }))
            .collect()
    }

    /// The rows up to the next at which an alarm is possible. All members' ADWINs check on the same rows.
    pub fn until_check<'a>(members: &[Self], rows: Rows<'a>) -> Rows<'a> {
        rows.slice(0..rows.len().min(members[0].errors.until_check()))
    }

    pub fn train(&mut self, rows: Rows<'_>, rates: &[f64], ballot: &mut Ballot) -> Result<()> {
        let rows = self.seat.resample(rows, rates, &mut ballot.weights);
        self.seat.member.test_train_retest(rows, &mut ballot.scores, &mut ballot.after)
    }

    pub fn watch(&mut self, labels: &[u32], after: &[u32]) {
        self.alarmed = labels.iter().zip(after).fold(false, |_, (label, after)| self.errors.alarms(label != after));
    }

    /// After an alarm, resets the member with the highest error and returns its position.
    pub fn reset_worst(members: &mut [Self], nursery: &mut Nursery) -> Result<Option<usize>> {
        if !members.iter().any(|member| member.alarmed) {
            return Ok(None);
        }
        let worst = argmax(members.iter().map(|member| member.errors.mean()));
        members[worst].seat.member = nursery.member()?;
        members[worst].errors.clear();
        Ok(Some(worst))
    }
}

#[derive(Serialize, Deserialize)]
struct Leveraging {
    members: Vec<Watched>,
    nursery: Nursery,
    rate: f64,
    resets: u64,
}

impl Stepwise for Leveraging {
    fn step(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<usize> {
        let rows = Watched::until_check(&self.members, rows);
        let rates = vec![self.rate; rows.len()];
        poll(&mut self.members, rows.len(), scores, |member, ballot| {
            member.train(rows, &rates, ballot)?;
            member.watch(rows.labels, &ballot.after);
            Ok(())
        })?;
        self.resets += u64::from(Watched::reset_worst(&mut self.members, &mut self.nursery)?.is_some());
        Ok(rows.len())
    }
}

#[typetag::serde(name = "leveraging_bag")]
impl Learner for Leveraging {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        weighted_vote(self.members.iter().map(|member| (&member.seat.member, 1.0)), rows, scores)
    }

    learn_by_steps!();

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        description.add("restarts", self.resets as f64);
        self.members.iter().for_each(|member| member.seat.member.describe(description));
    }
}
