//! What every learner does.

use serde::{Deserialize, Serialize};

use crate::data::{Features, Kind, Rows, Scores};
use crate::spec::{Component, Family, Recipe};
use crate::tree::TreeView;
use crate::{Result, bail};

/// A classifier that learns from a stream.
///
/// Only `predict` and `learn` are required; the fused methods exist for speed and must give the same results.
/// A learner is told nothing in advance: classes, categories and features may first appear in any row.
/// Its whole state serialises, under the name given to `#[typetag::serde]`.
#[typetag::serde]
pub trait Learner: Send + Sync {
    /// Resets `scores` to the scores of the rows. Each row's sum to 1, or are all 0 for no prediction.
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()>;

    /// Learns the rows in order. Each has a label and a positive weight, unless [`Self::takes_idle_rows`].
    fn learn(&mut self, rows: Rows<'_>) -> Result<()>;

    /// Predicts each row and then learns it.
    fn test_then_train(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<()> {
        scores.reset(rows.len(), 0);
        let mut one = Scores::default();
        for row in 0..rows.len() {
            self.predict(rows.features.slice(row..row + 1), &mut one)?;
            scores.paste(row, &one);
            self.learn(rows.slice(row..row + 1))?;
        }
        Ok(())
    }

    /// As [`Self::test_then_train`], and writes to `after` each row's predicted class just after learning it.
    fn test_train_retest(&mut self, rows: Rows<'_>, scores: &mut Scores, after: &mut [u32]) -> Result<()> {
        scores.reset(rows.len(), 0);
        let mut one = Scores::default();
        for (row, after) in after.iter_mut().enumerate() {
            self.test_then_train(rows.slice(row..row + 1), &mut one)?;
            scores.paste(row, &one);
            self.predict(rows.features.slice(row..row + 1), &mut one)?;
            *after = one.decision(0);
        }
        Ok(())
    }

    /// Whether it may be handed rows of weight 0 or with no label, which it then predicts and does not learn.
    fn takes_idle_rows(&self) -> bool {
        false
    }

    /// Reports what it holds now.
    fn describe<'a>(&'a self, _description: &mut Description<'a>) {}
}

impl Component for dyn Learner {
    const FAMILY: Family = Family::Learner;
}

/// What a learner holds. An ensemble lets each member add to it.
#[derive(Default)]
pub struct Description<'a> {
    /// Named figures, such as a number of nodes, which curves record.
    pub gauges: Vec<(&'static str, f64)>,
    /// The decision trees that vote.
    pub trees: Vec<TreeView<'a>>,
    /// How much each feature, by kind and index, matters to it, where the trees do not tell.
    pub importances: Vec<((Kind, usize), f64)>,
}

impl Description<'_> {
    /// Adds to a named figure.
    pub fn add(&mut self, name: &'static str, value: f64) {
        match self.gauges.iter_mut().find(|(known, _)| *known == name) {
            Some((_, sum)) => *sum += value,
            None => self.gauges.push((name, value)),
        }
    }
}

/// A learner inside an ensemble or model. It takes any rows, and keeps idle ones from the learner where needed.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Member(Box<dyn Learner>);

impl Member {
    /// An untrained member.
    pub fn new(recipe: &Recipe<dyn Learner>, seed: u64) -> Result<Self> {
        recipe.build(seed).map(Self)
    }

    /// See [`Learner::predict`].
    #[inline]
    pub fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        self.0.predict(rows, scores)
    }

    /// See [`Learner::learn`].
    #[inline]
    pub fn learn(&mut self, rows: Rows<'_>) -> Result<()> {
        if self.takes_all(rows) {
            return self.0.learn(rows);
        }
        runs(rows).filter(|(_, run)| run.weights[0] > 0.0).try_for_each(|(_, run)| self.0.learn(run))
    }

