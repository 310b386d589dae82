//! Rows into a Parquet file.

use std::io;
use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, Float64Builder, Int64Builder, StringBuilder};
use arrow_array::{ArrayRef, RecordBatch};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::{Field, FieldKind, Output};

const BATCH_ROWS: usize = 8192;
/// A row group is held in memory until it is written.
const GROUP_BYTES: usize = 32 << 20;

enum Builder {
    Number(Float64Builder),
    Integer(Int64Builder),
    Text(StringBuilder),
}

pub(super) struct ParquetRows {
    writer: ArrowWriter<Output>,
    columns: Vec<(String, Builder)>,
    rows: usize,
}

fn take_batch(columns: &mut [(String, Builder)]) -> io::Result<RecordBatch> {
    let arrays = columns.iter_mut().map(|(name, builder)| {
        let array: ArrayRef = match builder {
            Builder::Number(values) => ArrayBuilder::finish(values),
            Builder::Integer(values) => ArrayBuilder::finish(values),
            Builder::Text(values) => ArrayBuilder::finish(values),
        };
        (name.clone(), array, true)
    });
    RecordBatch::try_from_iter_with_nullable(arrays).map_err(io::Error::other)
}

impl ParquetRows {
    pub fn start(output: Output, columns: &[(String, FieldKind)]) -> io::Result<Self> {
        let builder = |kind: &FieldKind| match kind {
            FieldKind::Number => Builder::Number(Float64Builder::new()),
            FieldKind::Integer => Builder::Integer(Int64Builder::new()),
            FieldKind::Text | FieldKind::Category(_) => Builder::Text(StringBuilder::new()),
        };
        let mut columns: Vec<_> = columns.iter().map(|(name, kind)| (name.clone(), builder(kind))).collect();
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let writer =
            ArrowWriter::try_new(output, Arc::clone(take_batch(&mut columns)?.schema_ref()), Some(properties))?;
        Ok(Self { writer, columns, rows: 0 })
    }

    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    pub fn row<'a>(&mut self, fields: impl IntoIterator<Item = Field<'a>>) -> io::Result<()> {
        for (field, (_, builder)) in fields.into_iter().zip(&mut self.columns) {
            let number =
                if let Field::Number(number) = field { Some(number).filter(|number| number.is_finite()) } else { None };
            match builder {
                Builder::Number(values) => values.append_option(number),
                Builder::Integer(values) => values.append_option(number.map(|number| number as i64)),
                Builder::Text(values) => values.append_option(match field {
                    Field::Text(text) => Some(text),
                    Field::Name(name) => Some(&*name.text),
                    _ => None,
                }),
            }
        }
        self.rows += 1;
        if self.rows.is_multiple_of(BATCH_ROWS) {
            self.writer.write(&take_batch(&mut self.columns)?)?;
            if self.writer.memory_size() > GROUP_BYTES {
                self.writer.flush()?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<Output> {
        self.writer.write(&take_batch(&mut self.columns)?)?;
        Ok(self.writer.into_inner()?)
    }
}
