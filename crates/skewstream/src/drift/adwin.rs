//! ADWIN (Bifet and Gavaldà 2007) for any numbers, with MOA's constants.

use std::cmp::Ordering;
use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// Cuts are sought on every this many values.
pub(crate) const CLOCK: usize = 32;
/// A level holds at most this many buckets.
pub(super) const BUCKETS: usize = 5;
/// A window this short is not cut.
pub(super) const LEAST_WIDTH: f64 = 10.0;
const LEAST_SIDE: f64 = 7.0;

/// The test of whether the two sides of a boundary differ.
#[derive(Clone, Copy)]
pub(super) struct CutTest {
    width: f64,
    sum: f64,
    variance: f64,
    log_term: f64,
}

impl CutTest {
    pub fn new(width: f64, sum: f64, variance: f64, confidence: f64) -> Self {
        Self { width, sum, variance, log_term: Self::log_term(width, confidence) }
    }

    pub fn log_term(width: f64, confidence: f64) -> f64 {
        libm::log(2.0 * libm::log(width) / confidence)
    }

    /// Whether the newest `count` values, which add up to `sum`, differ from the older ones.
    pub fn cuts(self, count: f64, sum: f64) -> bool {
        let older = self.width - count;
        if count < LEAST_SIDE || older < LEAST_SIDE {
            return false;
        }
        let spread = (1.0 / (older - 4.0) + 1.0 / (count - 4.0)) * self.log_term;
        ((self.sum - sum) / older - sum / count).abs() > (2.0 * spread * self.variance).sqrt() + 2.0 / 3.0 * spread
    }
}

/// Consecutive values in summary.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Bucket {
    count: f64,
    sum: f64,
    /// The sum of squared distances from the mean.
    squares: f64,
}

impl Bucket {
    fn join(self, other: Self) -> Self {
        if self.count == 0.0 {
            return other;
        }
        let (count, gap) = (self.count + other.count, self.sum / self.count - other.sum / other.count);
        let between = self.count * other.count * gap * gap / count;
        Self { count, sum: self.sum + other.sum, squares: self.squares + other.squares + between }
    }
}

/// A window that drops its older part whenever that differs from the newer.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Adwin {
    confidence: f64,
    /// Level `i` holds buckets of 2^i values, oldest first.
    levels: Vec<VecDeque<Bucket>>,
    window: Bucket,
    since_check: usize,
}

impl Adwin {
    pub fn new(confidence: f64) -> Self {
        Self { confidence, levels: Vec::new(), window: Bucket::default(), since_check: 0 }
    }

    pub fn width(&self) -> f64 {
        self.window.count
    }

    pub fn mean(&self) -> f64 {
        self.window.sum / self.window.count.max(1.0)
    }

    fn variance(&self) -> f64 {
        self.window.squares / self.window.count
    }

    /// Takes a value. After a cut, says how the mean compares with the mean before this value.
    pub fn update(&mut self, value: f64) -> Option<Ordering> {
        let before = self.mean();
        self.insert(Bucket { count: 1.0, sum: value, squares: 0.0 });
        self.since_check = (self.since_check + 1) % CLOCK;
        let mut cut = false;
        while self.since_check == 0 && self.has_cut() {
            cut = true;
            self.drop_oldest();
        }
        cut.then(|| self.mean().total_cmp(&before))
    }

    fn insert(&mut self, mut bucket: Bucket) {
        self.window = self.window.join(bucket);
        for level in 0.. {
            let buckets = crate::math::entry(&mut self.levels, level);
            buckets.push_back(bucket);
            if buckets.len() <= BUCKETS {
                break;
            }
            bucket = buckets.drain(..2).fold(Bucket::default(), Bucket::join);
        }
    }

    fn newest_first(&self) -> impl Iterator<Item = &Bucket> {
        self.levels.iter().flat_map(|buckets| buckets.iter().rev())
    }

    fn has_cut(&self) -> bool {
        let test = CutTest::new(self.width(), self.window.sum, self.variance(), self.confidence);
        let (mut count, mut sum) = (0.0, 0.0);
        self.width() > LEAST_WIDTH
            && self.newest_first().any(|bucket| {
                (count, sum) = (count + bucket.count, sum + bucket.sum);
                test.cuts(count, sum)
            })
    }

    fn drop_oldest(&mut self) {
        self.levels.last_mut().and_then(VecDeque::pop_front);
        self.levels.pop_if(|buckets| buckets.is_empty());
        // Adding up what is left, unlike subtracting, cannot leave a negative variance.
        self.window = self.newest_first().fold(Bucket::default(), |window, bucket| window.join(*bucket));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Rng;

    /// Keeps every value and the size of every bucket, and tests each boundary from the definition.
    fn plain_widths(values: &[f64]) -> Vec<usize> {
        let (mut window, mut sizes) = (Vec::<f64>::new(), Vec::<usize>::new());
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let step = |(index, &value): (usize, &f64)| {
            window.push(value);
            sizes.push(1);
            while let Some(first) = sizes.windows(6).position(|six| six[0] == six[5]) {
                sizes.splice(first..first + 2, [2 * sizes[first]]);
            }
            while (index + 1) % 32 == 0 && window.len() > 10 {
                let (centre, width) = (mean(&window), window.len() as f64);
                let variance = window.iter().map(|x| (x - centre).powi(2)).sum::<f64>() / width;
                let cuts = |buckets: usize| {
                    let (old, new) = window.split_at(sizes[..buckets].iter().sum());
                    let m = 1.0 / (old.len() as f64 - 4.0) + 1.0 / (new.len() as f64 - 4.0);
                    let l = (2.0 * width.ln() / 0.002).ln();
                    old.len().min(new.len()) >= 7
                        && (mean(old) - mean(new)).abs() > (2.0 * m * variance * l).sqrt() + 2.0 / 3.0 * m * l
                };
                if !(1..sizes.len()).any(cuts) {
                    break;
                }
                window.drain(..sizes.remove(0));
            }
            window.len()
        };
        values.iter().enumerate().map(step).collect()
    }

    #[test]
    fn widths_equal_a_plain_check_of_every_boundary() {
        let mut streams = vec![[vec![0.0; 300], vec![1.0; 300]].concat()];
        for seed in 0..5 {
            let mut rng = Rng::new(seed);
            streams
                .push((0..3000).map(|t| f64::from(u8::from(rng.chance(if t < 1500 { 0.2 } else { 0.4 })))).collect());
        }
        for values in streams {
            let mut adwin = Adwin::new(0.002);
            let widths: Vec<usize> =
                values.iter().map(|&value| (adwin.update(value), adwin.width() as usize).1).collect();
            assert_eq!(widths, plain_widths(&values));
            assert!(widths[values.len() - 1] < values.len());
        }
    }

    #[test]
    fn variance_is_that_of_the_values_still_in_the_window() {
        let values: Vec<f64> = (0..2000).map(|t| if t < 1000 { f64::from(t % 2) } else { 1.0 }).collect();
        let mut adwin = Adwin::new(0.002);
        for (index, &value) in values.iter().enumerate() {
            adwin.update(value);
            let share = values[index + 1 - adwin.width() as usize..=index].iter().sum::<f64>() / adwin.width();
            assert!(adwin.variance() >= 0.0 && (adwin.variance() - share * (1.0 - share)).abs() < 1e-12);
        }
        assert!(adwin.width() < 1100.0);
    }
}
