//! A learner for Python: row by row on dicts, or a table at a time.

use std::path::PathBuf;

use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyDict};
use skewstream::data::{Block, Scores};
use skewstream::{Model, Result, limits};
use skewstream_io::read::{Encoding, Reader, Reading};
use skewstream_io::{ModelWriter, SavedModel, StreamOptions};

use crate::errors::{OrRaise, interruptibly};
use crate::foreign::UNPICKLING;
use crate::pass::Pass;
use crate::rows::{Keys, Labels};

#[pyclass(module = "skewstream._native", subclass)]
pub struct Learner {
    saved: SavedModel,
    is_foreign: bool,
    keys: Keys,
    labels: Labels,
    row: Block,
    scores: Scores,
}

impl Learner {
    fn of(py: Python<'_>, saved: SavedModel, labels: Vec<Py<PyAny>>) -> PyResult<Self> {
        let (labels, is_foreign) = (Labels::of(py, &saved, labels)?, saved.model.recipe().is_foreign());
        Ok(Self { saved, is_foreign, keys: Keys::default(), labels, row: Block::default(), scores: Scores::default() })
    }

    fn untrained(py: Python<'_>, spec: &str, seed: u64) -> PyResult<Self> {
        let model = spec.parse().and_then(|recipe| Model::new(&recipe, seed)).or_raise()?;
        Self::of(py, SavedModel::new(model, Encoding::default()), Vec::new())
    }

    #[inline(always)]
    fn encode(&mut self, x: &Bound<'_, PyAny>, learning: bool) -> PyResult<()> {
        self.keys.encode(x, &mut self.saved.encoding, learning, &mut self.row)?;
        if self.is_foreign {
            self.row.attach_names(&self.saved.encoding.schema);
        }
        Ok(())
    }

    fn score(&mut self, x: &Bound<'_, PyAny>) -> PyResult<()> {
        self.encode(x, false)?;
        self.saved.model.predict(self.row.rows().features, &mut self.scores).or_raise()
    }
}

#[pymethods]
impl Learner {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: &Bound<'_, PyAny>, _kwargs: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        Self::untrained(_args.py(), "majority", 0)
    }

    fn _start(&mut self, py: Python<'_>, spec: &str, seed: u64) -> PyResult<()> {
        Self::untrained(py, spec, seed).map(|started| *self = started)
    }

    /// Learns one row: a dict of numbers, categories and None, with any hashable label.
    #[pyo3(signature = (x, y, w = 1.0))]
    fn learn_one(&mut self, x: &Bound<'_, PyAny>, y: &Bound<'_, PyAny>, w: f64) -> PyResult<()> {
        let (weight, label) = (limits::check_weight(w).or_raise()?, self.labels.code(y, &mut self.saved)?);
        self.encode(x, true)?;
        self.row.set_label(0, label, weight);
        self.saved.counts.rows += 1;
        self.saved.model.learn(self.row.rows()).or_raise()
    }

    /// The predicted label of a row; None before anything has been learned.
    fn predict_one(&mut self, x: &Bound<'_, PyAny>) -> PyResult<Option<Py<PyAny>>> {
        self.score(x)?;
        Ok(self.labels.objects.get(self.scores.decision(0) as usize).map(|label| label.clone_ref(x.py())))
    }

    /// The probability of each label learned so far.
    fn predict_proba_one<'py>(&mut self, x: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
        self.score(x)?;
        let (probabilities, learned) =
            (PyDict::new(x.py()), self.labels.objects.iter().zip(self.saved.model.class_rows()));
        learned
            .enumerate()
            .filter(|(_, (_, rows))| **rows > 0)
            .try_for_each(|(class, (label, _))| probabilities.set_item(label, self.scores.get(0, class)))?;
        Ok(probabilities)
    }

    fn _label_codes(&mut self, labels: Vec<Bound<'_, PyAny>>) -> PyResult<Vec<u32>> {
        labels.iter().map(|label| self.labels.code(label, &mut self.saved)).collect()
    }

    fn _labels(&self, py: Python<'_>) -> Vec<Py<PyAny>> {
        self.labels.objects.iter().map(|label| label.clone_ref(py)).collect()
    }

    /// Predicts a table, learns it, or both in turn for each row.
    fn _pass<'py>(
        &mut self,
        table: &Bound<'py, PyAny>,
        labels: Option<PyBuffer<u32>>,
        weights: Option<PyBuffer<f64>>,
        predicts: bool,
        idle: &Bound<'py, PyAny>,
    ) -> PyResult<(Bound<'py, PyByteArray>, Bound<'py, PyByteArray>)> {
        let (py, batches) = (table.py(), crate::tables::batches(table)?);
        let weights = weights
            .map(|weights| {
                weights.to_vec(py)?.into_iter().map(limits::check_weight).collect::<Result<Vec<_>>>().or_raise()
            })
            .transpose()?;
        let pass = Pass { labels: labels.map(|labels| labels.to_vec(py)).transpose()?, weights, predicts };
        if pass.weights.as_ref().is_some_and(|weights| Some(weights.len()) != pass.labels.as_ref().map(Vec::len)) {
            return Err(PyValueError::new_err("there must be as many weights as labels"));
        } else if pass.labels.is_some() {
            self.saved.encoding.add_arrow_features(&batches.schema()).or_raise()?;
        }
        let reading = Reading {
            known: Some(self.saved.encoding.clone().without_label()),
            label_optional: true,
            features_optional: true,
            ..Reading::default()
        };
        let (reader, saved) =
            (Reader::from_arrow(batches, "the table", &StreamOptions::default(), reading).or_raise()?, &mut self.saved);
        let (decisions, scores) = interruptibly(idle, |report| pass.run(saved, reader, report))?;
        Ok((PyByteArray::new(py, &decisions), PyByteArray::new(py, &scores)))
    }

    /// The learner's own figures, such as its number of nodes.
    #[getter]
    fn state(&self) -> std::collections::BTreeMap<&'static str, f64> {
        self.saved.model.describe().gauges.into_iter().collect()
    }

    /// Each feature's share of the gain of the learner's splits, largest first.
    #[getter]
    fn importances<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        pyo3::types::IntoPyDict::into_py_dict(
            skewstream_report::explain::importances(&self.saved.model.describe(), &self.saved.encoding.schema),
            py,
        )
    }

    /// Writes a model file, atomically. The command line and the Rust library read the same file.
    fn save(&self, path: PathBuf) -> PyResult<()> {
        if self.is_foreign {
            return Err(PyValueError::new_err(
                "a model file cannot hold a learner from another library; pickle this one",
            ));
        }
        ModelWriter::lock(&path).and_then(|writer| writer.save(&self.saved)).or_raise()
    }

    fn _dump<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.saved.to_bytes().or_raise()?))
    }

    /// Takes on a saved state, and returns its spec and seed.
    fn _restore(
        &mut self,
        py: Python<'_>,
        state: &[u8],
        pickled_labels: Option<Vec<Py<PyAny>>>,
    ) -> PyResult<(String, u64)> {
        let outer = UNPICKLING.replace(pickled_labels.is_some());
        let saved = SavedModel::from_bytes(state);
        UNPICKLING.set(outer);
        *self = Self::of(py, saved.or_raise()?, pickled_labels.unwrap_or_default())?;
        Ok((self.saved.model.recipe().to_string(), self.saved.model.seed()))
    }
}
