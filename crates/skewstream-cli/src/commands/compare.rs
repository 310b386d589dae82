//! `skewstream compare`.

use std::path::PathBuf;

use clap::Args;
use skewstream::data::Source;
use skewstream::{Result, bail};
use skewstream_io::Stream;
use skewstream_io::write::{Output, Predictions};
use skewstream_report::words;
use skewstream_study::{Comparison, Contender, LINE_UP, Results, Settings};

use super::report::write_report;
use crate::args::{ProtocolArgs, StreamArgs, all_cores, thread_count};
use crate::progress::Progress;
use crate::show;

/// Compare learners on one stream
#[derive(Args)]
#[command(before_help = "\
Examples:
  skewstream compare 'sine1(drift=real)'
  skewstream compare payments.csv --label is_fraud -l hat -l 'oob(size=20)' --report report.html")]
pub struct Compare {
    /// A learner's spec; may be repeated [default: a line-up of the best]
    #[arg(short, long, value_name = "SPEC")]
    learner: Vec<String>,
    #[command(flatten)]
    protocol: ProtocolArgs,
    /// Threads to use; results do not depend on it
    #[arg(long, value_name = "N", default_value_t = all_cores(), value_parser = thread_count())]
    threads: usize,
    /// Write every prediction to a CSV, JSON Lines or Parquet file
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Write an HTML report
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: StreamArgs,
}

impl Compare {
    pub fn run(self) -> Result<()> {
        let learners =
            if self.learner.is_empty() { Comparison::prepare(&LINE_UP)? } else { Comparison::prepare(&self.learner)? };
        let mut settings =
            Settings { seed: self.input.seed, threads: self.threads, protocol: self.protocol.protocol()? };
        if self.report.is_some() && settings.protocol.evaluator.is_none() {
            settings.protocol.evaluator = Some("window".parse()?);
        }
        let mut stream = self.input.open()?;
        let report = self
            .report
            .as_ref()
            .map(|path| Output::create(path, stream.file()).map(|output| (path, output)))
            .transpose()?;
        let start = |path: &PathBuf| Predictions::start(path, &stream, learners.iter().map(|(name, _)| name.clone()));
        let (predictions, progress, mut rows) = (self.predictions.as_ref().map(start).transpose()?, Progress::new(), 0);
        let comparison = Comparison::run(&mut stream, learners, &settings, predictions, |step| {
            rows += step.rows.len() as u64;
            progress.set(step.source.progress(), || format!("{} rows", words::count(rows)));
            Ok(())
        })?;
        drop(progress);
        stream.spelling_notes().for_each(|note| show::note(format!("note: {note}")));
        let summary = summary(&self.input.stream, &stream, &comparison, self.input.options().positive.is_some());
        if self.json {
            show::note(summary);
            show::print_json(&comparison.to_json(&comparison.learners))?;
        } else {
            show::print(format!("{summary}\n\n{}\n\n{}", table(&comparison), verdict(&comparison)))?;
        }
        if let Some((path, output)) = report {
            let words: Vec<String> = std::env::args_os()
                .skip_while(|word| word != "compare")
                .map(|word| shell_word(&word.to_string_lossy()))
                .collect();
            let results = Results::of_comparison(
                &comparison,
                &self.input.stream,
                &settings,
                &format!("skewstream {}", words.join(" ")),
            );
            write_report(&results, path, Some(output))?;
        }
        let failures: Vec<String> = comparison
            .learners
            .iter()
            .filter_map(|learner| Some(format!("{} failed: {}", learner.name, learner.failure.as_ref()?)))
            .collect();
        if !failures.is_empty() {
            bail!(Data, "{}", failures.join("\n"));
        }
        Ok(())
    }
}

/// A word as a shell must be given it.
fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./=:,".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', "'\\''")) }
}

fn summary(name: &str, stream: &Stream, comparison: &Comparison, chosen: bool) -> String {
    let (schema, result) = (stream.schema(), &comparison.baselines[0].result);
    format!(
        "{name}: {}, {}, {}\nThe label is `{}`. The {} class is `{}`, with {} of the rows.",
        words::counted(result.rows as usize, "row", "rows"),
        words::counted(schema.features().len(), "feature", "features"),
        words::counted(schema.classes.len(), "class", "classes"),
        schema.label,
        if chosen { "positive" } else { "rare" },
        result.positive.as_deref().unwrap_or_default(),
        words::percent(result.scores.get("minority_share")),
    )
}

const COLUMNS: [(&str, &str); 7] = [
    ("window\nG-mean", "window_gmean"),
    ("window\nkappa", "window_kappa"),
    ("rare\nrecall", "minority_recall"),
    ("rare\nprecision", "minority_precision"),
    ("\nG-mean", "gmean"),
    ("ROC\nAUC", "roc_auc"),
    ("\naccuracy", "accuracy"),
];

fn table(comparison: &Comparison) -> String {
    let curve = (!comparison.baselines[0].result.curve.is_empty()).then_some(("curve\nG-mean", "mean_gmean"));
    let columns = || COLUMNS.into_iter().chain(curve);
    let row = |Contender { name, result, .. }: &Contender| match result.error {
        Some(_) => vec![name.clone(), "failed".to_owned()],
        None => {
            let costs = [words::seconds(result.cpu_seconds), words::bytes(result.peak_bytes.map(|bytes| bytes as f64))];
            [name.clone()]
                .into_iter()
                .chain(columns().map(|(_, metric)| words::score(result.scores.get(metric))))
                .chain(costs)
                .collect()
        }
    };
    let header: Vec<&str> = ["\nlearner"]
        .into_iter()
        .chain(columns().map(|(title, _)| title))
        .chain(["CPU\ntime", "peak\nmemory"])
        .collect();
    let divider = [vec![String::new()], vec!["baselines:".to_owned()]];
    show::table(
        &header,
        comparison.learners.iter().map(row).chain(divider).chain(comparison.baselines.iter().map(row)),
        1,
    )
}

fn verdict(comparison: &Comparison) -> String {
    let score = |learner: &Contender| learner.result.scores.get("window_gmean");
    let baseline = comparison.best_baseline();
    let baseline_text = format!("the best baseline, {} ({})", baseline.name, words::score(score(baseline)));
    let verdict = match comparison.winner() {
        Some(winner) => format!(
            "Best by window G-mean: {} ({}), ahead of {baseline_text}.",
            winner.name,
            words::score(score(winner))
        ),
        None if score(baseline).is_none() => "No learner can be ranked: the rows hold only one class.".to_owned(),
        None => format!("No learner beats {baseline_text}, by window G-mean."),
    };
    verdict
        + "\nG-mean is the geometric mean of the classes' recalls, so it is high only if the rare class is caught too.\
           \nWindow scores are means over blocks of about 1,000 rows. Each row is predicted before it is learned."
}
