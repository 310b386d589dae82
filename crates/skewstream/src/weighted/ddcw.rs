//! The diversified dynamic class-weighted ensemble.

use serde::{Deserialize, Serialize};

use super::{add_hard_votes, hard_vote};
use crate::data::{Features, Rows, Scores};
use crate::ensemble::Ballot;
use crate::learner::{Stepwise, learn_by_steps};
use crate::math::{Rng, argmin, mean};
use crate::spec::{Entry, Recipe};
use crate::{Description, Learner, Member, Result, bail, params};

params! {
    pub struct DdcwParams {
        /// The learners from which each new expert is drawn.
        pool: Vec<Recipe<dyn Learner>> = "[naive_bayes, knn(k=5), hoeffding_tree]";
        /// Fewest experts, and their number at the start.
        size: usize = "5", 1..=10_000;
        /// Most experts; beyond it a new one replaces the lightest.
        max_size: usize = "20", 1..=10_000;
        /// Rows between two updates of the weights.
        period: usize = "100", 1..=1e6;
        /// Factor on an expert's weight for a class that it recalled in full.
        reward: f64 = "3", 1..=1000;
        /// How fast weights fall with an expert's age in periods.
        ageing: f64 = "0.02", 0..=10;
        /// Mean weight over the classes below which an expert is dropped.
        threshold: f64 = "0.02", 0..=1;
        /// Whether experts whose errors differ from the others' gain weight.
        diversity: bool = "true";
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "ddcw",
        "Experts of several kinds with a weight for each class, favouring the accurate, the young and the diverse \
         (Kolárik, Sarnovský and Paralič 2021). Diversity is Yule's Q on the last period's right and wrong answers.",
        |params: DdcwParams, seed| {
            if params.pool.is_empty() || params.size > params.max_size {
                bail!(Usage, "`pool` needs a learner, and `size` may not exceed `max_size`");
            }
            let (experts, labels, classes, mean_q) = Default::default();
            let mut ddcw = Ddcw { params, experts, labels, classes, mean_q, rng: Rng::new(seed) };
            ddcw.refill()?;
            Ok(Box::new(ddcw) as Box<dyn Learner>)
        },
    )
}

const NEW_CLASS_WEIGHT: f64 = 0.05;
const LEAST_WEIGHT: f64 = 0.001;

#[derive(Serialize, Deserialize)]
struct Expert {
    learner: Member,
    weights: Vec<f64>,
    age: f64,
    /// Whether it was right on each row of the period so far.
    right: Vec<bool>,
}

impl Expert {
    fn weight(&self, class: usize) -> f64 {
        self.weights.get(class).copied().unwrap_or(NEW_CLASS_WEIGHT)
    }
}

/// Yule's Q of two experts' right and wrong answers; 0 where it is undefined.
fn q_statistic(first: &[bool], second: &[bool]) -> f64 {
    let count =
        |a: bool, b: bool| first.iter().zip(second).map(|(&x, &y)| u32::from((x == a) & (y == b))).sum::<u32>() as f64;
    let (alike, unlike) = (count(true, true) * count(false, false), count(true, false) * count(false, true));
    if alike + unlike > 0.0 { (alike - unlike) / (alike + unlike) } else { 0.0 }
}

#[derive(Serialize, Deserialize)]
struct Ddcw {
    params: DdcwParams,
    experts: Vec<Expert>,
    /// The labels of the period so far.
    labels: Vec<u32>,
    classes: usize,
    mean_q: f64,
    rng: Rng,
}

impl Ddcw {
    fn add_expert(&mut self) -> Result<()> {
        let recipe = &self.params.pool[self.rng.below(self.params.pool.len())];
        let weights = vec![1.0 / self.experts.len().max(1) as f64; self.classes];
        self.experts.push(Expert {
            learner: Member::new(recipe, self.rng.bits())?,
            weights,
            age: 0.0,
            right: Vec::new(),
        });
        Ok(())
    }

    fn refill(&mut self) -> Result<()> {
        (self.experts.len()..self.params.size).try_for_each(|_| self.add_expert())
    }

    fn normalize(&mut self) {
        for class in 0..self.classes {
            let sum: f64 = self.experts.iter().map(|expert| expert.weights[class]).sum();
            self.experts.iter_mut().for_each(|expert| expert.weights[class] /= sum);
        }
    }

