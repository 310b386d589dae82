//! Turning rows of cells into rows of numbers.

use std::collections::HashMap;

use fearless_simd::{Level, Simd, dispatch};
use skewstream::data::{Block, Dictionary, Kind, NO_CLASS};
use skewstream::{Error, Result, limits};

use super::code_cache::CodeCache;
use super::codes::check_new_class;
use super::decide::{Candidate, distinct_names};
use super::marks::marks_for_model;
use super::{Column, Encoding, Role, loose_name};
use crate::Decimal;
use crate::read::cells::{Cell, written_number};
use crate::read::decimals::{self, ABREAST, NOT_SHORT};
use crate::read::formats::{Cells, Declared, Heading, Record};

/// A column of the table, and where its values go.
#[derive(Clone, Copy)]
struct Wire {
    column: u32,
    slot: u32,
    position: u32,
    decimal: Decimal,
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
    /// Working space for the cells of `numbers`.
    words: Vec<[u64; ABREAST]>,
    level: Level,
}

impl Encoder {
    pub fn new(encoding: Encoding) -> Self {
        let (headings, places, numbers, categories, empty, label, weight, id) = Default::default();
        let (plain_numbers, cache) = (!encoding.missing.include_numbers(), CodeCache::new());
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
            words: Vec::new(),
            level: Level::new(),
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
        self.cache.hold(headings.len());
        self.wire();
    }

    /// Takes the decimal marks of a table that a model is to read, as far as a sample shows them.
    pub fn adopt_decimals(&mut self, sample: &[Record], separator: Option<u8>) -> Result<()> {
        let candidates = Candidate::all(&self.headings, sample, &self.encoding.missing);
        let wires = || self.numbers.iter().map(|wire| (wire.column as usize, wire.decimal)).chain(self.weight);
        let columns: Vec<_> = wires().map(|(column, had)| (&candidates[column], had)).collect();
        let same_separator = separator == self.encoding.separator;
        let marks = marks_for_model(&columns, same_separator)?;
        if !same_separator {
            self.encoding.columns.iter_mut().for_each(|column| column.decimal = Decimal::Point);
        }
        wires().zip(marks).for_each(|((column, _), mark)| self.encoding.columns[self.places[column]].decimal = mark);
        self.wire();
        Ok(())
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
        self.words = vec![[0; ABREAST]; self.numbers.len().div_ceil(ABREAST)];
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
    pub fn encode(&mut self, row: &impl Cells, is_text: bool, block: &mut Block, index: usize) -> Result<Encoded> {
        if !self.empty.is_empty() && self.empty.iter().any(|&column| self.has_value(row, column)) {
            return Ok(Encoded::NeedsFeatures);
        }
        let slots = block.slots_mut(index);
        let (wires, words) = (&self.numbers[..], &mut self.words[..]);
        let are_all_copied = is_text
            && self.plain_numbers
            && !wires.is_empty()
            && dispatch!(self.level, simd => copy_short_numbers(simd, row, wires, words, slots));
        if !are_all_copied {
            self.copy_other_numbers(row, slots)?;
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
                check_new_class(&self.encoding.schema.classes, row, column, &self.headings)?;
                self.encoding
                    .class(cell, &self.headings[column])
                    .map_err(|error| error.at(describe(&self.headings, column)))
            };
            let label = self.cache.code(column as u32, cell, look_up)?;
            block.set_label(index, label, weight);
        }
        Ok(Encoded::Row(weight))
    }

    /// Writes the numbers that are still blank.
    #[inline(always)]
    fn copy_other_numbers(&self, row: &impl Cells, slots: &mut [f64]) -> Result<()> {
        for wire in &self.numbers {
            let slot = &mut slots[wire.slot as usize];
            if slot.is_nan() {
                let cell = row.cell(wire.column as usize);
                *slot = match cell.plain_number(wire.decimal) {
                    Some(number) if self.plain_numbers => number,
                    _ => self.written_number(cell, wire.column as usize, wire.decimal)?,
                };
            }
        }
        Ok(())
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
                true => "It has another decimal mark than earlier rows had; correct it, or give the mark with --decimal".to_owned(),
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

/// Writes the numbers that are short and plain, leaves the others blank, and says whether that was all of them.
#[inline(always)]
fn copy_short_numbers<S: Simd>(
    simd: S,
    row: &impl Cells,
    wires: &[Wire],
    words: &mut [[u64; ABREAST]],
    slots: &mut [f64],
) -> bool {
    let (decimal, mut complete) = (wires[0].decimal, true);
    for (word, wire) in words.as_flattened_mut().iter_mut().zip(wires) {
        *word = if wire.decimal == decimal { decimals::word(row.cell(wire.column as usize)) } else { NOT_SHORT };
    }
    for (words, wires) in words.iter().zip(wires.chunks(ABREAST)) {
        for (number, wire) in decimals::parse(simd, words, decimal).into_iter().zip(wires) {
            slots[wire.slot as usize] = number;
            complete &= !number.is_nan();
        }
    }
    complete
}

fn describe(headings: &[Heading], column: usize) -> String {
    format!("column {} (`{}`)", column + 1, headings[column].name)
}
