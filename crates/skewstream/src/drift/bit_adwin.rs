//! ADWIN for zeros and ones, at the cost of a shift per value.
//!
//! At each check, the newest 128 values of an uncut ADWIN always lie in the same buckets. So they are kept as bits,
//! and only older words of 32 become buckets. The two forms agree until a cut reaches into those 128 values.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::adwin::{BUCKETS, CLOCK, CutTest, LEAST_WIDTH};
use crate::math::vector::*;

const RECENT: f64 = 128.0;
/// How many newer values lie beyond each of the recent boundaries that can be cut.
const AGES: [[u32; LANES]; 2] = [[8, 10, 12, 16, 20, 24, 28, 32], [40, 48, 56, 64, 80, 96, 112, 128]];

/// A place in the stream: the values before it, and the ones among them.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Mark {
    values: f64,
    ones: f64,
}

/// Where the buckets of one size begin, oldest first. Unused lanes hold NaN.
#[derive(Clone, Serialize, Deserialize)]
struct Level {
    values: [f64; LANES],
    ones: [f64; LANES],
    len: usize,
}

impl Default for Level {
    fn default() -> Self {
        Self { values: [f64::NAN; LANES], ones: [f64::NAN; LANES], len: 0 }
    }
}

impl Level {
    #[inline(always)]
    fn oldest(&self) -> Mark {
        Mark { values: self.values[0], ones: self.ones[0] }
    }

    #[inline(always)]
    fn drop_oldest(&mut self, count: usize) {
        self.values.copy_within(count.., 0);
        self.ones.copy_within(count.., 0);
        self.len -= count;
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BitAdwin {
    /// The values since the last check, below a leading 1.
    pending: u64,
    /// The values before those, the newest in the lowest bit of the first word.
    recent: [u64; 2],
    start: Mark,
    end: Mark,
    levels: Vec<Level>,
    confidence: f64,
    /// No window that can be cut has a smaller logarithmic term than this.
    least_log_term: f64,
}

impl BitAdwin {
    pub fn new(confidence: f64) -> Self {
        let (recent, start, end, levels) = Default::default();
        let least_log_term = CutTest::log_term(LEAST_WIDTH, confidence);
        Self { pending: 1, recent, start, end, levels, confidence, least_log_term }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.confidence);
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.levels[..])
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        (self.end.values - self.start.values) as i64 as usize + self.pending.ilog2() as usize
    }

    #[inline(always)]
    pub fn mean(&self) -> f64 {
        (self.end.ones - self.start.ones + f64::from(self.pending.count_ones() - 1)) / self.width().max(1) as i64 as f64
    }

    /// How many more values it takes before a cut is possible.
    #[inline]
    pub fn until_check(&self) -> usize {
        CLOCK - self.pending.ilog2() as usize
    }

    /// Takes a value. When this returns true, [`Self::settle`] must be called before the next.
    #[inline(always)]
    pub fn push(&mut self, value: bool) -> bool {
        self.pending = self.pending << 1 | u64::from(value);
        self.pending >> CLOCK != 0
    }

    /// Takes a value. After a cut, says how the mean compares with the mean before this value.
    #[inline]
    pub fn update(&mut self, value: bool) -> Option<Ordering> {
        if self.push(value) { self.settle_anywhere() } else { None }
    }

    /// Takes a value and says whether the window was cut and its mean rose.
    #[inline]
    pub fn alarms(&mut self, value: bool) -> bool {
        self.update(value).is_some_and(Ordering::is_gt)
    }

    /// As [`Self::alarms`] for the `count` low bits of `values`, the newest lowest. They must not pass a check.
    #[inline]
    pub fn alarms_after(&mut self, values: u32, count: u32) -> bool {
        self.pending = self.pending << count | u64::from(values);
        self.settle_anywhere().is_some_and(Ordering::is_gt)
    }

    #[inline(never)]
    fn settle_anywhere(&mut self) -> Option<Ordering> {
        vectorized!(simd => self.settle(simd))
    }

    /// Seeks cuts if a check is due. See [`Self::update`].
    #[inline(always)]
    pub fn settle<S: Simd>(&mut self, simd: S) -> Option<Ordering> {
        if self.pending >> CLOCK == 0 {
            return None;
        }
        self.take_pending();
        if self.may_cut(simd) { self.cut() } else { None }
    }

    #[inline(always)]
    fn ones_among_newest(&self, count: u32) -> u32 {
        let low_bits =
            |word: u64, count: u32| (word & u64::MAX.checked_shr(64 - count.min(64)).unwrap_or(0)).count_ones();
        low_bits(self.recent[0], count) + low_bits(self.recent[1], count.saturating_sub(64))
    }

    #[inline(always)]
    fn mark_at_age(&self, age: u32) -> Mark {
        Mark { values: self.end.values - f64::from(age), ones: self.end.ones - f64::from(self.ones_among_newest(age)) }
    }

    #[inline(always)]
    fn take_pending(&mut self) {
        let leaving = self.mark_at_age(RECENT as u32);
        if leaving.values + CLOCK as f64 > self.start.values {
            self.add_bucket(if leaving.values < self.start.values { self.start } else { leaving });
        }
        let word = std::mem::replace(&mut self.pending, 1) as u32;
        self.recent = [self.recent[0] << CLOCK | u64::from(word), self.recent[1] << CLOCK | self.recent[0] >> CLOCK];
        self.end = Mark { values: self.end.values + CLOCK as f64, ones: self.end.ones + f64::from(word.count_ones()) };
    }

