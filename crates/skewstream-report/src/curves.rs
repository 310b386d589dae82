//! What happens along a stream.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use skewstream::generate::Drift;
use skewstream::math::mean;
use skewstream::metrics::METRICS;
use skewstream_study::stats::mean_and_interval;
use skewstream_study::{Point as Checkpoint, Results, RunResult};

use crate::chart::{Axis, Drawing, Figure, Mark, Point, Scale, Series};
use crate::style::Cast;
use crate::table::{Cell, Table};
use crate::words;

/// A curve is drawn through at most this many points.
const MOST_POINTS: usize = 250;
/// A learner has recovered once its G-mean is back within this of its level before the drift.
const RECOVERED_WITHIN: f64 = 0.02;
/// That level is the mean of this many checkpoints, and a drop must begin within as many after the drift.
const LEVEL_POINTS: usize = 3;

/// The runs on one stream that ended well, by learner.
pub(crate) struct StreamRuns<'a> {
    pub name: &'a str,
    learners: IndexMap<&'a str, Vec<&'a RunResult>>,
}

pub(crate) fn streams(results: &Results) -> Vec<StreamRuns<'_>> {
    let mut streams = IndexMap::<&str, IndexMap<&str, Vec<&RunResult>>>::new();
    for (entry, result) in
        results.runs().filter_map(|entry| Some((entry, entry.success().filter(|result| !result.curve.is_empty())?)))
    {
        streams.entry(&entry.stream).or_default().entry(&entry.learner).or_default().push(result);
    }
    streams.into_iter().map(|(name, learners)| StreamRuns { name, learners }).collect()
}

/// The mean over the seeds at each checkpoint, with its 95% interval.
fn mean_curve(runs: &[&RunResult], value: impl Fn(&Checkpoint) -> Option<f64>) -> Vec<Point> {
    let mut rows = BTreeMap::<u64, Vec<f64>>::new();
    runs.iter().flat_map(|run| &run.curve).for_each(|point| rows.entry(point.row).or_default().extend(value(point)));
    let point = |(row, values): (u64, Vec<f64>)| {
        mean_and_interval(&values).map(|(y, interval)| Point { x: row as f64, y, spread: interval.unwrap_or(0.0) })
    };
    rows.into_iter().filter_map(point).collect()
}

fn metric_of(name: &str) -> impl Fn(&Checkpoint) -> Option<f64> + Copy + use<> {
    let position = METRICS.iter().position(|known| *known == name);
    move |point| point.metrics[position?]
}

impl StreamRuns<'_> {
    fn drifts(&self) -> &[Drift] {
        &self.learners[0][0].drifts
    }

    fn figure(&self, id: &str, title: String, scale: Scale, mut series: Vec<Series>) -> Option<Figure> {
        for series in series.iter_mut().filter(|series| series.points.len() > MOST_POINTS) {
            let merged = |points: &[Point]| Point {
                y: mean(points.iter().map(|point| point.y)).unwrap_or(0.0),
                ..points[points.len() - 1]
            };
            series.points = series.points.chunks(series.points.len().div_ceil(MOST_POINTS)).map(merged).collect();
        }
        let seeds = if self.learners[0].len() > 1 && matches!(scale, Scale::Score | Scale::Linear) {
            " Bands are 95% intervals over the seeds."
        } else {
            ""
        };
        let drifts = if self.drifts().is_empty() { "" } else { " Grey marks a drift." };
        let caption = format!("The {title} along {}.{seeds}{drifts}", self.name);
        let mut figure = Figure::chart(
            id,
            caption,
            Axis::Numbers("rows".to_owned(), Scale::Rows),
            Axis::Numbers(title, scale),
            series,
        )?;
        if let Drawing::Chart(chart) = &mut figure.drawing {
            chart.drifts = self.drifts().iter().map(|drift| (drift.start as f64, drift.end as f64)).collect();
        }
        Some(figure)
    }

    fn of_learners(
        &self,
        id: &str,
        title: String,
        scale: Scale,
        cast: &Cast<'_>,
        value: impl Fn(&Checkpoint) -> Option<f64>,
    ) -> Option<Figure> {
        let series = |(learner, runs): (&&str, &Vec<&RunResult>)| Series {
            learner: cast.number(learner),
            mark: Mark::Line,
            points: mean_curve(runs, &value),
        };
        self.figure(id, title, scale, self.learners.iter().map(series).collect())
    }

    pub fn metric(&self, name: &str, cast: &Cast<'_>) -> Option<Figure> {
        self.of_learners(name, words::metric(name), Scale::Score, cast, metric_of(name))
    }

    pub fn share(&self) -> Option<Figure> {
        let title = format!("share of class {}", self.learners[0][0].positive.as_deref()?);
        self.figure(
            "share",
            title,
            Scale::Score,
            vec![Series {
                learner: None,
                mark: Mark::Line,
                points: mean_curve(&self.learners[0], metric_of("minority_share")),
            }],
        )
    }

    /// Time, memory, and each figure that a learner reports about itself.
    pub fn states(&self, cast: &Cast<'_>) -> Vec<Figure> {
        let names: IndexSet<&String> = self.learners.values().flat_map(|runs| runs[0].state.keys()).collect();
        let time = self
            .of_learners("time", "CPU time so far".to_owned(), Scale::Seconds, cast, |point| Some(point.cpu_seconds));
        let memory = self.of_learners("memory", "peak memory".to_owned(), Scale::Bytes, cast, |point| {
            point.peak_bytes.map(|bytes| bytes as f64)
        });
        let own = names.into_iter().map(|name| {
            self.of_learners(name, words::metric(name), Scale::Linear, cast, |point| point.state.get(name).copied())
        });
        [time, memory].into_iter().chain(own).flatten().collect()
    }
}

