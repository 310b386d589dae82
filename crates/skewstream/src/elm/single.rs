//! A single network as a learner.

use serde::{Deserialize, Serialize};

use super::INPUT_LIMIT;
use super::network::Network;
use crate::data::{Features, Row, Rows, Scores};
use crate::linear::{Inputs, Scaler};
use crate::math::vector::*;
use crate::spec::Entry;
use crate::{Learner, Result};

pub(super) fn entries() -> [Entry; 2] {
    let build = |balanced| {
        move |params, seed| {
            Ok(Box::new(Elm { scaler: Scaler::default(), network: Network::new(&params, balanced, seed) })
                as Box<dyn Learner>)
        }
    };
    [
        Entry::new(
            "os_elm",
            "The online sequential extreme learning machine: least squares on a random hidden layer (Liang and others \
             2006). Inputs are standardised as they come. It never forgets.",
            build(false),
        ),
        Entry::new(
            "wos_elm",
            "As os_elm, but every class weighs the same in the fit (Mirza, Lin and Toh 2013).",
            build(true),
        ),
    ]
}

#[derive(Serialize, Deserialize)]
struct Elm {
    scaler: Scaler,
    network: Network,
}

impl Elm {
    /// Scores a row, and leaves its activations in `hidden`.
    #[inline(always)]
    fn score<S: Simd>(
        &self,
        simd: S,
        row: Row<'_>,
        (inputs, hidden): &mut (Inputs, Vec<Lanes>),
        index: usize,
        scores: &mut Scores,
    ) {
        self.scaler.scale(simd, row, INPUT_LIMIT, inputs);
        self.network.activate(simd, inputs, hidden);
        for class in 0..self.network.classes() {
            scores.add(index, class, self.network.score(simd, hidden, class));
        }
    }
}

#[typetag::serde(name = "elm")]
impl Learner for Elm {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        scores.reset(rows.len(), 0);
        let mut work = Default::default();
        vectorized!(simd => for index in 0..rows.len() {
            self.score(simd, rows.row(index), &mut work, index, scores);
        });
        scores.normalize();
        Ok(())
    }

    fn learn(&mut self, rows: Rows<'_>) -> Result<()> {
        self.test_then_train(rows, &mut Scores::default())
    }

    fn test_then_train(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<()> {
        scores.reset(rows.len(), 0);
        let mut work = Default::default();
        vectorized!(simd => for index in 0..rows.len() {
            let row = rows.features.row(index);
            self.score(simd, row, &mut work, index, scores);
            self.network.learn(&work.1, rows.labels[index], rows.weights[index]);
            self.scaler.learn(simd, row);
            self.network.connect(&self.scaler);
        });
        scores.normalize();
        Ok(())
    }
}
