//! Turning rows of cells into rows of numbers.

use std::collections::HashMap;

use skewstream::data::{Block, Dictionary, Kind, NO_CLASS};
use skewstream::{Error, Result, bail, limits};

use super::decide::{Candidate, distinct_names};
use super::{Column, Encoding, Role, loose_name};
use crate::Decimal;
use crate::read::cells::{Cell, class_name, same_class, trim, written_number};
use crate::read::formats::{Cells, Declared, Heading};

/// A column of the table, and where its values go.
#[derive(Clone, Copy)]
struct Wire {
    column: u32,
    slot: u32,
    position: u32,
    decimal: Decimal,
}

/// The codes of short cells met lately, which spares most of them the trimming and hashing.
struct CodeCache {
    entries: Vec<(u128, u32, u32)>,
    /// For each column, the code of each cell of one ASCII letter, plus 2; 0 until it is known.
    letters: Vec<[u16; 128]>,
}

impl CodeCache {
    const BITS: u32 = 12;

    #[inline(always)]
    fn code(&mut self, column: u32, cell: Cell<'_>, look_up: impl FnOnce() -> Result<u32>) -> Result<u32> {
        if let Cell::Text { from: &[letter @ ..128, ..], len: 1 } = cell {
            let known = &mut self.letters[column as usize][usize::from(letter)];
            if *known == 0 {
                *known = look_up()?.wrapping_add(2) as u16;
            }
            return Ok(u32::from(*known).wrapping_sub(2));
        }
        let key = match cell {
            Cell::Number(number) => u128::from(number.to_bits()) | 0xFF << 120,
            Cell::Text { from, len: len @ ..16 } => {
                let word = from.first_chunk().map_or_else(
                    || from[..len].iter().rfold(0, |word, &byte| word << 8 | u128::from(byte)),
                    |bytes| u128::from_le_bytes(*bytes),
                );
                word & ((1 << (8 * len)) - 1) | (len as u128 + 1) << 120
            }
            _ => return look_up(),
        };
        let hash = (key as u64 ^ (key >> 61) as u64 ^ u64::from(column) << 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let entry = &mut self.entries[(hash >> (64 - Self::BITS)) as usize];
        if (entry.0, entry.1) != (key, column) {
            *entry = (key, column, look_up()?);
        }
        Ok(entry.2)
    }
}

pub(in crate::read) enum Encoded {
    /// The row is written, and has this weight.
    Row(f64),
    /// The row brings a new feature. [`Encoder::add_features`] must come first.
    NeedsFeatures,
}

pub(in crate::read) struct Encoder {
    pub encoding: Encoding,
    headings: Vec<Heading>,
    /// For each of the table's columns, its place among the encoding's.
    places: Vec<usize>,
    numbers: Vec<Wire>,
    categories: Vec<Wire>,
    empty: Vec<usize>,
    label: Option<usize>,
    weight: Option<(usize, Decimal)>,
    pub id: Option<usize>,
    pub expects_ids: bool,
    /// Whether a number in its plainest spelling can be taken without a look at the missing words.
    plain_numbers: bool,
    cache: CodeCache,
}

impl Encoder {
    pub fn new(encoding: Encoding) -> Self {
        let (headings, places, numbers, categories, empty, label, weight, id) = Default::default();
        let (plain_numbers, cache) = (
            !encoding.missing.include_numbers(),
            CodeCache { entries: vec![(0, 0, 0); 1 << CodeCache::BITS], letters: Vec::new() },
        );
        Self {
            encoding,
            headings,
            places,
            numbers,
            categories,
            empty,
            label,
            weight,
            id,
            expects_ids: false,
            plain_numbers,
            cache,
        }
    }

    pub fn columns(&self) -> usize {
        self.headings.len()
    }

