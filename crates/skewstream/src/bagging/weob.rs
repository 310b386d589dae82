//! WEOB: an oversampling and an undersampling bag, weighted by their recent G-means.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::bag::{Bag, ImprovedParams, Rates, Sampling};
use super::class_labels::{ClassLabels, LabelParams};
use crate::cost::spread;
use crate::data::{Features, Rows, Scores};
use crate::drift::Adwin;
use crate::ensemble::ClassSizes;
use crate::learner::{Stepwise, learn_by_steps};
use crate::math::{derive_seed, entry, geometric_mean};
use crate::spec::{Entry, choice};
use crate::{Description, Learner, Result, params};

choice! {
    pub enum Halves {
        Improved = "improved",
        Native = "native",
    }
}

params! {
    pub struct WeobParams {
        /// Whether the halves are improved_oob and improved_uob, or oob and uob.
        halves: Halves = "improved";
        /// Rows over which each recall is smoothed.
        window: usize = "1000", 1..=1e6;
        /// Whether an ADWIN chooses that window instead.
        adaptive_window: bool = "false";
        ..shared: ImprovedParams;
    }
}

pub(super) fn entries() -> [Entry; 2] {
    let build = |blend| move |params, seed| Ok(Box::new(Weob::new(params, blend, seed)?) as Box<dyn Learner>);
    [
        Entry::new(
            "weob1",
            "Blends an oversampling and an undersampling bag by their recent G-means (Wang, Minku and Yao 2015). Each \
             half has `size` members.",
            build(true),
        ),
        Entry::new(
            "weob2",
            "Follows whichever of an oversampling and an undersampling bag has the better recent G-mean (Wang, Minku \
             and Yao 2015). Each half has `size` members.",
            build(false),
        ),
    ]
}

#[derive(Serialize, Deserialize)]
enum Smoother {
    Window { values: VecDeque<f64>, sum: f64 },
    Adaptive(Adwin),
}

#[derive(Serialize, Deserialize)]
struct Recall {
    faded: f64,
    smoother: Smoother,
    smoothed: f64,
}

#[derive(Serialize, Deserialize)]
struct Half {
    bag: Bag,
    recalls: Vec<Option<Recall>>,
}

impl Half {
    fn gmean(&self) -> f64 {
        geometric_mean(self.recalls.iter().flatten().map(|recall| recall.smoothed)).unwrap_or(0.0)
    }

    fn note(&mut self, label: u32, right: bool, params: &WeobParams) {
        let (outcome, decay) = (f64::from(u8::from(right)), params.shared.decay);
        let own = entry(&mut self.recalls, label as usize).get_or_insert_with(|| {
            let window = Smoother::Window { values: VecDeque::new(), sum: 0.0 };
            let smoother = if params.adaptive_window { Smoother::Adaptive(Adwin::new(0.002)) } else { window };
            Recall { faded: outcome, smoother, smoothed: 0.0 }
        });
        // The floor keeps a recall that fades for ever clear of slow subnormal numbers.
        own.faded = decay * own.faded + (1.0 - decay) * outcome + 1e-100;
        for recall in self.recalls.iter_mut().flatten() {
            recall.smoothed = match &mut recall.smoother {
                Smoother::Adaptive(window) => (window.update(recall.faded), window.mean()).1,
                Smoother::Window { values, sum } => {
                    let leaving = if values.len() == params.window { values.pop_front() } else { None };
                    *sum += recall.faded - leaving.unwrap_or(0.0);
                    values.push_back(recall.faded);
                    if *sum > 0.0 { *sum / values.len() as u32 as f64 } else { 0.0 }
                }
            };
        }
    }

    /// The half's scores, and its G-mean before each row.
    fn run(&mut self, rows: Rows<'_>, params: &WeobParams) -> Result<(Scores, Vec<f64>)> {
        let (mut scores, mut decisions) = (Scores::default(), Vec::new());
        self.bag.test_then_train(rows, &mut scores)?;
        scores.decide(&mut decisions);
        let gmeans = rows.labels.iter().zip(decisions).map(|(&label, decision)| {
            let before = self.gmean();
            self.note(label, label == decision, params);
            before
        });
        Ok((scores, gmeans.collect()))
    }
}

#[derive(Serialize, Deserialize)]
struct Weob {
    params: WeobParams,
    blend: bool,
    /// Oversampling, then undersampling.
    halves: [Half; 2],
}

impl Weob {
    fn new(params: WeobParams, blend: bool, seed: u64) -> Result<Self> {
        let half = |sampling, index| {
            let ImprovedParams { decay, ensemble } = params.shared.clone();
            let rates = match params.halves {
                Halves::Improved => Rates::Improved(sampling, ClassSizes::new(decay)),
                Halves::Native => Rates::Native(sampling, ClassLabels::new(LabelParams::default(), decay)),
            };
            Bag::new(ensemble, rates, derive_seed(seed, index)).map(|bag| Half { bag, recalls: Vec::new() })
        };
        Ok(Self { halves: [half(Sampling::Over, 0)?, half(Sampling::Under, 1)?], blend, params })
    }

    fn combine(&self, [mut over, mut under]: [(Scores, Vec<f64>); 2], scores: &mut Scores) {
        for (over, under) in over.1.iter_mut().zip(&mut under.1) {
            if !self.blend {
                *over = f64::from(u8::from(*over > *under));
                *under = 1.0 - *over;
            } else if *over + *under == 0.0 {
                (*over, *under) = (1.0, 1.0);
            }
        }
        scores.reset(over.1.len(), 0);
        for (mut votes, weights) in [over, under] {
            votes.scale_rows(&weights);
            scores.accumulate(0, &votes, 1.0);
        }
        scores.normalize();
    }
}

impl Stepwise for Weob {
    fn step(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<usize> {
        let mut halves = spread(&mut self.halves, |half| half.run(rows, &self.params));
        self.combine([halves.remove(0)?, halves.remove(0)?], scores);
        Ok(rows.len())
    }
}

#[typetag::serde(name = "weob")]
impl Learner for Weob {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        let vote = |half: &Half| {
            let mut votes = Scores::default();
            half.bag.predict(rows, &mut votes).map(|()| (votes, vec![half.gmean(); rows.len()]))
        };
        self.combine([vote(&self.halves[0])?, vote(&self.halves[1])?], scores);
        Ok(())
    }

    learn_by_steps!();

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        self.halves.iter().for_each(|half| half.bag.describe(description));
    }
}
