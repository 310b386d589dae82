//! A plan being carried out in a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::{Duration, Instant};

use skewstream::spec::Spec;
use skewstream::{BASELINES, Error, REVISION, Result, bail};
use skewstream_io::{Origin, content_hash};

use crate::runner::{Data, Task, run_tasks};
use crate::store::Store;
use crate::{Entry, Plan, PlannedLearner, PlannedStream, RunResult};

/// One of several equal parts of a plan: `2/8` is the second of eight.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index @ 1..), Ok(count))) if index <= count => Ok(Self { index, count }),
            _ => bail!(Usage, "a shard is I/N with I from 1 to N, such as 2/8"),
        }
    }
}

/// Finished runs wait at most this long to be written, so that a write serves several.
const COMMIT_EVERY: Duration = Duration::from_millis(250);

/// A plan with a folder of results.
pub struct Study {
    store: Store,
    /// The runs of this shard that have no good result yet.
    pub pending: Vec<Task>,
    /// How many of the plan's own runs in this shard were done already, and how many are pending.
    pub runs: [usize; 2],
    /// How many of the runs recorded have failed, not counting the baselines.
    pub failures: usize,
    baselines: HashSet<String>,
    unsaved: Vec<(String, RunResult)>,
    last_commit: Instant,
}

fn data_of(stream: &PlannedStream) -> (Data, skewstream_io::StreamOptions) {
    let file = |path: PathBuf| content_hash(&path).map(|hash| Data::File(path, hash));
    let data = match &stream.origin {
        Origin::Generator(recipe) => Ok(Data::Generated(recipe.clone())),
        Origin::File(path) => file(path.clone()),
        Origin::Dataset(dataset) => dataset.locate().and_then(file),
    };
    let options = if let Origin::Dataset(dataset) = stream.origin {
        dataset.options(&stream.options)
    } else {
        stream.options.clone()
    };
    (data.unwrap_or_else(|error| Data::Unavailable(error.to_string())), options)
}

/// Every run of a plan, and for each stream and seed the baselines.
fn expand(plan: &Plan) -> Result<Vec<(Entry, Task)>> {
    let baseline =
        |name: &str| Ok(PlannedLearner { name: name.to_owned(), recipe: name.parse()?, factors: Default::default() });
    let baselines: Vec<PlannedLearner> = BASELINES.into_iter().map(baseline).collect::<Result<_>>()?;
    let learners: Vec<_> = plan
        .learners
        .iter()
        .map(|learner| (learner, false))
        .chain(baselines.iter().map(|learner| (learner, true)))
        .collect();
    let mut runs = Vec::with_capacity(plan.runs()? as usize);
    for stream in &plan.streams {
        let (data, options) = data_of(stream);
        let stream_spec = match &data {
            Data::Generated(recipe) => recipe.full().to_string(),
            Data::File(_, hash) => format!("xxh3:{hash}"),
            Data::Unavailable(_) => format!("unavailable:{}", stream.name),
        };
        let settings = serde_json::json!([REVISION, stream_spec, options, stream.protocol]).to_string();
        let evaluator =
            stream.protocol.evaluator.as_ref().map(|recipe| recipe.full()).map(Spec::to_string).unwrap_or_default();
        for (seed, &(learner, is_baseline)) in
            (1..=plan.seeds).flat_map(|seed| learners.iter().map(move |learner| (seed, learner)))
        {
            let learner_spec = learner.recipe.full().to_string();
            let key =
                format!("{:032x}", xxhash_rust::xxh3::xxh3_128(format!("{settings} {learner_spec} {seed}").as_bytes()));
            let (data, options, protocol) = (data.clone(), options.clone(), stream.protocol.clone());
            let task = Task {
                key: key.clone(),
                data,
                options,
                protocol,
                learner: learner.recipe.clone(),
                seed,
                limits: plan.limits,
            };
            let entry = Entry {
                key,
                stream: stream.name.clone(),
                learner: learner.name.clone(),
                seed,
                is_baseline,
                stream_spec: stream_spec.clone(),
                learner_spec,
                evaluator: evaluator.clone(),
                delay: stream.protocol.delay as u64,
                stream_factors: stream.factors.clone(),
                learner_factors: learner.factors.clone(),
                result: None,
            };
            runs.push((entry, task));
        }
    }
    Ok(runs)
}

impl Study {
    /// Makes `plan` the folder's current one, and finds which of its runs are still to do.
    ///
    /// Results of earlier plans stay in the folder, and count again whenever a plan asks for the same run.
    pub fn open(plan: &Plan, folder: &Path, shard: Option<Shard>) -> Result<Self> {
        let (entries, tasks): (Vec<Entry>, Vec<Task>) = expand(plan)?.into_iter().unzip();
        let mut store = Store::create(folder)?;
        store.set_plan(plan, &entries)?;
        let Shard { index, count } = shard.unwrap_or(Shard { index: 1, count: 1 });
        // A shard takes all the runs of a stream and seed, unless there are too few of those to go round.
        let group = plan.learners.len() + BASELINES.len();
        let unit = if tasks.len() / group >= count { group } else { 1 };
        let (done, mut queued, mut runs) = (store.finished_keys()?, HashSet::new(), [0; 2]);
        let mut pending = Vec::new();
        for (_, (entry, task)) in
            entries.iter().zip(tasks).enumerate().filter(|(position, _)| position / unit % count + 1 == index)
        {
            runs[usize::from(!done.contains(&task.key))] += usize::from(!entry.is_baseline);
            if !done.contains(&task.key) && queued.insert(&entry.key) {
                pending.push(task);
            }
        }
        let own: HashSet<&String> = entries.iter().filter(|entry| !entry.is_baseline).map(|entry| &entry.key).collect();
        let baselines = entries.iter().map(|entry| &entry.key).filter(|key| !own.contains(key)).cloned().collect();
        Ok(Self { store, pending, runs, failures: 0, baselines, unsaved: Vec::new(), last_commit: Instant::now() })
    }

    /// Takes a run's result. It is on disk within moments, or at the latest after [`Self::commit`].
    pub fn record(&mut self, result: Option<(String, RunResult)>) -> Result<()> {
        if let Some((key, mut result)) = result {
            // Nobody looks at a baseline's curve.
            match self.baselines.contains(&key) {
                true => result.curve.clear(),
                false => self.failures += usize::from(result.error.is_some()),
            }
            self.unsaved.push((key, result));
        }
        if self.last_commit.elapsed() >= COMMIT_EVERY { self.commit() } else { Ok(()) }
    }

    /// Writes the results taken so far.
    pub fn commit(&mut self) -> Result<()> {
        if !self.unsaved.is_empty() {
            self.store.add(&std::mem::take(&mut self.unsaved))?;
            self.last_commit = Instant::now();
        }
        Ok(())
    }

    /// Carries out the pending runs on `jobs` threads, holding at most `budget` bytes of streams in memory.
    ///
    /// `watch` gets the share done a few times a second, and may end the work. Finished runs are kept in any case.
    pub fn run(&mut self, jobs: usize, budget: usize, mut watch: impl FnMut(f64) -> Result<()>) -> Result<()> {
        let (tasks, mut done) = (std::mem::take(&mut self.pending), 0);
        let outcome = run_tasks(&tasks, jobs.max(1), budget, |result| {
            done += usize::from(result.is_some());
            self.record(result.map(|(task, result)| (task.key.clone(), result)))?;
            watch(done as f64 / tasks.len() as f64)
        });
        let committed = self.commit();
        outcome.and(committed)
    }
}