    /// Matches the table's columns to the encoding's by name. One that is new gets the role `if_new`.
    pub fn connect(&mut self, headings: &[Heading], if_new: &Role) {
        let columns = &mut self.encoding.columns;
        let exact: HashMap<String, usize> =
            columns.iter().enumerate().map(|(place, column)| (column.name.clone(), place)).collect();
        let names = distinct_names(headings);
        let mut loose: HashMap<String, usize> = exact.iter().map(|(name, place)| (loose_name(name), *place)).collect();
        names.iter().filter(|name| exact.contains_key(*name)).for_each(|name| _ = loose.remove(&loose_name(name)));
        let place = |name: String| {
            exact.get(&name).copied().or_else(|| loose.remove(&loose_name(&name))).unwrap_or_else(|| {
                columns.push(Column { name, role: if_new.clone(), decimal: Decimal::Point });
                columns.len() - 1
            })
        };
        (self.places, self.headings) = (names.into_iter().map(place).collect(), headings.to_vec());
        self.cache.letters.resize(headings.len(), [0; 128]);
        self.wire();
    }

    /// Reads each of the table's columns with the given mark, or else with the one that it had.
    pub fn use_decimals(&mut self, marks: &[Option<Decimal>]) {
        for (&place, mark) in self.places.iter().zip(marks) {
            let column = &mut self.encoding.columns[place];
            column.decimal = mark.unwrap_or(column.decimal);
        }
        self.wire();
    }

    /// The names of the features that the table has no column for.
    pub fn unmatched_features(&self) -> Vec<&str> {
        let mut absent = vec![true; self.encoding.schema.features().len()];
        self.numbers.iter().chain(&self.categories).for_each(|wire| absent[wire.position as usize] = false);
        self.encoding
            .schema
            .features()
            .iter()
            .zip(absent)
            .filter(|(_, absent)| *absent)
            .map(|(feature, _)| &*feature.name)
            .collect()
    }

    pub fn has_label(&self) -> bool {
        self.label.is_some()
    }

    fn wire(&mut self) {
        (self.numbers, self.categories, self.empty) = Default::default();
        let schema = &self.encoding.schema;
        for (column, &place) in self.places.iter().enumerate() {
            let Column { role, decimal, .. } = &self.encoding.columns[place];
            match *role {
                Role::Feature(position) => {
                    let feature = &schema.features()[position];
                    let slot = schema.width().slot(feature.kind, feature.index) as u32;
                    let wires = if feature.kind == Kind::Numeric { &mut self.numbers } else { &mut self.categories };
                    wires.push(Wire { column: column as u32, slot, position: position as u32, decimal: *decimal });
                }
                Role::Label => self.label = Some(column),
                Role::Weight => self.weight = Some((column, *decimal)),
                Role::Id => self.id = Some(column),
                Role::Empty => self.empty.push(column),
                Role::LeftOut(_) => {}
            }
        }
    }

    fn has_value(&self, row: &impl Cells, column: usize) -> bool {
        !self.encoding.missing.cover_number(&row.cell(column).spelled())
    }

    /// Decides what the columns are whose first value is in this row.
    pub fn add_features(&mut self, row: &impl Cells) {
        for &column in &self.empty {
            if self.has_value(row, column) {
                let mut candidate = Candidate::new(&self.headings[column]);
                candidate.observe(std::slice::from_ref(row), column, &self.encoding.missing);
                let known = &mut self.encoding.columns[self.places[column]];
                known.decimal = candidate.own_decimal().unwrap_or(known.decimal);
                known.role = match candidate.judge() {
                    Ok(kind) => Role::Feature(self.encoding.schema.add(&known.name, kind.unwrap_or(Kind::Nominal))),
                    Err(reason) => Role::LeftOut(reason.to_owned()),
                };
            }
        }
        self.wire();
    }

