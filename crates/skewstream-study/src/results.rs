//! The runs of one or several studies, or of a comparison.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use skewstream::{Result, bail};

use crate::store::Store;
use crate::{Comparison, Contender, Factors, RunResult, Settings};

/// One planned run.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// A hash of all that decides its result.
    pub key: String,
    /// The stream's name.
    pub stream: String,
    /// The learner's name.
    pub learner: String,
    /// The seed of the generator and the learner.
    pub seed: u64,
    /// Whether it was added only to judge the plan's learners against.
    pub is_baseline: bool,
    /// The generator with every parameter, or the hash of the file.
    pub stream_spec: String,
    /// The learner with every parameter.
    pub learner_spec: String,
    /// The evaluator with every parameter.
    pub evaluator: String,
    /// Rows by which labels were delayed.
    pub delay: u64,
    /// The stream's factors.
    pub stream_factors: Factors,
    /// The learner's factors.
    pub learner_factors: Factors,
    /// Its result; none if it has not been run.
    pub result: Option<RunResult>,
}

impl Entry {
    /// Its result, if it ended well.
    pub fn success(&self) -> Option<&RunResult> {
        self.result.as_ref().filter(|result| result.error.is_none())
    }
}

/// Planned runs and their results.
#[derive(Clone, Debug)]
pub struct Results {
    /// The runs, in the order of the plan.
    pub entries: Vec<Entry>,
    /// What is needed to run them again: each plan or command, with its version.
    pub origins: Vec<String>,
    /// The score to lead with.
    pub metric: String,
}

impl Results {
    /// The database of a study folder. A file stands for itself.
    pub fn database(place: &Path) -> PathBuf {
        if place.is_file() { place.to_owned() } else { place.join(crate::store::FILE) }
    }

    /// Reads study folders and merges them. A run that several hold counts once.
    pub fn load(folders: &[impl AsRef<Path>]) -> Result<Self> {
        let (mut merged, mut origins, mut metric) = (IndexMap::<_, Entry>::new(), IndexSet::new(), None);
        for folder in folders.iter().map(AsRef::as_ref) {
            let results = Store::open(folder)?.read()?;
            origins.extend(results.origins);
            metric.get_or_insert(results.metric);
            for entry in results.entries {
                let name = (entry.stream.clone(), entry.learner.clone(), entry.seed, entry.is_baseline);
                match merged.get(&name) {
                    Some(known) if known.key != entry.key && known.success().and(entry.success()).is_some() => {
                        let (learner, stream, folder) = (&entry.learner, &entry.stream, folder.display());
                        bail!(
                            Data,
                            "{folder} ran `{learner}` on `{stream}` with other settings, data or version than an earlier folder; give them different names in the plans"
                        )
                    }
                    Some(known) if known.success().is_some() || entry.result.is_none() => {}
                    _ => _ = merged.insert(name, entry),
                }
            }
        }
        let Some(metric) = metric else { bail!(Usage, "name at least one study folder") };
        Ok(Self { entries: merged.into_values().collect(), origins: origins.into_iter().collect(), metric })
    }

    /// A comparison, as a study of one stream and one seed. `command` says how to repeat it.
    pub fn of_comparison(comparison: &Comparison, stream: &str, settings: &Settings, command: &str) -> Self {
        let entry = |contender: &Contender, is_baseline| Entry {
            stream: stream.to_owned(),
            learner: contender.name.clone(),
            seed: settings.seed,
            is_baseline,
            learner_spec: contender.recipe.full().to_string(),
            evaluator: settings.protocol.evaluator.as_ref().map(|recipe| recipe.full().to_string()).unwrap_or_default(),
            delay: settings.protocol.delay as u64,
            result: Some(contender.result.clone()),
            ..Entry::default()
        };
        let entries = comparison
            .learners
            .iter()
            .map(|learner| entry(learner, false))
            .chain(comparison.baselines.iter().map(|baseline| entry(baseline, true)));
        let origin = format!("# skewstream {}, --seed {}\n{command}", env!("CARGO_PKG_VERSION"), settings.seed);
        Self { entries: entries.collect(), origins: vec![origin], metric: "window_gmean".to_owned() }
    }

    /// The plan's own runs, without the baselines.
    pub fn runs(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().filter(|entry| !entry.is_baseline)
    }

    /// The runs that failed or were not run, as lines that each cover those with one stream or learner and reason.
    pub fn problems(&self) -> Vec<String> {
        let mut groups = IndexMap::<&str, Vec<&Entry>>::new();
        for entry in self.runs().filter(|entry| entry.success().is_none()) {
            groups
                .entry(entry.result.as_ref().and_then(|result| result.error.as_deref()).unwrap_or("not run"))
                .or_default()
                .push(entry);
        }
        let line = |(reason, entries): (&str, Vec<&Entry>)| {
            let names = |name: fn(&Entry) -> &str, plural: &str| match entries
                .iter()
                .map(|entry| name(entry))
                .collect::<IndexSet<_>>()
            {
                many if many.len() > 4 => format!("{} {plural}", many.len()),
                few => few.into_iter().collect::<Vec<_>>().join("; "),
            };
            format!(
                "{} run(s) of {} on {}: {reason}",
                entries.len(),
                names(|entry| &entry.learner, "learners"),
                names(|entry| &entry.stream, "streams")
            )
        };
        groups.into_iter().map(line).collect()
    }
}
