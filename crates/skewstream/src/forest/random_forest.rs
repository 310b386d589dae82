//! The adaptive random forest, its cost-sensitive form, and streaming random patches.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::record::Merit;
use super::watched_tree::{Design, Drawer, ForestParams, WatchedTree};
use crate::data::{Features, Rows, Scores};
use crate::ensemble::{poll, weighted_vote};
use crate::learner::{Stepwise, learn_by_steps};
use crate::math::{Rng, argmax, entry};
use crate::spec::Entry;
use crate::tree::SubspaceSize;
use crate::{Description, Learner, Result, params};

params! {
    pub struct RandomParams {
        /// Share of the features in each random subset.
        features: f64 = "0.6", 0.001..=1;
        ..forest: ForestParams;
    }
}

params! {
    pub struct CostParams {
        /// Recent labels from which the class costs come.
        window: usize = "10000", 1..=1e7;
        ..random: RandomParams;
    }
}

pub(super) fn entries() -> [Entry; 3] {
    let quick_trees = |entry: Entry| entry.with_default("grace_period", "50").with_default("confidence", "0.01");
    let wary =
        |entry: Entry| entry.with_default("warning_confidence", "0.01").with_default("drift_confidence", "0.001");
    let build = |params: RandomParams, drawer, costs: Option<Costs>, seed| {
        let features =
            SubspaceSize::Share { share: params.features, at_least: if drawer == Drawer::Leaf { 1 } else { 2 } };
        let merit = if costs.is_some() { Merit::MacroF1 } else { Merit::Accuracy };
        let design = Design { params: params.forest, drawer, features, merit };
        Ok(Box::new(Forest { members: WatchedTree::many(&design, &mut Rng::new(seed)), design, costs })
            as Box<dyn Learner>)
    };
    [
        wary(quick_trees(Entry::new(
            "arf",
            "The adaptive random forest: trees whose leaves see random features, each replaced by a standby when its \
             error rises (Gomes and others 2017). Votes are weighted by accuracy.",
            move |params, seed| build(params, Drawer::Leaf, None, seed),
        ))),
        quick_trees(Entry::new(
            "srp",
            "Streaming random patches: as arf, but each tree keeps one random subset of the features (Gomes, Read and \
             Bifet 2019).",
            move |params, seed| build(params, Drawer::Tree, None, seed),
        )),
        wary(quick_trees(Entry::new(
            "csarf",
            "The cost-sensitive adaptive random forest, which divides its scores by the recent class shares (Loezer \
             and others 2020). No tree skips a minority row, and votes are weighted by macro F1.",
            move |params: CostParams, seed| {
                let costs = Costs { window: params.window, labels: VecDeque::new(), counts: Vec::new() };
                build(params.random, Drawer::Leaf, Some(costs), seed)
            },
        ))),
    ]
}

/// The recent labels.
#[derive(Serialize, Deserialize)]
struct Costs {
    window: usize,
    labels: VecDeque<u32>,
    counts: Vec<u32>,
}

impl Costs {
    fn cost(&self, class: usize) -> f64 {
        1.0 / f64::from(self.counts.get(class).map_or(1, |&count| count.max(1)))
    }

    /// Takes a label and says whether it is the most frequent.
    fn note(&mut self, label: u32) -> bool {
        if self.labels.len() == self.window
            && let Some(oldest) = self.labels.pop_front()
        {
            self.counts[oldest as usize] -= 1;
        }
        self.labels.push_back(label);
        *entry(&mut self.counts, label as usize) += 1;
        argmax(self.counts.iter().map(|&count| f64::from(count))) == label as usize
    }
}

#[derive(Serialize, Deserialize)]
struct Forest {
    design: Design,
    members: Vec<WatchedTree>,
    costs: Option<Costs>,
}

impl Stepwise for Forest {
    fn step(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<usize> {
        let rates = vec![self.design.params.rate; rows.len()];
        let (mut least_draws, mut row_costs) = (Vec::new(), Scores::default());
        if let Some(costs) = &mut self.costs {
            row_costs.reset(rows.len(), costs.counts.len().max(rows.classes()));
            for (row, &label) in rows.labels.iter().enumerate() {
                (0..row_costs.classes()).for_each(|class| row_costs.set(row, class, costs.cost(class)));
                least_draws.push(f64::from(u8::from(!costs.note(label))));
            }
        }
        poll(&mut self.members, rows.len(), scores, |member, ballot| {
            member.poisson.draw(&rates, &mut ballot.weights);
            ballot.weights.iter_mut().zip(&least_draws).for_each(|(draw, least)| *draw = draw.max(*least));
            member.run(&self.design, rows, ballot)
        })?;
        if self.costs.is_some() {
            for class in 0..row_costs.classes() {
                scores.class_mut(class).iter_mut().zip(row_costs.class(class)).for_each(|(score, cost)| *score *= cost);
            }
            scores.normalize();
        }
        Ok(rows.len())
    }
}

#[typetag::serde(name = "random_forest")]
impl Learner for Forest {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        weighted_vote(self.members.iter().map(|member| member.voter(&self.design)), rows, scores)?;
        if let Some(costs) = &self.costs {
            for class in 0..scores.classes() {
                scores.class_mut(class).iter_mut().for_each(|score| *score *= costs.cost(class));
            }
            scores.normalize();
        }
        Ok(())
    }

    learn_by_steps!();

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        self.members.iter().for_each(|member| member.describe(description));
    }
}
