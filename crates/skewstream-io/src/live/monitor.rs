//! How a running model is doing, as lines of JSON.

use std::io::Write;

use serde_json::{Value, json};
use skewstream::data::Scores;
use skewstream::drift::{Detector, Observation, Signal};
use skewstream::metrics::{Averaging, METRICS, Scorer, Scoring};
use skewstream::{Error, Result};

use crate::SavedModel;
use crate::read::same_class;

/// Scores the predictions whose labels have come, and watches them for drift. It starts afresh with each run.
pub struct Monitor {
    scorer: Scorer,
    detector: Box<dyn Detector>,
    alarms: u64,
    positive: Option<String>,
    lines: Box<dyn Write + Send>,
}

impl Monitor {
    /// A monitor whose metrics cover the last `window` labels.
    pub fn new(
        window: usize,
        detector: Box<dyn Detector>,
        positive: Option<String>,
        lines: Box<dyn Write + Send>,
    ) -> Self {
        Self {
            scorer: Scorer::new(Scoring::default(), Some(Averaging::Window(window))),
            detector,
            alarms: 0,
            positive,
            lines,
        }
    }

    /// Takes labelled rows with the scores that they were given. The first came as row `first`.
    pub(super) fn observe(&mut self, first: u64, labels: &[u32], weights: &[f64], scores: &Scores) -> Result<()> {
        self.scorer.add(labels, weights, scores);
        for (row, &label) in labels.iter().enumerate().filter(|(row, _)| weights[*row] > 0.0) {
            if self.detector.update(Observation::Outcome { label, prediction: scores.decision(row) })? == Signal::Drift
            {
                self.alarms += 1;
                self.write(&json!({"event": "drift", "row": first + row as u64}))?;
            }
        }
        Ok(())
    }

    pub(super) fn report(&mut self, saved: &SavedModel) -> Result<()> {
        let (recent, classes) = (self.scorer.recent(), &saved.encoding.schema.classes);
        let positive = self
            .positive
            .as_ref()
            .and_then(|name| same_class(classes, name.as_bytes()))
            .unwrap_or_else(|| self.scorer.whole().rarest());
        let per_class = |value: fn(&skewstream::metrics::ClassMetrics) -> Option<f64>| {
            classes.names().into_iter().zip(recent.classes.iter().map(value)).collect::<Value>()
        };
        let mut line = json!({
            "event": "status",
            "learned": saved.model.class_rows().iter().sum::<u64>(),
            "waiting": saved.waiting.count(),
            "alarms": self.alarms,
            "scored": self.scorer.scored(),
            "positive": classes.names().get(positive as usize),
            "shares": per_class(|class| class.share),
            "recall": per_class(|class| class.recall),
        });
        if let (Some(fields), Value::Object(counts)) = (line.as_object_mut(), json!(saved.counts)) {
            fields.extend(
                counts.into_iter().chain(
                    METRICS
                        .into_iter()
                        .zip(recent.scorecard(positive))
                        .map(|(name, value)| (name.to_owned(), json!(value))),
                ),
            );
        }
        self.write(&line)
    }

    fn write(&mut self, line: &Value) -> Result<()> {
        self.lines.write_all(format!("{line}\n").as_bytes()).map_err(Error::io("the status lines"))
    }
}
