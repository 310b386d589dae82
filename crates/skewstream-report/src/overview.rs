//! Figures and tables over all the streams.

use indexmap::{IndexMap, IndexSet};
use skewstream::Result;
use skewstream::math::mean;
use skewstream_study::stats::mean_and_interval;
use skewstream_study::{Entry, Ranking, Results, Scores, Standing};

use crate::chart::{Axis, Figure, Mark, Point, Scale, Series};
use crate::style::{self, Cast};
use crate::table::{Cell, Table};
use crate::words;

fn score_axis(metric: &str) -> Axis {
    Axis::Numbers(words::metric(metric), Scale::Score)
}

/// A dot for each standing that has a place.
fn dots(ranking: &Ranking, cast: &Cast<'_>, place: impl Fn(usize, &Standing) -> Option<Point>) -> Vec<Series> {
    let series = |(rank, standing): (usize, &Standing)| Series {
        learner: cast.number(&standing.learner),
        mark: Mark::Dot,
        points: Vec::from_iter(place(rank, standing)),
    };
    ranking.standings.iter().enumerate().map(series).collect()
}

pub(crate) fn quality_against_cost(ranking: &Ranking, cast: &Cast<'_>) -> Option<Figure> {
    let mut by_cost: Vec<Point> =
        ranking.standings.iter().map(|standing| Point::at(standing.seconds_per_row, standing.mean)).collect();
    by_cost.sort_by(|a, b| a.x.total_cmp(&b.x));
    by_cost.dedup_by(|dearer, cheaper| dearer.y <= cheaper.y);
    let mut series =
        Vec::from_iter((by_cost.len() > 1).then_some(Series { learner: None, mark: Mark::Line, points: by_cost }));
    series.extend(dots(ranking, cast, |_, standing| Some(Point::at(standing.seconds_per_row, standing.mean))));
    let caption = "Quality against cost. The line is the Pareto front: no other learner is both better and cheaper than those on it.";
    Figure::chart(
        "quality-against-cost",
        caption,
        Axis::Numbers("CPU time per row".to_owned(), Scale::Seconds),
        score_axis(&ranking.metric),
        series,
    )
}

pub(crate) fn costs(ranking: &Ranking, cast: &Cast<'_>) -> Vec<Figure> {
    let names = Axis::Names(ranking.standings.iter().map(|standing| standing.learner.clone()).collect());
    let chart = |id, title: &str, scale, cost: fn(&Standing) -> Option<f64>| {
        let series = dots(ranking, cast, |rank, standing| Some(Point::at(cost(standing)?, rank as f64)));
        Figure::chart(
            id,
            format!("{title}, as a geometric mean over the runs."),
            Axis::Numbers(title.to_owned(), scale),
            names.clone(),
            series,
        )
    };
    let time = chart("time", "CPU time per row", Scale::Seconds, |standing| Some(standing.seconds_per_row));
    time.into_iter().chain(chart("memory", "Peak memory", Scale::Bytes, |standing| standing.peak_bytes)).collect()
}

/// The minority's recall against the majority's, and the same for F1. They are curve means if the main score is one.
pub(crate) fn trade_offs(results: &Results, cast: &Cast<'_>) -> Result<Vec<Figure>> {
    let prefix = if results.metric.starts_with("mean_") { "mean_" } else { "" };
    let chart = |score: &str| {
        let [x, y] = ["majority", "minority"].map(|class| results.ranking(&format!("{prefix}{class}_{score}")));
        let (x, y) = (x?, y?);
        let shared: Vec<(usize, usize)> = x
            .streams
            .iter()
            .enumerate()
            .filter_map(|(at, stream)| Some((at, y.streams.iter().position(|other| other == stream)?)))
            .collect();
        let mut series = Vec::new();
        for (across, up) in x
            .standings
            .iter()
            .filter_map(|across| Some((across, y.standings.iter().find(|up| up.learner == across.learner)?)))
        {
            let (learner, points): (_, Vec<Point>) = (
                cast.number(&across.learner),
                shared.iter().map(|&(a, b)| Point::at(across.scores[a], up.scores[b])).collect(),
            );
            let centre = mean(points.iter().map(|point| point.x)).zip(mean(points.iter().map(|point| point.y)));
            series.push(Series {
                learner,
                mark: Mark::Dot,
                points: Vec::from_iter(centre.map(|(x, y)| Point::at(x, y))),
            });
            series.extend((points.len() > 1).then_some(Series { learner, mark: Mark::Speck, points }));
        }
        let caption = format!(
            "The minority's {0} against the majority's{1}",
            words::metric(score),
            if shared.len() > 1 { ": each stream, and the mean in large." } else { "." }
        );
        Ok(Figure::chart(
            format!("minority-against-majority-{score}"),
            caption,
            score_axis(&x.metric),
            score_axis(&y.metric),
            series,
        ))
    };
    ["recall", "f1"].into_iter().filter_map(|score| chart(score).transpose()).collect()
}

