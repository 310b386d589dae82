//! Deciding each column's role from the options, the format and a sample of rows.

use std::collections::HashMap;

use skewstream::data::Kind;
use skewstream::{Error, Result, bail, limits};

use super::evidence::{Evidence, MANY};
use super::marks::{judge_decimal, usual_decimal};
use super::{Column, Encoding, Role, loose_name};
use crate::read::cells::MissingWords;
use crate::read::formats::{Cells, Declared, Heading, Record};
use crate::{Decimal, StreamOptions};

/// A class-like column with one of these names is the label.
pub(in crate::read) const LABEL_NAMES: [&str; 4] = ["class", "label", "target", "y"];

/// One column while its role is decided.
pub(super) struct Candidate<'a> {
    pub heading: &'a Heading,
    /// The words of its name, in lower case.
    words: Vec<String>,
    pub evidence: Evidence<'a>,
    forced: Option<Kind>,
}

fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        spaced.extend(
            (before.is_lowercase() && letter.is_uppercase()).then_some(' ').into_iter().chain(letter.to_lowercase()),
        );
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

impl<'a> Candidate<'a> {
    pub fn new(heading: &'a Heading) -> Self {
        Self { heading, words: words_of(&heading.name), evidence: Evidence::default(), forced: None }
    }

    pub fn all(headings: &'a [Heading], sample: &'a [Record], missing: &MissingWords) -> Vec<Self> {
        let mut candidates: Vec<Self> = headings.iter().map(Self::new).collect();
        // A few rows at a time stay in the cache while every column looks at them.
        for rows in sample.chunks(64) {
            candidates.iter_mut().enumerate().for_each(|(column, candidate)| candidate.observe(rows, column, missing));
        }
        candidates
    }

    pub fn observe<R: Cells>(&mut self, rows: &'a [R], column: usize, missing: &MissingWords) {
        let count_all = self.is_named_as_id();
        rows.iter().for_each(|row| self.evidence.add(row.cell(column), row.place(), missing, count_all));
    }

    /// Whether its name says that it numbers the rows, and not merchants or customers.
    fn is_named_as_row_id(&self) -> bool {
        ["", "id", "uuid", "guid", "index", "row", "row id", "row number", "unnamed 0", "index level 0"]
            .contains(&&*self.words.join(" "))
    }

    /// Whether its name says that it is a date, and not something that held at one.
    fn is_named_as_date(&self) -> bool {
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        matches!(words[..], ["when"] | ["date", ..] | [.., "date" | "datetime" | "timestamp"]) && !words.contains(&"to")
    }

    fn is_named_as_id(&self) -> bool {
        self.is_named_as_row_id() || self.words.last().is_some_and(|last| ["id", "uuid", "guid"].contains(&&**last))
    }

