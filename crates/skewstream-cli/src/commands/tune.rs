//! `skewstream tune`.

use clap::Args;
use serde_json::json;
use skewstream::Result;
use skewstream_report::words;
use skewstream_study::{Search, Settings, tune};

use crate::args::{MemoryArgs, ProtocolArgs, StreamArgs, all_cores, thread_count};
use crate::progress::Progress;
use crate::show;

/// Search a learner's parameters on the first part of a stream, and score the choice on the rest
#[derive(Args)]
#[command(before_help = "\
Examples:
  skewstream tune payments.csv --label is_fraud -l oob
  skewstream tune elec -l arf -p grace_period -p 'size=[5, 10, 20]' --metric window_kappa")]
pub struct Tune {
    /// The learner; parameters that its spec sets stay as they are
    #[arg(short, long, value_name = "SPEC", default_value = "auto")]
    learner: String,
    /// A parameter to search, as NAME or NAME=[A, B, ...]; may be repeated [default: all but the sizes]
    #[arg(short, long, value_name = "NAME")]
    param: Vec<String>,
    /// Settings to try
    #[arg(long, value_name = "N", default_value_t = 32)]
    trials: usize,
    /// The score to raise
    #[arg(long, value_name = "NAME", default_value = "window_gmean")]
    metric: String,
    /// The share of the stream on which the choice is made
    #[arg(long, value_name = "SHARE", default_value_t = 0.5)]
    share: f64,
    #[command(flatten)]
    protocol: ProtocolArgs,
    /// Threads to use; results do not depend on it
    #[arg(long, value_name = "N", default_value_t = all_cores(), value_parser = thread_count())]
    threads: usize,
    #[command(flatten)]
    memory: MemoryArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: StreamArgs,
}

impl Tune {
    pub fn run(self) -> Result<()> {
        let search = Search {
            learner: self.learner.parse()?,
            params: self.param,
            trials: self.trials,
            metric: self.metric,
            share: self.share,
            budget: self.memory.bytes(),
        };
        let (settings, progress) = (
            Settings { seed: self.input.seed, threads: self.threads, protocol: self.protocol.protocol()? },
            Progress::new(),
        );
        let tuned = tune(self.input.open()?, &search, &settings, |share| {
            progress.set(Some(share), String::new);
            Ok(())
        })?;
        drop(progress);
        let both = [("chosen", &tuned.chosen), ("given", &tuned.given)];
        if self.json {
            let mut fields = json!({"metric": search.metric, "parameters": tuned.params, "rows_first_part": tuned.rows[0], "rows_rest": tuned.rows[1]});
            both.iter().for_each(|(name, (recipe, [first, rest]))| {
                fields[name] = json!({"learner": recipe.to_string(), "first_part": first, "rest": rest})
            });
            return show::print_json(&fields);
        }
        let header = [
            words::metric(&search.metric),
            format!("first {} rows", words::count(tuned.rows[0] as u64)),
            format!("other {} rows", words::count(tuned.rows[1] as u64)),
        ];
        let table = show::table(
            &header,
            both.map(|(name, (_, [first, rest]))| vec![name.to_owned(), words::score(*first), words::score(*rest)]),
            1,
        );
        let verdict = match tuned.chosen.1[1] > tuned.given.1[1] {
            _ if tuned.chosen.0 == tuned.given.0 => "No setting beat the given one:",
            true => "The choice also does better on the rows that it was not made on:",
            false => {
                "The choice does no better on the rows that it was not made on, so the given spec may serve as well. The choice is:"
            }
        };
        show::print(format!("Searched {}.\n\n{table}\n\n{verdict}\n{}", tuned.params.join(", "), tuned.chosen.0))
    }
}
