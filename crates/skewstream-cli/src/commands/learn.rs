//! `skewstream learn`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use skewstream::data::{Block, Source};
use skewstream::drift::Detector;
use skewstream::spec::Recipe;
use skewstream::{Error, Learner, Model, Result, bail, limits};
use skewstream_io::live::{Answers, Bookmark, Monitor, Session};
use skewstream_io::read::{Column, Reading, same_class};
use skewstream_io::write::Output;
use skewstream_io::{Format, ModelWriter, Origin, SavedModel, Stream, StreamOptions};
use skewstream_report::words;

use crate::args::StreamArgs;
use crate::show;
use crate::signals::Stop;

/// Predict each row and then learn it, keeping the model in a file
#[derive(Args)]
#[command(before_help = "\
Examples:
  skewstream learn history.csv --label is_fraud --model fraud.model --quiet
  tail -f events.jsonl | skewstream learn - --model fraud.model --id payment --expired-label 0 --status-every 10000")]
pub struct Learn {
    /// The model's file, which is made if there is none
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    /// The learner of a new model [default: auto]
    #[arg(short, long, value_name = "SPEC")]
    learner: Option<String>,
    /// How predictions are written: jsonl, csv or tsv
    #[arg(long, value_name = "FORMAT", default_value = "jsonl")]
    output_format: Format,
    /// Write no predictions
    #[arg(short, long)]
    quiet: bool,
    /// Save after every this many rows
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = value_parser!(u64).range(1..))]
    save_every: u64,
    /// And after this many seconds with unsaved rows
    #[arg(long, value_name = "S", default_value_t = 10.0)]
    save_seconds: f64,
    /// A column that names each row, so that its label may come later under the same name
    #[arg(long, value_name = "COL", help_heading = LATE)]
    id: Option<String>,
    /// Later rows after which a row stops waiting for its label [default: 100000]
    #[arg(long, value_name = "N", help_heading = LATE, value_parser = value_parser!(u64).range(1..=limits::DELAY as u64))]
    wait: Option<u64>,
    /// Learn a row that has stopped waiting as this class
    #[arg(long, value_name = "CLASS", help_heading = LATE, allow_negative_numbers = true)]
    expired_label: Option<String>,
    /// Write rolling metrics as a line of JSON after every this many rows, and drift alarms as they come
    #[arg(long, value_name = "N", help_heading = WATCHING, value_parser = value_parser!(u64).range(1..))]
    status_every: Option<u64>,
    /// Append those lines to a file [default: standard error]
    #[arg(long, value_name = "FILE", help_heading = WATCHING, requires = "status_every")]
    status: Option<PathBuf>,
    /// Latest labels that the metrics cover
    #[arg(long, value_name = "N", default_value_t = 10_000, help_heading = WATCHING, value_parser = value_parser!(u64).range(1..=limits::DELAY as u64))]
    window: u64,
    /// The detector that watches the predictions
    #[arg(short, long, value_name = "SPEC", default_value = "adwin", help_heading = WATCHING)]
    detector: String,
    #[command(flatten)]
    input: StreamArgs,
}

const LATE: &str = "Late labels";
const WATCHING: &str = "Watching";

/// The session, once the first row has shown what the columns are.
type Shared = Arc<Mutex<Option<Session>>>;

fn hold(shared: &Shared) -> MutexGuard<'_, Option<Session>> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Reads a block. On a pipe, a bad row gets a line on standard error and gives `None`.
pub(super) fn read_or_report(
    stream: &mut Stream,
    block: &mut Block,
    limit: usize,
    is_pipe: bool,
) -> Result<Option<usize>> {
    match stream.read(block, limit.min(stream.schema().width().block_rows())) {
        Err(Error::Data(message)) if is_pipe => Ok((show::note(format!("error: {message}")), None).1),
        result => result.map(|()| Some(block.len())),
    }
}

/// The columns of a table so far. JSON Lines may bring more at any row.
pub(super) fn columns(stream: &Stream) -> &[Column] {
    stream.reader().map_or(&[], |reader| &reader.encoding().columns)
}

