//! Online bagging, with Poisson rates that may depend on a row's class.

use serde::{Deserialize, Serialize};

use super::class_labels::{ClassLabels, LabelParams};
use crate::data::{Features, Rows, Scores};
use crate::ensemble::{ClassSizes, EnsembleParams, Nursery, Resampler, poll, weighted_vote};
use crate::learner::{Stepwise, learn_by_steps};
use crate::spec::Entry;
use crate::{Description, Learner, Result, params};

params! {
    pub struct ImprovedParams {
        /// Factor by which class sizes and recalls fade at each row. For a class of share s, use at least 1 - s/10.
        decay: f64 = "0.9", 0.5..=0.99999;
        ..ensemble: EnsembleParams;
    }
}

params! {
    pub struct NativeParams {
        ..labels: LabelParams;
        ..shared: ImprovedParams;
    }
}

pub(super) fn entries() -> [Entry; 5] {
    let boxed = |bag: Result<Bag>| Ok(Box::new(bag?) as Box<dyn Learner>);
    let native = |sampling| {
        move |p: NativeParams, seed| {
            boxed(Bag::new(
                p.shared.ensemble,
                Rates::Native(sampling, ClassLabels::new(p.labels, p.shared.decay)),
                seed,
            ))
        }
    };
    let improved = |sampling| {
        move |p: ImprovedParams, seed| {
            boxed(Bag::new(p.ensemble, Rates::Improved(sampling, ClassSizes::new(p.decay)), seed))
        }
    };
    [
        Entry::new(
            "oza_bag",
            "Online bagging: each member learns each row with a Poisson(1) weight (Oza and Russell 2001).",
            move |params, seed| boxed(Bag::new(params, Rates::Plain, seed)),
        ),
        Entry::new(
            "oob",
            "Online bagging that oversamples the minority (Wang, Minku and Yao 2013). A class is labelled a minority \
             once both its size and its recall fall far enough behind the majority's; its rows then get the rate \
             1/size. Until then this is plain bagging.",
            native(Sampling::Over),
        ),
        Entry::new(
            "uob",
            "Online bagging that undersamples the majority (Wang, Minku and Yao 2013). Classes are labelled as in \
             oob, and rows of the majority get the rate 1 - size.",
            native(Sampling::Under),
        ),
        Entry::new(
            "improved_oob",
            "Online bagging at the rate largest class size / own class size (Wang, Minku and Yao 2015).",
            improved(Sampling::Over),
        ),
        Entry::new(
            "improved_uob",
            "Online bagging at the rate smallest class size / own class size (Wang, Minku and Yao 2015). While a \
             class that it has seen is absent, it stops learning.",
            improved(Sampling::Under),
        ),
    ]
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Sampling {
    Over,
    Under,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Rates {
    Plain,
    Native(Sampling, ClassLabels),
    Improved(Sampling, ClassSizes),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Bag {
    members: Vec<Resampler>,
    rates: Rates,
}

impl Bag {
    pub fn new(params: EnsembleParams, rates: Rates, seed: u64) -> Result<Self> {
        let mut nursery = Nursery::new(params.base, seed);
        Ok(Self { members: (0..params.size).map(|_| nursery.resampler()).collect::<Result<_>>()?, rates })
    }
}

impl Stepwise for Bag {
    fn step(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<usize> {
        let rates: Vec<f64> = match &mut self.rates {
            Rates::Plain => vec![1.0; rows.len()],
            Rates::Improved(Sampling::Over, sizes) => rows
                .labels
                .iter()
                .map(|&label| (sizes.update(label), sizes.largest()))
                .map(|(own, top)| top / own)
                .collect(),
            Rates::Improved(Sampling::Under, sizes) => rows
                .labels
                .iter()
                .map(|&label| (sizes.update(label), sizes.smallest()))
                .map(|(own, low)| low / own)
                .collect(),
            Rates::Native(sampling, labels) => {
                let certain = labels.certain_rates(*sampling, rows.labels);
                if certain.is_empty() {
                    // This row's rate depends on whether the vote on it is right.
                    weighted_vote(
                        self.members.iter().map(|seat| (&seat.member, 1.0)),
                        rows.features.slice(0..1),
                        scores,
                    )?;
                    vec![labels.rate_given(*sampling, rows.labels[0], scores.decision(0))]
                } else {
                    certain
                }
            }
        };
        let rows = rows.slice(0..rates.len());
        poll(&mut self.members, rows.len(), scores, |seat, ballot| {
            let rows = seat.resample(rows, &rates, &mut ballot.weights);
            seat.member.test_then_train(rows, &mut ballot.scores)
        })?;
        if let Rates::Native(_, labels) = &mut self.rates {
            let mut decisions = Vec::new();
            scores.decide(&mut decisions);
            rows.labels.iter().zip(decisions).for_each(|(&label, decision)| labels.update(label, decision));
        }
        Ok(rows.len())
    }
}

#[typetag::serde(name = "bag")]
impl Learner for Bag {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        weighted_vote(self.members.iter().map(|seat| (&seat.member, 1.0)), rows, scores)
    }

    learn_by_steps!();

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        self.members.iter().for_each(|seat| seat.member.describe(description));
    }
}
