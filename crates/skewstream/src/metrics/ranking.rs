//! Metrics of how scores rank one class against the rest, from a histogram of fixed size.
//!
//! Bins are spaced like floating-point numbers from both ends, since that is where scores crowd. Scores that share
//! a bin count as tied.

use super::tally::ratio;

/// Each octave down to 2^-17 has 128 bins, and each below it one.
const FINE_FROM: u64 = 1023 - 17;
const HALF: usize = FINE_FROM as usize + 16 * 128 + 1;
const BINS: usize = 2 * HALF;

#[inline(always)]
fn bin(score: f64) -> usize {
    let upper = score > 0.5;
    let rest = 1.0 - score;
    let bits = (if rest < score { rest } else { score }).abs().to_bits();
    let fine = (bits >> 45).wrapping_sub(FINE_FROM * 127);
    let from_end = (std::hint::select_unpredictable(bits >> 52 >= FINE_FROM, fine, bits >> 52) as usize).min(HALF - 1);
    std::hint::select_unpredictable(upper, BINS - 1 - from_end, from_end)
}

/// For each bin, the weight of the other classes and of this one.
#[derive(Clone)]
pub(super) struct Histogram(Vec<[f64; 2]>);

#[derive(Default)]
pub(super) struct Ranking {
    pub roc_auc: Option<f64>,
    pub average_precision: Option<f64>,
    pub alert_precision: Option<f64>,
    pub alert_recall: Option<f64>,
}

impl Histogram {
    /// For a class that first appears after other classes of this weight, all of which gave it no score.
    pub fn after(weight: f64) -> Self {
        let mut bins = vec![[0.0; 2]; BINS];
        bins[0][0] = weight;
        Self(bins)
    }

    #[inline(always)]
    pub fn add(&mut self, score: f64, is_this_class: bool, weight: f64) {
        self.0[bin(score)][usize::from(is_this_class)] += weight;
    }

    pub fn scale(&mut self, factor: f64) {
        self.0.as_flattened_mut().iter_mut().for_each(|weight| *weight *= factor);
    }

    /// The metrics, with alerts raised on the given share of the weight with the highest scores.
    pub fn ranking(&self, alert_share: f64) -> Ranking {
        let filled: Vec<[f64; 2]> = self.0.iter().rev().filter(|[others, own]| others + own > 0.0).copied().collect();
        let [all_others, all_own] = filled.iter().fold([0.0; 2], |sum, bin| [sum[0] + bin[0], sum[1] + bin[1]]);
        if all_others <= 0.0 || all_own <= 0.0 {
            return Ranking::default();
        }
        let budget = alert_share * (all_others + all_own);
        let (mut above, mut own_above, mut pairs, mut precisions, mut caught) = (0.0, 0.0, 0.0, 0.0, 0.0);
        for [others, own] in filled {
            pairs += others * (own_above + own / 2.0);
            caught += own * ((budget - above) / (others + own)).clamp(0.0, 1.0);
            (above, own_above) = (above + others + own, own_above + own);
            precisions += own * own_above / above;
        }
        Ranking {
            roc_auc: Some(pairs / all_others / all_own),
            average_precision: Some(precisions / all_own),
            alert_precision: ratio(caught, budget),
            alert_recall: Some(caught / all_own),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_rise_with_the_score() {
        let scores = [0.0, 1e-300, 1e-9, 1e-5, 0.01, 0.49, 0.5, 0.51, 0.99, 1.0 - 1e-9, 1.0];
        assert!(scores.map(bin).is_sorted_by(|a, b| a < b));
        assert_eq!([bin(0.0), bin(1.0)], [0, BINS - 1]);
    }
}
