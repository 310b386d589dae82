//! Python's dicts and labels as rows and classes.

use std::collections::HashMap;
use std::ffi::CString;

use pyo3::exceptions::{PyTypeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyString};
use skewstream::data::{Block, Dictionary, Kind, NO_CLASS};
use skewstream_io::read::{Encoding, format_number, loose_name, same_class};
use skewstream_io::{ClassType, SavedModel};

use crate::errors::OrRaise;

enum Value<'py> {
    Missing,
    Number(f64),
    Text(Bound<'py, PyString>),
}

#[inline(always)]
fn value_of<'py>(object: &Bound<'py, PyAny>) -> PyResult<Value<'py>> {
    let number = |number: f64| if number.is_finite() { Value::Number(number) } else { Value::Missing };
    if let Ok(float) = object.cast_exact::<PyFloat>() {
        return Ok(number(float.value()));
    } else if let Ok(text) = object.cast::<PyString>() {
        return Ok(Value::Text(text.clone()));
    } else if object.is_exact_instance_of::<PyInt>() {
        return object.extract().map(number);
    }
    match object.get_type().name()?.to_str()? {
        "NoneType" | "NAType" | "NaTType" => Ok(Value::Missing),
        "bool" | "bool_" => object.str().map(Value::Text),
        // A row's time says nothing about later rows, and a file's dates are left out too.
        "date" | "datetime" | "time" | "Timestamp" | "datetime64" => Ok(Value::Missing),
        kind => match object.extract() {
            Ok(float) => Ok(number(float)),
            Err(_) if object.hash().is_ok() => object.str().map(Value::Text),
            Err(_) => Err(PyTypeError::new_err(format!("a feature must be a number, a category or None, not {kind}"))),
        },
    }
}

struct Key {
    object: Py<PyAny>,
    position: usize,
    /// Its index among the numeric features, if it is one.
    numeric: Option<usize>,
}

/// Finds the feature of each key of a dict.
#[derive(Default)]
pub struct Keys {
    /// The key that last stood at each place of a dict. Most rows repeat the very same objects.
    last: Vec<Option<Key>>,
    positions: HashMap<String, usize>,
    /// Features by the name that a table would match, until a key has been warned of for being just that.
    loose: HashMap<String, usize>,
}

impl Keys {
    /// The feature of the key at a place of a dict.
    #[inline(always)]
    fn position(&mut self, place: usize, key: &Bound<'_, PyAny>, encoding: &Encoding) -> PyResult<Option<usize>> {
        match self.last.get(place) {
            Some(Some(last)) if last.object.is(key) => Ok(Some(last.position)),
            _ => self.look_up(place, key, encoding),
        }
    }

    fn look_up(&mut self, place: usize, key: &Bound<'_, PyAny>, encoding: &Encoding) -> PyResult<Option<usize>> {
        let features = encoding.schema.features();
        for (position, feature) in features.iter().enumerate().skip(self.positions.len()) {
            self.positions.insert(feature.name.clone(), position);
            self.loose.entry(loose_name(&feature.name)).or_insert(position);
        }
        let name = key.str()?;
        let Some(&position) = self.positions.get(name.to_str()?) else {
            if let Some(alike) = self.loose.remove(&loose_name(name.to_str()?)) {
                let message = format!(
                    "`{name}` is not the feature `{}`: the keys of a dict must match exactly",
                    features[alike].name
                );
                PyErr::warn(key.py(), &key.py().get_type::<PyUserWarning>(), &CString::new(message)?, 1)?;
            }
            return Ok(None);
        };
        self.last.resize_with(self.last.len().max(place + 1), || None);
        self.last[place] = Some(Key {
            object: key.clone().unbind(),
            position,
            numeric: Some(features[position].index).filter(|_| features[position].kind == Kind::Numeric),
        });
        Ok(Some(position))
    }

