//! Working out a CSV file's separator, title lines and header from its first lines.

use std::collections::HashSet;

use skewstream::data::Dictionary;
use skewstream::{Result, bail};

use crate::read::cells::{MissingWords, is_date, trim, written_number};
use crate::read::columns::LABEL_NAMES;
use crate::{Decimal, Format, StreamOptions};

/// In order of preference. A comma may be a decimal mark, and a space part of a value, so they come last.
const DELIMITERS: [u8; 5] = *b"\t;|, ";
const SAMPLE_ROWS: usize = 200;

pub(super) struct Dialect {
    pub delimiter: u8,
    /// Rows with something in them that come before the header or the first row.
    pub title_rows: usize,
    pub has_header: bool,
    pub names: Vec<String>,
}

type Row = Vec<Vec<u8>>;

fn rows(text: &[u8], delimiter: u8) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text);
    let cells = |record: csv::ByteRecord| {
        record.iter().filter(|cell| delimiter != b' ' || !cell.is_empty()).map(|cell| trim(cell).to_vec()).collect()
    };
    reader.byte_records().map_while(Result::ok).map(cells).filter(|row| filled(row) > 0).take(SAMPLE_ROWS).collect()
}

fn filled(row: &Row) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// The most common number of cells, the largest on a tie, and how many rows have it.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let count = |width: usize| rows.iter().filter(|row| row.len() == width).count();
    let widths = rows.iter().map(Vec::len).filter(|&width| width > 1);
    widths.map(|width| (count(width), width)).max().map_or((1, 0), |(count, width)| (width, count))
}

fn is_value(cell: &[u8]) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|mark| written_number(cell, mark).is_some()) || is_date(cell)
}

fn is_header(row: &Row, body: &[Row], options: &StreamOptions) -> bool {
    let names_label = |cell: &[u8]| {
        let mut known = LABEL_NAMES.into_iter().filter(|name| name.len() > 1).chain(options.label.as_deref());
        known.any(|name| cell.eq_ignore_ascii_case(name.as_bytes()))
    };
    let missing = MissingWords::default();
    let (mut heads_values, mut is_a_value, mut recurs) = (false, false, false);
    for (column, cell) in row.iter().enumerate().filter(|(_, cell)| !missing.cover_number(cell)) {
        let below: Vec<&Vec<u8>> =
            body.iter().filter_map(|row| row.get(column)).filter(|cell| !missing.cover_number(cell)).take(50).collect();
        let holds_values = 2 * below.iter().filter(|cell| is_value(cell)).count() > below.len();
        heads_values |= !is_value(cell) && (holds_values || (names_label(cell) && !below.contains(&cell)));
        is_a_value |= is_value(cell);
        recurs |= below.contains(&cell);
    }
    // A data frame without names is saved under 0, 1, 2, ...
    let numbered = row
        .iter()
        .skip_while(|cell| cell.is_empty())
        .zip(0..)
        .take_while(|(cell, index)| **cell == index.to_string().as_bytes());
    heads_values || (numbered.count() >= row.len().saturating_sub(1).max(3)) || !(is_a_value || recurs)
}

fn delimiter(text: &[u8], options: &StreamOptions) -> Result<u8> {
    if let Some(given) = &options.delimiter {
        return Ok(match given.as_bytes() {
            b"tab" | b"\\t" => b'\t',
            b"space" => b' ',
            &[byte] if !b"\"\r\n".contains(&byte) => byte,
            _ => bail!(Usage, "the delimiter `{given}` must be one character, `tab` or `space`"),
        });
    }
    // Excel may state it on a line of its own.
    if let Some(&[stated, b'\r' | b'\n']) = text.strip_prefix(b"sep=").and_then(|rest| rest.get(..2)) {
        return Ok(stated);
    }
    let fits = DELIMITERS.map(|delimiter| usual_width(&rows(text, delimiter)).1);
    let best = fits[..4].iter().copied().max().filter(|&best| 2 * best > fits[4]).unwrap_or(fits[4]);
    let found = DELIMITERS.into_iter().zip(fits).find(|&(_, fit)| fit > 0 && 4 * fit >= 3 * best);
    Ok(if options.format == Some(Format::Tsv) { b'\t' } else { found.map_or(b',', |(delimiter, _)| delimiter) })
}

impl Dialect {
    pub fn of(text: &[u8], options: &StreamOptions) -> Result<Self> {
        if text.iter().take(1024).filter(|&&byte| byte == 0).count() > 1 {
            bail!(Data, "this is not text, or it is UTF-16 without a byte-order mark; save it as UTF-8");
        }
        let delimiter = delimiter(text, options)?;
        let rows = rows(text, delimiter);
        let Some(top) = rows.first() else { bail!(Data, "the file is empty") };
        let (width, _) = usual_width(&rows);
        let header_at = |at: usize| is_header(&rows[at], &rows[at + 1..], options);
        let used = rows.iter().filter(|row| row.len() == width).map(filled).max().unwrap_or(0);
        let is_full = |row: &Row| {
            row.len() == width && (2 * filled(row) > used || row.iter().any(|cell| is_value(cell)) && filled(row) > 2)
        };
        let is_title =
            |row: &Row| (filled(row) == 1 && width > 1) || row[0].starts_with(b"#") || row[0].starts_with(b"sep=");
        let title_rows = match rows.iter().position(is_full) {
            _ if options.skip.is_some() => 0,
            Some(first) if header_at(first) => first,
            // Whatever stands just above the data is its header, even with another number of cells.
            Some(first) if first > 0 && !is_title(&rows[first - 1]) && header_at(first - 1) => first - 1,
            _ => rows[..rows.len() - 1].iter().take_while(|row| is_title(row)).count(),
        };
        let has_header = options.header.unwrap_or_else(|| options.names.is_empty() && header_at(title_rows));
        let first = rows.get(title_rows).unwrap_or(top);
        let mut names: Vec<String> = match has_header {
            _ if !options.names.is_empty() => options.names.clone(),
            true => first.iter().map(|name| Dictionary::show(name)).collect(),
            false => (1..=first.len()).map(|column| format!("column{column}")).collect(),
        };
        let last_is_used = |columns: usize| {
            rows[title_rows + 1..].iter().any(|row| row.get(columns - 1).is_some_and(|cell| !cell.is_empty()))
        };
        // R writes no name for its column of row names.
        if has_header && names.len() + 1 == width && last_is_used(width) && rows.len() > title_rows + 2 {
            let firsts: HashSet<&Vec<u8>> = rows[title_rows + 1..].iter().map(|row| &row[0]).collect();
            if firsts.len() == rows.len() - title_rows - 1
                && rows[title_rows + 1..].iter().all(|row| !row[0].contains(&b'.'))
                && rows[title_rows + 1][0] == b"1"
            {
                names.insert(0, String::new());
            }
        }
        while names.len() > 1
            && options.names.is_empty()
            && first.get(names.len() - 1).is_some_and(Vec::is_empty)
            && !last_is_used(names.len())
        {
            names.pop();
        }
        names[0] = names[0].strip_prefix("# ").unwrap_or(&names[0]).to_owned();
        Ok(Self { delimiter, title_rows, has_header, names })
    }
}
