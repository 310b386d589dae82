//! The ensemble of subset online sequential extreme learning machines.

use serde::{Deserialize, Serialize};

use super::network::Network;
use super::{INPUT_LIMIT, NetworkParams};
use crate::data::{Features, NO_CLASS, Rows, Scores};
use crate::learner::require_two_classes;
use crate::linear::{Inputs, Scaler};
use crate::math::vector::*;
use crate::math::{Rng, argmax, argmin};
use crate::metrics::Tally;
use crate::spec::Entry;
use crate::{Description, Learner, Result, params};

params! {
    pub struct EsosParams {
        /// Networks at the start.
        size: usize = "10", 1..=1000;
        /// Most networks; beyond it a new one replaces the weakest.
        max_size: usize = "20", 1..=1000;
        /// Rows between two updates of the weights.
        period: usize = "1000", 10..=1e9;
        /// A period's G-mean below this share of the one before is a drift.
        threshold: f64 = "0.9", 0..=1;
        /// Most past concepts kept in the store.
        store: usize = "10", 0..=1000;
        ..network: NetworkParams;
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "esos_elm",
        "Networks that each learn a balanced subset of the rows, with a store that recalls past concepts (Mirza, Lin \
         and Liu 2015). On a drift, a weighted network fitted to the concept that ended is stored, and one fitted to \
         the last period takes over. A stored network that beats the ensemble over a period joins it. Two classes only.",
        |params: EsosParams, seed| {
            let mut rng = Rng::new(seed);
            let members = (0..params.size).map(|_| Voter::new(Network::new(&params.network, false, rng.bits()))).collect();
            let period = Network::new(&params.network, true, rng.bits());
            let (scaler, store, counts, turns, ensemble, rows, last_gmean, drifts, recalls) = Default::default();
            let concept = period.clone();
            let esos = Esos { params, scaler, members, store, period, concept, counts, turns, ensemble, rows, last_gmean, drifts, recalls, rng };
            Ok(Box::new(esos) as Box<dyn Learner>)
        },
    )
    .with_default("chunk", "50")
}

const COUNT_DECAY: f64 = 0.999;
const LEAST_WEIGHT: f64 = 0.001;

#[derive(Serialize, Deserialize)]
struct Voter {
    network: Network,
    weight: f64,
    muted: bool,
    /// Its predictions in this period.
    tally: Tally,
}

impl Voter {
    fn new(network: Network) -> Self {
        Self { network, weight: 1.0, muted: false, tally: Tally::default() }
    }

    fn gmean(&self) -> f64 {
        self.tally.gmean().unwrap_or(0.0)
    }

    /// Its raw scores, which also go into `votes` unless it is muted.
    #[inline(always)]
    fn vote<S: Simd>(&self, simd: S, inputs: &Inputs, hidden: &mut Vec<Lanes>, votes: &mut [f64; 2]) -> [f64; 2] {
        self.network.activate(simd, inputs, hidden);
        let scores = [self.network.score(simd, hidden, 0), self.network.score(simd, hidden, 1)];
        if !self.muted {
            *votes = [0, 1].map(|class| votes[class] + self.weight * scores[class]);
        }
        scores
    }
}

fn decide(scores: [f64; 2]) -> u32 {
    if scores[0] > 0.0 || scores[1] > 0.0 { u32::from(scores[1] > scores[0]) } else { NO_CLASS }
}

#[derive(Serialize, Deserialize)]
struct Esos {
    params: EsosParams,
    scaler: Scaler,
    members: Vec<Voter>,
    store: Vec<Voter>,
    /// The sums of this period's rows, and of the earlier periods since the last drift, on one hidden layer.
    period: Network,
    concept: Network,
    counts: [f64; 2],
    /// For each class, the member that is next to get a row.
    turns: [usize; 2],
    ensemble: Tally,
    rows: usize,
    last_gmean: f64,
    drifts: u64,
    recalls: u64,
    rng: Rng,
}

impl Esos {
    #[inline(always)]
    fn take<S: Simd>(
        &mut self,
        simd: S,
        rows: Rows<'_>,
        index: usize,
        (inputs, hidden): &mut (Inputs, Vec<Vec<Lanes>>),
    ) -> [f64; 2] {
        let (row, label, weight) = (rows.features.row(index), rows.labels[index], rows.weights[index]);
        self.scaler.scale(simd, row, INPUT_LIMIT, inputs);
        hidden.resize(self.members.len() + 1, Vec::new());
        let mut votes = [0.0; 2];
        for (member, hidden) in self.members.iter_mut().zip(&mut hidden[1..]) {
            member.tally.add(label, decide(member.vote(simd, inputs, hidden, &mut votes)), weight);
        }
        for stored in &mut self.store {
            stored.tally.add(label, decide(stored.vote(simd, inputs, &mut hidden[0], &mut [0.0; 2])), weight);
        }
        let wrong = decide(votes) != label;
        self.ensemble.add(label, decide(votes), weight);
        self.period.activate(simd, inputs, &mut hidden[0]);
        self.period.gather(&hidden[0], label, weight);
        for _ in 0..self.takers(label, wrong) {
            let turn = &mut self.turns[label as usize];
            *turn = (*turn + 1) % self.members.len();
            self.members[*turn].network.learn(&hidden[*turn + 1], label, weight);
        }
        self.scaler.learn(simd, row);
        self.period.connect(&self.scaler);
        self.members.iter_mut().for_each(|member| member.network.connect(&self.scaler));
        self.rows += 1;
        if self.rows == self.params.period {
            self.close_period(wrong);
        }
        votes
    }