    /// Makes `x` the only row of `block`. New features and categories are added only when `learning`.
    #[inline(always)]
    pub fn encode(
        &mut self,
        x: &Bound<'_, PyAny>,
        encoding: &mut Encoding,
        learning: bool,
        block: &mut Block,
    ) -> PyResult<()> {
        let x = match x.cast::<PyDict>() {
            Ok(dict) => dict.clone(),
            Err(_) if x.hasattr("keys")? => x.py().get_type::<PyDict>().call1((x,))?.cast_into()?,
            Err(_) => {
                return Err(PyTypeError::new_err(format!(
                    "a row must be a dict of features, not {}",
                    x.get_type().name()?
                )));
            }
        };
        block.reset(encoding.schema.width());
        block.add_rows(1);
        let (mut cursor, mut place) = (0, 0);
        loop {
            let numbers = block.row_mut(0).numeric;
            let Some((key, object)) = self.copy_floats(&x, &mut cursor, &mut place, numbers) else { return Ok(()) };
            self.put((place, &key, object.as_any()), encoding, learning, block)?;
            place += 1;
        }
    }

    /// Copies a dict's floats for as long as its keys are those of the row before, and returns the first other entry.
    ///
    /// PyO3's own iterator counts references to every key and value, which would take a fifth of a small tree's time.
    #[expect(unsafe_code, reason = "only the C interface lends a dict's entries")]
    #[inline(always)]
    fn copy_floats<'py>(
        &self,
        x: &Bound<'py, PyDict>,
        cursor: &mut isize,
        place: &mut usize,
        numbers: &mut [f64],
    ) -> Option<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        let (mut key, mut value) = (std::ptr::null_mut(), std::ptr::null_mut());
        loop {
            // SAFETY: `x` is a dict and the GIL is held. The dict keeps the lent entry alive for as long as no Python
            // code runs, and none does before the entry has been dropped or has become owned.
            let (key, value) = unsafe {
                if pyo3::ffi::PyDict_Next(x.as_ptr(), cursor, &raw mut key, &raw mut value) == 0 {
                    return None;
                }
                (Borrowed::from_ptr(x.py(), key), Borrowed::from_ptr(x.py(), value))
            };
            match self.last.get(*place) {
                Some(Some(Key { object, numeric: Some(index), .. }))
                    if object.is(key)
                        && let Ok(float) = value.cast_exact::<PyFloat>() =>
                {
                    numbers[*index] = Some(float.value()).filter(|number| number.is_finite()).unwrap_or(f64::NAN);
                }
                _ => return Some((key.to_owned(), value.to_owned())),
            }
            *place += 1;
        }
    }

    /// Writes any one entry of a dict, given with its place there.
    fn put(
        &mut self,
        (place, key, object): (usize, &Bound<'_, PyAny>, &Bound<'_, PyAny>),
        encoding: &mut Encoding,
        learning: bool,
        block: &mut Block,
    ) -> PyResult<()> {
        let value = value_of(object)?;
        let position = match (self.position(place, key, encoding)?, &value) {
            (Some(position), _) => position,
            (None, Value::Text(text)) if encoding.is_missing_number(text.to_string_lossy().as_bytes()) => return Ok(()),
            (None, Value::Number(_) | Value::Text(_)) if learning => {
                let kind = if matches!(value, Value::Number(_)) { Kind::Numeric } else { Kind::Nominal };
                let Some(position) = encoding.add_feature(key.str()?.to_str()?, kind).or_raise()? else {
                    return Ok(());
                };
                block.widen(encoding.schema.width());
                position
            }
            (None, _) => return Ok(()),
        };
        let (kind, index) = (encoding.schema.features()[position].kind, encoding.schema.features()[position].index);
        let number = match (value, kind) {
                (Value::Missing, _) => f64::NAN,
                (Value::Number(number), Kind::Numeric) => number,
                (Value::Number(number), Kind::Nominal) => encoding.category_code(position, format_number(number).as_bytes(), learning),
                (Value::Text(text), Kind::Nominal) => encoding.category_code(position, text.to_str()?.as_bytes(), learning),
                (Value::Text(text), Kind::Numeric) => match object.extract::<bool>() {
                    Ok(flag) => f64::from(u8::from(flag)),
                    Err(_) if encoding.is_missing_number(text.to_str()?.as_bytes()) => f64::NAN,
                    Err(_) => text.to_str()?.parse().map_err(|_| PyValueError::new_err(format!("feature `{key}` has held numbers, and now holds {text:?}; give all its values as strings to make them categories")))?,
                },
            };
        block.row_mut(0).set(kind, index, number);
        Ok(())
    }
}

