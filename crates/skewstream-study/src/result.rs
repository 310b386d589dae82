//! The result of one run, with its classes and metrics by name.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use skewstream::Result;
use skewstream::data::Source;
use skewstream::evaluate::{Checkpoint, Outcome};
use skewstream::generate::Drift;
use skewstream::metrics::{ClassMetrics, METRICS, Scorecard};
use skewstream_io::Stream;

/// The names of a run's scores: the two ranking scores, each metric of the whole stream, and each one's mean over
/// the curve, called `mean_` and its name.
pub fn score_names() -> Vec<String> {
    let ranking = ["window_gmean", "window_kappa"].into_iter().chain(METRICS).map(str::to_owned);
    ranking.chain(METRICS.iter().map(|name| format!("mean_{name}"))).collect()
}

/// The values that [`score_names`] names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores(pub Vec<Option<f64>>);

impl Scores {
    /// Where a score stands among them.
    pub fn position(name: &str) -> Result<usize> {
        let names = score_names();
        names
            .iter()
            .position(|known| known == name)
            .ok_or_else(|| skewstream::Error::unknown("metric", name, names.iter().map(String::as_str)))
    }

    /// A score by name; none if it is undefined or unknown.
    pub fn get(&self, name: &str) -> Option<f64> {
        *self.0.get(Self::position(name).ok()?)?
    }
}

/// A checkpoint of a curve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Rows of the stream so far.
    pub row: u64,
    /// The metrics of the rows that the evaluator covers here.
    pub metrics: Scorecard,
    /// The learner's CPU time so far.
    pub cpu_seconds: f64,
    /// Its peak memory so far.
    pub peak_bytes: Option<u64>,
    /// Its own figures.
    pub state: IndexMap<String, f64>,
}

/// The result of one learner on one stream with one seed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunResult {
    /// Why the run failed, if it did. It then has no scores.
    pub error: Option<String>,
    /// Rows of the stream.
    pub rows: u64,
    /// The learner's own CPU time.
    pub cpu_seconds: f64,
    /// The most memory that the learner held; unknown for one from another library.
    pub peak_bytes: Option<u64>,
    /// The class that the minority metrics are about.
    pub positive: Option<String>,
    /// The scores.
    pub scores: Scores,
    /// The whole-stream metrics of each class.
    pub classes: IndexMap<String, ClassMetrics>,
    /// The learner's own figures at the end.
    pub state: IndexMap<String, f64>,
    /// The drifts known to be in the stream.
    pub drifts: Vec<Drift>,
    /// The checkpoints.
    pub curve: Vec<Point>,
}

fn state(checkpoint: &Checkpoint) -> IndexMap<String, f64> {
    checkpoint.gauges.iter().map(|(name, value)| ((*name).to_owned(), *value)).collect()
}

impl RunResult {
    /// The result of a run that failed.
    pub fn failed(reason: impl ToString) -> Self {
        Self { error: Some(reason.to_string()), ..Self::default() }
    }

    /// The result of a run over a stream that has been read to its end.
    pub fn new(outcome: &Outcome, stream: &Stream) -> Result<Self> {
        let (whole, names) = (&outcome.whole, stream.schema().classes.names());
        let positive = stream.positive(whole.metrics.rarest())?;
        let ranking = [outcome.window_gmean, outcome.window_kappa].into_iter();
        let point = |point: &Checkpoint| {
            let Checkpoint { row, cpu_seconds, peak_bytes, .. } = *point;
            Point { row, metrics: point.metrics.scorecard(positive), cpu_seconds, peak_bytes, state: state(point) }
        };
        Ok(Self {
            error: None,
            rows: whole.row,
            cpu_seconds: whole.cpu_seconds,
            peak_bytes: whole.peak_bytes,
            positive: names.get(positive as usize).cloned(),
            scores: Scores(
                ranking.chain(whole.metrics.scorecard(positive)).chain(outcome.curve_mean(positive)).collect(),
            ),
            classes: names
                .into_iter()
                .zip(whole.metrics.classes.iter().cloned().chain(std::iter::repeat(ClassMetrics::default())))
                .collect(),
            state: state(whole),
            drifts: stream.drifts(),
            curve: outcome.curve.iter().map(point).collect(),
        })
    }

    /// The result as JSON fields, with `null` for what is undefined.
    pub fn to_json(&self) -> Map<String, Value> {
        let mut fields = Map::new();
        let mut put = |name: &str, value: Value| fields.insert(name.to_owned(), value);
        put("rows", json!(self.rows));
        put("cpu_seconds", json!(self.cpu_seconds));
        put("peak_bytes", json!(self.peak_bytes));
        put("error", json!(self.error));
        put("positive", json!(self.positive));
        for (position, name) in
            score_names().iter().enumerate().filter(|(_, name)| !(self.curve.is_empty() && name.starts_with("mean_")))
        {
            put(name, json!(self.scores.0.get(position)));
        }
        type Pick = fn(&ClassMetrics) -> Option<f64>;
        let per_class: [(&str, Pick); 5] = [
            ("share", |c| c.share),
            ("recall", |c| c.recall),
            ("precision", |c| c.precision),
            ("f1", |c| c.f1),
            ("f_beta", |c| c.f_beta),
        ];
        for (name, metric) in per_class {
            put(name, self.classes.iter().map(|(class, metrics)| (class.clone(), json!(metric(metrics)))).collect());
        }
        put("state", json!(self.state));
        let point = |point: &Point| {
            let costs = [
                ("row", json!(point.row)),
                ("cpu_seconds", json!(point.cpu_seconds)),
                ("peak_bytes", json!(point.peak_bytes)),
            ];
            let metrics = METRICS.into_iter().zip(point.metrics.map(|value| json!(value)));
            costs.into_iter().chain(metrics).chain([("state", json!(point.state))]).collect::<Value>()
        };
        if !self.curve.is_empty() {
            put("curve", self.curve.iter().map(point).collect());
        }
        fields
    }
}

/// A message about reading a file, with a plan's keys in place of the command line's options.
pub fn options_as_keys(message: &str) -> String {
    let keys = ["label", "positive", "binary", "numeric", "nominal", "delimiter", "decimal", "missing"];
    keys.iter().fold(message.to_owned(), |message, key| message.replace(&format!("--{key}"), &format!("`{key}`")))
}
