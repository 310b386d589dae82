//! Python's tables as Arrow record batches.

use std::sync::Arc;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::types::Int32Type;
use arrow_array::{
    ArrayRef, DictionaryArray, Float64Array, Int32Array, Int64Array, RecordBatch, RecordBatchIterator,
    RecordBatchReader, StringArray, new_null_array,
};
use arrow_schema::DataType;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

fn invalid(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// A column as `skewstream._tables` prepares it: doubles, integers, codes with their names, or a count of dates.
#[derive(FromPyObject)]
enum Column {
    Numbers(PyBuffer<f64>),
    Integers(PyBuffer<i64>),
    Coded(PyBuffer<i32>, Vec<String>),
    Dates(usize),
}

impl Column {
    fn into_array(self, py: Python<'_>) -> PyResult<ArrayRef> {
        Ok(match self {
            Self::Numbers(values) => Arc::new(Float64Array::from(values.to_vec(py)?)),
            Self::Integers(values) => Arc::new(Int64Array::from(values.to_vec(py)?)),
            Self::Coded(codes, names) => {
                let codes: Int32Array = codes.to_vec(py)?.into_iter().map(|code| (code >= 0).then_some(code)).collect();
                Arc::new(
                    DictionaryArray::<Int32Type>::try_new(codes, Arc::new(StringArray::from(names)))
                        .map_err(invalid)?,
                )
            }
            Self::Dates(rows) => new_null_array(&DataType::Date32, rows),
        })
    }
}

/// Reads an object with Arrow's stream interface, or a list of named columns.
pub fn batches(table: &Bound<'_, PyAny>) -> PyResult<Box<dyn RecordBatchReader + Send>> {
    if table.hasattr("__arrow_c_stream__")? {
        let capsule = table.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
        let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        // SAFETY: by Arrow's PyCapsule interface, a capsule of this name holds a valid stream, which may be moved out.
        #[expect(unsafe_code, reason = "Arrow's interface between languages is a pointer")]
        return Ok(Box::new(unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr().cast()) }.map_err(invalid)?));
    }
    let columns = table
        .extract::<Vec<(String, Column)>>()?
        .into_iter()
        .map(|(name, column)| Ok((name, column.into_array(table.py())?)));
    let batch = RecordBatch::try_from_iter(columns.collect::<PyResult<Vec<_>>>()?).map_err(invalid)?;
    Ok(Box::new(RecordBatchIterator::new([Ok(batch.clone())], batch.schema())))
}