    /// The kind of feature that it is, if it has had a value, or why it is left out.
    pub fn judge(&self) -> Result<Option<Kind>, &'static str> {
        let (evidence, declared) = (&self.evidence, &self.heading.declared);
        let named = |names: &[&str]| self.words.iter().any(|word| names.contains(&&**word));
        let named_as_time = named(&["t", "time", "timestamp", "ts", "date", "day", "step", "x"]);
        let numeric =
            matches!(declared, Declared::Numeric) || (matches!(declared, Declared::Nothing) && evidence.is_numeric());
        let id_like = self.is_named_as_id() && !evidence.is_fractional();
        let unique = evidence.different() == evidence.values() && evidence.values() >= 20;
        match declared {
            Declared::Unusable => Err("of a type that cannot be learned from"),
            Declared::Date => Err("a date"),
            _ if self.forced.is_some() => Ok(self.forced),
            _ if evidence.is_empty() => Ok(None),
            _ if evidence.is_date() || (named_as_time && evidence.is_compact_date()) => Err("a date"),
            _ if evidence.is_serial_date() && self.is_named_as_date() => Err("a date"),
            _ if id_like
                && (evidence.values() >= 5 || self.is_named_as_row_id())
                && 100 * evidence.different() >= 99 * evidence.values() =>
            {
                Err("a row identifier")
            }
            _ if evidence.is_counter() && !named_as_time => Err("a row counter"),
            _ if evidence.is_free_text() => Err("free text"),
            _ if unique && !numeric => Err("different in every row"),
            _ => Ok(Some(if numeric && !id_like { Kind::Numeric } else { Kind::Nominal })),
        }
    }

    /// Why it cannot be the label.
    fn objection(&self) -> Option<&'static str> {
        let (evidence, declared) = (&self.evidence, &self.heading.declared);
        let mostly_different = 2 * evidence.different() > evidence.values();
        let continuous = match evidence.is_fractional() {
            true => evidence.different() > 20 || (mostly_different && evidence.different() > 2),
            false => evidence.different() >= MANY || (mostly_different && evidence.different() > 10),
        };
        match self.judge() {
            _ if self.forced == Some(Kind::Nominal) || matches!(declared, Declared::Nominal(_)) => None,
            _ if evidence.is_numeric() && continuous => Some("continuous numbers"),
            Err(reason) => Some(reason),
            Ok(_) => None,
        }
    }

    fn is_class_like(&self) -> bool {
        let (evidence, few) = (&self.evidence, self.evidence.values().div_ceil(2).max(2));
        let most = if evidence.is_numeric() { 20 } else { 100 };
        !evidence.is_empty()
            && !evidence.is_fractional()
            && self.objection().is_none()
            && evidence.different() <= most.min(few)
    }

    /// The decimal mark that its numbers show, if they do.
    pub fn own_decimal(&self) -> Option<Decimal> {
        let [point, comma] = self.evidence.marks;
        (point + comma > 0).then_some(if point > 0 { Decimal::Point } else { Decimal::Comma })
    }
}

/// The column of a name: spelled just so, or else in another letter case.
pub(super) fn find(headings: &[Heading], name: &str) -> Result<usize> {
    let matching = |same: &dyn Fn(&str) -> bool| {
        headings.iter().enumerate().filter(|(_, heading)| same(&heading.name)).map(|(at, _)| at).collect::<Vec<_>>()
    };
    let exact = matching(&|other| other == name);
    match if exact.is_empty() { matching(&|other| loose_name(other) == loose_name(name)) } else { exact }[..] {
        [column] => Ok(column),
        [] => Err(Error::unknown("column", name, headings.iter().map(|heading| &*heading.name))),
        _ => bail!(Usage, "several columns are called `{name}`; rename all but one"),
    }
}