    /// See [`Learner::test_then_train`].
    pub fn test_then_train(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<()> {
        if self.takes_all(rows) { self.0.test_then_train(rows, scores) } else { self.by_runs(rows, scores, None) }
    }

    /// See [`Learner::test_train_retest`].
    pub fn test_train_retest(&mut self, rows: Rows<'_>, scores: &mut Scores, after: &mut Vec<u32>) -> Result<()> {
        after.resize(rows.len(), 0);
        match self.takes_all(rows) {
            true => self.0.test_train_retest(rows, scores, after),
            false => self.by_runs(rows, scores, Some(after)),
        }
    }

    /// See [`Learner::describe`].
    pub fn describe<'a>(&'a self, description: &mut Description<'a>) {
        self.0.describe(description);
    }

    fn takes_all(&self, rows: Rows<'_>) -> bool {
        self.0.takes_idle_rows() || rows.weights.iter().fold(true, |all, &weight| all & (weight > 0.0))
    }

    fn by_runs(&mut self, rows: Rows<'_>, scores: &mut Scores, mut after: Option<&mut [u32]>) -> Result<()> {
        scores.reset(rows.len(), 0);
        let mut part = Scores::default();
        for (first, run) in runs(rows) {
            match (run.weights[0] > 0.0, after.as_mut().map(|after| &mut after[first..first + run.len()])) {
                (true, Some(after)) => self.0.test_train_retest(run, &mut part, after)?,
                (true, None) => self.0.test_then_train(run, &mut part)?,
                (false, after) => {
                    self.0.predict(run.features, &mut part)?;
                    after.into_iter().flatten().enumerate().for_each(|(row, after)| *after = part.decision(row));
                }
            }
            scores.paste(first, &part);
        }
        Ok(())
    }
}

impl<L: Learner + 'static> From<L> for Member {
    fn from(learner: L) -> Self {
        Self(Box::new(learner))
    }
}

/// The rows in runs that are all idle or all to be learned, each with the index of its first row.
fn runs(rows: Rows<'_>) -> impl Iterator<Item = (usize, Rows<'_>)> {
    rows.weights.chunk_by(|a, b| (*a > 0.0) == (*b > 0.0)).scan(0, move |end, run| {
        let first = std::mem::replace(end, *end + run.len());
        Some((first, rows.slice(first..*end)))
    })
}

/// A learner whose state changes course only between steps, so that a whole step goes through one member at a time.
pub(crate) trait Stepwise {
    /// Tests then trains on a non-empty prefix of `rows`, resets `scores` to its scores and returns its length.
    fn step(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<usize>;

    fn run_steps(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<()> {
        scores.reset(rows.len(), 0);
        let (mut done, mut part) = (0, Scores::default());
        while done < rows.len() {
            let taken = self.step(rows.slice(done..rows.len()), &mut part)?;
            scores.paste(done, &part);
            done += taken;
        }
        Ok(())
    }
}

/// `learn` and `test_then_train` for a [`Stepwise`] learner.
macro_rules! learn_by_steps {
    () => {
        fn learn(&mut self, rows: $crate::data::Rows<'_>) -> $crate::Result<()> {
            self.run_steps(rows, &mut Default::default())
        }

        fn test_then_train(
            &mut self,
            rows: $crate::data::Rows<'_>,
            scores: &mut $crate::data::Scores,
        ) -> $crate::Result<()> {
            self.run_steps(rows, scores)
        }
    };
}
pub(crate) use learn_by_steps;

/// The refusal of a learner that is limited to two classes.
pub(crate) fn require_two_classes(name: &str, rows: Rows<'_>) -> Result<()> {
    if rows.classes() > 2 {
        bail!(Data, "`{name}` handles two classes only, and a third has appeared; `auto` and `oob` take any number");
    }
    Ok(())
}

/// Serde for a type marked `#[serde(remote = "Self")]` whose skipped caches its `rebuild` method restores.
macro_rules! rebuild_on_load {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                Self::serialize(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                let mut loaded = Self::deserialize(deserializer)?;
                loaded.rebuild();
                Ok(loaded)
            }
        }
    };
}
pub(crate) use rebuild_on_load;
