//! Cells as formats yield them, and what their text means.

use std::borrow::Cow;

use skewstream::data::Dictionary;

use crate::Decimal;

/// One value of a row.
#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    Missing,
    Number(f64),
    /// The first `len` bytes of `from`. Whatever follows them lets short text be loaded as one word.
    Text {
        from: &'a [u8],
        len: usize,
    },
}

impl<'a> Cell<'a> {
    pub fn text(text: &'a [u8]) -> Self {
        Self::Text { from: text, len: text.len() }
    }

    /// The cell as trimmed text; empty if it is missing.
    pub fn spelled(self) -> Cow<'a, [u8]> {
        match self {
            Self::Number(number) if !number.is_nan() => Cow::Owned(format_number(number).into_bytes()),
            Self::Text { from, len } => Cow::Borrowed(trim(&from[..len])),
            _ => Cow::Borrowed(&[]),
        }
    }

    /// The cell's number, if it is one in the plainest spelling.
    #[inline(always)]
    pub fn plain_number(self, decimal: Decimal) -> Option<f64> {
        match self {
            Self::Missing => Some(f64::NAN),
            Self::Number(number) => Some(if number.is_finite() { number } else { f64::NAN }),
            Self::Text { len: 0, .. } => Some(f64::NAN),
            Self::Text { from: [b'?', ..], len: 1 } => Some(f64::NAN),
            Self::Text { from, len } if decimal == Decimal::Point => {
                fast_float2::parse(&from[..len]).ok().filter(|x: &f64| x.is_finite())
            }
            Self::Text { .. } => None,
        }
    }
}

/// The shortest text that reads back as the number, without a fraction if it is whole.
pub fn format_number(number: f64) -> String {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format(number + 0.0);
    text.strip_suffix(".0").unwrap_or(text).to_owned()
}

/// Text without the spaces and quotes around it, or the apostrophe that keeps a spreadsheet from running it.
pub(super) fn trim(text: &[u8]) -> &[u8] {
    const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();
    let text = text.trim_ascii();
    let text = text.strip_prefix(NO_BREAK_SPACE).unwrap_or(text);
    match text.strip_suffix(NO_BREAK_SPACE).unwrap_or(text) {
        [b'"', inner @ .., b'"'] if !inner.contains(&b'"') => inner.trim_ascii(),
        guarded @ [b'\'', b'=' | b'+' | b'-' | b'@', ..] => &guarded[1..],
        text => text,
    }
}

/// Which text stands for a missing value.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct MissingWords(pub Option<Vec<String>>);

const ALWAYS_MISSING: [&str; 10] = ["?", "na", "n/a", "nan", "null", "#n/a", "<na>", "\\n", "n.a.", "nat"];
/// These could be categories, but not numbers.
const NOT_A_NUMBER: [&str; 19] = [
    "none",
    "nil",
    "-",
    "--",
    "\u{2013}",
    "\u{2014}",
    ".",
    "missing",
    "undefined",
    "-nan",
    "inf",
    "+inf",
    "-inf",
    "infinity",
    "-infinity",
    "#div/0!",
    "#value!",
    "#num!",
    "#ref!",
];

fn among(text: &[u8], words: &[impl AsRef<str>]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word.as_ref().as_bytes()))
}

impl MissingWords {
    /// For trimmed text in a column of categories.
    pub fn cover_category(&self, text: &[u8]) -> bool {
        text.is_empty() || self.0.as_ref().map_or_else(|| among(text, &ALWAYS_MISSING), |words| among(text, words))
    }

    /// For trimmed text in a column of numbers.
    pub fn cover_number(&self, text: &[u8]) -> bool {
        self.cover_category(text) || (self.0.is_none() && among(text, &NOT_A_NUMBER))
    }

    /// Whether a user's spelling, such as -999, would otherwise read as a number.
    pub fn include_numbers(&self) -> bool {
        self.0.iter().flatten().any(|word| word.parse::<f64>().is_ok())
    }
}

/// Trimmed text as a number the way people write it: with grouped digits, a currency, a percent sign or brackets.
pub(super) fn written_number(text: &[u8], decimal: Decimal) -> Option<f64> {
    let text = std::str::from_utf8(text).ok()?;
    let bracketed = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
    let is_trimming = |c: char| "$€£¥₹".contains(c) || c.is_whitespace();
    let text = bracketed.unwrap_or(text).trim_matches(is_trimming);
    let (percent, text) = text.strip_suffix('%').map_or((false, text), |text| (true, text));
    let negative = text.strip_prefix(['-', '\u{2212}']);
    let text = negative.or(text.strip_prefix('+')).unwrap_or(text).trim_matches(is_trimming);
    let (mark, grouping) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = text.split_at(text.find([mark, 'e', 'E']).unwrap_or(text.len()));
    let groups: Vec<&str> = whole.split([grouping, ' ', '\'', '\u{2019}', '\u{a0}', '\u{202f}']).collect();
    let grouped_well = match groups[..] {
        [first, ref middle @ .., last] => {
            let lakhs = decimal == Decimal::Point && middle.iter().all(|group| group.len() == 2);
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && (lakhs || middle.iter().all(|group| group.len() == 3))
        }
        _ => true,
    };
    if !grouped_well
        || fraction.contains(grouping)
        || !groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
    {
        return None;
    }
    // Moving the exponent, unlike dividing, gives the very number that the plain spelling would.
    let plain = groups.concat() + &fraction.replace(mark, ".") + if percent { "e-2" } else { "" };
    let number: f64 = fast_float2::parse(plain).ok()?;
    Some(if negative.is_some() || bracketed.is_some() { -number } else { number }).filter(|number| number.is_finite())
}

