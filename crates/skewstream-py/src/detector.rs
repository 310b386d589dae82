//! A drift detector for Python.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use skewstream::drift::{self, Observation, Signal};
use skewstream::spec::Recipe;

use crate::errors::OrRaise;

#[pyclass(module = "skewstream._native", subclass)]
pub struct Detector {
    detector: Box<dyn drift::Detector>,
    signal: Signal,
}

#[pymethods]
impl Detector {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: &Bound<'_, PyAny>, _kwargs: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        Ok(Self { detector: build("ddm")?, signal: Signal::Stable })
    }

    fn _start(&mut self, spec: &str) -> PyResult<()> {
        build(spec).map(|detector| *self = Self { detector, signal: Signal::Stable })
    }

    /// Takes the next value, such as 1 for an error and 0 otherwise. NaN is passed over.
    fn update(&mut self, x: f64) -> PyResult<()> {
        self.signal =
            if x.is_nan() { Signal::Stable } else { self.detector.update(Observation::Value(x)).or_raise()? };
        Ok(())
    }

    fn _update_codes(&mut self, label: u32, prediction: u32) -> PyResult<()> {
        self.detector.update(Observation::Outcome { label, prediction }).or_raise().map(|signal| self.signal = signal)
    }

    /// Whether the last input raised an alarm.
    #[getter]
    fn drift_detected(&self) -> bool {
        self.signal == Signal::Drift
    }

    /// Whether a change may be under way.
    #[getter]
    fn warning_detected(&self) -> bool {
        self.signal == Signal::Warning
    }

    fn _dump<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let bytes = rmp_serde::to_vec_named(&(&self.detector, self.signal))
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(PyBytes::new(py, &bytes))
    }

    fn _restore(&mut self, state: &[u8]) -> PyResult<()> {
        (self.detector, self.signal) =
            rmp_serde::from_slice(state).map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(())
    }
}

fn build(spec: &str) -> PyResult<Box<dyn drift::Detector>> {
    spec.parse().and_then(|recipe: Recipe<dyn drift::Detector>| recipe.build(0)).or_raise()
}