/// The Python object of each class.
pub struct Labels {
    pub objects: Vec<Py<PyAny>>,
    codes: Py<PyDict>,
}

/// A class that is known only by name: a number or a flag if it reads as one, as a data frame would have it.
pub fn label_of_name<'py>(py: Python<'py>, name: &str, class_type: Option<ClassType>) -> PyResult<Bound<'py, PyAny>> {
    let flag = ["false", "true"].iter().position(|flag| name.eq_ignore_ascii_case(flag));
    Ok(match (class_type, name.parse::<i64>(), name.parse::<f64>(), flag) {
        (None | Some(ClassType::Integer), Ok(whole), ..) => whole.into_pyobject(py)?.into_any(),
        (None | Some(ClassType::Number), _, Ok(number), _) if number.is_finite() => PyFloat::new(py, number).into_any(),
        (None | Some(ClassType::Flag), _, _, Some(flag)) => PyBool::new(py, flag == 1).to_owned().into_any(),
        _ => PyString::new(py, name).into_any(),
    })
}

impl Labels {
    /// The labels of a saved model: the given objects, and after them those that its names stand for.
    pub fn of(py: Python<'_>, saved: &SavedModel, mut objects: Vec<Py<PyAny>>) -> PyResult<Self> {
        for (code, name) in saved.encoding.schema.classes.names().iter().enumerate().skip(objects.len()) {
            objects.push(label_of_name(py, name, saved.class_types.get(code).copied())?.unbind());
        }
        let codes = PyDict::new(py);
        objects.iter().enumerate().try_for_each(|(code, object)| codes.set_item(object, code))?;
        Ok(Self { objects, codes: codes.unbind() })
    }

    /// The class of a label, added if it is new. None and NaN are no label.
    #[inline]
    pub fn code(&mut self, label: &Bound<'_, PyAny>, saved: &mut SavedModel) -> PyResult<u32> {
        if let Some(code) = self.codes.bind(label.py()).get_item(label)? {
            return code.extract();
        } else if label.is_none() || label.ne(label).unwrap_or(true) {
            return Ok(NO_CLASS);
        }
        let plain = if label.hasattr("dtype")? { label.call_method0("item")? } else { label.clone() };
        let (class_type, mut name) = match plain.extract::<f64>() {
            _ if plain.is_instance_of::<PyBool>() => (ClassType::Flag, plain.to_string()),
            _ if plain.is_instance_of::<PyInt>() => (ClassType::Integer, plain.to_string()),
            Ok(number) if plain.is_instance_of::<PyFloat>() => (ClassType::Number, format_number(number)),
            _ => (ClassType::Text, plain.to_string()),
        };
        let classes: &mut Dictionary = &mut saved.encoding.schema.classes;
        // A class from a file has no type, so "1" may name it as well as 1.
        let code = match same_class(classes, name.as_bytes()).filter(|&code| code as usize >= saved.class_types.len()) {
            Some(code) => code,
            None => {
                while classes.find(name.as_bytes()).is_some() {
                    name.push('\'');
                }
                let code = classes.class(name.as_bytes()).or_raise()?;
                saved.class_types.extend((code as usize == saved.class_types.len()).then_some(class_type));
                self.objects.push(label.clone().unbind());
                code
            }
        };
        self.codes.bind(label.py()).set_item(label, code).map(|()| code)
    }
}
