//! The codes of categories and classes, whatever their spelling.

use skewstream::data::{Dictionary, NO_CLASS};
use skewstream::{Result, bail};

use super::Encoding;
use crate::Decimal;
use crate::read::cells::{Cell, class_name, same_class, spells_class, trim};
use crate::read::formats::{Cells, Declared, Heading};

/// Programs spell flags in different cases, and pandas writes 17.0 for 17 in a column with gaps. Each is one category.
fn category_name(text: &[u8]) -> &[u8] {
    let whole = text.strip_suffix(b".0").filter(|digits| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit));
    whole.or_else(|| [&b"true"[..], b"false"].into_iter().find(|flag| text.eq_ignore_ascii_case(flag))).unwrap_or(text)
}

/// Among categories that are all flags, 1 is true and 0 is false.
fn same_flag(categories: &Dictionary, text: &[u8]) -> Option<u32> {
    let is_flag = |name: &[u8]| matches!(name, b"0" | b"1" | b"false" | b"true");
    let all_flags = || (0..categories.len() as u32).all(|code| categories.bytes(code).is_some_and(is_flag));
    (is_flag(text) && all_flags()).then(|| same_class(categories, text))?
}

/// Refuses a label that would become a class only because its row is no ordinary one.
#[inline(never)]
pub(super) fn check_new_class(
    classes: &Dictionary,
    row: &impl Cells,
    column: usize,
    headings: &[Heading],
) -> Result<()> {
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
        && matches!(headings[column..], [Heading { declared: Declared::Nothing, .. }])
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
    pub(super) fn category(&mut self, cell: Cell<'_>, heading: &Heading, position: usize) -> Result<u32> {
        let text = cell.spelled();
        if let (Some(code), false) = (self.schema.features()[position].categories.find(&text), *text == *b"?") {
            return Ok(code);
        } else if !self.is_present(&text, heading, false)? {
            return Ok(NO_CLASS);
        }
        let (categories, name) = (self.schema.categories_mut(position), category_name(&text));
        Ok(same_flag(categories, name).unwrap_or_else(|| categories.category(name)))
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
                name if let Some(code) = same_flag(categories, name) => f64::from(code),
                name => f64::from(if learning { categories.category(name) } else { categories.peek_category(name) }),
            },
            f64::from,
        )
    }

    #[inline(never)]
    pub(super) fn class(&mut self, cell: Cell<'_>, heading: &Heading) -> Result<u32> {
        let text = cell.spelled();
        if self.is_present(&text, heading, self.labels_are_values)? { self.class_code(&text) } else { Ok(NO_CLASS) }
    }

    /// The code of a class by any of its spellings, added if it is new.
    pub fn class_code(&mut self, text: &[u8]) -> Result<u32> {
        let is_positive = self.one_against_rest.as_ref().map(|positive| spells_class(text, positive));
        if is_positive == Some(false) && self.rest.len() < 100 {
            self.rest.insert(Dictionary::show(&class_name(text)));
        }
        let text = is_positive.map_or(text, |positive| if positive { b"1" } else { b"0" });
        same_class(&self.schema.classes, text).map_or_else(|| self.schema.classes.class(&class_name(text)), Ok)
    }
}
