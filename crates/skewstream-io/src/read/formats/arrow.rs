//! Arrow record batches, from a Parquet file or a data frame.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal32Type, Decimal64Type, Decimal128Type};
use arrow_array::{Array, ArrayRef, BinaryViewArray, BooleanArray, RecordBatchReader, downcast_integer_array};
use arrow_schema::DataType;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use skewstream::{Error, Result};

use super::{Cells, Declared, Heading, Table};
use crate::read::cells::Cell;
use crate::read::input::Position;

/// A large batch is converted this many cells at a time, which keeps them in the cache.
const SLICE_CELLS: usize = 1 << 15;

/// One column of a slice of rows.
enum Values {
    Nothing,
    /// NaN where missing.
    Numbers(Vec<f64>),
    Flags(BooleanArray),
    Text(BinaryViewArray),
    /// Indices into other values; past their end where missing.
    Coded(Vec<usize>, Box<Values>),
}

impl Values {
    fn of(array: &dyn Array) -> Self {
        macro_rules! numbers {
            ($array:expr, $convert:expr) => {{
                let mut numbers: Vec<f64> = $array.values().iter().copied().map($convert).collect();
                array
                    .nulls()
                    .into_iter()
                    .flatten()
                    .zip(&mut numbers)
                    .filter(|(valid, _)| !valid)
                    .for_each(|(_, number)| *number = f64::NAN);
                Self::Numbers(numbers)
            }};
        }
        let scaled = |units: f64, scale: &i8| units / 10f64.powi(i32::from(*scale));
        let exact = |whole: i128| whole.abs() < 1 << 53;
        downcast_integer_array! {
            // A whole number that a float would round may be a name, so it stays text.
            array => match array.values().iter().fold(true, |all, &whole| all & exact(i128::from(whole))) {
                true => numbers!(array, |whole| whole as f64),
                false => Self::Text(array.iter().map(|whole| whole.map(|whole| whole.to_string())).collect()),
            },
            DataType::Float64 => numbers!(array.as_primitive::<arrow_array::types::Float64Type>(), |x| x),
            DataType::Float32 => numbers!(array.as_primitive::<arrow_array::types::Float32Type>(), f64::from),
            DataType::Float16 => numbers!(array.as_primitive::<arrow_array::types::Float16Type>(), f64::from),
            DataType::Decimal32(_, scale) => numbers!(array.as_primitive::<Decimal32Type>(), |units| scaled(f64::from(units), scale)),
            DataType::Decimal64(_, scale) => numbers!(array.as_primitive::<Decimal64Type>(), |units| scaled(units as f64, scale)),
            DataType::Decimal128(_, scale) => numbers!(array.as_primitive::<Decimal128Type>(), |units| scaled(units as f64, scale)),
            DataType::Boolean => Self::Flags(array.as_boolean().clone()),
            DataType::Utf8 => Self::Text(arrow_array::StringViewArray::from(array.as_string::<i32>()).to_binary_view()),
            DataType::LargeUtf8 => Self::Text(arrow_array::StringViewArray::from(array.as_string::<i64>()).to_binary_view()),
            DataType::Utf8View => Self::Text(array.as_string_view().clone().to_binary_view()),
            DataType::Binary => Self::Text(array.as_binary::<i32>().into()),
            DataType::LargeBinary => Self::Text(array.as_binary::<i64>().into()),
            DataType::BinaryView => Self::Text(array.as_binary_view().clone()),
            DataType::Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
                let coded = array.as_any_dictionary();
                let keys = coded.normalized_keys().into_iter().enumerate().map(|(row, key)| if array.is_null(row) { usize::MAX } else { key });
                Self::Coded(keys.collect(), Box::new(Self::of(coded.values())))
            }
            _ => Self::Nothing,
        }
    }

    #[inline(always)]
    fn cell(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Numbers(numbers) => Cell::Number(numbers[row]),
            _ => self.other_cell(row),
        }
    }

    fn other_cell(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Numbers(numbers) => Cell::Number(numbers[row]),
            Self::Flags(flags) if flags.is_valid(row) => Cell::text(if flags.value(row) { b"true" } else { b"false" }),
            Self::Text(text) if text.is_valid(row) => Cell::text(text.value(row)),
            Self::Coded(keys, values) if keys[row] != usize::MAX => values.other_cell(keys[row]),
            _ => Cell::Missing,
        }
    }
}