/// Notes the columns from the `noted`-th on.
pub(super) fn note_new_keys(stream: &Stream, noted: &mut usize, fate: &str) {
    let new: Vec<String> =
        columns(stream)[*noted..].iter().take(5).map(|column| format!("`{}`", column.name)).collect();
    if !new.is_empty() {
        show::note(format!("note: the model has not met {}; {fate}", words::list(&new)));
    }
    *noted = columns(stream).len();
}

impl Learn {
    /// Rows are taken on another thread, which may wait on a pipe for ever, while this one keeps time and hears signals.
    pub fn run(self) -> Result<()> {
        let Ok(interval) = Duration::try_from_secs_f64(self.save_seconds) else {
            bail!(Usage, "--save-seconds must be 0 or more")
        };
        let (origin, stop, shared) =
            (Origin::find(&self.input.stream, "".as_ref())?, Stop::on_signals()?, Shared::default());
        let (is_pipe, path, (sender, ended)) = (origin.is_pipe(), self.model.clone(), mpsc::channel());
        let (own, own_stop) = (Arc::clone(&shared), stop.clone());
        std::thread::spawn(move || sender.send(self.work(&origin, &own, &own_stop)));
        let mut last_save = Instant::now();
        let outcome = loop {
            match (ended.recv_timeout(Duration::from_millis(20)), stop.check()) {
                (Ok(outcome), _) | (_, outcome @ Err(_)) => break outcome,
                (Err(mpsc::RecvTimeoutError::Disconnected), _) => {
                    bail!(Data, "learning stopped unexpectedly; the last checkpoint stands")
                }
                _ if last_save.elapsed() < interval => {}
                _ => {
                    hold(&shared).as_mut().map_or(Ok(()), Session::checkpoint)?;
                    last_save = Instant::now();
                }
            }
        };
        if let Some(mut session) = hold(&shared).take() {
            let (reported, finished) = (session.report(), session.finish());
            if let Err(Error::Io { source, .. }) = &outcome
                && source.kind() == std::io::ErrorKind::BrokenPipe
            {
                bail!(Data, "the reader of the predictions has gone; {} keeps its last checkpoint", path.display());
            }
            finished.and(reported)?;
            if matches!(outcome, Ok(()) | Err(Error::Interrupted)) {
                show::note(format!("{}: {}", path.display(), super::model::summary(&session.saved)));
                if let [only] = &session.saved.encoding.schema.classes.names()[..] {
                    show::note(format!(
                        "note: the only class so far is `{only}`, so every row is predicted as that; an empty label is no class"
                    ));
                }
            }
        }
        // A signal is how a pipe without an end is meant to end.
        if is_pipe && matches!(outcome, Err(Error::Interrupted)) { Ok(()) } else { outcome }
    }

    fn work(&self, origin: &Origin, shared: &Shared, stop: &Stop) -> Result<()> {
        let (mut stream, session) = self.start(origin)?;
        let (mut block, mut rows, done) =
            (Block::default(), 0, session.saved.bookmark.as_ref().map_or(0, |bookmark| bookmark.rows));
        if done > 0 {
            show::note(format!(
                "note: the model already holds the first {} rows of this stream, and goes on after them",
                words::count(done)
            ));
        }
        *hold(shared) = Some(session);
        let mut noted = columns(&stream).len();
        loop {
            let until = |every: u64| every - rows % every;
            let limit = if rows < done {
                done - rows
            } else {
                until(self.save_every).min(self.status_every.map_or(u64::MAX, until))
            };
            let count = read_or_report(&mut stream, &mut block, limit.min(1 << 20) as usize, origin.is_pipe())?;
            stop.check()?;
            note_new_keys(&stream, &mut noted, "a new key is learned as a new feature");
            let mut session = hold(shared);
            let Some(session) = session.as_mut() else { return Err(Error::Interrupted) };
            match count {
                None => session.count_bad_row(),
                // A misspelt positive class shows only once all the rows are in.
                Some(0) if !origin.is_pipe() && self.input.options().positive.is_some() => {
                    return stream.positive(0).map(drop);
                }
                Some(0) => return Ok(()),
                Some(count) if rows < done => rows += count as u64,
                Some(count) => {
                    session.take(&block, &mut stream, |message| show::note(format!("error: {message}")))?;
                    rows += count as u64;
                    if self.status_every.is_some_and(|every| rows.is_multiple_of(every)) {
                        session.report()?;
                    }
                    if rows.is_multiple_of(self.save_every) {
                        session.checkpoint()?;
                    }
                }
            }
        }
    }

