//! `skewstream detect`.

use clap::Args;
use serde_json::{Value, json};
use skewstream::data::{Block, Kind, NO_CLASS, Scores, Source};
use skewstream::drift::{DetectionScore, Detector, Observation, Signal};
use skewstream::spec::{Recipe, Spec};
use skewstream::{Error, Model, Result, bail};
use skewstream_io::read::Reading;
use skewstream_io::{Origin, Stream};
use skewstream_report::words;

use crate::args::StreamArgs;
use crate::progress::Progress;
use crate::show;

/// Run drift detectors on a column or on a learner's errors
#[derive(Args)]
#[command(before_help = "\
Examples:
  skewstream detect 'sine1(drift=real)' -l hoeffding_tree      scored against the known drift
  skewstream detect sensor.csv --column temperature -d 'page_hinkley(threshold=200, direction=both)'")]
pub struct Detect {
    /// A detector's spec; may be repeated [default: all that fit]
    #[arg(short, long, value_name = "SPEC")]
    detector: Vec<String>,
    /// The learner whose errors are watched. It is never restarted [default: naive_bayes]
    #[arg(short, long, value_name = "SPEC")]
    learner: Option<String>,
    /// Watch a numeric column, or one of two categories, instead
    #[arg(long, value_name = "COL", conflicts_with = "learner")]
    column: Option<String>,
    /// Rows after a known drift's end within which an alarm is a hit
    #[arg(long, value_name = "N", default_value_t = 2000)]
    max_delay: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: StreamArgs,
}

const ON_ERRORS: [&str; 5] = ["adwin", "ddm", "page_hinkley", "cusum", "ddm_oci"];
const ON_COLUMNS: [&str; 3] = ["adwin(direction=both)", "page_hinkley(direction=both)", "cusum(direction=both)"];

struct Watcher {
    name: String,
    detector: Box<dyn Detector>,
    /// Rows counted from 0.
    alarms: Vec<u64>,
    failure: Option<Error>,
}

/// What the detectors see.
enum Series {
    Errors(Model, Scores),
    Label,
    Feature(Kind, usize),
}

impl Series {
    fn column(name: &str, stream: &Stream) -> Result<Self> {
        let schema = stream.schema();
        let is_it = |other: &str| other.to_lowercase() == name.to_lowercase();
        let exact = schema.features().iter().find(|feature| feature.name == name);
        match exact.or_else(|| schema.features().iter().find(|feature| is_it(&feature.name))) {
            Some(feature) => Ok(Self::Feature(feature.kind, feature.index)),
            None if is_it(&schema.label) => Ok(Self::Label),
            None => Err(Error::unknown(
                "column",
                name,
                schema.features().iter().map(|feature| &*feature.name).chain([&*schema.label]),
            )),
        }
    }

    fn observe(&mut self, block: &Block) -> Result<Vec<Option<Observation>>> {
        let rows = block.rows();
        let code = |code: f64| match code {
            2.0.. => bail!(
                Usage,
                "the column has more than two categories, which have no order to change in; watch a learner's errors instead"
            ),
            _ => Ok((!code.is_nan()).then_some(Observation::Value(code))),
        };
        match self {
            Self::Errors(model, scores) => {
                model.test_then_train(rows, scores)?;
                let outcome = |(row, &label): (usize, &u32)| {
                    (label != NO_CLASS).then(|| Observation::Outcome { label, prediction: scores.decision(row) })
                };
                Ok(rows.labels.iter().enumerate().map(outcome).collect())
            }
            Self::Label => rows
                .labels
                .iter()
                .map(|&label| code(if label == NO_CLASS { f64::NAN } else { f64::from(label) }))
                .collect(),
            Self::Feature(Kind::Nominal, index) => {
                rows.features.iter().map(|row| code(row.get(Kind::Nominal, *index))).collect()
            }
            Self::Feature(kind, index) => Ok(rows
                .features
                .iter()
                .map(|row| Some(row.get(*kind, *index)).filter(|x| !x.is_nan()).map(Observation::Value))
                .collect()),
        }
    }
}

