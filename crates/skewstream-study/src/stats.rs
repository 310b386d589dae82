//! Statistics for comparing learners over streams, after Demšar (2006).

use statrs::distribution::{Continuous, ContinuousCDF, FisherSnedecor, Normal, StudentsT};

/// The level at which a difference counts as significant.
pub const ALPHA: f64 = 0.05;
/// With fewer streams, a two-sided Wilcoxon test cannot reach [`ALPHA`].
pub const LEAST_STREAMS: usize = 6;
/// Up to this many differences, Wilcoxon's test is exact.
const EXACT_UP_TO: usize = 25;

/// The mean, and half the width of its 95% interval if there are at least two values.
pub fn mean_and_interval(values: &[f64]) -> Option<(f64, Option<f64>)> {
    let (mean, count) = (skewstream::math::mean(values.iter().copied())?, values.len() as f64);
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    Some((mean, t_quantile(values.len() - 1).map(|t| t * (variance / count).sqrt())))
}

/// The 97.5% point of Student's t. Working one out is slow, and a report asks for the same few again and again.
fn t_quantile(freedom: usize) -> Option<f64> {
    static KNOWN: [std::sync::OnceLock<Option<f64>>; 128] = [const { std::sync::OnceLock::new() }; 128];
    let work_out = || StudentsT::new(0.0, 1.0, freedom as f64).ok().map(|t| t.inverse_cdf(1.0 - ALPHA / 2.0));
    KNOWN.get(freedom).map_or_else(work_out, |known| *known.get_or_init(work_out))
}

/// Each value's rank from 1 for the smallest, with ties sharing their mean rank; and the sum of t³ - t over ties of size t.
pub fn ranks(values: &[f64]) -> (Vec<f64>, f64) {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below, mut ties) = (vec![0.0; values.len()], 0.0, 0.0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let size = tied.len() as f64;
        tied.iter().for_each(|&index| ranks[index] = below + (size + 1.0) / 2.0);
        (below, ties) = (below + size, ties + size.powi(3) - size);
    }
    (ranks, ties)
}

/// Friedman's test of whether any learner differs, with Iman and Davenport's statistic.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Friedman {
    /// Each learner's mean rank; 1 is the highest score.
    pub mean_ranks: Vec<f64>,
    /// Friedman's statistic, corrected for ties.
    pub chi_squared: f64,
    /// Iman and Davenport's.
    pub f: f64,
    /// The chance of an F this large if the learners are alike.
    pub p: f64,
}

/// Tests a table with a row of scores for each stream.
pub fn friedman(scores: &[Vec<f64>]) -> Friedman {
    let (streams, learners) = (scores.len() as f64, scores.first().map_or(0, Vec::len));
    let (mut rank_sums, mut ties, k) = (vec![0.0; learners], 0.0, learners as f64);
    for row in scores {
        let (ranks, tied) = ranks(&row.iter().map(|score| -score).collect::<Vec<_>>());
        rank_sums.iter_mut().zip(ranks).for_each(|(sum, rank)| *sum += rank);
        ties += tied;
    }
    let spread: f64 = rank_sums.iter().map(|sum| (sum - streams * (k + 1.0) / 2.0).powi(2)).sum();
    let chi_squared = if spread > 0.0 { 12.0 * spread / (streams * k * (k + 1.0) - ties / (k - 1.0)) } else { 0.0 };
    let f = (streams - 1.0) * chi_squared / (streams * (k - 1.0) - chi_squared).max(0.0);
    let p = FisherSnedecor::new(k - 1.0, (k - 1.0) * (streams - 1.0))
        .map_or(1.0, |law| if f.is_finite() { law.sf(f) } else { 0.0 });
    Friedman { mean_ranks: rank_sums.iter().map(|sum| sum / streams).collect(), chi_squared, f, p }
}

/// The two-sided p-value of Wilcoxon's signed-rank test. Zero differences are dropped.
pub fn wilcoxon(differences: &[f64]) -> f64 {
    let differences: Vec<f64> = differences.iter().copied().filter(|&difference| difference != 0.0).collect();
    let (ranks, ties) = ranks(&differences.iter().map(|difference| difference.abs()).collect::<Vec<_>>());
    let n = ranks.len() as f64;
    let positive: f64 =
        ranks.iter().zip(&differences).filter(|(_, difference)| **difference > 0.0).map(|(rank, _)| rank).sum();
    let smaller = positive.min(n * (n + 1.0) / 2.0 - positive);
    let below = if ranks.len() <= EXACT_UP_TO {
        // The chance of each sum of doubled ranks, up to the one seen, when every sign is a coin toss.
        let mut chances = vec![0.0; (2.0 * smaller) as usize + 1];
        chances[0] = 1.0;
        for step in ranks.iter().map(|rank| (2.0 * rank) as usize) {
            (0..chances.len()).rev().for_each(|sum| {
                chances[sum] = (chances[sum] + sum.checked_sub(step).map_or(0.0, |rest| chances[rest])) / 2.0
            });
        }
        chances.iter().sum()
    } else {
        Normal::standard()
            .cdf((smaller - n * (n + 1.0) / 4.0) / (n * (n + 1.0) * (2.0 * n + 1.0) / 24.0 - ties / 48.0).sqrt())
    };
    (2.0 * below).min(1.0)
}

/// Holm's adjustment of p-values for being tested together.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut highest) = (vec![0.0; p_values.len()], 0.0);
    for (rank, index) in order.into_iter().enumerate() {
        highest = ((p_values.len() - rank) as f64 * p_values[index]).clamp(highest, 1.0);
        adjusted[index] = highest;
    }
    adjusted
}

/// Nemenyi's critical difference of mean ranks.
pub fn critical_difference(learners: usize, streams: usize) -> f64 {
    const STEP: f64 = 0.02;
    let (k, normal) = (learners as f64, Normal::standard());
    // The chance that k standard normal values span no more than `range`.
    let within = |range: f64| {
        let density = |z: f64| k * normal.pdf(z) * (normal.cdf(z + range) - normal.cdf(z)).powf(k - 1.0);
        (-400..400).map(|step| density(f64::from(step) * STEP) * STEP).sum::<f64>()
    };
    let (low, _) = (0..36).fold((0.0, 16.0), |(low, width), _| {
        (if within(low + width / 2.0) < 1.0 - ALPHA { low + width / 2.0 } else { low }, width / 2.0)
    });
    low / 2f64.sqrt() * (k * (k + 1.0) / (6.0 * streams as f64)).sqrt()
}
