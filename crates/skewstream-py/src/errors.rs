//! Errors across the border, and long work that Ctrl-C can stop.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use skewstream::{Error, Result};

pub fn to_python(error: Error) -> PyErr {
    match error {
        Error::Io { ref source, .. } => std::io::Error::new(source.kind(), error.to_string()).into(),
        Error::Foreign(error) => {
            error.downcast().map_or_else(|other| PyRuntimeError::new_err(other.to_string()), |error| *error)
        }
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        error => PyValueError::new_err(skewstream_study::options_as_keys(&error.to_string())),
    }
}

pub fn from_python(error: PyErr) -> Error {
    Error::Foreign(Box::new(error))
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(to_python)
    }
}

pub fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> PyResult<T> {
    let value: serde_json::Value =
        serde_json::from_str(text).map_err(|error| PyValueError::new_err(error.to_string()))?;
    serde_json::from_value(value).map_err(|error| pyo3::exceptions::PyTypeError::new_err(error.to_string()))
}

/// Does `work` without the GIL. Python hears signals only on its main thread, so the work gets a thread of its own.
///
/// `work` is given a function to report its share done, which fails once it should stop. `progress` gets that share.
pub fn interruptibly<T: Send>(
    progress: &Bound<'_, PyAny>,
    work: impl FnOnce(&(dyn Fn(f64) -> Result<()> + Sync)) -> Result<T> + Send,
) -> PyResult<T> {
    let (py, stop, share) = (progress.py(), AtomicBool::new(false), AtomicU64::new(0));
    let report = |done: f64| {
        share.store(done.to_bits(), Ordering::Relaxed);
        if stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    };
    let (caller, done) = (std::thread::current(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        let worker = scope.spawn(|| {
            let result = work(&report);
            done.store(true, Ordering::Relaxed);
            caller.unpark();
            result
        });
        let mut outcome = Ok(());
        while outcome.is_ok() && !done.load(Ordering::Relaxed) && !worker.is_finished() {
            py.detach(|| std::thread::park_timeout(Duration::from_millis(50)));
            outcome = py
                .check_signals()
                .and_then(|()| progress.call1((f64::from_bits(share.load(Ordering::Relaxed)),)).map(drop));
        }
        stop.store(true, Ordering::Relaxed);
        let result =
            py.detach(|| worker.join()).map_err(|_| PyRuntimeError::new_err("skewstream stopped unexpectedly"))?;
        outcome.and(result.or_raise())
    })
}
