//! Every metric of some predictions.

use serde::{Deserialize, Serialize};

use super::ranking::Histogram;
use super::scorer::Scoring;
use super::tally::{Tally, gmean, ratio};
use crate::math::mean;

/// The metrics of one class against the rest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassMetrics {
    /// Its share of the rows.
    pub share: Option<f64>,
    /// The share of its rows that were predicted.
    pub recall: Option<f64>,
    /// The share of its predictions that were right.
    pub precision: Option<f64>,
    /// The harmonic mean of the two.
    pub f1: Option<f64>,
    /// As `f1`, with recall counting beta times as much.
    pub f_beta: Option<f64>,
    /// The area under the ROC curve.
    pub roc_auc: Option<f64>,
    /// The area under the precision-recall curve, in steps.
    pub average_precision: Option<f64>,
    /// The precision of alerts raised on the rows with its highest scores.
    pub alert_precision: Option<f64>,
    /// The recall of those alerts.
    pub alert_recall: Option<f64>,
}

/// Every metric of some predictions. Means over classes leave out those where the metric is undefined.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Metrics {
    /// The share of rows predicted rightly.
    pub accuracy: Option<f64>,
    /// The geometric mean of the recalls of the classes present, if there are at least two.
    pub gmean: Option<f64>,
    /// Cohen's kappa.
    pub kappa: Option<f64>,
    /// Kappa against predicting the majority so far.
    pub kappa_m: Option<f64>,
    /// Kappa against repeating the last label.
    pub kappa_t: Option<f64>,
    /// Each class, by code.
    pub classes: Vec<ClassMetrics>,
}

/// The names of the values in a [`Scorecard`]. The minority is the positive class, and the majority all others.
pub const METRICS: [&str; 20] = [
    "accuracy",
    "balanced_accuracy",
    "gmean",
    "kappa",
    "kappa_m",
    "kappa_t",
    "macro_precision",
    "macro_f1",
    "macro_f_beta",
    "minority_share",
    "minority_recall",
    "minority_precision",
    "minority_f1",
    "minority_f_beta",
    "majority_recall",
    "majority_f1",
    "roc_auc",
    "average_precision",
    "alert_precision",
    "alert_recall",
];

/// The values that [`METRICS`] names.
pub type Scorecard = [Option<f64>; METRICS.len()];

fn f_score(beta: f64, recall: Option<f64>, precision: Option<f64>) -> Option<f64> {
    let (recall, precision) = (recall?, precision.unwrap_or(0.0));
    ratio((1.0 + beta * beta) * precision * recall, beta * beta * precision + recall).or(Some(0.0))
}

impl Metrics {
    /// `rates` gives a class's recall and precision.
    pub(super) fn new(
        tally: &Tally,
        rates: impl Fn(usize) -> [Option<f64>; 2],
        histograms: &[Histogram],
        scoring: Scoring,
    ) -> Self {
        let total = tally.total();
        let class = |class: usize| {
            let [recall, precision] = rates(class);
            let ranking = histograms.get(class).map(|scores| scores.ranking(scoring.alert_share)).unwrap_or_default();
            ClassMetrics {
                share: ratio(tally.classes[class].actual, total),
                recall,
                precision,
                f1: f_score(1.0, recall, precision),
                f_beta: f_score(scoring.beta, recall, precision),
                roc_auc: ranking.roc_auc,
                average_precision: ranking.average_precision,
                alert_precision: ranking.alert_precision,
                alert_recall: ranking.alert_recall,
            }
        };
        let classes: Vec<ClassMetrics> = (0..tally.classes.len()).map(class).collect();
        Self {
            accuracy: tally.accuracy(),
            gmean: gmean(classes.iter().filter_map(|class| class.recall)),
            kappa: tally.kappa(),
            kappa_m: tally.kappa_against(tally.baselines[1]),
            kappa_t: tally.kappa_against(tally.baselines[0]),
            classes,
        }
    }

    /// The metrics as one flat list, seen from a positive class.
    pub fn scorecard(&self, positive: u32) -> Scorecard {
        let absent = ClassMetrics { share: self.accuracy.map(|_| 0.0), ..ClassMetrics::default() };
        let own = self.classes.get(positive as usize).unwrap_or(&absent);
        let all = |metric: fn(&ClassMetrics) -> Option<f64>| mean(self.classes.iter().filter_map(metric));
        let others = |metric: fn(&ClassMetrics) -> Option<f64>| {
            mean(
                (0..).zip(&self.classes).filter(|(class, _)| *class != positive).filter_map(|(_, class)| metric(class)),
            )
        };
        [
            self.accuracy,
            all(|class| class.recall),
            self.gmean,
            self.kappa,
            self.kappa_m,
            self.kappa_t,
            all(|class| class.precision),
            all(|class| class.f1),
            all(|class| class.f_beta),
            own.share,
            own.recall,
            own.precision,
            own.f1,
            own.f_beta,
            others(|class| class.recall),
            others(|class| class.f1),
            own.roc_auc,
            own.average_precision,
            own.alert_precision,
            own.alert_recall,
        ]
    }

    /// The class with the fewest rows among those present; the later one on a tie.
    pub fn rarest(&self) -> u32 {
        let shares = (0..)
            .zip(&self.classes)
            .filter_map(|(code, class)| Some((code, class.share.filter(|&share| share > 0.0)?)));
        shares.fold((0, f64::MAX), |rarest, class| if class.1 <= rarest.1 { class } else { rarest }).0
    }
}
