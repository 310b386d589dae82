//! Several learners on one stream, beside the baselines.

use serde_json::{Value, json};
use skewstream::data::Source;
use skewstream::evaluate::{Protocol, Run, Step, compare, with_threads};
use skewstream::spec::{Recipe, Spec};
use skewstream::{BASELINES, Error, Learner, Result, bail};
use skewstream_io::Stream;
use skewstream_io::write::Predictions;

use crate::RunResult;

/// The learners that are compared when none are named.
pub const LINE_UP: [&str; 7] = ["auto", "csarf", "rose", "oob", "weob2", "hat", "naive_bayes"];

/// How a comparison is run.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The seed of every learner.
    pub seed: u64,
    /// Threads to use.
    pub threads: usize,
    /// How the learners are evaluated.
    pub protocol: Protocol,
}

/// One learner's part in a comparison.
pub struct Contender {
    /// The learner as its user named it.
    pub name: String,
    /// The learner with every parameter.
    pub recipe: Recipe<dyn Learner>,
    /// How it did.
    pub result: RunResult,
    /// Why it failed, if it did.
    pub failure: Option<Error>,
}

/// The results of several learners on one stream.
pub struct Comparison {
    /// The learners in the order given.
    pub learners: Vec<Contender>,
    /// The three baselines.
    pub baselines: Vec<Contender>,
}

impl Comparison {
    /// Checks the specs of some learners, and pairs each with its name.
    pub fn prepare(specs: &[impl AsRef<str>]) -> Result<Vec<(String, Recipe<dyn Learner>)>> {
        specs
            .iter()
            .map(|text| text.as_ref().parse().and_then(|spec: Spec| Ok((spec.to_string(), Recipe::new(&spec)?))))
            .collect()
    }

    /// Reads the stream once for all the learners. One that fails does not stop the others.
    ///
    /// `watch` is called after each block, and may end the work.
    pub fn run(
        stream: &mut Stream,
        learners: Vec<(String, Recipe<dyn Learner>)>,
        settings: &Settings,
        mut predictions: Option<Predictions>,
        mut watch: impl FnMut(Step<'_>) -> Result<()> + Send,
    ) -> Result<Self> {
        let (given, all) = (learners.len(), [learners, Self::prepare(&BASELINES)?].concat());
        let mut runs: Vec<Run> =
            all.iter().map(|(_, recipe)| Run::new(recipe, settings.seed, &settings.protocol)).collect::<Result<_>>()?;
        let after_block = |step: Step<'_>| {
            for (learner, run) in step.runs[..given].iter().enumerate().filter(|(_, run)| run.failure().is_none()) {
                predictions
                    .iter_mut()
                    .try_for_each(|predictions| predictions.add(learner, step.rows.labels, run.scores()))?;
            }
            watch(step)
        };
        with_threads(settings.threads, || compare(stream, &mut runs, after_block))?;
        if stream.schema().classes.is_empty() {
            bail!(Data, "no row has a label in the column `{}`", stream.schema().label);
        }
        let finish = |((name, recipe), run): ((String, Recipe<dyn Learner>), Run)| match run.finish() {
            Ok(outcome) => Ok(Contender { name, recipe, result: RunResult::new(&outcome, stream)?, failure: None }),
            Err(error) => Ok(Contender { name, recipe, result: RunResult::failed(&error), failure: Some(error) }),
        };
        let mut learners: Vec<Contender> = all.into_iter().zip(runs).map(finish).collect::<Result<_>>()?;
        predictions.map_or(Ok(()), |predictions| predictions.finish(&stream.schema().classes.names()))?;
        Ok(Self { baselines: learners.split_off(given), learners })
    }

    /// The baseline with the best `window_gmean`.
    pub fn best_baseline(&self) -> &Contender {
        best(&self.baselines).unwrap_or(&self.baselines[0])
    }

    /// Whether a learner's `window_gmean` is above that of every baseline.
    pub fn beats_baselines(&self, learner: &Contender) -> bool {
        ranking_score(learner) > ranking_score(self.best_baseline())
    }

    /// The learner with the best `window_gmean`, if it beats the baselines.
    pub fn winner(&self) -> Option<&Contender> {
        best(&self.learners).filter(|learner| self.beats_baselines(learner))
    }

    /// An object for each of some of its learners.
    pub fn to_json(&self, learners: &[Contender]) -> Value {
        let object = |learner: &Contender| {
            let names = [("learner", json!(learner.name)), ("spec", json!(learner.recipe.full()))];
            let names = names.into_iter().chain([("beats_baselines", json!(self.beats_baselines(learner)))]);
            names.map(|(name, value)| (name.to_owned(), value)).chain(learner.result.to_json()).collect::<Value>()
        };
        learners.iter().map(object).collect()
    }
}

fn ranking_score(learner: &Contender) -> Option<f64> {
    learner.result.scores.get("window_gmean")
}

/// The first with the best score.
fn best(learners: &[Contender]) -> Option<&Contender> {
    learners.iter().reduce(|best, other| if ranking_score(other) > ranking_score(best) { other } else { best })
}
