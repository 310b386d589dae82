//! Comparisons, studies and the command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::Deserialize;
use serde_json::json;
use skewstream::evaluate::Protocol;
use skewstream::metrics::Scoring;
use skewstream::{Result, bail};
use skewstream_io::read::{Reader, Reading};
use skewstream_io::write::{Output, Predictions};
use skewstream_io::{Format, Stream, StreamOptions};
use skewstream_report::{html, leaderboard, verdict, write_for_paper};
use skewstream_study::{
    Comparison, LINE_UP, Plan, PlannedLearner, RunResult, Settings, Study, Task, export, run_tasks,
};

use crate::errors::{OrRaise, from_json, from_python, interruptibly};

const MEMORY_BUDGET: usize = 2 << 30;

#[pyclass(module = "skewstream._native", frozen)]
pub struct Results(skewstream_study::Results);

impl Results {
    fn on(&self, metric: Option<String>) -> skewstream_study::Results {
        skewstream_study::Results { metric: metric.unwrap_or(self.0.metric.clone()), ..self.0.clone() }
    }
}

#[pymethods]
impl Results {
    #[new]
    fn new(py: Python<'_>, folders: Vec<PathBuf>) -> PyResult<Self> {
        py.detach(|| skewstream_study::Results::load(&folders)).or_raise().map(Self)
    }

    fn html(&self, py: Python<'_>, metric: Option<String>) -> PyResult<String> {
        py.detach(|| html(&self.on(metric))).or_raise()
    }

    fn write_for_paper(&self, py: Python<'_>, folder: PathBuf, metric: Option<String>) -> PyResult<usize> {
        py.detach(|| write_for_paper(&self.on(metric), &folder)).or_raise()
    }

    /// The ranking, with its table and its verdict, as JSON.
    fn ranking(&self, metric: Option<&str>) -> PyResult<String> {
        let ranking = self.0.ranking(metric.unwrap_or(&self.0.metric)).or_raise()?;
        let mut fields = json!(ranking);
        (fields["verdict"], fields["table"]) =
            (json!(verdict(&ranking)), leaderboard(&self.0, &ranking).lines().collect());
        Ok(fields.to_string())
    }

    fn problems(&self) -> Vec<String> {
        self.0.problems()
    }

    fn export(&self, py: Python<'_>, table: &str, path: PathBuf) -> PyResult<()> {
        py.detach(|| {
            export(&self.0, table.parse()?, Output::create(&path, [])?, Format::for_output(&path, None, Format::Csv)?)
        })
        .or_raise()
    }
}

#[derive(Deserialize)]
struct CompareOptions {
    learners: Vec<(String, String)>,
    stream: StreamOptions,
    seed: u64,
    threads: usize,
    delay: usize,
    evaluator: String,
    scoring: Scoring,
    predictions: Option<PathBuf>,
    command: String,
}

/// Returns each learner's results and the baselines' as JSON, the stream's notes, and the results for a report.
#[pyfunction]
pub fn compare(
    data: &Bound<'_, PyAny>,
    options: &str,
    progress: &Bound<'_, PyAny>,
) -> PyResult<(String, Vec<String>, Results)> {
    let options: CompareOptions = from_json(options)?;
    let named: Option<String> = data.extract().ok();
    let table = if named.is_none() { Some(crate::tables::batches(data)?) } else { None };
    interruptibly(progress, |report| {
        let name = named.as_deref().unwrap_or("the table");
        let learners = match &options.learners[..] {
            [] => Comparison::prepare(&LINE_UP)?,
            given => given.iter().map(|(name, spec)| Ok((name.clone(), spec.parse()?))).collect::<Result<_>>()?,
        };
        let protocol =
            Protocol { evaluator: Some(options.evaluator.parse()?), delay: options.delay, scoring: options.scoring };
        let settings = Settings { seed: options.seed, threads: options.threads.min(1024), protocol };
        let mut stream = match table {
            Some(table) => Stream::of_reader(
                Reader::from_arrow(table, name, &options.stream, Reading::default())?,
                &options.stream,
            ),
            None => Stream::open(name, &options.stream, options.seed)?,
        };
        let start = |path: &PathBuf| Predictions::start(path, &stream, learners.iter().map(|(name, _)| name.clone()));
        let predictions = options.predictions.as_ref().map(start).transpose()?;
        let comparison = Comparison::run(&mut stream, learners, &settings, predictions, |step| {
            report(step.source.progress().unwrap_or(0.0))
        })?;
        let both = json!([comparison.to_json(&comparison.learners), comparison.to_json(&comparison.baselines)]);
        Ok((
            both.to_string(),
            stream.notes(),
            Results(skewstream_study::Results::of_comparison(&comparison, name, &settings, &options.command)),
        ))
    })
}

#[derive(Deserialize)]
struct StudyOptions {
    /// A file or a preset, unless there is `text`.
    plan: String,
    text: Option<String>,
    learners: Vec<(String, String)>,
    out: PathBuf,
    seeds: Option<u64>,
    jobs: usize,
    shard: Option<String>,
}

