//! Chosen class shares for any generator.

use super::timing::Transition;
use super::{Drift, Generator};
use crate::data::{RowMut, Schema};
use crate::math::{Rng, argmin};
use crate::spec::{Entry, Recipe};
use crate::{Result, bail, params};

params! {
    pub struct ImbalanceParams {
        /// The stream whose rows are drawn by class.
        base: Recipe<dyn Generator> = "agrawal";
        /// Share of the last class; the others share the rest equally.
        minority: f64 = "0.1", 0..=1;
        /// That share after the drift, if it changes.
        final_minority: Option<f64> = "none", 0..=1;
        /// A weight for every class, in place of `minority`.
        shares: Option<Vec<f64>> = "none", 0..=1e9;
        /// Those weights after the drift, in place of `final_minority`.
        final_shares: Option<Vec<f64>> = "none", 0..=1e9;
        ..transition: Transition;
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "imbalance",
        "Another stream with chosen class shares, fixed or changing. Each row's class is drawn first, and then rows \
         of the base until one has it; the base's drifts stay at their rows.",
        |params: ImbalanceParams, seed| {
            let mut rng = Rng::new(seed);
            let base = params.base.build(rng.bits())?;
            let classes = base.schema().classes.len();
            let shares = |given: Option<Vec<f64>>, minority: f64| match given {
                None => Ok([vec![(1.0 - minority) / (classes - 1) as f64; classes - 1], vec![minority]].concat()),
                Some(shares) if shares.len() == classes && shares.iter().any(|&share| share > 0.0) => Ok(shares),
                Some(_) => bail!(Usage, "`{}` has {classes} classes, so give {classes} shares, not all 0", params.base),
            };
            let before = shares(params.shares, params.minority)?;
            let changes = params.final_shares.is_some() || params.final_minority.is_some();
            let after =
                changes.then(|| shares(params.final_shares, params.final_minority.unwrap_or(0.0))).transpose()?;
            Ok(Box::new(Imbalance { base, before, after, transition: params.transition, rng }) as Box<dyn Generator>)
        },
    )
    .with_default("width", "0")
}

/// A class that has not come in this many draws is taken not to exist.
const PATIENCE: usize = 1_000_000;

struct Imbalance {
    base: Box<dyn Generator>,
    before: Vec<f64>,
    after: Option<Vec<f64>>,
    transition: Transition,
    rng: Rng,
}

impl Generator for Imbalance {
    fn schema(&self) -> Schema {
        self.base.schema()
    }

    fn draw(&mut self, time: u64, row: RowMut<'_>) -> Result<u32> {
        let shares =
            self.after.as_ref().filter(|_| self.transition.is_new(time, &mut self.rng)).unwrap_or(&self.before);
        let class = self.rng.weighted(shares.iter().copied()) as u32;
        for _ in 0..PATIENCE {
            if self.base.draw(time, RowMut { numeric: row.numeric, nominal: row.nominal })? == class {
                return Ok(class);
            }
        }
        let name = self.schema().classes.name(class);
        bail!(
            Usage,
            "imbalance: the base stream has no rows of class {name} at row {time}; give that class the share 0"
        )
    }

    fn drifts(&self) -> Vec<Drift> {
        let mut drifts = self.base.drifts();
        drifts.extend(self.after.as_ref().map(|_| self.transition.interval.drift()));
        drifts.sort();
        drifts.dedup();
        drifts
    }

    fn minority(&self) -> Option<u32> {
        let from_last = argmin(self.before.iter().rev().map(|&share| if share > 0.0 { share } else { f64::MAX }));
        Some((self.before.len() - 1 - from_last) as u32)
    }
}
