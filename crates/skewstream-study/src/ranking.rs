//! Which learner leads on a score, and how sure that is.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use skewstream::Result;
use skewstream::math::mean;

use crate::stats::{self, ALPHA, Friedman, LEAST_STREAMS};
use crate::{Entry, Results, RunResult, Scores};

/// Scores closer than this are a tie when wins and losses are counted.
const TIE: f64 = 0.001;

/// One learner's place in a ranking.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    /// Its name.
    pub learner: String,
    /// Its score on each ranked stream, as a mean over the seeds.
    pub scores: Vec<f64>,
    /// The mean of those.
    pub mean: f64,
    /// Half the width of that mean's 95% interval over the seeds.
    pub interval: Option<f64>,
    /// Its mean rank over the streams; 1 is best.
    pub mean_rank: f64,
    /// Whether its mean is above that of every baseline; unknown if they were not run.
    pub beats_baselines: Option<bool>,
    /// Its CPU time per row, as a geometric mean over the runs.
    pub seconds_per_row: f64,
    /// Its peak memory, as a geometric mean over the runs.
    pub peak_bytes: Option<f64>,
}

impl Standing {
    /// The streams on which it is ahead of another, level with it, and behind it.
    pub fn wins_ties_losses(&self, other: &Self) -> [usize; 3] {
        let gaps = || self.scores.iter().zip(&other.scores).map(|(own, other)| own - other);
        [
            gaps().filter(|&gap| gap >= TIE).count(),
            gaps().filter(|gap| gap.abs() < TIE).count(),
            gaps().filter(|&gap| gap <= -TIE).count(),
        ]
    }
}

/// The tests of a ranking.
#[derive(Clone, Debug, Serialize)]
pub struct Tests {
    /// Whether any learner differs.
    pub friedman: Friedman,
    /// Nemenyi's critical difference of mean ranks.
    pub critical_difference: f64,
    /// For each two standings, the p-value of Wilcoxon's test after Holm's adjustment over all pairs.
    pub pairs: Vec<Vec<f64>>,
}

impl Tests {
    /// Whether two standings can be told apart.
    pub fn differ(&self, first: usize, second: usize) -> bool {
        self.friedman.p < ALPHA && self.pairs[first][second] < ALPHA
    }

    fn new(standings: &[Standing], friedman: Friedman) -> Self {
        let count = standings.len();
        let pairs: Vec<(usize, usize)> =
            (0..count).flat_map(|first| (0..first).map(move |second| (first, second))).collect();
        let test = |&(a, b): &(usize, usize)| {
            stats::wilcoxon(
                &standings[a].scores.iter().zip(&standings[b].scores).map(|(a, b)| a - b).collect::<Vec<_>>(),
            )
        };
        let mut table = vec![vec![1.0; count]; count];
        for (&(first, second), p) in pairs.iter().zip(stats::holm(&pairs.iter().map(test).collect::<Vec<_>>())) {
            (table[first][second], table[second][first]) = (p, p);
        }
        Self {
            friedman,
            critical_difference: stats::critical_difference(count, standings[0].scores.len()),
            pairs: table,
        }
    }
}

/// Learners ranked on the streams that all of them completed.
#[derive(Clone, Debug, Serialize)]
pub struct Ranking {
    /// The score.
    pub metric: String,
    /// The streams ranked on.
    pub streams: Vec<String>,
    /// The learners, best mean rank first.
    pub standings: Vec<Standing>,
    /// The baseline with the best mean, and that mean.
    pub best_baseline: Option<(String, f64)>,
    /// The tests; none with too few streams or learners.
    pub tests: Option<Tests>,
    /// Streams left out because some learner has a run on them that failed, is missing or has no such score.
    pub streams_left_out: Vec<String>,
    /// Learners left out because they completed no stream.
    pub learners_left_out: Vec<String>,
}

/// One learner's runs on one stream.
#[derive(Clone, Default)]
struct Cell<'a>(Vec<&'a Entry>);

impl Cell<'_> {
    fn successes(&self) -> impl Iterator<Item = &RunResult> {
        self.0.iter().filter_map(|entry| entry.success())
    }

    /// The mean over the seeds, if every run ended well.
    fn score(&self, score: usize) -> Option<f64> {
        mean(self.successes().filter_map(|result| result.scores.0[score]))
            .filter(|_| self.successes().count() == self.0.len())
    }
}

fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    mean(values.map(|value| value.max(1e-30).ln())).map(f64::exp)
}

