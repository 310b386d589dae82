//! ROSE, the robust online self-adjusting ensemble.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::record::{Merit, Record};
use super::watched_tree::{Design, Drawer, ForestParams, WatchedTree};
use crate::data::{Block, Features, RowQueue, Rows, Scores};
use crate::ensemble::{ClassSizes, poll, weighted_vote};
use crate::learner::{Stepwise, learn_by_steps};
use crate::math::Rng;
use crate::math::vector::ln;
use crate::spec::Entry;
use crate::tree::SubspaceSize;
use crate::{Description, Learner, Result, params};

params! {
    pub struct RoseParams {
        /// Rows that a trial lasts, and rows kept in all for the challengers' start.
        window: usize = "500", 2..=1e6;
        /// Factor by which the class sizes fade at each row.
        decay: f64 = "0.99", 0.5..=0.99999;
        ..forest: ForestParams;
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "rose",
        "Trees on random subsets of the features that oversample rare classes and face challengers after each \
         warning (Cano and Krawczyk 2022). Challengers start from each class's latest rows; after a trial, the trees \
         with the best kappa times accuracy stay.",
        |RoseParams { window, decay, forest }, seed| {
            let design = Design {
                params: forest,
                drawer: Drawer::Member,
                features: SubspaceSize::OverHalf,
                merit: Merit::RecentKappa,
            };
            let mut rng = Rng::new(seed);
            let (voters, challengers) = (WatchedTree::many(&design, &mut rng), WatchedTree::many(&design, &mut rng));
            let (sizes, latest) = (ClassSizes::new(decay), Latest::default());
            Ok(Box::new(Rose { design, window, voters, challengers, trial_left: window, sizes, latest, rng })
                as Box<dyn Learner>)
        },
    )
}

/// Each class's latest rows, with the times at which they came.
#[derive(Default, Serialize, Deserialize)]
struct Latest {
    classes: Vec<(RowQueue, VecDeque<u64>)>,
    time: u64,
}

impl Latest {
    fn extend(&mut self, rows: Rows<'_>, window: usize) {
        for (row, label, weight) in rows.iter() {
            let each = (window / self.classes.len().max(2)).max(1);
            let (queue, times) = crate::math::entry(&mut self.classes, label as usize);
            queue.push(row, label, weight);
            queue.keep_last(each);
            times.push_back(self.time);
            times.drain(..times.len() - queue.len());
            self.time += 1;
        }
    }

    fn in_arrival_order(&self) -> Block {
        let mut timed: Vec<_> =
            self.classes.iter().flat_map(|(queue, times)| times.iter().zip(queue.rows().iter())).collect();
        timed.sort_by_key(|(time, _)| **time);
        let mut block = Block::default();
        timed.into_iter().for_each(|(_, (row, label, weight))| block.push_row(row, label, weight));
        block
    }
}

#[derive(Serialize, Deserialize)]
struct Rose {
    design: Design,
    window: usize,
    voters: Vec<WatchedTree>,
    challengers: Vec<WatchedTree>,
    trial_left: usize,
    sizes: ClassSizes,
    latest: Latest,
    rng: Rng,
}

fn train(trees: &mut [WatchedTree], design: &Design, rows: Rows<'_>, rates: &[f64], scores: &mut Scores) -> Result<()> {
    poll(trees, rows.len(), scores, |tree, ballot| {
        tree.poisson.draw(rates, &mut ballot.weights);
        tree.run(design, rows, ballot)
    })
}

impl Rose {
    fn open_trial(&mut self) -> Result<()> {
        (self.challengers, self.trial_left) = (WatchedTree::many(&self.design, &mut self.rng), self.window + 1);
        let replay = self.latest.in_arrival_order();
        let rates = vec![self.design.params.rate; replay.len()];
        train(&mut self.challengers, &self.design, replay.rows(), &rates, &mut Scores::default())?;
        self.challengers.iter_mut().for_each(|tree| tree.record = Record::default());
        Ok(())
    }

    fn close_trial(&mut self) {
        // Challengers come first, so that they win ties.
        self.challengers.append(&mut self.voters);
        self.voters = std::mem::take(&mut self.challengers);
        self.voters.sort_by(|a, b| b.voter(&self.design).1.total_cmp(&a.voter(&self.design).1));
        self.voters.truncate(self.design.params.size);
    }
}

impl Stepwise for Rose {
    fn step(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<usize> {
        // No trial can end within these rows, so the voters stay the same.
        let rows = rows.slice(0..rows.len().min(if self.trial_left > 0 { self.trial_left } else { self.window }));
        let rate = |&label: &u32| {
            let own = self.sizes.update(label);
            self.design.params.rate * (1.0 + ln(self.sizes.largest() / own))
        };
        let rates: Vec<f64> = rows.labels.iter().map(rate).collect();
        train(&mut self.voters, &self.design, rows, &rates, scores)?;
        let mut first = 0;
        if self.trial_left == 0 {
            first = self.voters.iter().filter_map(|tree| tree.warned_at).min().unwrap_or(rows.len());
            self.latest.extend(rows.slice(0..first), self.window);
            if first == rows.len() {
                return Ok(rows.len());
            }
            self.open_trial()?;
        }
        let trial = rows.slice(first..rows.len());
        self.latest.extend(trial, self.window);
        train(&mut self.challengers, &self.design, trial, &rates[first..], &mut Scores::default())?;
        self.trial_left -= trial.len();
        if self.trial_left == 0 {
            self.close_trial();
        }
        Ok(rows.len())
    }
}

#[typetag::serde(name = "rose")]
impl Learner for Rose {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        weighted_vote(self.voters.iter().map(|tree| tree.voter(&self.design)), rows, scores)
    }

    learn_by_steps!();

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        self.voters.iter().for_each(|tree| tree.describe(description));
    }
}
