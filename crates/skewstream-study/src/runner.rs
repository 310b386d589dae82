//! Carrying out runs on several threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, mpsc};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use skewstream::data::{Block, Rows, Source};
use skewstream::evaluate::{Protocol, Run};
use skewstream::generate::Generator;
use skewstream::spec::Recipe;
use skewstream::{Error, Learner, Result, bail};
use skewstream_io::read::Reading;
use skewstream_io::{Origin, Stream, StreamOptions};

use crate::RunResult;
use crate::loaded::Loaded;
use crate::result::options_as_keys;

/// What one run may cost.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub seconds: Option<f64>,
    pub mebibytes: Option<f64>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Data {
    Generated(Recipe<dyn Generator>),
    /// A file, with the hash of what it held when the study began.
    File(PathBuf, String),
    Unavailable(String),
}

/// One run. It can be sent to another machine.
#[derive(Clone, Serialize, Deserialize)]
pub struct Task {
    /// What its result is stored under.
    pub key: String,
    pub(crate) data: Data,
    pub(crate) options: StreamOptions,
    pub(crate) protocol: Protocol,
    pub(crate) learner: Recipe<dyn Learner>,
    pub(crate) seed: u64,
    pub(crate) limits: Limits,
}

impl Task {
    /// The file that it reads, if any. A machine with its own copy can point it there.
    pub fn file_mut(&mut self) -> Option<&mut PathBuf> {
        if let Data::File(path, _) = &mut self.data { Some(path) } else { None }
    }

    /// Whether both run on the very same rows.
    pub fn shares_rows_with(&self, other: &Self) -> bool {
        self.data == other.data
            && self.options == other.options
            && (self.seed == other.seed || !matches!(self.data, Data::Generated(_)))
    }

    fn open(&self) -> Result<Stream> {
        let origin = match &self.data {
            Data::Generated(recipe) => Origin::Generator(recipe.clone()),
            Data::File(path, _) => Origin::File(path.clone()),
            Data::Unavailable(reason) => bail!(Data, "{reason}"),
        };
        origin.open(&self.options, self.seed, Reading::default())
    }

    /// Rows from an edited file must not be stored under the hash of the old one.
    fn check_unchanged(&self) -> Result<()> {
        match &self.data {
            Data::File(path, hash) if skewstream_io::content_hash(path)? != *hash => {
                bail!(Data, "{} changed during the study", path.display())
            }
            _ => Ok(()),
        }
    }

    fn load(&self, budget: usize) -> Result<Option<Loaded>> {
        let loaded = Loaded::read(self.open()?, budget)?;
        self.check_unchanged().map(|()| loaded)
    }

    fn feed(&self, run: &mut Run, rows: Rows<'_>, stop: &AtomicBool) -> Result<()> {
        run.feed(rows);
        let (seconds, mebibytes) =
            (run.meter().cpu_seconds(), run.meter().peak_bytes().unwrap_or(0) as f64 / 1048576.0);
        match (run.failure(), self.limits) {
            _ if stop.load(Ordering::Relaxed) => Err(Error::Interrupted),
            (Some(failure), _) => bail!(Data, "{failure}"),
            (_, Limits { seconds: Some(limit), .. }) if seconds > limit => {
                bail!(Data, "it passed the time limit of {limit} s")
            }
            (_, Limits { mebibytes: Some(limit), .. }) if mebibytes > limit => {
                bail!(Data, "it passed the memory limit of {limit} MiB")
            }
            _ => Ok(()),
        }
    }

    fn run(&self, loaded: Option<&Loaded>, stop: &AtomicBool) -> Result<RunResult> {
        let mut run = Run::new(&self.learner, self.seed, &self.protocol)?;
        if let Some(loaded) = loaded {
            let names = run.needs_names().then_some(&loaded.names);
            loaded.blocks.iter().try_for_each(|block| self.feed(&mut run, block.rows().with_names(names), stop))?;
            return loaded.result(&run.finish()?);
        }
        let (mut stream, mut block) = (self.open()?, Block::default());
        while {
            stream.read(&mut block, stream.schema().width().block_rows())?;
            !block.is_empty()
        } {
            if run.needs_names() {
                block.attach_names(stream.schema());
            }
            self.feed(&mut run, block.rows(), stop)?;
        }
        self.check_unchanged()?;
        RunResult::new(&run.finish()?, &stream)
    }
}

/// Rows that the first task to need them loads, and that go when the last is done. None where they do not fit.
type Shared = Arc<OnceLock<std::result::Result<Option<Loaded>, String>>>;

const POLL: Duration = Duration::from_millis(100);

/// Runs tasks on `jobs` threads. Neighbours with the same rows share them, as far as `budget` bytes allow.
///
/// `receive` is called on the caller's thread with each result, and with none a few times a second. If it returns an
/// error, the running tasks are dropped.
pub fn run_tasks(
    tasks: &[Task],
    jobs: usize,
    budget: usize,
    mut receive: impl FnMut(Option<(&Task, RunResult)>) -> Result<()>,
) -> Result<()> {
    let with_rows = |group: &'_ [Task]| std::iter::repeat_n(Shared::default(), group.len());
    let queue = Mutex::new(tasks.iter().zip(tasks.chunk_by(Task::shares_rows_with).flat_map(with_rows)));
    let (stop, (sender, results)) = (AtomicBool::new(false), mpsc::channel());
    let attempt = |task: &Task, shared: Shared| match shared
        .get_or_init(|| task.load(budget / jobs).map_err(|error| error.to_string()))
    {
        Ok(loaded) => task.run(loaded.as_ref(), &stop),
        Err(reason) => bail!(Data, "{reason}"),
    };
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = |sender: mpsc::Sender<_>| {
        while let Some((task, shared)) = next() {
            let result = match catch_unwind(AssertUnwindSafe(|| attempt(task, shared))) {
                _ if stop.load(Ordering::Relaxed) => break,
                Ok(result) => result.unwrap_or_else(|error| RunResult::failed(options_as_keys(&error.to_string()))),
                Err(_) => RunResult::failed("the learner panicked"),
            };
            if sender.send((task, result)).is_err() {
                break;
            }
        }
    };
    std::thread::scope(|scope| {
        std::iter::repeat_n(sender, jobs.min(tasks.len())).for_each(|sender| _ = scope.spawn(|| work(sender)));
        let mut collect = || loop {
            match results.recv_timeout(POLL) {
                Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
                result => receive(result.ok())?,
            }
        };
        collect().inspect_err(|_: &Error| stop.store(true, Ordering::Relaxed))
    })
}