    /// Writes a row to place `index` of a block, where it must still be blank.
    #[inline(always)]
    pub fn encode(&mut self, row: &impl Cells, block: &mut Block, index: usize) -> Result<Encoded> {
        if !self.empty.is_empty() && self.empty.iter().any(|&column| self.has_value(row, column)) {
            return Ok(Encoded::NeedsFeatures);
        }
        let slots = block.slots_mut(index);
        for wire in &self.numbers {
            let cell = row.cell(wire.column as usize);
            slots[wire.slot as usize] = match cell.plain_number(wire.decimal) {
                Some(number) if self.plain_numbers => number,
                _ => self.written_number(cell, wire.column as usize, wire.decimal)?,
            };
        }
        let weight = match self.weight {
            // A late label comes without the weight that its row had.
            Some((column, _)) if self.expects_ids && !self.has_value(row, column) => 1.0,
            Some((column, decimal)) => {
                self.checked_weight(self.written_number(row.cell(column), column, decimal)? * row.weight())?
            }
            None if row.weight() == 1.0 => 1.0,
            None => self.checked_weight(row.weight())?,
        };
        for wire in &self.categories {
            let (cell, column) = (row.cell(wire.column as usize), wire.column as usize);
            let look_up = || {
                self.encoding
                    .category(cell, &self.headings[column], wire.position as usize)
                    .map_err(|error| error.at(describe(&self.headings, column)))
            };
            let code = self.cache.code(wire.column, cell, look_up)?;
            slots[wire.slot as usize] = if code == NO_CLASS { f64::NAN } else { f64::from(code as i32) };
        }
        if let Some(column) = self.label {
            let cell = row.cell(column);
            let look_up = || {
                check_new_class(&self.encoding.schema.classes, row, column)?;
                self.encoding
                    .class(cell, &self.headings[column])
                    .map_err(|error| error.at(describe(&self.headings, column)))
            };
            let label = self.cache.code(column as u32, cell, look_up)?;
            block.set_label(index, label, weight);
        }
        Ok(Encoded::Row(weight))
    }

    #[inline(never)]
    fn written_number(&self, cell: Cell<'_>, column: usize, decimal: Decimal) -> Result<f64> {
        let text = cell.spelled();
        let decimal = if matches!(cell, Cell::Number(_)) { Decimal::Point } else { decimal };
        if self.encoding.missing.cover_number(&text)
            || (*text == *b"?" && matches!(self.headings[column].declared, Declared::Numeric))
        {
            return Ok(f64::NAN);
        }
        written_number(&text, decimal).ok_or_else(|| {
            let (shown, name): (String, _) = (Dictionary::show(&text).chars().take(60).collect(), &self.headings[column].name);
            let advice = match [Decimal::Point, Decimal::Comma].iter().any(|&mark| written_number(&text, mark).is_some()) {
                true => "It has another decimal mark than the rest; correct it, or give the mark with --decimal".to_owned(),
                false => format!("Correct it, declare it missing with --missing, or read the column as categories with --nominal {name}"),
            };
            Error::Data(format!("{}: `{shown}` is not a number. {advice}", describe(&self.headings, column)))
        })
    }

    fn checked_weight(&self, weight: f64) -> Result<f64> {
        let at_column = |error: Error| match self.weight {
            Some((column, _)) => error.at(describe(&self.headings, column)),
            None => error,
        };
        limits::check_weight(weight).map_err(at_column)
    }
}

/// Programs spell flags in different cases, and pandas writes 17.0 for 17 in a column with gaps. Each is one category.
fn category_name(text: &[u8]) -> &[u8] {
    let whole = text.strip_suffix(b".0").filter(|digits| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit));
    whole.or_else(|| [&b"true"[..], b"false"].into_iter().find(|flag| text.eq_ignore_ascii_case(flag))).unwrap_or(text)
}

