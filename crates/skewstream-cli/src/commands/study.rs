//! `skewstream study`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use serde_json::{Value, json};
use skewstream::{Result, bail};
use skewstream_io::Origin;
use skewstream_report::words;
use skewstream_study::{Plan, Results, Shard, Study};

use super::report::{print_ranking, write_report};
use crate::args::{MemoryArgs, all_cores, thread_count};
use crate::progress::Progress;
use crate::show;
use crate::signals::Stop;

/// Run every learner of a plan on every stream with every seed
#[derive(Args)]
#[command(before_help = "\
Examples:
  skewstream study quick -o out                   a preset: quick, iebench, ddcw or modern
  skewstream study quick --print > plan.toml      a plan to start from
  skewstream study plan.toml -o out               run it again to go on after a stop")]
pub struct RunStudy {
    /// A TOML file, or a preset's name
    plan: String,
    /// The folder for results.db and report.html
    #[arg(short, long, value_name = "DIR", required_unless_present_any = ["dry_run", "print"])]
    out: Option<PathBuf>,
    /// Seeds, in place of the plan's
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    seeds: Option<u64>,
    /// Runs at a time; results do not depend on it
    #[arg(short, long, value_name = "N", default_value_t = all_cores(), value_parser = thread_count())]
    jobs: usize,
    /// Do only the I-th of N parts, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    memory: MemoryArgs,
    /// Run on the Dask cluster with this scheduler; needs the command that comes with the Python package
    #[arg(long, value_name = "ADDRESS")]
    scheduler: Option<String>,
    /// List the work and do none of it
    #[arg(long)]
    dry_run: bool,
    /// Print the plan's TOML
    #[arg(long)]
    print: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Carries out a study's pending runs on the cluster at an address. It calls back with the share done.
pub type Cluster<'a> = &'a dyn Fn(&mut Study, &str, &mut (dyn FnMut(f64) -> Result<()> + Send)) -> Result<()>;

/// Without a terminal, progress is a plain line this often.
const LOG_EVERY: Duration = Duration::from_secs(60);

impl RunStudy {
    pub fn run(self, cluster: Option<Cluster<'_>>) -> Result<()> {
        if self.print {
            return show::print(Plan::read(&self.plan)?.trim_end());
        } else if self.scheduler.is_some() && cluster.is_none() {
            bail!(
                Usage,
                "--scheduler needs the command that comes with the Python package, installed with its `dask` extra"
            );
        }
        let mut plan = Plan::load(&self.plan)?;
        plan.seeds = self.seeds.unwrap_or(plan.seeds);
        let Some(out) = self.out.as_ref().filter(|_| !self.dry_run) else { return self.list(&plan) };
        let mut credits: Vec<String> = plan
            .streams
            .iter()
            .filter_map(|stream| {
                if let Origin::Dataset(set) = stream.origin {
                    Some(format!("note: {}: {}", set.name, set.credit))
                } else {
                    None
                }
            })
            .collect();
        credits.dedup();
        credits.into_iter().for_each(show::note);
        let mut study = Study::open(&plan, out, self.shard)?;
        let [done, pending] = study.runs;
        show::note(format!(
            "{}: {} done before, {} to do",
            words::counted(done + pending, "run", "runs"),
            words::count(done as u64),
            words::count(pending as u64)
        ));
        let (stop, progress, start, mut logged) =
            (Stop::on_signals()?, Progress::new(), Instant::now(), Instant::now());
        let mut watch = |share: f64| {
            progress.set(Some(share), String::new);
            if progress.is_hidden() && share > 0.0 && logged.elapsed() >= LOG_EVERY {
                show::note(format!(
                    "{} done, about {} left",
                    words::percent(Some(share)),
                    words::seconds(start.elapsed().as_secs_f64() * (1.0 - share) / share)
                ));
                logged = Instant::now();
            }
            stop.check().inspect_err(|_| show::note("stopping; the same command goes on from the finished runs"))
        };
        match cluster.zip(self.scheduler.as_ref()) {
            Some((cluster, address)) => cluster(&mut study, address, &mut watch)?,
            None => study.run(self.jobs, self.memory.bytes(), watch)?,
        }
        drop(progress);
        let results = Results::load(&[out])?;
        print_ranking(&results, self.json)?;
        write_report(&results, &out.join("report.html"), None)?;
        match study.failures {
            0 => Ok(()),
            failures => bail!(Data, "{failures} run(s) failed; the same command tries them again"),
        }
    }

    fn list(&self, plan: &Plan) -> Result<()> {
        let (streams, learners) =
            (plan.streams.iter().map(|stream| &stream.name), plan.learners.iter().map(|learner| &learner.name));
        if self.json {
            return show::print_json(
                &json!({"runs": plan.runs()?, "seeds": plan.seeds, "streams": streams.cloned().collect::<Value>(), "learners": learners.cloned().collect::<Value>()}),
            );
        }
        let evaluator = |stream: &skewstream_study::PlannedStream| {
            stream.protocol.evaluator.as_ref().map(ToString::to_string).unwrap_or_default()
        };
        let table = show::table(
            &["stream", "evaluator"],
            plan.streams.iter().map(|stream| vec![stream.name.clone(), evaluator(stream)]),
            2,
        );
        let sizes = format!(
            "{} x {} x {} = {}",
            words::counted(plan.streams.len(), "stream", "streams"),
            words::counted(plan.learners.len(), "learner", "learners"),
            words::counted(plan.seeds as usize, "seed", "seeds"),
            words::counted(plan.runs()? as usize, "run", "runs")
        );
        show::print(format!(
            "{table}\n\n{}\n\n{sizes}",
            show::table(&["learner"], learners.map(|name| vec![name.clone()]), 1)
        ))
    }
}
