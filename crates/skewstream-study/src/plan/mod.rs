//! Plans: the streams, learners and seeds of a study.

mod document;
mod vary;

use std::path::Path;

use document::{Section, Text};
use indexmap::IndexMap;
use skewstream::evaluate::Protocol;
use skewstream::metrics::Scoring;
use skewstream::spec::{Recipe, Spec};
use skewstream::{Error, Learner, Result, bail};
use skewstream_io::read::Reading;
use skewstream_io::{Origin, StreamOptions};
use vary::Combination;
pub(crate) use vary::set_path;

use crate::Scores;
use crate::runner::Limits;

/// The built-in plans, by name.
pub const PRESETS: [(&str, &str); 4] = [
    ("quick", include_str!("../../presets/quick.toml")),
    ("iebench", include_str!("../../presets/iebench.toml")),
    ("ddcw", include_str!("../../presets/ddcw.toml")),
    ("modern", include_str!("../../presets/modern.toml")),
];

const MOST_RUNS: u64 = 2_000_000;
const MOST_BYTES: u64 = 16 << 20;

/// The settings by which results can be grouped, such as `drift` or `minority`.
pub type Factors = IndexMap<String, String>;

/// One stream of a plan.
#[derive(Clone)]
pub struct PlannedStream {
    /// Its name in results.
    pub name: String,
    /// Where its rows come from.
    pub origin: Origin,
    /// How it is read.
    pub options: StreamOptions,
    /// How learners are evaluated on it.
    pub protocol: Protocol,
    /// Its factors.
    pub factors: Factors,
}

/// One learner of a plan.
#[derive(Clone)]
pub struct PlannedLearner {
    /// Its name in results.
    pub name: String,
    /// The learner.
    pub recipe: Recipe<dyn Learner>,
    /// Its varied parameters.
    pub factors: Factors,
}

/// A checked plan. Every learner runs on every stream with every seed.
#[derive(Clone)]
pub struct Plan {
    /// The TOML that it was read from.
    pub text: String,
    /// The seeds are 1 up to this.
    pub seeds: u64,
    /// The score that the report leads with.
    pub metric: String,
    /// The streams.
    pub streams: Vec<PlannedStream>,
    /// The learners.
    pub learners: Vec<PlannedLearner>,
    pub(crate) limits: Limits,
}

impl Plan {
    /// The text of a TOML file, or else of a preset by name.
    pub fn read(name: &str) -> Result<String> {
        let path = Path::new(name);
        match PRESETS.iter().find(|(preset, _)| *preset == name) {
            _ if path.is_file() && path.metadata().is_ok_and(|file| file.len() > MOST_BYTES) => {
                bail!(Usage, "{name} is larger than the {} MiB that a plan may have", MOST_BYTES >> 20)
            }
            Some((_, text)) if !path.is_file() => Ok((*text).to_owned()),
            None if !path.exists() && !name.contains(['.', '/', '\\']) => {
                Err(Error::unknown("plan or preset", name, PRESETS.map(|(name, _)| name)))
            }
            _ => std::fs::read_to_string(path).map_err(Error::io(name)),
        }
    }

    /// Reads and checks a TOML file, or else a preset by name.
    pub fn load(name: &str) -> Result<Self> {
        Self::parse(&Self::read(name)?, name, Path::new(name).parent().unwrap_or(Path::new("")))
    }

    /// Checks a plan, down to the first rows of its files. Errors begin with `name`, and paths are relative to `folder`.
    pub fn parse(text: &str, name: &str, folder: &Path) -> Result<Self> {
        let source = Text { text: text.trim_start_matches('\u{feff}'), name };
        let mut top = Section::parse(source)?;
        let seeds = top
            .take_with(
                "seeds",
                |seeds: u64| if seeds > 0 { Ok(seeds) } else { bail!(Usage, "`seeds` must be at least 1") },
            )?
            .unwrap_or(1);
        let metric = top
            .take_with("metric", |metric: String| Scores::position(&metric).map(|_| metric))?
            .unwrap_or("window_gmean".to_owned());
        let positive = |limit: f64| if limit > 0.0 { Ok(limit) } else { bail!(Usage, "a limit must be above 0") };
        let limits = Limits {
            seconds: top.take_with("time_limit", positive)?,
            mebibytes: top.take_with("memory_limit", positive)?,
        };
        let rows = top.take("rows")?;
        let protocol =
            read_protocol(&mut top, &Protocol { evaluator: Some("window".parse()?), ..Protocol::default() })?;
        let (learner_sections, stream_sections) =
            (top.sections("learners", "spec")?, top.sections("streams", "source")?);
        top.finish()?;
        let mut plan = Self { text: text.to_owned(), seeds, metric, streams: Vec::new(), learners: Vec::new(), limits };
        for section in learner_sections {
            let place = section.place();
            read_learners(section)?
                .into_iter()
                .try_for_each(|learner| plan.add_learner(learner))
                .map_err(|error| error.at(&place))?;
        }
        for section in stream_sections {
            let place = section.place();
            for stream in read_streams(section, &protocol, rows, folder)? {
                if plan.streams.iter().any(|other| other.name == stream.name) {
                    bail!(Usage, "{place}: the stream `{}` is there twice; give each its own `name`", stream.name);
                }
                plan.streams.push(stream);
            }
        }
        Ok(plan)
    }