/// Whether trimmed text is a date or a time of day, in any usual spelling.
pub(super) fn is_date(text: &[u8]) -> bool {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    const OTHER_WORDS: [&str; 17] = [
        "t",
        "z",
        "am",
        "pm",
        "utc",
        "gmt",
        "st",
        "nd",
        "rd",
        "th",
        "monday",
        "tuesday",
        "wednesday",
        "thursday",
        "friday",
        "saturday",
        "sunday",
    ];
    let Ok(text) = std::str::from_utf8(text).map(str::to_ascii_lowercase) else { return false };
    let words: Vec<&str> = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).collect();
    let numbers: Vec<&str> = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).collect();
    let names = |word: &str, known: &[&str]| {
        known.iter().any(|known| *known == word || (word.len() >= 3 && known.starts_with(word)))
    };
    let has_time = text.contains(':') && numbers.len() >= 2 && numbers[0].len() <= 4 && numbers[1].len() <= 2;
    // A time may end in the name of any zone.
    let known_words = words.iter().enumerate().all(|(index, word)| {
        names(word, &MONTHS)
            || names(word, &OTHER_WORDS)
            || (has_time && index + 1 == words.len() && word.len() <= 4 && text.ends_with(word))
    });
    let has_month = words.iter().any(|word| names(word, &MONTHS));
    let lengths: Vec<usize> = numbers.iter().map(|digits| digits.len()).collect();
    let shaped = matches!(lengths[..], [4, 1..=2, 1..=2] | [1..=2, 1..=2, 2 | 4] | [8, 6])
        || (lengths == [4, 2] && text.contains(['-', '/']));
    known_words && (has_time || shaped || (has_month && numbers.len() >= 2))
}

/// A label's trimmed text in the form in which classes are told apart: `1`, `1.0` and `1,0` are all `1`.
pub(super) fn class_name(text: &[u8]) -> Cow<'_, [u8]> {
    let fraction_is_zero = |at: usize| text.len() - at <= 3 && text[at + 1..].iter().all(|&digit| digit == b'0');
    let digits = memchr::memchr(b',', text).filter(|&at| fraction_is_zero(at)).map_or(text, |at| &text[..at]);
    match fast_float2::parse::<f64, _>(digits) {
        Ok(number) if number.abs() < 1e15 => Cow::Owned(format_number(number).into_bytes()),
        _ => Cow::Borrowed(text),
    }
}

/// The code of a class by any of its spellings. Letter case tells apart only names of one letter, and 1 is true.
pub fn same_class(classes: &Dictionary, text: &[u8]) -> Option<u32> {
    let name = class_name(trim(text));
    let alike =
        |code: &u32| name.len() > 1 && classes.bytes(*code).is_some_and(|known| known.eq_ignore_ascii_case(&name));
    let flag = |name: &[u8]| {
        [("0", "false"), ("1", "true")]
            .iter()
            .position(|(digit, word)| name == digit.as_bytes() || name.eq_ignore_ascii_case(word.as_bytes()))
    };
    let same_flag = |code: &u32| flag(&name).is_some() && classes.bytes(*code).and_then(flag) == flag(&name);
    classes.find(&name).or_else(|| (0..classes.len() as u32).find(|code| alike(code) || same_flag(code)))
}

/// Whether text is a spelling of the class called `name`.
pub(super) fn spells_class(text: &[u8], name: &str) -> bool {
    same_class(&Dictionary::from_iter([class_name(name.as_bytes())]), text).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn written_numbers_follow_their_decimal_mark() {
        for (text, point, comma) in [
            ("1,234.5", Some(1234.5), None),
            ("1.234,5", None, Some(1234.5)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("0,125", None, Some(0.125)),
            ("-$1 200", Some(-1200.0), Some(-1200.0)),
            ("(12.50)", Some(-12.5), None),
            ("12,5 %", None, Some(0.125)),
            ("1,5E-03", None, Some(0.0015)),
            ("01.02.2024", None, None),
            ("e5", None, None),
            ("$", None, None),
        ] {
            assert_eq!(
                [Decimal::Point, Decimal::Comma].map(|mark| written_number(text.as_bytes(), mark)),
                [point, comma],
                "{text}"
            );
        }
    }

    #[test]
    fn dates_are_told_from_codes_and_ranges() {
        for date in [
            "2024-01-31",
            "4/12/81",
            "31.01.2024",
            "2024-01-31T10:00:00.5+01:00",
            "Jan 3, 2024",
            "3-Sept-24",
            "9:30 PM",
            "2024-01",
        ] {
            assert!(is_date(date.as_bytes()), "{date}");
        }
        for other in ["may", "40-49", "10.0.0.1", "basic.4y", "AB-12-34", "1.2.3", "mon"] {
            assert!(!is_date(other.as_bytes()), "{other}");
        }
    }
}
