//! Scoring alarms against known drifts.

use serde::Serialize;

use crate::generate::Drift;

/// How well some alarms match the drifts of a stream.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DetectionScore {
    /// Drifts with an alarm between their start and the allowed delay after their end.
    pub hits: usize,
    /// Drifts without one.
    pub misses: usize,
    /// Alarms outside every such interval. Further alarms within one count neither way.
    pub false_alarms: usize,
    /// The mean number of rows from a drift's start to its first alarm.
    pub mean_delay: Option<f64>,
    /// Hits among hits and false alarms.
    pub precision: Option<f64>,
}

impl DetectionScore {
    /// Scores alarms, given as rows counted from 0 in rising order.
    pub fn new(alarms: &[u64], drifts: &[Drift], allowed_delay: u64) -> Self {
        let covers =
            |drift: &Drift, alarm: u64| (drift.start..=drift.end.saturating_add(allowed_delay)).contains(&alarm);
        // An alarm is credited to the latest drift that it can stand for.
        let cause = |alarm: u64| drifts.iter().filter(|drift| covers(drift, alarm)).max_by_key(|drift| drift.start);
        let first_alarm = |drift| alarms.iter().find(|&&alarm| cause(alarm) == Some(drift));
        let delays: Vec<f64> =
            drifts.iter().filter_map(|drift| Some((first_alarm(drift)? - drift.start) as f64)).collect();
        let (hits, false_alarms) = (delays.len(), alarms.iter().filter(|&&alarm| cause(alarm).is_none()).count());
        let precision = (hits + false_alarms > 0).then(|| hits as f64 / (hits + false_alarms) as f64);
        Self { hits, misses: drifts.len() - hits, false_alarms, mean_delay: crate::math::mean(delays), precision }
    }
}
