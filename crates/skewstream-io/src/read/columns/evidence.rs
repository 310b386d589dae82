//! What a sample of rows shows about one column.

use std::borrow::Cow;

use skewstream::data::Dictionary;

use crate::Decimal;
use crate::read::cells::{Cell, MissingWords, is_date, written_number};

/// Past this many, the different numbers of a column are not counted.
pub(super) const MANY: usize = 101;

#[derive(Default)]
pub(super) struct Evidence<'a> {
    numbers: usize,
    different_numbers: foldhash::HashSet<u64>,
    last: Option<f64>,
    /// Numbers that are one more than the number before.
    steps: usize,
    fractional: bool,
    /// Numbers that read only with a decimal point, and only with a decimal comma.
    pub marks: [usize; 2],
    /// A number such as 1,234 that reads either way, with its place.
    pub ambiguous: Option<(String, u64)>,
    has_point: bool,
    has_bare_hundreds: bool,
    /// Numbers that could be dates written as 20240131.
    compact_dates: usize,
    /// Numbers that could be a spreadsheet's count of days, from 1970 to 2099.
    serial_dates: usize,
    texts: usize,
    different_texts: foldhash::HashSet<Cow<'a, [u8]>>,
    /// Whether a word such as `None` occurs, which is missing among numbers and a category elsewhere.
    has_filler: bool,
}

impl<'a> Evidence<'a> {
    /// Whether its numbers look like 125 and 1.034, where the point may well group digits.
    pub fn may_group_by_point(&self) -> bool {
        self.has_point && self.has_bare_hundreds && self.marks == [0, 0] && self.values() >= 20
    }

    /// `count_all` counts the different numbers past [`MANY`].
    #[inline]
    pub fn add(&mut self, cell: Cell<'a>, place: u64, missing: &MissingWords, count_all: bool) {
        if let Some(number) = cell.plain_number(Decimal::Point).filter(|_| missing.0.is_none()) {
            if let Cell::Text { from, len } = cell
                && self.marks[0] == 0
                && from[..len].contains(&b'.')
            {
                self.marks[0] += usize::from(written_number(&from[..len], Decimal::Comma).is_none());
                self.has_point = true;
            }
            self.has_bare_hundreds |=
                (100.0..1000.0).contains(&number) && self.marks[0] == 0 && !cell.spelled().contains(&b'.');
            return self.add_number(number, count_all);
        }
        let text = cell.spelled();
        if self.different_texts.contains(&text) {
            self.texts += 1;
        } else if missing.cover_number(&text) {
            self.has_filler |= !missing.cover_category(&text);
        } else {
            match [Decimal::Point, Decimal::Comma].map(|mark| written_number(&text, mark)) {
                [None, None] => (self.texts, _) = (self.texts + 1, self.different_texts.insert(text)),
                [Some(point), Some(comma)] => {
                    if point != comma && text.contains(&b',') {
                        self.ambiguous.get_or_insert_with(|| (Dictionary::show(&text), place));
                    }
                    self.add_number(point, count_all);
                }
                [point, comma] => {
                    self.marks[usize::from(point.is_none())] += 1;
                    self.add_number(point.or(comma).unwrap_or_default(), count_all);
                }
            }
        }
    }

    #[inline]
    fn add_number(&mut self, number: f64, count_all: bool) {
        if number.is_nan() {
            return;
        }
        self.numbers += 1;
        self.steps += usize::from(self.last == Some(number - 1.0));
        if self.last.replace(number) != Some(number) && (count_all || self.different_numbers.len() < MANY) {
            self.different_numbers.insert(number.to_bits());
        }
        let whole = number as i64;
        self.fractional |= whole as f64 != number;
        self.serial_dates += usize::from((25_569..73_051).contains(&whole));
        if (19_000_101..21_000_000).contains(&whole) {
            self.compact_dates +=
                usize::from((1..=12).contains(&(whole / 100 % 100)) && (1..=31).contains(&(whole % 100)));
        }
    }

    pub fn values(&self) -> usize {
        self.numbers + self.texts
    }

    pub fn is_empty(&self) -> bool {
        self.values() == 0 && !self.has_filler
    }

    pub fn different(&self) -> usize {
        self.different_numbers.len() + self.different_texts.len()
    }

    /// Whether it holds numbers. Stray text among them is then an error, and not a reason to read them as categories.
    pub fn is_numeric(&self) -> bool {
        let measures = self.fractional || self.different_numbers.len() > 10;
        self.numbers > 0 && (self.texts * 100 <= self.numbers || (self.numbers > self.texts && measures))
    }

    pub fn holds_only_values(&self) -> bool {
        self.different_texts
            .iter()
            .all(|text| [&b"true"[..], b"false"].iter().any(|flag| text.eq_ignore_ascii_case(flag)))
    }

    pub fn is_fractional(&self) -> bool {
        self.fractional
    }

    pub fn is_counter(&self) -> bool {
        self.texts == 0 && self.numbers >= 10 && self.steps + 1 == self.numbers && !self.fractional
    }

    pub fn is_compact_date(&self) -> bool {
        self.numbers > 0 && self.compact_dates == self.numbers && !self.fractional
    }

    pub fn is_serial_date(&self) -> bool {
        self.texts == 0 && self.numbers > 0 && self.serial_dates == self.numbers
    }

    pub fn is_date(&self) -> bool {
        let mut texts: Vec<_> = self.different_texts.iter().collect();
        texts.sort();
        let looked_at = || texts.iter().step_by(texts.len() / 100 + 1);
        self.texts > self.numbers && 10 * looked_at().filter(|text| is_date(text)).count() >= 9 * looked_at().count()
    }

    pub fn is_free_text(&self) -> bool {
        let words: usize = self.different_texts.iter().map(|text| text.split(u8::is_ascii_whitespace).count()).sum();
        self.texts >= 5 && 2 * self.different_texts.len() > self.texts && words >= 4 * self.different_texts.len()
    }
}
