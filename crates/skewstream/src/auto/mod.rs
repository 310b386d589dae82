//! `auto`: a few unlike learners, a stack that turns their evidence into probabilities, and a decision on top.

mod boosting;
mod calibration;
mod decision;
mod grower;
mod recent;
mod stack;

use serde::{Deserialize, Serialize};

use self::boosting::Boosting;
use self::calibration::Calibration;
use self::decision::{Decider, Goal};
use self::recent::Recent;
use self::stack::Stack;
use crate::data::{Features, NO_CLASS, Row, Rows, Scores};
use crate::linear::{Inputs, Scaler, Softmax};
use crate::math::Rng;
use crate::math::vector::*;
use crate::spec::{Entry, choice};
use crate::{Description, Learner, Member, Result, params};

choice! {
    pub enum Part {
        Boosting = "boosting",
        Neighbours = "neighbours",
        Linear = "linear",
        Forest = "forest",
    }
}

params! {
    pub struct AutoParams {
        /// What the decisions aim at; f1 is the rarer class's, or the macro F1 of many classes. Probabilities do not depend on it.
        metric: Goal = "gmean";
        /// The learners that give evidence.
        parts: Vec<Part> = "[boosting, neighbours, linear, forest]";
    }
}

pub(crate) fn entry() -> Entry {
    Entry::new(
        "auto",
        "The default: it needs no tuning or scaling, and takes any number of classes. Boosted trees, nearest recent \
         rows, a linear model and a small forest give evidence, which a stack turns into calibrated probabilities. The \
         decision is made from those to suit the metric, so it is often not the most probable class.",
        |params: AutoParams, seed| {
            let (mut rng, has) = (Rng::new(seed), |part| params.parts.contains(&part));
            let forest = has(Part::Forest)
                .then(|| Member::new(&"arf(size=3, max_memory=2)".parse()?, rng.bits()))
                .transpose()?;
            Ok(Box::new(Auto {
                forest,
                boosting: has(Part::Boosting).then(|| Boosting::new(rng.bits())),
                recent: has(Part::Neighbours).then(Recent::default),
                linear: has(Part::Linear).then(Softmax::default),
                scaler: Scaler::default(),
                shares: Shares::default(),
                stack: Stack::new(),
                calibration: Calibration::default(),
                decider: Decider::new(params.metric),
            }) as Box<dyn Learner>)
        },
    )
}

/// A class's evidence is one vector. Each lane is a logarithm, and rises with the belief in that class.
mod lane {
    pub const BOOSTING: usize = 0;
    pub const NEAR_LATEST: usize = 1;
    pub const NEAR_RECENT: usize = 2;
    pub const NEAR_ANY: usize = 3;
    pub const LINEAR: usize = 4;
    pub const FOREST: usize = 5;
    pub const QUICK_SHARE: usize = 6;
    pub const SLOW_SHARE: usize = 7;
}

/// Each class's share of the last hundred or so rows, and of the last few thousand.
#[derive(Default, Serialize, Deserialize)]
struct Shares {
    quick: Vec<f64>,
    slow: Vec<f64>,
    rows: f64,
}

impl Shares {
    #[inline(always)]
    fn update(&mut self, label: usize) {
        self.rows += 1.0;
        for (shares, memory) in [(&mut self.quick, 100.0), (&mut self.slow, 2000.0)] {
            let rate = 1.0 / self.rows.min(memory);
            // The floor marks a class as seen, and keeps its share clear of slow subnormal numbers.
            shares.iter_mut().filter(|share| **share > 1e-30).for_each(|share| *share *= 1.0 - rate);
            *crate::math::entry(shares, label) += rate;
        }
    }

    /// The mean share of the classes other than the largest.
    #[inline(always)]
    fn of_lesser_classes(&self) -> f64 {
        let (largest, seen) =
            self.slow.iter().fold((0.0, 0), |(top, seen), &share| (share.max(top), seen + i32::from(share > 0.0)));
        (1.0 - largest).max(0.0) / f64::from((seen - 1).max(1))
    }
}

