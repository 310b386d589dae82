//! Writing files and tables.

mod output;
mod parquet;
mod predictions;
mod stream;
mod table;

pub use output::Output;
pub use predictions::Predictions;
pub use stream::write_stream;
pub use table::{Field, FieldKind, Name, TableWriter, spreadsheet_text};
