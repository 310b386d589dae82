//! How an adaptive tree replaces a branch whose error has risen.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::hoeffding::{Lesson, Tree};
use super::leaf::Leaf;
use super::nodes::NO_PARENT;
use super::split::Decision;
use crate::drift::BitAdwin;
use crate::math::vector::*;

const CONFIDENCE: f64 = 0.002;
/// Both error windows must be longer than this before a split and its alternate are compared.
const LEAST_WIDTH: f64 = 300.0;

/// The errors below a split, and the leaf that may replace it.
#[derive(Serialize, Deserialize)]
pub(super) struct Watch {
    errors: BitAdwin,
    alternate: Option<Box<Alternate>>,
}

#[derive(Serialize, Deserialize)]
struct Alternate {
    leaf: Leaf,
    errors: BitAdwin,
}

impl Watch {
    pub fn new() -> Box<Self> {
        Box::new(Self { errors: BitAdwin::new(CONFIDENCE), alternate: None })
    }

    pub fn bytes(&self) -> usize {
        let alternate = |a: &Alternate| size_of::<Alternate>() + a.leaf.observer.heap_bytes() + a.errors.heap_bytes();
        size_of::<Self>() + self.errors.heap_bytes() + self.alternate.as_deref().map_or(0, alternate)
    }

    /// `Less` if the alternate errs significantly less than the split, `Greater` if significantly more.
    #[inline(always)]
    fn compare(&self) -> Ordering {
        const LN_40: f64 = 3.688_879_454_113_936;
        let Some(alternate) = &self.alternate else { return Ordering::Equal };
        let (width, other_width) = (self.errors.width() as f64, alternate.errors.width() as f64);
        if width <= LEAST_WIDTH || other_width <= LEAST_WIDTH {
            return Ordering::Equal;
        }
        let (error, other) = (self.errors.mean(), alternate.errors.mean());
        let bound = 2.0 * error * (1.0 - error) * LN_40 * (width + other_width);
        if (error - other).powi(2) * width * other_width > bound { other.total_cmp(&error) } else { Ordering::Equal }
    }
}

impl Tree {
    /// Tells every split from `from` up whether the row was predicted wrongly. True if the tree's shape changed.
    #[inline(always)]
    pub(super) fn watch_path<S: Simd>(&mut self, simd: S, from: u32, wrong: bool, lesson: &Lesson<'_>) -> bool {
        let mut at = from;
        while at != NO_PARENT {
            let node = &mut self.nodes.all[at as usize];
            if let Some(watch) = &mut node.watch
                && watch.errors.push(wrong) | watch.alternate.is_some()
            {
                self.busy_splits.push(at);
            }
            at = node.parent;
        }
        while let Some(at) = self.busy_splits.pop() {
            if self.attend(simd, at, lesson) {
                self.busy_splits.clear();
                return true;
            }
        }
        false
    }

    /// Starts, judges and trains a split's alternate. True if it took over.
    #[inline(always)]
    fn attend<S: Simd>(&mut self, simd: S, at: u32, lesson: &Lesson<'_>) -> bool {
        let Some(watch) = &mut self.nodes.all[at as usize].watch else { return false };
        let mut standing = Ordering::Equal;
        if watch.errors.settle(simd).is_some_and(Ordering::is_ge) {
            self.alarms += 1;
            watch.alternate = Some(Box::new(Alternate { leaf: Leaf::default(), errors: BitAdwin::new(CONFIDENCE) }));
        } else {
            standing = watch.compare();
        }
        if standing.is_gt() {
            watch.alternate = None;
        }
        let Some(alternate) = &mut watch.alternate else { return false };
        let (answer, verdict) = alternate.leaf.answer(simd, lesson.row, &self.growth.params, None, 0);
        alternate.errors.update(answer != lesson.label);
        let decision = self.growth.teach(simd, &mut alternate.leaf, lesson, verdict);
        let takes_over = standing.is_lt() || matches!(decision, Decision::Split(..));
        if takes_over {
            let leaf = std::mem::take(&mut alternate.leaf);
            self.nodes.replace(at, leaf);
            self.grow(at, decision);
        }
        takes_over
    }
}