pub(crate) fn heat_map(results: &Results, ranking: &Ranking, cast: &Cast<'_>) -> Result<Table> {
    let score = Scores::position(&ranking.metric)?;
    let learners: IndexSet<&str> =
        ranking.standings.iter().map(|standing| &*standing.learner).chain(cast.0.iter().copied()).collect();
    let mut streams = IndexMap::<&str, Vec<Vec<&Entry>>>::new();
    for entry in results.runs() {
        let cells = streams.entry(&entry.stream).or_insert_with(|| vec![Vec::new(); learners.len()]);
        learners.get_index_of(&*entry.learner).into_iter().for_each(|column| cells[column].push(entry));
    }
    let row = |(stream, cells): (&&str, &Vec<Vec<&Entry>>)| {
        let complete = |runs: &[&Entry]| {
            runs.iter()
                .map(|entry| entry.success())
                .collect::<Option<Vec<_>>>()
                .map(|runs| mean(runs.iter().filter_map(|run| run.scores.0[score])))
        };
        let means: Vec<Option<Option<f64>>> = cells.iter().map(|runs| complete(runs)).collect();
        let (low, high) = means
            .iter()
            .flatten()
            .flatten()
            .fold((f64::MAX, f64::MIN), |(low, high), &mean| (low.min(mean), high.max(mean)));
        let cell = |(learner, mean): (&&str, &Option<Option<f64>>)| Cell {
            text: mean.map_or("missing".to_owned(), words::score),
            learner: cast.number(learner),
            background: mean.flatten().map(|mean| style::shade(1.0 - (high - mean) / (high - low).max(0.05))),
        };
        [Cell::from(*stream)].into_iter().chain(learners.iter().zip(&means).map(cell)).collect()
    };
    Ok(Table {
        id: "streams-by-learners".to_owned(),
        caption: format!(
            "Each stream's {}, as a mean over the seeds. Darker is better within a row.",
            words::metric(&ranking.metric)
        ),
        header: ["stream".into()]
            .into_iter()
            .chain(learners.iter().map(|learner| Cell::about(cast.number(learner), *learner)))
            .collect(),
        rows: streams.iter().map(row).collect(),
    })
}

fn factors_of(entry: &Entry) -> impl Iterator<Item = (String, &String)> {
    let own = entry.learner_factors.iter().map(|(name, level)| (format!("learner's {name}"), level));
    entry.stream_factors.iter().map(|(name, level)| (name.clone(), level)).chain(own)
}

/// The factors that take more than one value.
pub(crate) fn factors(results: &Results) -> Vec<String> {
    let mut levels = IndexMap::<String, IndexSet<&String>>::new();
    results.runs().flat_map(factors_of).for_each(|(name, level)| _ = levels.entry(name).or_default().insert(level));
    levels.into_iter().filter(|(_, levels)| levels.len() > 1).map(|(name, _)| name).collect()
}

/// The score at each level of a factor, over the ranked streams.
pub(crate) fn by_factor(
    results: &Results,
    ranking: &Ranking,
    factor: &str,
    cast: &Cast<'_>,
) -> Result<Option<(Figure, Table)>> {
    let (score, streams): (_, IndexSet<&String>) =
        (Scores::position(&ranking.metric)?, ranking.streams.iter().collect());
    // For each level, learner and seed, the scores on the streams.
    let mut levels = IndexMap::<&String, IndexMap<&str, IndexMap<u64, Vec<f64>>>>::new();
    for entry in results.runs().filter(|entry| streams.contains(&entry.stream)) {
        let level = factor
            .strip_prefix("learner's ")
            .map_or(entry.stream_factors.get(factor), |name| entry.learner_factors.get(name));
        if let (Some(level), Some(value)) = (level, entry.success().and_then(|result| result.scores.0[score])) {
            levels
                .entry(level)
                .or_default()
                .entry(&entry.learner)
                .or_default()
                .entry(entry.seed)
                .or_default()
                .push(value);
        }
    }
    if levels.keys().all(|level| level.parse::<f64>().is_ok()) {
        levels.sort_by(|a, _, b, _| a.parse().unwrap_or(0f64).total_cmp(&b.parse().unwrap_or(0.0)));
    }
    let summary = |level: usize, standing: &Standing| {
        mean_and_interval(
            &levels[level]
                .get(&*standing.learner)?
                .values()
                .filter_map(|scores| mean(scores.iter().copied()))
                .collect::<Vec<_>>(),
        )
    };
    let series = |(rank, standing): (usize, &Standing)| {
        let offset = 0.74 * ((rank as f64 + 0.5) / ranking.standings.len() as f64 - 0.5);
        let point = |level| {
            summary(level, standing).map(|(x, interval)| Point {
                x,
                y: level as f64 + offset,
                spread: interval.unwrap_or(0.0),
            })
        };
        Series {
            learner: cast.number(&standing.learner),
            mark: Mark::Dot,
            points: (0..levels.len()).filter_map(point).collect(),
        }
    };
    let row = |standing: &Standing| {
        let scores = (0..levels.len())
            .map(|level| summary(level, standing).map_or(String::new(), |(mean, _)| words::score(Some(mean))).into());
        [Cell::about(cast.number(&standing.learner), &standing.learner)].into_iter().chain(scores).collect()
    };
    let (id, caption) = (format!("by-{factor}"), format!("The mean {} by {factor}", words::metric(&ranking.metric)));
    let names: Vec<String> = levels.keys().map(|level| (*level).clone()).collect();
    let header = ["learner".into()].into_iter().chain(names.iter().map(Cell::from)).collect();
    let table = Table {
        id: id.clone(),
        caption: format!("{caption}."),
        header,
        rows: ranking.standings.iter().map(row).collect(),
    };
    let series = ranking.standings.iter().enumerate().map(series).collect();
    Ok(Figure::chart(
        id,
        format!("{caption}, with 95% intervals over the seeds."),
        score_axis(&ranking.metric),
        Axis::Names(names),
        series,
    )
    .map(|figure| (figure, table)))
}
