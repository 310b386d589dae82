//! Drift detectors, and a wrapper that restarts any learner on their alarms.

mod adwin;
mod bit_adwin;
mod ddm;
mod lfr;
mod mean_shift;
mod on_drift;
mod score;

pub(crate) use adwin::Adwin;
pub(crate) use bit_adwin::BitAdwin;
pub use score::DetectionScore;
use serde::{Deserialize, Serialize};

use crate::spec::{Component, Entry, Family};
use crate::{Result, bail};

/// What a detector makes of the stream so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// No change.
    #[default]
    Stable,
    /// A change may be under way.
    Warning,
    /// A change has happened.
    Drift,
}

/// One input of a detector.
#[derive(Clone, Copy, Debug)]
pub enum Observation {
    /// A number, such as a column's value, or 1 for an error and 0 otherwise.
    Value(f64),
    /// A row's class and a learner's prediction of it.
    Outcome {
        /// The true class.
        label: u32,
        /// The predicted class.
        prediction: u32,
    },
}

impl Observation {
    fn value(self) -> f64 {
        match self {
            // The squares of larger values would overflow and blind a detector for good.
            Self::Value(value) => value.clamp(-1e150, 1e150),
            Self::Outcome { label, prediction } => f64::from(u8::from(label != prediction)),
        }
    }

    fn outcome(self, detector: &str) -> Result<(u32, u32)> {
        match self {
            Self::Outcome { label, prediction } => Ok((label, prediction)),
            Self::Value(_) => {
                bail!(Usage, "`{detector}` needs labels and predictions: run it on a learner, not a column")
            }
        }
    }
}

/// Watches a series for change.
#[typetag::serde]
pub trait Detector: Send + Sync {
    /// Takes the next input, which must not be NaN.
    fn update(&mut self, observation: Observation) -> Result<Signal>;
}

impl Component for dyn Detector {
    const FAMILY: Family = Family::Detector;
}

pub(crate) fn entries() -> Vec<Entry> {
    [on_drift::entry()].into_iter().chain(mean_shift::entries()).chain(ddm::entries()).chain([lfr::entry()]).collect()
}