fn standing(learner: &str, cells: &[&Cell<'_>], score: usize, baseline: Option<f64>) -> Standing {
    let scores: Vec<f64> = cells.iter().filter_map(|cell| cell.score(score)).collect();
    let mut by_seed = IndexMap::<u64, Vec<f64>>::new();
    for entry in cells.iter().flat_map(|cell| &cell.0) {
        by_seed.entry(entry.seed).or_default().extend(entry.success().and_then(|result| result.scores.0[score]));
    }
    let seed_means: Vec<f64> =
        by_seed.into_values().filter(|scores| scores.len() == cells.len()).filter_map(mean).collect();
    let (runs, overall) =
        (|| cells.iter().flat_map(|cell| cell.successes()), mean(scores.iter().copied()).unwrap_or(f64::NAN));
    Standing {
        learner: learner.to_owned(),
        scores,
        mean: overall,
        interval: stats::mean_and_interval(&seed_means).and_then(|(_, interval)| interval),
        mean_rank: 0.0,
        beats_baselines: baseline.map(|baseline| overall > baseline),
        seconds_per_row: geometric_mean(runs().map(|run| run.cpu_seconds / run.rows.max(1) as f64)).unwrap_or(0.0),
        peak_bytes: geometric_mean(runs().filter_map(|run| run.peak_bytes).map(|bytes| bytes as f64)),
    }
}

impl Results {
    /// Ranks the learners on one of the [`score_names`](crate::score_names). Seeds are averaged first.
    pub fn ranking(&self, metric: &str) -> Result<Ranking> {
        let score = Scores::position(metric)?;
        let all_streams: IndexSet<&str> = self.runs().map(|entry| &*entry.stream).collect();
        let mut tables = [IndexMap::<&str, Vec<Cell<'_>>>::new(), IndexMap::new()];
        for entry in &self.entries {
            let cells = tables[usize::from(entry.is_baseline)]
                .entry(&entry.learner)
                .or_insert_with(|| vec![Cell::default(); all_streams.len()]);
            all_streams.get_index_of(&*entry.stream).into_iter().for_each(|stream| cells[stream].0.push(entry));
        }
        let [learners, baselines] = tables;
        let (ranked, unranked): (Vec<_>, Vec<_>) =
            learners.iter().partition(|(_, cells)| cells.iter().any(|cell| cell.score(score).is_some()));
        let is_complete = |&stream: &usize| {
            !ranked.is_empty() && ranked.iter().all(|(_, cells)| cells[stream].score(score).is_some())
        };
        let (streams, left_out): (Vec<usize>, Vec<usize>) = (0..all_streams.len()).partition(is_complete);
        let baseline_mean = |cells: &[Cell<'_>]| {
            mean(streams.iter().map(|&stream| cells[stream].score(score)).collect::<Option<Vec<_>>>()?)
        };
        let best_baseline = baselines
            .iter()
            .filter_map(|(name, cells)| Some(((*name).to_owned(), baseline_mean(cells)?)))
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let on_streams = |(name, cells): &(&&str, &Vec<Cell<'_>>)| {
            standing(
                name,
                &streams.iter().map(|&stream| &cells[stream]).collect::<Vec<_>>(),
                score,
                best_baseline.as_ref().map(|(_, mean)| *mean),
            )
        };
        let mut standings: Vec<Standing> = ranked.iter().filter(|_| !streams.is_empty()).map(on_streams).collect();
        let test = |standings: &[Standing]| {
            stats::friedman(
                &(0..streams.len())
                    .map(|stream| standings.iter().map(|standing| standing.scores[stream]).collect())
                    .collect::<Vec<_>>(),
            )
        };
        test(&standings)
            .mean_ranks
            .into_iter()
            .zip(&mut standings)
            .for_each(|(rank, standing)| standing.mean_rank = rank);
        standings.sort_by(|a, b| a.mean_rank.total_cmp(&b.mean_rank).then(b.mean.total_cmp(&a.mean)));
        let names = |streams: &[usize]| streams.iter().map(|&stream| all_streams[stream].to_owned()).collect();
        Ok(Ranking {
            metric: metric.to_owned(),
            streams: names(&streams),
            tests: (streams.len() >= LEAST_STREAMS && standings.len() > 1)
                .then(|| Tests::new(&standings, test(&standings))),
            standings,
            best_baseline,
            streams_left_out: names(&left_out),
            learners_left_out: unranked.into_iter().map(|(name, _)| (*name).to_owned()).collect(),
        })
    }
}