impl Detect {
    pub fn run(self) -> Result<()> {
        let defaults = if self.column.is_some() { ON_COLUMNS.to_vec() } else { [&ON_ERRORS[..], &["lfr"]].concat() };
        let specs =
            if self.detector.is_empty() { defaults } else { self.detector.iter().map(String::as_str).collect() };
        let watcher = |text: &str| {
            let spec: Spec = text.parse()?;
            Ok(Watcher {
                name: spec.to_string(),
                detector: Recipe::new(&spec)?.build(self.input.seed)?,
                alarms: Vec::new(),
                failure: None,
            })
        };
        let mut watchers: Vec<Watcher> = specs.into_iter().map(watcher).collect::<Result<_>>()?;
        let (mut stream, mut series) = self.open()?;
        let (progress, mut block, mut rows) = (Progress::new(), Block::default(), 0);
        while {
            stream.read(&mut block, stream.schema().width().block_rows())?;
            !block.is_empty()
        } {
            let observations = series.observe(&block)?;
            for watcher in watchers.iter_mut().filter(|watcher| watcher.failure.is_none()) {
                let mut present =
                    (rows..).zip(&observations).filter_map(|(row, observation)| Some((row, (*observation)?)));
                let update = |(row, observation)| {
                    watcher
                        .detector
                        .update(observation)
                        .map(|signal| watcher.alarms.extend((signal == Signal::Drift).then_some(row)))
                };
                watcher.failure = present.try_for_each(update).err();
            }
            rows += block.len() as u64;
            progress.set(stream.progress(), || format!("{} rows", words::count(rows)));
        }
        drop(progress);
        let failure = watchers.iter_mut().find_map(|watcher| watcher.failure.take_if(|_| !self.detector.is_empty()));
        if let Some(failure) = failure {
            return Err(failure);
        }
        // A default that does not fit the stream is left out.
        watchers.retain(|watcher| watcher.failure.is_none());
        self.show(&watchers, &stream, rows)
    }

    fn open(&self) -> Result<(Stream, Series)> {
        let Some(column) = &self.column else {
            let model = Model::new(&self.learner.as_deref().unwrap_or("naive_bayes").parse()?, self.input.seed)?;
            return Ok((self.input.open()?, Series::Errors(model, Scores::default())));
        };
        let reading = Reading { label_optional: true, ..Reading::default() };
        let stream =
            Origin::find(&self.input.stream, "".as_ref())?.open(&self.input.options(), self.input.seed, reading)?;
        Series::column(column, &stream).map(|series| (stream, series))
    }

    fn show(&self, watchers: &[Watcher], stream: &Stream, rows: u64) -> Result<()> {
        let drifts = stream.drifts();
        let score = |watcher: &Watcher| {
            stream.generated().map(|_| DetectionScore::new(&watcher.alarms, &drifts, self.max_delay))
        };
        let alarm_rows = |watcher: &Watcher| watcher.alarms.iter().map(|row| row + 1).collect::<Vec<_>>();
        if self.json {
            let object = |watcher| json!({"detector": (watcher as &Watcher).name, "rows": rows, "alarms": alarm_rows(watcher), "score": score(watcher)});
            return show::print_json(&watchers.iter().map(object).collect::<Value>());
        }
        let row = |watcher: &Watcher| {
            let first: Vec<String> = alarm_rows(watcher).into_iter().take(5).map(words::count).collect();
            let mut cells = vec![
                watcher.name.clone(),
                first.join("  ") + if watcher.alarms.len() > 5 { "  ..." } else { "" },
                watcher.alarms.len().to_string(),
            ];
            if let Some(score) = score(watcher) {
                cells.extend([
                    format!("{} of {}", score.hits, drifts.len()),
                    score.mean_delay.map_or("n/a".to_owned(), words::short),
                    score.false_alarms.to_string(),
                ]);
            }
            cells
        };
        let header = ["detector", "alarms at rows", "alarms", "hits", "mean delay", "false alarms"];
        let watched = self
            .column
            .as_ref()
            .map_or(format!("the errors of {}", self.learner.as_deref().unwrap_or("naive_bayes")), |column| {
                format!("column `{column}`")
            });
        let known: String = drifts
            .iter()
            .map(|drift| {
                format!(
                    "\nA known drift runs from row {} to {}.",
                    words::count(drift.start + 1),
                    words::count(drift.end + 1)
                )
            })
            .collect();
        let table =
            show::table(&header[..if stream.generated().is_some() { 6 } else { 3 }], watchers.iter().map(row), 2);
        show::print(format!("{}: {} rows, watching {watched}{known}\n\n{table}", self.input.stream, words::count(rows)))
    }
}