fn choose_label(candidates: &[Candidate<'_>], roles: &[Option<Role>], label_is_last: bool) -> Result<usize> {
    let free = || candidates.iter().enumerate().filter(|(column, _)| roles[*column].is_none());
    let is_named = |candidate: &Candidate<'_>| LABEL_NAMES.contains(&&*loose_name(&candidate.heading.name));
    let named: Vec<_> = free()
        .filter(|(_, candidate)| {
            is_named(candidate) && candidate.objection().is_none() && !candidate.evidence.is_fractional()
        })
        .collect();
    let class_like: Vec<_> = free().filter(|(_, candidate)| candidate.is_class_like()).collect();
    match (free().next_back().filter(|_| label_is_last), &named[..], &class_like[..]) {
        (Some((column, _)), ..) | (_, &[(column, _)], _) | (_, [], &[(column, _)]) => Ok(column),
        (_, [], []) => bail!(Usage, "no column looks like a class; name the label with --label"),
        _ => {
            let listed = if named.is_empty() { class_like } else { named };
            let names: Vec<String> =
                listed.iter().take(30).map(|(_, candidate)| format!("`{}`", candidate.heading.name)).collect();
            bail!(Usage, "which column is the label? Name it with --label. It could be {}", names.join(", "))
        }
    }
}

/// Names made distinct: a second `x` becomes `x.1`.
pub(super) fn distinct_names(headings: &[Heading]) -> Vec<String> {
    let mut counts = HashMap::new();
    let name =
        |heading: &Heading| match *counts.entry(heading.name.clone()).and_modify(|count| *count += 1).or_insert(0) {
            0 => heading.name.clone(),
            count => format!("{}.{count}", heading.name),
        };
    headings.iter().map(name).collect()
}

/// The encoding of a table that no model has seen. With `needs_label` false, it may have no label.
pub(in crate::read) fn decide(
    headings: &[Heading],
    sample: &[Record],
    options: &StreamOptions,
    label_is_last: bool,
    needs_label: bool,
) -> Result<Encoding> {
    if headings.len() > limits::COLUMNS {
        bail!(Data, "more than {} columns, which is the limit", limits::COLUMNS);
    }
    let missing = MissingWords(options.missing.clone());
    let mut candidates = Candidate::all(headings, sample, &missing);
    for (names, kind) in [(&options.numeric, Kind::Numeric), (&options.nominal, Kind::Nominal)] {
        names.iter().try_for_each(|name| find(headings, name).map(|column| candidates[column].forced = Some(kind)))?;
    }
    let mut roles: Vec<Option<Role>> = vec![None; headings.len()];
    let ignored = options.ignore.iter().map(|name| (name, Role::LeftOut(super::ASKED.to_owned())));
    let special = [(&options.weight, Role::Weight), (&options.id, Role::Id), (&options.label, Role::Label)];
    let mut awaited_label = None;
    for (name, role) in ignored.chain(special.into_iter().filter_map(|(name, role)| Some((name.as_ref()?, role)))) {
        match find(headings, name) {
            // In JSON Lines the label's key may first come with a late label.
            Err(_) if role == Role::Label && options.id.is_some() => awaited_label = Some(name.clone()),
            found
                if roles[*found.as_ref().unwrap_or(&0)].as_ref().is_some_and(|other| *other != role)
                    && found.is_ok() =>
            {
                bail!(Usage, "column `{name}` is given two roles")
            }
            found => roles[found?] = Some(role),
        }
    }
    if options.label.is_none() && needs_label {
        let column = choose_label(&candidates, &roles, label_is_last)?;
        roles[column] = Some(Role::Label);
    }
    if options.binary && options.positive.is_none() {
        bail!(Usage, "--binary needs --positive to name the class that becomes 1");
    }
    let mut encoding = Encoding {
        missing,
        one_against_rest: options.positive.clone().filter(|_| options.binary),
        ..Encoding::default()
    };
    let usual = usual_decimal(
        candidates
            .iter()
            .zip(&roles)
            .filter(|(_, role)| !matches!(role, Some(Role::LeftOut(_))))
            .map(|(candidate, _)| candidate),
    );
    for ((candidate, role), name) in candidates.iter().zip(roles).zip(distinct_names(headings)) {
        let role = match (role, candidate.judge()) {
            (Some(Role::Label), _) => {
                if let Some(reason) = candidate.objection() {
                    bail!(
                        Usage,
                        "the label column `{name}` is no class to learn: it is {reason}. Name another with --label, or if each value really is a class, add --nominal {name}"
                    );
                }
                (encoding.schema.label, encoding.labels_are_values) =
                    (name.clone(), candidate.evidence.holds_only_values() && candidate.evidence.values() > 0);
                Role::Label
            }
            (Some(role), _) => role,
            (None, Ok(Some(kind))) => Role::Feature(encoding.schema.add(&name, kind)),
            (None, Ok(None)) => Role::Empty,
            (None, Err(reason)) => Role::LeftOut(reason.to_owned()),
        };
        let reads_numbers =
            role == Role::Weight || (matches!(role, Role::Feature(_)) && candidate.judge() == Ok(Some(Kind::Numeric)));
        let decimal = match options.decimal {
            None if reads_numbers => judge_decimal(candidate, usual)?,
            given => given.or(usual).unwrap_or_default(),
        };
        encoding.columns.push(Column { name, role, decimal });
    }
    if let Some(name) = awaited_label {
        encoding.schema.label = name.clone();
        encoding.columns.push(Column { name, role: Role::Label, decimal: Decimal::Point });
    }
    if !encoding.columns.iter().any(|column| matches!(column.role, Role::Feature(_) | Role::Empty)) {
        let reason = |column: &Column| {
            if let Role::LeftOut(reason) = &column.role {
                Some(format!("`{}` is left out ({reason})", column.name))
            } else {
                None
            }
        };
        let reasons: Vec<String> = encoding.columns.iter().filter_map(reason).take(10).collect();
        let advice = if reasons.is_empty() {
            "is the separator right? Give it with --delimiter".to_owned()
        } else {
            reasons.join(", ") + "; keep one with --numeric or --nominal"
        };
        bail!(Data, "there is no feature to learn from: {advice}");
    }
    Ok(encoding)
}
