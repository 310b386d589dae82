//! Dynamic weighted majority.

use serde::{Deserialize, Serialize};

use super::add_hard_votes;
use crate::data::{Features, NO_CLASS, Rows, Scores};
use crate::ensemble::{Ballot, Nursery};
use crate::learner::{Stepwise, learn_by_steps};
use crate::math::argmin;
use crate::spec::{Entry, Recipe};
use crate::{Description, Learner, Member, Result, params};

params! {
    pub struct DwmParams {
        /// The learner that each expert is.
        base: Recipe<dyn Learner> = "naive_bayes";
        /// Rows between two updates of the weights.
        period: usize = "50", 1..=1e9;
        /// Factor on the weight of an expert that is wrong at an update.
        penalty: f64 = "0.5", 0.001..=1;
        /// Weight, relative to the heaviest, below which an expert is dropped.
        threshold: f64 = "0.01", 0..=1;
        /// Most experts; beyond it a new one replaces the lightest.
        max_size: usize = "100", 1..=10_000;
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "dwm",
        "Dynamic weighted majority: penalises wrong experts and adds a new one when the vote is wrong (Kolter and \
         Maloof 2007). Only the last row of each period counts for that.",
        |params: DwmParams, seed| {
            let mut nursery = Nursery::new(params.base.clone(), seed);
            Ok(Box::new(Dwm { experts: vec![(nursery.member()?, 1.0)], params, nursery, rows: 0 }) as Box<dyn Learner>)
        },
    )
}

#[derive(Serialize, Deserialize)]
struct Dwm {
    params: DwmParams,
    nursery: Nursery,
    experts: Vec<(Member, f64)>,
    rows: usize,
}

impl Dwm {
    /// Updates the weights from each expert's prediction of a row that all have since learned.
    fn update(&mut self, row: Rows<'_>, predictions: &[u32]) -> Result<()> {
        let mut vote = Scores::default();
        vote.reset(1, 0);
        for ((_, weight), &prediction) in self.experts.iter_mut().zip(predictions) {
            *weight *= if prediction == row.labels[0] { 1.0 } else { self.params.penalty };
            add_hard_votes(&[prediction], |_| *weight, &mut vote);
        }
        let heaviest = self.experts.iter().map(|(_, weight)| *weight).fold(0.0, f64::max);
        self.experts.iter_mut().for_each(|(_, weight)| *weight /= heaviest);
        self.experts.retain(|(_, weight)| *weight >= self.params.threshold);
        if vote.decision(0) != row.labels[0] {
            if self.experts.len() == self.params.max_size {
                self.experts.remove(argmin(self.experts.iter().map(|(_, weight)| *weight)));
            }
            let mut newcomer = self.nursery.member()?;
            newcomer.learn(row)?;
            self.experts.push((newcomer, 1.0));
        }
        Ok(())
    }
}

impl Stepwise for Dwm {
    fn step(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<usize> {
        let rows = rows.slice(0..rows.len().min(self.params.period - self.rows));
        let (mut ballot, mut last_predictions) = (Ballot::default(), Vec::with_capacity(self.experts.len()));
        scores.reset(rows.len(), 0);
        for (expert, weight) in &mut self.experts {
            expert.test_then_train(rows, &mut ballot.scores)?;
            ballot.scores.decide(&mut ballot.before);
            add_hard_votes(&ballot.before, |_| *weight, scores);
            last_predictions.push(ballot.before.last().copied().unwrap_or(NO_CLASS));
        }
        scores.normalize();
        self.rows = (self.rows + rows.len()) % self.params.period;
        if self.rows == 0 {
            self.update(rows.slice(rows.len() - 1..rows.len()), &last_predictions)?;
        }
        Ok(rows.len())
    }
}

#[typetag::serde(name = "dwm")]
impl Learner for Dwm {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        super::hard_vote(self.experts.iter().map(|(expert, weight)| (expert, |_| *weight)), rows, scores)
    }

    learn_by_steps!();

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        description.add("experts", self.experts.len() as f64);
        self.experts.iter().for_each(|(expert, _)| expert.describe(description));
    }
}
