//! A learner as its user holds it.

use serde::{Deserialize, Serialize};

use crate::data::{Features, NO_CLASS, Rows, Scores};
use crate::learner::{Description, Learner, Member};
use crate::math::{derive_seed, entry};
use crate::spec::Recipe;
use crate::{Error, Result};

/// A learner with its spec.
///
/// Before it has learned a row it predicts nothing. From then on its scores always sum to 1: where the learner
/// itself has no answer, they are the shares of the classes learned so far.
#[derive(Serialize, Deserialize)]
pub struct Model {
    recipe: Recipe<dyn Learner>,
    seed: u64,
    learner: Member,
    class_rows: Vec<u64>,
}

impl Model {
    /// An untrained model.
    pub fn new(recipe: &Recipe<dyn Learner>, seed: u64) -> Result<Self> {
        // A stream and a learner given the same seed must not draw the same numbers.
        let learner = Member::new(recipe, derive_seed(seed, 0))?;
        Ok(Self { recipe: recipe.clone(), seed, learner, class_rows: Vec::new() })
    }

    /// What it was built from.
    pub fn recipe(&self) -> &Recipe<dyn Learner> {
        &self.recipe
    }

    /// The seed it was built with.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The rows learned of each class.
    pub fn class_rows(&self) -> &[u64] {
        &self.class_rows
    }

    /// Resets `scores` to the scores of the rows.
    pub fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        self.learner.predict(rows, scores)?;
        for row in 0..rows.len() {
            if scores.decision(row) == NO_CLASS {
                self.fall_back(row, scores);
            }
        }
        Ok(())
    }

    /// Learns the rows that have a label and a positive weight.
    pub fn learn(&mut self, rows: Rows<'_>) -> Result<()> {
        self.learner.learn(rows)?;
        self.count(rows);
        Ok(())
    }

    /// Predicts each row and then learns it.
    pub fn test_then_train(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<()> {
        self.learner.test_then_train(rows, scores)?;
        let mut counted = 0;
        while let Some(row) = scores.next_unscored(counted) {
            self.count(rows.slice(counted..row));
            self.fall_back(row, scores);
            counted = row + 1;
            self.count(rows.slice(row..counted));
        }
        self.count(rows.slice(counted..rows.len()));
        Ok(())
    }

    /// Predicts `rows` while the labels of the older rows `due` arrive, one after each of the last predictions.
    pub fn test_and_catch_up(&mut self, rows: Features<'_>, due: Rows<'_>, scores: &mut Scores) -> Result<()> {
        let (early, mut part) = (rows.len() - due.len(), Scores::default());
        scores.reset(rows.len(), 0);
        if early > 0 {
            self.predict(rows.slice(0..early), &mut part)?;
            scores.paste(0, &part);
        }
        for (late, row) in (early..rows.len()).enumerate() {
            self.predict(rows.slice(row..row + 1), &mut part)?;
            scores.paste(row, &part);
            self.learn(due.slice(late..late + 1))?;
        }
        Ok(())
    }

    /// What the learner holds now.
    pub fn describe(&self) -> Description<'_> {
        let mut description = Description::default();
        self.learner.describe(&mut description);
        description
    }

    /// A copy that goes on exactly as the original would.
    pub fn try_clone(&self) -> Result<Self> {
        let bytes = rmp_serde::to_vec(self).map_err(|error| Error::Data(error.to_string()))?;
        rmp_serde::from_slice(&bytes).map_err(|error| Error::Data(error.to_string()))
    }

    #[inline]
    fn count(&mut self, rows: Rows<'_>) {
        for (&label, &weight) in rows.labels.iter().zip(rows.weights) {
            if weight > 0.0 {
                *entry(&mut self.class_rows, label as usize) += 1;
            }
        }
    }

    fn fall_back(&self, row: usize, scores: &mut Scores) {
        let total: u64 = self.class_rows.iter().sum();
        for (class, &count) in self.class_rows.iter().enumerate() {
            scores.add(row, class, count as f64 / total as f64);
        }
    }
}
