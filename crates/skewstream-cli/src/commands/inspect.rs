//! `skewstream inspect`.

use clap::Args;
use serde_json::{Value, json};
use skewstream::Result;
use skewstream::data::{Block, Kind, Source};
use skewstream::profile::{Profile, ROW_TYPES};
use skewstream_io::read::{Column, Role};
use skewstream_io::{Decimal, SavedModel, Stream};
use skewstream_report::words;

use super::model::ModelArgs;
use crate::args::StreamArgs;
use crate::progress::Progress;
use crate::show;

/// Show what is in a stream, or what a model has learned
#[derive(Args)]
#[command(before_help = "\
Examples:
  skewstream inspect payments.csv --label is_fraud
  skewstream inspect fraud.model --rules")]
pub struct Inspect {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: StreamArgs,
    #[command(flatten)]
    model: ModelArgs,
}

/// The stream is shown in this many parts.
const PARTS: u64 = 5;
const PLOT_HEIGHT: usize = 6;
const PLOTTED_CLASSES: usize = 12;

struct Findings {
    stream: Stream,
    profile: Profile,
    positive: u32,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let path = std::path::Path::new(&self.input.stream);
        if SavedModel::is_at(path)
            || self.model.wants_a_tree()
            || path.extension().is_some_and(|ending| ending == "model")
        {
            return self.model.inspect(path, self.json);
        }
        let (mut stream, mut profile) = (self.input.open()?, Profile::default());
        let (progress, mut block) = (Progress::new(), Block::default());
        while {
            stream.read(&mut block, stream.schema().width().block_rows())?;
            !block.is_empty()
        } {
            profile.add(block.rows());
            progress.set(stream.progress(), || format!("{} rows", words::count(profile.rows)));
        }
        profile.finish();
        drop(progress);
        let rarest = (0..profile.class_rows.len()).rev().min_by_key(|&class| profile.class_rows[class]).unwrap_or(0);
        let findings = Findings { positive: stream.positive(rarest as u32)?, stream, profile };
        if self.json {
            show::print_json(&findings.to_json())
        } else {
            show::print(findings.to_text(&self.input.stream))
        }
    }
}

impl Findings {
    fn layout(&self) -> &str {
        self.stream.reader().map_or("generated", |reader| reader.layout())
    }

    fn parts(&self) -> impl Iterator<Item = std::ops::Range<u64>> {
        (0..PARTS)
            .map(|part| self.profile.rows * part / PARTS..self.profile.rows * (part + 1) / PARTS)
            .filter(|part| !part.is_empty())
    }

    /// A class's share in each period that has labels.
    fn shares(&self, class: usize) -> Vec<Option<f64>> {
        let share = |period: &Vec<u64>| {
            Some(period.get(class).copied().unwrap_or(0) as f64 / period.iter().sum::<u64>() as f64)
                .filter(|share| share.is_finite())
        };
        self.profile.periods.iter().map(share).collect()
    }

    fn column(&self, column: &Column) -> Value {
        let (schema, rows, name) = (self.stream.schema(), self.profile.rows, &column.name);
        match &column.role {
            Role::Feature(position) => {
                let feature = &schema.features()[*position];
                let values = self.profile.column(feature.kind, feature.index);
                let (missing, any) = (rows - values.present, |value: f64| (values.present > 0).then_some(value));
                match feature.kind {
                    Kind::Nominal => {
                        json!({"name": name, "type": "nominal", "missing": missing, "categories": feature.categories.len(), "hashed": values.max >= feature.categories.len() as f64})
                    }
                    Kind::Numeric => {
                        json!({"name": name, "type": "numeric", "missing": missing, "decimal": column.decimal, "min": any(values.min), "mean": any(values.sum / values.present as f64), "max": any(values.max)})
                    }
                }
            }
            Role::Label => {
                json!({"name": name, "type": "label", "missing": rows - self.profile.class_rows.iter().sum::<u64>(), "categories": schema.classes.len()})
            }
            Role::Weight => json!({"name": name, "type": "weight"}),
            Role::Id => json!({"name": name, "type": "id"}),
            Role::Empty => json!({"name": name, "type": "left out", "reason": "empty", "missing": rows}),
            Role::LeftOut(reason) => json!({"name": name, "type": "left out", "reason": reason}),
        }
    }

    fn to_json(&self) -> Value {
        let (schema, profile) = (self.stream.schema(), &self.profile);
        let classes = schema.classes.names();
        let types = |rows| {
            profile.row_types(self.positive, rows).map(|shares| ROW_TYPES.into_iter().zip(shares).collect::<Value>())
        };
        json!({
            "rows": profile.rows,
            "format": self.layout(),
            "label": schema.label,
            "positive": classes.get(self.positive as usize),
            "classes": classes.iter().cloned().zip(profile.class_rows.iter().copied()).collect::<Value>(),
            "no_change_accuracy": profile.no_change_accuracy(),
            "columns": self.stream.encoding().columns.iter().map(|column| self.column(column)).collect::<Value>(),
            "period_rows": profile.period_rows(),
            "shares_over_time": classes.iter().enumerate().map(|(class, name)| (name.clone(), json!(self.shares(class)))).collect::<Value>(),
            "minority_types": types(0..profile.rows),
            "minority_types_over_time": self.parts().map(|part| json!({"first_row": part.start + 1, "last_row": part.end, "types": types(part)})).collect::<Value>(),
            "drifts": self.stream.drifts(),
        })
    }

