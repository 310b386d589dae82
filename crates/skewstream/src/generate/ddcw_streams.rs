//! STAGGER and LED as the DDCW paper uses them.

use super::timing::Ramp;
use super::{Drift, Generator, add_nominal, plain_schema};
use crate::data::{RowMut, Schema};
use crate::math::Rng;
use crate::spec::Entry;
use crate::{Result, bail, params};

params! {
    pub struct Schedule {
        /// Rows at which a change to the next concept begins.
        positions: Vec<u64> = "[33334, 66668]", 0..=1e15;
        /// Rows over which each change takes place, along a sigmoid.
        width: u64 = "50", 0..=1e15;
        /// Share of the labels that are replaced by another class.
        noise: f64 = "0.1", 0..=1;
    }
}

params! {
    pub struct StaggerParams {
        /// The first concept: 1 is small and red, 2 is green or circular, 3 is medium or large. They follow in turn.
        concept: usize = "1", 1..=3;
        /// Whether noise only ever turns a label to 1, as in the DDCW paper's file.
        one_sided: bool = "false";
        ..schedule: Schedule;
    }
}

params! {
    pub struct LedParams {
        /// For each concept in turn, how many of the segments swap places with another feature.
        swaps: Vec<usize> = "[0, 3, 1, 3]", 0..=7;
        ..schedule: Schedule;
    }
}

pub(super) fn entries() -> [Entry; 2] {
    [
        Entry::new(
            "stagger",
            "Three nominal features and two equally likely classes, under three rules in turn.",
            |params: StaggerParams, seed| {
                params.schedule.check()?;
                let rules: [fn(&[u8; 3]) -> bool; 3] =
                    [|x| x[0] == 0 && x[1] == 0, |x| x[1] == 1 || x[2] == 0, |x| x[0] > 0];
                let all = (0..12).map(|index| [index / 4, index / 2 % 2, index % 2]);
                let of_class = |rule: fn(&[u8; 3]) -> bool, class| {
                    all.clone().filter(|x| rule(x) == class).map(|x| x.map(f64::from)).collect()
                };
                let rows = rules.map(|rule| [of_class(rule, false), of_class(rule, true)]);
                Ok(Box::new(Stagger { params, rows, rng: Rng::new(seed) }) as Box<dyn Generator>)
            },
        ),
        Entry::new(
            "led",
            "Ten digits on a seven-segment display among 17 irrelevant features. A drift moves segments to other \
             features, and noise hits the label only.",
            |params: LedParams, seed| {
                params.schedule.check()?;
                if params.swaps.is_empty() {
                    bail!(Usage, "`swaps` needs at least one number");
                }
                let mut rng = Rng::new(seed);
                let places = params.swaps.iter().map(|&swaps| {
                    let mut places = std::array::from_fn(|feature| feature);
                    for segment in rng.distinct(7, swaps) {
                        places.swap(segment, (segment + 1 + rng.below(LED_FEATURES - 1)) % LED_FEATURES);
                    }
                    places
                });
                Ok(Box::new(Led { places: places.collect(), schedule: params.schedule, rng }) as Box<dyn Generator>)
            },
        )
        .with_default("positions", "[25000, 50000, 75000]")
        .with_default("width", "500"),
    ]
}

impl Schedule {
    fn check(&self) -> Result<()> {
        if !self.positions.is_sorted() {
            bail!(Usage, "`positions` must be in rising order");
        }
        Ok(())
    }

    /// How many changes the row at `time` has behind it.
    #[inline(always)]
    fn concept(&self, time: u64, rng: &mut Rng) -> usize {
        let begun = self.positions.iter().take_while(|&&position| position <= time).count();
        let into = begun.checked_sub(1).map_or(u64::MAX, |last| time - self.positions[last]);
        begun
            - usize::from(
                into < self.width && !rng.chance(Ramp::Sigmoid.share_at(into as f64 / self.width as f64 - 0.5)),
            )
    }

    fn drifts(&self) -> Vec<Drift> {
        self.positions.iter().map(|&start| Drift { start, end: start + self.width }).collect()
    }
}

struct Stagger {
    params: StaggerParams,
    /// For each concept and class, the rows that belong to it.
    rows: [[Vec<[f64; 3]>; 2]; 3],
    rng: Rng,
}

impl Generator for Stagger {
    fn schema(&self) -> Schema {
        let mut schema = plain_schema(0, 2);
        add_nominal(&mut schema, "size", ["small", "medium", "large"]);
        add_nominal(&mut schema, "color", ["red", "green"]);
        add_nominal(&mut schema, "shape", ["circular", "non-circular"]);
        schema
    }

    #[inline(always)]
    fn draw(&mut self, time: u64, row: RowMut<'_>) -> Result<u32> {
        let concept = (self.params.concept - 1 + self.params.schedule.concept(time, &mut self.rng)) % 3;
        let class = self.rng.chance(0.5);
        let choices = &self.rows[concept][usize::from(class)];
        row.nominal.copy_from_slice(&choices[self.rng.below(choices.len())]);
        let noisy = self.rng.chance(self.params.schedule.noise);
        Ok(u32::from(if self.params.one_sided { class | noisy } else { class ^ noisy }))
    }

    fn drifts(&self) -> Vec<Drift> {
        self.params.schedule.drifts()
    }
}

const LED_FEATURES: usize = 24;
/// Each digit's lit segments, from the lowest bit: top, upper left, lower left, bottom, lower right, upper right, middle.
const DIGITS: [u64; 10] = [0x3F, 0x30, 0x6D, 0x79, 0x72, 0x5B, 0x5F, 0x31, 0x7F, 0x73];

struct Led {
    schedule: Schedule,
    /// For each concept, the bit that each feature shows.
    places: Vec<[usize; LED_FEATURES]>,
    rng: Rng,
}

impl Generator for Led {
    fn schema(&self) -> Schema {
        let mut schema = plain_schema(0, 10);
        (1..=LED_FEATURES).for_each(|feature| add_nominal(&mut schema, &format!("light{feature}"), ["off", "on"]));
        schema
    }

    #[inline(always)]
    fn draw(&mut self, time: u64, row: RowMut<'_>) -> Result<u32> {
        let places = &self.places[self.schedule.concept(time, &mut self.rng) % self.places.len()];
        let digit = self.rng.below(10);
        let lights = self.rng.bits() << 7 | DIGITS[digit];
        row.nominal
            .iter_mut()
            .zip(places)
            .for_each(|(value, place)| *value = f64::from_bits((lights >> place & 1) * 1f64.to_bits()));
        let shift = usize::from(self.rng.chance(self.schedule.noise)) * (1 + self.rng.below(9));
        Ok(((digit + shift) % 10) as u32)
    }

    fn drifts(&self) -> Vec<Drift> {
        self.schedule.drifts()
    }
}
