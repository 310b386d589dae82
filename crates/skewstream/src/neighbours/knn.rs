//! The k-nearest-neighbours learner.

use serde::{Deserialize, Serialize};

use super::{Search, Window};
use crate::data::{Features, Row, Rows, Scores};
use crate::drift::BitAdwin;
use crate::spec::Entry;
use crate::{Description, Learner, Result, params};

params! {
    pub struct KnnParams {
        /// Neighbours that vote. All that tie with the last vote too.
        k: usize = "10", 1..=10_000;
        /// Latest rows kept.
        window: usize = "1000", 1..=1e6;
        /// Whether numeric features are scaled by their range in the window.
        scale: bool = "true";
        /// Whether an ADWIN on the errors shortens the window after a change.
        adaptive: bool = "false";
    }
}

pub(crate) fn entry() -> Entry {
    Entry::new(
        "knn",
        "The vote of the nearest rows in a sliding window. Each neighbour votes with its row's weight.",
        |params: KnnParams, _| {
            let errors = params.adaptive.then(|| BitAdwin::new(0.002));
            Ok(Box::new(Knn { params, window: Window::default(), errors }) as Box<dyn Learner>)
        },
    )
}

#[derive(Serialize, Deserialize)]
struct Knn {
    params: KnnParams,
    window: Window,
    errors: Option<BitAdwin>,
}

impl Knn {
    fn vote(&self, search: &mut Search, row: Row<'_>, index: usize, scores: &mut Scores) {
        for &(_, neighbour) in search.near_row(&self.window, row, self.params.k, self.params.scale) {
            let (label, weight) = self.window.tags[neighbour];
            scores.add(index, label as usize, weight);
        }
    }

    fn store(&mut self, (row, label, weight): (Row<'_>, u32, f64), keep: usize) {
        self.window.push(row, label, weight);
        self.window.keep_last(keep.min(self.params.window));
    }
}

#[typetag::serde(name = "knn")]
impl Learner for Knn {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        scores.reset(rows.len(), 0);
        let mut search = Search::default();
        rows.iter().enumerate().for_each(|(index, row)| self.vote(&mut search, row, index, scores));
        scores.normalize();
        Ok(())
    }

    fn learn(&mut self, rows: Rows<'_>) -> Result<()> {
        if self.errors.is_some() {
            return self.test_then_train(rows, &mut Scores::default());
        }
        rows.iter().for_each(|row| self.store(row, usize::MAX));
        Ok(())
    }

    fn test_then_train(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<()> {
        scores.reset(rows.len(), 0);
        let mut search = Search::default();
        for (index, (row, label, weight)) in rows.iter().enumerate() {
            self.vote(&mut search, row, index, scores);
            let cut = |errors: &mut BitAdwin| errors.update(scores.decision(index) != label).map(|_| errors.width());
            let keep = self.errors.as_mut().and_then(cut);
            self.store((row, label, weight), keep.unwrap_or(usize::MAX));
        }
        scores.normalize();
        Ok(())
    }

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        description.add("stored_rows", self.window.len() as f64);
    }
}
