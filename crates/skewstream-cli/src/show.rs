//! Results on standard output, and notes on standard error.

use std::io::Write;

use comfy_table::{CellAlignment, LineStyle, Table, TableStyle};
use skewstream::{Error, Result};

/// Users' text without the control characters that a terminal would obey.
fn harmless(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\n' { '\u{fffd}' } else { c }).collect()
}

pub fn print(text: impl AsRef<str>) -> Result<()> {
    writeln!(std::io::stdout(), "{}", harmless(text.as_ref())).map_err(Error::io("standard output"))
}

pub fn print_json(value: &serde_json::Value) -> Result<()> {
    writeln!(std::io::stdout(), "{value:#}").map_err(Error::io("standard output"))
}

pub fn note(text: impl AsRef<str>) {
    writeln!(std::io::stderr(), "{}", harmless(text.as_ref())).ok();
}

/// A table whose first `text_columns` columns are set left, and the rest right.
pub fn table(header: &[impl ToString], rows: impl IntoIterator<Item = Vec<String>>, text_columns: usize) -> String {
    let mut table = Table::new();
    table.load_style(TableStyle::new().header_separator(LineStyle::none().fill('-')));
    table.set_header(header.iter().map(ToString::to_string)).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if index == 0 { 0 } else { 2 }, 0));
        column.set_cell_alignment(if index < text_columns { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt()
}
