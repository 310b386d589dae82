//! Continuous SMOTE.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::synthesis::Mix;
use super::{Monitor, SmoteParams};
use crate::data::{Features, Rows, Scores};
use crate::drift::BitAdwin;
use crate::learner::{Stepwise, learn_by_steps, require_two_classes};
use crate::math::Rng;
use crate::neighbours::Window;
use crate::spec::Entry;
use crate::{Description, Learner, Member, Result, params};

params! {
    pub struct CSmoteParams {
        /// Share of the real and synthetic rows that the smaller class is brought up to.
        target: f64 = "0.5", 0.1..=0.5;
        /// Real rows of each class that the window must exceed before any are made.
        least_rows: usize = "100", 1..=1e6;
        ..smote: SmoteParams;
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "c_smote",
        "Keeps two classes level with SMOTE on a window that an ADWIN trims (Bernardo and others 2020). When a change \
         drops a real row, the synthetic rows made from it no longer count. A row that only leaves a full window \
         goes on counting, as it would in the unbounded window of the paper.",
        |params: CSmoteParams, seed| {
            let mut rng = Rng::new(seed);
            Ok(Box::new(CSmote {
                learner: Member::new(&params.smote.base, rng.bits())?,
                errors: (params.smote.monitor == Monitor::LabelsAndErrors).then(|| BitAdwin::new(0.002)),
                shares: BitAdwin::new(0.002),
                classes: Default::default(),
                arrivals: VecDeque::new(),
                params,
                rng,
            }) as Box<dyn Learner>)
        },
    )
}

/// A step ends once it holds this many rows, real and synthetic.
const STEP_ROWS: usize = 1024;

#[derive(Default, Serialize, Deserialize)]
struct Class {
    rows: Window,
    /// How many synthetic rows each real one has seeded.
    offspring: VecDeque<u32>,
    /// The real and synthetic rows that count.
    size: usize,
}

#[derive(Serialize, Deserialize)]
struct CSmote {
    params: CSmoteParams,
    learner: Member,
    classes: [Class; 2],
    /// The class of each row in the window, oldest first.
    arrivals: VecDeque<u8>,
    shares: BitAdwin,
    errors: Option<BitAdwin>,
    rng: Rng,
}

impl CSmote {
    fn keep_last(&mut self, len: usize) {
        for label in self.arrivals.drain(..self.arrivals.len().saturating_sub(len)) {
            self.classes[usize::from(label)].offspring.pop_front();
        }
        self.classes.iter_mut().for_each(|class| class.rows.keep_last(class.offspring.len()));
    }

    /// Forgets all but the rows since a change.
    fn cut(&mut self, len: usize) {
        if len < self.arrivals.len() {
            self.keep_last(len);
            for class in &mut self.classes {
                class.size = class.offspring.iter().map(|&offspring| 1 + offspring as usize).sum();
            }
        }
    }

    fn rebalance(&mut self, mix: &mut Mix) {
        if self.classes.iter().any(|class| class.rows.len() <= self.params.least_rows) {
            return;
        }
        let sizes = [0, 1].map(|class| self.classes[class].size);
        let (smaller, target) = (usize::from(sizes[1] < sizes[0]), self.params.target);
        let wanted = (sizes[1 - smaller] as f64 * target / (1.0 - target)).ceil() as usize;
        let class = &mut self.classes[smaller];
        let mut owed = wanted.min(sizes[1 - smaller]).saturating_sub(sizes[smaller]);
        class.size += owed;
        // After a long wait for the rare class, one window's worth of rows is enough to catch up.
        owed = owed.min(self.params.smote.window);
        while owed > 0 {
            let seeds = self.rng.distinct(class.rows.len(), owed);
            owed -= seeds.len();
            for seed in seeds {
                mix.add_synthetic(&class.rows, seed, self.params.smote.k, &mut self.rng);
                class.offspring[seed] += 1;
            }
        }
    }
}

impl Stepwise for CSmote {
    fn step(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<usize> {
        let rows = rows.slice(0..rows.len().min(self.errors.as_ref().map_or(STEP_ROWS, BitAdwin::until_check)));
        require_two_classes("c_smote", rows)?;
        let (mut mix, mut taken) = (Mix::default(), 0);
        for (row, label, weight) in rows.iter() {
            mix.add_real((row, label, weight));
            let class = &mut self.classes[label as usize];
            class.rows.push(row, label, weight);
            class.offspring.push_back(0);
            class.size += 1;
            self.arrivals.push_back(label as u8);
            if self.shares.update(label == 1).is_some() {
                self.cut(self.shares.width());
            }
            self.keep_last(self.params.smote.window);
            self.rebalance(&mut mix);
            taken += 1;
            if mix.len() >= STEP_ROWS {
                break;
            }
        }
        mix.teach(&mut self.learner, scores)?;
        if let Some(errors) = &mut self.errors
            && (0..taken).fold(false, |_, row| errors.alarms(scores.decision(row) != rows.labels[row]))
        {
            let width = errors.width();
            self.cut(width);
        }
        Ok(taken)
    }
}

#[typetag::serde(name = "c_smote")]
impl Learner for CSmote {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        self.learner.predict(rows, scores)
    }

    learn_by_steps!();

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        description.add("stored_rows", self.arrivals.len() as f64);
        self.learner.describe(description);
    }
}
