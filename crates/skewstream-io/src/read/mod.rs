//! Reading tables as streams.
//!
//! Each format yields rows of cells. A sample of those decides what every column is, and one encoder then turns cells
//! into rows, so that a table gives the same rows in every format.

mod cells;
mod columns;
mod decimals;
mod formats;
mod input;
mod lines;
mod reader;

pub use cells::{format_number, same_class};
pub(crate) use columns::ASKED;
pub use columns::{Column, Encoding, Role, loose_name};
pub use reader::{Reader, Reading};
