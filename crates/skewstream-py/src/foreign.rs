//! A Python object standing in as a learner.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use serde::{Deserialize, Serialize};
use skewstream::data::{Features, Kind, Rows, Schema, Scores};
use skewstream::spec::{self, Entry};
use skewstream::{Learner, Result, bail};

use crate::errors::{OrRaise, from_python};
use crate::rows::label_of_name;

/// Makes `name` a spec. Its learners come from `skewstream._foreign`, which knows the object behind the name.
#[pyfunction]
pub fn register_foreign(name: String) -> PyResult<()> {
    let own = name.clone();
    let build =
        move |(), seed| Ok(Box::new(Foreign { name: own.clone(), seed, state: Mutex::default() }) as Box<dyn Learner>);
    spec::register(Entry::new(&name, "A learner from Python.", build).foreign()).or_raise()
}

/// An adapter from `skewstream._foreign`, saved as its pickle.
struct Adapter(Py<PyAny>);

impl Serialize for Adapter {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pickled = Python::attach(|py| py.import("pickle")?.call_method1("dumps", (&self.0,))?.extract::<Vec<u8>>());
        pickled.map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

thread_local! {
    /// Unpickling runs code, so only state that itself came out of a pickle may hold a Python object.
    pub static UNPICKLING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

impl<'de> Deserialize<'de> for Adapter {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !UNPICKLING.get() {
            return Err(serde::de::Error::custom("a model file may not hold Python objects"));
        }
        let pickled = Vec::<u8>::deserialize(deserializer)?;
        let adapter = Python::attach(|py| {
            py.import("pickle")?.call_method1("loads", (PyBytes::new(py, &pickled),)).map(Bound::unbind)
        });
        adapter.map(Self).map_err(serde::de::Error::custom)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// Made with the first rows, so that checking a spec runs none of the user's code.
    adapter: Option<Adapter>,
    /// The last names seen, for rows that come without any.
    #[serde(skip)]
    names: Option<Arc<Schema>>,
}

#[derive(Serialize, Deserialize)]
struct Foreign {
    name: String,
    seed: u64,
    state: Mutex<State>,
}

fn dicts<'py>(py: Python<'py>, rows: Features<'_>, names: &Schema) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let dicts: Vec<_> = (0..rows.len()).map(|_| PyDict::new(py)).collect();
    for feature in names.features() {
        let key = pyo3::types::PyString::intern(py, &feature.name);
        for (dict, value) in dicts
            .iter()
            .zip(rows.iter().map(|row| row.get(feature.kind, feature.index)))
            .filter(|(_, value)| !value.is_nan())
        {
            match feature.kind {
                Kind::Numeric => dict.set_item(&key, value)?,
                Kind::Nominal => dict.set_item(&key, feature.categories.name(value as u32))?,
            }
        }
    }
    Ok(dicts)
}

impl Foreign {
    fn run(&self, features: Features<'_>, learned: Option<Rows<'_>>, scores: Option<&mut Scores>) -> Result<()> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.names = features.names().cloned().or(state.names.take());
        let Some(names) = state.names.clone() else { bail!(Usage, "a learner from Python needs rows with names") };
        let kinds = || {
            names.features().iter().map(|feature| (&feature.name, feature.kind == Kind::Nominal)).collect::<Vec<_>>()
        };
        let call = |py: Python<'_>| {
            let adapter = match &mut state.adapter {
                Some(adapter) => adapter,
                none => none.insert(Adapter(
                    py.import("skewstream._foreign")?
                        .call_method1("adapter", (&self.name, self.seed, kinds()))?
                        .unbind(),
                )),
            };
            let classes: Vec<_> =
                names.classes.names().iter().map(|name| label_of_name(py, name, None)).collect::<PyResult<_>>()?;
            let lessons = learned.map(|rows| (rows.labels.to_vec(), rows.weights.to_vec()));
            adapter
                .0
                .bind(py)
                .call_method1("run", (dicts(py, features, &names)?, lessons, classes, scores.is_some()))?
                .extract()
        };
        type Probabilities = Vec<(usize, f64)>;
        let answers: Vec<(Probabilities, Option<u32>)> = Python::attach(call).map_err(from_python)?;
        let Some(scores) = scores else { return Ok(()) };
        scores.reset(features.len(), 0);
        for (row, (probabilities, decision)) in answers.into_iter().enumerate() {
            probabilities.into_iter().for_each(|(class, probability)| scores.add(row, class, probability));
            decision.into_iter().for_each(|class| scores.set_decision(row, class));
        }
        scores.normalize();
        Ok(())
    }
}

#[typetag::serde(name = "python")]
impl Learner for Foreign {
    fn predict(&self, rows: Features<'_>, scores: &mut Scores) -> Result<()> {
        self.run(rows, None, Some(scores))
    }

    fn learn(&mut self, rows: Rows<'_>) -> Result<()> {
        self.run(rows.features, Some(rows), None)
    }

    fn test_then_train(&mut self, rows: Rows<'_>, scores: &mut Scores) -> Result<()> {
        self.run(rows.features, Some(rows), Some(scores))
    }

    fn takes_idle_rows(&self) -> bool {
        true
    }
}