/// Runs a plan here, or through a Dask client.
#[pyfunction]
pub fn study(options: &str, client: Option<Py<PyAny>>, progress: &Bound<'_, PyAny>) -> PyResult<Results> {
    let options: StudyOptions = from_json(options)?;
    interruptibly(progress, |report| {
        let mut plan = options
            .text
            .as_ref()
            .map_or_else(|| Plan::load(&options.plan), |text| Plan::parse(text, &options.plan, Path::new("")))?;
        plan.seeds = options.seeds.unwrap_or(plan.seeds);
        for (name, spec) in &options.learners {
            plan.add_learner(PlannedLearner {
                name: name.clone(),
                recipe: spec.parse()?,
                factors: Default::default(),
            })?;
            plan.text += &format!("\n# Added from Python: {}", name.replace(char::is_control, " "));
        }
        let mut study = Study::open(&plan, &options.out, options.shard.as_deref().map(str::parse).transpose()?)?;
        match &client {
            Some(client) => {
                Python::attach(|py| run_on_cluster(&mut study, client.bind(py), &mut |share| report(share)))?
            }
            None => study.run(options.jobs.min(1024), MEMORY_BUDGET, report)?,
        }
        let results = skewstream_study::Results::load(&[&options.out])?;
        Output::save(&options.out.join("report.html"), html(&results)?.as_bytes())?;
        Ok(Results(results))
    })
}

/// A worker takes at most this many runs on the same rows at a time.
const GROUP: usize = 16;

/// Sends a study's runs to `skewstream._cluster`, and records what comes back. `cluster` is a client or an address.
fn run_on_cluster(
    study: &mut Study,
    cluster: &Bound<'_, PyAny>,
    watch: &mut dyn FnMut(f64) -> Result<()>,
) -> Result<()> {
    let (py, mut tasks) = (cluster.py(), std::mem::take(&mut study.pending));
    let mut groups: Vec<&mut [Task]> =
        tasks.chunk_by_mut(Task::shares_rows_with).flat_map(|same| same.chunks_mut(GROUP)).collect();
    let work: Vec<_> = groups
        .iter_mut()
        .map(|group| (json!([skewstream::REVISION, group]).to_string(), group[0].file_mut().cloned()))
        .collect();
    let answers = py
        .import("skewstream._cluster")
        .and_then(|module| module.call_method1("answers", (cluster, work)))
        .map_err(from_python)?;
    let mut collect = || {
        let mut done = 0;
        for answer in answers.try_iter().map_err(from_python)? {
            // None is a tick; otherwise a group's number, with its results or the reason that it has none.
            let answer: Option<(usize, Option<Vec<u8>>, String)> =
                answer.and_then(|answer| answer.extract()).map_err(from_python)?;
            let results = match answer.as_ref().map(|(group, results, reason)| {
                (&groups[*group], results.as_deref().map(rmp_serde::from_slice), reason)
            }) {
                None => Vec::new(),
                Some((_, Some(Ok(results)), _)) => results,
                Some((_, Some(Err(error)), _)) => bail!(Data, "a worker sent results that cannot be read: {error}"),
                Some((group, None, reason)) => {
                    group.iter().map(|task| (task.key.clone(), RunResult::failed(reason))).collect()
                }
            };
            done += usize::from(answer.is_some());
            results.into_iter().map(Some).chain([None]).try_for_each(|result| study.record(result))?;
            watch(done as f64 / groups.len() as f64)?;
        }
        Ok(())
    };
    let outcome = collect();
    answers.call_method0("close").map_err(from_python)?;
    study.commit().and(outcome)
}

/// Carries out a group of runs on a worker, reading `file` in place of the caller's copy.
#[pyfunction]
pub fn run_group<'py>(py: Python<'py>, group: &str, file: Option<PathBuf>) -> PyResult<Bound<'py, PyBytes>> {
    let (revision, mut tasks): (u32, Vec<Task>) = from_json(group)?;
    if revision != skewstream::REVISION {
        return Err(PyValueError::new_err("the worker has another version of skewstream, whose results would differ"));
    }
    tasks.iter_mut().filter_map(Task::file_mut).zip(file.iter().cycle()).for_each(|(path, file)| path.clone_from(file));
    let mut results = Vec::new();
    py.detach(|| {
        run_tasks(&tasks, 1, MEMORY_BUDGET, |result| {
            results.extend(result.map(|(task, result)| (task.key.clone(), result)));
            Ok(())
        })
    })
    .or_raise()?;
    Ok(PyBytes::new(py, &rmp_serde::to_vec_named(&results).map_err(|error| PyValueError::new_err(error.to_string()))?))
}

/// Runs a command line and returns its exit status.
#[pyfunction]
pub fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| {
        let cluster = |study: &mut Study, address: &str, watch: &mut (dyn FnMut(f64) -> Result<()> + Send)| {
            Python::attach(|py| run_on_cluster(study, pyo3::types::PyString::new(py, address).as_any(), watch))
        };
        skewstream_cli::run(words, Some(&cluster))
    })
}
