//! Results as one tidy table.

use std::str::FromStr;

use indexmap::IndexSet;
use skewstream::metrics::METRICS;
use skewstream::{Error, Result};
use skewstream_io::Format;
use skewstream_io::write::{Field, FieldKind, Output, TableWriter};

use crate::{Entry, Factors, Results, RunResult, score_names};

/// A table that results can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// A row per run that has ended, well or not.
    Runs,
    /// A row per run and checkpoint.
    Curves,
}

impl FromStr for Table {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "runs" => Ok(Self::Runs),
            "curves" => Ok(Self::Curves),
            _ => Err(Error::unknown("table", name, ["runs", "curves"])),
        }
    }
}

fn number<'a>(number: Option<u64>) -> Field<'a> {
    number.map(|number| number as f64).into()
}

fn text(text: Option<&String>) -> Field<'_> {
    text.map_or(Field::Missing, |text| Field::Text(text))
}

/// Writes a table. Each factor, each class's recall and each figure of a learner's state has a column.
pub fn export(results: &Results, table: Table, output: Output, format: Format) -> Result<()> {
    let ended: Vec<(&Entry, &RunResult)> =
        results.runs().filter_map(|entry| Some((entry, entry.result.as_ref()?))).collect();
    let factor_names = |factors: fn(&Entry) -> &Factors| {
        ended
            .iter()
            .flat_map(|(entry, _)| factors(entry).keys())
            .filter(|name| *name != "delay")
            .collect::<IndexSet<_>>()
    };
    let (of_streams, of_learners) =
        (factor_names(|entry| &entry.stream_factors), factor_names(|entry| &entry.learner_factors));
    let states: IndexSet<&String> = ended.iter().flat_map(|(_, result)| result.state.keys()).collect();
    let classes: IndexSet<&String> = ended.iter().flat_map(|(_, result)| result.classes.keys()).collect();

    let mut columns = Vec::<(String, FieldKind)>::new();
    let mut add = |names: Vec<String>, kind: FieldKind| {
        for mut name in names {
            while columns.iter().any(|(taken, _)| *taken == name) {
                name.push('_');
            }
            columns.push((name, kind.clone()));
        }
    };
    let plain = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect();
    let prefixed =
        |prefix: &str, names: &IndexSet<&String>| names.iter().map(|name| format!("{prefix}{name}")).collect();
    add(plain(&["stream", "learner"]), FieldKind::Text);
    add(plain(&["seed", if table == Table::Runs { "rows" } else { "row" }, "delay", "peak_bytes"]), FieldKind::Integer);
    add(plain(&["cpu_seconds"]), FieldKind::Number);
    add(if table == Table::Runs { score_names() } else { plain(&METRICS) }, FieldKind::Number);
    add(prefixed("state_", &states), FieldKind::Number);
    if table == Table::Runs {
        add(prefixed("recall_", &classes), FieldKind::Number);
        add(plain(&["positive", "error", "evaluator", "stream_spec", "learner_spec"]), FieldKind::Text);
    }
    add([prefixed("", &of_streams), prefixed("learner_", &of_learners)].concat::<String>(), FieldKind::Text);

    let (mut writer, scores) = (TableWriter::new(output, format, "results", &columns)?, score_names().len());
    for &(entry, result) in &ended {
        let head = |rows| {
            [
                Field::Text(&entry.stream),
                Field::Text(&entry.learner),
                number(Some(entry.seed)),
                number(rows),
                number(Some(entry.delay)),
            ]
        };
        let stream_factors = of_streams.iter().map(|name| text(entry.stream_factors.get(*name)));
        let factors = stream_factors.chain(of_learners.iter().map(|name| text(entry.learner_factors.get(*name))));
        if table == Table::Runs {
            let success = entry.success();
            let costs = [number(result.peak_bytes), success.map(|result| result.cpu_seconds).into()];
            let scores = (0..scores).map(|score| result.scores.0.get(score).copied().flatten());
            let numbers = scores
                .chain(states.iter().map(|name| result.state.get(*name).copied()))
                .chain(classes.iter().map(|name| result.classes.get(*name)?.recall));
            let texts = [
                result.positive.as_ref(),
                result.error.as_ref(),
                Some(&entry.evaluator),
                Some(&entry.stream_spec),
                Some(&entry.learner_spec),
            ];
            writer.row(
                head(success.map(|result| result.rows))
                    .into_iter()
                    .chain(costs)
                    .chain(numbers.map(Field::from))
                    .chain(texts.map(text))
                    .chain(factors),
            )?;
        } else {
            for point in &result.curve {
                let numbers = [Some(point.cpu_seconds)]
                    .into_iter()
                    .chain(point.metrics)
                    .chain(states.iter().map(|name| point.state.get(*name).copied()));
                writer.row(
                    head(Some(point.row))
                        .into_iter()
                        .chain([number(point.peak_bytes)])
                        .chain(numbers.map(Field::from))
                        .chain(factors.clone()),
                )?;
            }
        }
    }
    writer.finish()
}
