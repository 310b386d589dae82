//! The HTML report: one file that needs no network.
//!
//! What a choice of metric or stream shows is drawn here in advance and packed. The page only unpacks and hides.

use std::io::Write;

use base64::Engine;
use indexmap::{IndexMap, IndexSet};
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;
use serde_json::{Value, json};
use skewstream::metrics::METRICS;
use skewstream::{Error, Result};
use skewstream_study::Results;

use crate::chart::{Figure, Medium};
use crate::curves::StreamRuns;
use crate::style::{self, Cast};
use crate::{answer, curves, diagrams, overview, words};

const WINDOW_SCORES: [&str; 2] = ["window_gmean", "window_kappa"];
/// The metrics offered along a stream when there are too many streams to draw all of them in a file of modest size.
const MAIN_METRICS: [&str; 8] = [
    "gmean",
    "kappa",
    "accuracy",
    "minority_recall",
    "majority_recall",
    "minority_precision",
    "minority_f1",
    "roc_auc",
];
const MANY_STREAMS: usize = 50;

/// Pieces of HTML, by the place in the page that each goes to.
type Pieces = IndexMap<String, String>;

struct Page<'a> {
    results: &'a Results,
    cast: Cast<'a>,
    factors: Vec<String>,
    templates: Environment<'static>,
}

fn failure(error: impl std::fmt::Display) -> Error {
    Error::Data(format!("cannot build the report: {error}"))
}

fn pack(pieces: &Pieces) -> Result<String> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(json!(pieces).to_string().as_bytes()).map_err(failure)?;
    Ok(base64::engine::general_purpose::STANDARD.encode(packer.finish().map_err(failure)?))
}

impl Page<'_> {
    fn render(&self, template: &str, context: impl Serialize) -> Result<String> {
        self.templates
            .get_template(template)
            .and_then(|template| template.render(minijinja::value::Serde(context)))
            .map_err(failure)
    }

    /// Sentences, figures and tables as HTML.
    fn piece(
        &self,
        sentences: &[String],
        figures: impl IntoIterator<Item = Figure>,
        tables: &[&crate::Table],
    ) -> Result<String> {
        let figure =
            |figure: Figure| json!({"caption": figure.caption.clone(), "svg": figure.svg(&self.cast, Medium::Page)});
        let learners: Vec<Value> = self.learners();
        self.render("piece.html", json!({"sentences": sentences, "figures": figures.into_iter().map(figure).collect::<Value>(), "tables": tables, "learners": learners}))
    }

    fn learners(&self) -> Vec<Value> {
        let learner = |(number, name)| json!({"name": name, "colour": style::colour(number), "marker": style::marker(number).1, "dashes": style::line(number).dasharray()});
        self.cast.0.iter().enumerate().map(learner).collect()
    }

    fn on_metric(&self, metric: &str) -> Result<Pieces> {
        let (results, cast, ranking) = (self.results, &self.cast, self.results.ranking(metric)?);
        let head_to_head = answer::head_to_head(&ranking, cast);
        let mut pieces = Pieces::new();
        let mut put =
            |place: &str, piece: Result<String>| piece.map(|piece| _ = pieces.insert(place.to_owned(), piece));
        put("answer", self.piece(&answer::verdict(&ranking), [], &[&answer::leaderboard(results, &ranking)]))?;
        let test =
            answer::overall_test(&ranking).unwrap_or("There are too few streams or learners for a test.".to_owned());
        put(
            "tests",
            self.piece(&[test], diagrams::critical_difference(&ranking, cast), &Vec::from_iter(&head_to_head)),
        )?;
        put(
            "cost",
            self.piece(
                &[],
                overview::quality_against_cost(&ranking, cast).into_iter().chain(overview::costs(&ranking, cast)),
                &[],
            ),
        )?;
        put("heat", self.piece(&[], [], &[&overview::heat_map(results, &ranking, cast)?]))?;
        for (number, factor) in self.factors.iter().enumerate() {
            let (figure, table) = overview::by_factor(results, &ranking, factor, cast)?.unzip();
            put(&format!("factor-{number}"), self.piece(&[], figure, &Vec::from_iter(&table)))?;
        }
        Ok(pieces)
    }

    fn along(&self, stream: &StreamRuns<'_>, metrics: &[&str]) -> Result<Pieces> {
        let drawn = metrics
            .iter()
            .filter_map(|metric| Some((format!("curve-{metric}"), vec![stream.metric(metric, &self.cast)?])));
        let others =
            [("share".to_owned(), Vec::from_iter(stream.share())), ("states".to_owned(), stream.states(&self.cast))];
        drawn.chain(others).map(|(place, figures)| Ok((place, self.piece(&[], figures, &[])?))).collect()
    }
}

