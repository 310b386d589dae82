//! The commands.

mod compare;
mod detect;
mod generate;
mod inspect;
mod learn;
mod list;
mod model;
mod predict;
mod report;
mod study;
mod tune;

use clap::{CommandFactory, Parser, Subcommand};
use skewstream::{Error, Result};
pub use study::Cluster;

const LAYOUT: &str = "{about-with-newline}\n{before-help}{usage-heading} {usage}\n\n{all-args}";

/// Classify data streams that drift and whose important class is rare
#[derive(Parser)]
#[command(name = "skewstream", bin_name = "skewstream", version, help_template = LAYOUT, before_help = "\
Examples:
  skewstream compare payments.csv --label is_fraud     which learner catches the rare class?
  skewstream inspect payments.csv --label is_fraud     does the stream drift, and how hard is it?
  skewstream learn payments.csv --label is_fraud --model fraud.model
  skewstream study quick -o out                        many streams and seeds, with a report")]
#[command(mut_subcommands = |command| command.help_template(LAYOUT))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    Compare(compare::Compare),
    Inspect(inspect::Inspect),
    Generate(generate::Generate),
    Study(study::RunStudy),
    Report(report::Report),
    Export(report::Export),
    Detect(detect::Detect),
    Tune(tune::Tune),
    Learn(learn::Learn),
    Predict(predict::Predict),
    List(list::List),
    /// Print a shell's completion script
    #[command(before_help = "Examples:\n  source <(skewstream completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(self, cluster: Option<Cluster<'_>>) -> Result<()> {
        match self {
            Self::Compare(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Detect(command) => command.run(),
            Self::Study(command) => command.run(cluster),
            Self::Report(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Tune(command) => command.run(),
            Self::Learn(command) => command.run(),
            Self::Predict(command) => command.run(),
            Self::List(command) => command.run(),
            Self::Completions { shell } => complete(shell),
        }
    }
}

fn complete(shell: clap_complete::Shell) -> Result<()> {
    use clap_complete::Generator;
    use skewstream::spec::{Family, entries};
    // Any spec is accepted when a command runs, so the names are listed only here.
    let offer_names = |arg: clap::Arg| {
        let family = match arg.get_id().as_str() {
            "learner" => Some(Family::Learner),
            "detector" => Some(Family::Detector),
            "evaluator" => Some(Family::Evaluator),
            "generator" => Some(Family::Generator),
            "name" => None,
            _ => return arg,
        };
        let names = entries().into_iter().filter(|entry| family.is_none_or(|family| family == entry.family));
        arg.value_parser(names.map(|entry| entry.name.clone()).collect::<Vec<_>>())
    };
    let mut command = Cli::command().mut_subcommands(|command| command.mut_args(offer_names));
    command.build();
    shell.try_generate(&command, &mut std::io::stdout()).map_err(Error::io("standard output"))
}
