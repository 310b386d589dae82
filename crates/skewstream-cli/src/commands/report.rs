//! `skewstream report` and `skewstream export`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;
use skewstream::{Error, Result};
use skewstream_io::Format;
use skewstream_io::write::Output;
use skewstream_report::{html, leaderboard, verdict, write_for_paper};
use skewstream_study::{Results, Scores, Table, export};

use crate::show;

/// Rebuild the report of one or several study folders
#[derive(Args)]
#[command(before_help = "\
Examples:
  skewstream report out --metric window_kappa
  skewstream report shard-* -o report.html --paper figures")]
pub struct Report {
    /// Study folders; they are merged
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The HTML file [default: report.html in the first folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The score to lead with [default: the plan's]
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// Also write every figure as SVG, and every table as LaTeX, Markdown and CSV, to this folder
    #[arg(long, value_name = "DIR")]
    paper: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Merge study folders into one tidy table
#[derive(Args)]
#[command(
    before_help = "Examples:\n  skewstream export out --table runs -o runs.csv\n  skewstream export shard-* --table curves -o curves.parquet"
)]
pub struct Export {
    /// Study folders; they are merged
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// runs has a row per run, and curves a row per run and checkpoint
    #[arg(long, value_name = "runs|curves", default_value = "runs")]
    table: Table,
    /// The file, or `-` for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// csv, tsv, jsonl or parquet [default: by the file's name, else csv]
    #[arg(long)]
    format: Option<Format>,
}

fn create_apart_from(path: &Path, folders: &[PathBuf]) -> Result<Output> {
    let databases: Vec<PathBuf> = folders.iter().map(|folder| Results::database(folder)).collect();
    Output::create(path, databases.iter().map(PathBuf::as_path))
}

/// Writes the HTML report to `output`, or to a new file at `path`.
pub fn write_report(results: &Results, path: &Path, output: Option<Output>) -> Result<()> {
    let mut output = output.map_or_else(|| Output::create(path, []), Ok)?;
    output.write_all(html(results)?.as_bytes()).map_err(Error::io(path.display()))?;
    output.commit().map(|()| show::note(format!("The report is {}", path.display())))
}

pub fn print_ranking(results: &Results, as_json: bool) -> Result<()> {
    let (ranking, problems) = (results.ranking(&results.metric)?, results.problems());
    problems.iter().for_each(|problem| show::note(format!("warning: {problem}")));
    if as_json {
        let mut fields = json!(ranking);
        (fields["verdict"], fields["problems"]) = (json!(verdict(&ranking)), json!(problems));
        return show::print_json(&fields);
    }
    let table = leaderboard(results, &ranking);
    let mut lines = table.lines();
    show::print(format!(
        "{}\n\n{}",
        show::table(&lines.next().unwrap_or_default(), lines, 1),
        verdict(&ranking).join("\n")
    ))
}

impl Report {
    pub fn run(self) -> Result<()> {
        self.metric.iter().try_for_each(|metric| Scores::position(metric).map(drop))?;
        let mut results = Results::load(&self.folders)?;
        results.metric = self.metric.unwrap_or(results.metric);
        let path = self.output.unwrap_or_else(|| Results::database(&self.folders[0]).with_file_name("report.html"));
        let output = create_apart_from(&path, &self.folders)?;
        print_ranking(&results, self.json)?;
        write_report(&results, &path, Some(output))?;
        if let Some(folder) = self.paper {
            show::note(format!(
                "{} figures and tables are in {}",
                write_for_paper(&results, &folder)?,
                folder.display()
            ));
        }
        Ok(())
    }
}

impl Export {
    pub fn run(self) -> Result<()> {
        let results = Results::load(&self.folders)?;
        results.problems().iter().for_each(|problem| show::note(format!("warning: {problem}")));
        export(
            &results,
            self.table,
            create_apart_from(&self.output, &self.folders)?,
            Format::for_output(&self.output, self.format, Format::Csv)?,
        )
    }
}
