//! The tree as a learner.

use serde::{Deserialize, Serialize};

use super::adapt::Watch;
use super::leaf::Leaf;
use super::nodes::{BATCH, Nodes, Test};
use super::split::{Decision, decide};
use super::{TreeParams, TreeView, memory};
use crate::bayes::Verdict;
use crate::data::{Block, Features, Kind, NO_CLASS, Row, Rows, Scores, Width};
use crate::math::vector::*;
use crate::math::{Rng, poisson};
use crate::{Description, Learner, Result};

/// Which features a tree's leaves look at.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Subspace {
    All,
    /// Each leaf draws its own.
    PerLeaf(SubspaceSize),
    /// All leaves use the ones that this seed draws.
    PerTree(SubspaceSize, u64),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum SubspaceSize {
    Share {
        share: f64,
        at_least: usize,
    },
    /// Any number above half, with equal chances.
    OverHalf,
}

/// A row to learn.
pub(super) struct Lesson<'a> {
    pub row: Row<'a>,
    pub label: u32,
    pub weight: f64,
}

/// The rules by which leaves learn and split.
#[derive(Serialize, Deserialize)]
pub(super) struct Growth {
    pub params: TreeParams,
    subspace: Subspace,
    adaptive: bool,
    may_grow: bool,
    rng: Rng,
}

impl Growth {
    #[inline(always)]
    pub fn teach<S: Simd>(&mut self, simd: S, leaf: &mut Leaf, lesson: &Lesson<'_>, verdict: Verdict) -> Decision {
        if leaf.observer.width() != lesson.row.width() && !leaf.dormant {
            self.choose_features(leaf, lesson.row.width());
        }
        let weight = if self.adaptive { lesson.weight * poisson::at_least_one(self.rng.bits()) } else { lesson.weight };
        if !(leaf.learn(simd, lesson.row, lesson.label, weight, verdict, &self.params) && self.may_grow) {
            return Decision::Wait;
        }
        let decision = decide(&leaf.observer, &self.params);
        if matches!(decision, Decision::StartOver) {
            leaf.start_over();
        }
        decision
    }

