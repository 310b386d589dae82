//! `skewstream list`.

use std::sync::Arc;

use clap::Args;
use serde_json::{Value, json};
use skewstream::Result;
use skewstream::spec::{Entry, Family, Param, entries, entry};
use skewstream_io::datasets::DATASETS;

use crate::show;

/// List the learners, detectors, generators, evaluators and data sets, or explain one
#[derive(Args)]
#[command(before_help = "Examples:\n  skewstream list\n  skewstream list oob")]
pub struct List {
    /// One to explain, with its parameters
    name: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the reference page
    #[arg(long, conflicts_with_all = ["json", "name"])]
    markdown: bool,
}

const FAMILIES: [(Family, &str); 4] = [
    (Family::Learner, "Learners"),
    (Family::Detector, "Detectors"),
    (Family::Generator, "Generators"),
    (Family::Evaluator, "Evaluators"),
];

fn of_family(family: Family) -> impl Iterator<Item = Arc<Entry>> {
    entries().into_iter().filter(move |entry| entry.family == family)
}

impl List {
    pub fn run(self) -> Result<()> {
        let one = self.name.as_deref().map(|name| entry(None, name)).transpose()?;
        match (one, self.json) {
            _ if self.markdown => show::print(reference_page()),
            (Some(entry), true) => show::print_json(&to_json(&entry)),
            (Some(entry), false) => show::print(explanation(&entry)),
            (None, true) => show::print_json(&entries().iter().map(|entry| to_json(entry)).collect()),
            (None, false) => show::print(overview()),
        }
    }
}

fn to_json(entry: &Entry) -> Value {
    let param = |param: &Param| json!({"name": param.name, "default": param.default.to_string(), "accepts": param.accepts(), "help": param.help});
    json!({"name": entry.name, "kind": entry.family.to_string(), "about": entry.about, "parameters": entry.params.iter().map(param).collect::<Value>()})
}

fn overview() -> String {
    let section = |title: &str, items: Vec<(String, String)>| {
        format!("{title}\n{}\n", items.iter().map(|(name, about)| format!("  {name:<18}{about}\n")).collect::<String>())
    };
    let families = FAMILIES.map(|(family, title)| {
        section(title, of_family(family).map(|entry| (entry.name.clone(), entry.summary().to_owned())).collect())
    });
    let datasets = section(
        "Data sets",
        DATASETS.iter().map(|dataset| (dataset.name.to_owned(), format!("{}.", dataset.credit))).collect(),
    );
    format!(
        "{}{datasets}`skewstream list NAME` shows the parameters of a learner, detector, generator or evaluator.",
        families.concat()
    )
}

fn explanation(entry: &Entry) -> String {
    let param = |param: &Param| {
        format!("\n\n  {}={}    ({})\n      {}", param.name, param.default, param.accepts(), param.help)
    };
    format!(
        "{} ({})\n\n{}{}",
        entry.name,
        entry.family,
        entry.about,
        entry.params.iter().map(param).collect::<String>()
    )
}

fn reference_page() -> String {
    let mut page = "# Reference\n\nEverything that a spec can name. `skewstream list --markdown` writes this page from the declarations.".to_owned();
    for (family, title) in FAMILIES {
        page += &format!("\n\n## {title}");
        for entry in of_family(family) {
            page += &format!("\n\n### {}\n\n{}", entry.name, entry.about);
            if !entry.params.is_empty() {
                page += "\n\n| Parameter | Default | Accepts | Meaning |\n|---|---|---|---|";
            }
            for param in &entry.params {
                page += &format!(
                    "\n| `{}` | `{}` | {} | {} |",
                    param.name,
                    param.default,
                    param.accepts(),
                    param.help.replace('|', "\\|")
                );
            }
        }
    }
    page
}
