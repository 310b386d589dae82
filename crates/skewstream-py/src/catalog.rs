//! The registry's declarations, and generated rows.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde_json::{Value as Json, json};
use skewstream::data::{Block, Kind, Source};
use skewstream::drift::Detector;
use skewstream::evaluate::Evaluator;
use skewstream::generate::{Generated, Generator};
use skewstream::spec::{Component, Family, Param, ParamKind, Recipe, Spec, Value, entries, entry};
use skewstream::{Learner, Result};

use crate::errors::OrRaise;

fn annotation(kind: &ParamKind) -> String {
    match kind {
        ParamKind::Integer => "int".to_owned(),
        ParamKind::Number => "float".to_owned(),
        ParamKind::Flag => "bool".to_owned(),
        ParamKind::Choice(words) => format!("Literal{}", json!(words)),
        ParamKind::Spec(Family::Learner) => "LearnerLike".to_owned(),
        ParamKind::Spec(family) => format!("{family:?} | str"),
        ParamKind::List(item) => format!("Sequence[{}]", annotation(item)),
        ParamKind::Optional(inner) => format!("{} | None", annotation(inner)),
    }
}

/// A value as Python has it. Words and nested specs are strings.
fn plain(value: &Value, kind: &ParamKind) -> Json {
    match (value, kind) {
        (Value::Spec(_), ParamKind::Optional(_)) => Json::Null,
        (_, ParamKind::Optional(inner)) => plain(value, inner),
        (Value::List(items), ParamKind::List(item)) => items.iter().map(|value| plain(value, item)).collect(),
        (Value::Number(number), ParamKind::Integer) => json!(*number as u64),
        (Value::Number(number), _) => json!(number),
        (Value::Flag(flag), _) => json!(flag),
        _ => json!(value.to_string()),
    }
}

/// Every entry of the registry with its parameters, as JSON.
#[pyfunction]
pub fn declarations() -> String {
    let param = |param: &Param| json!({"name": param.name, "type": annotation(&param.kind), "default": plain(&param.default, &param.kind), "help": param.help, "accepts": param.accepts()});
    let own = entries().into_iter().filter(|entry| !entry.is_foreign);
    own.map(|entry| json!({"name": entry.name, "family": entry.family.to_string(), "about": entry.about, "params": entry.params.iter().map(param).collect::<Json>()})).collect::<Json>().to_string()
}

fn checked<T: Component + ?Sized>(spec: &Spec) -> Result<Spec> {
    Recipe::<T>::new(spec)?.to_string().parse()
}

/// A spec, checked and without the parameters that are at their defaults.
fn shortened(text: &str) -> Result<Spec> {
    let spec: Spec = text.parse()?;
    match entry(None, &spec.name)?.family {
        Family::Learner => checked::<dyn Learner>(&spec),
        Family::Detector => checked::<dyn Detector>(&spec),
        Family::Generator => checked::<dyn Generator>(&spec),
        Family::Evaluator => checked::<Evaluator>(&spec),
    }
}

/// Checks a spec and returns its short form.
#[pyfunction]
pub fn short_spec(text: &str) -> PyResult<String> {
    Ok(shortened(text).or_raise()?.to_string())
}

/// Checks a spec and returns its name, and its arguments as JSON.
#[pyfunction]
pub fn full_spec(text: &str) -> PyResult<(String, String)> {
    let spec = shortened(text).or_raise()?;
    let value = |param: &Param| (param.name, plain(spec.get(param.name).unwrap_or(&param.default), &param.kind));
    Ok((spec.name.clone(), entry(None, &spec.name).or_raise()?.params.iter().map(value).collect::<Json>().to_string()))
}

/// A column's name, its values as the bytes of doubles, and the names of its codes if it has any.
type Column<'py> = (String, Bound<'py, PyBytes>, Option<Vec<String>>);

/// A generated stream, read a batch of columns at a time.
#[pyclass(module = "skewstream._native")]
pub struct Rows(std::sync::Mutex<Generated>);

#[pymethods]
impl Rows {
    #[new]
    fn new(spec: &str, seed: u64, rows: u64) -> PyResult<Self> {
        Ok(Self(Generated::new(&spec.parse().or_raise()?, seed, rows).or_raise()?.into()))
    }

    fn drifts(&mut self) -> Vec<(u64, u64)> {
        self.stream().drifts().iter().map(|drift| (drift.start, drift.end)).collect()
    }

    /// Up to `limit` more rows, with the label last.
    fn read<'py>(&mut self, py: Python<'py>, limit: usize) -> PyResult<Vec<Column<'py>>> {
        let (stream, mut block) = (self.stream(), Block::default());
        py.detach(|| stream.read(&mut block, limit)).or_raise()?;
        let (schema, rows) = (stream.schema(), block.rows());
        let bytes = |values: &mut dyn Iterator<Item = f64>| {
            PyBytes::new(py, &values.flat_map(f64::to_ne_bytes).collect::<Vec<u8>>())
        };
        let features = schema.features().iter().map(|feature| {
            let values = bytes(&mut rows.features.iter().map(|row| row.get(feature.kind, feature.index)));
            (feature.name.clone(), values, (feature.kind == Kind::Nominal).then(|| feature.categories.names()))
        });
        Ok(features
            .chain([(
                schema.label.clone(),
                bytes(&mut rows.labels.iter().map(|&label| f64::from(label))),
                Some(schema.classes.names()),
            )])
            .collect())
    }
}

impl Rows {
    fn stream(&mut self) -> &mut Generated {
        self.0.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}