pub(in crate::read) fn declared(kind: &DataType) -> Declared {
    use DataType::*;
    match kind {
        Boolean | Dictionary(..) => Declared::Nominal(None),
        Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView | Null => Declared::Nothing,
        Date32 | Date64 | Timestamp(..) | Time32(_) | Time64(_) => Declared::Date,
        _ if kind.is_numeric() && !matches!(kind, Decimal256(..)) => Declared::Numeric,
        _ => Declared::Unusable,
    }
}

pub(in crate::read) struct Arrow {
    batches: Box<dyn RecordBatchReader + Send>,
    name: String,
    layout: &'static str,
    headings: Vec<Heading>,
    /// The columns of the rows of the current batch that are not yet converted.
    unconverted: Vec<ArrayRef>,
    slice: Vec<Values>,
    slice_rows: usize,
    row: usize,
    rows_read: u64,
    pub position: Position,
}

/// The Parquet decoder can panic on a damaged file.
fn guarded<T, E: ToString>(name: &str, read: impl FnOnce() -> Result<T, E>) -> Result<T> {
    let result = catch_unwind(AssertUnwindSafe(read))
        .map_or(Err("the data is damaged".to_owned()), |result| result.map_err(|error| error.to_string()));
    result.map_err(|reason| Error::io(name)(std::io::Error::other(reason)))
}

impl Arrow {
    pub fn new(batches: Box<dyn RecordBatchReader + Send>, name: &str) -> Self {
        let schema = batches.schema();
        let headings = schema
            .fields()
            .iter()
            .map(|field| Heading { name: field.name().clone(), declared: declared(field.data_type()) })
            .collect();
        let (unconverted, slice, slice_rows, row, rows_read, position) = Default::default();
        Self {
            batches,
            name: name.to_owned(),
            layout: "a table in memory",
            headings,
            unconverted,
            slice,
            slice_rows,
            row,
            rows_read,
            position,
        }
    }

    pub fn parquet(file: File, name: &str) -> Result<Self> {
        let builder = guarded(name, || ParquetRecordBatchReaderBuilder::try_new(file))?;
        let position = Position::of(builder.metadata().file_metadata().num_rows().max(0) as u64);
        Ok(Self { layout: "Parquet", position, ..Self::new(Box::new(guarded(name, || builder.build())?), name) })
    }

    fn next_slice(&mut self) -> Result<bool> {
        while self.unconverted.first().is_none_or(|column| column.is_empty()) {
            let Some(batch) = guarded(&self.name, || self.batches.next().transpose())? else { return Ok(false) };
            self.unconverted = batch.columns().to_vec();
        }
        let rows = (SLICE_CELLS / self.headings.len()).max(64).min(self.unconverted[0].len());
        self.slice = self.unconverted.iter().map(|column| Values::of(&column.slice(0, rows))).collect();
        self.unconverted.iter_mut().for_each(|column| *column = column.slice(rows, column.len() - rows));
        (self.slice_rows, self.row) = (rows, 0);
        self.position.advance(rows);
        Ok(true)
    }
}

impl Cells for Arrow {
    #[inline(always)]
    fn cell(&self, column: usize) -> Cell<'_> {
        self.slice[column].cell(self.row)
    }

    fn place(&self) -> u64 {
        self.rows_read
    }
}

impl Table for Arrow {
    const IS_TEXT: bool = false;

    fn headings(&self) -> &[Heading] {
        &self.headings
    }

    #[inline]
    fn advance(&mut self) -> Result<bool> {
        (self.row, self.rows_read) = (self.row + 1, self.rows_read + 1);
        Ok(self.row < self.slice_rows || self.next_slice()?)
    }

    fn layout(&self) -> String {
        self.layout.to_owned()
    }
}