/// Does `work` on every item, on all cores.
fn on_all_cores<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    let share = items.len().div_ceil(std::thread::available_parallelism().map_or(1, usize::from)).max(1);
    std::thread::scope(|scope| {
        let workers: Vec<_> =
            items.chunks(share).map(|items| scope.spawn(|| items.iter().map(&work).collect::<Vec<_>>())).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

/// The report of some results, leading with `results.metric`.
pub fn html(results: &Results) -> Result<String> {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.add_template("report.html", include_str!("../page/report.html")).map_err(failure)?;
    templates.add_template("piece.html", include_str!("../page/piece.html")).map_err(failure)?;
    let page = Page { results, cast: Cast::of(results), factors: overview::factors(results), templates };

    let streams = curves::streams(results);
    let all_metrics = METRICS.into_iter().filter(|name| *name != "minority_share");
    let own = results.metric.trim_start_matches("mean_").trim_start_matches("window_");
    let curve_metrics: IndexSet<&str> = [own]
        .into_iter()
        .chain(all_metrics.filter(|name| streams.len() <= MANY_STREAMS || MAIN_METRICS.contains(name)))
        .collect();
    let curve_metrics = Vec::from_iter(curve_metrics);
    let prefix = if results.metric.starts_with("mean_") { "mean_" } else { "" };
    let scores =
        WINDOW_SCORES.into_iter().map(str::to_owned).chain(curve_metrics.iter().map(|name| format!("{prefix}{name}")));
    let scores = Vec::from_iter([results.metric.clone()].into_iter().chain(scores).collect::<IndexSet<_>>());

    let on_metrics = on_all_cores(&scores, |metric| page.on_metric(metric))?;
    let recovery = curves::recovery(&streams, &page.cast).map(|(figure, [summary, each])| {
        Ok::<_, Error>([page.piece(&[], figure, &[&summary])?, page.piece(&[], [], &[&each])?])
    });
    let named = |names: &[&str]| {
        names.iter().map(|name| json!({"value": name, "name": words::metric(name)})).collect::<Value>()
    };
    let context = json!({
        "style": include_str!("../page/report.css"),
        "script": include_str!("../page/report.js"),
        "runs": words::count(results.runs().count() as u64),
        "stream_count": results.runs().map(|entry| &entry.stream).collect::<IndexSet<_>>().len(),
        "seeds": results.runs().map(|entry| entry.seed).collect::<IndexSet<_>>().len(),
        "learners": page.learners(),
        "problems": results.problems(),
        "origins": results.origins,
        "scores": named(&scores.iter().map(String::as_str).collect::<Vec<_>>()),
        "curve_metrics": named(&curve_metrics),
        "factors": page.factors,
        "streams": streams.iter().map(|stream| stream.name).collect::<Vec<_>>(),
        "first": on_metrics[0],
        "trade_offs": page.piece(&[], overview::trade_offs(results, &page.cast)?, &[])?,
        "recovery": recovery.transpose()?,
        "metric_packs": on_metrics.iter().map(pack).collect::<Result<Vec<_>>>()?,
        "stream_packs": on_all_cores(&streams, |stream| pack(&page.along(stream, &curve_metrics)?))?,
    });
    page.render("report.html", context)
}