/// How far a curve falls after a drift and before `until`, and the rows from the drift's start until it is back.
fn setback(curve: &[Point], drift: Drift, until: f64) -> Option<(f64, Option<f64>)> {
    let (before, after) = curve.split_at(curve.partition_point(|point| point.x <= drift.start as f64));
    let level = mean(before.iter().rev().take(LEVEL_POINTS).map(|point| point.y))?;
    let after = &after[..after.partition_point(|point| point.x <= until)];
    // A dip that begins long after the drift is noise, or another matter.
    let soon = after.len().min(after.partition_point(|point| point.x <= drift.end as f64) + LEVEL_POINTS);
    let (lowest, _) = after[..soon].iter().enumerate().min_by(|a, b| a.1.y.total_cmp(&b.1.y))?;
    let below = after[lowest..].iter().take_while(|point| point.y < level - RECOVERED_WITHIN).count();
    let bottom = after[lowest..lowest + below].iter().fold(after[lowest].y, |bottom, point| point.y.min(bottom));
    let back = after.get(lowest + below).map(|point| if below == 0 { 0.0 } else { point.x - drift.start as f64 });
    Some(((level - bottom).max(0.0), back))
}

/// Each learner's drop and recovery over all the known drifts, and drift by drift.
pub(crate) fn recovery(streams: &[StreamRuns<'_>], cast: &Cast<'_>) -> Option<(Option<Figure>, [Table; 2])> {
    let (mut setbacks, mut each) = (vec![Vec::new(); cast.0.len()], Vec::new());
    for stream in streams {
        let curves: Vec<Vec<Point>> = cast
            .0
            .iter()
            .map(|learner| stream.learners.get(learner).map_or(Vec::new(), |runs| mean_curve(runs, metric_of("gmean"))))
            .collect();
        for (index, &drift) in stream.drifts().iter().enumerate() {
            let until = stream.drifts().get(index + 1).map_or(f64::MAX, |next| next.start as f64);
            let found: Vec<_> = curves.iter().map(|curve| setback(curve, drift, until)).collect();
            let text = |(drop, rows): (f64, Option<f64>)| {
                format!("{drop:.2} / {}", rows.map_or("never".to_owned(), |rows| words::count(rows as u64)))
            };
            let cells = found
                .iter()
                .enumerate()
                .map(|(learner, setback)| Cell::about(Some(learner), setback.map_or("n/a".to_owned(), text)));
            each.extend(found.iter().any(Option::is_some).then(|| {
                [format!("{}, row {}", stream.name, words::count(drift.start)).into()]
                    .into_iter()
                    .chain(cells)
                    .collect()
            }));
            setbacks.iter_mut().zip(found).for_each(|(all, setback)| all.extend(setback));
        }
    }
    let (mut series, mut rows) = (Vec::new(), Vec::new());
    for (learner, setbacks) in setbacks.iter().enumerate().filter(|(_, setbacks)| !setbacks.is_empty()) {
        let (drop, recoveries) =
            (mean(setbacks.iter().map(|setback| setback.0)), || setbacks.iter().filter_map(|setback| setback.1));
        let taken = mean(recoveries());
        series.push(Series {
            learner: Some(learner),
            mark: Mark::Dot,
            points: Vec::from_iter(taken.zip(drop).map(|(x, y)| Point::at(x, y))),
        });
        let cells = [
            words::score(drop),
            format!("{} of {}", recoveries().count(), setbacks.len()),
            taken.map_or("n/a".to_owned(), |rows| words::count(rows as u64)),
        ];
        rows.push([Cell::about(Some(learner), cast.0[learner])].into_iter().chain(cells.map(Cell::from)).collect());
    }
    let caption = format!(
        "The drop is how far G-mean falls below its level before a drift. A learner has recovered once it is back within {RECOVERED_WITHIN}; one that never fell that far takes 0 rows."
    );
    let header = ["learner", "mean drop", "drifts recovered from", "mean rows to recover"].map(Cell::from).to_vec();
    let learners = cast.0.iter().enumerate().map(|(number, learner)| Cell::about(Some(number), *learner));
    let by_drift = Table {
        id: "recovery-by-drift".to_owned(),
        caption: "The drop in G-mean, and the rows to recover.".to_owned(),
        header: ["drift".into()].into_iter().chain(learners).collect(),
        rows: each,
    };
    let axes = (
        Axis::Numbers("mean rows to recover".to_owned(), Scale::Rows),
        Axis::Numbers("mean drop in G-mean".to_owned(), Scale::Score),
    );
    let figure = Figure::chart(
        "recovery",
        "After the known drifts: the lower and the further left, the better.",
        axes.0,
        axes.1,
        series,
    );
    (!rows.is_empty()).then(|| (figure, [Table { id: "recovery".to_owned(), caption, header, rows }, by_drift]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setback_is_measured_from_the_level_before_the_drift() {
        let curve: Vec<Point> = (1..)
            .zip([0.5, 0.75, 1.0, 0.875, 0.625, 0.25, 0.75, 0.875])
            .map(|(step, y)| Point::at(f64::from(step) * 100.0, y))
            .collect();
        let drift = Drift { start: 400, end: 400 };
        assert_eq!(setback(&curve, drift, f64::MAX), Some((0.625, Some(400.0))));
        assert_eq!(setback(&curve, drift, 700.0), Some((0.625, None)));
        assert_eq!(setback(&curve[..4], drift, f64::MAX), None);
    }
}
