//! SMOTE (Chawla and others 2002), and training on a mix of real and synthetic rows.

use crate::data::{Block, Row, Scores};
use crate::math::Rng;
use crate::neighbours::{Search, Window};
use crate::{Member, Result};

/// Rows of categories tie by the thousand, and this many of them stand for the rest.
const MOST_TIES: usize = 32;

/// Real and synthetic rows in the order in which a learner is to see them.
#[derive(Default)]
pub(super) struct Mix {
    rows: Block,
    real: Vec<usize>,
    search: Search,
}

impl Mix {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn add_real(&mut self, (row, label, weight): (Row<'_>, u32, f64)) {
        self.real.push(self.rows.len());
        self.rows.push_row(row, label, weight);
    }

    /// Adds a row made from row `seed` of a class's window and its `k` nearest neighbours there.
    pub fn add_synthetic(&mut self, class: &Window, seed: usize, k: usize, rng: &mut Rng) {
        let (label, weight) = class.tags[seed];
        self.rows.widen(class.width());
        let mut row = self.rows.push(label, weight);
        class.copy_row(seed, &mut row);
        let neighbours = self.search.near_member(class, seed, k, MOST_TIES);
        let Some(&(_, partner)) = neighbours.get(rng.below(neighbours.len())) else { return };
        let numeric = class.width().numeric;
        for (feature, value) in row.numeric[..numeric].iter_mut().enumerate() {
            *value += rng.unit() * (class.value(partner, feature) - *value);
        }
        for (feature, code) in (numeric..class.width().total()).zip(row.nominal) {
            let codes = neighbours.iter().map(|&(_, neighbour)| class.value(neighbour, feature));
            *code = most_frequent(codes.chain([*code]));
        }
    }

    /// Tests and trains a learner on all the rows, and resets `scores` to those of the real ones.
    pub fn teach(&self, learner: &mut Member, scores: &mut Scores) -> Result<()> {
        let mut all = Scores::default();
        learner.test_then_train(self.rows.rows(), &mut all)?;
        scores.reset(self.real.len(), 0);
        for class in 0..all.classes() {
            scores.class_mut(class).iter_mut().zip(&self.real).for_each(|(score, &row)| *score = all.get(row, class));
        }
        self.real.iter().enumerate().for_each(|(index, &row)| scores.set_decision(index, all.decision(row)));
        Ok(())
    }
}

/// The most frequent code, the lowest on ties. Missing values have no vote.
fn most_frequent(codes: impl Iterator<Item = f64> + Clone) -> f64 {
    let codes = codes.filter(|code| !code.is_nan());
    let Some(first) = codes.clone().next() else { return f64::NAN };
    if codes.clone().map(|code| if code == first { 1 } else { -1 }).sum::<i32>() > 0 {
        return first;
    }
    let mut codes: Vec<u32> = codes.map(|code| code as u32).collect();
    codes.sort_unstable();
    codes.chunk_by(|a, b| a == b).rev().max_by_key(|run| run.len()).map_or(first, |run| f64::from(run[0]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Width;

    #[test]
    fn a_synthetic_row_lies_between_near_rows_and_takes_their_category() {
        let mut block = Block::new(Width { numeric: 1, nominal: 1 });
        for (x, code) in [(0.0, 0.0), (1.0, 1.0), (2.0, 1.0), (100.0, 2.0), (101.0, 2.0)] {
            let row = block.push(1, 1.0);
            (row.numeric[0], row.nominal[0]) = (x, code);
        }
        let (mut class, mut mix, mut rng) = (Window::default(), Mix::default(), Rng::new(1));
        block.rows().iter().for_each(|(row, label, weight)| class.push(row, label, weight));
        (0..50).for_each(|_| mix.add_synthetic(&class, 0, 2, &mut rng));
        assert!(
            mix.rows
                .rows()
                .iter()
                .all(|(row, label, _)| (0.0..2.0).contains(&row.numeric()[0]) && row.nominal() == [1.0] && label == 1)
        );
        assert!(mix.rows.rows().features.iter().any(|row| row.numeric()[0] > 1.0));
    }
}
