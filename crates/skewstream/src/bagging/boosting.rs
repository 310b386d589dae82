//! Online boosting. A row's rate passes from each member to the next, so a block goes through one member at a time.

use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

use super::leveraging::Watched;
use crate::data::{Features, Rows, Scores};
use crate::ensemble::{Ballot, EnsembleParams, Nursery, weighted_vote};
use crate::learner::{Stepwise, learn_by_steps};
use crate::math::vector::{ln, vectorized};
use crate::spec::Entry;
use crate::{Description, Learner, Result};

pub(super) fn entries() -> [Entry; 2] {
    let build = |style| {
        move |params: EnsembleParams, seed| {
            let mut nursery = Nursery::new(params.base, seed);
            let members = Watched::many(params.size, 0.002, &mut nursery)?;
            let records = vec![Record::default(); params.size];
            Ok(Box::new(Boosting { style, members, records, nursery, weight_seen: 0.0 }) as Box<dyn Learner>)
        }
    };
    [
        Entry::new(
            "oza_boost",
            "Online boosting: each member stresses the rows that the one before it gets wrong (Oza and Russell 2001). \
             As in MOA, votes are soft and stop at the first member that has never erred or errs half the time.",
            build(Style::Oza),
        )
        .with_default("base", "hoeffding_tree"),
        Entry::new(
            "online_boosting",
            "Online AdaBoost that resets its worst member whenever any member's error rises (Wang and Pineau 2016).",
            build(Style::WangPineau),
        )
        .with_default("base", "knn(k=5, adaptive=true)"),
    ]
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Style {
    Oza,
    WangPineau,
}

/// The summed rates of the rows that a member got right and wrong just after learning them.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Record {
    right: f64,
    wrong: f64,
}

impl Record {
    /// The member's say in the vote; none where it ends the vote.
    #[inline(always)]
    fn say(self, style: Style) -> Option<f64> {
        match style {
            Style::Oza => (self.wrong > 0.0 && self.right > self.wrong).then(|| ln(self.right / self.wrong)),
            // One row more on each side gives a flawless member a large say, and not an infinite one.
            Style::WangPineau => Some(ln((self.right + 1.0) / (self.wrong + 1.0)).max(0.0)),
        }
    }

    /// Counts a row and returns its rate for the next member.
    #[inline(always)]
    fn pass_on(&mut self, rate: f64, right: bool, total: Option<f64>) -> f64 {
        let right_rate = rate * f64::from(u8::from(right));
        (self.right, self.wrong) = (self.right + right_rate, self.wrong + (rate - right_rate));
        let own = f64::from_bits(select_unpredictable(right, self.right.to_bits(), self.wrong.to_bits()));
        match total {
            Some(total) => rate * total / (2.0 * own),
            None if self.wrong > 0.0 => rate * (self.right + self.wrong) / (2.0 * own),
            None => rate,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Boosting {
    style: Style,
    members: Vec<Watched>,
    records: Vec<Record>,
    nursery: Nursery,
    weight_seen: f64,
}

impl Stepwise for Boosting {
    fn step(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<usize> {
        let style = self.style;
        let rows = if style == Style::Oza { rows } else { Watched::until_check(&self.members, rows) };
        let totals: Vec<f64> =
            rows.weights.iter().map(|weight| (self.weight_seen += weight, self.weight_seen).1).collect();
        let (mut rates, mut voting, mut says) = (vec![1.0; rows.len()], vec![true; rows.len()], vec![0.0; rows.len()]);
        let mut ballot = Ballot::default();
        scores.reset(rows.len(), 0);
        for (member, saved) in self.members.iter_mut().zip(&mut self.records) {
            member.train(rows, &rates, &mut ballot)?;
            let mut record = *saved;
            vectorized!(_ => for row in 0..rows.len() {
                let say = record.say(style);
                voting[row] &= say.is_some();
                says[row] = say.filter(|_| voting[row]).unwrap_or(0.0);
                if style == Style::Oza || ballot.weights[row] > 0.0 {
                    let total = (style == Style::Oza).then_some(totals[row]);
                    let rate = record.pass_on(rates[row], ballot.after[row] == rows.labels[row], total);
                    // Rates compound over the members, and must neither vanish nor overflow.
                    rates[row] = if rate > 1e-30 { if rate < 1e12 { rate } else { 1e12 } } else { 1e-30 };
                }
            });
            *saved = record;
            ballot.scores.scale_rows(&says);
            scores.accumulate(0, &ballot.scores, 1.0);
            if style == Style::WangPineau {
                member.watch(rows.labels, &ballot.after);
            }
        }
        scores.normalize();
        if let Some(reset) = Watched::reset_worst(&mut self.members, &mut self.nursery)? {
            self.records[reset] = Record::default();
        }
        Ok(rows.len())
    }
}

#[typetag::serde(name = "boosting")]
impl Learner for Boosting {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        let says = self.records.iter().map_while(|record| record.say(self.style));
        weighted_vote(self.members.iter().map(|member| &member.seat.member).zip(says), rows, scores)
    }

    learn_by_steps!();

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        self.members.iter().for_each(|member| member.seat.member.describe(description));
    }
}