/// Refuses a label that would become a class only because its row is no ordinary one.
#[inline(never)]
fn check_new_class(classes: &Dictionary, row: &impl Cells, column: usize) -> Result<()> {
    let (cell, label) = (row.cell(column), row.cell(column).spelled());
    if label.is_empty() || same_class(classes, &label).is_some() {
        return Ok(());
    }
    let first = row.cell(0).spelled();
    let is_total =
        ["total", "totals", "grand total", "sum"].iter().any(|word| first.eq_ignore_ascii_case(word.as_bytes()));
    if is_total && classes.len() > 1 && cell.plain_number(Decimal::Point).is_some() {
        bail!(Data, "this looks like a row of totals, whose sum of labels would become a class; remove it");
    }
    let is_start_of = |code: &u32| classes.bytes(*code).is_some_and(|name| name.starts_with(&label));
    if row.is_unfinished()
        && !label.iter().all(u8::is_ascii_digit)
        && let Some(code) = (0..classes.len() as u32).find(is_start_of)
    {
        let (label, whole) = (Dictionary::show(&label), classes.name(code));
        bail!(
            Data,
            "the file ends in `{label}`, which looks like `{whole}` cut off; complete the line, or end it with a line break"
        );
    }
    Ok(())
}

fn describe(headings: &[Heading], column: usize) -> String {
    format!("column {} (`{}`)", column + 1, headings[column].name)
}

impl Encoding {
    /// Whether text is a value. Where a format lists a column's categories, the list decides.
    fn is_present(&self, text: &[u8], heading: &Heading, among_numbers: bool) -> Result<bool> {
        let missing = if among_numbers { self.missing.cover_number(text) } else { self.missing.cover_category(text) };
        match &heading.declared {
            Declared::Nominal(Some(listed)) if listed.find(text).is_some() => {
                Ok(!(missing && self.missing.0.is_some()))
            }
            Declared::Nominal(Some(listed)) if !missing && text != b"?" && same_class(listed, text).is_none() => {
                bail!(
                    Data,
                    "`{}` is not among the attribute's declared values; add it to the header",
                    Dictionary::show(text)
                )
            }
            _ => Ok(!missing && (text != b"?" || !matches!(heading.declared, Declared::Nominal(Some(_))))),
        }
    }

    #[inline(never)]
    fn category(&mut self, cell: Cell<'_>, heading: &Heading, position: usize) -> Result<u32> {
        let text = cell.spelled();
        if let (Some(code), false) = (self.schema.features()[position].categories.find(&text), *text == *b"?") {
            return Ok(code);
        } else if !self.is_present(&text, heading, false)? {
            return Ok(NO_CLASS);
        }
        Ok(self.schema.categories_mut(position).category(category_name(&text)))
    }

    /// Whether text stands for a missing value where a number is expected.
    pub fn is_missing_number(&self, text: &[u8]) -> bool {
        self.missing.cover_number(trim(text))
    }

    /// The value in a row of a category of the feature at `position`: its code, or NaN if the text means "missing".
    ///
    /// A new category is added only when `learning`.
    pub fn category_code(&mut self, position: usize, text: &[u8], learning: bool) -> f64 {
        let categories = self.schema.categories_mut(position);
        categories.find(text).map_or_else(
            || match category_name(trim(text)) {
                name if self.missing.cover_category(name) => f64::NAN,
                name => f64::from(if learning { categories.category(name) } else { categories.peek_category(name) }),
            },
            f64::from,
        )
    }

    #[inline(never)]
    fn class(&mut self, cell: Cell<'_>, heading: &Heading) -> Result<u32> {
        let text = cell.spelled();
        if self.is_present(&text, heading, self.labels_are_values)? { self.class_code(&text) } else { Ok(NO_CLASS) }
    }

    /// The code of a class by any of its spellings, added if it is new.
    pub fn class_code(&mut self, text: &[u8]) -> Result<u32> {
        let is_positive = self
            .one_against_rest
            .as_ref()
            .map(|positive| same_class(&Dictionary::from_iter([class_name(positive.as_bytes())]), text).is_some());
        if is_positive == Some(false) && self.rest.len() < 100 {
            self.rest.insert(Dictionary::show(&class_name(text)));
        }
        let text = is_positive.map_or(text, |positive| if positive { b"1" } else { b"0" });
        same_class(&self.schema.classes, text).map_or_else(|| self.schema.classes.class(&class_name(text)), Ok)
    }
}
