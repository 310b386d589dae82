//! Linear Four Rates.

use serde::{Deserialize, Serialize};

use super::{Detector, Observation, Signal};
use crate::data::NO_CLASS;
use crate::spec::Entry;
use crate::{Result, bail, params};

params! {
    pub struct LfrParams {
        /// Factor by which each rate's recent estimate fades.
        decay: f64 = "0.9", 0.5..=0.99;
        /// Chance, per test and side, of a false warning.
        warning_level: f64 = "0.01", 1e-12..=0.5;
        /// Chance, per test and side, of a false alarm.
        drift_level: f64 = "1e-5", 1e-12..=0.5;
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "lfr",
        "Linear Four Rates: watches both recalls and both precisions of two classes (Wang and Abraham 2015). Each \
         rate's recent estimate is tested against the distribution that its long-run value implies, once it has \
         rested on enough rows to have forgotten its start.",
        |params, _| Ok(Box::new(Lfr { params, rates: Default::default(), bounds: Vec::new() }) as Box<dyn Detector>),
    )
}

/// Long-run rates are rounded to this many steps, for which bounds are worked out when first needed.
const RATE_STEPS: usize = 200;
const GRID: usize = 1000;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Rate {
    right: f64,
    all: f64,
    recent: f64,
    signal: Signal,
}

impl Default for Rate {
    fn default() -> Self {
        Self { right: 1.0, all: 2.0, recent: 0.5, signal: Signal::Stable }
    }
}

#[derive(Serialize, Deserialize)]
struct Lfr {
    params: LfrParams,
    /// By true class, then by predicted class.
    rates: [Rate; 4],
    /// For each rounded rate, the lower quantiles at the warning and drift levels.
    #[serde(skip)]
    bounds: Vec<Option<[f64; 2]>>,
}

/// Rows after which a recent estimate owes less than a thousandth to its start.
fn memory(decay: f64) -> f64 {
    (libm::log(1e-3) / libm::log(decay)).ceil()
}

/// Lower quantiles of the recent estimate when each row is right with the given chance, by iterating on a grid.
fn lower_quantiles(chance: f64, decay: f64, levels: [f64; 2]) -> [f64; 2] {
    let mut mass = vec![0.0; GRID + 2];
    mass[(chance * GRID as f64) as usize] = 1.0;
    for _ in 0..2 * memory(decay) as usize {
        let mut next = vec![0.0; GRID + 2];
        for (point, &here) in mass[..=GRID].iter().enumerate() {
            for (gain, odds) in [(0.0, 1.0 - chance), ((1.0 - decay) * GRID as f64, chance)] {
                let target = (decay * point as f64 + gain).min(GRID as f64);
                next[target as usize] += here * odds * (1.0 - target.fract());
                next[target as usize + 1] += here * odds * target.fract();
            }
        }
        mass = next;
    }
    levels.map(|level| {
        let mut below = 0.0;
        let point = mass.iter().position(|here| {
            below += here;
            below >= level
        });
        (point.unwrap_or(0) as f64 - 2.0) / GRID as f64
    })
}

impl Lfr {
    /// Whether a recent estimate lies too far below a long-run rate.
    fn test_fall(&mut self, recent: f64, rate: f64) -> Signal {
        // Rounding down widens the bounds, so it raises no alarm by itself.
        let step = (rate * RATE_STEPS as f64) as usize;
        let LfrParams { decay, warning_level, drift_level } = self.params;
        let [warning, drift] = *crate::math::entry(&mut self.bounds, step).get_or_insert_with(|| {
            lower_quantiles(step as f64 / RATE_STEPS as f64, decay, [warning_level, drift_level])
        });
        match recent {
            _ if recent < drift => Signal::Drift,
            _ if recent < warning => Signal::Warning,
            _ => Signal::Stable,
        }
    }
}

#[typetag::serde(name = "lfr")]
impl Detector for Lfr {
    fn update(&mut self, observation: Observation) -> Result<Signal> {
        let (label, prediction) = observation.outcome("lfr")?;
        if prediction == NO_CLASS {
            return Ok(Signal::Stable);
        }
        if label.max(prediction) > 1 {
            bail!(Data, "`lfr` handles two classes only, and a third has appeared; `ddm_oci` takes any number");
        }
        let (right, decay) = (1.0 - observation.value(), self.params.decay);
        for index in [label as usize, 2 + prediction as usize] {
            let mut rate = self.rates[index];
            (rate.right, rate.all) = (rate.right + right, rate.all + 1.0);
            rate.recent = decay * rate.recent + (1.0 - decay) * right;
            if rate.all > memory(decay) {
                let long_run = rate.right / rate.all;
                rate.signal = match rate.recent < long_run {
                    true => self.test_fall(rate.recent, long_run),
                    false => self.test_fall(1.0 - rate.recent, 1.0 - long_run),
                };
            }
            self.rates[index] = rate;
        }
        let any = |signal| self.rates.iter().any(|rate| rate.signal == signal);
        if any(Signal::Drift) {
            self.rates = Default::default();
            return Ok(Signal::Drift);
        }
        Ok(if any(Signal::Warning) { Signal::Warning } else { Signal::Stable })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Rng;

    #[test]
    fn quantiles_match_a_simulation() {
        let (mut rng, mut recent) = (Rng::new(1), 0.8);
        let mut seen: Vec<f64> = (0..400_000)
            .map(|_| {
                recent = 0.9 * recent + 0.1 * f64::from(u8::from(rng.chance(0.8)));
                recent
            })
            .collect();
        seen.sort_by(f64::total_cmp);
        let [hundredth, thousandth] = lower_quantiles(0.8, 0.9, [0.01, 0.001]);
        assert!((hundredth - seen[4000]).abs() < 0.008 && (thousandth - seen[400]).abs() < 0.012);
    }
}
