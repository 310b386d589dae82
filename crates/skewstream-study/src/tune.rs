//! Searching a learner's parameters by successive halving.

use std::ops::Range;

use skewstream::evaluate::{Outcome, Run, feed_all, with_threads};
use skewstream::math::Rng;
use skewstream::spec::{Param, ParamKind, Recipe, Spec, Value, entry};
use skewstream::{Error, Learner, Result, bail};
use skewstream_io::Stream;

use crate::loaded::Loaded;
use crate::plan::set_path;
use crate::{Scores, Settings};

/// How to search.
#[derive(Clone, Debug)]
pub struct Search {
    /// The learner. Parameters that its spec sets stay as they are.
    pub learner: Spec,
    /// The parameters to search, each as `name` or `name=[a, b, ...]`; all of them if this is empty.
    pub params: Vec<String>,
    /// Settings to try, the starting one included.
    pub trials: usize,
    /// The score to raise.
    pub metric: String,
    /// The share of the stream on which the choice is made.
    pub share: f64,
    /// The most memory that the stream's rows may take.
    pub budget: usize,
}

/// The outcome of a search.
pub struct Tuned {
    /// Rows on which the choice was made, and rows after those.
    pub rows: [usize; 2],
    /// The parameters searched.
    pub params: Vec<String>,
    /// The chosen learner, with its score on the first part and on the rest.
    pub chosen: (Recipe<dyn Learner>, [Option<f64>; 2]),
    /// The same for the learner as it was given.
    pub given: (Recipe<dyn Learner>, [Option<f64>; 2]),
}

/// Parameters that trade cost for quality are searched only when named.
const ONLY_WHEN_NAMED: [&str; 3] = ["size", "max_size", "max_memory"];

struct Dimension {
    path: String,
    param: Param,
    current: Value,
    choices: Option<Vec<Value>>,
}

impl Dimension {
    fn draw(&self, rng: &mut Rng) -> Value {
        match (&self.choices, &self.param.kind, &self.current) {
            (Some(choices), ..) => choices[rng.below(choices.len())].clone(),
            (_, ParamKind::Flag, _) => Value::Flag(rng.chance(0.5)),
            (_, ParamKind::Choice(words), _) => Value::Spec(Spec::named(words[rng.below(words.len())])),
            (_, kind, &Value::Number(current)) => {
                let (low, high) = (*self.param.range.start(), *self.param.range.end());
                let factor = if current < 1e-3 { 1000f64 } else { 8.0 }.powf(rng.between(-1.0, 1.0));
                let round = |x: f64| format!("{x:.1e}").parse().unwrap_or(x);
                let drawn = match current {
                    _ if *kind == ParamKind::Integer => round(current * factor).round(),
                    // What matters about a decay is its distance from 1.
                    0.9..1.0 if high <= 1.0 => ((1.0 - round((1.0 - current) * factor)) * 1e9).round() / 1e9,
                    _ => round(current * factor),
                };
                Value::Number(drawn.clamp(low, high))
            }
            (.., Value::List(items)) => {
                let dropped = rng.below(items.len() + 1);
                Value::List(
                    items
                        .iter()
                        .enumerate()
                        .filter(|(at, _)| *at != dropped || items.len() == 1)
                        .map(|(_, item)| item.clone())
                        .collect(),
                )
            }
            _ => self.current.clone(),
        }
    }
}

/// Every plain parameter of a filled-in spec and of those nested in it, with whether `given` sets it.
fn dimensions(full: &Spec, given: Option<&Spec>, prefix: &str, found: &mut Vec<(Dimension, bool)>) -> Result<()> {
    for (param, (name, current)) in entry(None, &full.name)?.params.iter().zip(&full.args) {
        let set = given.and_then(|given| given.get(name));
        if let (ParamKind::Spec(_), Value::Spec(nested)) = (&param.kind, current) {
            dimensions(
                nested,
                if let Some(Value::Spec(set)) = set { Some(set) } else { None },
                &format!("{prefix}{name}."),
                found,
            )?;
        } else {
            found.push((
                Dimension {
                    path: format!("{prefix}{name}"),
                    param: param.clone(),
                    current: current.clone(),
                    choices: None,
                },
                set.is_some(),
            ));
        }
    }
    Ok(())
}

impl Search {
    fn dimensions(&self, start: &Recipe<dyn Learner>) -> Result<Vec<Dimension>> {
        let mut all = Vec::new();
        dimensions(start.full(), Some(&self.learner), "", &mut all)?;
        if self.params.is_empty() {
            let open =
                all.into_iter().filter(|(dimension, set)| !set && !ONLY_WHEN_NAMED.contains(&dimension.param.name));
            return Ok(open.map(|(dimension, _)| dimension).collect());
        }
        let named = |text: &String| {
            let (path, choices) =
                text.split_once('=').map_or((&**text, None), |(path, list)| (path.trim(), Some(list)));
            let Some(position) = all.iter().position(|(dimension, _)| dimension.path == path) else {
                return Err(Error::unknown("parameter", path, all.iter().map(|(dimension, _)| &*dimension.path)));
            };
            let choices = match choices.map(str::parse).transpose()? {
                Some(Value::List(choices)) if !choices.is_empty() => Some(choices),
                Some(_) => bail!(Usage, "give the values of `{path}` as a list, such as {path}=[10, 20]"),
                None => None,
            };
            for choice in choices.iter().flatten() {
                let mut spec = self.learner.clone();
                set_path(&mut spec, path, choice.clone()).and_then(|()| Recipe::<dyn Learner>::new(&spec))?;
            }
            Ok(Dimension { choices, ..all.remove(position).0 })
        };
        self.params.iter().map(named).collect()
    }

