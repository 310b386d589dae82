//! Which learner, and how sure: in words and in tables.

use skewstream_study::stats::{ALPHA, LEAST_STREAMS};
use skewstream_study::{Ranking, Results, Standing};

use crate::style::{self, Cast};
use crate::table::{Cell, Table};
use crate::words;

/// The answer in sentences, the main one first.
pub fn verdict(ranking: &Ranking) -> Vec<String> {
    let (metric, standings) = (words::metric(&ranking.metric), &ranking.standings);
    let names = |keep: &dyn Fn(usize, &Standing) -> bool| {
        standings
            .iter()
            .enumerate()
            .filter(|(place, standing)| keep(*place, standing))
            .map(|(_, standing)| &*standing.learner)
            .collect::<Vec<_>>()
    };
    let streams =
        if let [only] = &ranking.streams[..] { only.clone() } else { format!("{} streams", ranking.streams.len()) };
    let baseline = ranking
        .best_baseline
        .as_ref()
        .map_or(String::new(), |(name, mean)| format!("{name} ({})", words::score(Some(*mean))));
    let mut sentences = Vec::new();
    let weak = names(&|_, standing| standing.beats_baselines == Some(false));
    match standings.iter().position(|standing| standing.beats_baselines != Some(false)) {
        _ if standings.is_empty() => sentences
            .push(format!("No learner can be ranked on {metric}: there is no stream on which all have that score.")),
        None => sentences.push(format!("No learner beats the best baseline, {baseline}, on {metric} over {streams}.")),
        Some(first) => {
            let leader = &standings[first];
            let (time, memory) = (words::seconds(leader.seconds_per_row), words::bytes(leader.peak_bytes));
            sentences.push(format!(
                "{} leads on {metric} over {streams}, with {}.",
                leader.learner,
                words::score(Some(leader.mean))
            ));
            sentences.push(format!("It takes {time} a row, and its peak memory is {memory}."));
            sentences.push(match ranking.tests.as_ref().map(|tests| names(&|place, _| place != first && !tests.differ(first, place))) {
                None if standings.len() == 1 => "It is the only learner, so nothing is tested.".to_owned(),
                None => format!("With fewer than {LEAST_STREAMS} streams no difference can be significant, so nothing is tested."),
                Some(level) if level.is_empty() => "It differs significantly from every other learner.".to_owned(),
                Some(level) => format!("It cannot be told apart from {}.", words::list(&level)),
            });
            if !baseline.is_empty() {
                sentences.push(if weak.is_empty() {
                    format!("Every learner beats the best baseline, {baseline}.")
                } else {
                    format!("The best baseline, {baseline}, is not beaten by {}.", words::list(&weak))
                });
            }
        }
    }
    if !ranking.learners_left_out.is_empty() {
        sentences.push(format!(
            "Not ranked, for lack of a finished stream with this score: {}.",
            words::list(&ranking.learners_left_out)
        ));
    }
    if let (left_out @ [_, ..], false) = (&ranking.streams_left_out[..], standings.is_empty()) {
        let named = if left_out.len() > 4 {
            format!("{} and {} more", left_out[..3].join("; "), left_out.len() - 3)
        } else {
            left_out.join("; ")
        };
        sentences.push(format!(
            "Left out for all learners, since a run on them failed, is missing or lacks this score: {named}."
        ));
    }
    sentences
}

/// The ranking as one table.
pub fn leaderboard(results: &Results, ranking: &Ranking) -> Table {
    let (cast, metric) = (Cast::of(results), words::metric(&ranking.metric));
    let many = ranking.streams.len() > 1;
    let row = |(place, standing): (usize, &Standing)| {
        let interval = standing.interval.map_or(String::new(), |interval| format!(" ± {interval:.3}"));
        let mut cells = vec![
            Cell::about(cast.number(&standing.learner), &standing.learner),
            (words::score(Some(standing.mean)) + &interval).into(),
        ];
        cells.extend(many.then(|| format!("{:.2}", standing.mean_rank).into()));
        cells.extend(ranking.tests.as_ref().map(|tests| {
            if place == 0 {
                ""
            } else if tests.differ(0, place) {
                "behind"
            } else {
                "not told apart"
            }
            .into()
        }));
        let beats = standing.beats_baselines.map_or("unknown", |beats| if beats { "yes" } else { "no" });
        cells.extend(
            [words::seconds(standing.seconds_per_row), words::bytes(standing.peak_bytes), beats.to_owned()]
                .map(Cell::from),
        );
        cells
    };
    let optional =
        [many.then_some("mean rank"), ranking.tests.as_ref().map(|_| "against the first")].into_iter().flatten();
    let header =
        ["learner", &metric].into_iter().chain(optional).chain(["time per row", "peak memory", "beats baselines"]);
    Table {
        id: "leaderboard".to_owned(),
        caption: "Means over the streams, with 95% intervals over the seeds. Costs are the learner's own, as geometric means over its runs.".to_owned(),
        header: header.map(Cell::from).collect(),
        rows: ranking.standings.iter().enumerate().map(row).collect(),
    }
}

/// The result of Friedman's test in words.
pub(crate) fn overall_test(ranking: &Ranking) -> Option<String> {
    let friedman = &ranking.tests.as_ref()?.friedman;
    let conclusion = if friedman.p < ALPHA { "The learners differ" } else { "The learners cannot be told apart" };
    Some(format!(
        "{conclusion}: over {} streams, Friedman's χ² is {:.1} and Iman and Davenport's F is {:.1} (p {}). Seeds are averaged first. Variants of one generator are not independent, so see the factors too.",
        ranking.streams.len(),
        friedman.chi_squared,
        friedman.f,
        words::p_value(friedman.p),
    ))
}

pub(crate) fn head_to_head(ranking: &Ranking, cast: &Cast<'_>) -> Option<Table> {
    let standings = &ranking.standings;
    let name = |standing: &Standing| Cell::about(cast.number(&standing.learner), &standing.learner);
    let cell = |own: usize, other: usize| {
        let [wins, ties, losses] = standings[own].wins_ties_losses(&standings[other]);
        let significant = ranking.tests.as_ref().is_some_and(|tests| tests.differ(own, other));
        let text = if own == other {
            String::new()
        } else {
            format!("{wins}/{ties}/{losses}{}", if significant { "*" } else { "" })
        };
        Cell { text, background: (significant && wins > losses).then(|| style::shade(0.4)), ..name(&standings[other]) }
    };
    (standings.len() > 1 && ranking.streams.len() > 1).then(|| Table {
        id: "head-to-head".to_owned(),
        caption: format!("Streams on which the row's learner wins, ties (within 0.001) and loses against the column's. A star marks p < {ALPHA} in Wilcoxon's test with Holm's correction."),
        header: ["learner".into()].into_iter().chain(standings.iter().map(name)).collect(),
        rows: (0..standings.len()).map(|own| [name(&standings[own])].into_iter().chain((0..standings.len()).map(|other| cell(own, other))).collect()).collect(),
    })
}
