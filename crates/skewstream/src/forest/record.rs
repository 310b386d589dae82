//! A tree's recent predictions, which decide its say in the vote.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::data::NO_CLASS;
use crate::math::entry;

/// The say of a tree without a record.
const LEAST_SAY: f64 = 0.01;
/// Predictions over which ROSE scores a tree.
const RECENT: usize = 500;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Merit {
    Accuracy,
    MacroF1,
    /// Kappa times accuracy, over the recent predictions only.
    RecentKappa,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Class {
    actual: i64,
    predicted: i64,
    right: i64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    rows: i64,
    right: i64,
    classes: Vec<Class>,
    recent: VecDeque<(u32, u32)>,
}

impl Record {
    #[inline(always)]
    pub fn say(&self, merit: Merit) -> f64 {
        let (rows, right) = (self.rows as f64, self.right as f64);
        match merit {
            Merit::Accuracy | Merit::MacroF1 if self.right == 0 => LEAST_SAY,
            Merit::Accuracy => right / rows,
            Merit::MacroF1 => {
                let (mut precision, mut recall, mut classes) = (0.0, 0.0, 0);
                for class in &self.classes {
                    precision += class.right as f64 / class.predicted.max(1) as f64;
                    recall += class.right as f64 / class.actual.max(1) as f64;
                    classes += i32::from(class.actual + class.predicted > 0);
                }
                2.0 * precision * recall / ((precision + recall) * f64::from(classes))
            }
            Merit::RecentKappa => {
                let chance: i64 = self.classes.iter().map(|class| class.actual * class.predicted).sum();
                let (gained, possible) = (self.right * self.rows - chance, self.rows * self.rows - chance);
                match possible {
                    0 if self.rows > 0 => 1.0,
                    // When no tree beats chance, all get this same say.
                    _ if gained <= 0 => 1e-30,
                    _ => gained as f64 * right / (possible as f64 * rows),
                }
            }
        }
    }

    #[inline(always)]
    pub fn note(&mut self, merit: Merit, label: u32, prediction: u32) {
        self.count(merit, label, prediction, 1);
        if merit == Merit::RecentKappa {
            if self.recent.len() == RECENT
                && let Some((label, prediction)) = self.recent.pop_front()
            {
                self.count(merit, label, prediction, -1);
            }
            self.recent.push_back((label, prediction));
        }
    }

    #[inline(always)]
    fn count(&mut self, merit: Merit, label: u32, prediction: u32, change: i64) {
        let right = change * i64::from(label == prediction);
        (self.rows, self.right) = (self.rows + change, self.right + right);
        if merit != Merit::Accuracy {
            let class = entry(&mut self.classes, label as usize);
            (class.actual, class.right) = (class.actual + change, class.right + right);
            if prediction != NO_CLASS {
                entry(&mut self.classes, prediction as usize).predicted += change;
            }
        }
    }
}