    fn column_table(&self) -> String {
        let row = |column: &Column| {
            let facts = self.column(column);
            let number = |name: &str| facts[name].as_f64().map_or("n/a".to_owned(), words::short);
            let counted = |one, many| words::counted(facts["categories"].as_u64().unwrap_or(0) as usize, one, many);
            let values = match facts["type"].as_str().unwrap_or_default() {
                "numeric" => format!(
                    "{} to {}, mean {}{}",
                    number("min"),
                    number("max"),
                    number("mean"),
                    if column.decimal == Decimal::Comma { " (decimal comma)" } else { "" }
                ),
                "nominal" => format!(
                    "{}{}",
                    counted("category", "categories"),
                    if facts["hashed"] == true { ", and more that are hashed" } else { "" }
                ),
                "label" => counted("class", "classes"),
                _ => facts["reason"].as_str().unwrap_or_default().to_owned(),
            };
            vec![
                column.name.clone(),
                facts["type"].as_str().unwrap_or_default().to_owned(),
                values,
                facts["missing"].as_u64().map(words::count).unwrap_or_default(),
            ]
        };
        show::table(&["column", "type", "values", "missing"], self.stream.encoding().columns.iter().map(row), 3)
    }

    fn class_table(&self) -> String {
        let (counts, labelled) = (&self.profile.class_rows, self.profile.class_rows.iter().sum::<u64>());
        let mut classes: Vec<usize> = (0..counts.len()).collect();
        classes.sort_by_key(|&class| std::cmp::Reverse(counts[class]));
        let row = |(rank, class): (usize, usize)| {
            let plot = if rank < PLOTTED_CLASSES && counts.len() > 2 {
                bars(&self.shares(class), 1.0, 1).concat()
            } else {
                String::new()
            };
            vec![
                self.stream.schema().classes.name(class as u32),
                words::count(counts[class]),
                words::percent(Some(counts[class] as f64 / labelled as f64)),
                plot,
            ]
        };
        show::table(
            &["class", "rows", "share", if counts.len() > 2 { "share along the stream" } else { "" }],
            classes.into_iter().enumerate().map(row),
            1,
        )
    }

    fn share_plot(&self) -> String {
        let shares = self.shares(self.positive as usize);
        let top = shares.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
        let axis = |line: usize| if line == 0 { words::percent(Some(top)) } else { String::new() };
        let lines: String = bars(&shares, top, PLOT_HEIGHT)
            .iter()
            .enumerate()
            .map(|(line, bars)| format!("{:>7} |{bars}\n", axis(line)))
            .collect();
        format!(
            "{lines}{:>7} +{}\n{:>9}row 1{:>width$}",
            "0%",
            "-".repeat(shares.len()),
            "",
            words::count(self.profile.rows),
            width = shares.len().saturating_sub(5).max(8)
        )
    }

    fn type_table(&self) -> String {
        let row = |name: String, rows| {
            let shares = self.profile.row_types(self.positive, rows);
            [name]
                .into_iter()
                .chain((0..ROW_TYPES.len()).map(|index| words::percent(shares.map(|shares| shares[index]))))
                .collect()
        };
        let parts = self
            .parts()
            .map(|part| row(format!("{} to {}", words::count(part.start + 1), words::count(part.end)), part));
        show::table(
            &[&["rows"], &ROW_TYPES[..]].concat(),
            [row("all".to_owned(), 0..self.profile.rows)].into_iter().chain(parts),
            1,
        )
    }

    fn to_text(&self, name: &str) -> String {
        let positive = self.stream.schema().classes.name(self.positive);
        let head =
            format!("{name}: {} rows; {}\n\n{}", words::count(self.profile.rows), self.layout(), self.column_table());
        if self.profile.class_rows.is_empty() {
            return head + "\n\nNo row has a label.";
        }
        format!(
            "{head}\n\n{}\n\nRepeating the last label is right on {} of the rows.\n\nShare of class `{positive}` along the stream:\n{}\n\n\
             Rows of class `{positive}` by how many of their five nearest neighbours share it (4-5, 2-3, 1, 0):\n{}",
            self.class_table(),
            words::percent(self.profile.no_change_accuracy()),
            self.share_plot(),
            self.type_table(),
        )
    }
}

/// The lines of a bar chart, from the top.
fn bars(values: &[Option<f64>], top: f64, height: usize) -> Vec<String> {
    const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let eighths = |value: &Option<f64>| (value.unwrap_or(0.0) / top * (8 * height) as f64).ceil() as usize;
    (0..height)
        .rev()
        .map(|line| values.iter().map(|value| EIGHTHS[eighths(value).saturating_sub(8 * line).min(8)]).collect())
        .collect()
}
