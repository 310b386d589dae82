//! When and how fast a concept gives way to the next.

use super::Drift;
use crate::math::Rng;
use crate::params;
use crate::spec::choice;

choice! {
    pub enum Ramp {
        Linear = "linear",
        Sigmoid = "sigmoid",
    }
}

params! {
    pub struct Interval {
        /// Row at the middle of the drift; of a sudden one, the number of rows before it.
        position: u64 = "50000", 0..=1e15;
        /// Rows over which a drift that is not sudden takes place.
        width: u64 = "10000", 0..=1e15;
    }
}

params! {
    pub struct Transition {
        /// How the new concept's share rises. MOA's sigmoid is 0.12 and 0.88 at the ends of the width, with long tails.
        ramp: Ramp = "linear";
        ..interval: Interval;
    }
}

impl Interval {
    pub(super) fn drift(&self) -> Drift {
        Drift { start: self.position.saturating_sub(self.width / 2), end: self.position + self.width.div_ceil(2) }
    }

    /// The signed distance from the middle, in widths.
    #[inline(always)]
    pub(super) fn offset(&self, time: u64) -> f64 {
        match self.width {
            0 if time < self.position => f64::NEG_INFINITY,
            0 => f64::INFINITY,
            width => (time as i64 - self.position as i64) as f64 / width as i64 as f64,
        }
    }
}

impl Ramp {
    #[inline(always)]
    pub(super) fn share_at(self, offset: f64) -> f64 {
        match self {
            Self::Sigmoid if offset.abs() < 10.0 => 1.0 / (1.0 + libm::exp(-4.0 * offset)),
            _ => (offset + 0.5).clamp(0.0, 1.0),
        }
    }
}

impl Transition {
    /// How far the change has come, from 0 to 1.
    #[inline(always)]
    pub(super) fn progress(&self, time: u64) -> f64 {
        self.ramp.share_at(self.interval.offset(time))
    }

    /// Whether the row at `time` comes from the new concept.
    #[inline(always)]
    pub(super) fn is_new(&self, time: u64, rng: &mut Rng) -> bool {
        let progress = self.progress(time);
        progress >= 1.0 || (progress > 0.0 && rng.chance(progress))
    }
}