    fn start(&self, origin: &Origin) -> Result<(Stream, Session)> {
        let recipe: Recipe<dyn Learner> = self.learner.as_deref().unwrap_or("auto").parse()?;
        let detector = self.detector.parse::<Recipe<dyn Detector>>()?.build(self.input.seed)?;
        if matches!(self.output_format, Format::Parquet | Format::Arff) {
            bail!(Usage, "`learn` writes each prediction at once, so --output-format must be jsonl, csv or tsv");
        }
        let writer = ModelWriter::lock(&self.model)?;
        let earlier = self.model.exists().then(|| SavedModel::load(&self.model)).transpose()?;
        if let Some(held) =
            earlier.as_ref().map(|saved| saved.model.recipe()).filter(|held| self.learner.is_some() && **held != recipe)
        {
            bail!(
                Data,
                "{} holds `{held}`, not `{recipe}`; leave out -l to go on with it, or name another file",
                self.model.display()
            );
        }
        let options = StreamOptions { id: self.id.clone(), ..self.input.options() };
        let reading = Reading {
            known: earlier.as_ref().map(|saved| saved.encoding.clone()),
            live: origin.is_pipe(),
            label_optional: false,
            ..Reading::default()
        };
        let mut bookmark = Bookmark::start_of(origin, self.input.seed)?;
        if let (Some(now), Some(then)) = (&mut bookmark, earlier.as_ref().and_then(|saved| saved.bookmark.as_ref())) {
            now.resume_from(then, || origin.open(&options, self.input.seed, reading.clone()))?;
        }
        let stream = crate::args::noted(origin.open(&options, self.input.seed, reading)?);
        let mut saved = earlier.map_or_else(
            || Model::new(&recipe, self.input.seed).map(|model| SavedModel::new(model, stream.encoding())),
            Ok,
        )?;
        (saved.encoding, saved.bookmark) = (stream.encoding(), bookmark);
        saved.waiting.patience = self.wait.unwrap_or(saved.waiting.patience);
        saved.waiting.expired_label = self.expired_label.clone().or(saved.waiting.expired_label);
        if (self.wait.is_some() || self.expired_label.is_some()) && !saved.encoding.has_ids() {
            bail!(Usage, "--wait and --expired-label need --id");
        }
        let classes = &saved.encoding.schema.classes;
        if let Some(name) = self
            .expired_label
            .as_ref()
            .filter(|name| classes.len() > 1 && same_class(classes, name.as_bytes()).is_none())
        {
            return Err(Error::unknown("class", name, classes.names().iter().map(String::as_str)));
        }
        let start_answers = || {
            Answers::new(
                Output::create("-".as_ref(), [])?,
                self.output_format,
                &saved.encoding.schema.classes,
                saved.encoding.has_ids(),
            )
        };
        let answers = (!self.quiet).then(start_answers).transpose()?;
        let lines: Box<dyn Write + Send> = match &self.status {
            Some(path) => Box::new(Output::append(path, stream.file().into_iter().chain([&*self.model]))?),
            None => Box::new(std::io::stderr()),
        };
        let monitor = self.status_every.map(|_| Monitor::new(self.window as usize, detector, options.positive, lines));
        Ok((stream, Session::new(saved, writer, answers, monitor)))
    }
}