    /// How many members learn a row, so that each sees the classes about equally often.
    #[inline(always)]
    fn takers(&mut self, label: u32, wrong: bool) -> usize {
        self.counts = self.counts.map(|count| count * COUNT_DECAY + 1e-100);
        self.counts[label as usize] += 1.0;
        let (own, other) = (self.counts[label as usize].max(1.0), self.counts[1 - label as usize].max(1.0));
        let size = self.members.len();
        if own < other {
            ((other / own) as usize).min(size)
        } else {
            // With more majority rows than the members can share out, only the misclassified ones are kept.
            let starting = !self.members[(self.turns[label as usize] + 1) % size].network.is_solved();
            usize::from(wrong || starting || (own / other) as usize <= size)
        }
    }

    #[cold]
    fn close_period(&mut self, wrong: bool) {
        if let (true, Some(gmean)) = (self.period.can_tell_apart(), self.ensemble.gmean()) {
            self.reweigh();
            let best_stored = self.store.get(argmax(self.store.iter().map(Voter::gmean)));
            let recalled = best_stored.filter(|stored| stored.gmean() > gmean).map(|stored| stored.network.clone());
            let drifted = gmean < self.params.threshold * self.last_gmean;
            if drifted {
                self.members.iter_mut().for_each(|member| member.muted = true);
            }
            if drifted || wrong {
                let mut newcomer = self.period.clone();
                newcomer.solve();
                self.admit(newcomer);
            }
            if let Some(network) = recalled {
                self.recalls += 1;
                self.admit(network);
            }
            if drifted {
                self.store_concept();
            }
            self.last_gmean = gmean;
        }
        self.concept.absorb(&mut self.period);
        self.members.iter_mut().chain(&mut self.store).for_each(|voter| voter.tally = Tally::default());
        (self.ensemble, self.rows) = (Tally::default(), 0);
    }

    fn reweigh(&mut self) {
        let worst_voter = self.members.iter().filter(|member| !member.muted).map(Voter::gmean).fold(1.0, f64::min);
        for member in &mut self.members {
            member.weight *= member.gmean();
            member.muted &= member.gmean() < worst_voter;
        }
        let heaviest = self.members.iter().map(|member| member.weight).fold(f64::MIN_POSITIVE, f64::max);
        self.members.iter_mut().for_each(|member| member.weight = (member.weight / heaviest).max(LEAST_WEIGHT));
    }

    fn admit(&mut self, mut network: Network) {
        if self.members.len() >= self.params.max_size.max(self.params.size) {
            self.members.remove(argmin(self.members.iter().map(|member| member.weight)));
        }
        network.connect(&self.scaler);
        self.members.push(Voter::new(network));
    }

    fn store_concept(&mut self) {
        self.drifts += 1;
        self.period = Network::new(&self.params.network, true, self.rng.bits());
        self.period.connect(&self.scaler);
        let mut ended = std::mem::replace(&mut self.concept, self.period.clone());
        if ended.can_tell_apart() {
            ended.solve();
            self.store.push(Voter::new(ended));
            self.store.drain(..self.store.len().saturating_sub(self.params.store));
        }
    }
}

fn write_votes(votes: [f64; 2], index: usize, scores: &mut Scores) {
    votes.into_iter().enumerate().for_each(|(class, vote)| scores.set(index, class, vote));
}

#[typetag::serde(name = "esos_elm")]
impl Learner for Esos {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        scores.reset(rows.len(), 2);
        let (mut inputs, mut hidden) = Default::default();
        vectorized!(simd => for index in 0..rows.len() {
            self.scaler.scale(simd, rows.row(index), INPUT_LIMIT, &mut inputs);
            let mut votes = [0.0; 2];
            for member in self.members.iter().filter(|member| !member.muted) {
                member.vote(simd, &inputs, &mut hidden, &mut votes);
            }
            write_votes(votes, index, scores);
        });
        scores.normalize();
        Ok(())
    }

    fn learn(&mut self, rows: Rows<'_>) -> Result<()> {
        self.test_then_train(rows, &mut Scores::default())
    }

    fn test_then_train(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<()> {
        require_two_classes("esos_elm", rows)?;
        scores.reset(rows.len(), 2);
        let mut work = Default::default();
        vectorized!(simd => for index in 0..rows.len() {
            write_votes(self.take(simd, rows, index, &mut work), index, scores);
        });
        scores.normalize();
        Ok(())
    }

    fn describe<'a>(&'a self, description: &mut Description<'a>) {
        description.add("experts", self.members.len() as f64);
        description.add("alarms", self.drifts as f64);
        description.add("recalls", self.recalls as f64);
    }
}
