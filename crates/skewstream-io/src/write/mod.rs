//! Writing files and tables.

mod output;
mod parquet;
mod predictions;
mod spelling;
mod stream;
mod table;

pub use output::Output;
pub use predictions::Predictions;
pub use spelling::{Name, spreadsheet_text};
pub use stream::write_stream;
pub use table::{Field, FieldKind, TableWriter};
