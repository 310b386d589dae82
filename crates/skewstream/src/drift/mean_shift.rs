//! Detectors of a change in the mean of any series.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::{Adwin, Detector, Observation, Signal};
use crate::spec::{Entry, choice};
use crate::{Result, params};

choice! {
    pub enum Direction {
        Up = "up",
        Down = "down",
        Both = "both",
    }
}

impl Direction {
    fn covers(self, change: Ordering) -> bool {
        matches!((self, change), (Self::Both, _) | (Self::Up, Ordering::Greater) | (Self::Down, Ordering::Less))
    }
}

params! {
    pub struct Watching {
        /// The changes that raise an alarm; up is a rising error.
        direction: Direction = "up";
    }
}

params! {
    pub struct AdwinParams {
        /// Allowed chance of a false cut.
        confidence: f64 = "0.002", 1e-300..=1;
        ..watching: Watching;
    }
}

params! {
    pub struct SumParams {
        /// Change of the mean, per input, that is tolerated.
        tolerance: f64 = "0.005", 0..=1e300;
        /// Accumulated change that raises an alarm.
        threshold: f64 = "50", 0..=1e300;
        /// Inputs before the first test.
        warm_up: usize = "30", 1..=1e9;
        ..watching: Watching;
    }
}

params! {
    pub struct PageHinkleyParams {
        /// Factor by which the accumulated change fades at each input.
        decay: f64 = "0.9999", 0..=1;
        ..sum: SumParams;
    }
}

pub(super) fn entries() -> [Entry; 3] {
    let cumulative =
        |params, decay| Box::new(CumulativeSum { params, decay, state: Sums::default() }) as Box<dyn Detector>;
    [
        Entry::new(
            "adwin",
            "An adaptive window that is cut where its two parts have different means (Bifet and Gavaldà 2007). Its \
             bound assumes values in a range of about 1. Cuts are sought every 32 inputs, and a run of checks that \
             go on cutting the same way is one alarm.",
            |params: AdwinParams, _| {
                let (window, direction) = (Adwin::new(params.confidence), params.watching.direction);
                Ok(Box::new(AdwinDetector { window, direction, inputs: 0.0, last_alarm: None }) as Box<dyn Detector>)
            },
        ),
        Entry::new(
            "page_hinkley",
            "The Page-Hinkley test: the fading sum of deviations from the mean, against its lowest value so far.",
            move |params: PageHinkleyParams, _| Ok(cumulative(params.sum, params.decay)),
        ),
        Entry::new("cusum", "The cumulative sum of deviations from the mean (Page 1954).", move |params, _| {
            Ok(cumulative(params, 1.0))
        }),
    ]
}

#[derive(Serialize, Deserialize)]
struct AdwinDetector {
    window: Adwin,
    direction: Direction,
    inputs: f64,
    /// When the last change was found, and whether it was a rise.
    last_alarm: Option<(f64, bool)>,
}

#[typetag::serde(name = "adwin")]
impl Detector for AdwinDetector {
    fn update(&mut self, observation: Observation) -> Result<Signal> {
        self.inputs += 1.0;
        let Some(change) = self.window.update(observation.value()) else { return Ok(Signal::Stable) };
        // While the window reaches back past the last alarm, a cut the same way only sheds more of the old concept.
        let start = self.inputs - self.window.width();
        if self.last_alarm.is_some_and(|(at, rose)| rose == change.is_gt() && start < at) {
            return Ok(Signal::Stable);
        }
        self.last_alarm = Some((self.inputs, change.is_gt()));
        Ok(if self.direction.covers(change) { Signal::Drift } else { Signal::Stable })
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Sums {
    count: f64,
    mean: f64,
    /// For rises and for falls: the sum, and its lowest value.
    sides: [(f64, f64); 2],
}

/// Without decay, a sum's distance from its lowest value is the CUSUM statistic.
#[derive(Serialize, Deserialize)]
struct CumulativeSum {
    params: SumParams,
    decay: f64,
    state: Sums,
}

#[typetag::serde(name = "cumulative_sum")]
impl Detector for CumulativeSum {
    fn update(&mut self, observation: Observation) -> Result<Signal> {
        let (state, value) = (&mut self.state, observation.value());
        state.count += 1.0;
        state.mean += (value - state.mean) / state.count;
        let mut alarm = false;
        for ((sum, lowest), change) in state.sides.iter_mut().zip([Ordering::Greater, Ordering::Less]) {
            *sum = self.decay * *sum + f64::from(change as i8) * (value - state.mean) - self.params.tolerance;
            *lowest = lowest.min(*sum);
            alarm |= self.params.watching.direction.covers(change) && *sum - *lowest > self.params.threshold;
        }
        if alarm && state.count >= self.params.warm_up as f64 {
            *state = Sums::default();
            return Ok(Signal::Drift);
        }
        Ok(Signal::Stable)
    }
}
