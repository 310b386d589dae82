//! Restarting a learner when a detector raises an alarm.

use serde::{Deserialize, Serialize};

use super::{Detector, Observation, Signal};
use crate::data::{Features, Rows, Scores};
use crate::learner::{Stepwise, learn_by_steps};
use crate::math::Rng;
use crate::spec::{Entry, Recipe};
use crate::{Description, Learner, Member, Result, params};

params! {
    pub struct OnDriftParams {
        /// The learner to watch.
        base: Recipe<dyn Learner> = "naive_bayes";
        /// The detector that sees its predictions.
        detector: Recipe<dyn Detector> = "ddm";
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "on_drift",
        "Replaces a learner when a detector raises an alarm. Its successor has learned the rows of the warning that \
         led up to the alarm.",
        |params: OnDriftParams, seed| {
            let mut rng = Rng::new(seed);
            let (current, detector) = (Member::new(&params.base, rng.bits())?, params.detector.build(rng.bits())?);
            Ok(Box::new(OnDrift { base: params.base, current, spare: None, detector, alarms: 0, rng })
                as Box<dyn Learner>)
        },
    )
}

/// The learner runs this far ahead of the detector. An alarm discards it, and with it the rows learned too early.
const LOOKAHEAD: usize = 128;

#[derive(Serialize, Deserialize)]
struct OnDrift {
    base: Recipe<dyn Learner>,
    current: Member,
    spare: Option<Member>,
    detector: Box<dyn Detector>,
    alarms: u64,
    rng: Rng,
}

impl Stepwise for OnDrift {
    fn step(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<usize> {
        let rows = rows.slice(0..rows.len().min(LOOKAHEAD));
        self.current.test_then_train(rows, scores)?;
        for (row, &label) in rows.labels.iter().enumerate() {
            let signal = self.detector.update(Observation::Outcome { label, prediction: scores.decision(row) })?;
            let spare = self.spare.take();
            if signal == Signal::Stable {
                continue;
            }
            let mut spare = spare.map_or_else(|| Member::new(&self.base, self.rng.bits()), Ok)?;
            spare.learn(rows.slice(row..row + 1))?;
            if signal == Signal::Drift {
                (self.current, self.alarms) = (spare, self.alarms + 1);
                scores.truncate(row + 1);
                return Ok(row + 1);
            }
            self.spare = Some(spare);
        }
        Ok(rows.len())
    }
}

#[typetag::serde(name = "on_drift")]
impl Learner for OnDrift {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        self.current.predict(rows, scores)
    }

    learn_by_steps!();

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        description.add("restarts", self.alarms as f64);
        self.current.describe(description);
    }
}