    /// Adds a learner, whose name must be new.
    pub fn add_learner(&mut self, learner: PlannedLearner) -> Result<()> {
        if self.learners.iter().any(|other| other.name == learner.name) {
            bail!(Usage, "the learner `{}` is there twice; give each its own `name`", learner.name);
        }
        self.learners.push(learner);
        Ok(())
    }

    /// The number of runs, once the plan is known to have some and not too many.
    pub fn runs(&self) -> Result<u64> {
        match self.seeds.saturating_mul((self.streams.len() * self.learners.len()) as u64) {
            0 => {
                bail!(Usage, "a plan needs `learners = [...]`, at least one `[[streams]]` with a `source`, and a seed")
            }
            runs @ ..=MOST_RUNS => Ok(runs),
            runs => bail!(Usage, "the plan has {runs} runs, which is past the limit of {MOST_RUNS}"),
        }
    }
}

fn read_protocol(section: &mut Section<'_>, inherited: &Protocol) -> Result<Protocol> {
    let protocol = Protocol {
        evaluator: section.take_with("evaluator", |text: String| text.parse())?.or(inherited.evaluator.clone()),
        delay: section.take("delay")?.unwrap_or(inherited.delay),
        scoring: Scoring {
            beta: section.take("beta")?.unwrap_or(inherited.scoring.beta),
            alert_share: section.take("alert_share")?.unwrap_or(inherited.scoring.alert_share),
        },
    };
    protocol.check().map_err(|error| error.at(section.place())).map(|()| protocol)
}

fn read_learners(mut section: Section<'_>) -> Result<Vec<PlannedLearner>> {
    let spec = section.require("spec", |text: String| {
        text.parse().and_then(|spec: Spec| Recipe::<dyn Learner>::new(&spec).map(|_| spec))
    })?;
    let name: Option<String> = section.take("name")?;
    let learners = Combination::each(&mut section, |combination| {
        let varied = combination.apply(&spec)?;
        let name = name.as_ref().map_or_else(|| varied.to_string(), |name| combination.qualify(name));
        Ok(PlannedLearner { name, recipe: Recipe::new(&varied)?, factors: combination.factors() })
    })?;
    section.finish().map(|()| learners)
}

fn read_streams(
    mut section: Section<'_>,
    inherited: &Protocol,
    rows: Option<u64>,
    folder: &Path,
) -> Result<Vec<PlannedStream>> {
    let place = section.place();
    let (source, origin) = section.require("source", |source: String| match Origin::find(&source, folder) {
        Ok(origin) if origin.is_pipe() => bail!(Usage, "a study reads a stream many times, so it cannot be a pipe"),
        Ok(origin) => Ok((source, origin)),
        Err(error) => bail!(Usage, "{error}"),
    })?;
    let name: Option<String> = section.take("name")?;
    let own_factors: Factors = section.take("factors")?.unwrap_or_default();
    let protocol = read_protocol(&mut section, inherited)?;
    let mut streams = Combination::each(&mut section, |mut combination| {
        let family = if let Origin::Generator(recipe) = &origin { &recipe.full().name } else { &source };
        let factors = [("source".to_owned(), family.clone())]
            .into_iter()
            .chain(combination.factors())
            .chain(own_factors.clone())
            .collect();
        let named = name.as_ref().map(|name| combination.qualify(name));
        let protocol = Protocol { delay: combination.take_delay()?.unwrap_or(protocol.delay), ..protocol.clone() };
        protocol.check()?;
        let (text, origin) = match &origin {
            Origin::Generator(_) => combination
                .apply(&source.parse()?)
                .and_then(|spec| Ok((spec.to_string(), Origin::Generator(Recipe::new(&spec)?))))?,
            _ if combination.is_empty() => (source.clone(), origin.clone()),
            _ => bail!(Usage, "only `delay` can be varied for a file"),
        };
        let name = named.unwrap_or(if protocol.delay > 0 { format!("{text}, delay {}", protocol.delay) } else { text });
        Ok(PlannedStream { name, origin, options: StreamOptions::default(), protocol, factors })
    })?;
    let mut options: StreamOptions = section.rest()?;
    options.rows = options.rows.or(rows);
    if options.rows == Some(0) {
        bail!(Usage, "{place}: `rows` must be at least 1");
    }
    // A named data set may need downloading, which waits until the study starts.
    if !matches!(origin, Origin::Dataset(_)) {
        let as_keys =
            |error: Error| Error::Usage(format!("{place}: {}", crate::result::options_as_keys(&error.to_string())));
        origin.open(&options, 1, Reading::default()).map_err(as_keys)?;
    }
    streams.iter_mut().for_each(|stream| stream.options = options.clone());
    Ok(streams)
}
