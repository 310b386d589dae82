//! When a curve gets a point, and what that point covers.

use crate::metrics::Averaging;
use crate::spec::{Component, Entry, Family};
use crate::{bail, params};

params! {
    pub struct Spacing {
        /// Rows between two checkpoints. With none, it is 250 and doubles as often as needed to keep at most 128.
        every: Option<u64> = "none", 1..=1e15;
    }
}

params! {
    pub struct WindowParams {
        /// Rows that a checkpoint covers.
        size: usize = "1000", 1..=1e7;
        ..spacing: Spacing;
    }
}

params! {
    pub struct BlocksParams {
        /// Rows after which a new block begins.
        at: Vec<u64> = "[]", 1..=1e15;
        /// Or the length of every block.
        size: Option<u64> = "none", 1..=1e15;
        ..spacing: Spacing;
    }
}

params! {
    pub struct FadingParams {
        /// Factor by which older rows fade.
        factor: f64 = "0.999", 0.01..=1;
        ..spacing: Spacing;
    }
}

params! {
    pub struct HoldoutParams {
        /// Rows learned between two tests.
        train: u64 = "10000", 1..=1e15;
        /// Rows in each test. They are never learned.
        test: u64 = "1000", 1..=1e15;
    }
}

pub(crate) fn entries() -> [Entry; 5] {
    let evaluator = |averaging, spacing: Spacing| Evaluator {
        averaging,
        every: spacing.every,
        boundaries: Vec::new(),
        block: None,
        train: 0,
    };
    [
        Entry::new("whole", "Each checkpoint covers all rows so far.", move |spacing, _| {
            Ok(Box::new(evaluator(None, spacing)))
        }),
        Entry::new("window", "Each checkpoint covers the latest rows.", move |params: WindowParams, _| {
            Ok(Box::new(evaluator(Some(Averaging::Window(params.size)), params.spacing)))
        }),
        Entry::new(
            "blocks",
            "Each checkpoint covers the rows since its block began.",
            move |params: BlocksParams, _| {
                if params.at.is_empty() == params.size.is_none() {
                    bail!(Usage, "give either `at` or `size`, as in blocks(at=[45000, 55000])");
                }
                let blocks = evaluator(Some(Averaging::Cumulative), params.spacing);
                Ok(Box::new(Evaluator { boundaries: params.at, block: params.size, ..blocks }))
            },
        ),
        Entry::new(
            "fading",
            "Older rows count less and less. As in MOA, a class's recall fades only on rows of that class, and its \
             precision only on rows predicted as that class.",
            move |params: FadingParams, _| {
                Ok(Box::new(evaluator(Some(Averaging::Fading(params.factor)), params.spacing)))
            },
        ),
        Entry::new(
            "holdout",
            "Learns for a while, then tests on rows that are never learned. Only those rows are scored.",
            move |HoldoutParams { train, test }, _| {
                let tests = evaluator(Some(Averaging::Cumulative), Spacing { every: Some(train + test) });
                Ok(Box::new(Evaluator { block: tests.every, train, ..tests }))
            },
        ),
    ]
}

/// A way to follow a learner along a stream.
#[derive(Clone, Debug)]
pub struct Evaluator {
    pub(super) averaging: Option<Averaging>,
    pub(super) every: Option<u64>,
    boundaries: Vec<u64>,
    block: Option<u64>,
    /// Under holdout, the rows at the start of each block that are learned and not scored.
    train: u64,
}

impl Component for Evaluator {
    const FAMILY: Family = Family::Evaluator;
}

/// What is done with a row.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    TestThenTrain,
    Train,
    Test,
}

impl Evaluator {
    /// Whether a new block begins after this many rows.
    pub(super) fn restarts_after(&self, rows: u64) -> bool {
        self.boundaries.contains(&rows) || self.block.is_some_and(|size| rows.is_multiple_of(size))
    }

    /// What is done with the row after this many, and for how many rows that holds within one block.
    pub(super) fn phase_after(&self, rows: u64) -> (Phase, u64) {
        let next_boundary = self.boundaries.iter().filter(|&&at| at > rows).min().map_or(u64::MAX, |at| at - rows);
        match self.block.map(|size| (size, rows % size)) {
            None => (Phase::TestThenTrain, next_boundary),
            Some((_, done)) if done < self.train => (Phase::Train, self.train - done),
            Some((size, done)) => (if self.train > 0 { Phase::Test } else { Phase::TestThenTrain }, size - done),
        }
    }
}
