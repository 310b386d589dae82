//! A learner from an outside crate. Once registered, it stands in any spec, also as the base of an ensemble.

use serde::{Deserialize, Serialize};
use skewstream::data::{Block, Features, Rows, Scores, Source};
use skewstream::generate::Generated;
use skewstream::spec::{Entry, register};
use skewstream::{Learner, Model, Result, params};

params! {
    pub struct CentroidParams {
        /// How far a class's mean moves towards each of its rows.
        rate: f64 = "0.02", 0..=1;
    }
}

#[derive(Serialize, Deserialize)]
struct Centroids {
    params: CentroidParams,
    means: Vec<Vec<f64>>,
}

#[typetag::serde(name = "centroids")]
impl Learner for Centroids {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        scores.reset(rows.len(), 0);
        for (index, row) in rows.iter().enumerate() {
            for (class, mean) in self.means.iter().enumerate().filter(|(_, mean)| !mean.is_empty()) {
                let squares = mean.iter().zip(row.numeric()).map(|(mean, value)| (mean - value).powi(2));
                scores.add(index, class, 1.0 / (1e-9 + squares.filter(|square| square.is_finite()).sum::<f64>()));
            }
        }
        scores.normalize();
        Ok(())
    }

    fn learn(&mut self, rows: Rows<'_>) -> Result<()> {
        for (row, label, weight) in rows.iter() {
            self.means.resize(self.means.len().max(label as usize + 1), Vec::new());
            let means = &mut self.means[label as usize];
            means.resize(means.len().max(row.numeric().len()), 0.0);
            for (mean, value) in means.iter_mut().zip(row.numeric()).filter(|(_, value)| !value.is_nan()) {
                *mean += (self.params.rate * weight).min(1.0) * (value - *mean);
            }
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    register(Entry::new("centroids", "Predicts the class whose fading mean is nearest.", |params, _seed| {
        Ok(Box::new(Centroids { params, means: Vec::new() }) as Box<dyn Learner>)
    }))?;
    let (mut block, mut scores) = (Block::default(), Scores::default());
    Generated::new(&"sine1".parse()?, 1, 10_000)?.read(&mut block, 10_000)?;
    Model::new(&"oob(base=centroids(rate=0.01))".parse()?, 1)?.test_then_train(block.rows(), &mut scores)?;
    let right = (0..block.len()).filter(|&row| scores.decision(row) == block.rows().labels[row]).count();
    println!("{right} of {} rows right", block.len());
    Ok(())
}
