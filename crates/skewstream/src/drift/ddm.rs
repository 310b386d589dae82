//! Detectors that compare an error rate with the best it has been.

use serde::{Deserialize, Serialize};

use super::{Detector, Observation, Signal};
use crate::math::{argmin, entry};
use crate::spec::Entry;
use crate::{Result, bail, params};

params! {
    pub struct Levels {
        /// Standard deviations above the best error rate that give a warning.
        warning_level: f64 = "2", 0..=100;
        /// Standard deviations above the best error rate that give an alarm.
        drift_level: f64 = "3", 0..=100;
        /// Inputs before the first test; for ddm_oci, rows of the minority class.
        warm_up: usize = "30", 1..=1e9;
    }
}

params! {
    pub struct OciParams {
        /// Factor by which a class's recall fades at each of its rows.
        recall_decay: f64 = "0.999", 0.5..=1;
        /// Factor by which the class shares fade at each row.
        share_decay: f64 = "0.99", 0.5..=1;
        ..levels: Levels;
    }
}

pub(super) fn entries() -> [Entry; 2] {
    [
        Entry::new(
            "ddm",
            "The drift detection method, for errors of 0 or 1 (Gama and others 2004). After a flawless start, the \
             first error is an alarm.",
            |levels, _| Ok(Box::new(Ddm { levels, rate: Rate::default() }) as Box<dyn Detector>),
        ),
        Entry::new(
            "ddm_oci",
            "DDM on the recall of the minority class, which sees drift that accuracy hides (Wang and others 2013).",
            |params, _| Ok(Box::new(DdmOci { params, shares: Vec::new(), misses: Vec::new() }) as Box<dyn Detector>),
        ),
    ]
}

/// An error rate, and its record: the rate and deviation with the lowest sum.
#[derive(Default, Serialize, Deserialize)]
struct Rate {
    inputs: usize,
    weight: f64,
    errors: f64,
    best: Option<(f64, f64)>,
}

impl Rate {
    fn update(&mut self, error: f64, decay: f64, levels: &Levels) -> Signal {
        self.inputs += 1;
        (self.weight, self.errors) = (decay * self.weight + 1.0, decay * self.errors + error);
        if self.inputs < levels.warm_up {
            return Signal::Stable;
        }
        let rate = self.errors / self.weight;
        let deviation = (rate * (1.0 - rate) / self.weight).max(0.0).sqrt();
        let (best, spread) =
            self.best.filter(|(best, spread)| best + spread < rate + deviation).unwrap_or((rate, deviation));
        self.best = Some((best, spread));
        match rate + deviation {
            level if level > best + levels.drift_level * spread => Signal::Drift,
            level if level > best + levels.warning_level * spread => Signal::Warning,
            _ => Signal::Stable,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Ddm {
    levels: Levels,
    rate: Rate,
}

#[typetag::serde(name = "ddm")]
impl Detector for Ddm {
    fn update(&mut self, observation: Observation) -> Result<Signal> {
        let error = observation.value();
        if !(0.0..=1.0).contains(&error) {
            bail!(Data, "`ddm` takes values from 0 to 1, not {error}; `adwin` and `page_hinkley` take any number");
        }
        let signal = self.rate.update(error, 1.0, &self.levels);
        if signal == Signal::Drift {
            self.rate = Rate::default();
        }
        Ok(signal)
    }
}

#[derive(Serialize, Deserialize)]
struct DdmOci {
    params: OciParams,
    shares: Vec<f64>,
    /// Each class's rate of misses, and the signal that it last gave.
    misses: Vec<(Rate, Signal)>,
}

#[typetag::serde(name = "ddm_oci")]
impl Detector for DdmOci {
    fn update(&mut self, observation: Observation) -> Result<Signal> {
        let label = observation.outcome("ddm_oci")?.0 as usize;
        self.shares.iter_mut().for_each(|share| *share *= self.params.share_decay);
        *entry(&mut self.shares, label) += 1.0;
        let (rate, signal) = entry(&mut self.misses, label);
        *signal = rate.update(observation.value(), self.params.recall_decay, &self.params.levels);
        if *signal == Signal::Drift {
            *rate = Rate::default();
        }
        let minority = argmin(self.shares.iter().map(|&share| if share > 0.0 { share } else { f64::INFINITY }));
        match self.misses.get(minority).map_or(Signal::Stable, |(_, signal)| *signal) {
            Signal::Drift if minority == label => {
                self.misses.clear();
                Ok(Signal::Drift)
            }
            Signal::Warning => Ok(Signal::Warning),
            _ => Ok(Signal::Stable),
        }
    }
}
