//! The accuracy weighted ensemble.

use serde::{Deserialize, Serialize};

use super::{add_hard_votes, hard_vote};
use crate::data::{Block, Features, Rows, Scores};
use crate::ensemble::{Ballot, Nursery, weighted_vote};
use crate::learner::{Stepwise, learn_by_steps};
use crate::spec::{Entry, Recipe};
use crate::{Description, Learner, Member, Result, params};

params! {
    pub struct AweParams {
        /// The learner that each model is.
        base: Recipe<dyn Learner> = "hoeffding_tree(grace_period=100, confidence=0.01, leaf=naive_bayes)";
        /// Rows from which each model is trained.
        chunk: usize = "500", 2..=1e6;
        /// Heaviest models that vote.
        size: usize = "15", 1..=10_000;
        /// Most models kept.
        max_size: usize = "30", 1..=10_000;
        /// Folds of the cross-validation that weighs a new model.
        folds: usize = "10", 2..=100;
        /// Whether a model gives its whole weight to the class that it predicts.
        hard_votes: bool = "false";
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "awe",
        "The accuracy weighted ensemble: a frozen model per chunk, weighted by its error on the latest chunk (Wang \
         and others 2003). A model's weight is how far its squared error lies below that of guessing by the class shares.",
        |params: AweParams, seed| {
            let nursery = Nursery::new(params.base.clone(), seed);
            Ok(Box::new(Awe { params, nursery, models: Vec::new(), chunk: Block::default() }) as Box<dyn Learner>)
        },
    )
}

#[derive(Serialize, Deserialize)]
struct Frozen {
    model: Member,
    weight: f64,
    /// Its summed squared error on the chunk so far.
    error: f64,
}

#[derive(Serialize, Deserialize)]
struct Awe {
    params: AweParams,
    nursery: Nursery,
    /// The heaviest first.
    models: Vec<Frozen>,
    chunk: Block,
}

fn add_squared_errors(error: &mut f64, scores: &Scores, labels: &[u32]) {
    *error = labels
        .iter()
        .enumerate()
        .fold(*error, |sum, (row, &label)| sum + (1.0 - scores.get(row, label as usize)).powi(2));
}

impl Awe {
    /// The summed squared error on the chunk of a model that has learned the other folds. The folds are stratified.
    fn cross_validate(&mut self) -> Result<f64> {
        let (rows, folds) = (self.chunk.rows(), self.params.folds.min(self.chunk.len()));
        let order = self.nursery.rng.distinct(rows.len(), rows.len());
        let mut by_class = order.clone();
        by_class.sort_by_key(|&row| rows.labels[row]);
        let mut fold_of = vec![0; rows.len()];
        by_class.into_iter().enumerate().for_each(|(rank, row)| fold_of[row] = rank % folds);
        let mut parts = vec![Block::default(); folds];
        order.into_iter().for_each(|row| parts[fold_of[row]].extend(rows.slice(row..row + 1)));
        let (mut error, mut scores) = (0.0, Scores::default());
        for (held_out, test) in parts.iter().enumerate() {
            let mut model = self.nursery.member()?;
            parts
                .iter()
                .enumerate()
                .filter(|(fold, _)| *fold != held_out)
                .try_for_each(|(_, part)| model.learn(part.rows()))?;
            model.predict(test.rows().features, &mut scores)?;
            add_squared_errors(&mut error, &scores, test.rows().labels);
        }
        Ok(error)
    }

    fn close_chunk(&mut self) -> Result<()> {
        let mut newcomer = Frozen { error: self.cross_validate()?, model: self.nursery.member()?, weight: 0.0 };
        let rows = self.chunk.rows();
        newcomer.model.learn(rows)?;
        self.models.push(newcomer);
        let mut shares = vec![0.0; rows.classes()];
        rows.labels.iter().for_each(|&label| shares[label as usize] += 1.0 / rows.len() as f64);
        let guessing: f64 = shares.iter().map(|share| share * (1.0 - share).powi(2)).sum();
        for frozen in &mut self.models {
            frozen.weight = guessing - std::mem::take(&mut frozen.error) / rows.len() as f64;
        }
        self.models.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        self.models.truncate(self.params.max_size);
        // When no model beats guessing, the least bad one answers alone.
        self.models[0].weight = self.models[0].weight.max(1e-9);
        self.chunk.truncate(0);
        Ok(())
    }

    fn voters(&self) -> usize {
        self.models.iter().take(self.params.size).take_while(|frozen| frozen.weight > 0.0).count()
    }
}

impl Stepwise for Awe {
    fn step(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<usize> {
        let rows = rows.slice(0..rows.len().min(self.params.chunk - self.chunk.len()));
        let (mut ballot, voters) = (Ballot::default(), self.voters());
        scores.reset(rows.len(), 0);
        for (rank, frozen) in self.models.iter_mut().enumerate() {
            frozen.model.predict(rows.features, &mut ballot.scores)?;
            add_squared_errors(&mut frozen.error, &ballot.scores, rows.labels);
            if rank < voters && self.params.hard_votes {
                ballot.scores.decide(&mut ballot.before);
                add_hard_votes(&ballot.before, |_| frozen.weight, scores);
            } else if rank < voters {
                scores.accumulate(0, &ballot.scores, frozen.weight);
            }
        }
        scores.normalize();
        self.chunk.extend(rows);
        if self.chunk.len() == self.params.chunk {
            self.close_chunk()?;
        }
        Ok(rows.len())
    }
}

#[typetag::serde(name = "awe")]
impl Learner for Awe {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        let voters = self.models[..self.voters()].iter();
        match self.params.hard_votes {
            true => hard_vote(voters.map(|frozen| (&frozen.model, |_| frozen.weight)), rows, scores),
            false => weighted_vote(voters.map(|frozen| (&frozen.model, frozen.weight)), rows, scores),
        }
    }

    learn_by_steps!();

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        description.add("experts", self.voters() as f64);
        self.models.iter().for_each(|frozen| frozen.model.describe(description));
    }
}