/// Working space for one row.
#[derive(Default)]
struct Work {
    inputs: Inputs,
    logs: Vec<f64>,
    boosted: Vec<f64>,
    evidence: Vec<Lanes>,
    probabilities: Vec<f64>,
    calibrated: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Auto {
    boosting: Option<Boosting>,
    recent: Option<Recent>,
    linear: Option<Softmax>,
    forest: Option<Member>,
    scaler: Scaler,
    shares: Shares,
    stack: Stack,
    calibration: Calibration,
    decider: Decider,
}

/// Standard scores are held within this, so that one outlier cannot swamp a distance or a gradient step.
const INPUT_LIMIT: f64 = 4.0;
/// Divided by the root of the number of features, and raised for a rare class.
const LINEAR_STEP: f64 = 0.05;
/// A row is not stored if it was predicted with this probability, and one of its class lies within about a tenth of a
/// standard deviation.
const REPEAT_CONFIDENCE: f64 = 0.9;
const REPEAT_NEARNESS: f64 = 4.5;

impl Auto {
    /// Scores row `index` and returns the decision. What it worked out stays in `work` for learning.
    #[inline(always)]
    fn judge<S: Simd>(
        &self,
        simd: S,
        row: Row<'_>,
        index: usize,
        forest: &Scores,
        work: &mut Work,
        scores: &mut Scores,
    ) -> u32 {
        let Work { inputs, logs, boosted, evidence, probabilities, calibrated } = work;
        self.scaler.scale(simd, row, INPUT_LIMIT, inputs);
        evidence.clear();
        evidence.resize(self.shares.slow.len(), Lanes::all(1.0));
        if let Some(recent) = &self.recent {
            recent.judge(simd, inputs, row, evidence);
        }
        logs.clear();
        if let Some(linear) = &self.linear {
            linear.logits(simd, inputs, logs);
        }
        boosted.clear();
        if let Some(boosting) = &self.boosting {
            boosting.logits(row, boosted);
        }
        let top = logs.iter().fold(f64::MIN, |top, &log| top.max(log));
        for (class, evidence) in evidence.iter_mut().enumerate() {
            // The floors keep any one learner from ruling a class out.
            evidence.0[lane::FOREST] = forest.get(index, class) + 0.05;
            evidence.0[lane::QUICK_SHARE] = self.shares.quick[class] + 0.01;
            evidence.0[lane::SLOW_SHARE] = self.shares.slow[class] + 1e-4;
            evidence.store(ln8(evidence.load(simd)));
            evidence.0[lane::LINEAR] = logs.get(class).map_or(0.0, |log| (log - top).max(-8.0));
            evidence.0[lane::BOOSTING] = boosted.get(class).copied().unwrap_or(0.0);
        }
        self.stack.probabilities(simd, evidence, probabilities);
        self.calibration.apply(probabilities, calibrated);
        let decision = self.decider.decide(calibrated);
        calibrated.iter().enumerate().for_each(|(class, &probability)| scores.add(index, class, probability));
        scores.set_decision(index, decision);
        decision
    }

    #[inline(always)]
    fn teach<S: Simd>(&mut self, simd: S, (row, label, weight): (Row<'_>, u32, f64), decision: u32, work: &mut Work) {
        let class = label as usize;
        self.stack.learn(simd, &work.evidence, &work.probabilities, class);
        self.calibration.learn(&work.probabilities, class);
        if decision != NO_CLASS {
            self.decider.learn(&work.calibrated, class, decision as usize);
        }
        self.shares.update(class);
        let rarity = self.shares.of_lesser_classes() / self.shares.slow[class];
        // A flood of like rows would push all others out of memory, and late labels could not bring them back in time.
        let repeats = |lane: usize| {
            work.evidence.get(class).is_some_and(|evidence| {
                evidence.0[lane] > REPEAT_NEARNESS && work.probabilities[class] > REPEAT_CONFIDENCE
            })
        };
        let (is_news, is_in_flood) = (!repeats(lane::NEAR_ANY), repeats(lane::NEAR_LATEST));
        if let Some(boosting) = self.boosting.as_mut().filter(|_| is_news) {
            boosting.learn((row, label, weight), &work.boosted, rarity);
        }
        if let Some(recent) = self.recent.as_mut().filter(|_| is_news) {
            recent.learn(&work.inputs, row, class, self.boosting.as_ref().map(Boosting::relevance));
        }
        if let Some(linear) = &mut self.linear {
            let size = (row.width().total() as f64).sqrt().max(1.0);
            let balance = (self.shares.slow[class] * self.shares.slow.len() as f64).sqrt().recip().min(10.0);
            linear.learn(simd, &work.inputs, label, LINEAR_STEP / size * balance, &mut work.logs);
        }
        // The stored rows are scaled, so a flood must not move the scale either.
        if !is_in_flood {
            self.scaler.learn(simd, row);
        }
    }
}

#[typetag::serde(name = "auto")]
impl Learner for Auto {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        let (mut votes, mut work) = Default::default();
        self.forest.iter().try_for_each(|forest| forest.predict(rows, &mut votes))?;
        scores.reset(rows.len(), 0);
        vectorized!(simd => for index in 0..rows.len() {
            self.judge(simd, rows.row(index), index, &votes, &mut work, scores);
        });
        Ok(())
    }

    fn learn(&mut self, rows: Rows<'_>) -> Result<()> {
        self.test_then_train(rows, &mut Scores::default())
    }

    fn test_then_train(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<()> {
        let (mut votes, mut work) = Default::default();
        self.forest.iter_mut().try_for_each(|forest| forest.test_then_train(rows, &mut votes))?;
        scores.reset(rows.len(), 0);
        vectorized!(simd => for index in 0..rows.len() {
            let row = rows.features.row(index);
            let decision = self.judge(simd, row, index, &votes, &mut work, scores);
            self.teach(simd, (row, rows.labels[index], rows.weights[index]), decision, &mut work);
        });
        Ok(())
    }

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        self.boosting.iter().for_each(|boosting| boosting.describe(description));
        self.forest.iter().for_each(|forest| forest.describe(description));
    }
}