    #[cold]
    fn choose_features(&mut self, leaf: &mut Leaf, width: Width) {
        let (size, rng) = match self.subspace {
            Subspace::All => return,
            Subspace::PerLeaf(size) => (size, &mut self.rng),
            Subspace::PerTree(size, seed) => (size, &mut Rng::new(seed)),
        };
        let total = width.total();
        let count = match size {
            SubspaceSize::Share { share, at_least } => ((share * total as f64).round() as usize).max(at_least),
            SubspaceSize::OverHalf => total / 2 + 1 + rng.below(total.div_ceil(2)),
        };
        if count < total {
            leaf.observer.restrict(width, &rng.distinct(total, count));
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tree {
    pub(super) growth: Growth,
    pub(super) nodes: Nodes,
    pub(super) alarms: u64,
    classes: usize,
    width: Width,
    /// Leaves added since the memory was last measured.
    unmeasured: usize,
    /// The splits on the current row's path that need more than a count, deepest first.
    #[serde(skip)]
    pub(super) busy_splits: Vec<u32>,
}

impl Tree {
    pub fn new(params: TreeParams, subspace: Subspace, seed: u64) -> Self {
        let growth = Growth { params, subspace, adaptive: false, may_grow: true, rng: Rng::new(seed) };
        let (alarms, classes, width, unmeasured, busy_splits) = Default::default();
        Self { growth, nodes: Nodes::new(), alarms, classes, width, unmeasured, busy_splits }
    }

    pub fn adaptive(params: TreeParams, seed: u64) -> Self {
        let mut tree = Self::new(params, Subspace::All, seed);
        tree.growth.adaptive = true;
        tree
    }

    /// Carries out a leaf's decision to split. True if it was one.
    #[inline(always)]
    pub(super) fn grow(&mut self, at: u32, decision: Decision) -> bool {
        let Decision::Split(test, branches) = decision else { return false };
        self.unmeasured += branches.len();
        self.nodes.split(at, test, branches, self.growth.adaptive.then(Watch::new));
        true
    }

    #[cold]
    fn after_change(&mut self) {
        self.nodes.tidy();
        // Measuring walks the tree, so it waits until the tree has grown by a fixed fraction.
        if self.unmeasured > self.nodes.len() / 16 || !self.growth.may_grow {
            self.unmeasured = 0;
            self.growth.may_grow =
                memory::enforce(&mut self.nodes, (self.growth.params.max_memory * 1048576.0) as usize);
        }
    }

    /// The leaf that learns a row which stopped at a split: a new one for a new category, none for a missing value.
    #[cold]
    fn leaf_beyond(&mut self, at: u32, row: Row<'_>) -> Option<u32> {
        let Some(Test::Multiway { feature }) = self.nodes.all[at as usize].test else { return None };
        let code = row.get(Kind::Nominal, feature);
        self.unmeasured += 1;
        (!code.is_nan() && self.growth.may_grow).then(|| self.nodes.add_branches(at, code as u32))
    }

    /// Answers and learns one row that has been routed to `at`. True if the tree's shape changed.
    #[inline(always)]
    fn visit<S: Simd>(
        &mut self,
        simd: S,
        at: u32,
        lesson: &Lesson<'_>,
        scores: Option<&mut Scores>,
        index: usize,
    ) -> (u32, bool) {
        let node = &self.nodes.all[at as usize];
        let (answer, mut verdict) = node.leaf.answer(simd, lesson.row, &self.growth.params, scores, index);
        if lesson.weight <= 0.0 {
            return (answer, false);
        }
        let (stopped, parent) = (node.test.is_some(), node.parent);
        if self.growth.adaptive
            && self.watch_path(simd, if stopped { at } else { parent }, answer != lesson.label, lesson)
        {
            return (answer, true);
        }
        let mut leaf = at;
        if stopped {
            let Some(new_leaf) = self.leaf_beyond(at, lesson.row) else { return (answer, false) };
            (leaf, verdict) = (new_leaf, Verdict { majority: NO_CLASS, bayes: NO_CLASS });
        }
        let decision = self.growth.teach(simd, &mut self.nodes.all[leaf as usize].leaf, lesson, verdict);
        (answer, self.grow(leaf, decision) | stopped)
    }

    #[inline(always)]
    fn pass<S: Simd>(
        &mut self,
        simd: S,
        rows: Rows<'_>,
        mut scores: Option<&mut Scores>,
        mut after: Option<&mut [u32]>,
    ) {
        self.classes = self.classes.max(rows.classes());
        if let Some(scores) = &mut scores {
            scores.reset_to(rows.len(), self.classes, f64::NEG_INFINITY);
        }
        let (mut index, mut ends) = (0, [0; BATCH]);
        while index < rows.len() {
            let batch = rows.features.slice(index..rows.len().min(index + BATCH));
            self.nodes.route(batch, &mut ends);
            for &at in &ends[..batch.len()] {
                let lesson =
                    Lesson { row: rows.features.row(index), label: rows.labels[index], weight: rows.weights[index] };
                let (answer, changed) = self.visit(simd, at, &lesson, scores.as_deref_mut(), index);
                if changed {
                    self.after_change();
                }
                if let Some(after) = &mut after {
                    after[index] = if changed {
                        self.decide_one(rows.features.slice(index..index + 1))
                    } else if lesson.weight > 0.0 {
                        self.nodes.all[at as usize].leaf.answer(simd, lesson.row, &self.growth.params, None, 0).0
                    } else {
                        answer
                    };
                }
                index += 1;
                if changed {
                    break;
                }
            }
        }
        if let Some(scores) = scores {
            scores.softmax(simd);
        }
    }

    #[cold]
    fn decide_one(&self, row: Features<'_>) -> u32 {
        let mut scores = Scores::default();
        self.score(row, &mut scores);
        scores.decision(0)
    }

    fn score(&self, rows: Features<'_>, scores: &mut Scores) {
        scores.reset_to(rows.len(), self.classes, f64::NEG_INFINITY);
        let mut ends = [0; BATCH];
        vectorized!(simd => {
            for first in (0..rows.len()).step_by(BATCH) {
                let batch = rows.slice(first..rows.len().min(first + BATCH));
                self.nodes.route(batch, &mut ends);
                for (index, &at) in (first..).zip(&ends[..batch.len()]) {
                    self.nodes.all[at as usize].leaf.answer(simd, rows.row(index), &self.growth.params, Some(scores), index);
                }
            }
            scores.softmax(simd);
        });
    }

    /// A copy of rows that lack features which the tree may test, with those missing.
    fn widened(&self, rows: Features<'_>) -> Option<Block> {
        (rows.width().union(self.width) != rows.width()).then(|| {
            let mut block = Block::new(self.width);
            rows.iter().for_each(|row| block.push_row(row, NO_CLASS, 0.0));
            block
        })
    }

    fn run(&mut self, rows: Rows<'_>, scores: Option<&mut Scores>, after: Option<&mut [u32]>) -> Result<()> {
        let widened = self.widened(rows.features);
        let rows = Rows { features: widened.as_ref().map_or(rows.features, |block| block.rows().features), ..rows };
        self.width = rows.features.width();
        vectorized!(simd => self.pass(simd, rows, scores, after));
        Ok(())
    }
}

#[typetag::serde(name = "tree")]
impl Learner for Tree {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        self.score(self.widened(rows).as_ref().map_or(rows, |block| block.rows().features), scores);
        Ok(())
    }

    fn learn(&mut self, rows: Rows<'_>) -> Result<()> {
        self.run(rows, None, None)
    }

    fn test_then_train(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<()> {
        self.run(rows, Some(scores), None)
    }

    fn test_train_retest(&mut self, rows: Rows<'_>, scores: &mut Scores, after: &mut [u32]) -> Result<()> {
        self.run(rows, Some(scores), Some(after))
    }

    fn takes_idle_rows(&self) -> bool {
        true
    }

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        description.add("nodes", self.nodes.len() as f64);
        if self.growth.adaptive {
            description.add("alarms", self.alarms as f64);
        }
        description.trees.push(TreeView::new(&self.nodes));
    }
}