    /// Each expert's summed Q with the others, over the number of all pairs.
    fn likenesses(&self) -> Vec<f64> {
        let count = self.experts.len();
        let mut sums = vec![0.0; count];
        for (first, second) in (0..count).flat_map(|first| (0..first).map(move |second| (first, second))) {
            let share =
                q_statistic(&self.experts[first].right, &self.experts[second].right) / (count * (count - 1) / 2) as f64;
            sums[first] += share;
            sums[second] += share;
        }
        sums
    }

    fn close_period(&mut self, vote_was_wrong: bool) -> Result<()> {
        let likenesses = self.likenesses();
        self.mean_q = likenesses.iter().sum::<f64>() / 2.0;
        let mut rows = vec![0.0; self.classes];
        self.labels.iter().for_each(|&label| rows[label as usize] += 1.0);
        for (expert, likeness) in self.experts.iter_mut().zip(likenesses) {
            let mut recalled = vec![0.0; self.classes];
            self.labels
                .iter()
                .zip(expert.right.drain(..))
                .for_each(|(&label, right)| recalled[label as usize] += f64::from(u8::from(right)));
            expert.age += 1.0;
            let worn = libm::expm1(self.params.ageing * expert.age) / 10.0;
            let diversity = if self.params.diversity { 1.0 - likeness } else { 1.0 };
            expert.weights.resize(self.classes, NEW_CLASS_WEIGHT);
            for (class, weight) in expert.weights.iter_mut().enumerate() {
                let reward =
                    if rows[class] > 0.0 { libm::pow(self.params.reward, recalled[class] / rows[class]) } else { 1.0 };
                *weight =
                    Some((*weight * reward - worn) * diversity).filter(|&weight| weight > 0.0).unwrap_or(LEAST_WEIGHT);
            }
        }
        self.labels.clear();
        let lightest = argmin(self.experts.iter().map(|expert| expert.weights.iter().sum()));
        self.normalize();
        if vote_was_wrong {
            if self.experts.len() == self.params.max_size {
                self.experts.remove(lightest);
            }
            self.add_expert()?;
        }
        self.experts.retain(|expert| mean(expert.weights.iter().copied()) >= Some(self.params.threshold));
        self.refill()?;
        self.normalize();
        Ok(())
    }
}

impl Stepwise for Ddcw {
    fn step(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<usize> {
        let rows = rows.slice(0..rows.len().min(self.params.period - self.labels.len()));
        let mut ballot = Ballot::default();
        scores.reset(rows.len(), 0);
        for expert in &mut self.experts {
            expert.learner.test_then_train(rows, &mut ballot.scores)?;
            ballot.scores.decide(&mut ballot.before);
            add_hard_votes(&ballot.before, |class| expert.weight(class), scores);
            expert.right.extend(ballot.before.iter().zip(rows.labels).map(|(prediction, label)| prediction == label));
        }
        scores.normalize();
        self.labels.extend(rows.labels);
        self.classes = self.classes.max(rows.classes());
        if self.labels.len() == self.params.period {
            self.close_period(scores.decision(rows.len() - 1) != rows.labels[rows.len() - 1])?;
        }
        Ok(rows.len())
    }
}

#[typetag::serde(name = "ddcw")]
impl Learner for Ddcw {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        hard_vote(self.experts.iter().map(|expert| (&expert.learner, |class| expert.weight(class))), rows, scores)
    }

    learn_by_steps!();

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        description.add("experts", self.experts.len() as f64);
        description.add("mean_q", self.mean_q);
        self.experts.iter().for_each(|expert| expert.learner.describe(description));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn q_follows_its_definition() {
        let answers = |text: &str| text.bytes().map(|digit| digit == b'1').collect::<Vec<_>>();
        // Both right 3 times, both wrong twice, and each alone right once: (6 - 1) / (6 + 1).
        assert_eq!(q_statistic(&answers("1110010"), &answers("1110001")), 5.0 / 7.0);
        assert_eq!(q_statistic(&answers("1100"), &answers("0011")), -1.0);
        assert_eq!(q_statistic(&answers("1111"), &answers("1010")), 0.0);
    }
}
