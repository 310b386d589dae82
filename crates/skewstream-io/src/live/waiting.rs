//! Rows that have been predicted and wait for their labels.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use skewstream::data::{Block, Row, Rows, Scores};

/// A row, with the prediction that was made for it at the time.
#[derive(Serialize, Deserialize)]
pub(super) struct Predicted {
    id: Box<[u8]>,
    /// One row with no label.
    pub row: Block,
    pub weight: f64,
    scores: Vec<f64>,
    decision: u32,
}

impl Predicted {
    pub fn new(id: &[u8], row: Rows<'_>, weight: f64, scores: &Scores) -> Self {
        let mut own = Block::new(row.features.width());
        own.extend(row);
        Self { id: id.into(), row: own, weight, scores: scores.row(0).collect(), decision: scores.decision(0) }
    }

    /// Whether another row has a value for any feature that this one has a value for, or this one has none.
    pub fn overlaps(&self, other: Row<'_>) -> bool {
        let own = self.row.rows().features.row(0);
        let mut pairs = own.numeric().iter().zip(other.numeric()).chain(own.nominal().iter().zip(other.nominal()));
        pairs.any(|(own, other)| !own.is_nan() && !other.is_nan()) || own.is_blank()
    }

    pub fn scores(&self) -> Scores {
        let mut scores = Scores::default();
        scores.reset(1, 0);
        self.scores.iter().enumerate().for_each(|(class, &score)| scores.add(0, class, score));
        scores.set_decision(0, self.decision);
        scores
    }
}

/// Rows that have been predicted and wait for their labels.
#[derive(Serialize, Deserialize)]
pub struct Waiting {
    /// A row expires once this many later rows have been predicted.
    pub patience: u64,
    /// The class as which an expired row is learned, if any.
    pub expired_label: Option<String>,
    /// By row number.
    rows: BTreeMap<u64, Predicted>,
    #[serde(skip)]
    numbers: HashMap<Box<[u8]>, u64>,
}

impl Default for Waiting {
    fn default() -> Self {
        Self { patience: 100_000, expired_label: None, rows: BTreeMap::new(), numbers: HashMap::new() }
    }
}

impl Waiting {
    /// How many rows wait.
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// Adds a row whose id is not waiting.
    pub(super) fn add(&mut self, number: u64, row: Predicted) {
        self.index().insert(row.id.clone(), number);
        self.rows.insert(number, row);
    }

    pub(super) fn get(&mut self, id: &[u8]) -> Option<&Predicted> {
        let number = *self.index().get(id)?;
        self.rows.get(&number)
    }

    pub(super) fn take(&mut self, id: &[u8]) -> Option<Predicted> {
        let number = self.index().remove(id)?;
        self.rows.remove(&number)
    }

    /// The oldest row, if it has waited too long now that `rows` have been predicted.
    pub(super) fn take_expired(&mut self, rows: u64) -> Option<Predicted> {
        let (_, oldest) = self.rows.first_key_value().filter(|(number, _)| rows - **number >= self.patience)?;
        self.take(&oldest.id.clone())
    }

    fn index(&mut self) -> &mut HashMap<Box<[u8]>, u64> {
        if self.numbers.len() != self.rows.len() {
            self.numbers = self.rows.iter().map(|(number, row)| (row.id.clone(), *number)).collect();
        }
        &mut self.numbers
    }
}