    #[inline(always)]
    fn add_bucket(&mut self, mut mark: Mark) {
        for level in 0.. {
            let level = crate::math::entry(&mut self.levels, level);
            (level.values[level.len], level.ones[level.len]) = (mark.values, mark.ones);
            level.len += 1;
            if level.len <= BUCKETS {
                break;
            }
            mark = level.oldest();
            level.drop_oldest(2);
        }
    }

    /// A test without roots or divisions that every cut passes, and little else.
    #[inline(always)]
    fn may_cut<S: Simd>(&self, simd: S) -> bool {
        let width = self.end.values - self.start.values;
        let mean = (self.end.ones - self.start.ones) / width;
        let screen = Screen {
            width,
            mean,
            slack: 2.0 / 3.0 * self.least_log_term,
            scale: 2.0 * mean * (1.0 - mean) * self.least_log_term / width,
        };
        let mut passes = fearless_simd::mask64x8::splat(simd, false);
        for (ages, words) in AGES.into_iter().zip([[self.recent[0]; 2], self.recent]) {
            let (mut counts, mut low, mut high) = ([0.0; LANES], [0; LANES], [0; LANES]);
            for lane in 0..LANES {
                let mask = u128::MAX >> (128 - ages[lane]);
                (counts[lane], low[lane], high[lane]) = (f64::from(ages[lane]), mask as u64, (mask >> 64) as u64);
            }
            let (low, high) =
                (fearless_simd::u64x8::load_array(simd, low), fearless_simd::u64x8::load_array(simd, high));
            let ones = (low & words[0]).count_ones() + (high & words[1]).count_ones();
            passes |= screen.passes(f64x8::load_array(simd, counts), to_float(ones));
        }
        for level in &self.levels {
            let (values, ones) = (f64x8::load_array(simd, level.values), f64x8::load_array(simd, level.ones));
            passes |= screen.passes(-values + self.end.values, -ones + self.end.ones);
        }
        passes.any_true()
    }

    /// The boundaries within the window, oldest first.
    fn boundaries(&self) -> impl Iterator<Item = Mark> {
        let marks = |level: &Level| {
            let (values, ones) = (level.values, level.ones);
            (0..level.len).map(move |lane| Mark { values: values[lane], ones: ones[lane] })
        };
        let recent = AGES.as_flattened().iter().rev().map(|&age| self.mark_at_age(age));
        self.levels.iter().rev().flat_map(marks).chain(recent).filter(|mark| mark.values > self.start.values)
    }

    #[cold]
    fn cut(&mut self) -> Option<Ordering> {
        let newest = (self.recent[0] & 1) as f64;
        let before = (self.end.ones - self.start.ones - newest) / (self.width() - 1) as f64;
        let (boundaries, end) = (self.boundaries().collect::<Vec<_>>(), self.end);
        let mut dropped = 0;
        while self.width() as f64 > LEAST_WIDTH {
            let mean = self.mean();
            let test =
                CutTest::new(self.width() as f64, end.ones - self.start.ones, mean * (1.0 - mean), self.confidence);
            if !boundaries[dropped..].iter().any(|mark| test.cuts(end.values - mark.values, end.ones - mark.ones)) {
                break;
            }
            self.start = boundaries[dropped];
            dropped += 1;
            if let Some(oldest) = self.levels.last_mut() {
                oldest.drop_oldest(1);
            }
            self.levels.pop_if(|level| level.len == 0);
        }
        (dropped > 0).then(|| self.mean().total_cmp(&before))
    }
}

struct Screen {
    width: f64,
    mean: f64,
    slack: f64,
    scale: f64,
}

impl Screen {
    #[inline(always)]
    fn passes<S: Simd>(&self, count: f64x8<S>, ones: f64x8<S>) -> fearless_simd::mask64x8<S> {
        let excess = (ones - count * self.mean).abs() - self.slack;
        let sides = count * (-count + self.width);
        excess.simd_gt(0.0) & sides.simd_gt(0.0) & (excess * excess).simd_gt(sides * self.scale)
    }
}

#[cfg(test)]
mod tests {
    use super::super::adwin::Adwin;
    use super::*;
    use crate::math::Rng;

    #[test]
    fn agrees_with_the_general_form_while_the_window_is_long() {
        let mut cuts = 0;
        for seed in 0..40 {
            let (mut rng, mut bits, mut general) = (Rng::new(seed), BitAdwin::new(0.002), Adwin::new(0.002));
            for t in 0..12_000 {
                let value = rng.chance([0.2, 0.33, 0.1][t / 4000]);
                let (change, expected) = (bits.update(value), general.update(f64::from(u8::from(value))));
                assert_eq!((change, bits.width() as f64, bits.mean()), (expected, general.width(), general.mean()));
                cuts += usize::from(change.is_some());
                if change.is_some() && bits.width() < 128 {
                    break;
                }
            }
        }
        assert!(cuts > 80, "{cuts}");
    }

    #[test]
    fn mean_is_that_of_the_window_after_deep_cuts() {
        let values: Vec<bool> = (0..5000).map(|t| t / 333 % 2 == 1).collect();
        let mut adwin = BitAdwin::new(0.002);
        for (index, &value) in values.iter().enumerate() {
            adwin.update(value);
            let window = &values[index + 1 - adwin.width()..=index];
            assert_eq!(adwin.mean(), window.iter().filter(|&&value| value).count() as f64 / window.len() as f64);
            assert!(adwin.width() < 420);
        }
    }
}