    fn candidates(
        &self,
        start: &Recipe<dyn Learner>,
        dimensions: &[Dimension],
        seed: u64,
    ) -> Result<Vec<Recipe<dyn Learner>>> {
        let (mut rng, mut candidates) = (Rng::new(seed), vec![start.clone()]);
        for _ in 0..20 * self.trials {
            let mut spec = self.learner.clone();
            // Among many parameters, changing a few at a time stays near a start that is already good.
            for dimension in dimensions {
                if rng.chance(4.0 / dimensions.len() as f64) {
                    set_path(&mut spec, &dimension.path, dimension.draw(&mut rng))?;
                }
            }
            candidates.extend(
                Recipe::new(&spec).ok().filter(|recipe| candidates.len() < self.trials && !candidates.contains(recipe)),
            );
        }
        Ok(candidates)
    }
}

fn feed(
    runs: &mut [Run],
    loaded: &Loaded,
    rows: Range<usize>,
    watch: &mut impl FnMut(usize) -> Result<()>,
) -> Result<()> {
    let mut first = 0;
    for block in &loaded.blocks {
        let part =
            rows.start.clamp(first, first + block.len()) - first..rows.end.clamp(first, first + block.len()) - first;
        feed_all(runs, block.rows().slice(part.clone()));
        watch(part.len() * runs.len())?;
        first += block.len();
    }
    Ok(())
}

/// Chooses a learner's parameters on the first part of a stream, and scores the choice on the rest.
///
/// All settings start together, and the worse half is dropped each time the rows seen double. `watch` gets the share
/// of the work that is done, and may end it.
pub fn tune(
    stream: Stream,
    search: &Search,
    settings: &Settings,
    mut watch: impl FnMut(f64) -> Result<()> + Send,
) -> Result<Tuned> {
    let (metric, start) = (Scores::position(&search.metric)?, Recipe::new(&search.learner)?);
    let dimensions = search.dimensions(&start)?;
    if dimensions.is_empty() {
        bail!(Usage, "`{}` has no parameter left to search", search.learner);
    } else if !(0.05..=0.95).contains(&search.share) || !(2..=1000).contains(&search.trials) {
        bail!(Usage, "the share must be from 0.05 to 0.95, and the trials from 2 to 1000");
    } else if search.metric.starts_with("mean_") {
        bail!(Usage, "a search records no curve, so it cannot raise `{}`", search.metric);
    }
    let mut recipes = search.candidates(&start, &dimensions, settings.seed)?;
    let Some(loaded) = Loaded::read(stream, search.budget)? else {
        bail!(
            Usage,
            "the stream does not fit in memory; search on its first rows with --rows, or allow more with --memory"
        )
    };
    let total: usize = loaded.blocks.iter().map(|block| block.len()).sum();
    let split = (total as f64 * search.share) as usize;
    // The first cut waits for enough rows to mean something.
    let cuts = (recipes.len().ilog2() - 1.min(recipes.len().ilog2())).min((split / 2000).max(1).ilog2());
    let start_run = |recipe| Run::new(recipe, settings.seed, &settings.protocol);
    let score = |outcome: Result<Outcome, &Error>| {
        outcome.ok().and_then(|outcome| loaded.result(&outcome).ok()?.scores.0[metric])
    };
    let mut runs: Vec<Run> = recipes.iter().map(start_run).collect::<Result<_>>()?;
    let work = (recipes.len() * (split >> cuts)) as f64 * (1.0 + f64::from(cuts) / 2.0) + 2.0 * (total - split) as f64;
    let mut done = 0;
    let mut watch = |rows: usize| watch((done += rows, done as f64 / work).1.min(1.0));
    with_threads(settings.threads, || {
        let mut seen = 0;
        for cut in (0..=cuts).rev() {
            feed(&mut runs, &loaded, seen..split >> cut, &mut watch)?;
            seen = split >> cut;
            let keep = if cut == 0 { 1 } else { runs.len().div_ceil(2) };
            let mut ranked: Vec<_> = runs
                .drain(..)
                .zip(recipes.drain(..))
                .map(|(run, recipe)| (score(run.outcome()).unwrap_or(f64::MIN), run, recipe))
                .collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            // The learner as given always stays, to be reported beside the choice.
            (runs, recipes) = ranked
                .into_iter()
                .enumerate()
                .filter(|(rank, (.., recipe))| *rank < keep || *recipe == start)
                .map(|(_, (_, run, recipe))| (run, recipe))
                .unzip();
        }
        let first: Vec<Option<f64>> = runs.iter().map(|run| score(run.outcome())).collect();
        runs.iter_mut().for_each(Run::restart_scoring);
        feed(&mut runs, &loaded, split..total, &mut watch)?;
        let rest = |run: Run| loaded.result(&run.finish()?).map(|result| result.scores.0[metric]);
        let rest: Vec<Option<f64>> = runs.into_iter().map(rest).collect::<Result<_>>()?;
        let report = |index: usize| (recipes[index].clone(), [first[index], rest[index]]);
        Ok(Tuned {
            rows: [split, total - split],
            params: dimensions.into_iter().map(|dimension| dimension.path).collect(),
            chosen: report(0),
            given: report(recipes.len() - 1),
        })
    })
}
