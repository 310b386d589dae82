//! A forest's member: a tree, a standby started on a warning, and the swap on an alarm.

use serde::{Deserialize, Serialize};

use super::record::{Merit, Record};
use crate::data::{Rows, Scores};
use crate::drift::BitAdwin;
use crate::ensemble::Ballot;
use crate::math::Rng;
use crate::math::poisson::Poisson;
use crate::tree::{Subspace, SubspaceSize, Tree, TreeParams};
use crate::{Description, Member, Result, params};

params! {
    pub struct ForestParams {
        /// Number of trees that vote.
        size: usize = "10", 1..=10_000;
        /// Poisson rate of the training weights.
        rate: f64 = "6", 0.01..=100;
        /// Confidence of the ADWIN whose alarm starts a standby tree.
        warning_confidence: f64 = "1e-4", 1e-300..=1;
        /// Confidence of the ADWIN whose alarm replaces the tree.
        drift_confidence: f64 = "1e-5", 1e-300..=1;
        ..tree: TreeParams;
    }
}

/// Who draws a subset of the features.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Drawer {
    Leaf,
    Tree,
    /// A member keeps its subset for all its trees.
    Member,
}

/// What sets one kind of forest apart.
#[derive(Serialize, Deserialize)]
pub(super) struct Design {
    pub params: ForestParams,
    pub drawer: Drawer,
    pub features: SubspaceSize,
    pub merit: Merit,
}

#[derive(Serialize, Deserialize)]
pub(super) struct WatchedTree {
    tree: Member,
    standby: Option<Member>,
    warning: BitAdwin,
    drift: BitAdwin,
    pub record: Record,
    pub poisson: Poisson,
    replacements: u64,
    subset_seed: u64,
    rng: Rng,
    /// The first of the latest rows that raised a warning and no alarm.
    #[serde(skip)]
    pub warned_at: Option<usize>,
}

fn plant(design: &Design, subset_seed: u64, rng: &mut Rng) -> Member {
    let subspace = match design.drawer {
        Drawer::Leaf => Subspace::PerLeaf(design.features),
        Drawer::Tree => Subspace::PerTree(design.features, rng.bits()),
        Drawer::Member => Subspace::PerTree(design.features, subset_seed),
    };
    Tree::new(design.params.tree.clone(), subspace, rng.bits()).into()
}

impl WatchedTree {
    pub fn many(design: &Design, seeds: &mut Rng) -> Vec<Self> {
        let one = |_| {
            let (mut rng, subset_seed) = (Rng::new(seeds.bits()), seeds.bits());
            Self {
                tree: plant(design, subset_seed, &mut rng),
                standby: None,
                warning: BitAdwin::new(design.params.warning_confidence),
                drift: BitAdwin::new(design.params.drift_confidence),
                record: Record::default(),
                poisson: Poisson::new(seeds.bits()),
                replacements: 0,
                subset_seed,
                rng,
                warned_at: None,
            }
        };
        (0..design.params.size).map(one).collect()
    }

    /// The tree and its say in the vote.
    pub fn voter(&self, design: &Design) -> (&Member, f64) {
        (&self.tree, self.record.say(design.merit))
    }

    pub fn describe<'a>(&'a self, description: &mut Description<'a>) {
        description.add("restarts", self.replacements as f64);
        self.tree.describe(description);
    }

    /// Tests and trains on rows with the draws in `ballot.weights`, and leaves the weighted scores in the ballot.
    pub fn run(&mut self, design: &Design, rows: Rows<'_>, ballot: &mut Ballot) -> Result<()> {
        ballot.weights.iter_mut().zip(rows.weights).for_each(|(draw, weight)| *draw *= weight);
        ballot.scores.reset(rows.len(), 0);
        let (mut first, mut scores, mut numbers) = (0, Scores::default(), Vec::new());
        self.warned_at = None;
        while first < rows.len() {
            // The ADWINs see only the rows that are learned, and both check on the same ones.
            let (mut end, mut wanted) = (first, self.drift.until_check());
            while end < rows.len() && wanted > 0 {
                wanted -= usize::from(ballot.weights[end] > 0.0);
                end += 1;
            }
            let part = rows.with_weights(&ballot.weights).slice(first..end);
            self.tree.test_train_retest(part, &mut scores, &mut ballot.after)?;
            if let Some(standby) = &mut self.standby {
                // The standby of an adaptive random forest takes no Poisson weight.
                let weights = part.weights.iter().zip(&rows.weights[first..]);
                numbers.clear();
                numbers.extend(
                    weights
                        .map(|(&drawn, &own)| if design.drawer == Drawer::Leaf && drawn > 0.0 { own } else { drawn }),
                );
                standby.learn(part.with_weights(&numbers))?;
            }
            scores.decide(&mut ballot.before);
            numbers.clear();
            numbers.extend(part.labels.iter().zip(&ballot.before).map(|(&label, &prediction)| {
                let say = self.record.say(design.merit);
                self.record.note(design.merit, label, prediction);
                say
            }));
            scores.scale_rows(&numbers);
            ballot.scores.accumulate(first, &scores, 1.0);
            if self.watch(design, part, &ballot.after) {
                self.warned_at.get_or_insert(end - 1);
            }
            first = end;
        }
        Ok(())
    }

    /// Feeds the ADWINs and acts on their check. True after a warning without an alarm.
    fn watch(&mut self, design: &Design, rows: Rows<'_>, after: &[u32]) -> bool {
        let (mut errors, mut count) = (0, 0);
        for ((label, after), &weight) in rows.labels.iter().zip(after).zip(rows.weights) {
            let learned = u32::from(weight > 0.0);
            (errors, count) = (errors << learned | u32::from(label != after) & learned, count + learned);
        }
        let (warned, alarmed) = (self.warning.alarms_after(errors, count), self.drift.alarms_after(errors, count));
        if warned {
            self.standby = Some(plant(design, self.subset_seed, &mut self.rng));
            self.warning.clear();
        }
        if alarmed {
            if self.standby.is_some() {
                self.warning.clear();
            }
            self.tree = self.standby.take().unwrap_or_else(|| plant(design, self.subset_seed, &mut self.rng));
            self.drift.clear();
            self.record = Record::default();
            self.replacements += 1;
        }
        warned && !alarmed
    }
}
